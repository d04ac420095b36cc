"""The settings that say which device is where."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

from devices.topics import is_plain_topic


class DeviceSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class MqttConfig(DeviceSection):
    host: str = "127.0.0.1"
    """The broker's address."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """1883 by default, or 8883 with TLS."""
    username: str | None = None
    """The broker account."""
    password: SecretStr | None = None
    """Its password."""
    tls: bool = False
    """Encrypt the connection and check the broker's certificate."""
    ca_file: Path | None = None
    """The certificate authority to trust, where the system's own do not know the broker. Implies `tls`."""
    cert_file: Path | None = None
    """A client certificate, for a broker that asks for one. Implies `tls`."""
    key_file: Path | None = None
    """Its key, if that is not in `cert_file`."""
    base_topic: str = "nightwatt"
    """The start of nightwatt's own topics."""

    @field_validator("base_topic")
    @classmethod
    def _plain_topic(cls, topic: str) -> str:
        if not is_plain_topic(topic := topic.strip().rstrip("/")):
            raise ValueError("it must be a topic without the wildcards + and #")
        return topic


class OcppConfig(DeviceSection):
    host: str = "0.0.0.0"
    """The address on which OCPP chargers connect. Nothing listens unless a charger has `profile = "ocpp"`."""
    port: Annotated[int, Field(ge=1, le=65535)] = 8887
    """Its port."""
    cert_file: Path | None = None
    """A certificate, to serve `wss://` instead of `ws://`."""
    key_file: Path | None = None
    """Its key, if that is not in `cert_file`."""


class DeviceConfig(DeviceSection):
    profile: str
    """The name of a built-in profile, or the path of your own."""
    topic: str | None = None
    """The device's base topic."""
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    """Settings that the profile defines."""


class ChargerDeviceConfig(DeviceConfig):
    phases: int = Field(default=1, ge=1, le=3)
    """How many phases are wired to the charger."""
    max_current_a: float = Field(default=16, gt=0, le=80)
    """The most it may offer, per phase. For a plug, what the charger behind it draws."""
    min_current_a: float = Field(default=6, gt=0, le=80)
    """The least that the car accepts."""
