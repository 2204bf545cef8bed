"""Reads a user's xarray DataArray as ground."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters import coordinates, heights, stated
from thalweg.io.rasters.elevation import read_elevation
from thalweg.io.rasters.formats import gdal
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source
from thalweg.io.rasters.variable import as_source, unpacked

#: Heights with row 0 in the south, the cell size, the origin and the crs.
Ground = tuple[Doubles, Any, Any, Any]

_NAME = Path("the DataArray")
_OF_DEPTHS = ("positive", "standard_name", "valid_range", "valid_min", "valid_max")


def _checked(array: Any, nodata: float | None, notes: list[str]) -> Any:
    """xarray keeps the attributes of `depth` on `-depth`, though not its encoding."""
    if nodata is not None and not checks.is_number(nodata):
        raise TypeError(f"nodata must be a number, not {checks.brief(nodata)}")
    if array.dtype.kind not in "biuf":
        raise TypeError(f"elevation must hold real numbers, not {checks.brief(array)}")
    down = stated.direction(array.attrs) == stated.DOWN
    if down and not array.encoding and (array < 0).sum() > (array > 0).sum():
        notes.append("it is labelled as depths but is mostly negative, so it was taken as heights")
        array = array.copy(deep=False)
        kept = {key: value for key, value in array.attrs.items() if key not in _OF_DEPTHS}
        array.attrs = kept | {"positive": stated.UP}
    return array


def _warn(notes: list[str]) -> None:
    if notes:
        checks.warn(f"{_NAME}: {'; '.join(notes)}")


def heights_of(array: Any, nodata: float | None, sized: bool, north_up: bool) -> Any:
    """The heights in metres of an array that is taken by position, not by its coordinates."""
    notes: list[str] = []
    array = _checked(array, nodata, notes)
    if not sized and any(map(coordinates.is_coordinate, array.coords.values())):
        notes.append("its cells were made 1 m; omit origin and north_up to use its coordinates")
    values = unpacked(array, nodata)
    row = values.reshape(1, -1)
    source = Source(
        _NAME,
        Grid.from_corner(row.shape, (0, 0), (1, 1), None),
        lambda rows, columns: row[rows, columns],
        row.dtype,
        units=stated.unit(array.attrs, array.name),
        direction=stated.direction(array.attrs, array.name or ""),
    )
    if row.size:
        values = values * heights.metres_upward(source, source.grid.bounds, None, None, None, notes)
    _warn(notes)
    return values if north_up else array.copy(data=values)


def read_data_array(array: Any, crs: Any, nodata: float | None) -> Ground | None:
    """None if it has no coordinates to place it by. `crs` is as for `Terrain.read`."""
    notes: list[str] = []
    array = _checked(array, nodata, notes)
    if (placement := coordinates.place(str(_NAME), array, crs)) is None:
        return None
    own, named = placement.grid.crs, coordinates.mapping_name(array)
    if named and named not in array.coords and not (own or crs or placement.in_degrees):
        notes.append(
            f"its crs was left behind in its data set's {named!r}; open that with "
            "decode_coords='all', or pass crs="
        )
    is_profile = len(placement.dims) == 1
    if is_profile and (placement.in_degrees or not (own is None or projections.in_metres(own))):
        raise ValueError(f"the DataArray's {placement.dims[0]!r} must be a distance in metres")
    source = as_source(_NAME, array, placement, None, nodata)
    if is_profile:
        source = replace(source, axis_unit=source.axis_unit or 1.0)
    with gdal():
        bed, grid, more = read_elevation(source, None, None, "local" if is_profile else crs)
    _warn(notes + more)
    if is_profile:
        return np.asarray(bed[0]), grid.spacing[0], grid.corner[0], own if crs is None else crs
    return bed, grid.spacing, grid.corner, grid.crs
