"""One rank's rows of a terrain."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.ranks import Ranks
from thalweg.scene.lattice import Lattice
from thalweg.scene.terrain import Terrain

if TYPE_CHECKING:
    from thalweg.io.rasters.grid import Grid


class TerrainStrip(Terrain):
    """Its `elevation`, `shape`, `origin` and `y` are the strip's own, which may be all NaN.

    Regions, rasters and files still refer to the whole terrain.
    """

    _of: Lattice

    def __init__(self, elevation: Doubles, whole: Lattice) -> None:
        (west, south), (_, dy) = whole.corner, whole.spacing
        self._set(
            elevation=checks.read_only(elevation),
            cell_size=whole.spacing,
            origin=(west, south + whole.own_rows.start * dy),
            crs=whole.crs,
            _of=whole,
        )

    @property
    def _whole(self) -> Lattice:
        return self._of

    @property
    def y(self) -> Doubles:
        return checks.read_only(self._of.own_centres(1))

    def _own(self, value: Any) -> Any:
        maps = value if hasattr(value, "shape") else checks.array("a map", value)
        return self._of.ranks.own(np.asanyarray(maps), self._of.shape)

    def _require_shape(self, name: str, values: Doubles) -> None:
        if values.shape != self.shape:
            raise ValueError(
                f"{name} has shape {values.shape}, but the terrain has {self._of.shape}, of which "
                f"this rank's strip has {self.shape}"
            )

    def _replace(self, **changes: Any) -> Self:
        return type(self)(changes["elevation"], self._of)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a strip of a terrain belongs to its rank; send its elevation instead")


def raster_strip(heights: Doubles, grid: "Grid", ranks: Ranks) -> TerrainStrip:
    """From a rank's rows of a raster on `grid`."""
    ranks.require_same("the terrain's grid", (grid.shape, grid.corner, grid.spacing))
    one_cell = Terrain([[0.0]], grid.spacing, grid.corner, grid.crs)
    whole = replace(one_cell._lattice, shape=grid.shape, ranks=ranks)
    return TerrainStrip(np.ascontiguousarray(heights), whole)


def strip_of(terrain: Terrain, ranks: Ranks) -> Terrain:
    """This rank's part of a terrain that every rank holds whole, or that is split already."""
    whole = terrain._whole
    if whole.ranks is ranks:
        return terrain
    if whole.ranks.size > 1:
        raise ValueError("this terrain was read with another comm; pass the same one, or none")
    if whole.ndim == 1:
        ranks.require_one("a 1-D terrain")
    ranks.require_same("the terrain's grid", (whole.shape, whole.corner, whole.spacing))
    rows = np.array(ranks.own(terrain.elevation, whole.shape))
    return TerrainStrip(rows, replace(whole, ranks=ranks))
