"""The `options` of a charger with `profile = "ocpp"`."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, SecretStr, field_validator

from devices.config import DeviceSection

SHORTEST_PASSWORD = 8


class OcppOptions(DeviceSection):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    identity: Annotated[str, Field(pattern=r"^[^/\s]{1,64}$")]
    """The name that the charger adds to the end of the address."""
    password: SecretStr
    """Its HTTP Basic password. A charger that has no such setting carries it in the address, before the identity."""
    connector: Annotated[int, Field(ge=1, le=16)] = 1
    """Which socket, on a station with several."""
    tags: list[str] | None = Field(default=None, repr=False)
    """The RFID tags that may charge. Without a list, any may."""
    remote_start: bool | None = None
    """Begin a transaction for a car that waits for one. On by default, unless `tags` is set."""
    phase_switching: bool = False
    """Switch between one and three phases, unless the charger says that it cannot."""
    current_step_a: Annotated[float, Field(ge=0.1, le=1, multiple_of=0.1)] = 0.1
    """1 for a charger that takes whole amps only."""
    watchdog: bool | None = None
    """End each limit with 0 A after five minutes, unless it is renewed. On by default where a fuse depends on it."""
    hold_min: Annotated[float, Field(ge=5, le=10_080)] = 60
    """How long a pause outlives the daemon. Where a fuse depends on it, a pause never expires."""
    stack_level: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    """By default the highest that the charger reports."""
    profile_kind: Literal["Absolute", "Relative"] = "Absolute"
    """A relative profile cannot carry the watchdog."""
    rate_unit: Literal["A", "W"] | None = None
    """By default amps, unless the charger says that it takes only watts."""
    configure_meter: bool = True
    """Tell the charger what to measure, and how often."""
    meter_interval_s: Annotated[int, Field(ge=1, le=300)] = 10
    """A charger that sends no readings by itself is asked for them."""
    pause_with: Literal["profile", "remote_stop"] = "profile"
    """`remote_stop` is for a charger that accepts 0 A and charges on."""
    reset_when_finishing: bool = False
    """Restart a charger that stays in `Finishing` and refuses to begin again."""
    confirm_s: Annotated[float, Field(ge=1, le=120)] = 10
    """How long the charger may take to answer."""

    @field_validator("password")
    @classmethod
    def _long_enough(cls, password: SecretStr) -> SecretStr:
        if len(password.get_secret_value()) < SHORTEST_PASSWORD:
            raise ValueError(f"it needs {SHORTEST_PASSWORD} characters or more")
        return password

    @property
    def starts_remotely(self) -> bool:
        return self.tags is None if self.remote_start is None else self.remote_start

    def admits(self, tag: str) -> bool:
        return self.tags is None or tag.casefold() in (known.casefold() for known in self.tags)
