"""Chooses the cells of a terrain: the part of a file to take, and the grid in metres for it."""

import math
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters.grid import Bounds, Grid
from thalweg.io.rasters.source import Source

#: In metres. Flattening an area this wide stretches its edges by 1%.
_WIDEST = 1.8e6
#: In degrees: wider `bounds` with west beyond east are swapped, not across the antimeridian.
_WIDEST_CROSSING = 90
#: The share of a cell by which the last one may overhang the data.
_OVERHANG = 0.05
#: The least share of its ground that a rotated grid, or any other, keeps when it is trimmed.
_LEAST_KEPT_ROTATED, _LEAST_KEPT = 0.9, 0.7


def crop(source: Source, bounds: Any) -> Bounds:
    """The part of `bounds` that the file covers."""
    grid = source.grid
    if bounds is None:
        return grid.bounds
    if not isinstance(bounds, tuple | list | np.ndarray) or np.shape(bounds) != (4,):
        raise TypeError(f"bounds must be (west, south, east, north), not {checks.brief(bounds)}")
    west, south, east, north = (checks.number("bounds", side) for side in bounds)
    left, bottom, right, top = grid.bounds
    if grid.crs is not None and grid.crs.is_geographic and max(abs(west), abs(east)) <= 360:
        east += 360 * (0 < east + 360 - west < _WIDEST_CROSSING)
        turns = 360 * round((left + right - west - east) / 720)
        west, east = west + turns, east + turns
        if source.columns_round_globe:
            left, right = west, east
    if west >= east or south >= north:
        raise ValueError(f"bounds is {tuple(bounds)}; the order is (west, south, east, north)")
    west, south, east, north = (
        max(west, left),
        max(south, bottom),
        min(east, right),
        min(north, top),
    )
    if min(east - west, north - south) <= 1e-5 * min(grid.spacing):
        raise ValueError(
            f"bounds {tuple(bounds)} misses {source.path}, which has {grid.describe()}; give "
            "(west, south, east, north) in the file's own coordinates"
        )
    return west, south, east, north


def window(grid: Grid, area: Bounds) -> tuple[range, range]:
    """The rows and columns of an unrotated grid that `area` touches."""
    cells = grid.cells(np.reshape(area, (2, 2)))
    first, last = np.floor(cells.min(axis=0) + 1e-6), np.ceil(cells.max(axis=0) - 1e-6)
    return range(int(first[1]), int(last[1])), range(int(first[0]), int(last[0]))


def middle(area: Bounds) -> Doubles:
    return np.asarray(np.reshape(area, (2, 2)).mean(axis=0))


def scaled(area: Bounds, factor: float) -> Bounds:
    west, south, east, north = (side * factor for side in area)
    return west, south, east, north


def fill(area: Bounds, spacing: tuple[float, float], crs: Any) -> Grid:
    """As many whole cells as fit in `area`, from its south-west corner."""
    extent = area[2] - area[0], area[3] - area[1]
    columns, rows = (
        int(side / cell + _OVERHANG) for side, cell in zip(extent, spacing, strict=True)
    )
    if not rows or not columns:
        raise ValueError(
            f"cell_size is {spacing[0]:g} × {spacing[1]:g} m, but the area is only "
            f"{extent[0]:g} × {extent[1]:g} m; pass a smaller cell_size or wider bounds"
        )
    return Grid.from_corner((rows, columns), area[:2], spacing, crs)


def native_spacing(grid: Grid, area: Bounds, crs: Any) -> tuple[float, float]:
    """A square cell with the area of the grid's own, to three digits."""
    cells = np.add(grid.cells(middle(area)), [(0, 0), (0.01, 0), (0, 0.01)])
    centre, *steps = projections.move(grid.places(cells), grid.crs, crs)
    side = float(f"{100 * math.sqrt(abs(np.linalg.det(steps - centre))):.3g}")
    return side, side


def _outline(grid: Grid, area: Bounds) -> Doubles:
    """Points round the part of the grid that is in `area`."""
    if grid.is_rotated and area == grid.bounds:
        return grid.outline()
    extent = area[2] - area[0], area[3] - area[1]
    outline = Grid.from_corner((1, 1), area[:2], extent, None).outline()
    if grid.is_rotated:
        return grid.places(np.clip(grid.cells(outline), 0, grid.shape[::-1]))
    return outline


def _widest_rectangle(outline: Doubles) -> Bounds:
    """About the largest upright rectangle within a closed outline that has no deep bays."""
    levels = np.linspace(outline[:, 1].min(), outline[:, 1].max(), 2001)[:, None]
    (x, y), (run, rise) = outline.T, (np.roll(outline, -1, axis=0) - outline).T
    with np.errstate(divide="ignore", invalid="ignore"):
        along = (levels - y) / rise
        crossings = np.where((along >= 0) & (along <= 1), x + along * run, np.nan)
    # A level that is crossed more than twice leaves the outline and comes back.
    whole = (np.diff(np.sort(crossings, axis=1), axis=1) > 1e-9 * np.ptp(x)).sum(axis=1) == 1
    wests = np.where(whole, np.fmin.reduce(crossings, axis=1), x.max())
    easts = np.where(whole, np.fmax.reduce(crossings, axis=1), x.min())
    best, largest = (0.0, 0.0, 0.0, 0.0), 0.0
    for first, south in enumerate(levels[:, 0]):
        west, east = np.maximum.accumulate(wests[first:]), np.minimum.accumulate(easts[first:])
        sizes = (east - west) * (levels[first:, 0] - south)
        if sizes[last := np.argmax(sizes)] > largest:
            best, largest = (west[last], south, east[last], levels[first + last, 0]), sizes[last]
    return best


def frame(source: Source, area: Bounds, crs: Any) -> tuple[Bounds, bool]:
    """A rectangle in `crs` for `area`, and whether the data fill it.

    They do if little is lost by it, since a margin of NaN is a wall to the water.
    """
    grid = source.grid
    outline = projections.move(_outline(grid, area), grid.crs, crs)
    inner = None
    if np.isfinite(outline).all() and np.ptp(outline, axis=0).max() <= _WIDEST:
        inner = _widest_rectangle(outline)
    if inner is None or inner[0] >= inner[2]:
        raise ValueError(
            f"the area ({', '.join(f'{side:g}' for side in area)}) of {source.path} is too large "
            "to flatten, or circles a pole; pass bounds=(west, south, east, north) in the file's "
            f"coordinates, less than {_WIDEST / 1e3:,.0f} km across"
        )
    x, y = (outline - outline.mean(axis=0)).T
    ground = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    least = _LEAST_KEPT_ROTATED if grid.is_rotated else _LEAST_KEPT
    if (inner[2] - inner[0]) * (inner[3] - inner[1]) >= least * ground:
        return inner, True
    (west, south), (east, north) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    if crs == grid.crs:
        west, south = max(west, area[0]), max(south, area[1])
        east, north = min(east, area[2]), min(north, area[3])
    return (west, south, east, north), False
