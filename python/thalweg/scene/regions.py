"""Places on a terrain, in its coordinates."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from thalweg import checks
from thalweg.checks import Doubles, Mask
from thalweg.io import geojson, projections
from thalweg.io.paths import PathLike
from thalweg.scene.data import SceneData
from thalweg.scene.lattice import Lattice

if TYPE_CHECKING:
    from thalweg.scene.terrain import Terrain


class Region(SceneData, ABC):
    """Something that picks out cells."""

    _map_axes = math.inf

    @abstractmethod
    def _cover(self, lattice: Lattice) -> Mask: ...


@dataclass(frozen=True, eq=False, repr=False)
class Circle(Region):
    """The cells whose centres are within `radius` metres of `center`; in 1-D, an interval.

    A circle too small to hold any centre takes the cell that it lies in.
    """

    center: float | tuple[float, float]
    radius: float

    def __post_init__(self) -> None:
        read = checks.number if checks.is_number(self.center) else checks.pair
        self._set(center=read("center", self.center), radius=checks.positive("radius", self.radius))

    def _cover(self, lattice: Lattice) -> Mask:
        center = lattice.point("a Circle's center", self.center)
        if max(*map(abs, center), self.radius) > 1e100:
            raise ValueError(f"{self!r} is too large or too far away to be real")
        squares = [(lattice.own_centres(axis) - center[axis]) ** 2 for axis in range(lattice.ndim)]
        across = squares[1][:, None] if lattice.ndim == 2 else 0.0
        mask: Mask = squares[0] + across <= self.radius**2
        if not lattice.any(mask):
            mask[lattice.cells_at(lattice.in_cells(center))] = True
        return mask


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Line(Region):
    """A path through `points`, each `(x, y)` in metres. As a region, the cells it crosses."""

    points: Doubles

    def __init__(self, points: ArrayLike) -> None:
        self._set(points=_as_points("a Line", points, least=2))

    def _cover(self, lattice: Lattice) -> Mask:
        _require_plane("a Line", lattice)
        return _cells_under(self.points, lattice)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Polygon(Region):
    """The cells whose centres are inside the outline through `points`, each `(x, y)`.

    `holes` are outlines to leave out, and `others` are more polygons to take in. A polygon too
    thin to hold any centre takes the cells under its outline. With a `crs`, the points are in that
    system, and are brought to the terrain's wherever the polygon is used.
    """

    points: Doubles
    holes: tuple[Doubles, ...]
    others: tuple["Polygon", ...]
    crs: Any

    def __init__(
        self,
        points: ArrayLike,
        *,
        holes: Sequence[ArrayLike] = (),
        others: Sequence["Polygon"] = (),
        crs: Any = None,
    ) -> None:
        if not all(isinstance(other, Polygon) for other in others):
            raise TypeError(f"others must be Polygons, not {checks.brief(others)}")
        self._set(
            points=_as_points("a Polygon", points, least=3),
            holes=tuple(_as_points("a hole", hole, least=3) for hole in holes),
            others=tuple(others),
            crs=projections.parse_crs(crs),
        )

    @classmethod
    def read(
        cls, path: PathLike, terrain: "Terrain | None" = None, *, crs: Any = None
    ) -> "Polygon":
        """All the polygons in a GeoJSON file, as one region that lands in any terrain's system.

        The file is in longitude and latitude unless it names another system or `crs` does;
        "local" means the terrain's own coordinates. With `terrain`, `points` are in its metres.
        """
        from thalweg.scene.terrain import Terrain  # which imports this module

        if terrain is not None and not isinstance(terrain, Terrain):
            raise TypeError(f"terrain must be a Terrain, not {checks.brief(terrain)}")
        polygon = cls._from_parts(*geojson.read_polygons(path, crs))
        if terrain is None:
            return polygon
        _require_plane("a Polygon", terrain._lattice)
        return cls._from_parts(polygon._parts(terrain.crs), terrain.crs)

    @classmethod
    def _from_parts(cls, parts: geojson.Parts, crs: Any) -> "Polygon":
        (outline, *holes), *rest = parts
        others = [cls(part[0], holes=part[1:]) for part in rest]
        return cls(outline, holes=holes, others=others, crs=crs)

    def _parts(self, target: Any, inherited: Any = None) -> geojson.Parts:
        """For each part, its outline and then its holes, in the system `target`."""
        crs = self.crs or inherited
        rings = [_ring_in(target, ring, crs) for ring in (self.points, *self.holes)]
        return [rings] + [part for other in self.others for part in other._parts(target, crs)]

    def _cover(self, lattice: Lattice) -> Mask:
        from rasterio.features import rasterize

        _require_plane("a Polygon", lattice)
        parts = [[_closed(ring) for ring in part] for part in self._parts(lattice.crs)]
        corner = (0, lattice.own_rows.start)
        outlines = [[(lattice.in_cells(ring) - corner).tolist() for ring in part] for part in parts]
        shapes = [{"type": "Polygon", "coordinates": rings} for rings in outlines]
        mask: Mask = rasterize(shapes, lattice.own_shape, dtype="uint8").astype(bool)
        if not lattice.any(mask):
            for part in parts:
                mask |= _cells_under(part[0], lattice)
        return mask


def _closed(ring: Doubles) -> Doubles:
    return np.vstack([ring, ring[:1]])


def _ring_in(target: Any, ring: Doubles, crs: Any) -> Doubles:
    if crs is None or crs == target or (target is None and projections.in_metres(crs)):
        return ring
    if target is None:
        raise ValueError(
            f"the Polygon is in {projections.crs_name(crs)}, but the terrain has no crs; give the "
            "terrain its crs=, or pass crs='local' to Polygon.read if the points are its metres"
        )
    # A straight side bends in another projection, so cut it into pieces of about a kilometre.
    piece = 0.01 if crs.is_geographic else 1000 / crs.units_factor[1]
    closed = _closed(ring)
    if crs.is_geographic and 0 < np.ptp(across := np.unwrap(closed[:, 0], period=360)) < 90:
        # A side from 179° to −179° goes the short way.
        closed[:, 0] = across
    cuts = np.clip(np.ceil(np.abs(np.diff(closed, axis=0)).max(axis=1) / piece), 1, 1000)
    corners = np.append(0, np.cumsum(cuts))
    points = [np.interp(np.arange(corners[-1]), corners, axis) for axis in closed.T]
    moved = projections.move(np.transpose(points), crs, target)
    if np.isnan(moved).any():
        raise ValueError(
            f"the Polygon, in {projections.crs_name(crs)}, is outside the area that the terrain's "
            "crs covers; check its crs, and that x or longitude comes first"
        )
    return moved


def _as_points(what: str, points: Any, least: int) -> Doubles:
    values = checks.array("points", points)
    if values.ndim != 2 or values.shape[1] != 2 or len(np.unique(values, axis=0)) < least:
        raise ValueError(
            f"{what} needs {least} or more different points (x, y), not {checks.brief(points)}"
        )
    checks.refuse("points", values, ~np.isfinite(values), "it must be finite")
    return checks.read_only(values)


def _require_plane(what: str, lattice: Lattice) -> None:
    if lattice.ndim != 2:
        raise ValueError(f"{what} needs a 2-D terrain; in 1-D use a number or a Circle")


def _cells_under(path: Doubles, lattice: Lattice) -> Mask:
    # GDAL's rasteriser drops a line that lies along the frame, as a stretch of boundary does.
    mask = np.zeros(lattice.own_shape, bool)
    for start, end in pairwise(lattice.in_cells(path)):
        cuts = [np.array([0.0, 1.0])]
        for axis in np.flatnonzero(start != end):
            cuts.append((np.arange(lattice.counts[axis] + 1) - start[axis]) / (end - start)[axis])
        along = np.unique(np.clip(np.concatenate(cuts), 0, 1))
        middles = ((along[:-1] + along[1:]) / 2)[np.diff(along) * np.abs(end - start).max() > 1e-6]
        mask[lattice.cells_at(start + np.append(middles, 0.5)[:, None] * (end - start))] = True
    return mask
