"""The shape of a profile, once its placeholders are filled in."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from devices.config import DeviceSection
from devices.driver import unknown
from devices.topics import is_filter, is_plain_topic

Kind = Literal["charger", "car", "meter"]
Value = bool | float | str | None
Seconds = Annotated[float, Field(gt=0, le=10_000_000)]
type OneOrMore[Item] = Annotated[
    list[Item], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]
# TOML's 1 and true are what people write for the texts "1" and "true".
Word = Annotated[str, BeforeValidator(lambda given: str(given).lower() if isinstance(given, int | float) else given)]


@dataclass(frozen=True, slots=True)
class Quantity:
    """What a reading may be. Numbers are held in kW, kWh, A, V and percent."""

    form: Literal["flag", "number", "text"]
    low: float = 0
    high: float = 0
    units: tuple[tuple[str | None, float], ...] = ((None, 1),)


FLAG, TEXT = Quantity("flag"), Quantity("text")
POWER = Quantity("number", -5000, 5000, (("W", 0.001), ("kW", 1)))
CURRENT = Quantity("number", -5000, 5000, ((None, 1), ("A", 1), ("mA", 0.001)))
ENERGY = Quantity("number", 0, 1e9, (("Wh", 0.001), ("kWh", 1)))
PERCENT = Quantity("number", 0, 100)
LINES = ("l1", "l2", "l3")
CURRENTS = tuple(f"current_{line}" for line in LINES)

_ANY_DEVICE = {"online": FLAG, "heartbeat": TEXT}
_SUPPLY = {"power": POWER, **dict.fromkeys(CURRENTS, CURRENT)}
_SWITCH = {"switch": FLAG, "set_current": CURRENT, "plugged": FLAG, "charging": FLAG}
READINGS: dict[Kind, dict[str, Quantity]] = {
    "charger": {
        **_ANY_DEVICE,
        **_SUPPLY,
        **_SWITCH,
        "uptime": Quantity("number", 0, 1e15),
        "enabled": FLAG,
        "offered_current": CURRENT,
        "max_current": CURRENT,
        "phases": Quantity("number", 1, 3),
        "energy": ENERGY,
        "fault": TEXT,
        "manual_override": FLAG,
        "tag": TEXT,
        "mode": TEXT,
        "own_mode": TEXT,
    },
    "car": {
        **_ANY_DEVICE,
        **_SWITCH,
        "power": POWER,
        "battery": PERCENT,
        "rough_battery": PERCENT,
        "limit": PERCENT,
        "port_open": FLAG,
        "asleep": FLAG,
        "preheating": FLAG,
        "place": TEXT,
        "latitude": Quantity("number", -90, 90),
        "longitude": Quantity("number", -180, 180),
    },
    "meter": {
        **_ANY_DEVICE,
        **_SUPPLY,
        "export": POWER,
        **{f"{name}_{line}": POWER for name in ("power", "export") for line in LINES},
        **{f"voltage_{line}": Quantity("number", 0, 1000) for line in LINES},
        "battery": PERCENT,
        "timestamp": TEXT,
    },
}


class Listened(DeviceSection):
    topic: str

    @field_validator("topic")
    @classmethod
    def _filter(cls, topic: str) -> str:
        if not is_filter(topic):
            raise ValueError("it is not a valid MQTT topic")
        return topic


class Source(Listened):
    """Where one reading comes from."""

    path: Word = ""
    unit: str | None = None
    scale: float = 1
    map: dict[str, Value] | None = None
    otherwise: Value = None
    absent: Value = None
    above: float | None = None
    only_if: dict[str, Word] = Field(default_factory=dict)

    @field_validator("map")
    @classmethod
    def _any_case(cls, table: dict[str, Value] | None) -> dict[str, Value] | None:
        return table and {word.lower(): value for word, value in table.items()}


class Mirror(Listened):
    """A second topic that carries, at `path`, what the topic `like` does."""

    like: str
    path: str = ""


class Command(DeviceSection):
    topic: str
    payload: Word

    @field_validator("topic")
    @classmethod
    def _plain(cls, topic: str) -> str:
        if not is_plain_topic(topic):
            raise ValueError("it must be a topic without the wildcards + and #")
        if "{current_" in topic or "mode}" in topic:
            raise ValueError("a current or a mode can stand only in a payload")
        return topic


class Commands(DeviceSection):
    on: OneOrMore[Command] = Field(default_factory=list)
    off: OneOrMore[Command] = Field(default_factory=list)
    current: OneOrMore[Command] = Field(default_factory=list)
    one_phase: OneOrMore[Command] = Field(default_factory=list)
    three_phases: OneOrMore[Command] = Field(default_factory=list)
    auto_phases: OneOrMore[Command] = Field(default_factory=list)
    prepare: OneOrMore[Command] = Field(default_factory=list)
    overrule: OneOrMore[Command] = Field(default_factory=list)
    release: OneOrMore[Command] = Field(default_factory=list)
    query: OneOrMore[Command] = Field(default_factory=list)
    wake: OneOrMore[Command] = Field(default_factory=list)
    hold: OneOrMore[Command] = Field(default_factory=list)


class KeepAlive(DeviceSection):
    every_s: Annotated[Seconds, Field(ge=1)]
    while_off: bool = False


class Profile(DeviceSection):
    kind: Kind
    title: str = ""
    retains: bool = False
    silence_s: Seconds | None = None
    confirm_s: Annotated[Seconds, Field(ge=0.05)] = 5
    poll_s: Annotated[Seconds, Field(ge=1)] | None = None
    command_gap_s: Seconds | None = None
    warm_up_s: Seconds | None = None
    keep_alive: KeepAlive | None = None
    current_step_a: Annotated[float, Field(ge=0.001, le=16)] = 1
    least_current_a: Annotated[float, Field(gt=0, le=80)] = 6
    start_mode: str = ""
    stops_unattended: bool = False
    stop_to_switch_phases: bool = False
    read: dict[str, OneOrMore[Source]] = Field(default_factory=dict)
    mirror: OneOrMore[Mirror] = Field(default_factory=list)
    write: Commands = Commands()

    @model_validator(mode="after")
    def _known_readings(self) -> Self:
        for name, sources in self.read.items():
            if name not in READINGS[self.kind]:
                raise ValueError(str(unknown(f"{self.kind} reading", name, READINGS[self.kind])))
            units = dict(READINGS[self.kind][name].units)
            if any(source.unit not in units for source in sources):
                choice = " or ".join(repr(unit) for unit in units if unit)
                raise ValueError(f"read.{name} needs unit = {choice}" if choice else f"read.{name} takes no unit")
        return self

    def sources(self) -> Iterator[tuple[str, Source]]:
        for name, sources in self.read.items():
            for source in sources:
                yield name, source
                for mirror in self.mirror:
                    if mirror.like == source.topic:
                        path = ".".join(filter(None, (mirror.path, source.path)))
                        yield name, source.model_copy(update={"topic": mirror.topic, "path": path, "absent": None})

    def reads(self, name: str) -> bool:
        return bool(self.read.get(name))
