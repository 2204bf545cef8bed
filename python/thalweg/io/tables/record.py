"""Picks the times and the values out of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.paths import PathLike, require_file
from thalweg.io.tables.cells import Column, names_time
from thalweg.io.tables.layout import Table, read_table
from thalweg.io.tables.numbers import bounded, find_markers, read_numbers
from thalweg.io.tables.stamps import as_zone
from thalweg.io.tables.times import COUNTED_DATES, find_times, read_times
from thalweg.io.tables.units import (
    SECONDS_IN,
    Unit,
    as_unit,
    is_about_rain,
    name_in,
    plain,
    unit_in,
)

#: A heading, or a place counted from 0.
ColumnKey = str | int
_BOOKKEEPING = re.compile(r"\b(id|index|station|site|flag|quality|code|status|record|no|number)$")


@dataclass(frozen=True)
class Record:
    #: Seconds or dates.
    times: NDArray[Any]
    #: [row, column], NaN where missing.
    values: Doubles
    unit: Unit | None
    time_column: Column
    columns: list[Column]
    zoned: bool

    @property
    def is_rain(self) -> bool:
        unit = self.unit
        # Millimetres or inches in a minute or longer: too slow for a wind or a current.
        slow = unit is not None and unit.kind == "speed" and unit.size < 1e-3
        return slow or is_about_rain(self.columns[0].heading)


def read_record(
    path: PathLike,
    column: ColumnKey | Sequence[ColumnKey] | None,
    *,
    unit: str | None,
    missing: float | Sequence[float] | None,
    decimal: str | None,
    time_column: ColumnKey | None,
    time_unit: str | None,
    date_format: str | None,
    timezone: str | None,
) -> Record:
    if decimal is not None:
        checks.choice("decimal", decimal, (".", ","))
    if time_unit not in list(SECONDS_IN) and time_unit is not None:
        checks.choice("time_unit", time_unit, ("ms", "s", "min", "h", "d"))
    if date_format is not None and not (isinstance(date_format, str) and "%" in date_format):
        checks.choice("date_format", date_format, ("%d/%m/%Y", "%m/%d/%Y", *COUNTED_DATES))
    zone = None if timezone is None else as_zone(timezone)
    markers = None if missing is None else checks.array("missing", missing).ravel().tolist()

    table = read_table(require_file(path))
    chosen = None if time_column is None else _find(table, "time_column", time_column)
    clock, used = find_times(table, chosen)
    columns = [table.columns[k] for k in _value_columns(table, column, used)]
    if len(clock.cells) < 2:
        raise clock.error(0, "is the only time; add more, or use a plain number for a constant")
    times, zoned = read_times(
        table, clock, time_unit=time_unit, date_format=date_format, zone=zone, decimal=decimal
    )
    numbers = [read_numbers(table, each, decimal) for each in columns]
    known = [np.where(find_markers(each, markers), np.nan, each) for each in numbers]
    values = np.column_stack(list(map(bounded, columns, known)))
    # With several columns of values, a title does not show which one it speaks of.
    note = table.noted_unit if len(_candidates(table, used)) == 1 else ""
    stated = as_unit(unit) if unit is not None else _headings_unit(columns) or unit_in(note)
    return Record(times, values, stated, clock, columns, zoned)


def _headings_unit(columns: list[Column]) -> Unit | None:
    units = [unit for column in columns if (unit := unit_in(column.heading))]
    if len({(unit.kind, unit.size) for unit in units}) > 1:
        listed = " and ".join(repr(column.heading) for column in columns)
        raise ValueError(f"{listed} differ in unit; a pair of columns is a vector's x and y")
    return units[0] if units else None


def _value_columns(table: Table, wanted: object, times: set[int]) -> list[int]:
    if wanted is None:
        return [_only_values(table, times)]
    keys = list(wanted) if isinstance(wanted, tuple | list) and len(wanted) == 2 else [wanted]
    places = [_find(table, "column", key) for key in keys]
    if times & {*places}:
        raise ValueError(f"column={wanted!r} holds the times of {table.file}; {_offer(table)}")
    return places


def _candidates(table: Table, times: set[int]) -> list[int]:
    others = [k for k in range(len(table.columns)) if k not in times]
    numeric = [k for k in others if _may_hold_values(table.columns[k])]
    measured = [k for k in numeric if not _is_bookkeeping(table.columns[k], k < min(times))]
    return measured or numeric


def _only_values(table: Table, times: set[int]) -> int:
    found = _candidates(table, times)
    if len(found) != 1:
        amount = "several columns" if found else "no column"
        cure = _offer(table, found) if found else "add one beside the times"
        raise ValueError(f"{table.file} has {amount} of values; {cure}")
    return found[0]


def _may_hold_values(column: Column) -> bool:
    has_numbers = any(re.match(r"\W{0,2}\d", cell) for cell in column.cells)
    return has_numbers or unit_in(column.heading) is not None


def _is_bookkeeping(column: Column, before_times: bool) -> bool:
    """True for row numbers, station numbers and quality codes."""
    if not column.heading:
        return before_times
    return unit_in(column.heading) is None and bool(_BOOKKEEPING.search(name_in(column.labels[0])))


def _find(table: Table, name: str, key: object) -> int:
    if not isinstance(key, str):
        if isinstance(key, bool) or not isinstance(key, int | np.integer):
            raise TypeError(f"{name} must be a heading or a place from 0, not {checks.brief(key)}")
        if not 0 <= key < len(table.columns):
            raise ValueError(f"{name}={key} is not in {table.file}; {_offer(table, name=name)}")
        return int(key)
    for spelled in (str.strip, plain, name_in, _without_unit):
        wanted = key.strip() if spelled is str.strip else plain(key)
        found = [
            k
            for k, column in enumerate(table.columns)
            if wanted and wanted in map(spelled, (column.heading, *column.labels))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            cure = f"pass one of the places {found}"
            raise ValueError(f"{name}={key!r} fits several columns of {table.file}; {cure}")
    raise ValueError(f"{name}={key!r} is not in {table.file}; {_offer(table, name=name)}")


def _without_unit(heading: str) -> str:
    unit = unit_in(heading)
    return name_in(heading).removesuffix(plain(unit.text) if unit else "").strip(" ,:-")


def _offer(table: Table, places: list[int] | None = None, name: str = "column") -> str:
    headings = [column.heading for column in table.columns]
    if places is None:
        places = [k for k, h in enumerate(headings) if name != "column" or not names_time(h)]
    keys = [headings[k] if headings[k] and headings.count(headings[k]) == 1 else k for k in places]
    return f"pass {name}= with one of {', '.join(map(repr, keys))}"
