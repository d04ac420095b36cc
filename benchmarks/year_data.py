"""A year of one household by the minute, two real drivers, and prices."""

import csv
import random
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from benchmarks.backtest_data import LONGEST_TRIP_KWH, busiest_drivers
from daemon.domain.prices import Price
from daemon.planning.backtest.stays import in_order
from daemon.planning.model import Stay

ZONE = ZoneInfo("Australia/Sydney")
HALF_HOUR, HOUR, DAY = timedelta(minutes=30), timedelta(hours=1), timedelta(days=1)
PV_SCALE = 8 / 1.04
BASE_KW, APPLIANCE_KW = 0.45, 3.0
CLOUDED, CLOUD_MIN = 0.25, 6  # the share of light under a cloud; one cloud and one gap together
FORECAST_ERROR = 0.3  # the standard deviation of a day's logarithm
PRICE_SHIFT = date(2023, 12, 29) - date(2011, 7, 1)  # keeps weekdays, and winter in winter


class Household:
    """The source has half-hour means. Appliances and clouds are made up within each, so that its mean is kept."""

    def __init__(self, folder, seed):
        with (folder / "household" / "sydney_2011-07_2012-06_30min.csv").open() as file:
            rows = list(csv.DictReader(file))
        self.start, self.days, self._seed = datetime.fromisoformat(rows[0]["start"]), len(rows) // 48, seed
        self._load_kw = [float(row["load_kw"]) for row in rows]
        self._pv_kw = [float(row["pv_kw"]) * PV_SCALE for row in rows]
        self._clear_kw = [max(self._pv_kw[max(n % 48, n - 720) : n + 721 : 48]) for n in range(len(rows))]
        self._forecast_kw = [power_kw for day in range(self.days) for power_kw in self._forecast_for(day)]

    def minutes(self, half_hour):
        """kW on L1 to L3, less the sun, for each of its minutes."""
        chance = random.Random(f"{self._seed} {half_hour}")
        load_kw = self._load_kw[half_hour]
        length = min(30, int(30 * max(0.0, load_kw - BASE_KW) / APPLIANCE_KW))
        burst_kw = length and max(APPLIANCE_KW, load_kw - BASE_KW)
        first, line, rest_kw = chance.randint(0, 30 - length), chance.randrange(3), load_kw - burst_kw * length / 30
        return [
            [
                (rest_kw - sun_kw) / 3 + burst_kw * (each == line and first <= minute < first + length)
                for each in range(3)
            ]
            for minute, sun_kw in enumerate(self._sun_kw(half_hour, chance))
        ]

    def forecast(self, now):
        """For today and tomorrow, as the free services give it."""
        first = (now - self.start) // DAY * 48
        return [
            (self.start + n * HALF_HOUR, self.start + (n + 1) * HALF_HOUR, power_kw)
            for n, power_kw in enumerate(self._forecast_kw[first : first + 96], first)
        ]

    @property
    def forecast_error(self):
        """The mean absolute error of the half hours, as a share of the yield."""
        return sum(abs(a - b) for a, b in zip(self._forecast_kw, self._pv_kw, strict=True)) / sum(self._pv_kw)

    def _forecast_for(self, day):
        """A clear day's curve, scaled by a wrong guess at the day's total."""
        clear_kw, true_kw = self._clear_kw[48 * day : 48 * day + 48], self._pv_kw[48 * day : 48 * day + 48]
        error = random.Random(f"{self._seed} day {day}").lognormvariate(0, FORECAST_ERROR)
        return [power_kw * min(1.0, error * sum(true_kw) / sum(clear_kw)) for power_kw in clear_kw]

    def _sun_kw(self, half_hour, chance):
        mean_kw, clear_kw = self._pv_kw[half_hour], self._clear_kw[half_hour]
        if not CLOUDED * clear_kw < mean_kw < 0.9 * clear_kw:
            return [mean_kw] * 30
        sunny_share = (mean_kw / clear_kw - CLOUDED) / (1 - CLOUDED)
        light = []
        for _ in range(30):
            is_new = not light or chance.random() < 4 / CLOUD_MIN
            light.append((1.0 if chance.random() < sunny_share else CLOUDED) if is_new else light[-1])
        return [share * mean_kw * 30 / sum(light) for share in light]


class Visit(NamedTuple):
    plug_in: datetime
    plug_out: datetime
    used_kwh: float  # since the last
    next_kwh: float  # until the next


def two_drivers(folder, start, rank):
    """Among the busiest of those on record for a year, from `rank` on. Weekdays and clock times stay as they were."""
    drivers = [stays for stays in busiest_drivers(folder, 60) if stays[-1].plug_in - stays[0].plug_in > 375 * DAY]
    first = start.astimezone(ZONE).replace(tzinfo=None)
    for stays in drivers[rank : rank + 2]:
        shift = timedelta(weeks=(first - stays[0].plug_in).days // 7)
        moved = [
            Stay(*((at + shift).replace(tzinfo=ZONE).astimezone(UTC) for at in times), min(kwh, LONGEST_TRIP_KWH))
            for *times, kwh in stays
            if kwh > 0.5
        ]
        moved = in_order([stay for stay in moved if stay.plug_in < stay.plug_out], lambda note: None)
        yield [Visit(*stay, following.kwh) for stay, following in zip(moved, moved[1:], strict=False)]  # noqa: RUF007


def day_ahead_prices(folder, start, days):
    """German prices at the same clock time, by the local day, from five weeks before `start`."""
    berlin, by_hour, by_day = ZoneInfo("Europe/Berlin"), {}, defaultdict(list)
    for year in (2023, 2024):
        with (folder / "prices" / f"de-lu_{year}_60min_eur.csv").open() as file:
            for row in csv.DictReader(file):
                by_hour[datetime.fromisoformat(row["start"]).astimezone(berlin).replace(tzinfo=None)] = row["price"]
    for hour in range(-35 * 24, (days + 2) * 24):
        at = start + hour * HOUR
        local = at.astimezone(ZONE).replace(tzinfo=None)
        price = by_hour.get(local + PRICE_SHIFT) or by_hour[local + PRICE_SHIFT - HOUR]
        by_day[local.date()].append(Price(at, at + HOUR, float(price)))
    return by_day
