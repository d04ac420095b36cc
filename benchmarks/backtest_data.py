"""Real drivers, moved by whole weeks into a year of real prices."""

import csv
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.domain.prices import Slot
from daemon.planning.backtest.market import Market, usual_publication
from daemon.planning.backtest.stays import in_order
from daemon.planning.model import Stay
from daemon.tariffs.files import read_prices

MAX_KW, CAPACITY_KWH, LONGEST_TRIP_KWH = 11.0, 60.0, 45.0
WARM_UP = timedelta(weeks=2)


def read_market(folder, name):
    """`name` is the start of a file's name, such as de-lu_2024."""
    (path,) = (folder / "prices").glob(f"{name}*.csv")
    zone = ZoneInfo("Europe/London" if name.startswith("gb") else "Europe/Berlin")
    return Market([Slot(*price) for price in read_prices(path, zone)], zone, usual_publication(zone))


def busiest_drivers(folder, count):
    """Their stays in local clock time."""
    by_user = defaultdict(list)
    with (folder / "ev" / "norway_2018-2021.csv").open() as file:
        for row in csv.DictReader(file):
            times = (datetime.fromisoformat(row[key]) for key in ("plug_in", "plug_out"))
            by_user[row["user"]].append(Stay(*times, float(row["kwh"])))
    return [sorted(stays) for stays in sorted(by_user.values(), key=len, reverse=True)[:count]]


def moved_into(market, stays):
    """Weekdays and clock times stay as they were."""
    first = (market.slots[0].start + WARM_UP).replace(tzinfo=None)
    shift = timedelta(weeks=(first - stays[0].plug_in).days // 7 + 1)
    moved = []
    for *times, kwh in stays:
        plug_in, plug_out = ((at + shift).replace(tzinfo=market.zone).astimezone(UTC) for at in times)
        if kwh > 0.5 and plug_in < plug_out and market.covers(plug_in, plug_out):
            moved.append(Stay(plug_in, plug_out, min(kwh, LONGEST_TRIP_KWH)))
    return in_order(moved, lambda note: None)
