"""The `[home_assistant]` table."""

from datetime import time
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from daemon.domain.section import Section, TimeOfDay
from daemon.tariffs.window import Hours
from devices.home_assistant.names import entity_in
from devices.topics import is_plain_topic

PROFILE = "home-assistant"


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable or " " in url:
        raise ValueError("it must be an address that starts with http:// or https://")
    return url


class CalendarConfig(Section):
    entity: Annotated[str, AfterValidator(entity_in("calendar"))]
    """The calendar, such as `calendar.trips`."""
    car: str | None = None
    """Whose trips it holds. Needed where there are several cars."""
    leave_before_min: int = Field(default=0, ge=0, le=720)
    """How long before an event's start the car must be ready."""
    all_day_at: TimeOfDay = time(7)
    """When it must be ready for an event that lasts all day."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: object) -> object:
        return {"entity": value} if isinstance(value, str) else value


class HomeAssistantConfig(Section):
    url: Annotated[str, AfterValidator(_web_address)] | None = None
    """Such as `http://homeassistant.local:8123`. Needed only to read entities, prices and calendars."""
    token: SecretStr | None = None
    """A long-lived access token for `url`. Its user need not be an administrator."""
    webhook_url: SecretStr | None = None
    """Where notifications are posted: Home Assistant's address, then `/api/webhook/` and the webhook's id."""
    discovery: bool = True
    """Announce each charger as a device over MQTT."""
    discovery_prefix: str = "homeassistant"
    """The discovery prefix of Home Assistant's MQTT integration."""
    calendars: tuple[CalendarConfig, ...] = Field(default=(), max_length=20)
    """Calendars whose events become goals when they name a distance or a battery level."""
    quiet_hours: Hours = Field(default="22:00-07:00", validate_default=True)
    """When only urgent news is sent, and the rest waits. `false` for never."""
    reply_within_s: float = Field(default=20, gt=0, le=55)
    """After this long, chat says that it is still working, and sends its answer as a notification."""

    @field_validator("url")
    @classmethod
    def _bare_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if "@" in parts.netloc:
            raise ValueError("leave the user name and password out; Home Assistant takes a token")
        # It cannot be served under a path, so whatever follows the port came from the browser's address bar.
        return f"{parts.scheme}://{parts.netloc}"

    @field_validator("webhook_url")
    @classmethod
    def _secret_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and "CHANGE_ME" in url.get_secret_value():
            raise ValueError("make up a webhook id; the package ignores the example's")
        return None if url is None else SecretStr(_web_address(url.get_secret_value()))

    @field_validator("discovery_prefix")
    @classmethod
    def _plain_topic(cls, prefix: str) -> str:
        if not is_plain_topic(prefix := prefix.strip().rstrip("/")):
            raise ValueError("it must be a topic without the wildcards + and #")
        return prefix

    @field_validator("calendars", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str | dict) else value

    @field_validator("quiet_hours", mode="before")
    @classmethod
    def _never(cls, value: object) -> object:
        return () if str(value).strip().lower() in ("false", "never", "none", "off", "", "[]") else value

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.url) != bool(self.token):
            raise ValueError("url and token go together")
        if self.calendars and not self.url:
            raise ValueError("calendars need url and token")
        return self
