"""Charges as a CSV file."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo

from daemon.store.history import Charge


def charges_csv(charges: Iterable[Charge], zone: ZoneInfo, currency: str) -> str:
    def local(moment: datetime | None) -> str:
        return moment.astimezone(zone).isoformat(" ", "minutes") if moment else ""

    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["plug_in", "plug_out", "charger", "car", "kwh", "solar_kwh", "cost", "at_once_cost", "currency"])
    for charge in charges:
        amounts = (
            f"{charge.energy_kwh:.3f}",
            f"{charge.solar_kwh:.3f}",
            f"{charge.cost:.2f}",
            f"{charge.at_once_cost:.2f}",
        )
        names = _inert(charge.charger), _inert(charge.car or "")
        table.writerow([local(charge.plug_in), local(charge.plug_out), *names, *amounts, _inert(currency)])
    return text.getvalue()


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
