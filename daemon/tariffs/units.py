"""Units and currencies. A price that could be off by a factor is refused."""

import re
from collections.abc import Sequence
from statistics import median

from daemon.domain.errors import NightwattError

MAX_PRICE = 1e6
_SYMBOLS = {"€": "EUR", "£": "GBP", "p": "GBP", "pence": "GBP", "euro": "EUR", "zł": "PLN", "kč": "CZK"}
_HUNDREDTHS = {"c", "ct", "cts", "cent", "cents", "¢", "p", "pence", "øre", "öre", "ore", "snt", "rp", "gr", "eurocent"}
_KWH_PER = {"wh": 0.001, "kwh": 1.0, "mwh": 1000.0}
# What a kWh can typically cost at the very most. Any more, and it is in cents or per MWh.
_TYPICAL_CEILINGS = {
    **dict.fromkeys(("EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "SGD", "BGN"), 2.0),
    **dict.fromkeys(("DKK", "NOK", "SEK", "PLN", "RON"), 12.0),
    **dict.fromkeys(("CZK", "HUF", "ISK", "JPY", "INR", "ZAR", "RSD", "UAH"), 400.0),
}
_CEILING_WITHOUT_CURRENCY = 5.0


def read_unit(text: str) -> tuple[float, str | None] | None:
    """From `EUR / MWh` or `Price (p/kWh)`: the factor to whole currency per kWh, and the currency if it is named."""
    words = re.findall(r"[^\W\d_]+|[€£¢]", text[:200].lower())
    energy = next((_KWH_PER[word] for word in words if word in _KWH_PER), None)
    hundredths = not _HUNDREDTHS.isdisjoint(words)
    if energy is None and not hundredths:
        return None
    named = (_SYMBOLS.get(word, word.upper()) for word in words)
    return (0.01 if hundredths else 1) / (energy or 1), next((c for c in named if c in _TYPICAL_CEILINGS), None)


def require_plausible(prices: Sequence[float], currency: str | None, *, remedy: str) -> None:
    ceiling = _TYPICAL_CEILINGS.get(currency, MAX_PRICE) if currency else _CEILING_WITHOUT_CURRENCY
    if prices and (typical := median(map(abs, prices))) > ceiling:
        amount = f"{typical:g} {currency}" if currency else f"{typical:g}"
        raise NightwattError(f"A price of {amount} per kWh looks like cents, or a price per MWh; {remedy}.")
