"""A grid operator's limit on all chargers together."""

import math
from dataclasses import dataclass

from daemon.control.config import GridSignalConfig

_OFF = frozenset({"", "off", "false", "none", "null"})
_ON = frozenset({"on", "true", "1"})


@dataclass(frozen=True, slots=True)
class GridSignal:
    limit_kw: float | None = None


def read_signal(payload: bytes, config: GridSignalConfig) -> GridSignal:
    text = payload[:100].decode(errors="replace").strip().strip('"').lower()
    if text in _OFF:
        return GridSignal()
    if config.limit_kw is not None:
        if text not in (*_ON, "0"):
            raise ValueError("it should say on or off")
        return GridSignal(config.limit_kw if text in _ON else None)
    try:
        limit_kw = float(text.removesuffix("kw"))
    except ValueError:
        limit_kw = math.nan
    if not 0 <= limit_kw <= 2000:  # more is surely watts
        raise ValueError("it should say a number of kW, or off")
    return GridSignal(limit_kw)
