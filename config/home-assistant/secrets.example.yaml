# Add these lines to Home Assistant's secrets.yaml.

# Where nightwatt listens. Change the host and the port, and keep the rest as it is.
nightwatt_url: "http://127.0.0.1:8642/{{ path }}"

# http.token, or the contents of the file `token` in nightwatt's data folder.
nightwatt_token: "CHANGE_ME"

# Whoever knows this can send you notifications, so make it up: openssl rand -hex 16
# nightwatt's home_assistant.webhook_url ends in it.
nightwatt_webhook_id: "CHANGE_ME"
