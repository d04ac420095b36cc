"""A backtest's results as a table, as JSON and as a chart."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

lazy from rich.console import Console
lazy from rich.progress import Progress
lazy from rich.table import Table

from daemon.cli.backtest_tariffs import Candidate
from daemon.domain.errors import NightwattError
from daemon.planning.backtest.chart import cost_chart
from daemon.planning.backtest.replay import Outcome
from daemon.planning.backtest.stays import period_of
from daemon.planning.model import Stay
from daemon.tariffs.wire import excerpt

LEGEND = (
    "timer charges in the tariff's off-peak windows, or else from 21:00 to 07:00.\n"
    "cheapest_slots is a model of evcc's planner that fills up at every stay.\n"
    "foresight knows every price and stay in advance."
)


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Replaying stays", total=total)
        yield lambda: bar.advance(task)


@dataclass(frozen=True, slots=True)
class Report:
    tariffs: Sequence[Candidate]
    outcomes: Sequence[Mapping[str, Outcome]]  # by tariff, then policy
    stays: Sequence[Stay]
    zone: ZoneInfo

    def notes(self) -> Iterator[str]:
        ours = self.outcomes[0]["nightwatt"]
        if too_short := ours.below_need - ours.missed:
            yield f"Stays that were too short for nightwatt to reach the need: {too_short}."
        if len(self._currencies) > 1:
            yield f"The tariffs are in different currencies ({', '.join(self._currencies)}), so they are not ranked."

    def as_json(self) -> dict[str, object]:
        """`policies` are those of the first tariff."""
        tariffs = [
            {"name": tariff.name, "currency": tariff.currency, "policies": _policies(outcomes)}
            for tariff, outcomes in zip(self.tariffs, self.outcomes, strict=True)
        ]
        result: dict[str, object] = {"policies": tariffs[0]["policies"], "stays": len(self.stays)}
        return result | {"tariffs": tariffs, "cheapest": self._cheapest} if tariffs[1:] else result

    def show(self) -> None:
        console = Console(markup=False, emoji=False, highlight=False)
        console.print(f"{len(self.stays)} stays from {period_of(self.stays, self.zone)}")
        for tariff, outcomes in zip(self.tariffs, self.outcomes, strict=True):
            table = Table("policy", title=excerpt(tariff.name), title_justify="left")
            for heading in (f"cost {tariff.currency or ''}".strip(), "kWh", "per kWh", "against at_once", "missed"):
                table.add_column(heading, justify="right")
            for name, outcome in outcomes.items():
                table.add_row(name, *_cells(outcome, outcomes["at_once"]), style="bold" if name == "nightwatt" else "")
            console.print(table)
        console.print(LEGEND)
        if self.tariffs[1:] and self._cheapest:
            console.print(
                f"Cheapest for the car: {excerpt(self._cheapest)}. Standing charges and the house come on top."
            )

    def save_chart(self, path: Path) -> None:
        curves, title = self.outcomes[0], f"Cost of charging on {excerpt(self.tariffs[0].name)}"
        if self.tariffs[1:]:
            curves = {tariff.name: each["nightwatt"] for tariff, each in zip(self.tariffs, self.outcomes, strict=True)}
            title = "Cost of charging with nightwatt, by tariff"
        try:
            path.write_text(
                cost_chart(curves, self.stays[0].plug_in, self.stays[-1].plug_out, self.zone, title), "utf-8"
            )
        except OSError as error:
            raise NightwattError(f"Cannot write {path}: {error.strerror}.") from None

    @property
    def _currencies(self) -> list[str]:
        return sorted({tariff.currency for tariff in self.tariffs if tariff.currency})

    @property
    def _cheapest(self) -> str | None:
        costs = [outcomes["nightwatt"].cost for outcomes in self.outcomes]
        return self.tariffs[costs.index(min(costs))].name if len(self._currencies) < 2 else None


def _policies(outcomes: Mapping[str, Outcome]) -> dict[str, object]:
    return {
        name: {"cost": round(each.cost, 6), "kwh": round(each.kwh, 6), "missed": each.missed}
        for name, each in outcomes.items()
    }


def _cells(outcome: Outcome, at_once: Outcome) -> list[str]:
    per_kwh = f"{outcome.cost / outcome.kwh:.4f}" if outcome.kwh else "-"
    change = f"{outcome.cost / at_once.cost - 1:+.1%}" if at_once.cost > 0 else "-"
    return [f"{outcome.cost:.2f}", f"{outcome.kwh:.1f}", per_kwh, change, str(outcome.missed)]
