"""The tables that describe the house: its supply, chargers, cars, meters and sun."""

import re
from collections.abc import Iterable, Iterator
from datetime import time
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator, model_validator

from daemon.control.views import Mode
from daemon.domain.section import Amount, HomeZone, Percent, Section, TimeOfDay
from daemon.domain.validation import nearest
from daemon.planning.model import DEFAULT_MARGIN_MIN
from daemon.tariffs.config import TariffConfig, usual_currency
from daemon.tariffs.forecast_config import ForecastConfig
from daemon.tariffs.units import require_plausible_limit
from devices.config import ChargerDeviceConfig, DeviceConfig
from devices.topics import is_plain_topic

GUEST = "guest"
MOST_CHARGERS = 200
MeterRole = Literal["grid", "solar", "battery", "circuit"]
_ROLES_BY_NAME: dict[str, MeterRole] = {"solar": "solar", "pv": "solar", "inverter": "solar", "battery": "battery"}


def _topic_level(name: str) -> str:
    if not re.fullmatch(r"[^/+#$\s][^/+#]{0,63}", name) or not name.isprintable():
        raise ValueError("a name becomes part of MQTT topics: use up to 64 characters, without / + # or a leading $")
    return name


def _currency_code(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise ValueError("it must be a code of three letters, such as EUR, GBP or USD")
    return code.upper()


def _line_name(value: object) -> object:
    return f"L{str(value).strip().upper().removeprefix('L')}"


Name = Annotated[str, AfterValidator(_topic_level)]
Amps = Annotated[float, Field(ge=6, le=5000)]
Kilowatts = Annotated[float, Field(gt=0, le=2000)]


class HomeConfig(Section):
    timezone: HomeZone
    """The home's zone, such as `Europe/Berlin`. The computer's own is never used."""
    currency: Annotated[str, AfterValidator(_currency_code)] = "EUR"
    """The currency of all prices, as three letters. A preset, or a feed of one country, brings its own default."""
    voltage: float = Field(default=230, ge=100, le=277)
    """Per phase."""
    fuse_a: Amps | None = None
    """The main fuse, per phase."""
    grid_limit_kw: Kilowatts | None = None
    """The most that the whole house may import."""
    house_kw: float = Field(default=0, ge=0, le=2000)
    """What to leave of those limits for the rest of the house while no grid meter tells."""
    departure: TimeOfDay = time(7)
    """The usual departure, for a car with no goal."""
    remind_at: TimeOfDay = time(21)
    """When to say that a car with a goal is not plugged in."""
    margin_min: float = Field(default=DEFAULT_MARGIN_MIN, ge=0, le=720)
    """How long before a deadline a plan should end."""
    start_cost: Amount | None = Field(default=None, ge=0)
    """What one more start must save. By default, the price of a tenth of a kWh."""
    history_days: int = Field(default=400, ge=35, le=36_500)
    """How long decisions, prices and the audit log are kept. Charges are kept for good."""
    data_dir: Path | None = None
    """Where state is kept. By default systemd's state directory, else `~/.local/state/nightwatt`."""


class Preferences(Section):
    min_percent: Percent | None = None
    """Below this, charge at once."""
    fill_percent: Percent | None = None
    """Fill to this when it is cheap."""
    max_price: Amount | None = None
    """Never pay more per kWh, even if a goal is missed."""
    off_peak_only: bool | None = None
    """Never buy at peak, even if a goal is missed."""


class ChargerConfig(Preferences, ChargerDeviceConfig):
    mode: Mode = "smart"
    """The mode until you set another."""
    car: str | None = None
    """The only one of your cars that uses this charger."""
    priority: int = Field(default=0, ge=-100, le=100)
    """When the supply is short, the higher one is served first."""
    circuit: str | None = None
    """The circuit that feeds it, if not the main fuse directly."""
    line: Annotated[Literal["L1", "L2", "L3"], BeforeValidator(_line_name)] | None = None
    """The grid phase on its first terminal. Unless you say, it counts on all three."""
    safe_current_a: float = Field(default=6, ge=0, le=80)
    """What it may offer while a meter is silent or the daemon is stopped; 0 for off."""

    @model_validator(mode="after")
    def _currents_are_in_order(self) -> Self:
        if self.min_current_a > self.max_current_a:
            raise ValueError("min_current_a is above max_current_a")
        return self


class CarConfig(Preferences):
    capacity_kwh: float = Field(gt=0, le=500)
    """The battery's usable size."""
    profile: str | None = None
    """Where its battery level comes from, such as `teslamate`. Without one, you can say the level."""
    topic: str | None = None
    """That profile's base topic."""
    options: dict[str, object] = Field(default_factory=dict, repr=False)
    """Settings that the profile defines."""
    max_kw: float | None = Field(default=None, gt=0, le=50)
    """The most that its on-board charger takes. Learned by default."""
    efficiency: float = Field(default=0.9, ge=0.5, le=1)
    """The share of the energy from the wall that reaches the battery, until that has been learned."""
    kwh_per_100km: float = Field(default=18, ge=5, le=100)
    """Its consumption, for goals given as a distance."""
    departure: TimeOfDay | None = None
    """Its usual departure, if not the home's."""
    warm_min: float = Field(default=0, ge=0, le=240)
    """Keep this many minutes of charging for just before the deadline, to leave with a warm battery."""
    tags: tuple[SecretStr, ...] = ()
    """The RFID tags that mean this car."""

    @property
    def device(self) -> DeviceConfig | None:
        return DeviceConfig(profile=self.profile, topic=self.topic, options=self.options) if self.profile else None

    @model_validator(mode="after")
    def _topic_has_a_profile(self) -> Self:
        if (self.topic or self.options) and not self.profile:
            raise ValueError("topic and options need a profile")
        return self


class MeterConfig(DeviceConfig):
    role: MeterRole | None = None
    """What it measures. By default the grid, unless it is named `solar`, `pv` or `battery`, or a circuit names it."""


class CircuitConfig(Section):
    fuse_a: Amps | None = None
    """Its fuse, per phase."""
    limit_kw: Kilowatts | None = None
    """The most that it may carry."""
    parent: str | None = None
    """The circuit that feeds it, if not the main fuse directly."""
    meter: str | None = None
    """The meter that measures it. Without one, it is taken to feed chargers alone."""


class SolarConfig(Section):
    start_delay_s: float = Field(default=60, ge=0, le=3600)
    """How long the surplus must last before charging starts."""
    stop_delay_s: float = Field(default=180, ge=0, le=3600)
    """How long it must be missing before charging stops."""
    battery_first_percent: Percent = 0
    """Below this level, a home battery gets the surplus before any car."""
    forecast: ForecastConfig | None = None
    """Plan with the expected yield."""


class GridSignalConfig(Section):
    topic: str
    """Where the grid operator's signal arrives: the kW that all chargers together may take, or `off`."""
    limit_kw: Annotated[float, Field(ge=0, le=2000)] | None = None
    """Makes the signal a switch: while it says `on`, `true` or `1`, this is the limit."""

    @field_validator("topic")
    @classmethod
    def _plain_topic(cls, topic: str) -> str:
        if not is_plain_topic(topic):
            raise ValueError("it must be a topic without the wildcards + and #")
        return topic


class SiteConfig(Section):
    home: HomeConfig
    """The house and its supply."""
    tariff: TariffConfig
    """What electricity costs."""
    chargers: dict[Name, ChargerConfig] = Field(default_factory=dict, max_length=MOST_CHARGERS)
    """Each charger, under a name of your choice."""
    cars: dict[Name, CarConfig] = Field(default_factory=dict, max_length=MOST_CHARGERS)
    """Each car. Without one, goals are in kWh."""
    meters: dict[Name, MeterConfig] = Field(default_factory=dict)
    """Each meter."""
    circuits: dict[Name, CircuitConfig] = Field(default_factory=dict)
    """Fuses below the main one."""
    solar: SolarConfig | None = None
    """Charging from your own panels. An empty table turns it on."""
    grid_signal: GridSignalConfig | None = None
    """A limit from the grid operator."""

    @property
    def has_solar(self) -> bool:
        return self.solar is not None or bool(self.meters_for("solar"))

    def meters_for(self, role: MeterRole) -> list[str]:
        of_circuits = {circuit.meter for circuit in self.circuits.values()}
        return [
            name
            for name, meter in self.meters.items()
            if role == (meter.role or ("circuit" if name in of_circuits else _ROLES_BY_NAME.get(name.lower(), "grid")))
        ]

    def circuits_above(self, name: str | None) -> Iterator[str]:
        """This circuit and those that feed it, without the main one."""
        seen = set()
        while name is not None:
            if name in seen:
                raise ValueError(f"the circuit {name!r} feeds itself")
            seen.add(name)
            yield name
            name = self.circuits[name].parent

    @model_validator(mode="after")
    def _currency_follows_the_tariff(self) -> Self:
        usual = usual_currency(self.tariff.preset, self.tariff.feed)
        if not usual or "currency" in self.home.model_fields_set or "exchange_rate" in self.tariff.model_fields_set:
            return self
        return self.model_copy(update={"home": self.home.model_copy(update={"currency": usual})})

    @model_validator(mode="after")
    def _price_limits_are_not_in_cents(self) -> Self:
        for table, entries in (("chargers", self.chargers), ("cars", self.cars)):
            for name, entry in entries.items():
                require_plausible_limit(f"{table}.{name}.max_price", entry.max_price, self.home.currency)
        return self

    @model_validator(mode="after")
    def _names_lead_somewhere(self) -> Self:
        for name, charger in self.chargers.items():
            _require(f"chargers.{name}.car", charger.car, self.cars)
            _require(f"chargers.{name}.circuit", charger.circuit, self.circuits)
        for name, circuit in self.circuits.items():
            _require(f"circuits.{name}.parent", circuit.parent, self.circuits)
            _require(f"circuits.{name}.meter", circuit.meter, self.meters)
            if circuit.fuse_a is None and circuit.limit_kw is None:
                raise ValueError(f"circuits.{name} needs fuse_a or limit_kw")
        for name in self.circuits:
            list(self.circuits_above(name))
        if GUEST in map(str.lower, self.cars):
            raise ValueError(f"the name {GUEST!r} stands for a visitor's car; give yours another")
        if len(grid := self.meters_for("grid")) > 1:
            raise ValueError(f"the meters {' and '.join(grid)} would both measure the grid; give one another role")
        if self.has_solar and not grid:
            raise ValueError("solar charging needs a grid meter, such as [meters.grid]")
        return self


def _require(key: str, name: str | None, known: Iterable[str]) -> None:
    if name is not None and name not in known:
        near = nearest(name, known)
        raise ValueError(f"{key}: there is no {name!r}" + (f"; the nearest is {near!r}" if near else ""))
