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
from thalweg.io.tables.units import RAIN, Unit, name_in, plain, unit_in

_NUMERIC = re.compile(r"\W{0,2}\d")
_SERIES = re.compile("site_no|monitoring_location_id|parameter_code|statistic_id")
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
        # Millimetres or inches in a minute or longer: too slow for a wind or a current.
        slow = self.unit is not None and self.unit.kind == "speed" and self.unit.size < 1e-3
        return slow or bool(RAIN.search(self.columns[0].heading + self.columns[0].legend))


def read_record(
    table: Table, column: object, time: object, unit: object, missing: object, options: Options
) -> Record:
    given = None if unit is None else unit_in(f"({unit})")
    if unit is not None and not given:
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
    for key in (c for c in table.columns if usgs and _SERIES.match(c.heading)):
        key.refuse((x != key.cells[0] for x in key.cells), "is another series; keep one of them")
    rows = rising_rows(clock, times, values, sort=zoned or usgs)
    if len(rows) < 2:
        raise clock.error(0, "is the only time; add more, or use a plain number for a constant")
    clock, *columns = (each.take(rows) for each in (clock, *columns))
    return Record(times[rows], values[rows], next(iter(units), None), clock, columns, zoned, usgs)


def _value_columns(table: Table, wanted: object, times: set[int]) -> list[int]:
    if wanted is not None:
        keys = list(wanted) if isinstance(wanted, tuple | list) and len(wanted) == 2 else [wanted]
        if times & {*(places := [_find(table, "column", key) for key in keys])}:
            raise ValueError(f"column={wanted!r} holds the times of {table.file}; {_offer(table)}")
        return places
    others = [(k, c) for k, c in enumerate(table.columns) if k not in times]
    numeric = [k for k, c in others if any(map(_NUMERIC.match, c.cells)) or unit_in(c.heading)]
    found = [k for k in numeric if not _is_bookkeeping(table.columns[k], k < min(times))] or numeric
    if not found:
        raise ValueError(f"{table.file} has no column of values; add one beside the times")
    if len(found) > 1:
        raise ValueError(f"{table.file} has several columns of values; {_offer(table, found)}")
    return found


def _is_bookkeeping(column: Column, before_times: bool) -> bool:
    """True for row numbers, station numbers and quality codes."""
    if column.heading in ("", "#", "x", "y", "STN"):
        return before_times
    return unit_in(column.heading) is None and bool(_BOOKKEEPING.search(name_in(column.labels[0])))


def _find(table: Table, name: str, key: object) -> int:
    if isinstance(key, bool) or not isinstance(key, str | int | np.integer):
        raise TypeError(f"{name} must be a heading or a place from 0, not {checks.brief(key)}")
    if not isinstance(key, str) and 0 <= key < len(table.columns):
        return int(key)
    names = [(c.heading, c.legend, *c.labels) for c in table.columns]
    for spelled in (str.strip, plain, name_in, _without_unit) if isinstance(key, str) else ():
        wanted = str(key).strip() if spelled is str.strip else plain(str(key))
        found = [k for k, each in enumerate(names) if wanted and wanted in map(spelled, each)]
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
