"""A snapshot made ready to draw, in scene units. Nothing here touches OpenGL."""

import math
from typing import Any

import numpy as np

from thalweg import _core
from thalweg.checks import Doubles, Floats
from thalweg.render.camera import Lens, direction
from thalweg.render.painters.bodies import Bodies
from thalweg.render.painters.meshes import Mesh
from thalweg.render.painters.trails import Trails
from thalweg.render.sources import scales
from thalweg.render.sources.base import Singles, Snapshot, Source
from thalweg.render.space import Space
from thalweg.render.style import WaterStyle

#: The fastest that ripples travel, in scene units a second of viewing; any more would flicker.
FLOW_PACE = 0.06
#: In each second of the viewer's.
_DROPS_A_CELL = 0.25
#: A 1-D run is drawn this wide, as a share of its length.
_EXTRUSION = 0.22
_PLINTH = 0.022
_SHORE_REACH = 0.03
_TRAIL_SECONDS = 3
_WET = 2


class Scenery:
    def __init__(self, source: Source, style: WaterStyle, meshes: list[Mesh]) -> None:
        self.source, self.style, self.added_meshes = source, style, meshes
        lattice, snapshot = source.lattice, source.snapshot()
        _check_maps(style, source, snapshot)
        sides = [count * size for count, size in zip(lattice.counts, lattice.spacing, strict=True)]
        width, length = sides if lattice.ndim == 2 else (sides[0], _EXTRUSION * sides[0])
        west, south = lattice.corner if lattice.ndim == 2 else (lattice.corner[0], -length / 2)
        extent = max(width, length)
        if np.isnan(snapshot.bed).all():
            raise ValueError("thinning the grid left no valid cell to draw; pass a larger detail")
        low, high = float(np.nanmin(snapshot.bed)), float(np.nanmax(snapshot.bed + snapshot.depth))
        self.is_tank = lattice.ndim == 1 or float(np.nanmax(snapshot.bed)) == low
        lift = scales.exaggeration(high - low, extent, is_tank=self.is_tank)
        # A body that can be seen would look stretched.
        has_shapes = any(max(state.body._half) > extent / 400 for state in snapshot.bodies)
        lift = style.exaggeration or (1 if has_shapes else lift)
        self.space = Space((west, south, low), extent, lift)
        #: The scene units in a metre of height.
        self.rise = lift / extent
        self.size = width / extent, length / extent
        self.spacing = self.size[0] / snapshot.bed.shape[1], self.size[1] / snapshot.bed.shape[0]
        self.box = np.array([[0, 0, -_PLINTH], [*self.size, (high - low) * self.rise]])
        self.sun = direction(*style.sun)
        self._sheet = scales.sheet_depth(snapshot, width, length)
        #: The greatest mean depth so far, in metres, by which the water's clearness is set.
        self.typical_depth = 0.0
        self._measure(snapshot)
        #: Seconds on the model's clock for each second of viewing.
        self.pace = scales.pace(extent, self.typical_depth, source.gravity)
        if source.time_unit == "drops":
            self.pace = _DROPS_A_CELL * math.prod(source.lattice.shape)
        #: Seconds of viewing: so far, and in the last update.
        self.clock = self.elapsed = 0.0
        self.trails = Trails(self.size)
        self.bodies = Bodies(self.space, source.gravity, self.trails)
        self._mesh_places: dict[Mesh, Doubles] = {}
        self._surface = _core.WaterSurface()
        self.snapshot = snapshot
        self._set_bed(snapshot.bed)
        self.update(snapshot)

    @property
    def meshes(self) -> list[Mesh]:
        return self.added_meshes + self.bodies.meshes

    @property
    def half_speed(self) -> float:
        """The speed, in m/s, at which ripples travel at half of `FLOW_PACE`."""
        return FLOW_PACE * self.space.extent / self.pace

    def update(self, snapshot: Snapshot) -> None:
        if snapshot.bed is not self.snapshot.bed:
            self._set_bed(snapshot.bed)
        self.elapsed = abs(snapshot.time - self.snapshot.time) / self.pace
        self.clock += (snapshot.time - self.snapshot.time) / self.pace
        self.snapshot = snapshot
        self._measure(snapshot)
        settings = _core.SurfaceSettings(
            scale=self.rise,
            film=self.film,
            gravity=self.source.gravity,
            half_speed=self.half_speed,
            shore_reach=_SHORE_REACH,
            splash_depth=self.typical_depth,
        )
        level, cover, shape, flow, self.splashes = self._surface.update(
            self.bed, self.spacing, snapshot.depth, snapshot.u, snapshot.v, settings
        )
        cells = self.bed.shape
        self.level, self.cover = level.reshape(cells), cover.reshape(cells)
        self.shape, self.flow = shape.reshape(*cells, 4), flow.reshape(*cells, 4)
        if self.style.trails:
            self.trails.fade(self.elapsed / (_TRAIL_SECONDS * self.style.trails))
            self._follow_meshes()
        self.bodies.update(snapshot.time, snapshot.bodies, leave_trails=bool(self.style.trails))

    def _measure(self, snapshot: Snapshot) -> None:
        depths, film = scales.sample_depths(snapshot), self.style.film_depth
        self.film = (
            max(scales.film_depth(depths, self._sheet), snapshot.sheet) if film is None else film
        )
        mean = scales.mean_depth(depths, self.film)
        self.typical_depth = max(self.typical_depth, mean, 3 * self._sheet)

    def _set_bed(self, bed: Floats) -> None:
        self.bed: Singles = ((bed - self.space.corner[2]) * self.rise).astype(np.float32)
        self.base = float(np.nanmin(self.bed)) - _PLINTH

    def _follow_meshes(self) -> None:
        places = {mesh: self.place_of(mesh) for mesh in self.added_meshes}
        for mesh, place in places.items():
            before = self._mesh_places.get(mesh, place)
            if (before != place).any():
                reach = mesh._points.max(axis=0) * self.space.scale
                if abs(place[2] - self.level[self._cells_at(place)]) <= reach[2]:
                    self.trails.stamp(before, place, 1.3 * float(reach[:2].mean()))
        self._mesh_places = places

    def place_of(self, mesh: Mesh) -> Doubles:
        return self.space.to_scene(mesh._axes @ mesh._centre + mesh.position)

    def uniforms_of(self, mesh: Mesh) -> dict[str, Any]:
        placement = np.eye(4)
        placement[:3, :3] = self.space.scale[:, None] * mesh._axes
        placement[:3, 3] = self.place_of(mesh)
        return {
            "placement": placement,
            "albedo": 0.85 * np.square(mesh.color),
            "wood": mesh._wood or (0, 0, 0),
        }

    def _cells_at(self, points: Floats) -> tuple[Any, ...]:
        cells = np.clip(points[..., 1::-1] / self.spacing[::-1], 0, np.subtract(self.bed.shape, 1))
        return tuple(cells.astype(int).T)

    @property
    def wet(self) -> Any:
        return self.cover == _WET

    def water_seen(self, lens: Lens, places: Any) -> Singles:
        """The points of the water that rays through places in the picture meet."""
        hits = _core.cast_rays(self.level, self.spacing, lens.eye, lens.rays(places).tolist())
        hits = hits[~np.isnan(hits[:, 0])]
        return np.asarray(hits[self.cover[self._cells_at(hits)] == _WET])

    def field(self) -> Floats:
        """The values that the style colours by."""
        field = self.style.field
        if isinstance(field, str):
            return self.source.field(field, self.snapshot)
        return self.source.thinned(field)

    @property
    def uniforms(self) -> dict[str, Any]:
        return {
            "sun": self.sun,
            "sceneSize": self.size,
            "base": self.base,
            "clock": self.clock,
            "shadows": self.style.shadows,
        }


def _check_maps(style: WaterStyle, source: Source, snapshot: Snapshot) -> None:
    shape = source.lattice.shape
    if isinstance(style.field, str):
        source.field(style.field, snapshot)
    elif style.field is not None and style.field.shape != shape:
        raise ValueError(f"field has shape {style.field.shape}, but the terrain has {shape}")
    flow = style.flow_map
    if flow is not None and flow.dtype != np.uint8 and flow.shape[1:] != (1, *shape)[-2:]:
        raise ValueError(
            f"flow_map's maps have shape {flow.shape[1:]}, but the terrain has {shape}"
        )
