"""Reads an xarray DataArray as ground, placed by its coordinates. xarray itself is not needed."""

from pathlib import Path
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters import heights
from thalweg.io.rasters.elevation import read_elevation
from thalweg.io.rasters.formats import gdal
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source

#: Heights with row 0 in the south, the cell size, the origin and the crs.
Ground = tuple[Doubles, Any, Any, Any]

_NAME = Path("the DataArray")
_DEGREES = {"lon", "longitude", "lat", "latitude", "degrees_east", "degrees_north"}
_AXES = {
    "x": {"x", "easting", "lon", "longitude", "degrees_east", "projection_x_coordinate"},
    "y": {"y", "northing", "lat", "latitude", "degrees_north", "projection_y_coordinate"},
}
_METRES_IN = heights.METRES_IN | {
    "km": 1000.0,
    **dict.fromkeys(("metre", "metres", "meter", "meters"), 1.0),
}
#: The share of a cell by which a coordinate may be off, for having been rounded.
_UNEVENNESS = 0.02


def _labels(coordinate: Any) -> set[str]:
    said = (coordinate.attrs.get(key) for key in ("axis", "standard_name", "units"))
    return {str(label).lower() for label in (coordinate.name, *said)}


def _axes(array: Any) -> list[Any]:
    """The coordinates along x and y, or along a profile; none if it has no such coordinates."""
    along = [each for each in array.coords.values() if each.ndim == 1 and each.dtype.kind in "iuf"]
    found = [[each for each in along if _labels(each) & names] for names in _AXES.values()]
    if all(found) and found[0][0].dims != found[1][0].dims:
        return [found[0][0], found[1][0]]
    if any(each.ndim == 2 for each in array.coords.values()):
        raise ValueError(
            "the DataArray's coordinates are 2-D, so its grid is rotated or curved; reproject it "
            "to an upright grid, open its file with Terrain.read, or pass cell_size="
        )
    return found[0][:1] or (along[:1] if array.ndim == 1 else [])


def _shortest(value: float, slack: float) -> float:
    """The number with the fewest decimals within `slack` of `value`."""
    return next((near for n in range(16) if abs((near := round(value, n)) - value) <= slack), value)


def _edge_and_step(coordinate: Any, metres: float) -> tuple[float, float]:
    """Where the first cell begins, and the signed size of a cell."""
    centres = coordinate.values.astype(np.float64) * metres
    if centres.size < 2:
        raise ValueError(
            f"the DataArray has one cell along {coordinate.name!r}, which does not say how large "
            "it is; pass cell_size= and origin="
        )
    precision = np.finfo(coordinate.dtype if coordinate.dtype.kind == "f" else np.float64).eps
    slack = float(precision) * float(np.abs(centres).max())
    gaps = centres.size - 1
    step = _shortest(float(centres[-1] - centres[0]) / gaps, 2 * slack / gaps)
    misses = np.abs(centres - centres[0] - step * np.arange(centres.size))
    if not (step and misses.max() <= max(_UNEVENNESS * abs(step), 2 * slack)):
        raise ValueError(
            f"the DataArray's {coordinate.name!r} is not evenly spaced; interpolate it onto a "
            "regular grid first, with its interp()"
        )
    return _shortest(float(centres[0]) - step / 2, slack), step


def _own_crs(array: Any, axes: list[Any], given: Any) -> Any:
    named = array.attrs.get("grid_mapping") or array.encoding.get("grid_mapping")
    holders = [array.coords[key] for key in (named, "spatial_ref", "crs") if key in array.coords]
    for holder in (*holders, array):
        for key in ("crs_wkt", "spatial_ref", "crs"):
            if holder.attrs.get(key):
                return projections.parse_crs(holder.attrs[key])
    if len(axes) == 2 and all(_labels(axis) & _DEGREES for axis in axes):
        return projections.parse_crs(projections.WGS84)
    if named and not holders and given is None:
        checks.warn(
            f"the DataArray's crs was left behind in its data set's {named!r}; open that with "
            "decode_coords='all', or pass crs="
        )
    return None


def _source(array: Any, grid: Grid, nodata: float | None) -> Source:
    if nodata is not None and not checks.is_number(nodata):
        raise TypeError(f"nodata must be a number, not {checks.brief(nodata)}")
    values, said = checks.array("elevation", array.values).reshape(grid.shape), array.attrs
    # xarray moves these out of the attributes once it has applied them.
    scaling = float(said.get("scale_factor", 1)), float(said.get("add_offset", 0))
    source = Source(
        _NAME,
        grid,
        lambda rows, columns: values[rows, columns].copy(),
        array.dtype,
        scaling=None if scaling == (1, 0) else scaling,
        units=str(said.get("units", "")),
    )
    for mark in (nodata, *map(said.get, ("_FillValue", "missing_value", "nodata"))):
        if mark is not None and checks.is_number(mark):
            source = source.without(float(mark))
    return source


def _one_map(array: Any, axes: list[Any]) -> Any:
    spatial = [axis.dims[0] for axis in reversed(axes)]
    others = [name for name in array.dims if name not in spatial]
    for name in others:
        if array.sizes[name] != 1:
            raise ValueError(
                f"the DataArray has {array.sizes[name]} entries along {name!r}; choose one, as "
                f"with isel({name}=-1)"
            )
    return array.squeeze(others).transpose(*spatial)


def read_data_array(array: Any, crs: Any, nodata: float | None) -> Ground | None:
    """None if it has no coordinates to place it by. `crs` is as for `Terrain.read`."""
    if not (axes := _axes(array)):
        return None
    array, own = _one_map(array, axes), _own_crs(array, axes, crs)
    lengths = [_METRES_IN.get(str(axis.attrs.get("units"))) for axis in axes]
    in_metres = own is None or projections.in_metres(own)
    (x, dx), (y, dy), *_ = [
        *(
            _edge_and_step(axis, metres if metres and in_metres else 1)
            for axis, metres in zip(axes, lengths, strict=True)
        ),
        (0, 1),
    ]
    is_profile = len(axes) == 1
    if is_profile and (_labels(axes[0]) & _DEGREES or not in_metres):
        raise ValueError(f"the DataArray's {axes[0].name!r} must be a distance in metres")
    shape = (1, *array.shape)[-2:]
    source = _source(array, Grid.from_corner(shape, (x, y), (dx, dy), own), nodata)
    is_local = is_profile or (own is None and crs is None and all(lengths))
    with gdal():
        bed, grid, notes = read_elevation(
            source, None, None, "local" if is_local else crs, None, None
        )
    if notes:
        checks.warn(f"{_NAME}: {'; '.join(notes)}")
    if is_profile:
        return bed[0], grid.spacing[0], grid.corner[0], own if crs is None else crs
    return bed, grid.spacing, grid.corner, grid.crs
