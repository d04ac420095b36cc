"""Home Assistant's ways in and out: Assist, notifications, MQTT discovery, prices and calendars."""

from daemon.interfaces.home_assistant.assist import routes
from daemon.interfaces.home_assistant.timely import TimelyChat

__all__ = ["TimelyChat", "routes"]
