"""Units and currencies. A price that could be off by a factor is refused."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from daemon.domain.errors import NightwattError
from daemon.domain.prices import MAX_PRICE

OR_STATE_CURRENCY = "or state your currency in [home]"
_SYMBOLS = {"€": "EUR", "£": "GBP", "p": "GBP", "pence": "GBP", "euro": "EUR", "zł": "PLN", "kč": "CZK"}
_HUNDREDTHS = {
    "c", "ct", "cts", "cent", "cents", "centimes", "eurocent", "eurocents", "¢", "p", "pence",
    "øre", "öre", "ore", "snt", "rp", "rappen", "gr",
}  # fmt: skip
_KWH_PER = {"wh": 0.001, "kwh": 1.0, "mwh": 1000.0}
# What a kWh can typically cost at the very most. Any more, and it is in cents or per MWh.
_TYPICAL_CEILINGS = {
    **dict.fromkeys(("EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "SGD", "BGN"), 2.0),
    **dict.fromkeys(("DKK", "NOK", "SEK", "PLN", "RON"), 12.0),
    **dict.fromkeys(("CZK", "HUF", "ISK", "JPY", "INR", "ZAR", "RSD", "UAH"), 400.0),
}
_CEILING_WITHOUT_CURRENCY = 5.0
_SPIKE = 2.5  # times the ceiling: a price cap may be meant for the market's rare extremes alone


class Unit(NamedTuple):
    factor: float  # to whole currency per kWh
    currency: str | None = None


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[A-Za-z][a-z])(?=[A-Z])(?!W[hH])|(?<=[A-Za-z])(?=kWh)", " ", text[:300])  # priceEurMwh
    text = re.sub(r"(?<![^\W_])([km])[ _-]wh", r"\1wh", text.strip().lower())
    # Away from a slash, these are more often regions than hundredths.
    regions = "[cp]|gr|ct" if "mwh" in text else "[cp]|gr"
    text = re.sub(rf"(?<=[\s_])(?:{regions})(?![^\W\d_]|[\s_]*(?:/|per|kwh|inc))", "", text)
    return re.findall(r"[^\W\d_]+|[€£¢]", text)


def read_currency(text: str) -> str | None:
    named = (_SYMBOLS.get(word, word.upper()) for word in _words(text))
    return next((currency for currency in named if currency in _TYPICAL_CEILINGS), None)


def is_in_hundredths(text: str) -> bool:
    return not _HUNDREDTHS.isdisjoint(_words(text))


def read_unit(text: str) -> Unit | None:
    """From `EUR / MWh` or `Price (p/kWh)`. None if it names neither an amount of energy nor cents."""
    energy = next((_KWH_PER[word] for word in _words(text) if word in _KWH_PER), None)
    hundredths = is_in_hundredths(text)
    if energy is None and not hundredths:
        return None
    return Unit((0.01 if hundredths else 1) / (energy or 1), read_currency(text))


def require_plausible(prices: Sequence[float], currency: str | None, *, remedy: str, headroom: float = 1) -> None:
    ceiling = _TYPICAL_CEILINGS.get(currency, MAX_PRICE) if currency else _CEILING_WITHOUT_CURRENCY
    if prices and (typical := median(map(abs, prices))) > ceiling * headroom:
        amount = f"{typical:g} {currency}" if currency else f"{typical:g}"
        raise NightwattError(f"A price of {amount} per kWh looks like cents, or a price per MWh; {remedy}.")


def require_whole_units(key: str, price: float, currency: str | None, *, headroom: float = 1) -> None:
    """For a price that the user has typed."""
    remedy = f"write {key} in whole {currency or 'units'}, such as 0.30, {OR_STATE_CURRENCY}"
    require_plausible([price], currency, remedy=remedy, headroom=headroom)


def require_plausible_limit(key: str, limit: float | None, currency: str) -> None:
    if limit is not None:
        require_whole_units(key, limit, currency, headroom=_SPIKE if key.endswith("max_price") else 1)
