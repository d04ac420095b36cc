blueprint:
  name: nightwatt on phones and speakers
  description: >-
    Sends nightwatt's news to phones, with Approve and Deny where it asks, and announces it on voice satellites.
    It needs the nightwatt package.
  domain: automation
  homeassistant:
    min_version: 2024.10.0
  input:
    phones:
      name: Phones
      default: []
      selector:
        device:
          multiple: true
          filter:
            integration: mobile_app
    satellites:
      name: Voice satellites
      description: They announce warnings, questions and answers that came late.
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: assist_satellite
    announce_everything:
      name: Announce everyday news too
      default: false
      selector:
        boolean:

mode: queued
max: 200

triggers:
  - trigger: event
    event_type: nightwatt_news

variables:
  phones: !input phones
  satellites: !input satellites
  announce_everything: !input announce_everything
  news: "{{ trigger.event.data }}"

actions:
  - repeat:
      for_each: "{{ phones }}"
      sequence:
        - variables:
            phone: "notify.{{ ('mobile_app_' ~ device_attr(repeat.item, 'name')) | slugify }}"
        - if: "{{ news.kind == 'answered' }}"
          then:
            - action: "{{ phone }}"
              continue_on_error: true
              data:
                message: clear_notification
                data:
                  tag: "{{ news.id }}"
          else:
            - action: "{{ phone }}"
              continue_on_error: true
              data:
                title: nightwatt
                # The app obeys some lone words as commands, and Android reads HTML.
                message: "{{ news.message | string | replace('<', '‹') }}{{ '.' if ' ' not in news.message | string }}"
                data: >-
                  {% set buttons = [
                       {'action': 'approve-' ~ news.id, 'title': 'Approve', 'authenticationRequired': true},
                       {'action': 'deny-' ~ news.id, 'title': 'Deny'}] %}
                  {{ {'tag': news.id,
                      'actions': buttons if news.kind == 'approval' else [],
                      'priority': 'high',
                      'channel': 'nightwatt warnings' if news.urgent else 'nightwatt silent' if news.quiet else 'nightwatt',
                      'importance': 'high' if news.urgent else 'low' if news.quiet else 'default',
                      'push': {'interruption-level': 'time-sensitive' if news.urgent else 'passive' if news.quiet else 'active'}} }}
  - condition: >-
      {{ satellites | count > 0 and not news.quiet and news.kind not in ('answered', 'outcome')
         and (announce_everything or news.urgent or news.kind in ('approval', 'reply')) }}
  - action: assist_satellite.announce
    target:
      entity_id: "{{ satellites }}"
    data:
      message: >-
        {{ news.message }} {{ 'Say "charger yes" or "charger no".' if news.kind == 'approval' }}
