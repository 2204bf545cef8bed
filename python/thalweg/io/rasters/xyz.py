"""Lays a table of x, y and z on the grid that its points form.

GDAL's own driver refuses rows out of order, rounds to float32, and can fill a gap with 0.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from thalweg.checks import Doubles
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source
from thalweg.io.text_lines import text_lines
from thalweg.machine import require_memory

_NUMBER = re.compile(r"[-+]?[.,]?\d[-+\d.,eE]*")
_AXIS_NAMES = (r"x|lon\w*|lng|east\w*", r"y|lat\w*|north\w*", r"z|elev\w*|height|alt\w*")
_GAPS = {"", "na", "n/a", "#n/a", "null"}
#: How far, in cells, rounding may have moved a point.
_SLACK = 0.1


def _fields(line: str, separator: str | None) -> list[str]:
    return [field.strip("\"' \t\xa0") for field in line.replace("−", "-").split(separator)]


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


def _axis_columns(path: Path, heading: str, separator: str | None) -> list[int]:
    """The columns of x, y and z: by the heading's names, or else the first three."""
    names = _fields(re.sub(r"\s*[(\[].*?[)\]]", "", heading.lower().lstrip("#/ ")), separator)
    x, y, z = (
        next((i for i, name in enumerate(names) if re.fullmatch(f"({axis})([_ ].*)?", name)), None)
        for axis in _AXIS_NAMES
    )
    if any(name.startswith("depth") for name in names) and z is None:
        raise ValueError(
            f"{path} has a column of depths, which may count up or down; make them heights, "
            "negative under water, and name the column z"
        )
    if x is None or y is None:
        return [0, 1, 2]
    return [x, y, max(x, y) + 1 if z is None else z]


def _numbers(path: Path) -> Iterator[float]:
    lines, heading = text_lines(path), ""
    for first in islice(lines, 100):
        if _is_row(first[1]):
            break
        heading = first[1] if re.search(r"\w", first[1]) else heading
    else:
        raise ValueError(f"{path} does not start with rows of three numbers: x, y and z")
    separator = _separator(first[1])
    columns, width = _axis_columns(path, heading, separator), len(_fields(first[1], separator))
    for number, line in chain([first], lines):
        fields = _fields(line, separator)
        if line.startswith(("# ", "//")) or not any(fields):
            continue
        try:
            if any(fields[width:]) or (separator is None and len(fields) < width):
                raise ValueError
            x, y, z = (fields[column].replace(",", ".") for column in columns)
            yield from (float(x), float(y), np.nan if z.lower() in _GAPS else float(z))
        except (ValueError, IndexError):
            raise ValueError(
                f"{path}, line {number}: {line[:80]!r} is not a row of numbers for x, y and z"
            ) from None


def _axis(path: Path, name: str, coordinates: Doubles) -> tuple[Doubles, float, float]:
    """Each point's index along an axis, the first centre, and the spacing."""
    known = np.unique(coordinates)
    if len(known) < 2 or not np.isfinite(known).all():
        raise ValueError(f"{path} needs two or more different values of {name}, all finite")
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
    x, y, z = np.fromiter(_numbers(path), np.float64).reshape(-1, 3).T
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
    return Source(path, grid, lambda rows, columns: values[rows, columns].copy(), dtype)
