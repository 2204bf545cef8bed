"""Makes a `Source` of an xarray DataArray, whether it is a netCDF file's or a user's own."""

import math
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.rasters import stated
from thalweg.io.rasters.coordinates import Placement
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.source import Source, numbers_in, valid_range

#: The parts of CF's decoding that a map has no use for.
PLAIN: dict[str, Any] = {"decode_times": False, "decode_timedelta": False, "decode_coords": False}
#: What netCDF leaves in cells that were never written, where there is no _FillValue.
_DEFAULT_FILLS = {
    "i2": -32767,
    "u2": 65535,
    "i4": -2147483647,
    "u4": 4294967295,
    "f4": 9.969209968386869e36,
    "f8": 9.969209968386869e36,
}

#: How programs that do not follow CF name the mark for gaps.
_NODATA = re.compile(r"(?i)no_?data(_?val(ue|s))?|fill_?value")


def _numbers(attribute: Any) -> list[float]:
    is_readable = isinstance(attribute, str) or np.asarray(attribute).dtype.kind in "iuf"
    return numbers_in(attribute) if is_readable else []


def decoded(array: Any) -> Any:
    """Masked and unpacked as CF says, lazily. One that is so already stays as it is."""
    variable = array.variable.copy(deep=False)
    for key in variable.attrs.keys() & variable.encoding.keys():
        del variable.encoding[key]
    for key in ("missing_value", "_FillValue", "scale_factor", "add_offset"):
        text = variable.attrs.get(key)
        if isinstance(text, str) and (numbers := numbers_in(variable.attrs.pop(key))):
            variable.attrs[key] = numbers[0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", xarray.SerializationWarning)  # on several fill values
        return xarray.decode_cf(xarray.Dataset({"values": variable}), **PLAIN).variables["values"]


def _gap_finder(variable: Any, nodata: float | None) -> Callable[[Doubles], Doubles]:
    """Blanks the gaps that xarray leaves in. CF declares them as they are stored, still packed."""
    said, encoding = variable.attrs, variable.encoding
    scale, offset = float(encoding.get("scale_factor", 1)), float(encoding.get("add_offset", 0))
    stored = np.dtype(encoding.get("dtype", variable.dtype))
    packed = stored.kind in "iu" and (scale, offset) != (1, 0)
    marks = [mark for key in said if _NODATA.fullmatch(str(key)) for mark in _numbers(said[key])]
    marks += [] if nodata is None else [nodata]
    if "dtype" in encoding and encoding.get("_FillValue") is None:
        marks.append(_DEFAULT_FILLS.get(stored.str[1:], math.nan))
    low, high = valid_range(said)
    # Against CF, some files give the range of packed integers in unpacked floats.
    limits = (said[key] for key in ("valid_range", "valid_min", "valid_max") if key in said)
    if packed and any(np.asarray(each).dtype.kind == "f" for each in limits):
        low, high = sorted(((low - offset) / scale, (high - offset) / scale))
    elif "_Unsigned" in encoding and high < 0:
        high += 256**stored.itemsize
    single = variable.dtype == np.float32
    if single and not packed:
        low, high = float(np.float32(low)), float(np.float32(high))

    def blank(values: Doubles) -> Doubles:
        numbers = (values - offset) / scale
        gaps = (numbers < low - packed / 2) | (numbers > high + packed / 2)
        for mark in marks:
            slack = 1e-5 if abs(mark) > 1e30 else 1e-7 * single
            gaps |= np.isclose(numbers, mark, rtol=slack, atol=packed / 2)
        values[gaps] = np.nan
        return values

    return blank


def unpacked(array: Any, nodata: float | None) -> Doubles:
    """All of an array's values, with NaN in its gaps."""
    variable = decoded(array)
    return _gap_finder(variable, nodata)(checks.array("elevation", variable.values))


def _layer(what: Path, array: Any, dims: tuple[Any, ...], band: int | None) -> dict[Any, int]:
    """Which map to take. Bands count through the other dimensions, as GDAL's do."""
    others = {name: size for name, size in array.sizes.items() if name not in dims}
    count = math.prod(others.values())
    if band is None and count != 1:
        name = next(name for name, size in others.items() if size != 1)
        raise ValueError(
            f"{what} has {others[name]} entries along {name!r}; choose one, as with band=1 for a "
            f"file or isel({name}=-1) for a DataArray"
        )
    if band is not None and checks.count("band", band, least=1) > count:
        raise ValueError(f"band is {band}, but {what} has {count}")
    index = np.unravel_index((band or 1) - 1, tuple(others.values()))
    return dict(zip(others, map(int, index), strict=True))


def as_source(
    what: Path,
    array: Any,
    placement: Placement | None,
    band: int | None,
    nodata: float | None,
    window: Callable[[Any, slice, slice], Any] | None = None,
) -> Source:
    """`window` takes rows and columns from a variable that is not laid out as a map."""
    variable = decoded(array)
    dims = placement.dims if placement else array.dims[-2:]
    layer, blank = _layer(what, array, dims, band), _gap_finder(variable, nodata)
    grid = placement.grid if placement else Grid.from_corner(array.shape[-2:], (0, 0), (1, 1), None)

    def of_map(variable: Any, rows: slice, columns: slice) -> Any:
        if placement is None:  # netCDF's first row is the bottom of the picture
            rows = slice(grid.shape[0] - rows.stop, grid.shape[0] - rows.start)
        part = variable.isel(layer | dict(zip(dims[::-1], (columns, rows), strict=False)))
        return np.atleast_2d(part.load().transpose(*dims).values)[:: 1 if placement else -1]

    def fetch(rows: slice, columns: slice) -> Doubles:
        try:
            values = (window or of_map)(variable, rows, columns)
        except OSError as error:
            raise ValueError(
                f"{what} is truncated, damaged or unusually compressed: {error}"
            ) from error
        return blank(checks.array(str(what), values))

    encoding = variable.encoding
    scaled = (encoding.get("scale_factor", 1), encoding.get("add_offset", 0)) != (1, 0)
    # xarray gives every float that it saves a _FillValue of NaN, which vouches for nothing.
    marks = (nodata, encoding.get("_FillValue"), encoding.get("missing_value"))
    source = Source(
        what,
        grid,
        fetch,
        np.dtype(variable.dtype if scaled else encoding.get("dtype", variable.dtype)),
        placed=placement is not None,
        units=stated.unit(array.attrs, array.name),
        vertical_units=stated.vertical_unit(array.attrs),
        direction=stated.direction(array.attrs, array.name or ""),
        has_nodata=any(mark is not None and not np.isnan(mark).all() for mark in marks),
    )
    if placement is None:
        return source
    return replace(source, axis_unit=placement.axis_unit, in_degrees=placement.in_degrees)
