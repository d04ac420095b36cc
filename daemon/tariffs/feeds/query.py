"""What an adapter is asked for."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from pydantic import SecretStr

from daemon.tariffs.config import TariffConfig
from daemon.tariffs.reading import PriceList, Reading
from daemon.tariffs.web import Reply, request
from daemon.tariffs.window import DAY

CENTRAL_EUROPE = "Europe/Brussels"


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


@dataclass(frozen=True, slots=True)
class Query:
    config: TariffConfig
    start: datetime
    end: datetime
    reading: Reading

    @property
    def area(self) -> str:
        return (self.config.area or "").strip()

    def days(self, zone_name: str) -> Iterator[date]:
        zone = ZoneInfo(zone_name)
        first, last = self.start.astimezone(zone).date(), (self.end - timedelta(seconds=1)).astimezone(zone).date()
        return (first + DAY * ahead for ahead in range((last - first).days + 1))

    async def ask(
        self,
        usual_base: str,
        path: str,
        params: Mapping[str, str] | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        body: object = None,
    ) -> Reply:
        """The configured base address may leave out the path, or hold any leading part of it."""
        base = (reveal(self.config.url) or usual_base).rstrip("/")
        steps = path.rstrip("/").split("/")
        leads = ("/".join(steps[:count]) for count in range(len(steps), 0, -1))
        shared = next(lead for lead in leads if base.endswith(lead))
        url = base.removesuffix(shared) + path
        return await request(self.reading.source, url, params=params, headers=headers, body=body)


@dataclass(frozen=True, slots=True)
class Feed:
    name: str
    fetch: Callable[[Query], Awaitable[PriceList]]
    notice: timedelta = timedelta(hours=11)  # how long before the last price ends the next ones appear
    refresh: timedelta = timedelta(hours=6)  # how often to look for corrections
    history: timedelta = timedelta(days=14)  # how much of the past to ask for on a first start
