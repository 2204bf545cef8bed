"""The ground that water runs over."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from thalweg import checks
from thalweg.checks import Doubles, Mask
from thalweg.io import projections
from thalweg.scene.data import SceneData
from thalweg.scene.lattice import Lattice
from thalweg.scene.regions import Region

Point = float | tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Terrain(SceneData):
    """A 1-D or 2-D bed: an elevation in metres at the centre of each cell.

    `elevation` is `[x]` or `[y, x]`, with row 0 in the south unless `north_up`. NaN, a masked
    entry or the value `nodata` marks a cell outside the domain. `cell_size` is in metres, a number
    or `(dx, dy)`. `origin` is the outer south-west corner. `crs` is a projected coordinate system
    in metres, such as "EPSG:32617".

    As attributes, `cell_size` and `origin` are pairs in 2-D and numbers in 1-D, and `crs` is a
    `rasterio.crs.CRS` or None.
    """

    elevation: Doubles
    cell_size: Any
    origin: Any
    crs: Any

    def __init__(
        self,
        elevation: ArrayLike,
        cell_size: Point = 1.0,
        origin: Point = 0,
        crs: Any = None,
        north_up: bool = False,
        nodata: float | None = None,
    ) -> None:
        bed = _as_elevation(elevation, nodata)
        if checks.flag("north_up", north_up) and bed.ndim == 2:
            bed = np.ascontiguousarray(bed[::-1])
        spacing = _per_axis("cell_size", cell_size, bed.ndim)
        for size in spacing:
            checks.positive("cell_size", size)
        corner = _per_axis("origin", origin, bed.ndim)
        self._set(
            elevation=checks.read_only(bed),
            cell_size=spacing if bed.ndim == 2 else spacing[0],
            origin=corner if bed.ndim == 2 else corner[0],
            crs=projections.metric_crs(crs),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of cells: `(nx,)` or `(ny, nx)`."""
        return self.elevation.shape

    @property
    def x(self) -> Doubles:
        """The x of each column's centre, in metres."""
        return checks.read_only(self._lattice.centres(0))

    @property
    def y(self) -> Doubles | None:
        """The y of each row's centre, in metres, rising northward; None in 1-D."""
        return checks.read_only(self._lattice.centres(1)) if len(self.shape) == 2 else None

    def mask(self, region: Region | Point) -> Mask:
        """True in the cells of a region, or in the cell that holds a point."""
        lattice = self._lattice
        if isinstance(region, Region):
            return region._cover(lattice)
        mask = np.zeros(self.shape, bool)
        mask[lattice.cells_at(lattice.in_cells(lattice.point("a point", region)))] = True
        return mask

    def from_lonlat(self, lon: float, lat: float) -> tuple[float, float]:
        """The `(x, y)` of a WGS 84 longitude and latitude, in degrees."""
        if self.crs is None:
            raise ValueError("this terrain has no crs, so it has no place on the globe; pass crs=")
        x, y = projections.from_lonlat(
            self.crs, checks.number("lon", lon), checks.number("lat", lat)
        )
        return x, y

    @property
    def _lattice(self) -> Lattice:
        if len(self.shape) == 1:
            return Lattice(self.shape, (self.origin,), (self.cell_size,), self.crs)
        return Lattice(self.shape, self.origin, self.cell_size, self.crs)

    @property
    def _inside(self) -> Mask:
        return ~np.isnan(self.elevation)

    def _as_map(self, name: str, value: Any, least: float = -math.inf) -> Doubles:
        """A number, as a 0-D array, or a map with a finite value in every cell of the domain."""
        if isinstance(value, tuple):
            raise TypeError(
                f"{name} must be a number or a map, and a tuple is a point or a vector: pass an "
                f"array or a list of shape {self.shape}"
            )
        if checks.is_number(value) or isinstance(value, bool):
            return np.array(checks.number(name, value, least=least))
        values = checks.array(name, value)
        if values.shape != self.shape:
            flipped = "; arrays are [y, x], so transpose it" * (values.shape == self.shape[::-1])
            raise ValueError(
                f"{name} has shape {values.shape}, but the terrain has {self.shape}{flipped}"
            )
        inside = self._inside
        values[~inside] = np.nan
        checks.refuse(name, values, np.isnan(values) & inside, "every valid cell needs a number")
        return checks.in_range(name, values, least)


def _as_elevation(elevation: Any, nodata: float | None) -> Doubles:
    if isinstance(elevation, tuple):
        raise TypeError("elevation must be an array or a list; a tuple is a point or a vector")
    if isinstance(elevation, str) or hasattr(elevation, "__fspath__"):
        raise TypeError(
            f"elevation must be an array; to open a file use Terrain.read({elevation!r})"
        )
    bed = checks.array("elevation", elevation)
    if bed.ndim not in (1, 2) or bed.size == 0:
        raise ValueError(f"elevation must be a 1-D or 2-D array of cells, not of shape {bed.shape}")
    if nodata is not None:
        if not checks.is_number(nodata):
            raise TypeError(f"nodata must be a number, not {checks.brief(nodata)}")
        # A float32 grid holds its nodata value rounded.
        single = getattr(elevation, "dtype", None) == np.float32
        with np.errstate(over="ignore"):
            bed[bed == (np.float32(nodata) if single else nodata)] = np.nan
    checks.refuse("elevation", bed, np.isinf(bed), "use NaN for a cell outside the domain")
    if np.isnan(bed).all():
        raise ValueError("elevation has no valid cell: every value is NaN, masked or nodata")
    return bed


def _per_axis(name: str, value: Any, ndim: int) -> tuple[float, ...]:
    if ndim == 1 or checks.is_number(value):
        return (checks.number(name, value),) * ndim
    return checks.pair(name, value)
