"""Lays a table of x, y and z on the grid that its points form.

GDAL's own driver refuses rows out of order, rounds to float32, and can fill a gap with 0.
"""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from thalweg.checks import Doubles
from thalweg.io.rasters import stated
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source
from thalweg.io.text_lines import text_lines
from thalweg.machine import require_memory

_NUMBER = re.compile(r"[-+]?[.,]?\d[-+\d.,eE]*")
_AXIS_NAMES = (
    r"(point_|utm_?)?(x|e|xcoord\w*|east\w*)|lon\w*|lng",
    r"(point_|utm_?)?(y|n|ycoord\w*|north\w*)|lat\w*",
    r"(point_)?z|elev\w*|height|alt\w*",
)
_DEPTH_NAMES = r"depth\w*|bathy\w*|sounding\w*"
#: In a title or comment, these call for a unit that is not the metre.
_ODD_UNITS = re.compile(
    r"(?i)\b(?:f(?:ee|oo)?t|fathoms?|(?:centi|deci|milli)met\w+|(?:in |units?\W+)[cdk]m)\b"
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_GAPS = {"", "na", "n/a", "#n/a", "null"}
#: How far, in cells, rounding may have moved a point.
_SLACK = 0.1


def _fields(line: str, separator: str | None) -> list[str]:
    line = line.replace("−", "-")
    quoted = separator == "," and '"' in line
    fields = next(csv.reader([line], skipinitialspace=True)) if quoted else line.split(separator)
    return [field.strip("\"' \t\xa0") for field in fields]


def _separator(line: str) -> str | None:
    for mark in ";|\t":
        if line.count(mark) >= 2 and mark * 2 not in line:
            return mark
    spaced = len(line.split()) >= 3 and not re.search(r",\s", line)
    return None if spaced else ","


def _is_row(line: str) -> bool:
    """Whether a line is mostly numbers: a faulty first row must not pass for a title."""
    fields = [field for field in _fields(line, _separator(line)) if field]
    numbers = sum(bool(_NUMBER.fullmatch(field)) for field in fields)
    return numbers >= 2 and 2 * numbers >= len(fields) and not line.startswith(("# ", "//"))


@dataclass(frozen=True)
class _Heading:
    """The columns of x, y and z, and what the lines above the numbers say of each."""

    columns: list[int]
    names: list[str]
    units: list[str]


def _find(names: list[str], pattern: str) -> int | None:
    """A column called "n" is the northing only if no other is."""
    found = [i for i, name in enumerate(names) if re.fullmatch(rf"({pattern})([_ (\[].*)?", name)]
    return min(found, key=lambda i: names[i].split("_")[0] in ("e", "n"), default=None)


def _heading(above: list[str], separator: str | None) -> _Heading:
    """By the names in a heading, which may have a row of units under it; else the first three."""
    # A unit in brackets belongs to the name before it, whatever is in it.
    joined = (
        re.sub(r"\s*[(\[].*?[)\]]", lambda unit: re.sub(r"[\s,;]", "_", unit[0].strip()), line)
        for line in above
    )
    rows = [_fields(line.lower().lstrip("#/ "), separator) for line in joined]
    columns, names, units = [0, 1, 2], ["", "", ""], ["", "", ""]
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        x, y, z = (_find(row, pattern) for pattern in _AXIS_NAMES)
        z = _find(row, _DEPTH_NAMES) if z is None else z
        if x is not None and _NUMBER.fullmatch("".join(row[x + 1 : x + 2])):
            continue  # a title, such as "corner E 500000 N 5400000"
        if x is not None and y is not None:
            columns = [x, y, max(x, y) + 1 if z is None else z]
        elif z is None or len(row) != 3:
            continue
        names = [row[k] if k < len(row) else "" for k in columns]
        units = [stated.unit_in_name(name) for name in names]
        if len(below) == len(row) > max(columns) and stated.metres_in(below[columns[2]]):
            units = [below[k] for k in columns]
    remark = next((line for line in above if _ODD_UNITS.search(line)), "")
    if remark and not any(units):
        units[2] = f"? {remark[:80]}"
    units[2] = units[2] or stated.remarked(" ".join(above))
    return _Heading(columns, names, units)


def _numbers(
    path: Path, lines: Iterator[tuple[int, str]], first: str, columns: list[int]
) -> Iterator[float]:
    separator = _separator(first)
    width = len(_fields(first, separator))
    for number, line in lines:
        fields = _fields(line, separator)
        if line.startswith(("# ", "//")) or not any(fields):
            continue
        try:
            if any(fields[width:]) or (separator is None and len(fields) < width):
                raise ValueError
            x, y, z = (fields[column].replace(",", ".") for column in columns)
            # Among commas that part fields, a quoted "1,250" may well mean 1250.
            grouped = separator == "," and any(_THOUSANDS.fullmatch(fields[k]) for k in columns)
            if grouped or not math.isfinite(float(x) + float(y)):
                raise ValueError
            yield from (float(x), float(y), np.nan if z.lower() in _GAPS else float(z))
        except (ValueError, IndexError):
            raise ValueError(
                f"{path}, line {number}: {line[:80]!r} is not a row of numbers for x, y and z"
            ) from None


def _axis(path: Path, name: str, coordinates: Doubles) -> tuple[Doubles, float, float]:
    """Each point's index along an axis, the first centre, and the spacing."""
    known = np.unique(coordinates)
    if len(known) < 2:
        raise ValueError(f"{path} needs two or more different values of {name}")
    gaps = np.diff(known)
    gaps = gaps[gaps > 1e-4 * gaps.max()]
    steps = np.rint(gaps / gaps[gaps < 1.5 * gaps.min()].mean()).sum()
    spacing = float((known[-1] - known[0]) / steps)
    positions = (coordinates - known[0]) / spacing
    if np.abs(positions - np.rint(positions)).max() > _SLACK or steps > 4 * len(gaps):
        raise ValueError(
            f"{path} is not a regular grid: its {name} values are unevenly spaced. Grid scattered "
            "points first, for example with gdal_grid"
        )
    return np.rint(positions), float(known[0]), spacing


def read_xyz(path: Path) -> Source:
    lines, above = text_lines(path), list[str]()
    for first in islice(lines, 100):
        if _is_row(first[1]):
            break
        above.append(first[1])
    else:
        raise ValueError(f"{path} does not start with rows of three numbers: x, y and z")
    heading = _heading(above, _separator(first[1]))
    titles = " ".join(above[:-1] if heading.names[2] else above)
    beside = _fields(first[1], _separator(first[1]))[max(heading.columns) + 1 :]
    # Other words there are codes for points, which may spell some rare unit.
    unit = next((word for word in beside if _ODD_UNITS.fullmatch(word) or word == "cm"), "")
    numbers = _numbers(path, chain([first], lines), first[1], heading.columns)
    x, y, z = np.fromiter(numbers, np.float64).reshape(-1, 3).T
    across, along = map(stated.metres_in, heading.units[:2])
    y = y * (along / across if across and along else 1)
    (columns, west, dx), (rows, south, dy) = _axis(path, "x", x), _axis(path, "y", y)
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    require_memory(f"the grid in {path}, of shape {shape},", 8.0 * shape[0] * shape[1])
    values, index = np.full(shape, np.nan), (rows.astype(int), columns.astype(int))
    values[index] = z
    if (clashes := (values[index] != z) & ~np.isnan(z)).any():
        at = np.argmax(clashes)
        raise ValueError(f"{path} has two values at ({x[at]:.10g}, {y[at]:.10g}); remove one")
    grid = Grid.from_corner(shape, (west - dx / 2, south - dy / 2), (dx, dy), None)
    dtype = np.dtype(np.int64 if np.array_equal(z, np.rint(z), equal_nan=True) else np.float64)
    return Source(
        path,
        grid,
        lambda rows, columns: values[rows, columns].copy(),
        dtype,
        units=heading.units[2] or (unit and f"? {unit}"),
        direction=stated.direction({}, heading.names[2])
        or stated.direction({"long_name": titles}, heading.names[2]),
        axis_unit=across or along,
        in_degrees=heading.names[0].startswith(("lon", "lng")),
    )
