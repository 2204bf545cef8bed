"""Finds a table's times, in one column or spread over several, and reads them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles, choice
from thalweg.io.tables.cells import STAMP, ZONE, Column, is_datum, is_stamp, names_time
from thalweg.io.tables.layout import Table
from thalweg.io.tables.numbers import bounded, read_numbers
from thalweg.io.tables.stamps import in_utc, read_clock_times, read_dates
from thalweg.io.tables.units import SECONDS_IN, bracketed, name_in, plain

_FIELDS = ("year|yr|yy|yyyy", "month|mon|mo|mm", "day|dy|dd", "hour|hr|hh", "minute|min|mn|mm")
#: What may follow a time in a column of its own.
_SUFFIX = rf"[AaPp][Mm]|[-+]\d\d:\d\d|(?=[A-Z]{{3}})(?:{ZONE})"
_TIME_NOTE = re.compile(r"\b(?:times?|t)\W+(?:(?:units?|are|is|in)\W+)*(\w{2,}|h(?=[)\]]))")
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 13: "%Y%m%d %H%M", 14: "%Y%m%d%H%M%S"}
_CLOCKS_GO_BACK = ("0 01", "0 02", "0 03")  # early on a Sunday
#: For dates saved as counts: where the count starts, and the seconds in each unit of it.
_COUNTED_DATES = {
    "unix": (datetime(1970, 1, 1), 1.0),
    "unix_ms": (datetime(1970, 1, 1), 1e-3),
    "excel": (datetime(1899, 12, 30), 86400.0),
}


class Options(NamedTuple):
    decimal: str | None
    time_unit: str | None
    date_format: str | None
    zone: tzinfo | None


def find_times(table: Table, chosen: int | None) -> tuple[Column, set[int]]:
    """The times gathered into one column, and the places of the columns that hold any."""
    columns = table.columns
    fields = _date_fields(columns)
    if fields and (chosen is None or chosen in fields):
        rows = zip(*(columns[k].cells for k in fields), strict=True)
        cells = ["{}-{}-{} {}:{:0>2}".format(*row, "0", "0") for row in rows]
        return columns[fields[0]]._replace(cells=cells), set(fields)
    stamped = [k for k, column in enumerate(columns) if is_stamp(column.cells[0])]
    filled = [k for k, column in enumerate(columns) if is_datum(column.cells[0])]
    named = [k for k in filled if names_time(columns[k].heading)]
    days = [k for k in stamped if _has(columns[k], "day")]
    clocks = [k for k in stamped if k not in days]
    if chosen is None:
        days = [k for k in days if "modified" not in columns[k].heading]
        rivals = [k for k in days if _has(columns[k], "hour")] or clocks or days
        if len(rivals) > 1:
            listed = " or ".join(f"time_column={columns[k].heading or k!r}" for k in rivals)
            raise ValueError(f"{table.file} has several columns of times; pass {listed}")
        chosen = (rivals or named or filled)[0]
    used = [chosen]
    if chosen in clocks and days:
        used.insert(0, max([k for k in days if k < chosen], default=days[0]))
    parts = [columns[k] for k in used]
    is_day = chosen in days or re.fullmatch(r"(19|20)\d{6}", parts[-1].cells[0])
    hours = [k for k in filled if columns[k].heading == "HH"]
    if is_day and not _has(columns[chosen], "hour") and chosen + 1 in clocks + named + hours:
        used.append(chosen + 1)
        parts.append(_as_clock(columns[chosen + 1]))
    zones = [k for k, c in enumerate(columns) if re.match("tz|time ?zone", plain(c.heading))]
    for k in [*range(used[-1] + 1, len(columns)), *zones] if chosen in stamped else []:
        is_next = k not in used and (k - 1 in used or k in zones)
        if is_next and re.fullmatch(_SUFFIX, columns[k].cells[0]):
            used.append(k)
            parts.append(columns[k])
    cells = [" ".join(row).strip() for row in zip(*(part.cells for part in parts), strict=True)]
    labels = tuple(label for part in parts for label in part.labels)
    return parts[0]._replace(cells=cells, labels=labels), {*used, *stamped}


def _as_clock(column: Column) -> Column:
    """Times of day, from whole hours or from the likes of 0930."""
    if not all(cell.isdigit() for cell in column.cells):
        return column
    if max(map(len, column.cells)) > 2:
        return column._replace(cells=[f"{cell[:-2] or 0}:{cell[-2:]:0>2}" for cell in column.cells])
    if {SECONDS_IN.get(word) for word in plain(column.heading).split()} & {1.0, 60.0}:
        return column
    return column._replace(cells=[f"{cell:0>2}:00" for cell in column.cells])


def _has(column: Column, field: str) -> bool:
    part = STAMP.fullmatch(column.cells[0])
    return bool(part and part[field])


def _date_fields(columns: list[Column]) -> list[int]:
    """The columns of the year, month, day and perhaps hour and minute, if it has them."""
    names = [name_in(column.labels[0]) if column.labels else "" for column in columns]
    found: list[int] = []
    for spellings in _FIELDS:
        fits = [k for k, name in enumerate(names) if name in spellings.split("|")]
        fits = [k for k in fits if k not in found and columns[k].cells[0].isdigit()]
        if len(found) == 4 and names[found[-1]] != "hh":
            fits = [k for k in fits if names[k] != "mm"]  # millimetres
        if not fits:
            break
        found.append(fits[0])
    return found if len(found) >= 3 else []


def read_times(table: Table, column: Column, options: Options) -> tuple[NDArray[Any], bool]:
    """Seconds or dates, and whether the dates have a known zone, and so are in UTC."""
    decimal, time_unit, form, zone = options
    if time_unit not in [None, *SECONDS_IN]:
        choice("time_unit", time_unit, ("ms", "s", "min", "h", "d"))
    if form is not None and "%" not in str(form):
        choice("date_format", form, ("%d/%m/%Y", *_COUNTED_DATES))
    first = column.cells[0]
    if not form and not time_unit and re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d ?\d*", first):
        form = _COMPACT.get(len(first))
    if _has(column, "day") or "%" in (form or ""):
        dates = read_dates(column, form, zone)
    elif is_stamp(first):
        return bounded(column, np.array(read_clock_times(column))), False
    else:
        counts = bounded(column, read_numbers(table, column, decimal))
        counts[np.abs(counts) < 1e-100] = 0  # rates are divided by the intervals
        column.refuse(np.isnan(counts), "is not a time; fill it in")
        if form:
            start, size = _COUNTED_DATES[form]
        else:
            size = SECONDS_IN[time_unit] if time_unit else _stated_unit(table, column, counts)
            since = re.search(r"since (\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:]+)?)", column.heading)
            if not since:
                return counts * size, False
            start = read_dates(column._replace(cells=[since[1]], labels=()), None, None)[0]
        # A spreadsheet's days carry rounding errors well above a millisecond.
        seconds = np.round(counts * size, 0 if form == "excel" else 3)
        room = min((datetime(9999, 12, 31) - start).total_seconds(), 3e10)
        column.refuse((seconds < -3e10) | (seconds > room), "is too large for a date in this form")
        dates = [start + timedelta(seconds=each) for each in seconds.tolist()]
        dates = in_utc(column, dates, UTC if "unix" in (form or "") else zone)
    times = np.array([date.replace(tzinfo=None) for date in dates], "datetime64[ms]")
    return times, dates[0].tzinfo is not None


def _stated_unit(table: Table, column: Column, counts: Doubles) -> float:
    """The seconds in each unit of a column of numbers; 1 if the file does not say."""
    heading = re.sub(r" \d+d$|(?<=[a-z]{2})(?=[A-Z])", " ", column.heading)  # "20d", "TimeHours"
    words = re.findall(r"[^\W\d]+", plain(heading))
    sizes = {SECONDS_IN[word] for word in words if word in SECONDS_IN}
    is_serial = 2e4 < counts[0] < 8e4 and counts[-1] - counts[0] <= len(counts)
    if counts[0] > 1e8 or (not sizes and (is_serial or ("date" in words and counts[0] > 1e4))):
        form = "excel" if counts[0] < 1e8 else "unix" if counts[0] < 1e11 else "unix_ms"
        cure = f"pass date_format={form!r}, or time_unit='s' if it is seconds"
        raise column.error(0, f"looks like a date; {cure}")
    padded = [not sizes and re.fullmatch(r"0\d[0-5]\d", cell) for cell in column.cells]
    column.refuse(padded, "looks like hhmm; write it as hh:mm, or pass time_unit='s'")
    notes = [note for note in bracketed(column.heading) if note.strip(" -")]
    unclear = {"year", "years", "yr", "month", "months", "week", "weeks", "hhmm", "date"}
    if len(sizes) > 1 or (not sizes and (notes or unclear & {*words})):
        raise ValueError(
            f"{column.file}: the unit of the times under {column.heading!r} is unclear; pass "
            "time_unit='s', 'min', 'h' or 'd'"
        )
    noted = [word for note in table.notes for word in _TIME_NOTE.findall(plain(note))]
    return next(iter(sizes or [SECONDS_IN[word] for word in noted if word in SECONDS_IN]), 1.0)


def rising_rows(column: Column, times: NDArray[Any], values: Doubles, sort: bool) -> list[int]:
    """The rows in order of time. One that repeats another exactly is left out."""
    dated = times.dtype.kind == "M"
    order = np.argsort(times, kind="stable") if sort else np.arange(len(times))
    if dated and not sort and times[0] > times[-1] and np.mean(times[1:] <= times[:-1]) > 0.5:
        order = order[::-1]
    rows, seen = list[int](), set()
    for row in order.tolist():
        reading = times[row], values[row].tobytes()
        if not rows or times[row] > times[last := rows[-1]]:
            rows.append(row)
            seen.add(reading)
            continue
        slight = dated and not sort and times[last] - times[row] < np.timedelta64(1, "h")
        if reading in seen and not (slight and f"{times[row].item():%w %H}" in _CLOCKS_GO_BACK):
            continue
        before = f"{column.cells[last]!r} on line {column.lines[last]}"
        problem = f"comes before {before}; sort the rows by time"
        if times[row] == times[last]:
            problem = f"repeats {before}; keep one row for each time"
        if slight:
            problem += ", or if the clocks went back, pass a zone like timezone='Europe/Paris'"
        elif not dated and is_stamp(column.cells[row]):
            problem += ", or add the dates if they pass midnight"
        raise column.error(row, problem)
    return rows
