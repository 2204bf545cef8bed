"""Reads the polygons in a GeoJSON file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.encodings import decoded
from thalweg.io.paths import PathLike, require_file

#: For each polygon, its outline and then its holes.
Parts = list[list[Doubles]]


def _load(path: Path) -> Any:
    text = str(decoded(path.read_bytes(), path))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not GeoJSON ({error}); export it as GeoJSON") from error


def _polygons(node: Any) -> Iterator[Any]:
    if node is None:
        return
    match node["type"]:
        case "FeatureCollection":
            children = node["features"]
        case "GeometryCollection":
            children = node["geometries"]
        case "Feature":
            children = [node["geometry"]]
        case "Polygon":
            children = []
            yield node["coordinates"]
        case "MultiPolygon":
            children = []
            yield from node["coordinates"]
        case other:
            raise ValueError(
                f"it has the type {other!r}, which is not an area; keep only the polygons"
            )
    for child in children:
        yield from _polygons(child)


def _ring(positions: Any) -> Doubles:
    ring = np.array([(position[0], position[1]) for position in positions])
    if ring.dtype.kind not in "if" or ring.ndim != 2 or not np.isfinite(ring).all():
        raise ValueError("each ring must be a list of [x, y] numbers")
    closed = len(ring) > 1 and (ring[0] == ring[-1]).all()
    return (ring[:-1] if closed else ring).astype(np.float64)


def _named_crs(document: Any) -> Any:
    """The system in a "crs" member, which GeoJSON had until 2016 and GIS programs still write."""
    member = document.get("crs")
    if not member:
        return None
    properties = member["properties"]
    return f"EPSG:{properties['code']}" if "code" in properties else properties["name"]


def read_polygons(path: PathLike, crs: Any) -> tuple[Parts, Any]:
    """The polygons and their system, which is None for a terrain's own coordinates."""
    path = require_file(path)
    document = _load(path)
    try:
        parts = [[_ring(ring) for ring in rings] for rings in _polygons(document) if rings]
        crs = _named_crs(document) if crs is None else crs
    except KeyError as error:
        raise ValueError(f"{path} is not GeoJSON: an object has no {error} member") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise ValueError(f"{path} cannot be read as polygons: {error}") from error
    if not parts:
        raise ValueError(f"{path} holds no Polygon or MultiPolygon")
    x, y = np.abs(np.vstack([ring for part in parts for ring in part])).max(axis=0)
    degrees = x <= 360 and y <= 90
    system = projections.parse_crs(projections.WGS84 if crs is None and degrees else crs)
    swapped = crs is None and x <= 90 < y <= 180
    if swapped or (system is not None and system.is_geographic and not degrees):
        raise ValueError(
            f"{path} reaches ({x:g}, {y:g}), which is not a longitude and a latitude in that "
            "order; pass its crs=, or crs='local' for the terrain's own coordinates"
        )
    return parts, projections.split_vertical(system)[0]
