"""Each charge, with its energy and cost."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from daemon.domain.errors import NightwattError
from daemon.store.database import Database, Statement
from daemon.store.folder import FILE_NAME
from daemon.store.soundness import read_only

_COLUMNS = "charger, car, plug_in, plug_out, energy_kwh, cost, at_once_cost, solar_kwh, used_kwh"


@dataclass(frozen=True, slots=True)
class Charge:
    charger: str
    car: str | None
    plug_in: datetime
    plug_out: datetime | None  # None while the car is still there
    energy_kwh: float
    cost: float
    at_once_cost: float  # of the same energy at full power from plug-in
    solar_kwh: float
    used_kwh: float  # driven since the stay before, as energy from the wall


@dataclass(frozen=True, slots=True)
class Totals:
    count: int
    energy_kwh: float
    cost: float
    at_once_cost: float
    solar_kwh: float


def instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def save_charge(charge: Charge) -> Statement:
    plug_out = int(charge.plug_out.timestamp()) if charge.plug_out else None
    amounts = charge.energy_kwh, charge.cost, charge.at_once_cost, charge.solar_kwh, charge.used_kwh
    row = charge.charger, charge.car, int(charge.plug_in.timestamp()), plug_out, *amounts
    return f"REPLACE INTO charges ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row


@dataclass(frozen=True, slots=True)
class ChargeQuery:
    """Charges by the time of plug-in, `end` excluded."""

    start: datetime | None = None
    end: datetime | None = None
    charger: str | None = None
    car: str | None = None

    async def charges(self, database: Database, limit: int) -> list[Charge]:
        """Newest first."""
        rows = await self._select(database, _COLUMNS, f"ORDER BY plug_in DESC LIMIT {limit:d}")
        return [Charge(row[0], row[1], instant(row[2]), row[3] and instant(row[3]), *row[4:]) for row in rows]

    async def totals(self, database: Database) -> Totals:
        sums = "count(*), total(energy_kwh), total(cost), total(at_once_cost), total(solar_kwh)"
        return Totals(*(await self._select(database, sums))[0])

    async def _select(self, database: Database, columns: str, tail: str = "") -> list[sqlite3.Row]:
        given = {
            "plug_in >= ?": self.start and self.start.timestamp(),
            "plug_in < ?": self.end and self.end.timestamp(),
            "charger = ?": self.charger,
            "car = ?": self.car,
        }
        conditions = {condition: value for condition, value in given.items() if value is not None}
        where = " AND ".join(conditions) or "TRUE"
        return await database.read(f"SELECT {columns} FROM charges WHERE {where} {tail}", list(conditions.values()))


def read_stays(data_dir: Path, car: str | None = None) -> list[tuple[datetime, datetime, float]]:
    """Finished stays, oldest first, with the energy used before each. The daemon may be running or not."""
    sql = "SELECT plug_in, plug_out, used_kwh FROM charges WHERE plug_out AND (?1 IS NULL OR car = ?1) ORDER BY 1"
    try:
        with read_only(data_dir / FILE_NAME) as connection:
            return [(instant(start), instant(end), kwh) for start, end, kwh in connection.execute(sql, (car,))]
    except sqlite3.Error as error:
        raise NightwattError(f"Cannot read the history in {data_dir}: {error}.") from None
