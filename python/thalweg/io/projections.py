"""Coordinate systems. rasterio is imported only when there is one."""

import math
from typing import Any

from thalweg.checks import brief

WGS84 = "EPSG:4326"


def parse_crs(crs: Any) -> Any:
    """A `rasterio.crs.CRS`, or None for None and "local"."""
    if crs is None or (isinstance(crs, str) and crs == "local"):
        return None
    import rasterio

    try:
        with rasterio.Env():
            return rasterio.crs.CRS.from_user_input(crs)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"crs {brief(crs)} is not a known coordinate system; pass one like 'EPSG:32617'"
        ) from error


def metric_crs(crs: Any) -> Any:
    """As `parse_crs`, but its units must be metres."""
    parsed = parse_crs(crs)
    if parsed is not None and (parsed.is_geographic or parsed.units_factor[1] != 1):
        raise ValueError(
            f"crs {brief(crs)} is in units of {parsed.units_factor[0]}, and a Terrain is in "
            "metres; Terrain.read reprojects a file that is not"
        )
    return parsed


def from_lonlat(crs: Any, lon: float, lat: float) -> tuple[float, float]:
    from rasterio.warp import transform

    if abs(lat) > 90 or abs(lon) > 360:
        raise ValueError(f"({lon}, {lat}) is not a longitude and a latitude, in that order")
    (x,), (y,) = transform(WGS84, crs, [lon], [lat])
    if not math.isfinite(x + y):
        raise ValueError(f"({lon}, {lat}) is outside the area that the terrain's crs covers")
    return x, y
