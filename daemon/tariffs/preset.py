"""Well-known tariffs of windows, kept as data in the `presets` folder."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from daemon.domain.section import Section
from daemon.tariffs.calendars import HolidayRules
from daemon.tariffs.window import HourRanges, Recurrence, WindowConfig

OFF_PEAK = "off-peak"
_FOLDER = Path(__file__).with_name("presets")


class PresetWindow(Recurrence):
    name: str
    """The key of its price."""
    off_peak: bool = False
    """Whether it is off-peak."""


class Preset(Section):
    currency: str
    """Of the example prices."""
    standard: str
    """The key of the price outside every window."""
    prices: dict[str, float]
    """Example prices by key."""
    credit: float | None = None
    """Where off-peak is the standard price less a credit: that credit."""
    holidays: HolidayRules = HolidayRules()
    """The tariff's own holidays."""
    windows: tuple[PresetWindow, ...]
    """A later one overrides an earlier one."""

    def complete_prices(self, own: Mapping[str, float]) -> dict[str, float]:
        """Fill in what the user left out, in proportion, so that the windows keep their order."""
        ratios = {name: price / self.prices[name] for name, price in own.items()}
        scale = ratios.get(self.standard) or max([1.0, *ratios.values()])
        prices = {name: round(example * scale, 5) for name, example in self.prices.items()}
        if self.credit is not None and own.get(self.standard, 0) > self.credit:
            prices[OFF_PEAK] = own[self.standard] - self.credit
        return prices | dict(own)

    def priced_windows(self, prices: Mapping[str, float], hours: HourRanges | None) -> list[WindowConfig]:
        """The windows with their prices. Hours that the user gives are on the home's clock."""
        own_hours = {"hours": hours, "timezone": None} if hours else {}
        fields = [{**dict(window), **own_hours, "price": prices[window.name]} for window in self.windows]
        return [WindowConfig.model_validate(each) for each in fields]


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_preset(name: str) -> Preset:
    names = preset_names()
    if name not in names:
        near = get_close_matches(name.lower(), names, n=1)
        hint = f"did you mean {near[0]!r}?" if near else f"choose from {', '.join(names)}"
        raise ValueError(f"{name!r} is not a preset; {hint}")
    return Preset.model_validate(tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8")))
