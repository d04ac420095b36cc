"""The tariffs that `nightwatt backtest` compares: price files, presets, and `[tariff]` tables."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import time
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from daemon.config import raw
from daemon.domain.errors import NightwattError
from daemon.domain.prices import Slot, Span
from daemon.domain.validation import describe_invalid
from daemon.planning.backtest.market import LOOK_AHEAD, Market, usual_publication
from daemon.planning.backtest.stays import Note
from daemon.planning.model import Stay
from daemon.store.past_prices import read_past_prices
from daemon.tariffs.build import build_tariff
from daemon.tariffs.config import TariffConfig
from daemon.tariffs.dynamic import DynamicTariff
from daemon.tariffs.estimate import HISTORY
from daemon.tariffs.fetch import can_fetch, fetch_prices
from daemon.tariffs.files import read_prices
from daemon.tariffs.preset import load_preset
lazy from daemon.config.model import Config

MINE = "mine"


class Candidate(NamedTuple):
    name: str
    market: Market
    currency: str | None = None


class Candidates:
    def __init__(
        self,
        stays: Sequence[Stay],
        zone: ZoneInfo,
        published_at: time | None,
        config: Callable[[], Config],
        note: Note,
    ) -> None:
        self._span = Span(stays[0].plug_in, stays[-1].plug_out)
        self._zone, self._config, self._note = zone, config, note
        self._published_at = published_at or usual_publication(zone)

    def from_file(self, path: Path, *, area: str | None, unit: str | None) -> Candidate:
        prices = read_prices(path, self._zone, area=area, unit=unit, on_note=self._note)
        return Candidate(path.name, self._dynamic(str(path), [Slot(*price) for price in prices]))

    def named(self, name: str) -> Candidate:
        if name == MINE:
            config = self._config()
            market = self._market(name, config.tariff, config.folder, config.home.currency, config.data_dir)
            return Candidate(name, market, config.home.currency)
        if name.endswith(".toml"):
            tariff, stated = _tariff_in(path := Path(name))
            return Candidate(path.stem, self._market(name, tariff, path.parent, stated), stated)
        try:
            currency = load_preset(name).currency
        except ValueError as error:
            raise NightwattError(
                f"--tariff takes {MINE!r}, a .toml file or a preset: {error}".rstrip("?") + "."
            ) from None
        self._note(f"{name} has example prices. For real ones, give a .toml file with a [tariff] table.")
        return Candidate(name, self._market(name, TariffConfig(preset=name), Path()), currency)

    def _market(
        self, name: str, config: TariffConfig, folder: Path, currency: str | None = None, data_dir: Path | None = None
    ) -> Market:
        tariff, (start, end) = build_tariff(config, self._zone, folder, currency=currency), self._span
        if not isinstance(tariff, DynamicTariff):
            return Market(tariff.slots(start, end + LOOK_AHEAD), self._zone, None)
        start, end = start - HISTORY, end + LOOK_AHEAD
        prices = read_past_prices(data_dir, config.source_key) if data_dir else []
        if not prices and can_fetch(config):
            prices = asyncio.run(
                fetch_prices(config, start, end, zone=self._zone, config_dir=folder, currency=currency)
            )
        tariff.learn(prices)
        known = tariff.published
        slots = tariff.slots(max(start, known[0].start), min(end, known[-1].end)) if known else []
        return self._dynamic(name, [slot for slot in slots if not slot.estimated])

    def _dynamic(self, name: str, slots: Sequence[Slot]) -> Market:
        if not slots:
            raise NightwattError(f"There are no prices in {name} for the time of the stays.")
        return Market(slots, self._zone, self._published_at)


def _tariff_in(path: Path) -> tuple[TariffConfig, str | None]:
    """With the currency, if the file states one."""
    values = raw.read_raw(path)
    if (table := values.get("tariff")) is None:
        raise NightwattError(f"{path} has no [tariff] table.")
    currency = str(raw.setting(values, "home", "currency", path.parent) or "").upper()
    try:
        return TariffConfig.model_validate(raw.resolve(table, path.parent, "tariff")), currency or None
    except ValidationError as error:
        raise NightwattError(f"{path}, [tariff]: {describe_invalid(error, TariffConfig)}.") from None
