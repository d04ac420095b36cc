"""From the `[tariff]` table to a tariff."""

from pathlib import Path
from zoneinfo import ZoneInfo

from daemon.domain.prices import Tariff
from daemon.tariffs.calendars import Calendars, HolidayRules
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.dynamic import DynamicTariff
from daemon.tariffs.preset import load_preset
from daemon.tariffs.schedule import Schedule
from daemon.tariffs.static import StaticTariff
from daemon.tariffs.units import require_whole_units
from daemon.tariffs.urdb import read_urdb


def build_tariff(config: TariffConfig, zone: ZoneInfo, config_dir: Path, *, currency: str | None = None) -> Tariff:
    """A `DynamicTariff` if there is a feed. Prices written in cents are refused."""
    _refuse_cents(config, currency)
    zone = config.timezone or zone
    preset = load_preset(config.preset) if config.preset else None
    calendars = Calendars(config.dates, config.holidays, preset.holidays if preset else HolidayRules())
    if config.feed:
        return DynamicTariff(Schedule(config, zone, calendars))
    if preset:
        prices = preset.complete_prices(config.own_prices(preset))
        windows = [*preset.priced_windows(prices, config.off_peak_hours), *config.windows]
        return StaticTariff(Schedule(config, zone, calendars, windows), prices[preset.standard], off_peak=False)
    price, windows = read_urdb(config_dir / config.urdb) if config.urdb else (config.price or 0.0, [])
    return StaticTariff(Schedule(config, zone, calendars, [*windows, *config.windows]), price)


def _refuse_cents(config: TariffConfig, currency: str | None) -> None:
    amounts = [config.price, config.off_peak_price, config.surcharge, config.off_peak_credit, config.export_price]
    amounts += [
        *config.prices.values(),
        *(timed.price for timed in config.windows),
        *(fee.price for fee in config.fees),
    ]
    highest = max(abs(amount) for amount in amounts if amount is not None)
    require_whole_units("the prices in [tariff]", highest, currency)
