"""Coordinate systems. rasterio is imported only when there is one."""

import json
import math
import re
from typing import Any

import numpy as np

from thalweg.checks import Doubles, brief

WGS84 = "EPSG:4326"
#: For a file that must say "these are metres" without a place on the globe.
LOCAL_WKT = 'LOCAL_CS["local",UNIT["metre",1]]'
#: National equal-area projections stay within this share of true lengths.
_MOST_STRETCH = 0.02
#: The parts of WKT that can name a file: a grid's own node, and any text in PROJ's notation.
_MAY_NAME_FILES = re.compile(r"(?i)PARAMETERFILE|GRIDS|(?:init|file|model)\s*=")


def is_local(crs: Any) -> bool:
    return isinstance(crs, str) and crs == "local"


def parse_crs(crs: Any) -> Any:
    """A `rasterio.crs.CRS`, or None for None and "local"."""
    if crs is None or is_local(crs):
        return None
    import rasterio

    try:
        with rasterio.Env():
            return rasterio.crs.CRS.from_user_input(crs)
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"crs {brief(crs)} is not a known coordinate system; pass one like 'EPSG:32617'"
        ) from error


def _names_a_path(wkt: str) -> bool:
    """A bare name is that of one of PROJ's own grids."""
    texts = wkt.replace('""', "").split('"')
    # The odd pieces are in quotes. A node has its keyword, a label, a comma, and then the name.
    return any(
        re.search(r"[/\\]", texts[k])
        and _MAY_NAME_FILES.search("".join(texts[max(k - 3, 0) : k + 1]))
        for k in range(1, len(texts), 2)
    )


def stored_crs(wkt: Any) -> Any:
    """The system in a run file. `parse_crs` would take a file's name or an address, and open it."""
    if wkt is None:
        return None
    if not isinstance(wkt, str) or not re.match(r"[A-Z_]+\[", wkt) or _names_a_path(wkt):
        raise ValueError(f"its crs, {brief(wkt)}, is not WKT that stands by itself")
    import rasterio

    with rasterio.Env():
        return rasterio.crs.CRS.from_wkt(wkt)


def from_cf(mapping: dict[str, Any], axis_unit: float) -> Any:
    """The system of a CF grid mapping with no WKT, whose axes count in `axis_unit` metres."""
    if "grid_mapping_name" not in mapping:
        keys = ("epsg_code", "EPSG_code", "epsg", "proj4", "proj4_params", "proj4text")
        found = next((str(mapping[key]) for key in keys if key in mapping), None)
        return parse_crs(f"EPSG:{found}" if found and found.isdigit() else found)
    import pyproj

    # CF gives these in the axes' unit, and pyproj takes them in metres.
    shifts = mapping.keys() & {"false_easting", "false_northing"}
    try:
        metric = mapping | {key: float(mapping[key]) * axis_unit for key in shifts}
        return parse_crs(pyproj.CRS.from_cf(metric).to_wkt())
    except (pyproj.exceptions.CRSError, KeyError) as error:
        name = mapping["grid_mapping_name"]
        raise ValueError(f"the grid mapping {name!r} is unknown or incomplete: {error}") from error


def in_metres(crs: Any) -> bool:
    return not crs.is_geographic and crs.units_factor[1] == 1


def on_globe(crs: Any) -> bool:
    return crs is not None and bool(crs.is_geographic or crs.is_projected)


def metric_crs(crs: Any) -> Any:
    """As `parse_crs`, but its units must be metres."""
    parsed = parse_crs(crs)
    if parsed is not None and not in_metres(parsed):
        raise ValueError(
            f"crs {brief(crs)} is in units of {parsed.units_factor[0]}, and a Terrain is in "
            "metres; Terrain.read reprojects a file that is not"
        )
    return parsed


def crs_name(crs: Any) -> str:
    code = crs.to_epsg()
    return f"EPSG:{code}" if code else repr(crs.to_wkt().split('"')[1])


def move(points: Any, source: Any, target: Any) -> Doubles:
    """Points, one a row, in another system; all NaN if it cannot hold one of them."""
    import rasterio.warp

    given = np.array(points, dtype=np.float64, ndmin=2)
    if source is None or target is None or source == target:
        return given
    try:
        moved = np.transpose(rasterio.warp.transform(source, target, *given.T))
    except Exception:  # rasterio gives GDAL's own errors no public base class
        return np.full_like(given, np.nan)
    return moved if np.isfinite(moved).all() else np.full_like(given, np.nan)


def from_lonlat(crs: Any, lon: float, lat: float) -> tuple[float, float]:
    if abs(lat) > 90 or abs(lon) > 360:
        raise ValueError(f"({lon}, {lat}) is not a longitude and a latitude, in that order")
    x, y = move([lon, lat], parse_crs(WGS84), crs)[0].tolist()
    if not math.isfinite(x + y):
        raise ValueError(f"({lon}, {lat}) is outside the area that the terrain's crs covers")
    return x, y


def centred_on(point: Any, crs: Any) -> Any:
    """A transverse Mercator system, true in scale and north at `point`; None if off the globe."""
    lon, lat = move(point, crs, parse_crs(WGS84))[0]
    if not abs(lat) <= 90:
        return None
    lon = (lon + 180) % 360 - 180
    return parse_crs(f"+proj=tmerc +lat_0={lat:.6f} +lon_0={lon:.6f} +k=1 +datum=WGS84 +units=m")


def distorts(crs: Any, point: Any) -> bool:
    """Whether lengths near `point`, in the system's own unit, are not those on the ground."""
    if not crs.is_projected:
        return bool(crs.is_geographic)
    true = centred_on(point, crs)
    if true is None:
        return False
    if crs.to_dict().get("proj") in ("merc", "webmerc", "eqc"):
        return True
    centre, *steps = move(np.add(point, [(0, 0), (1, 0), (0, 1)]), crs, true)
    stretches = np.linalg.svd(np.nan_to_num(steps - centre), compute_uv=False)
    return bool(np.abs(stretches / crs.units_factor[1] - 1).max() > _MOST_STRETCH)


def faces_away(crs: Any) -> bool:
    """Whether an axis points west or south. Those of a polar system follow meridians instead."""
    description = crs.to_dict(projjson=True)
    axes = description.get("source_crs", description).get("coordinate_system", {}).get("axis", [])
    ways = [axis["direction"] for axis in axes[:2]]
    return len(set(ways)) == 2 and not {"west", "south"}.isdisjoint(ways)


def with_metres(crs: Any) -> Any:
    """The same projection, counted in metres."""
    description = crs.to_dict(projjson=True)
    projected = description.get("source_crs", description)
    projected.pop("id", None)
    projected["name"] += ", in metres"
    for axis in projected["coordinate_system"]["axis"]:
        axis["unit"] = "metre"
    return parse_crs(json.dumps(description))


def split_vertical(crs: Any) -> tuple[Any, float | None]:
    """The horizontal system, and the metres upward in one vertical unit if there is one."""
    description = crs.to_dict(projjson=True) if crs else {}
    if description.get("type") != "CompoundCRS":
        return crs or None, None
    horizontal, vertical = description["components"][:2]
    axis = vertical.get("source_crs", vertical)["coordinate_system"]["axis"][0]
    metres = axis["unit"]["conversion_factor"] if isinstance(axis["unit"], dict) else 1.0
    return parse_crs(json.dumps(horizontal)), -metres if axis["direction"] == "down" else metres
