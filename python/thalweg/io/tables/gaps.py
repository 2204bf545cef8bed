"""Finds missing values and missing rows, and refuses them or fills them as asked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.tables.record import Record

_CURES = "gaps='bridge' to go straight from the row before to the row after, or gaps='zero'"
#: A logger's clock jitters, and months differ in length.
_JITTER = 0.1


def intervals(times: NDArray[Any]) -> Doubles:
    """The seconds from each time to the next."""
    steps = np.diff(times)
    return np.asarray(steps / np.timedelta64(1, "s") if times.dtype.kind == "M" else steps)


def close_gaps(
    record: Record, gaps: str | None, *, stepwise: bool, totals: bool
) -> tuple[NDArray[Any], Doubles]:
    """The record's times and values, with none missing."""
    times, values = record.times, record.values
    holes = np.isnan(values)
    if gaps == "zero":
        return _zeros_between(times, np.nan_to_num(values))
    if gaps == "bridge":
        if (kept := ~holes.any(axis=1)).sum() < 2:
            raise ValueError(f"{record.time_column.file} has fewer than two values; fill it in")
        return times[kept], values[kept]
    if holes.any():
        row, part = np.argwhere(holes)[0]
        is_marker = record.columns[part].cells[row][-1:].isdigit()
        raise record.columns[part].error(
            row,
            f"is a missing value (the first of {holes.sum()}); fill it in, or pass {_CURES}"
            + ("; if it is a true value, pass missing=[]" if is_marker else ""),
        )
    _refuse_missing_rows(record, stepwise=stepwise, totals=totals)
    return times, values


def _refuse_missing_rows(record: Record, *, stepwise: bool, totals: bool) -> None:
    steps, values = intervals(record.times), record.values
    usual = np.quantile(steps, 0.5, method="lower")
    regular, long = np.abs(steps - usual) <= _JITTER * usual, steps > 1.5 * usual
    logged = record.times.dtype.kind == "M"
    # Uneven steps are normal in a typed hydrograph, and suspect in a gauge's totals.
    least, share = (2, 0.5) if totals else (4, 0.75) if logged or stepwise else (8, 0.75)
    if regular.sum() < least or regular.mean() < share:
        return
    if not totals:
        # Long steps in a row are a change of pace; one at an end of a typed table covers the run.
        alike = np.isclose(steps[1:], steps[:-1])
        long &= ~(np.append(alike, False) | np.append(False, alike))
        inner = np.maximum.accumulate(regular) & np.maximum.accumulate(regular[::-1])[::-1]
        long &= inner | (logged and (~regular).sum() == 1)
    level = (values[1:] == values[:-1]).all(axis=1)
    harmless = level & ~values[1:].any(axis=1) if stepwise else level
    harmful = long & ~harmless
    k = int((harmful if harmful.any() else long).argmax())
    problem = record.time_column.error(
        k + 1,
        f"comes {steps[k]:g} s after the row before, in a record with a row every {usual:g} s; "
        f"fill the gap, or pass {_CURES}",
    )
    if harmful.any():
        raise problem
    if long.any():
        checks.warn(f"{problem}. The value is the same on both sides, so it is kept across the gap")


def _zeros_between(times: NDArray[Any], values: Doubles) -> tuple[NDArray[Any], Doubles]:
    """Adds a row of zeros at each end of every run of missing rows."""
    steps = intervals(times)
    usual = np.quantile(steps, 0.5, method="lower")
    if np.mean(np.abs(steps - usual) <= _JITTER * usual) <= 0.5:
        usual = steps.min()  # most rows are left out, as when a gauge logs only while it rains
    step = np.diff(times)[np.argmax(steps == usual)]
    added = [times[:-1][steps > 1.5 * usual] + step, times[1:][steps > 2.5 * usual] - step]
    order = np.argsort(times := np.concatenate([times, *added]))
    return times[order], np.pad(values, ((0, len(times) - len(values)), (0, 0)))[order]
