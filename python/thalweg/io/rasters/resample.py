"""Brings a raster onto another grid, a tile at a time so that memory stays small."""

import math
from itertools import product

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT

from thalweg.checks import Doubles
from thalweg.io import projections
from thalweg.io.rasters.grid import Grid
from thalweg.io.rasters.lost_features import LostFeatures
from thalweg.io.rasters.source import Source
from thalweg.machine import require_memory

METHODS = ("nearest", "bilinear", "average", "mode")
#: The side of a tile, in cells of the finer grid.
_TILE = 1024
#: GDAL wants a system even where both grids are in the same one.
_ANY_CRS = "EPSG:3857"


def _in_source_cells(source: Source, target: Grid, places: Doubles) -> Doubles:
    crs = source.grid.crs
    moved = projections.move(places, target.crs, crs)
    if crs is not None and crs.is_geographic:
        west, _, east, _ = source.grid.bounds
        longitudes = np.unwrap(moved[:, 0], period=360)
        moved[:, 0] = longitudes + 360 * np.rint(((west + east) / 2 - longitudes.mean()) / 360)
    return source.grid.cells(moved)


def coarsening(source: Source, target: Grid) -> tuple[float, float]:
    """How many of the source's cells each side of a target cell spans."""
    middle = np.array(target.shape[::-1]) / 2
    places = target.places(np.add(middle, [(0, 0), (1, 0), (0, 1)]))
    centre, *steps = _in_source_cells(source, target, places)
    across, along = np.nan_to_num(np.hypot(*(steps - centre).T), nan=1).tolist()
    return across, along


def is_coarser(source: Source, target: Grid) -> bool:
    return math.prod(coarsening(source, target)) > 1.1


def _warp(values: Doubles, grid: Grid, target: Grid, method: str) -> Doubles:
    moved = grid.crs is not None and target.crs is not None and grid.crs != target.crs
    crs, target_crs = (grid.crs, target.crs) if moved else (_ANY_CRS, _ANY_CRS)
    if moved and grid.crs.is_geographic and max(np.abs(grid.bounds[::2])) > 180:
        # Longitudes must come out on the tile's side of the antimeridian.
        middle = sum(grid.bounds[::2]) / 2
        crs = projections.parse_crs(grid.crs.to_dict() | {"lon_wrap": middle})
    (rows, columns), (height, width) = values.shape, target.shape
    with rasterio.MemoryFile() as memory:
        with memory.open(
            "GTiff", columns, rows, 1, None, grid.transform, "float64", np.nan
        ) as tile:
            tile.write(values, 1)
        # Unlike `reproject`, this can place cells to better than an eighth of one. The scales
        # keep bilinear from widening its reach by each tile's own shape.
        with (
            memory.open() as tile,
            WarpedVRT(
                tile,
                src_crs=crs,
                src_transform=grid.transform,
                crs=target_crs,
                transform=target.transform,
                width=width,
                height=height,
                resampling=Resampling[method],
                tolerance=1e-4,
                XSCALE=1,
                YSCALE=1,
            ) as warped,
        ):
            return np.asarray(warped.read(1))


def _tile(source: Source, target: Grid, method: str, lost: LostFeatures | None) -> Doubles | float:
    reach = _in_source_cells(source, target, target.outline())
    if np.isnan(reach).any():
        return np.nan
    margin = lost.margin if lost else 2
    left, top = np.floor(reach.min(axis=0)) - margin
    right, bottom = np.ceil(reach.max(axis=0)) + margin
    if not source.columns_round_globe:
        left, right = max(left, 0), min(right, source.grid.shape[1])
    rows = range(int(max(top, 0)), int(min(bottom, source.grid.shape[0])))
    columns = range(int(left), int(right))
    if not rows or not columns:
        return np.nan
    values, grid = source.read(rows, columns), source.grid.part(rows, columns)
    result = _warp(values, grid, target, method)
    if method in ("average", "mode") and (gaps := np.isnan(values)).any():
        # One valid corner must not make a whole cell valid, or the domain would grow.
        result[_warp(gaps.astype(np.float64), grid, target, "average") > 0.5 + 1e-9] = np.nan
    if method in ("average", "mode"):
        # Nor may a cell that barely touches the raster.
        result[np.isnan(_warp(np.zeros_like(values), grid, target, "nearest"))] = np.nan
    if lost:
        lost.look(values, grid, result, target)
    return result


def resample(
    source: Source, target: Grid, method: str, rows: range, lost: LostFeatures | None = None
) -> Doubles:
    """The source's values in these rows of the target's cells, with NaN where it has none."""
    height, width = target.shape
    require_memory(f"{source.path}, as {len(rows):,} × {width:,} cells,", 17.0 * len(rows) * width)
    result = np.empty((len(rows), width))
    side = max(1, int(_TILE / max(1, *coarsening(source, target))))
    # The tiles are the same whichever rows are wanted, and so are the values.
    tile_rows = range(rows.start // side * side, rows.stop, side)
    for row, column in product(tile_rows, range(0, width, side)):
        part = target.part(range(height)[row : row + side], range(width)[column : column + side])
        tile = np.broadcast_to(_tile(source, part, method, lost), part.shape)
        first, last = max(row, rows.start), min(row + side, rows.stop)
        kept = tile[first - row : last - row]
        result[first - rows.start : last - rows.start, column : column + side] = kept
    return result
