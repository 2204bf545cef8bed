"""What a view draws: a running model or a run file, as snapshots of water over a bed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import _core, checks
from thalweg.checks import Floats
from thalweg.io.variables import Quantity
from thalweg.models.fields import AT_A_POINT, BED, COMPONENTS
from thalweg.models.frame import Frame
from thalweg.models.model import Model
from thalweg.models.shallow_water import ShallowWater
from thalweg.models.shallow_water.bodies import BodyState
from thalweg.models.shallow_water.frame import LadenFrame
from thalweg.models.water_model import WaterModel
from thalweg.render.sources.clouds import CloudCover, read_clouds
from thalweg.render.sources.dyes import Dyes
from thalweg.render.sources.soil import soil_looks
from thalweg.scene.clouds import Clouds
from thalweg.scene.dates import Duration, Moment
from thalweg.scene.lattice import Lattice
from thalweg.scene.structures import Structure
from thalweg.scene.tracers import Spill

Singles = NDArray[np.float32]

#: A model that takes fewer steps than this in a frame would stutter, so it is shown between them.
_SMOOTH_STEPS = 4
_OWN_FIELDS = AT_A_POINT | BED | COMPONENTS


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Maps of at least 2 × 2 cells, in SI units. `bed` is the same object until it changes."""

    time: float
    bed: Floats
    depth: Singles
    u: Singles
    v: Singles
    #: `[y, x, 4]`: the linear colour of what the water carries, and its strength.
    tint: Singles | None = None
    #: `[y, x, 2]`: the density of plants, and the freshness of deposits.
    cover: Singles | None = None
    #: A depth of runoff that is not to be drawn, where rain is far above nature's.
    sheet: float = 0
    #: `depth` includes the water that they displace, so that the surface passes through them.
    bodies: tuple[BodyState, ...] = ()
    tracers: dict[str, Singles] = field(default_factory=dict)
    #: None unless the model has `Clouds`.
    clouds: CloudCover | None = None


class Source(ABC):
    #: The first and last times, if one can go to any time between.
    span: tuple[float, float] | None = None
    can_drop = False
    time_unit = "s"
    structures: Mapping[str, Structure] = {}
    #: What `field` can give.
    quantities: Mapping[str, Quantity] = _OWN_FIELDS

    def __init__(self, lattice: Lattice, gravity: float) -> None:
        self.lattice, self.gravity = lattice, gravity
        #: Snapshots hold every `stride`th row and column.
        self.stride = 1
        self.dyes = Dyes({})

    @abstractmethod
    def snapshot(self) -> Snapshot:
        """The present state."""

    @abstractmethod
    def play(self, seconds: float, wall_seconds: float) -> Snapshot:
        """Goes on by `seconds`, or by as many as `wall_seconds` allows."""

    @abstractmethod
    def frames(self, until: Moment, every: Duration) -> Iterator[Snapshot]: ...

    def _other_field(self, name: str) -> Floats:
        raise KeyError(name)

    def peak_depth(self) -> Floats | None:
        """The greatest depth so far, if it is recorded."""
        return None

    def reach_of(self, name: str) -> Floats | None:
        """For a field that sums up a run, the greatest depth, which says where it has a meaning."""
        return None

    def on_clock(self, until: Moment) -> float:
        return checks.number("until", until)

    def seek(self, time: float) -> None:
        raise TypeError("only a run file can be wound to another time")

    def drop(self, place: tuple[float, float], radius: float) -> None:
        """Spills the first tracer that shows round `place`, at its full strength."""
        raise TypeError("this water takes no dye")

    def _dyed(self, snapshot: Snapshot, concentrations: Iterable[NDArray[Any]]) -> Snapshot:
        maps = [np.asarray(two_by_two(values), np.float32) for values in concentrations]
        if not maps:
            return snapshot
        tracers = dict(zip(self.dyes.names, maps, strict=True))
        return replace(snapshot, tracers=tracers, tint=self.dyes.tint(maps, snapshot.depth))

    def field(self, name: str, snapshot: Snapshot) -> Floats:
        checks.choice("field", name, self.quantities)
        if name in snapshot.tracers:
            return snapshot.tracers[name]
        if name == "level":
            return snapshot.bed + snapshot.depth
        if name == "speed":
            return np.asarray(np.sqrt(snapshot.u**2 + snapshot.v**2))
        return getattr(snapshot, name) if name in _OWN_FIELDS else self._other_field(name)

    def thinned(self, values: NDArray[Any]) -> NDArray[Any]:
        """A map of the whole grid, laid out as a snapshot's are."""
        return two_by_two(np.atleast_2d(values)[:: self.stride, :: self.stride])


def two_by_two(values: NDArray[Any]) -> NDArray[Any]:
    values = np.atleast_2d(values)
    return values if min(values.shape) > 1 else np.tile(values, np.equal(values.shape, 1) + 1)


def snapshot_of(time: float, bed: Floats, *water: NDArray[Any]) -> Snapshot:
    """`water` is the depth, u and v, or as many of them as there are."""
    maps = [np.ascontiguousarray(two_by_two(values), np.float32) for values in water]
    maps += [np.zeros(bed.shape, np.float32) for _ in range(3 - len(maps))]
    return Snapshot(time, bed, maps[0], maps[1], maps[2])


def with_soil(
    snapshot: Snapshot, names: Collection[str], read: Callable[[str], Floats]
) -> Snapshot:
    return replace(snapshot, **soil_looks(snapshot.bed, snapshot.depth, names, read))


