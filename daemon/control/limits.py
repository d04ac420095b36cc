"""Requests that change the reserve, the fill level or the price limits."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from daemon.control.change import Change, Editor
from daemon.control.names import bay_of
from daemon.control.wishes import Owner, Temporary
from daemon.domain.errors import NightwattError
from daemon.tariffs.units import require_plausible_limit


class LimitEdits(Editor):
    def set_limits(self, owner: Owner, limits: Mapping[str, float | None], until: datetime | None) -> Change:
        site, wish, end = self._site, self._site.wishes[owner], self._future(until, "until")
        if not limits:
            raise NightwattError("Name at least one limit to change.", code="invalid_arguments")
        if any(name.endswith("_percent") and value is not None for name, value in limits.items()):
            self._require_car(owner)
        for name in limits.keys() & {"max_price", "fill_below_price"}:
            require_plausible_limit(name, limits[name], site.config.home.currency)
        if end:
            wish = replace(wish, temporary=wish.temporary | {n: Temporary(value, end) for n, value in limits.items()})
        else:
            temporary = {name: limit for name, limit in wish.temporary.items() if name not in limits}
            wish = replace(wish, limits={**wish.limits, **limits}, temporary=temporary)
        said = ", ".join(self._limit(name, value) for name, value in limits.items())
        terms = f"{f'Until {site.when(end)}' if end else 'From now on'}: {said}"
        return Change(f"{terms}.", {owner: wish}, bay_of(site, owner), end, proposal=f"{terms}?")

    def _limit(self, name: str, value: float | None) -> str:
        if name == "off_peak_only":
            return "off-peak only" if value else "peak power where a goal needs it"
        noun, phrase = {
            "min_percent": ("reserve", "charge at once below"),
            "fill_percent": ("fill level", "when it is cheap, fill to"),
            "max_price": ("price limit", "never pay more than"),
            "fill_below_price": ("fill price", "fill whenever a kWh costs at most"),
        }[name]
        if value is None:
            return f"no {noun}"
        return f"{phrase} {f'{value:g} %' if name.endswith('_percent') else self._site.money(value)}"
