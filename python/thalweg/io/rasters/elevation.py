"""Reads a raster as ground: heights in metres, on an upright grid in true metres."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters import footprint, heights
from thalweg.io.rasters.grid import Bounds, Grid
from thalweg.io.rasters.lost_features import LostFeatures
from thalweg.io.rasters.resample import coarsening, is_coarser, resample
from thalweg.io.rasters.source import Source

Spacing = tuple[float, float]
#: Which rows to read, counted from the south, out of so many.
Share = Callable[[int], range]
#: In metres: no map of real ground has finer cells than this, but most maps in degrees do.
_FINEST_SURVEY = 0.005
#: Cells that grow by less than this lose no more than any resampling does.
_NOTABLY_COARSER = 1.4


def _place_heightmap(source: Source, spacing: Spacing | None) -> Source:
    if spacing is None:
        heights_too = " and height_range=(lowest, highest)" * bool(
            source.white and not source.scaling
        )
        raise ValueError(
            f"{source.path} does not say how large its cells are; pass cell_size= in metres"
            f"{heights_too}"
        )
    (dx, dy), shape = spacing, source.grid.shape
    return replace(source, grid=Grid.from_corner(shape, (0, shape[0] * dy), (dx, -dy), None))


def _is_mislabelled(grid: Grid) -> bool:
    """Whether the coordinates are plainly not in the system that the file names."""
    if not projections.on_globe(grid.crs):
        return False
    if grid.crs.is_geographic:
        return bool(abs(footprint.middle(grid.bounds)[1]) > 90)
    return grid.looks_like_degrees and max(grid.spacing) < _FINEST_SURVEY


def _systems(source: Source, crs: Any) -> tuple[Any, Any]:
    """The system that the file is in, and the one that the caller wants, if any."""
    own, given = source.grid.crs, projections.parse_crs(crs)
    degrees = source.placed and source.grid.looks_like_degrees and not source.axis_unit
    if projections.is_local(crs):
        if degrees and own is not None and own.is_geographic:
            raise ValueError(f"crs is 'local', but {source.path} is in degrees; omit crs")
        return None, None
    if own is None and not (given and given.is_geographic):
        own = source.implied_crs()
    if _is_mislabelled(source.in_units_of(own)[0].grid):
        if given is None:
            raise ValueError(
                f"{source.path} claims to be in {projections.crs_name(own)}, but it has "
                f"{source.grid.describe()}; pass its true crs=, or crs='local' for plain metres"
            )
        own = None
    if own is None and given is None and degrees:
        raise ValueError(
            f"{source.path} has no coordinate system and looks like degrees: it has "
            f"{source.grid.describe()}. Pass crs='EPSG:4326' if these are longitudes and "
            "latitudes, or crs='local' if they are metres"
        )
    if given is not None and given.is_geographic and not source.placed:
        raise ValueError(
            f"crs is in degrees, but {source.path} has no place on the globe; omit crs"
        )
    if given is None:
        return own, None
    same = projections.split_vertical(own)[0] == projections.split_vertical(given)[0]
    if same or not projections.on_globe(own):
        return (own if own == given or projections.split_vertical(own)[1] else given), None
    return own, projections.split_vertical(given)[0]


def _flat_system(source: Source, area: Bounds, wanted: Any) -> Any:
    """The system to reproject to, or None if the file's own has true lengths."""
    own, middle = source.grid.crs, footprint.middle(area)
    if wanted is not None:
        there = projections.move(middle, own, wanted)[0]
        if (
            np.isnan(there).any()
            or not projections.in_metres(wanted)
            or projections.distorts(wanted, there)
            or projections.faces_away(wanted)
        ):
            raise ValueError(
                f"{source.path} is in {projections.crs_name(own)}, and cannot be reprojected to "
                f"crs {projections.crs_name(wanted)}, which is not in true metres east and "
                "north there; omit crs"
            )
        return wanted
    if own is None or not (projections.distorts(own, middle) or projections.faces_away(own)):
        return None
    if (centred := projections.centred_on(middle, own)) is None:
        raise ValueError(
            f"{source.path} has {source.grid.describe()}, which is not on Earth in "
            f"{projections.crs_name(own)}; check crs, or reproject the file to metres first"
        )
    return centred


