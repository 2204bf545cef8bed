"""Reads a column's numbers, with one decimal mark for the whole of it."""

import re

import numpy as np

from thalweg.checks import Doubles, Mask
from thalweg.io.tables.cells import Column
from thalweg.io.tables.layout import Table

#: Leaves room for any change of unit.
_LARGEST = 1e100
_GROUPING = {".": ",", ",": "."}
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}' ’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eEdD][-+]?\d+)?"
    )
    for mark, group in _GROUPING.items()
}
_NO_VALUE = re.compile(
    r"(?i)[-—*?./]*|#?n/?a|[-+]?nan|null|none|mm?|missing|unknown|no ?data|#.*[!?]"
    r"|ice|eqp|ssn|bkw|dis|rat|mnt|fld|dry|zfl|pr"  # the USGS's reasons
)

#: "Missing values: 12" is a count.
_DECLARED = re.compile(r"(?i)(?:(?:missing|fill|no.?data).?value|nodata)\W+?(-?\d+\.?\d*)[\s,;]*$")
#: In these columns of the NDBC's, 99 stands for no value.
_BUOY = re.compile(r"YY.*: (WSPD|GST|WVHT|[AD]PD|VIS|TIDE)\b")


def read_numbers(table: Table, column: Column, decimal: str | None) -> Doubles:
    """NaN where a cell is empty, or says that it has no value."""
    mark = decimal or _decimal_mark(table, column)
    cells = ["" if _NO_VALUE.fullmatch(cell) else cell for cell in column.cells]
    odd = (cell and not _PATTERNS[mark].fullmatch(cell) for cell in cells)
    column.refuse(odd, f"is not a number like 1{mark}5; correct it, or leave it empty")
    plain = str.maketrans(f"{mark}dD", ".ee", f"{_GROUPING[mark]}' ’")
    return np.array([float(cell.translate(plain) or "nan") for cell in cells])


def bounded(column: Column, values: Doubles) -> Doubles:
    column.refuse(np.abs(values) > _LARGEST, "is too large; correct it")
    return values


def _marks(cell: str) -> list[str]:
    return [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]


def _decimal_mark(table: Table, column: Column) -> str:
    """From the first cell that can be read in only one way: in this column, else in any."""
    if own := next((marks for marks in map(_marks, column.cells) if len(marks) == 1), None):
        return own[0]
    doubtful = [k for k, cell in enumerate(column.cells) if {*cell} & {*".,"} and _marks(cell)]
    if not doubtful:
        return "."
    others = {marks[0] for c in table.columns for x in c.cells if len(marks := _marks(x)) == 1}
    if len(others) == 1:
        return others.pop()
    cell = column.cells[doubtful[0]]
    # A point is a decimal point, except where semicolons or 950 beside 1.050 hint otherwise.
    has_hundreds = any(re.fullmatch(r"-?\d{3}", other) for other in column.cells)
    if "." in cell and (table.separator == "," or not (table.separator == ";" or has_hundreds)):
        return "."
    mark = "." if "." in cell else ","
    raise column.error(
        doubtful[0],
        f"is ambiguous; pass decimal={mark!r} if it is {cell.replace(mark, '.')}, or "
        f"decimal={_GROUPING[mark]!r} if it is {cell.replace(mark, '')}",
    )


def read_values(table: Table, column: Column, mark: str | None, missing: Doubles | None) -> Doubles:
    """NaN also for `missing`, or by default for a customary stand-in such as -9999."""
    values = read_numbers(table, column, mark)
    own = [float(match[1]) for note in table.notes if (match := _DECLARED.search(note))]
    own += [99] if _BUOY.match(f"{table.columns[0].heading}: {column.heading}") else []
    values[np.isin(values, own if missing is None else missing)] = np.nan
    values[_markers(values) & (missing is None)] = np.nan
    return bounded(column, values)


def _markers(values: Doubles) -> Mask:
    sizes = np.minimum(np.abs(values), _LARGEST)
    nines = [10.0**whole - 10.0**-places for whole in range(2, 11) for places in range(5)]
    customary = np.isin(np.round(sizes, 4), np.round([*nines, 8888, 32767, 32768], 4))
    customary = (customary & (values != 99)) | (sizes >= 1e20)
    negative = (customary | np.isin(sizes, [9.999, 777, 888, 7777])) & (values < 0)
    alone = not (values[~negative] < 0).any()
    # 999 m³/s is a discharge like any other in a river that also has 800, but -999 is not.
    large = sizes > 2 * np.nanmax(sizes[~(customary | negative)], initial=0)
    return np.asarray((customary & large) | (negative & (large | alone)))
