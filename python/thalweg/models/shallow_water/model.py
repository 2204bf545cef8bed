"""The shallow-water model."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from thalweg import _core, checks
from thalweg.checks import Doubles, Floats, read_only
from thalweg.io.checkpoint import Tail
from thalweg.machine import require_memory
from thalweg.models.exclusive import exclusive
from thalweg.models.model import as_terrain
from thalweg.models.placing.bodies import as_bodies, place_body, require_room
from thalweg.models.placing.boundaries import (
    CheckedBoundaries,
    placed_rules,
    require_friction,
)
from thalweg.models.placing.forcing import as_forcing
from thalweg.models.placing.gauges import as_gauges, place_gauges
from thalweg.models.placing.tracers import as_tracers, place_inputs, place_spill
from thalweg.models.recording.strip_checkpoints import with_whole_sea
from thalweg.models.shallow_water.gauges import Gauges, GaugeTable
from thalweg.models.shallow_water.maxima import MAXIMA, MaximaFields
from thalweg.models.shallow_water.ranks import ShallowWaterRanks
from thalweg.models.water_inputs import Settings, as_manning
from thalweg.models.water_model import Placed
from thalweg.ranks import as_ranks
from thalweg.scene.bodies import Body
from thalweg.scene.boundaries import Boundaries, Wall
from thalweg.scene.dates import Date, Duration
from thalweg.scene.forcing import Forcing
from thalweg.scene.terrain import Terrain, strip_of
from thalweg.scene.tracers import Spill, Tracer

_WALLS = Wall()


class ShallowWater(ShallowWaterRanks, MaximaFields):
    """Water on a 1-D or 2-D terrain, by the shallow-water equations.

    Args:
        terrain: The bed.
        depth: The water at the start, in metres, as a number or a map; dry by default.
        level: The surface's elevation in metres, in place of `depth`.
        velocity: In m/s: `(u, v)` or a `[2, y, x]` map; in 1-D, a number or a map.
        manning: Manning's n, in s/m^(1/3), as a number or a map.
        boundaries: One kind for all sides, or a dict by "west", "east", "south", "north" and
            "nodata". A side may hold a list, later entries winning. The rest are walls.
        forcing: Rain, forces and the like.
        scheme: "muscl" is conservative and second order, and wets and dries. "cir" is first order,
            for smooth flow that stays wet.
        dtype: "float64" or "float32".
        gravity: In m/s².
        gauges: Names for points `(x, y)` and `Line`s, which are recorded at every step.
        maxima: Whether to record `max_depth` and its like, and `arrival_time`.
        arrival_depth: The rise in depth that counts as the water's arrival, in metres.
        tracers: Names for concentrations that the water carries, each with a `Tracer` or just its
            value at the start.
        bodies: A `Box` or a `Sphere` for each thing that floats or sinks in the water.
        cfl: The share of a cell that the fastest wave crosses in a step, at most 1.
        max_step: The longest step, in seconds.
        start_date: The date at time 0, which lets times be given as dates.
        threads: The most threads to use; by default, one for each core, or this rank's share.
        comm: An mpi4py communicator, whose ranks each take a strip of rows; by default, any that
            the terrain was read with. Fields then cover the strip, and `gather` joins them.

    Fields are read-only snapshots, NaN outside the domain. Between steps one may assign `depth`,
    `level`, `velocity`, `bed`, `manning`, `boundaries`, `forcing` and `tracers`.
    """

    _assignable = (
        "depth",
        "level",
        "velocity",
        "bed",
        "manning",
        "boundaries",
        "forcing",
        "tracers",
    )

    def __init__(
        self,
        terrain: Terrain,
        *,
        depth: ArrayLike | None = None,
        level: ArrayLike | None = None,
        velocity: Any = 0,
        manning: ArrayLike = 0,
        boundaries: Boundaries = _WALLS,
        forcing: Iterable[Forcing] | Forcing = (),
        scheme: str = "muscl",
        dtype: DTypeLike = "float64",
        gravity: float = 9.81,
        gauges: Mapping[str, Any] | None = None,
        maxima: bool = False,
        arrival_depth: float = 0.01,
        tracers: Mapping[str, Tracer | ArrayLike] | None = None,
        bodies: Iterable[Body] | Body = (),
        cfl: float = 0.9,
        max_step: Duration | None = None,
        start_date: Date | None = None,
        threads: int | None = None,
        comm: Any = None,
    ) -> None:
        as_terrain(terrain, may_be_strip=True)
        ranks = terrain._whole.ranks if comm is None else as_ranks(comm)
        with ranks.together("ShallowWater()"):
            if depth is not None and level is not None:
                raise ValueError("pass depth or level, not both: level is the bed plus the depth")
            settings = Settings.checked(scheme, dtype, gravity, cfl, max_step)
            terrain = strip_of(terrain, ranks)
            super().__init__(terrain, threads, start_date)
            carried, starts = as_tracers({} if tracers is None else tracers, terrain)
            self._build(settings, manning, boundaries, forcing, carried)
            if level is None:
                self.depth = 0 if depth is None else depth
            else:
                self.level = level
            self.velocity = velocity
            for index, concentration in enumerate(starts.values()):
                self._core.set_concentration(index, concentration)
            self._add_bodies(as_bodies(bodies))
            self._core.open_budget()
            self._record({} if gauges is None else gauges, maxima, arrival_depth)

    def _add_bodies(self, bodies: tuple[Body, ...], *, resumed: bool = False) -> None:
        if not bodies:
            return
        self._ranks.require_one("bodies")
        self._settings.require_conservation("bodies")
        for body in () if resumed else bodies:
            require_room(body, self._terrain)
        size = (2 * self.dtype.itemsize + 9) * self.bed.size
        require_memory(f"bodies on {self._terrain.shape} cells", size)
        placed = [place_body(body, self._placement) for body in bodies]
        with self._editing() as core:
            core.add_bodies(placed)
            self._bodies += bodies

    def _record(self, gauges: Mapping[str, Any], maxima: bool, arrival_depth: float) -> None:
        """Starts the gauges and the maxima from the water that is there now."""
        self._gauges = as_gauges(gauges, self._terrain)
        self._maxima = checks.flag("maxima", maxima)
        self._arrival_depth = checks.positive("arrival_depth", arrival_depth)
        self._require_same("the gauges", (self._gauges, self._arrival_depth))
        self._core.record_gauges(place_gauges(self._gauges, self._terrain))
        self._gauge_table = GaugeTable()
        if maxima:
            size = 6 * self.dtype.itemsize * self.bed.size
            require_memory(f"maxima=True on {self._terrain.shape} cells", size)
            self._core.record_maxima(self._arrival_depth)

    def _build(
        self,
        settings: Settings,
        manning: ArrayLike,
        boundaries: Boundaries,
        forcing: Iterable[Forcing] | Forcing,
        tracers: dict[str, Tracer] | None = None,
    ) -> None:
        """Sets up the scene, with no water in it."""
        terrain, self._settings, self._tracers = self._terrain, settings, tracers or {}
        if tracers:
            settings.require_conservation("tracers")
        self._require_same(
            "the settings and the tracers", (vars(settings), self._tracers, self._start_date)
        )
        self._bodies = ()
        # The state, the bed, the tracers, and room for one float64 map on its way in or out.
        per_cell = (5 + 2 * len(self._tracers)) * np.dtype(settings.dtype).itemsize + 8
        require_memory(f"a model of shape {terrain.shape}", per_cell * terrain.elevation.size)
        self._core = _core.ShallowWater(
            self._placement.grid,
            checks.plausible("elevation", terrain.elevation),
            settings.for_core(os.environ.get("THALWEG_SIMD", "")),
            self._ranks.for_core,
        )
        self._core.set_tracers([_core.Tracer(t.diffusion, t.decay) for t in self._tracers.values()])
        self.manning = manning
        self.boundaries = boundaries
        self._set_forcing(as_forcing(forcing))

    def _restore(self, arguments: dict[str, Any], state: dict[str, Doubles]) -> None:
        super().__init__(*map(arguments.pop, ("terrain", "threads", "start_date")))
        records, bodies = arguments.pop("records"), arguments.pop("bodies", ())
        self._build(settings=Settings.checked(**arguments.pop("settings")), **arguments)
        self._add_bodies(as_bodies(bodies), resumed=True)
        self._record(**records)
        self._core.restore(state)
        self._series_watch.pass_silently(self._actions(), self.time)

    def _arguments(self) -> dict[str, Any]:
        things = {"tracers": self._tracers, "bodies": self._bodies}
        return {
            "terrain": self._terrain,
            "settings": vars(self._settings),
            "manning": self._manning,
            "boundaries": self._boundaries,
            "forcing": self._forcing,
            "start_date": self._start_date,
            "records": {
                "gauges": self._gauges,
                "maxima": self._maxima,
                "arrival_depth": self._arrival_depth,
            },
        } | {name: held for name, held in things.items() if held}

    def _state_for_file(self) -> tuple[dict[str, Doubles], dict[str, Tail]]:
        state = with_whole_sea(self._core.checkpoint_without_gauges(), self._ranks)
        return state, {"gauges": self._core.gauge_table} if self._gauges else {}

    def _record_editions(self, state: dict[str, Doubles]) -> dict[str, float]:
        # An edit before the first step starts a record again, and thinning rewrites the tracks.
        editions = {"gauges": 1.0} if self._gauges else {}
        if "tracks" in state:
            editions["tracks"] = float(state["track_stride"][0])
        return editions if self.steps else dict.fromkeys(editions, 0)

    def _side_copy(self) -> _core.ShallowWater:
        return self._core.side_copy()

    def _stored_maps(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in MAXIMA if self._maxima}

    @property
    def manning(self) -> float | Doubles:
        """Manning's n, in s/m^(1/3): a number or a map."""
        return self._manning

    @manning.setter
    def manning(self, value: ArrayLike) -> None:
        manning = as_manning(value, self._terrain)
        self._require_same("manning", manning)
        require_friction(self._boundaries, manning, self._terrain._whole)
        with self._editing() as core:
            core.set_manning(manning)
            self._manning: float | Doubles = read_only(manning) if manning.ndim else float(manning)

    @exclusive
    def add(self, forcing: Forcing | Body) -> None:
        """Adds a forcing, which starts now unless it has a `start`; or puts a body in the water."""
        with self._collective("sim.add"):
            self._add_any(forcing)

    def _add_any(self, forcing: Forcing | Body) -> None:
        given = forcing if isinstance(forcing, list | tuple) else [forcing]
        if any(isinstance(item, Body) for item in given):
            self._add_bodies(as_bodies(given))
            return
        items, now = as_forcing(forcing), self._edit_time
        self._require_same("what is added", items)
        due = [item for item in items if _is_sudden(item) and item.start in (None, now)]
        spills = [
            place_spill(item._replace(start=now), self._tracers, self._placement) for item in due
        ]
        if len(due) < len(items):
            self._add(tuple(item for item in items if item not in due))
        with self._editing() as core:
            for spill in spills:
                core.spill(spill)

    def _place(self, forcing: Forcing) -> Placed:
        return None if isinstance(forcing, Spill) else super()._place(forcing)

    @contextmanager
    def _editing_inputs(
        self, forcing: tuple[Forcing, ...], boundaries: CheckedBoundaries
    ) -> Iterator[_core.ShallowWater]:
        self._require_same("the forcing and the boundaries", (forcing, boundaries))
        rules = placed_rules(boundaries, len(self._terrain.shape))
        inputs = place_inputs(forcing, rules, self._tracers, self._placement)
        with self._editing() as core:
            yield core
            core.set_tracer_inputs(inputs)

    def _is_dry(self) -> bool:
        return not self._ranks.any(np.any(self.depth > 0))

    @property
    def gauges(self) -> Gauges:
        """What each gauge has recorded, by name. They also `plot()` and write `to_csv(path)`."""
        return self._snapshot("gauges", self._read_gauges)

    def _read_gauges(self, core: _core.ShallowWater) -> Gauges:
        # Until the first step, an edit starts the record again.
        table = self._gauge_table.follow(core.gauge_table) if core.steps else core.gauge_table()
        return Gauges(self._gauges, table, self.bed.ndim, self._start_date)

    def __repr__(self) -> str:
        return (
            f"<ShallowWater: {self._cells()} cells{self._split()}, {self.scheme}, {self.dtype}, "
            f"t = {self.time:g} s after {self.steps} steps>"
        )


def _is_sudden(forcing: Forcing) -> TypeGuard[Spill]:
    return isinstance(forcing, Spill) and forcing.duration is None
