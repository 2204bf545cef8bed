"""Turns amounts per interval into rates that deliver exactly those amounts."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.tables.gaps import close_gaps, intervals
from thalweg.io.tables.record import Record
from thalweg.io.tables.units import Unit, plain

TOTALS = ("ending", "starting", "cumulative")
_RUNNING = re.compile(r"cum\b|cumul|accum|running")
_FIRST_DAY, _LAST_DAY = np.datetime64("0001-01-02"), np.datetime64("9999-12-31")


def as_rates(record: Record, totals: str, gaps: str | None) -> tuple[NDArray[Any], Doubles]:
    """The edges of the intervals, and the rate from each on: volumes per second, depths per hour.

    The interval that has only one edge in the table is as long as its neighbour.
    """
    unit, file, heading = record.unit or Unit(""), record.columns[0].file, record.columns[0].heading
    # "mm/15min" in a row every 15 minutes is both a rate and a total.
    is_both = unit.period and np.isclose(intervals(record.times).min(), unit.period)
    if unit.kind not in ("length", "volume", "unknown") and not is_both:
        raise ValueError(
            f"{file}: totals={totals!r} is for a depth or a volume in each interval, but the "
            f"values are in {unit.text}; drop totals=, or pass the right unit="
        )
    if totals == "cumulative":
        record = _increments(record)
        # A running total loses nothing to a missing row.
        gaps = gaps or (None if np.isnan(record.values).any() else "bridge")
    elif _RUNNING.search(plain(heading)) and not (np.diff(record.values, axis=0) < 0).any():
        raise ValueError(
            f"{file}: {heading!r} never falls, so it is a running total; pass "
            "totals='cumulative', or rename the column"
        )
    times, amounts = close_gaps(record, gaps, stepwise=True, totals=True)
    if totals == "cumulative":
        amounts = amounts[1:]
    elif totals == "ending":
        times = np.append(times[0] - (times[1] - times[0]), times)
        if times.dtype.kind != "M" and times[0] < 0 <= times[1] and amounts[0].any():
            checks.warn(
                f"{file}, line {record.time_column.lines[0]}: this amount's interval starts at "
                f"{times[0]:g} s, before a model's clock does; if each time starts its interval, "
                "pass totals='starting'"
            )
    else:
        times = np.append(times, times[-1] + (times[-1] - times[-2]))
    if times.dtype.kind == "M" and not _FIRST_DAY <= times[0] <= times[-1] < _LAST_DAY:
        raise ValueError(f"{file}: an interval runs off the calendar")
    period = 1 if unit.kind in ("volume", "discharge") else 3600
    rates = amounts * (period / intervals(times))[:, np.newaxis]
    return times, np.pad(rates, ((0, 1), (0, 0)))


def _increments(record: Record) -> Record:
    """What each row adds to the last known total. The first row is where the count starts."""
    increments = np.full_like(record.values, np.nan)
    known = np.flatnonzero(~np.isnan(record.values).any(axis=1))
    increments[known] = np.diff(record.values[known], axis=0, prepend=record.values[known[:1]])
    problem = "is less than the total before it; undo the reset, or pass totals='ending'"
    for column, steps in zip(record.columns, increments.T, strict=True):
        column.refuse(steps < 0, problem)
    return record._replace(values=increments)
