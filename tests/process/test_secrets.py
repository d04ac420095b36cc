import logging
import socket

from daemon.app.logs import LogFormat
from daemon.config.load import parse_config
from devices.simulated.embedded import free_port
from tests.support.process import GARAGE, Daemon, wait_until

SECRET = "hunter2secret"  # part of every secret below


def test_no_secret_appears_in_any_output(tmp_path, broker, mqtt, go_e):
    nobody = f"http://127.0.0.1:{free_port()}"
    tables = f"""
        [tariff]
        feed = "url"
        url = "{nobody}/prices?key={SECRET}1"
        token = "{SECRET}2"
        [llm]
        base_url = "{nobody}/v1"
        model = "any"
        api_key = "{SECRET}3"
        [home_assistant]
        url = "{nobody}"
        token = "{SECRET}4"
        webhook_url = "{nobody}/api/webhook/{SECRET}5"
        [cars.family]
        capacity_kwh = 60
        profile = "ovms"
        topic = "ovms/{SECRET}/VIN{SECRET}"
    """
    account = f'username = "{SECRET}6"\npassword = "{SECRET}7"'
    daemon = Daemon(tmp_path, broker.port, tables + GARAGE, token=f"{SECRET}8", mqtt=account, options=["--verbose"])
    with daemon:
        wait_until(lambda: daemon.status()["plugged"])
        with socket.create_connection(("127.0.0.1", daemon.port)) as line:
            line.sendall(f"GET / HTTP/1.1\r\nAuthorization Bearer {SECRET}8\r\n\r\n".encode())
            line.recv(100)
        outputs = [daemon.request("GET", path).text for path in ("/api/state", "/metrics", "/api/functions")]
        for function in daemon.request("GET", "/api/functions").json["result"]:
            if not function["acts"]:
                outputs.append(daemon.request("POST", f"/api/call/{function['name']}").text)
        outputs.append(str(daemon.chat("Compose a limerick about my wallbox")))
        checked = daemon.cli("check", "--wait-s", "0")
        assert checked.returncode == 1
        daemon.configure(f'{tables}\n[mcp]\ntokn = "{SECRET}9"')
        daemon.reload()
        wait_until(lambda: "the old one stays" in daemon.log)
        assert daemon.stop() == 0
    outputs += [checked.stdout, checked.stderr, daemon.log, *(message.text for message in mqtt.heard)]
    assert [output for output in outputs if SECRET in output] == []


def test_a_secret_in_a_traceback_is_masked_and_outside_text_cannot_forge_an_entry(tmp_path):
    text = f'home.timezone = "UTC"\ntariff.price = 0.3\nmqtt.password = "{SECRET}"\nplugins.own.api_key = "k-123456"'
    log_format = LogFormat(journal=True)
    log_format.hide_secrets_of(parse_config(text, tmp_path))
    error = ValueError(f"{SECRET} and k-123456\n<0>forged")
    record = logging.makeLogRecord({"msg": "Failed", "levelno": logging.ERROR, "exc_info": (ValueError, error, None)})
    assert log_format.format(record) == "<3>Failed\n  ValueError: *** and ***\n  <0>forged"
