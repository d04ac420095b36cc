"""Around midnight some sources put yesterday's values, or zeros, under today's times."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from daemon.domain.prices import Price
from daemon.tariffs.series import within
from daemon.tariffs.window import DAY

_HOURS_NEAR_MIDNIGHT = (23, 0, 1)  # the source's midnight may be an hour from the home's
_SHIFTS = [sign * (DAY + timedelta(hours=hours)) for sign in (-1, 1) for hours in (0, -1, 1)]
_FEWEST_CHANGES = 3


def is_mislabelled(offered: Sequence[Price], known: Sequence[Price], now: datetime, zone: ZoneInfo) -> bool:
    """Whether it would replace known prices with a copy of another day's, or with zeros."""
    if now.astimezone(zone).hour not in _HOURS_NEAR_MIDNIGHT:
        return False

    def known_price(price: Price, shift: timedelta) -> float | None:
        found = within(known, price.start + shift, price.end + shift)
        return found[0].price if found else None

    changes = [price for price in offered if known_price(price, timedelta()) not in (None, price.price)]
    if len(changes) < _FEWEST_CHANGES:
        return False
    if not any(price.price for price in changes):
        return True
    for shift in _SHIFTS:
        copied = [old == price.price for price in changes if (old := known_price(price, shift)) is not None]
        if len(copied) >= _FEWEST_CHANGES and sum(copied) >= 0.8 * len(copied):  # a clock change spoils a few
            return True
    return False
