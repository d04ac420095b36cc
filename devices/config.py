"""The settings that say which device is where."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr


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
    base_topic: str = "nightwatt"
    """The start of nightwatt's own topics."""


class DeviceConfig(DeviceSection):
    profile: str
    """The name of a built-in profile, or the path of your own."""
    topic: str | None = None
    """The device's base topic."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Settings that the profile defines."""


class ChargerDeviceConfig(DeviceConfig):
    phases: Literal[1, 2, 3] = 1
    """How many phases are wired to the charger."""
    max_current_a: float = Field(default=16, gt=0, le=80)
    """The most it may offer, per phase. For a plug, what the charger behind it draws."""
    min_current_a: float = Field(default=6, gt=0, le=80)
    """The least that the car accepts."""