class ModelSource(Source):
    """Any model whose frames have a `bed`, and perhaps a `depth` and a `velocity`."""

    def __init__(self, model: Model[Any, Any]) -> None:
        gravity = model.gravity if isinstance(model, ShallowWater) else 9.81
        super().__init__(model.terrain._lattice, gravity)
        self._fields = {name: f for name, f in model._named_fields().items() if name != "velocity"}
        self.quantities = _OWN_FIELDS | self._fields
        self._model: Any = model
        self.structures = model._structures if isinstance(model, ShallowWater) else {}
        self.time_unit = model._time_unit
        self.dyes = Dyes(model._tracers)
        self.can_drop = bool(self.dyes.scales)
        self._beds: tuple[Floats, Floats] | None = None
        self._is_tinted = type(model._frame())._tint is not Frame._tint
        #: The model's time after the last `play`, and the time that was shown then.
        self._shown = (math.nan, math.nan)

    def snapshot(self) -> Snapshot:
        with self._model._locked() as core:
            return self._clouded(self._of_core(core))

    def play(self, seconds: float, wall_seconds: float) -> Snapshot:
        # Steps are never cut short, so a run that is watched has the bits of one that is not.
        model = self._model
        with model._locked() as core, model._uninterrupted():
            goal = (self._shown[1] if self._shown[0] == core.time else core.time) + seconds
            steps = core.steps
            stop = core.advance(model.threads, pause_at=goal, wall_seconds=wall_seconds)
            model._warn_about_running_to(core.time)
            caught_up = stop == _core.Stop.paused
            self._shown = core.time, goal if caught_up else core.time
            if caught_up and goal > core.time and core.steps - steps < _SMOOTH_STEPS:
                return self._clouded(self._of_core(model._side_step(goal)))
            return self._clouded(self._of_core(core))

    def frames(self, until: Moment, every: Duration) -> Iterator[Snapshot]:
        return map(self._clouded, map(self._of_frame, self._model.frames(until, every)))

    def _clouded(self, snapshot: Snapshot) -> Snapshot:
        model = self._model
        if not isinstance(model, WaterModel) or not any(
            isinstance(f, Clouds) for f in model.forcing
        ):
            return snapshot
        with model._locked() as core:
            return replace(snapshot, clouds=read_clouds(core, snapshot.time))

    def peak_depth(self) -> Floats | None:
        is_recorded = "max_depth" in self._fields and self._fields["max_depth"].is_result
        return self._other_field("max_depth") if is_recorded else None

    def reach_of(self, name: str) -> Floats | None:
        sums_up = name in self._fields and self._fields[name].wet_by == "max_depth"
        return self.peak_depth() if sums_up else None

    def on_clock(self, until: Moment) -> float:
        return float(self._model._check_until(until))

    def drop(self, place: tuple[float, float], radius: float) -> None:
        name, scale = next(iter(self.dyes.scales.items()))
        near, bell = self._bell(place, radius)
        amounts = np.zeros(self.lattice.shape)
        amounts[near] = (scale or 1) * bell * np.nan_to_num(self._model.depth[near])
        if amounts.any():
            total = amounts.sum() * math.prod(self.lattice.spacing)
            self._model.add(Spill(name, total, where=amounts))

    def _bell(self, place: tuple[float, float], radius: float) -> tuple[tuple[slice, ...], Any]:
        """A window of the grid, and a Gaussian on it that is 1 at `place`."""
        lattice = self.lattice
        gaps = [(lattice.centres(axis) - place[axis]) / radius for axis in range(lattice.ndim)]
        near = tuple(slice(*np.searchsorted(gap, [-3, 3])) for gap in reversed(gaps))
        sides = (np.exp(-(gap[part] ** 2)) for gap, part in zip(gaps[::-1], near, strict=True))
        return near, math.prod(np.ix_(*sides))

    def _bed(self, elevation: Floats) -> Floats:
        if self._beds is None or self._beds[0] is not elevation:
            self._beds = elevation, self.thinned(elevation)
        return self._beds[1]

    def _of_core(self, core: Any) -> Snapshot:
        if not isinstance(core, _core.ShallowWater):
            return self._of_frame(self._model._frame_of(core))
        cells = [-(-cells // self.stride) for cells in self.lattice.shape]
        maps = core.sample(self.stride, [3 + len(self.dyes.names), *cells])
        bed = self._bed(self._model.terrain.elevation)
        snapshot = self._dyed(snapshot_of(core.time, bed, *maps[:3]), maps[3:])
        if self._model._bodies:
            snapshot = replace(snapshot, bodies=self._model._read_bodies(core))
        return self._tinted(snapshot, self._model._frame_of(core)) if self._is_tinted else snapshot

    def _of_frame(self, frame: Any) -> Snapshot:
        fields = frame._named_fields()
        water = [frame.depth] if "depth" in fields else []
        if bodies := frame.bodies if isinstance(frame, LadenFrame) else ():
            water[0] = frame.depth + frame._displaced
        if "velocity" in fields:
            water.extend(frame.velocity.reshape(-1, *self.lattice.shape))
        snapshot = snapshot_of(frame.time, self._bed(frame.bed), *map(self.thinned, water))
        snapshot = with_soil(snapshot, fields, lambda name: self.thinned(fields[name].read()))
        tracers = (self.thinned(frame.tracers[name]) for name in self.dyes.names)
        return self._tinted(self._dyed(replace(snapshot, bodies=bodies), tracers), frame)

    def _tinted(self, snapshot: Snapshot, frame: Frame) -> Snapshot:
        tint = frame._tint()
        if tint is None:
            return snapshot
        return replace(snapshot, tint=self.thinned(tint.reshape(-1, self.lattice.shape[-1], 4)))

    def _other_field(self, name: str) -> Floats:
        return self.thinned(self._fields[name].read())
