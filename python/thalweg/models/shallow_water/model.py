"""The shallow-water model."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal, Self, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from thalweg import _core, checks
from thalweg.checks import Doubles, Floats, read_only
from thalweg.drivers import Device, choose
from thalweg.io.checkpoint import Checkpoint, Tail
from thalweg.machine import require_memory
from thalweg.models.budget import Budget
from thalweg.models.exclusive import exclusive
from thalweg.models.fields import Fields, derived, with_tracers
from thalweg.models.model import as_terrain
from thalweg.models.placing.bodies import as_bodies, place_body, require_room
from thalweg.models.placing.boundaries import (
    CheckedBoundaries,
    placed_rules,
    require_friction,
)
from thalweg.models.placing.clouds import place_clouds
from thalweg.models.placing.forcing import as_forcing
from thalweg.models.placing.gauges import as_gauge_interval, as_gauges, place_gauges
from thalweg.models.placing.placement import Placement
from thalweg.models.placing.structures import as_structures, place_structures
from thalweg.models.placing.subgrid import SubgridPlacement
from thalweg.models.placing.tracers import (
    as_concentration,
    as_named,
    as_tracers,
    index_of,
    place_inputs,
    place_spill,
)
from thalweg.models.placing.whole import WholePlacement, whole_map, whole_terrain
from thalweg.models.recording.strip_checkpoints import (
    require_same_scene,
    whole_checkpoint,
    with_whole_sea,
)
from thalweg.models.shallow_water.bodies import BodyState, Tracks, body_states, tracks_of
from thalweg.models.shallow_water.frame import LadenFrame, surface_level
from thalweg.models.shallow_water.gauges import Gauges, GaugeTable
from thalweg.models.shallow_water.lifted_terrain import LiftedTerrain
from thalweg.models.shallow_water.maxima import Maximum, NotRecordedError, maxima_fields
from thalweg.models.shallow_water.on_device import (
    driver_for,
    refuse_bodies_on,
    refuse_gradual_uplift,
    rehearse,
)
from thalweg.models.shallow_water.runoff import warn_about_runoff
from thalweg.models.shallow_water.structures import (
    StructureRecords,
    require_joining,
    warn_about_stranding,
    with_structures,
)
from thalweg.models.shallow_water.subgrid import (
    as_subgrid,
    refuse_bodies,
    require_measuring,
    subgrid_core,
    warn_about_gaps,
    whole_state,
)
from thalweg.models.shallow_water.tracers import TracerBudget, Tracers
from thalweg.models.water_inputs import Settings, as_manning
from thalweg.models.water_model import Placed, WaterModel
from thalweg.ranks import as_ranks
from thalweg.scene.bodies import Body
from thalweg.scene.boundaries import Boundaries, Wall
from thalweg.scene.clouds import Clouds
from thalweg.scene.data import by_name
from thalweg.scene.dates import Date, Duration
from thalweg.scene.forcing import Forcing
from thalweg.scene.structures import Structure
from thalweg.scene.terrain import Terrain, strip_of
from thalweg.scene.tracers import Spill, Tracer
from thalweg.scene.uplift import Uplift


class ShallowWater(WaterModel[_core.ShallowWater, LadenFrame]):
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
        structures: Names for each `Weir`, `Culvert`, `Bridge`, `Gate` and `Pump`.
        scheme: "staggered" is for real ground, and "muscl" is sharper and quicker on a level bed.
            Both are conservative and second order, and wet and dry. "auto" is "muscl" while the
            bed is level with no NaN cell or structure, and otherwise "staggered". "cir" is first
            order, for smooth flow that stays wet.
        subgrid: Solves on cells of this many terrain cells a side, through tables of the ground
            inside them, which is far quicker. Every map stays on the terrain's grid.
        dtype: "float64" or "float32".
        gravity: In m/s².
        gauges: Names for points `(x, y)` and `Line`s, which are recorded at every step.
        gauge_every: The seconds between the samples of gauges and structures, in place of one at
            every step.
        maxima: Whether to record `max_depth` and its like, `arrival_time` and `wet_duration`.
        arrival_depth: The rise in depth that counts as the water's arrival, in metres; and the
            depth that counts as wet.
        tracers: Names for concentrations that the water carries, each with a `Tracer` or just its
            value at the start.
        bodies: A `Box` or a `Sphere` for each thing that floats or sinks in the water.
        cfl: The share of the longest stable step that is taken, at most 1.
        max_step: The longest step, in seconds.
        start_date: The date at time 0, which lets times be given as dates.
        threads: The most threads to use; by default, one for each core, or this rank's share.
        device: "cpu", "gpu" for the best one, or an entry of `tw.devices()`. It is no part of the
            state, so a run file or a pickle does not keep it. Bodies need "cpu".
        comm: An mpi4py communicator, whose ranks each take a strip of rows; by default, any that
            the terrain was read with. Fields then cover the strip, and `gather` joins them.

    Fields are read-only snapshots, NaN outside the domain. Between steps one may assign `depth`,
    `level`, `velocity`, `bed`, `manning`, `boundaries`, `forcing` and `tracers`.
    """

    _spans_ranks = True
    #: None until there has been an `Uplift`.
    _lifted: LiftedTerrain | None = None
    #: Once is enough: a drag in the view assigns the bed in every frame.
    _has_warned_of_gaps = False
    _derived = LadenFrame._derived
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
        boundaries: Boundaries = Wall(),
        forcing: Iterable[Forcing] | Forcing = (),
        structures: Mapping[str, Structure] | None = None,
        scheme: str = "auto",
        subgrid: int = 1,
        dtype: DTypeLike = "float64",
        gravity: float = 9.81,
        gauges: Mapping[str, Any] | None = None,
        gauge_every: Duration | None = None,
        maxima: bool = False,
        arrival_depth: float = 0.01,
        tracers: Mapping[str, Tracer | ArrayLike] | None = None,
        bodies: Iterable[Body] | Body = (),
        cfl: float = 0.9,
        max_step: Duration | None = None,
        start_date: Date | None = None,
        threads: int | None = None,
        device: str | Device = "cpu",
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
            self._structures = as_structures(structures)
            self._build(
                settings, subgrid, choose(device, ranks), carried, manning, boundaries, forcing
            )
            if level is None:
                self.depth = 0 if depth is None else depth
            else:
                self.level = level
            self.velocity = velocity
            for index, concentration in enumerate(starts.values()):
                self._core.set_concentration(index, self._for_core(concentration))
            self._add_bodies(as_bodies(bodies))
            self._core.open_budget()
            self._record({} if gauges is None else gauges, maxima, arrival_depth, gauge_every)
            if self._subgrid > 1:
                require_measuring(self._subgrid, self._core, self._gauges)
                warn_about_stranding(self._subgrid, self._core, terrain)
                self._has_warned_of_gaps = warn_about_gaps(self._subgrid, self._core, terrain)
                warn_about_runoff(self._subgrid, self._core, self._placement, self._forcing)
            if self._driver:
                rehearse(self._core, ranks)

    def _add_bodies(self, bodies: tuple[Body, ...], *, resumed: bool = False) -> None:
        if not bodies:
            return
        self._ranks.require_one("bodies")
        refuse_bodies(self._subgrid)
        refuse_bodies_on(self._driver)
        self._settings.require_conservation("bodies")
        for body in () if resumed else bodies:
            require_room(body, self.terrain)
        size = (2 * self.dtype.itemsize + 9) * self.bed.size
        require_memory(f"bodies on {self._terrain.shape} cells", size)
        placed = [place_body(body, self._placement) for body in bodies]
        with self._editing() as core:
            core.add_bodies(placed)
            self._bodies += bodies

    def _record(
        self,
        gauges: Mapping[str, Any],
        maxima: bool,
        arrival_depth: float,
        gauge_every: Duration | None,
    ) -> None:
        """Starts the gauges and the maxima from the water that is there now."""
        self._gauges = as_gauges(gauges, self._terrain)
        self._maxima = checks.flag("maxima", maxima)
        self._arrival_depth = checks.positive("arrival_depth", arrival_depth)
        self._gauge_every = every = as_gauge_interval(gauge_every)
        require_same_scene(self._ranks, "the gauges", (self._gauges, self._arrival_depth, every))
        self._core.record_gauges(place_gauges(self._gauges, self._placement.terrain, every))
        self._gauge_table = GaugeTable()
        if maxima:
            size = (
                8 * self.dtype.itemsize // self._subgrid**2 + 3 * (self._subgrid > 1)
            ) * self.bed.size
            require_memory(f"maxima=True on {self._terrain.shape} cells", size)
            self._core.record_maxima(self._arrival_depth)

    def _build(
        self,
        settings: Settings,
        subgrid: int,
        device: Device | None,
        tracers: dict[str, Tracer],
        manning: ArrayLike,
        boundaries: Boundaries,
        forcing: Iterable[Forcing] | Forcing,
        *,
        resumed: bool = False,
    ) -> None:
        """Sets up the scene, with no water in it."""
        settings = with_structures(settings) if self._structures else settings
        terrain, self._settings, self._tracers = self._terrain, settings, tracers
        self._subgrid = as_subgrid(subgrid, terrain, settings)
        if tracers:
            settings.require_conservation("tracers")
        require_same_scene(
            self._ranks,
            "the settings and the tracers",
            (vars(settings), self._subgrid, self._tracers, self._start_date),
        )
        require_same_scene(self._ranks, "the structures", self._structures)
        if device:
            self._driver = driver_for(device, terrain, self._subgrid, settings)
        if self._subgrid > 1:
            roughness, self._ground = as_manning(manning, terrain), whole_terrain(terrain)
            require_same_scene(self._ranks, "manning", roughness)
            on = WholePlacement(self._ground, self._start_date, terrain)
            self._core = subgrid_core(
                self._subgrid, on, roughness, settings, len(tracers), self._threads
            )
            self._manning = read_only(roughness) if roughness.ndim else float(roughness)
        else:
            self._core = self._plain_core()
        if self._driver:
            _core.move_to_device(self._core, self._driver)
        if self._subgrid == 1:
            self.manning = manning
        self._settings = replace(settings, scheme=self._core.scheme)
        self._core.set_tracers([_core.Tracer(t.diffusion, t.decay) for t in self._tracers.values()])
        self._structure_table = GaugeTable()
        if self._structures:
            placed = place_structures(self._structures, super()._placement, warn=not resumed)
            _core.Structures.of(self._core).set_structures(placed)
            require_joining(self._subgrid, self._core, self._structures)
        self.boundaries = boundaries
        self._set_forcing(as_forcing(forcing))

    def _plain_core(self) -> _core.ShallowWater:
        terrain, settings = self._terrain, self._settings
        # The state, the bed, the tracers, and room for one float64 map on its way in or out.
        per_cell = (7 + 2 * len(self._tracers)) * np.dtype(settings.dtype).itemsize + 8
        require_memory(f"a model of shape {terrain.shape}", per_cell * terrain.elevation.size)
        return _core.ShallowWater(
            settings.scheme,
            self._placement.grid,
            checks.plausible("elevation", terrain.elevation),
            *settings.for_core(),
            os.environ.get("THALWEG_SIMD", ""),
            self._ranks.for_core,
        )

    @property
    def _placement(self) -> Placement:
        if self._subgrid == 1:
            return super()._placement
        subgrid = _core.Subgrid.of(self._core)
        return SubgridPlacement(self._ground, self._start_date, self._terrain, subgrid)

    def _for_core(self, values: Doubles) -> Doubles:
        """With subgrid cells, every rank's core takes the whole of a map."""
        return values if self._subgrid == 1 else whole_map(values, self._terrain)

    # Checkpoints.

    def _checkpoint(self, *, for_file: bool = False) -> Checkpoint:
        checkpoint = super()._checkpoint(for_file=for_file)
        checkpoint.document["edges"] = 2
        return checkpoint

    def _resume(self, checkpoint: Checkpoint, threads: int | None, **scene: Any) -> None:
        """A run of release 0.1 goes on with the edges that it began with."""
        document = checkpoint.document
        if "edges" not in document and "format" not in document:
            document = document | {"state": [*document["state"], "plain_edges"]}
            checkpoint = Checkpoint(document, {**checkpoint.arrays, "plain_edges": np.ones(1)})
        super()._resume(checkpoint, threads, **{"device": None} | scene)

    def _restore(self, arguments: dict[str, Any], state: dict[str, Doubles]) -> None:
        self._structures = as_structures(arguments.pop("structures", None))
        device = arguments.pop("device", None)
        names = "terrain", "threads", "start_date", "settings", "manning", "boundaries", "forcing"
        terrain, threads, start_date, settings, *scene, records, tracers, bodies, k = by_name(
            arguments, *names, "records", tracers={}, bodies=(), subgrid=1
        )
        super().__init__(terrain, threads, start_date)
        settings = by_name(settings, "scheme", "dtype", "gravity", "cfl", "max_step")
        self._build(Settings.checked(*settings), k, device, tracers, *scene, resumed=True)
        self._add_bodies(as_bodies(bodies), resumed=True)
        self._record(*by_name(records, "gauges", "maxima", "arrival_depth", gauge_every=None))
        self._core.restore(state)
        if "uplift" in state:
            self._lifted = LiftedTerrain()
        self._series_watch.pass_silently(self._actions(), self.time)
        if self._driver:
            rehearse(self._core, self._ranks)

    def _arguments(self) -> dict[str, Any]:
        subgrid = self._subgrid if self._subgrid > 1 else None
        every = self._gauge_every if self._gauges or self._structures else None
        things = {
            "tracers": self._tracers,
            "bodies": self._bodies,
            "subgrid": subgrid,
            "structures": self._structures,
        }
        return {
            "terrain": self._terrain,
            "settings": vars(self._settings),
            "manning": self._manning,
            "boundaries": self._boundaries,
            "forcing": self.forcing,
            "start_date": self._start_date,
            "records": {
                "gauges": self._gauges,
                "maxima": self._maxima,
                "arrival_depth": self._arrival_depth,
            }
            | ({"gauge_every": every} if every else {}),
        } | {name: held for name, held in things.items() if held}

    def _joined(self, state: dict[str, Doubles]) -> dict[str, Doubles]:
        """With what this rank needs of the others' in order to resume."""
        if self._subgrid > 1:
            return whole_state(state, self._core, self._lattice)
        return with_whole_sea(state, self._ranks)

    def _layouts(self) -> dict[str, str]:
        layouts = super()._layouts()
        return dict.fromkeys(layouts, "replicated") if self._subgrid > 1 else layouts

    def _state(self) -> dict[str, Doubles]:
        return self._joined(self._core.checkpoint())

    def _state_for_file(self) -> tuple[dict[str, Doubles], dict[str, Tail]]:
        state = self._joined(self._core.checkpoint_without_gauges())
        return state, {"gauges": self._core.gauge_table} if self._gauges else {}

    def _record_editions(self, state: dict[str, Doubles]) -> dict[str, float]:
        # An edit before the first step starts a record again, and thinning rewrites the tracks.
        editions = {"gauges": 1.0} if self._gauges else {}
        if self._structures:
            editions["structures"] = 1.0
        if "tracks" in state:
            editions["tracks"] = float(state["track_stride"][0])
        return editions if self.steps else dict.fromkeys(editions, 0)

    # What one reads, and may assign.

    def _read(self, field: str, core: _core.ShallowWater | None = None) -> Any:
        """In the model's own precision."""
        return read_only(super()._read(field, core).astype(self._settings.dtype, copy=False))

    def _named_fields(self) -> Fields:
        fields = super()._named_fields() | derived(self, maxima_fields(recorded=self._maxima))
        return with_tracers(fields, self._tracers, lambda name: self.tracers[name])

    def _frame_of(self, core: _core.ShallowWater) -> LadenFrame:
        depth = self._read("depth", core)
        velocity = self._read_velocity(core)
        things = self._read_tracers(core), self._read_bodies(core), self._read_displaced(core)
        given, built = self._hydraulics(self.gravity, self._subgrid), (*self._structures.items(),)
        return LadenFrame(
            core.time, self._terrain_of(core), depth, velocity, *things, built, _hydraulics=given
        )

    def _read_displaced(self, core: _core.ShallowWater | None = None) -> Floats | None:
        return self._read("displaced", core) if self._bodies else None

    @property
    def depth(self) -> Floats:
        """In metres. Assigning it keeps the velocity, and the budget books it as an edit."""
        return cast(Floats, self._read("depth"))

    @depth.setter
    def depth(self, value: ArrayLike) -> None:
        depth = self._settings.as_depth("depth", self._terrain._as_map("depth", value, least=0))
        with self._editing() as core:
            core.set_depth(self._for_core(depth))

    @property
    @exclusive
    def level(self) -> Doubles:
        """The surface's elevation, in metres, through any body; the bed's where it is dry."""
        return surface_level(self.bed, self.depth, self._read_displaced())

    @level.setter
    def level(self, value: ArrayLike) -> None:
        level = self._terrain._as_map("level", value)
        depth = level - (self._frame(self._edit_time).bed if self._lifted else self.bed)
        # Bodies move until the time of the edit, and the depth is what they leave.
        if self._bodies and (displaced := self._frame(self._edit_time)._displaced) is not None:
            depth -= displaced
        self._settings.as_depth("the depth under this level", np.maximum(depth, 0, out=depth))
        with self._editing() as core:
            core.set_depth(self._for_core(depth))
            if level.ndim == 0:
                core.level_open_sea()

    @property
    @exclusive
    def velocity(self) -> Floats:
        """In m/s: `u, v = sim.velocity`, or one array in 1-D. It is 0 where it is dry."""
        return self._read_velocity()

    @velocity.setter
    def velocity(self, value: Any) -> None:
        u, v = self._settings.as_velocity(value, self._terrain)
        with self._editing() as core:
            core.set_velocity(self._for_core(u), self._for_core(v))

    def _terrain_of(self, core: _core.ShallowWater) -> Terrain:
        return self._lifted.of(self._terrain, core) if self._lifted else self._terrain

    @property
    def terrain(self) -> Terrain:
        """The terrain, with the bed as it is now."""
        return self._snapshot("terrain", self._terrain_of) if self._lifted else self._terrain

    @property
    def bed(self) -> Doubles:
        """The bed's elevation, in metres. Assigning it keeps the depth."""
        return self.terrain.elevation

    @bed.setter
    def bed(self, value: ArrayLike) -> None:
        old = self._terrain
        bed = checks.plausible("bed", old._as_map("bed", value))
        if bed.ndim:
            given = checks.array("bed", old._own(value))
            cure = "that cell is outside the domain, which cannot change; keep it NaN"
            checks.refuse("bed", given, ~np.isnan(given) & ~old._inside, cure)
        terrain = old._replace(elevation=np.where(old._inside, bed, np.nan))
        placed = place_structures(self._structures, Placement(terrain, self._start_date))
        with self._editing() as core:
            if self._subgrid == 1:
                core.set_bed(terrain.elevation)
                if placed:
                    _core.Structures.of(core).set_structures(placed)
                self._settings = replace(self._settings, scheme=core.scheme)
                self._terrain = terrain
                return
            ground = whole_terrain(terrain)
            _core.Subgrid.of(core).share_bed(ground.elevation)
            if placed:
                _core.Structures.of(core).set_structures(placed)
            self._terrain, self._ground = terrain, ground
            # A new ridge may give a terrain cell, and the rain on it, to another cell.
            self._placed_forcing = [None] * len(self._forcing)
            self._set_forcing(self._forcing)
        if not self._has_warned_of_gaps:
            self._has_warned_of_gaps = warn_about_gaps(self._subgrid, self._core, terrain)

    def _read_tracers(self, core: _core.ShallowWater) -> Tracers:
        shape, dtype = self._terrain.shape, self._settings.dtype
        maps = (core.read_tracer(index, shape) for index in range(len(self._tracers)))
        named = zip(self._tracers, maps, strict=True)
        return Tracers({name: values.astype(dtype, copy=False) for name, values in named})

    @property
    def tracers(self) -> Mapping[str, Floats]:
        """Each concentration, by name. Assigning a dict sets those that it names, as edits."""
        with self._locked() as core:
            return self._read_tracers(core)

    @tracers.setter
    def tracers(self, value: Mapping[str, ArrayLike]) -> None:
        maps = {
            index_of(name, self._tracers): as_concentration(name, values, self._terrain)
            for name, values in as_named(value).items()
        }
        with self._editing() as core:
            for index, values in maps.items():
                core.set_concentration(index, self._for_core(values))

    @property
    def tracer_budgets(self) -> dict[str, Budget]:
        """Where each tracer came from and went, as concentration × m³.

        Spills and rain count among the `sources`, and decay among the `losses`.
        """
        with self._collective("sim.tracer_budgets"), self._locked() as core:
            return {
                name: TracerBudget._from_core(core.tracer_budget(index))
                for index, name in enumerate(self._tracers)
            }

    def _read_bodies(self, core: _core.ShallowWater) -> tuple[BodyState, ...]:
        return body_states(self._bodies, core.bodies())

    @property
    def bodies(self) -> tuple[BodyState, ...]:
        """Each body's `position`, `rotation`, `velocity` and so on, as they are now."""
        return self._snapshot("bodies", self._read_bodies)

    @property
    def tracks(self) -> Tracks:
        """Where each body has been. They `plot()`, and each writes `to_csv(path)`."""
        return self._snapshot("tracks", lambda core: tracks_of(self, core.body_tracks()))

    @property
    def manning(self) -> float | Doubles:
        """Manning's n, in s/m^(1/3): a number or a map."""
        return self._manning

    @manning.setter
    def manning(self, value: ArrayLike) -> None:
        manning = as_manning(value, self._terrain)
        require_same_scene(self._ranks, "manning", manning)
        require_friction(self._boundaries, manning, self._terrain._whole)
        with self._editing() as core:
            (_core.Subgrid.of(core).share_manning if self._subgrid > 1 else core.set_manning)(
                self._for_core(manning)
            )
            self._manning: float | Doubles = read_only(manning) if manning.ndim else float(manning)

    @property
    def gauges(self) -> Gauges:
        """What each gauge has recorded, by name. They also `plot()` and write `to_csv(path)`."""
        return self._snapshot("gauges", self._read_gauges)

    def _read_gauges(self, core: _core.ShallowWater) -> Gauges:
        # Until the first step, an edit starts the record again.
        table = self._gauge_table.follow(core.gauge_table) if core.steps else core.gauge_table()
        return Gauges(self._gauges, table, self.bed.ndim, self._start_date)

    @property
    def structures(self) -> StructureRecords:
        """Each structure's record, by name. They also `plot()` and write `to_csv(path)`."""
        return self._snapshot("structures", self._read_structures)

    def _read_structures(self, core: _core.ShallowWater) -> StructureRecords:
        tail = _core.Structures.of(core).structure_table
        table = self._structure_table.follow(tail) if core.steps else tail(0)
        return StructureRecords(self._structures, table, self._start_date)

    def _require_maxima(self) -> None:
        if not self._maxima:
            raise NotRecordedError("this model records no maxima; make it with maxima=True")

    def _read_maximum(self, field: str) -> Floats:
        self._require_maxima()
        return cast(Floats, self._read(field))

    max_depth = Maximum("The greatest depth so far, in metres.")
    time_of_max_depth = Maximum(
        "When the greatest depth was first reached, in seconds; NaN where it has stayed dry."
    )
    max_speed = Maximum("The greatest speed so far, in m/s.")
    max_depth_speed = Maximum(
        "The greatest depth × speed so far, in m²/s: the usual measure of flood hazard."
    )
    arrival_time = Maximum(
        "When the depth first rose by `arrival_depth`, in seconds; infinity if it has not."
    )

    wet_duration = Maximum("How long the depth has been `arrival_depth` or more, in seconds.")

    def reset_maxima(self) -> None:
        """Starts the maxima, `arrival_time` and `wet_duration` afresh, from the present water."""
        with self._collective("sim.reset_maxima"), self._locked() as core:
            self._require_maxima()
            core.record_maxima(self._arrival_depth)
            self._snapshots.clear()

    @property
    def max_level(self) -> Doubles:
        """The highest level so far, in metres; the bed's where it has stayed dry."""
        above_bed = self._read_maximum("max_level_above_bed")
        return read_only(self.bed + above_bed)

    @property
    def scheme(self) -> str:
        """The numerical scheme in use: "staggered", "muscl" or "cir"."""
        return self._settings.scheme

    @property
    def subgrid(self) -> int:
        """The number of terrain cells along a side of each cell that the water is solved on."""
        return self._subgrid

    @property
    def device(self) -> Device | Literal["cpu"]:
        """Where the steps are taken: "cpu", or an entry of `tw.devices()`."""
        return self._driver.device if self._driver else "cpu"

    @property
    def dtype(self) -> np.dtype[Any]:
        """The precision of the depth and the velocity."""
        return np.dtype(self._settings.dtype)

    @property
    def gravity(self) -> float:
        """In m/s²."""
        return self._settings.gravity

    @property
    def cfl(self) -> float:
        """The share of a cell that the fastest wave crosses in a step."""
        return self._settings.cfl

    @property
    def max_step(self) -> float | None:
        """The longest step, in seconds."""
        return self._settings.max_step

    # Forcing and edits.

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
        require_same_scene(self._ranks, "what is added", items)
        due = [item for item in items if _is_sudden(item) and item.start in (None, now)]
        spills = [
            place_spill(item._replace(start=now), self._tracers, self._placement) for item in due
        ]
        jolts = [item for item in items if _is_jolt(item) and item.start in (None, now)]
        lifts = [self._placement.spec(item) for item in jolts]
        if len(due) + len(jolts) < len(items):
            self._add(tuple(item for item in items if item not in (*due, *jolts)))
        with self._editing() as core:
            for spill in spills:
                core.spill(spill)
            for lift in lifts:
                core.lift(lift)
            self._follow_uplift(jolts)

    def _follow_uplift(self, forcing: Sequence[Forcing]) -> None:
        if any(isinstance(item, Uplift) for item in forcing):
            self._lifted = self._lifted or LiftedTerrain()
            self._settings = replace(self._settings, scheme=self._core.scheme)

    def _warn_about_forcing(self, forcing: Sequence[Forcing]) -> None:
        super()._warn_about_forcing(forcing)
        if self._subgrid > 1:
            new = [item for item in forcing if item not in self._forcing]
            warn_about_runoff(self._subgrid, self._core, self._placement, new)

    def _place(self, forcing: Forcing) -> Placed:
        refuse_gradual_uplift(self._driver, self._subgrid, forcing)
        if isinstance(forcing, Clouds) and isinstance(on := self._placement, SubgridPlacement):
            return place_clouds(*on.clouds_on_cells(forcing, self._subgrid), self._seed)
        return None if isinstance(forcing, Spill) else super()._place(forcing)

    @contextmanager
    def _editing_inputs(
        self, forcing: Sequence[Forcing], boundaries: CheckedBoundaries | None
    ) -> Iterator[_core.ShallowWater]:
        require_same_scene(
            self._ranks, "the forcing and the boundaries", (tuple(forcing), boundaries)
        )
        rules = [] if boundaries is None else placed_rules(boundaries, len(self._terrain.shape))
        first = self._spec_count if boundaries is None else 0
        inputs = place_inputs(forcing, rules, self._tracers, self._placement, first)
        with self._editing() as core:
            yield core
            (core.add_tracer_inputs if boundaries is None else core.set_tracer_inputs)(inputs)
            self._follow_uplift(forcing)

    def _is_dry(self) -> bool:
        return not self._ranks.any(np.any(self.depth > 0))

    # Across MPI ranks.

    @property
    def rows(self) -> slice:
        """The rows of the whole grid that this rank's fields cover: all of them, without `comm`."""
        rows = self._terrain._whole.own_rows
        return slice(rows.start, rows.stop)

    def gather(self, name: str | None = None, *, everywhere: bool = False) -> Any:
        """The whole of a field, such as "depth", or a tracer; with no name, a copy of the model.

        Every rank must call it. Rank 0 gets the result and the others None, unless `everywhere`.
        """
        with self._collective(f"sim.gather({name!r})"):
            checks.flag("everywhere", everywhere)
            if name is None:
                return self._whole_copy(everywhere)
            fields = self._named_fields()
            strip = fields[checks.choice("field", name, fields)].read()
            whole = self._ranks.gather(strip, everywhere=everywhere)
        return None if whole is None else read_only(whole)

    def _whole_copy(self, everywhere: bool) -> Self | None:
        if self._ranks.size == 1:
            return self.copy()
        document, gathered = whole_checkpoint(
            self._checkpoint(), self._terrain._whole, everywhere=everywhere
        )
        arrays = dict(gathered)
        if not (everywhere or self._ranks.is_first):
            return None
        return self._resumed(Checkpoint(document, arrays), self._asked_threads, **self._where)

    def __repr__(self) -> str:
        split = f" on {self._ranks.size} ranks" if self._ranks.size > 1 else ""
        split += f", subgrid {self._subgrid}" if self._subgrid > 1 else ""
        split += f", on {self.device}" if self._driver else ""
        return (
            f"<ShallowWater: {self._cells()} cells{split}, {self.scheme}, {self.dtype}, "
            f"t = {self.time:g} s after {self.steps} steps>"
        )


def _is_jolt(forcing: Forcing) -> bool:
    return isinstance(forcing, Uplift) and forcing._is_sudden


def _is_sudden(forcing: Forcing) -> TypeGuard[Spill]:
    return isinstance(forcing, Spill) and forcing.duration is None
