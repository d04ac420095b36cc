# nightwatt in Home Assistant: chat through Assist, news, approvals and an offline alert.
# It needs no changes: its three settings are in secrets.yaml (see secrets.example.yaml).
#
# All news becomes a `nightwatt_news` event and a notification in the sidebar.
# The blueprint passes it on to phones and voice satellites.

rest_command:
  nightwatt:
    url: !secret nightwatt_url
    method: post
    username: home-assistant
    password: !secret nightwatt_token
    content_type: application/json
    payload: "{{ body | default({}) | to_json }}"
    timeout: 60

automation:
  - id: nightwatt_chat
    alias: nightwatt chat
    # Assist says "Done" if a run is dropped or fails, so runs overlap and always set a response.
    mode: parallel
    max: 100
    triggers:
      - trigger: conversation
        id: addressed
        command: "(charger|nightwatt|wallbox) {words}"
      - trigger: conversation
        id: plain
        command:
          - "[can you|could you] [please] (start|stop|resume) charging (it|the car|my car) {words}"
          - "[can you|could you] [please] (start|stop|resume) charging [the car|my car]"
    actions:
      - action: rest_command.nightwatt
        continue_on_error: true
        data:
          path: api/chat
          body: >-
            {% set input = trigger.user_input %}
            {% set speaker = input.device_id or input.context.user_id or 'anyone' %}
            {{ {'text': trigger.sentence | regex_replace('^\\W*\\w+\\W+' if trigger.id == 'addressed' else '^', ''),
                'conversation_id': 'assist-' ~ speaker,
                'language': input.language} }}
        response_variable: answer
      - set_conversation_response: >-
          {% set content = answer.content if answer is defined and answer.content is mapping else {} %}
          {% set name = trigger.sentence | regex_findall('\\w+') | first | lower if trigger.id == 'addressed' else 'charger' %}
          {% set german = trigger.user_input.language.startswith('de') %}
          {% if content.reply is defined -%}
            {{ content.reply }}
            {%- if content.approvals | default([]) %}
              {{- (' Sag "%s ja" oder "%s nein".' if german else ' Say "%s yes" or "%s no".') % (name, name) }}
            {%- elif content.reply.endswith('?') %}
              {{- (' Beginne deine Antwort mit "%s".' if german else ' Begin your answer with "%s".') % name }}
            {%- endif %}
          {%- elif answer is defined and answer.status == 401 -%}
            nightwatt refused the token. Check nightwatt_token in secrets.yaml.
          {%- elif content.error is defined -%}
            {{ content.error.message }}
          {%- else -%}
            {{ 'nightwatt hat nicht geantwortet.' if german else 'nightwatt did not answer.' }}
          {%- endif %}

  - id: nightwatt_news
    alias: nightwatt news
    mode: queued
    max: 200
    triggers:
      - trigger: webhook
        webhook_id: !secret nightwatt_webhook_id
        allowed_methods: [POST]
        local_only: true
    conditions:
      - "{{ trigger.json is defined and trigger.json.message is defined }}"
      - "{{ 'CHANGE_ME' not in trigger.webhook_id }}"
    actions:
      - event: nightwatt_news
        event_data:
          id: "nightwatt-{{ trigger.json.id }}"
          kind: "{{ trigger.json.kind }}"
          message: "{{ trigger.json.message }}"
          charger: "{{ trigger.json.charger }}"
          urgent: "{{ trigger.json.urgent is true }}"
          quiet: "{{ trigger.json.quiet is true }}"

  - id: nightwatt_sidebar
    alias: nightwatt sidebar
    mode: queued
    max: 200
    triggers:
      - trigger: event
        event_type: nightwatt_news
    variables:
      news: "{{ trigger.event.data }}"
      # Everyday news replaces the last of its kind, so that it does not pile up.
      slot: "{{ news.id if news.kind in ('approval', 'answered') else 'nightwatt-%s-%s' % (news.kind, news.charger) }}"
    actions:
      - if: "{{ news.kind == 'answered' }}"
        then:
          - action: persistent_notification.dismiss
            data:
              notification_id: "{{ slot }}"
        else:
          - action: persistent_notification.create
            data:
              notification_id: "{{ slot }}"
              title: nightwatt
              # The sidebar reads Markdown.
              message: >-
                {{ news.message | string | regex_replace('([][\\\\`*_<>&#~|])', '\\\\\\1') }}
                {{ 'Tell Assist "charger yes" or "charger no".' if news.kind == 'approval' }}

  - id: nightwatt_approval
    alias: nightwatt approval
    mode: parallel
    triggers:
      - trigger: event
        event_type: mobile_app_notification_action
    conditions: "{{ trigger.event.data.action | default('') is match('(approve|deny)-nightwatt-[0-9a-f]+$') }}"
    actions:
      - action: rest_command.nightwatt
        continue_on_error: true
        data:
          path: "api/approvals/{{ trigger.event.data.action.split('-') | last }}/{{ trigger.event.data.action.split('-') | first }}"
        response_variable: answer
      - event: nightwatt_news
        event_data:
          id: "{{ trigger.event.data.action }}"
          kind: outcome
          charger: null
          urgent: false
          quiet: false
          message: >-
            {% set content = answer.content if answer is defined and answer.content is mapping else {} %}
            {% if content.ok is true %}
              {{ content.result.message if content.result is mapping and 'message' in content.result else 'That has been done.' }}
            {% elif content.error is defined %}
              {{ content.error.message }}
            {% else %}
              nightwatt did not answer, so your choice may not have reached it.
            {% endif %}

  - id: nightwatt_offline
    alias: nightwatt offline alert
    mode: single
    max_exceeded: silent
    triggers:
      - trigger: state
        entity_id: binary_sensor.nightwatt_online
        not_to: "on"
      - trigger: homeassistant
        event: start
    # The entity comes from MQTT discovery. Without that there is nothing to watch.
    conditions: "{{ states.binary_sensor.nightwatt_online is not none }}"
    actions:
      - wait_template: "{{ is_state('binary_sensor.nightwatt_online', 'on') }}"
        timeout: "00:10:00"
      - condition: "{{ not wait.completed }}"
      - event: nightwatt_news
        event_data:
          id: nightwatt-offline
          kind: offline
          charger: null
          urgent: true
          quiet: false
          message: nightwatt has been offline for ten minutes, so your car may not charge.
      - wait_template: "{{ is_state('binary_sensor.nightwatt_online', 'on') }}"
      - event: nightwatt_news
        event_data:
          id: nightwatt-offline
          kind: offline
          charger: null
          urgent: false
          quiet: true
          message: nightwatt is back online.
