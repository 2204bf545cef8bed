"""Turns a raster's stored numbers into metres."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.rasters import stated
from thalweg.io.rasters.grid import Bounds
from thalweg.io.rasters.source import Source

#: No ground is this many metres from sea level, but the usual marks for nodata are.
_BEYOND_ANY_GROUND = 30_000
_USUAL_NODATA = -9999
#: The side of each of the patches, five by five, that show whether values are mostly negative.
_PATCH = 32


def as_height_range(value: Any) -> tuple[float, float]:
    if not isinstance(value, tuple | list | np.ndarray) or np.shape(value) != (2,):
        raise TypeError(f"height_range must be (lowest, highest), not {checks.brief(value)}")
    low, high = checks.pair("height_range", value)
    if low >= high:
        raise ValueError(f"height_range is {value}; give the lowest height, then a higher one")
    return low, high


def _mostly_negative(source: Source, area: Bounds) -> bool | None:
    """Judged from patches across `area`, so that a large file is not read whole."""
    corners = source.grid.cells(list(product(area[::2], area[1::2])))
    first, last = corners.min(axis=0).astype(int), np.ceil(corners.max(axis=0)).astype(int)
    spans = []
    for low, high, count in zip(first, last, source.grid.shape[::-1], strict=True):
        low, high = np.clip(low, 0, count - 1), np.clip(high, 1, count)
        starts = np.linspace(low, max(low, high - _PATCH), min(5, (high - low) // _PATCH + 1))
        spans.append([range(at, min(at + _PATCH, high)) for at in starts.astype(int)])
    signs = sum(np.nansum(np.sign(source.read(rows, columns))) for columns, rows in product(*spans))
    return bool(signs < 0) if signs else None


def _counts_down(
    source: Source, area: Bounds, positive: str | None, vertical: float | None, notes: list[str]
) -> bool:
    if positive is not None:
        return checks.choice("positive", positive, (stated.UP, stated.DOWN)) == stated.DOWN
    if source.direction in (None, stated.UP) or (vertical or 1) < 0:
        return (vertical or 1) < 0 and source.direction != stated.UP
    negative = _mostly_negative(source, area)
    if source.direction == stated.DOWN and not negative:
        return True
    if source.direction == stated.UNSURE and negative:
        notes.append("its depths are mostly negative, so they were taken as heights")
        return False
    doubt = "are mostly negative" if negative else "may count up or down"
    raise ValueError(
        f"{source.path} holds depths that {doubt}; pass positive='down' if larger numbers are "
        "deeper, or positive='up' if they are heights. A DataArray takes that as an attribute"
    )


def _unit(source: Source, given: str | None, vertical: float | None, notes: list[str]) -> float:
    if given is not None:
        if (metres := stated.metres_in(given) if isinstance(given, str) else None) is None:
            raise ValueError(
                f"height_units is {checks.brief(given)}; pass a length such as 'm', 'ft' or 'us-ft'"
            )
        return metres
    band, crs = stated.metres_in(source.units), source.grid.crs
    if source.units.startswith("?") and vertical is None:
        raise ValueError(
            f"{source.path} has a remark on units, {source.units[2:]!r}; pass the height_units= "
            "of its heights, such as 'm' or 'ft', or give a DataArray its units"
        )
    if source.units[:1] not in ("", "?") and band is None:
        raise ValueError(
            f"{source.path} is in units of {source.units!r}, which is not a known length; if it "
            "does hold heights, pass height_units='m' or 'ft', or correct a DataArray's units"
        )
    if band and vertical and not math.isclose(band, abs(vertical), rel_tol=1e-4):
        raise ValueError(
            f"{source.path} gives its heights in {source.units!r}, but its vertical coordinate "
            "system says otherwise; pass height_units='m' or 'ft'"
        )
    if (known := vertical or band) is not None:
        return abs(known)
    across = source.axis_unit or (1 if crs is None or crs.is_geographic else crs.units_factor[1])
    if not math.isclose(across, 0.3048, rel_tol=1e-3):
        return 1.0
    notes.append(
        "it names no unit for heights, so they were taken as feet, like its x and y (pass "
        "height_units='m' if they are metres)"
    )
    return float(across)


def metres_upward(
    source: Source,
    area: Bounds,
    units: str | None,
    positive: str | None,
    vertical: float | None,
    notes: list[str],
) -> float:
    """What makes heights of the values. `vertical` is what the coordinate system says it is."""
    source = replace(source, units=source.units or source.vertical_units)
    factor = _unit(source, units, vertical, notes)
    factor *= -1 if _counts_down(source, area, positive, vertical, notes) else 1
    told = (abs(factor) != 1 and units is None) or (factor < 0 and positive is None)
    if told:
        values = "depths" if factor < 0 else "heights"
        notes.append(f"its {values} were multiplied by {factor:.7g} to give metres upward")
    return factor


def _scaling(source: Source, height_range: Any, notes: list[str]) -> tuple[float, float]:
    if source.has_palette:
        raise ValueError(f"{source.path} holds colours from a palette, not heights; export heights")
    if height_range is None:
        if source.white and not source.scaling:
            raise ValueError(
                f"{source.path} holds shades of grey, not metres; pass height_range=(lowest, "
                f"highest), the heights of 0 and of {source.white}"
            )
        return source.scaling or (1.0, 0.0)
    low, high = as_height_range(height_range)
    if source.dtype.kind != "u" and source.placed:
        raise ValueError(
            f"height_range is for heightmaps, and {source.path} holds heights; omit it"
        )
    white = source.white or (np.iinfo(source.dtype).max if source.dtype.kind in "iu" else 1)
    if white < 256 and source.dtype.kind == "u":
        notes.append(
            f"it has only {white + 1} shades, so slopes are steps of {(high - low) / white:.3g}"
        )
    return (high - low) / white, low


def in_metres(source: Source, height_range: Any, unit: float, notes: list[str]) -> Source:
    """A source of heights in metres. What the user should know is added to `notes`."""
    scale, offset = _scaling(source, height_range, notes)
    suspect = (
        f"it holds {_USUAL_NODATA}, taken as a height (pass nodata={_USUAL_NODATA} if it is not)"
    )

    def fetch(rows: slice, columns: slice) -> Doubles:
        stored = source.fetch(rows, columns)
        heights = stored if (scale, offset, unit) == (1, 0, 1) else (stored * scale + offset) * unit
        wild = (heights > _BEYOND_ANY_GROUND) | (heights < -_BEYOND_ANY_GROUND)
        if height_range is None and wild.any():
            value = stored[wild][0]
            raise ValueError(
                f"{source.path} holds {value:.9g}, which is no height in metres; pass "
                f"nodata={value:.9g} if it marks gaps, or else height_units= or height_range="
            )
        if not source.has_nodata and suspect not in notes and (stored == _USUAL_NODATA).any():
            notes.append(suspect)
        return heights

    return replace(source, fetch=fetch, scaling=None)
