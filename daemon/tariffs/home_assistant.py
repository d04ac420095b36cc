"""What Home Assistant's price actions must be asked, and what their replies leave unsaid."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.tariffs.config import TariffConfig
from daemon.tariffs.feeds.query import CENTRAL_EUROPE
from daemon.tariffs.window import DAY, day_span

ACTION_INTERVAL = timedelta(minutes=30)


def action_requests(config: TariffConfig, now: datetime, zone: ZoneInfo) -> list[dict[str, object]]:
    """The data of each call that it takes to get today's and tomorrow's prices."""
    if not config.action:
        return []
    if config.action.startswith("nordpool."):
        today = now.astimezone(ZoneInfo(CENTRAL_EUROPE)).date()
        return [{**config.action_data, "date": day.isoformat()} for day in (today, today + DAY)]
    if config.action in ("tibber.get_prices", "entsoe.get_energy_prices"):
        today = now.astimezone(zone).date()
        start, end = day_span(today, zone).start, day_span(today + DAY, zone).end
        span = {"start": start.astimezone(zone).isoformat(), "end": end.astimezone(zone).isoformat()}
        return [{**config.action_data, **span}]
    return [dict(config.action_data)]


def action_unit(config: TariffConfig) -> str | None:
    """Nord Pool's actions answer per MWh, though its sensors are per kWh."""
    if (config.action or "").startswith("nordpool."):
        return f"{config.action_data.get('currency', '')}/MWh"
    return None
