"""nightwatt's own MQTT topics."""

from enum import Enum


class Topic(Enum):
    CALL = "call", "in", '`{"id"?, "function", "arguments"?}`'
    COMMAND = "+/command", "in", "`start`, `stop` or `resume`"
    REPLY = "reply", "out", 'The answer to either: `{"id", "ok", "result" or "error"}`'
    CHAT = "chat", "in", "Text. All of it is one conversation"
    CHAT_REPLY = "chat/reply", "out", "Text"
    STATE = "+/state", "out, retained", "The result of `car_charger.status`, whenever it differs"
    PLAN = "+/plan", "out, retained", "The result of `car_charger.plan`, while Home Assistant discovery is on"
    SET = "+/set/+", "in", "The value of one of the Home Assistant entities"
    NOTIFY = "notify", "out", "News and requests for approval, as the Home Assistant webhook gets them"
    STATUS = "status", "out, retained", "`online`, or `offline`, which is also the last will"

    def __init__(self, pattern: str, direction: str, payload: str) -> None:
        self.pattern, self.direction, self.payload = pattern, direction, payload

    def under(self, base_topic: str, *levels: str) -> str:
        """`levels` stand in for the wildcards, from the left."""
        topic = self.pattern
        for level in levels:
            topic = topic.replace("+", level, 1)
        return f"{base_topic}/{topic}"
