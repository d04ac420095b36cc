"""Lists of prices that are sorted and do not overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import attrgetter

from daemon.domain.prices import Price, Span

_START, _END = attrgetter("start"), attrgetter("end")


def _bounds(series: Sequence[Price], start: datetime, end: datetime) -> slice:
    return slice(bisect_right(series, start, key=_END), bisect_left(series, end, key=_START))


def within(series: Sequence[Price], start: datetime, end: datetime) -> list[Price]:
    """The prices of a range, clipped to it."""
    found = list(series[_bounds(series, start, end)])
    if found:
        found[0] = found[0]._replace(start=max(start, found[0].start))
        found[-1] = found[-1]._replace(end=min(end, found[-1].end))
    return found


def overlay(series: list[Price], prices: Iterable[Price]) -> list[Price]:
    """Put each price in place of what the series had for its time. Returns those that changed it."""
    changed = []
    for price in prices:
        if not series or price.start >= series[-1].end:
            series.append(price)
        else:
            place = _bounds(series, price.start, price.end)
            old = series[place]
            if old == [price]:
                continue
            before = [old[0]._replace(end=price.start)] if old and old[0].start < price.start else []
            after = [old[-1]._replace(start=price.end)] if old and old[-1].end > price.end else []
            series[place] = [*before, price, *after]
        changed.append(price)
    return changed


def gaps(series: Sequence[Price], start: datetime, end: datetime) -> list[Span]:
    known = within(series, start, end)
    lefts = [start, *(price.end for price in known)]
    rights = [*(price.start for price in known), end]
    return [Span(left, right) for left, right in zip(lefts, rights, strict=True) if left < right]
