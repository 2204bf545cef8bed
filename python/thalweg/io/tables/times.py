"""Finds a table's times, in one column or spread over several, and reads them."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.io.tables.cells import STAMP, ZONE, Column, is_datum, is_stamp, names_time
from thalweg.io.tables.layout import Table
from thalweg.io.tables.numbers import bounded, read_numbers
from thalweg.io.tables.stamps import in_utc, read_clock_times, read_dates
from thalweg.io.tables.units import SECONDS_IN, bracketed, name_in, plain

#: For dates saved as counts: where the count starts, and the seconds in each unit of it.
COUNTED_DATES = {
    "unix": (datetime(1970, 1, 1), 1.0),
    "unix_ms": (datetime(1970, 1, 1), 1e-3),
    "excel": (datetime(1899, 12, 30), 86400.0),
}
_FIELDS = ("year|yr|yy|yyyy", "month|mon|mo|mm", "day|dy|dd", "hour|hr|hh", "minute|min|mn|mm")
#: What may follow a time in a column of its own.
_SUFFIX = rf"[AaPp][Mm]|[-+]\d\d:\d\d|(?=[A-Z]{{3}})(?:{ZONE})"
_CALENDAR = datetime(1, 1, 2), datetime(9999, 12, 31)
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def find_times(table: Table, chosen: int | None) -> tuple[Column, set[int]]:
    """The times gathered into one column, and the places of the columns that hold any."""
    columns = table.columns
    fields = _date_fields(columns)
    if fields and (chosen is None or chosen in fields):
        return _from_fields([columns[k] for k in fields]), set(fields)
    stamped = [k for k, column in enumerate(columns) if is_stamp(column.cells[0])]
    filled = [k for k, column in enumerate(columns) if is_datum(column.cells[0])]
    named = [k for k in filled if names_time(columns[k].heading)]
    days = [k for k in stamped if _has(columns[k], "day")]
    clocks = [k for k in stamped if k not in days]
    if chosen is None:
        rivals = [k for k in days if _has(columns[k], "hour")] or clocks or days
        if len(rivals) > 1:
            listed = " or ".join(f"time_column={columns[k].heading or k!r}" for k in rivals)
            raise ValueError(f"{table.file} has several columns of times; pass {listed}")
        chosen = (rivals or named or filled)[0]
    used = [chosen]
    if chosen in clocks and days:
        used.insert(0, max([k for k in days if k < chosen], default=days[0]))
    parts = [columns[k] for k in used]
    if chosen in days and not _has(columns[chosen], "hour") and chosen + 1 in clocks + named:
        used.append(chosen + 1)
        parts.append(_as_clock(columns[chosen + 1]))
    for k in range(used[-1] + 1, len(columns)):
        if chosen not in stamped or not re.fullmatch(_SUFFIX, columns[k].cells[0]):
            break
        used.append(k)
        parts.append(columns[k])
    cells = [" ".join(row).strip() for row in zip(*(part.cells for part in parts), strict=True)]
    labels = tuple(label for part in parts for label in part.labels)
    return replace(parts[0], cells=cells, labels=labels), {*used, *stamped}


def _as_clock(column: Column) -> Column:
    """Times of day, from whole hours or from the likes of 0930."""
    if not all(cell.isdigit() for cell in column.cells):
        return column
    if max(map(len, column.cells)) > 2:
        return replace(column, cells=[f"{cell[:-2] or 0}:{cell[-2:]:0>2}" for cell in column.cells])
    if {SECONDS_IN.get(word) for word in plain(column.heading).split()} & {1.0, 60.0}:
        return column
    return replace(column, cells=[f"{cell}:00" for cell in column.cells])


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


def _from_fields(fields: list[Column]) -> Column:
    rows = zip(*(field.cells for field in fields), strict=True)
    cells = ["{}-{}-{} {}:{:0>2}".format(*row, "0", "0") for row in rows]
    return replace(fields[0], cells=cells)


def read_times(
    table: Table,
    column: Column,
    *,
    time_unit: str | None,
    date_format: str | None,
    zone: tzinfo | None,
    decimal: str | None,
) -> tuple[NDArray[Any], bool]:
    """Rising seconds or dates, and whether the dates have a known zone, and so are in UTC."""
    first = column.cells[0]
    if not date_format and not time_unit and re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d+", first):
        date_format = _COMPACT.get(len(first))
    times: NDArray[Any]
    if _has(column, "day") or (date_format and date_format not in COUNTED_DATES):
        times = np.array(read_dates(column, date_format, zone))
    elif is_stamp(first):
        times = bounded(column, np.array(read_clock_times(column)))
    else:
        counts = bounded(column, read_numbers(table, column, decimal))
        counts[np.abs(counts) < 1e-100] = 0  # rates are divided by the intervals
        if np.isnan(counts).any():
            raise column.error(int(np.isnan(counts).argmax()), "is not a time; fill it in")
        times = _from_counts(table, column, counts, time_unit, date_format, zone)
    zoned = times.dtype == object and times[0].tzinfo is not None
    if times.dtype == object:
        times = np.array([date.replace(tzinfo=None) for date in times], "datetime64[ms]")
    _require_rising(column, times)
    return times, zoned


def _from_counts(
    table: Table,
    column: Column,
    counts: Doubles,
    time_unit: str | None,
    date_format: str | None,
    zone: tzinfo | None,
) -> NDArray[Any]:
    if date_format:
        start, size = COUNTED_DATES[date_format]
    else:
        size = SECONDS_IN[time_unit] if time_unit else _stated_unit(table, column, counts)
        since = re.search(r"since (\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:]+)?)", column.heading)
        if not since:
            return counts * size
        start = read_dates(replace(column, cells=[since[1]], labels=()), None, None)[0]
    # A day is left at each end of the calendar for time zones.
    earliest, latest = ((end - start.replace(tzinfo=None)).total_seconds() for end in _CALENDAR)
    beyond = (counts * size < max(earliest, -3e10)) | (counts * size > min(latest, 3e10))
    if beyond.any():
        raise column.error(int(beyond.argmax()), "is too large for a date in this form")
    # A spreadsheet's days carry rounding errors well above a millisecond.
    seconds = np.round(counts * size, 0 if date_format == "excel" else 3)
    dates = [start + timedelta(seconds=each) for each in seconds.tolist()]
    own_zone = UTC if (date_format or "").startswith("unix") else zone
    return np.array(in_utc(column, dates, own_zone, [""] * len(dates)))


def _stated_unit(table: Table, column: Column, counts: Doubles) -> float:
    """The seconds in each unit of a column of numbers; 1 if the file does not say."""
    words = re.findall(r"[^\W\d]+", plain(column.heading))
    sizes = {SECONDS_IN[word] for word in words if word in SECONDS_IN}
    is_serial = 2e4 < counts[0] < 8e4 and counts[-1] - counts[0] <= len(counts)
    if counts[0] > 1e8 or (not sizes and (is_serial or ("date" in words and counts[0] > 1e4))):
        form = "excel" if counts[0] < 1e8 else "unix" if counts[0] < 1e11 else "unix_ms"
        raise column.error(
            0, f"looks like a date; pass date_format={form!r}, or time_unit='s' if it is seconds"
        )
    padded = [k for k, cell in enumerate(column.cells) if re.fullmatch(r"0\d[0-5]\d", cell)]
    if padded and not sizes:
        raise column.error(padded[0], "looks like hhmm; write it as hh:mm, or pass time_unit='s'")
    notes = [note for note in bracketed(column.heading) if note.strip(" -")]
    unclear = {"year", "years", "yr", "month", "months", "week", "weeks", "hhmm", "date"}
    if len(sizes) > 1 or (not sizes and (notes or unclear & {*words})):
        raise ValueError(
            f"{column.file}: the unit of the times under {column.heading!r} is unclear; pass "
            "time_unit='s', 'min', 'h' or 'd'"
        )
    return sizes.pop() if sizes else SECONDS_IN[table.noted_time_unit or "s"]


def _require_rising(column: Column, times: NDArray[Any]) -> None:
    backward = np.flatnonzero(times[1:] <= times[:-1])
    if not backward.size:
        return
    row = int(backward[0]) + 1
    before = f"{column.cells[row - 1]!r} on line {column.lines[row - 1]}"
    if times[row] == times[row - 1]:
        problem = f"repeats {before}; keep one row for each time"
    else:
        problem = f"comes before {before}; sort the rows by time, earliest first"
    if times.dtype.kind == "M" and times[row - 1] - times[row] < np.timedelta64(1, "h"):
        problem += ", or if the clocks went back, pass a zone like timezone='Europe/Paris'"
    elif times.dtype.kind != "M" and is_stamp(column.cells[row]):
        problem += ", or add the dates if they pass midnight"
    raise column.error(row, problem)
