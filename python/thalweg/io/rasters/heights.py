"""Turns a raster's stored numbers into metres."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.io.rasters.source import Source

METRES_IN = {"m": 1.0, "ft": 0.3048, "us-ft": 1200 / 3937, "dm": 0.1, "cm": 0.01, "mm": 0.001}
#: No ground is this many metres from sea level, but the usual marks for nodata are.
_BEYOND_ANY_GROUND = 30_000
_USUAL_NODATA = -9999


def as_height_range(value: Any) -> tuple[float, float]:
    if not isinstance(value, tuple | list | np.ndarray) or np.shape(value) != (2,):
        raise TypeError(f"height_range must be (lowest, highest), not {checks.brief(value)}")
    low, high = checks.pair("height_range", value)
    if low >= high:
        raise ValueError(f"height_range is {value}; give the lowest height, then a higher one")
    return low, high


def _metres_in(source: Source) -> float | None:
    """The unit that the band names, if it names one."""
    name = source.units.strip().lower()
    if name in ("", "unknown", "unspecified", "none"):
        return None
    if any(word in name for word in ("ft", "foot", "feet")):
        return METRES_IN["us-ft" if "us" in name or "survey" in name else "ft"]
    for prefix, short in (("", "m"), ("deci", "dm"), ("centi", "cm"), ("milli", "mm")):
        if name.split()[0] == short or name.startswith((f"{prefix}meter", f"{prefix}metre")):
            return METRES_IN[short]
    raise ValueError(
        f"{source.path} is in units of {source.units!r}, which is not a known length; if it does "
        "hold heights, pass height_units='m' or 'ft'"
    )


def _unit(source: Source, stated: str | None, vertical: float | None, notes: list[str]) -> float:
    if stated is not None:
        metres = METRES_IN[checks.choice("height_units", stated, METRES_IN)]
        return math.copysign(metres, vertical or 1)
    band, crs = _metres_in(source), source.grid.crs
    if band and vertical and not math.isclose(band, abs(vertical), rel_tol=1e-4):
        raise ValueError(
            f"{source.path} gives its heights in {source.units!r}, but its vertical coordinate "
            "system says otherwise; pass height_units='m' or 'ft'"
        )
    if (known := vertical or band) is not None:
        if known != 1:
            notes.append(f"its heights were multiplied by {known:.7g} to give metres upward")
        return known
    if crs is None or crs.is_geographic or crs.units_factor[1] == 1:
        return 1.0
    notes.append(
        f"it names no unit for heights, so they too were taken as {crs.units_factor[0]} and "
        "converted (pass height_units='m' if they are metres)"
    )
    return float(crs.units_factor[1])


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


def in_metres(
    source: Source, height_range: Any, units: str | None, vertical: float | None, notes: list[str]
) -> Source:
    """A source of heights in metres. What the user should know is added to `notes`."""
    scale, offset = _scaling(source, height_range, notes)
    unit = _unit(source, units or ("m" if height_range is not None else None), vertical, notes)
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
