"""Picks the times and the values out of a table."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.tables.cells import Column, names_time
from thalweg.io.tables.layout import Table
from thalweg.io.tables.notes import USGS_CODE, stated_unit
from thalweg.io.tables.numbers import read_values
from thalweg.io.tables.times import Options, find_times, read_times, rising_rows
from thalweg.io.tables.units import RAIN, Unit, as_unit, name_in, plain, unit_in

_BOOKKEEPING = re.compile(r"\b(id|index|station|site|flag|quality|code|status|record|no|number)$")


class Record(NamedTuple):
    #: Seconds or dates.
    times: NDArray[Any]
    #: [row, column], NaN where missing.
    values: Doubles
    unit: Unit | None
    time_column: Column
    columns: list[Column]
    zoned: bool
    is_usgs: bool

    @property
    def is_rain(self) -> bool:
        unit = self.unit
        # Millimetres or inches in a minute or longer: too slow for a wind or a current.
        slow = unit is not None and unit.kind == "speed" and unit.size < 1e-3
        return slow or bool(RAIN.search(self.columns[0].heading + self.columns[0].legend))


def read_record(
    table: Table, column: object, time: object, unit: object, missing: object, options: Options
) -> Record:
    given = None if unit is None else as_unit(str(unit))
    if given and given.kind == "unknown":
        raise ValueError(f"unknown unit {unit!r}: write it like 'mm', 'mm/h', 'm3/s' or 'ft'")
    markers = None if missing is None else checks.array("missing", missing)
    clock, used = find_times(table, None if time is None else _find(table, "time_column", time))
    places = _value_columns(table, column, used)
    columns = [table.columns[k] for k in places]
    values = np.column_stack([read_values(table, c, options.decimal, markers) for c in columns])
    units = [each for k in places if (each := given or stated_unit(table.columns, k, table.notes))]
    if len({each[1:3] for each in units}) > 1:
        raise ValueError(f"column={column!r} differ in unit; a pair is a vector's x and y")
    times, zoned = read_times(table, clock, options)
    usgs = any(c.heading == "unit_of_measure" or USGS_CODE.match(c.heading) for c in table.columns)
    rows = rising_rows(clock, times, values, sort=zoned or usgs)
    if len(rows) < 2:
        raise clock.error(0, "is the only time; add more, or use a plain number for a constant")
    clock, *columns = (each.take(rows) for each in (clock, *columns))
    return Record(times[rows], values[rows], next(iter(units), None), clock, columns, zoned, usgs)


def _value_columns(table: Table, wanted: object, times: set[int]) -> list[int]:
    if wanted is None:
        return [_only_values(table, times)]
    keys = list(wanted) if isinstance(wanted, tuple | list) and len(wanted) == 2 else [wanted]
    places = [_find(table, "column", key) for key in keys]
    if times & {*places}:
        raise ValueError(f"column={wanted!r} holds the times of {table.file}; {_offer(table)}")
    return places


def _only_values(table: Table, times: set[int]) -> int:
    numeric = [k for k, c in enumerate(table.columns) if k not in times and _may_hold_values(c)]
    found = [k for k in numeric if not _is_bookkeeping(table.columns[k], k < min(times))] or numeric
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
    if column.heading in ("", "x", "y", "STN"):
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
            if wanted and wanted in map(spelled, (column.heading, column.legend, *column.labels))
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
    headings = [column.legend or column.heading for column in table.columns]
    if places is None:
        places = [k for k, h in enumerate(headings) if name != "column" or not names_time(h)]
    keys = [headings[k] if headings[k] and headings.count(headings[k]) == 1 else k for k in places]
    return f"pass {name}= with one of {', '.join(map(repr, keys))}"
