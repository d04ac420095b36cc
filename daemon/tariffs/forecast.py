"""What the roof is expected to yield, from Forecast.Solar or Open-Meteo."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import datetime, timedelta
from http import HTTPStatus
from itertools import pairwise
from typing import NamedTuple, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo

from pydantic import AliasPath, Field

from daemon.domain.clock import Clock
from daemon.domain.errors import NightwattError
from daemon.tariffs.feeds.query import reveal
from daemon.tariffs.forecast_config import ForecastConfig, PlaneConfig
from daemon.tariffs.poller import polling
from daemon.tariffs.web import RateLimitedError, request
from daemon.tariffs.wire import Instant, Number, Wire, load_json, validate

__all__ = ["ForecastConfig", "SolarForecast", "SolarSpan"]

REFRESH = timedelta(hours=1)
PERFORMANCE_RATIO = 0.85  # what heat, dirt, cables and the inverter leave of the panels' rating
_HOUR = timedelta(hours=1)
_STALE_AFTER = timedelta(hours=6)
_LONGEST_PERIOD = timedelta(hours=3)


class SolarSpan(NamedTuple):
    start: datetime
    end: datetime
    kw: float


class _Estimate(Wire):
    wh_until: dict[Instant, Number] = Field(validation_alias=AliasPath("result", "watt_hours_period"))


class _RateLimit(Wire):
    retry_at: Instant = Field(validation_alias=AliasPath("message", "ratelimit", "retry-at"))


class _Weather(Wire):
    ends: list[Instant] = Field(validation_alias=AliasPath("hourly", "time"))
    w_per_m2: list[Number | None] = Field(validation_alias=AliasPath("hourly", "global_tilted_irradiance"))


class SolarForecast:
    def __init__(
        self, config: ForecastConfig, *, clock: Clock, zone: ZoneInfo, on_change: Callable[[], object]
    ) -> None:
        self._config, self._clock, self._zone, self._on_change = config, clock, zone, on_change
        self._stack = AsyncExitStack()
        self._updated_s: float | None = None
        self.spans: Sequence[SolarSpan] = ()  # the hours with any sun, oldest first
        self.problem: str | None = None

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(polling("solar forecast", self._clock, self._poll, self._fail))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def _poll(self) -> timedelta:
        ask = self._forecast_solar if self._config.provider == "forecast-solar" else self._open_meteo
        spans = self._hourly([span for plane in self._config.planes for span in await ask(plane)])
        self._updated_s = self._clock.time()
        self._change(spans, None)
        return REFRESH

    def _fail(self, failure: NightwattError) -> None:
        if self._updated_s is None or self._clock.time() - self._updated_s >= _STALE_AFTER.total_seconds():
            self._change(self.spans, failure.message)

    def _change(self, spans: Sequence[SolarSpan], problem: str | None) -> None:
        if (spans, problem) != (self.spans, self.problem):
            self.spans, self.problem = spans, problem
            self._on_change()

    def _hourly(self, spans: Iterable[SolarSpan]) -> tuple[SolarSpan, ...]:
        """All planes together, by the hours of the home's clock."""
        kwh: dict[datetime, float] = defaultdict(float)
        for start, end, kw in spans:
            local = start.astimezone(self._zone)
            hour = start - timedelta(minutes=local.minute, seconds=local.second, microseconds=local.microsecond)
            while hour < end and kw > 0:
                kwh[hour] += kw * ((min(end, hour + _HOUR) - max(start, hour)) / _HOUR)
                hour += _HOUR
        most_kw = self._config.inverter_kw or sum(plane.kwp for plane in self._config.planes)
        return tuple(SolarSpan(hour, hour + _HOUR, round(min(kwh[hour], most_kw), 3)) for hour in sorted(kwh))

    def _base(self, usual: str) -> str:
        return (reveal(self._config.url) or usual).rstrip("/")

    async def _forecast_solar(self, plane: PlaneConfig) -> list[SolarSpan]:
        config, source = self._config, "Forecast.Solar"
        key = f"/{quote(reveal(config.api_key), safe='')}" if config.api_key else ""
        place = f"{reveal(config.latitude)}/{reveal(config.longitude)}"
        path = f"{key}/estimate/{place}/{plane.tilt:.0f}/{plane.facing - 180:.0f}/{plane.kwp:g}"
        reply = await request(source, self._base("https://api.forecast.solar") + path, params={"time": "utc"})
        if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
            retry_at = self._clock.now() + _HOUR
            with suppress(NightwattError):
                retry_at = validate(_RateLimit, load_json(reply.text, source), source).retry_at
            raise RateLimitedError(source, retry_at - self._clock.now())
        periods = pairwise(sorted(validate(_Estimate, reply.json(), source).wh_until.items()))
        return [
            SolarSpan(start, end, wh / 1000 / ((end - start) / _HOUR))
            for (start, _), (end, wh) in periods
            if end - start <= _LONGEST_PERIOD  # the night is one long period
        ]

    async def _open_meteo(self, plane: PlaneConfig) -> list[SolarSpan]:
        config, source = self._config, "Open-Meteo"
        params = {
            "latitude": reveal(config.latitude),
            "longitude": reveal(config.longitude),
            "hourly": "global_tilted_irradiance",
            "tilt": f"{plane.tilt:g}",
            "azimuth": f"{plane.facing - 180:g}",
            "timeformat": "unixtime",
            "forecast_days": "4",
        } | ({"apikey": reveal(config.api_key)} if config.api_key else {})
        usual = "https://customer-api.open-meteo.com" if config.api_key else "https://api.open-meteo.com"
        reply = await request(source, f"{self._base(usual)}/v1/forecast", params=params)
        weather = validate(_Weather, reply.json(), source)
        # Each value is the mean of the hour before its time.
        return [
            SolarSpan(end - _HOUR, end, plane.kwp * PERFORMANCE_RATIO * sun / 1000)
            for end, sun in zip(weather.ends, weather.w_per_m2, strict=False)
            if sun
        ]
