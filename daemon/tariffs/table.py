"""CSV as people save it: any usual separator, a title above, totals below, decimal commas."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple, Self

from daemon.domain.errors import NightwattError
from daemon.domain.files import read_user_file
from daemon.tariffs.cells import CellError, is_missing, is_number, parse_numbers
from daemon.tariffs.stamps import evident_day_first, is_dated
from daemon.tariffs.wire import excerpt

MAX_FILE_MIB = 32
MAX_ROWS = 500_000
MAX_COLUMNS = 100
_SAMPLE_ROWS = 200
_TOTALS = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|mean|mittelwert)\b", re.IGNORECASE)
_UNIT_CELL = re.compile(r"[(\[].*[)\]]|.*\b[km]?wh\b.*|[-%€£$]|utc|ces?t|units?|eur|usd|gbp", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def plain_name(name: str) -> str:
    """`Plug-in (local)` and `plug_in` are one name."""
    return re.sub(r"[\W_]", "", re.split(r"[(\[]", name, maxsplit=1)[0]).casefold()


@dataclass(frozen=True, slots=True)
class Table:
    source: str
    titles: list[str]
    header: list[str]  # every name is empty if the file has no header
    rows: list[Row]
    separator: str

    def find(self, *names: str) -> int | None:
        for name in names:
            exact = [column for column, own in enumerate(self.header) if own.casefold() == name.casefold()]
            found = exact or [column for column, own in enumerate(self.header) if plain_name(own) == plain_name(name)]
            if len(found) > 1:
                raise NightwattError(f"{self.source} has several columns called {name!r}; keep one.")
            if found:
                return found[0]
        return None

    def column(self, *names: str) -> int:
        if (column := self.find(*names)) is None:
            own = f"its columns are {self.names(range(len(self.header)))}" if any(self.header) else "it has no header"
            raise NightwattError(f"{self.source} has no column {names[0]!r}; {own}.")
        return column

    def names(self, columns: Sequence[int]) -> str:
        return ", ".join(repr(excerpt(self.header[column]) or f"column {column + 1}") for column in columns[:20])

    def columns_with(self, test: Callable[[str], bool]) -> list[int]:
        sample = self.rows[:: len(self.rows) // _SAMPLE_ROWS + 1]
        return [column for column in range(len(self.header)) if any(test(row.cells[column]) for row in sample)]

    def where(self, column: int, keep: Callable[[str], bool]) -> Self:
        return replace(self, rows=[row for row in self.rows if keep(row.cells[column])])

    def texts(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def numbers(self, column: int, *, unit: str = "") -> list[float | None]:
        """None where a value is missing. `unit` may stand beside the values."""
        with self.naming_lines():
            return parse_numbers(self.texts(column), unit=unit, usual_mark="," if self.separator == ";" else ".")

    def constant(self, name: str) -> str | None:
        """The one value of a column such as `unit`, if there is such a column."""
        if (column := self.find(name)) is None:
            return None
        found = [(index, text) for index, text in enumerate(self.texts(column)) if not is_missing(text)]
        for index, text in found:
            if text.casefold() != found[0][1].casefold():
                raise self.error(index, f"the {name} changes from {excerpt(found[0][1])} to {excerpt(text)}")
        return found[0][1] if found else None

    def day_first(self, *, is_series: bool) -> bool | None:
        texts = (text for column in self.columns_with(is_dated) for text in self.texts(column))
        return evident_day_first(texts, is_series=is_series)

    def error(self, index: int, message: str) -> NightwattError:
        return NightwattError(f"{self.source}, line {self.rows[index].line}: {message.rstrip('.')}.")

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            raise self.error(error.index, str(error)) from None


def read_table(path: Path) -> Table:
    return parse_table(read_user_file(path, max_mib=MAX_FILE_MIB), str(path))


def parse_table(text: str, source: str) -> Table:
    """Every row of data has a date; that is how it is told from titles and headers."""
    if not text.strip():
        raise NightwattError(f"{source} is empty.")
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise NightwattError(f"{source} has more than the limit of {MAX_ROWS:,} lines.", code="too_large")
    separator = max(";\t,|", key=lambda candidate: _dated_rows(text[:100_000], candidate, source))
    reader = _rows(text, separator, source, strict=True)
    rows = list(islice(reader, _SAMPLE_ROWS))
    first = _first_data_row(rows, source)
    rows += reader
    above, data = rows[:first], rows[first:]
    while not any(map(is_dated, data[-1].cells)) and any(map(_TOTALS.match, data[-1].cells)):
        data.pop()
    width = max(len(row.cells) for row in data)
    header = _take_header(above, min(2, width)) or [""] * width
    table = Table(source, [" ".join(row.cells) for row in above], header, data, separator)
    for index, row in enumerate(data):
        if len(row.cells) > len(header):
            raise table.error(index, "it has more values than the header has names; put decimal commas in quotes")
        row.cells.extend([""] * (len(header) - len(row.cells)))
    return table


def _rows(text: str, separator: str, source: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for fields in reader:
            if len(fields) > MAX_COLUMNS:
                raise NightwattError(f"{source} has more than the limit of {MAX_COLUMNS} columns.", code="too_large")
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith(("```", "sep=")):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise NightwattError(
            f"{source}, line {reader.line_num}: this is not valid CSV ({excerpt(str(error))})."
        ) from None


def _dated_rows(sample: str, separator: str, source: str) -> tuple[int, int]:
    """How many rows have a date and more, and how many have a date at all."""
    rows = islice(_rows(sample, separator, source, strict=False), _SAMPLE_ROWS)
    widths = [len(row.cells) for row in rows if any(map(is_dated, row.cells))]
    return sum(width > 1 for width in widths), len(widths)


def _has_amount(row: Row) -> bool:
    return any(is_number(cell) and not is_dated(cell) for cell in row.cells)


def _first_data_row(rows: list[Row], source: str) -> int:
    dated = [index for index, row in enumerate(rows) if any(map(is_dated, row.cells))]
    if not dated:
        raise NightwattError(f"{source} has no rows with a date and time, such as 2027-01-31 07:00.")
    first = next((index for index in dated if _has_amount(rows[index])), dated[0])
    # Rows with a missing amount or a mistyped date are data too, and must not pass for a title.
    while first and (first - 1 in dated or (len(rows[first - 1].cells) > 1 and _has_amount(rows[first - 1]))):
        first -= 1
    return first


def _take_header(above: list[Row], fewest_names: int) -> list[str]:
    """Remove the header, and any row of units under it, from the rows above the data."""
    units: list[str] = []
    if len(above) > 1 and len(above[-2].cells) > 1 and not any(map(is_dated, above[-2].cells)):
        cells = above[-1].cells
        if all(_UNIT_CELL.fullmatch(cell) for cell in cells if cell):
            units = [f" ({cell.strip('()[]')})" if cell else "" for cell in above.pop().cells]
    if not above or len(above[-1].cells) < fewest_names:
        return []
    return [name + unit for name, unit in zip_longest(above.pop().cells, units, fillvalue="")]
