"""The `[tariff]` table."""

import hashlib
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from daemon.domain.section import Amount, Percent, Section, Zone
from daemon.tariffs.calendars import HOLIDAYS
from daemon.tariffs.preset import OFF_PEAK, Preset, load_preset
from daemon.tariffs.units import read_unit
from daemon.tariffs.window import FeeConfig, Hours, WindowConfig

FeedName = Literal[
    "octopus", "awattar", "nordpool", "entsoe", "energidataservice", "energy-charts", "tibber", "comed",
    "url", "file", "mqtt", "home-assistant",
]  # fmt: skip
_FEED_CURRENCY: dict[str | None, str] = {"octopus": "GBP", "comed": "USD", "energidataservice": "DKK"}
_LAYOUT = {"area", "unit", "list_path", "start_key", "end_key", "price_key"}
# For each feed: the keys that it needs, and those that it may have.
_FEED_KEYS: dict[str | None, tuple[set[str], set[str]]] = {
    None: (set(), set()),
    "octopus": ({"product", "area"}, {"url"}),
    "awattar": ({"area"}, {"url"}),
    "nordpool": ({"area"}, {"url"}),
    "entsoe": ({"area", "token"}, {"url"}),
    "energidataservice": ({"area"}, {"url"}),
    "energy-charts": ({"area"}, {"url"}),
    "tibber": ({"token"}, {"url", "home_id"}),
    "comed": (set(), {"url"}),
    "url": ({"url"}, {"token", *_LAYOUT}),
    "file": ({"file"}, _LAYOUT),
    "mqtt": ({"topic"}, _LAYOUT),
    "home-assistant": (set(), {"entity", "action", "action_data", *_LAYOUT}),
}
_SOURCE_KEYS = sorted({key for needed, allowed in _FEED_KEYS.values() for key in needed | allowed})
_PRESET_KEYS = ("off_peak_price", "off_peak_hours", "prices")


def usual_currency(preset: str | None, feed: str | None) -> str | None:
    return load_preset(preset).currency if preset else _FEED_CURRENCY.get(feed)


def _web_address(url: SecretStr) -> SecretStr:
    if not url.get_secret_value().startswith(("http://", "https://")):
        raise ValueError("an address starts with http:// or https://")
    return url


# An address can hold a key, so it is kept as a secret.
WebAddress = Annotated[SecretStr, AfterValidator(_web_address)]


class CarbonConfig(Section):
    price_per_kg: float = Field(gt=0, le=1000)
    """What avoiding a kg of CO2 is worth to you. It sways the plan and is never counted as cost."""
    postcode: SecretStr | None = None
    """The first half of a British postcode, for your region's forecast in place of the national one."""
    url: WebAddress | None = None
    """Another base address for the forecast."""