def _counted_in_metres(source: Source, area: Bounds, notes: list[str]) -> tuple[Source, Bounds]:
    """Converts feet by scaling the coordinates, which leaves every cell as it is."""
    crs, factor = source.grid.crs, 1.0
    if crs is not None and not projections.in_metres(crs):
        unit, factor = crs.units_factor
        notes.insert(0, f"its x and y were converted from {unit} to metres")
        crs = projections.with_metres(crs) if crs.is_projected else None
    grid = source.grid.scaled(factor, crs if projections.on_globe(crs) else None)
    scaled = grid.bounds if area == source.grid.bounds else footprint.scaled(area, factor)
    return replace(source, grid=grid), scaled


def _own_cells(source: Source, area: Bounds, share: Share) -> tuple[Doubles, Grid]:
    rows, columns = footprint.window(source.grid, area)
    part = source.grid.part(rows, columns)
    kept = share(len(rows))
    if part.transform.e > 0:
        values = source.read(rows[kept.start : kept.stop], columns)
    else:
        values = source.read(range(rows.stop - kept.stop, rows.stop - kept.start), columns)
    values = values[:: 1 if part.transform.e > 0 else -1, :: 1 if part.transform.a > 0 else -1]
    return values, Grid.from_corner(part.shape, part.bounds[:2], part.spacing, part.crs)


def read_elevation(
    source: Source,
    spacing: Spacing | None,
    bounds: Any,
    crs: Any,
    height_range: Any = None,
    height_units: str | None = None,
    positive: str | None = None,
    share: Share = range,
) -> tuple[Doubles, Grid, list[str]]:
    """Heights with row 0 in the south, their grid, and what was done that the user should know."""
    notes: list[str] = []
    if not source.placed:
        source = _place_heightmap(source, spacing)
    own, wanted = _systems(source, crs)
    own, vertical = projections.split_vertical(own)
    area = footprint.crop(replace(source, grid=replace(source.grid, crs=own)), bounds)
    whole = area == source.grid.bounds
    source, factor = source.in_units_of(own)
    area = source.grid.bounds if whole else footprint.scaled(area, factor)
    if height_range is not None:
        height_units, positive = height_units or "m", positive or "up"
    unit = heights.metres_upward(source, area, height_units, positive, vertical, notes)
    source = heights.in_metres(source, height_range, unit, notes)
    flat = _flat_system(source, area, wanted)
    if flat is None:
        source, area = _counted_in_metres(source, area, notes)
    grid = source.grid
    if flat is not None or grid.is_rotated:
        system = flat or grid.crs
        frame, filled = footprint.frame(source, area, system)
        target = footprint.fill(
            frame, spacing or footprint.native_spacing(grid, area, system), system
        )
        change = (
            f"reprojected from {projections.crs_name(own)} to" if flat else "turned upright, in"
        )
        extent = "fit within it" if filled else "hold it, with NaN around it"
        notes.insert(
            0,
            f"it was {change} true metres (see terrain.crs), as the {target.shape[0]} × "
            f"{target.shape[1]} cells of {target.spacing[0]:g} m that {extent}",
        )
    elif spacing is None or np.allclose(spacing, grid.spacing, rtol=1e-9, atol=0):
        return *_own_cells(source, area, share), notes
    else:
        target = footprint.fill(area, spacing, grid.crs)
    method = "average" if is_coarser(source, target) else "bilinear"
    spans = coarsening(source, target)
    lost = LostFeatures(spans) if spacing and max(spans) > _NOTABLY_COARSER else None
    bed = resample(source, target, method, share(target.shape[0]), lost)
    return bed, target, notes + (lost.notes() if lost else [])
