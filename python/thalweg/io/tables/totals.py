"""Turns amounts per interval into rates that deliver exactly those amounts."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.tables.gaps import close_gaps, intervals
from thalweg.io.tables.record import Record
from thalweg.io.tables.units import plain

TOTALS = ("ending", "starting", "cumulative")
_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-02"), np.datetime64("9999-12-31")


def as_rates(record: Record, totals: str, gaps: str | None) -> tuple[NDArray[Any], Doubles]:
    """The edges of the intervals, and the rate from each on: volumes per second, depths per hour.

    The interval that has only one edge in the table is as long as its neighbour.
    """
    kind = _amount_kind(record, totals)
    if totals == "cumulative":
        record = _increments(record)
        # A running total loses nothing to a missing row.
        gaps = gaps or (None if np.isnan(record.values).any() else "bridge")
    else:
        _refuse_running_total(record)
    times, amounts = close_gaps(record, gaps, stepwise=True, totals=True)
    if totals == "cumulative":
        amounts = amounts[1:]
    elif totals == "ending":
        times = np.append(times[0] - (times[1] - times[0]), times)
        if times.dtype.kind != "M" and times[0] < 0 <= times[1] and amounts[0].any():
            checks.warn(
                f"{record.time_column.place(0)}: this amount's interval starts at {times[0]:g} s, "
                "before a model's clock does; if each time starts its interval, pass "
                "totals='starting'"
            )
    else:
        times = np.append(times, times[-1] + (times[-1] - times[-2]))
    if times.dtype.kind == "M" and not _FIRST_DAY <= times[0] <= times[-1] < _LAST_DAY:
        raise ValueError(f"{record.time_column.file}: an interval runs off the calendar")
    rates = amounts * ((1 if kind == "volume" else 3600) / intervals(times))[:, np.newaxis]
    return times, np.pad(rates, ((0, 1), (0, 0)))


def _amount_kind(record: Record, totals: str) -> str:
    unit = record.unit
    if unit is None or unit.kind in ("length", "volume", "unknown"):
        return unit.kind if unit else "length"
    # "mm/15min" in a row every 15 minutes is both a rate and a total.
    if unit.period and np.isclose(intervals(record.times).min(), unit.period):
        return "length" if unit.kind == "speed" else "volume"
    raise ValueError(
        f"{record.time_column.file}: totals={totals!r} is for a depth or a volume in each "
        f"interval, but the values are in {unit.text}; drop totals=, or pass the right unit="
    )


def _refuse_running_total(record: Record) -> None:
    column, rises = record.columns[0], np.diff(record.values, axis=0)
    if re.search(r"cum\b|cumul|accum|running", plain(column.heading)) and not (rises < 0).any():
        raise ValueError(
            f"{column.file}: {column.heading!r} never falls, so it is a running total; pass "
            "totals='cumulative', or rename the column"
        )


def _increments(record: Record) -> Record:
    """What each row adds to the last known total. The first row is where the count starts."""
    increments = np.full_like(record.values, np.nan)
    known = np.flatnonzero(~np.isnan(record.values).any(axis=1))
    increments[known] = np.diff(record.values[known], axis=0, prepend=record.values[known[:1]])
    falls = np.argwhere(increments < 0)
    if falls.size:
        row, part = falls[0]
        raise record.columns[part].error(
            row, "is less than the total before it; undo the reset, or pass totals='ending'"
        )
    return record._replace(values=increments)