class TariffConfig(Section):
    price: Amount | None = None
    """Per kWh outside every window. With a feed, the level that is assumed until prices arrive."""
    windows: tuple[WindowConfig, ...] = Field(default=(), max_length=100)
    """Times with another price. A later window overrides an earlier one."""
    preset: str | None = None
    """A built-in tariff of windows, such as `pseg-ev`."""
    off_peak_price: Amount | None = None
    """Your off-peak price on a preset."""
    off_peak_hours: Hours | None = None
    """Your meter's hours, on a preset with one window."""
    prices: dict[str, Amount] = Field(default_factory=dict)
    """Your prices for a preset's other windows, by name."""
    urdb: Path | None = None
    """A tariff saved as JSON from the OpenEI Utility Rate Database."""
    timezone: Zone | None = None
    """The zone of the tariff's hours and days, where that is not the home's."""
    holidays: str | None = None
    """Whose public holidays count, such as `NO` or `DE-BY`."""
    dates: dict[str, tuple[date, ...]] = Field(default_factory=dict)
    """Named lists of dates for windows to refer to. The list `holidays` adds to the public ones."""

    feed: FeedName | None = None
    """Where dynamic prices come from."""
    area: str | None = Field(default=None, min_length=1, max_length=100)
    """The price area, such as `SE3` or `DE-LU`; for Octopus the region's letter."""
    product: str | None = Field(default=None, pattern=r"^[\w-]+$")
    """The Octopus product, such as `AGILE-24-10-01`."""
    token: SecretStr | None = None
    """The key for ENTSO-E or Tibber, or a bearer token for `url`."""
    home_id: SecretStr | None = None
    """Which Tibber home, if the account has several."""
    url: WebAddress | None = None
    """The address for the feed `url`; for the others, a base address in place of the usual one."""
    file: Path | None = None
    """The price file for the feed `file`."""
    topic: str | None = Field(default=None, pattern=r"^[^#+\x00]+$")
    """The topic for the feed `mqtt`."""
    entity: tuple[str, ...] = ()
    """The Home Assistant entity whose attributes hold the prices, or a list of them."""
    action: str | None = Field(default=None, pattern=r"^\w+\.\w+$")
    """The Home Assistant action that returns the prices, such as `tibber.get_prices`."""
    action_data: dict[str, str | int] = Field(default_factory=dict)
    """That action's own data, such as `config_entry`. Dates are added for you."""
    list_path: str | None = None
    """Where the list of prices is in a JSON document, such as `data.prices`. Usually found without it."""
    start_key: str | None = None
    """The key or column of a price's start."""
    end_key: str | None = None
    """The key or column of its end."""
    price_key: str | None = None
    """The key or column of the price."""
    unit: str | None = None
    """The unit of a source that names none, such as `EUR/MWh` or `ct/kWh`."""
    exchange_rate: float | None = Field(default=None, gt=0, le=1e5)
    """What one unit of the feed's currency is in the home's."""

    surcharge: Amount = 0
    """Added to every kWh, before tax."""
    fees: tuple[FeeConfig, ...] = Field(default=(), max_length=100)
    """Timed grid fees, written like windows. All that apply are added."""
    tax_percent: Percent = 0
    """Tax on the price, the surcharge and the fees."""
    off_peak_credit: Amount = Field(default=0, ge=0)
    """Paid back per off-peak kWh, after tax, on a tariff of windows."""
    export_price: Amount = 0
    """What an exported kWh earns."""
    export_spot_percent: Percent = 0
    """The share of the feed's price that an exported kWh earns on top of `export_price`."""

    peak_fee: Amount = Field(default=0, ge=0)
    """The monthly fee per kW of the whole house's highest mean import."""
    peak_interval_min: Literal[15, 60] = 15
    """The minutes over which that mean is taken."""
    peak_floor_kw: float = Field(default=0, ge=0, le=10_000)
    """The power that is paid for in any case."""
    peak_target_kw: float | None = Field(default=None, gt=0, le=10_000)
    """The mean import to stay under, such as the top of your step."""
    carbon: CarbonConfig | None = None
    """Weigh the carbon of the British grid when planning."""

    @property
    def source_key(self) -> str:
        """Names the source, so that stored prices of another are not mixed in. It reveals no secret."""
        values = [getattr(self, key) for key in (*_SOURCE_KEYS, "exchange_rate") if key != "token"]
        plain = [str(value.get_secret_value() if isinstance(value, SecretStr) else value) for value in values if value]
        return f"{self.feed or 'none'}:{hashlib.sha256(repr(plain).encode()).hexdigest()[:12]}"

    @property
    def caveat(self) -> str | None:
        """A sentence that says which of a preset's prices are only examples; None if all are the user's."""
        if not self.preset:
            return None
        preset = load_preset(self.preset)
        keys = {preset.standard: "price", OFF_PEAK: "off_peak_price"}
        missing = [keys.get(name, f"prices.{name}") for name in preset.prices if name not in self.own_prices(preset)]
        if not missing:
            return None
        return (
            f"Some prices of {self.preset} are only illustrative: set {', '.join(missing)} in [tariff] from your bill."
        )

    def own_prices(self, preset: Preset) -> dict[str, float]:
        short = {preset.standard: self.price, OFF_PEAK: self.off_peak_price}
        return {name: price for name, price in short.items() if price is not None} | self.prices

    @field_validator("entity", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return (value,) if isinstance(value, str) else value

    @field_validator("unit")
    @classmethod
    def _known_unit(cls, unit: str | None) -> str | None:
        if unit is not None and read_unit(unit) is None:
            raise ValueError(f"{unit!r} is not a unit; write it like EUR/kWh, EUR/MWh or ct/kWh")
        return unit

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        sources = [key for key in ("preset", "urdb", "feed") if getattr(self, key)]
        if len(sources) > 1:
            raise ValueError(f"{' and '.join(sources)} exclude each other; keep one")
        if not sources and self.price is None:
            raise ValueError("give a price per kWh, a preset or a feed")
        if self.urdb and self.price is not None:
            raise ValueError("a urdb tariff has its own prices; remove price")
        preset = load_preset(self.preset) if self.preset else None
        self._check_preset(preset)
        self._check_dates(preset)
        self._check_feed_keys()
        self._check_additions()
        return self

    def _check_preset(self, preset: Preset | None) -> None:
        if preset is None:
            if stray := [key for key in _PRESET_KEYS if getattr(self, key) not in (None, {})]:
                raise ValueError(f"{stray[0]} belongs to a preset; without one, add a [[tariff.windows]] table")
        elif unknown := sorted(self.prices.keys() - preset.prices.keys()):
            raise ValueError(f"{self.preset} has no price {unknown[0]!r}; it has {', '.join(preset.prices)}")
        elif self.off_peak_hours and len(preset.windows) > 1:
            raise ValueError(f"{self.preset} has several windows; change its hours with [[tariff.windows]]")

    def _check_dates(self, preset: Preset | None) -> None:
        own = (*self.windows, *self.fees)
        has_holidays = self.holidays or HOLIDAYS in self.dates or (preset and preset.holidays.days)
        if not has_holidays and any(window.holidays for window in own):
            raise ValueError('a window mentions holidays; say whose in [tariff], such as holidays = "DE-BY"')
        if undefined := sorted({window.dates for window in own if window.dates} - self.dates.keys()):
            raise ValueError(f"[tariff.dates] has no list {undefined[0]!r}")
        used = {window.dates for window in (*own, *(preset.windows if preset else ()))}
        if unused := sorted(self.dates.keys() - used - {HOLIDAYS}):
            raise ValueError(f"no window uses the dates {unused[0]!r}")

    def _check_feed_keys(self) -> None:
        needed, allowed = _FEED_KEYS[self.feed]
        given = {key for key in _SOURCE_KEYS if getattr(self, key)}
        if missing := sorted(needed - given):
            raise ValueError(f"the feed {self.feed} needs {' and '.join(missing)}")
        if stray := sorted(given - needed - allowed):
            raise ValueError(
                f"{stray[0]} has no meaning {f'for the feed {self.feed}' if self.feed else 'without a feed'}"
            )
        area = (self.area or "").strip().upper()
        if self.feed == "octopus" and not re.fullmatch("[A-HJ-NP]", area):
            raise ValueError("for Octopus, area is your region's letter, from A to P")
        if self.feed == "awattar" and area not in ("AT", "DE", "DE-LU"):
            raise ValueError("for aWATTar, area is AT or DE")
        if self.feed == "home-assistant" and bool(self.entity) == bool(self.action):
            raise ValueError("the feed home-assistant needs either entity or action")

    def _check_additions(self) -> None:
        if self.feed and (self.windows or self.off_peak_credit):
            raise ValueError("with a feed, write timed fees and credits as [[tariff.fees]]")
        if self.off_peak_credit and not (self.windows or self.preset or self.urdb or self.fees):
            raise ValueError("off_peak_credit needs windows; a flat tariff has no off-peak")
        if not self.feed and (self.exchange_rate or self.export_spot_percent):
            raise ValueError("exchange_rate and export_spot_percent need a feed")
        if self.feed in ("octopus", "tibber") and self.tax_percent:
            raise ValueError(f"prices from {self.feed} include tax already; remove tax_percent")
