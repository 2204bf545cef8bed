"""What one reads from the shallow-water model, and the fields that one may assign."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from thalweg import _core, checks
from thalweg.checks import Doubles, Floats, read_only
from thalweg.models.budget import Budget
from thalweg.models.exclusive import exclusive
from thalweg.models.placing.tracers import as_concentration, as_named, index_of
from thalweg.models.shallow_water.bodies import BodyState, Tracks, body_states, tracks_of
from thalweg.models.shallow_water.frame import LadenFrame, surface_level
from thalweg.models.shallow_water.tracers import TracerBudget, Tracers
from thalweg.models.water_inputs import Settings
from thalweg.models.water_model import WaterModel
from thalweg.scene.bodies import Body
from thalweg.scene.tracers import Tracer


class ShallowWaterFields(WaterModel[_core.ShallowWater, LadenFrame]):
    _settings: Settings
    _tracers: dict[str, Tracer]
    _bodies: tuple[Body, ...]

    def _read(self, field: _core.Field, core: _core.ShallowWater | None = None) -> Floats:
        with self._locked() as own:
            values = (core or own).read(field, self._terrain.shape)
        return read_only(values.astype(self._settings.dtype, copy=False))

    def _read_velocity(self, core: _core.ShallowWater | None = None) -> Floats:
        u = self._read(_core.Field.u, core)
        return u if u.ndim == 1 else read_only(np.stack([u, self._read(_core.Field.v, core)]))

    def _frame_of(self, core: _core.ShallowWater) -> LadenFrame:
        depth = self._read(_core.Field.depth, core)
        velocity = self._read_velocity(core)
        things = self._read_tracers(core), self._read_bodies(core), self._read_displaced(core)
        return LadenFrame(core.time, self._terrain, depth, velocity, *things)

    def _read_displaced(self, core: _core.ShallowWater | None = None) -> Floats | None:
        return self._read(_core.Field.displaced, core) if self._bodies else None

    @property
    def depth(self) -> Floats:
        """In metres. Assigning it keeps the velocity, and the budget books it as an edit."""
        return self._read(_core.Field.depth)

    @depth.setter
    def depth(self, value: ArrayLike) -> None:
        depth = self._settings.as_depth("depth", self._terrain._as_map("depth", value, least=0))
        with self._editing() as core:
            core.set_depth(depth)

    @property
    @exclusive
    def level(self) -> Doubles:
        """The surface's elevation, in metres, through any body; the bed's where it is dry."""
        return surface_level(self.bed, self.depth, self._read_displaced())

    @level.setter
    def level(self, value: ArrayLike) -> None:
        level = self._terrain._as_map("level", value)
        depth = level - self.bed
        # Bodies move until the time of the edit, and the depth is what they leave.
        if self._bodies and (displaced := self._frame(self._edit_time)._displaced) is not None:
            depth -= displaced
        self._settings.as_depth("the depth under this level", np.maximum(depth, 0, out=depth))
        with self._editing() as core:
            core.set_depth(depth)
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
            core.set_velocity(u, v)

    @property
    def speed(self) -> Floats:
        """The velocity's magnitude, in m/s."""
        return self._frame().speed

    @property
    def bed(self) -> Doubles:
        """The bed's elevation, in metres. Assigning it keeps the depth."""
        return self._terrain.elevation

    @bed.setter
    def bed(self, value: ArrayLike) -> None:
        old = self._terrain
        bed = checks.plausible("bed", old._as_map("bed", value))
        if bed.ndim:
            given = checks.array("bed", old._own(value))
            cure = "that cell is outside the domain, which cannot change; keep it NaN"
            checks.refuse("bed", given, ~np.isnan(given) & ~old._inside, cure)
        terrain = old._replace(elevation=np.where(old._inside, bed, np.nan))
        with self._editing() as core:
            core.set_bed(terrain.elevation)
            self._terrain = terrain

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
                core.set_concentration(index, values)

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
    def scheme(self) -> str:
        """The numerical scheme: "muscl" or "cir"."""
        return self._settings.scheme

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
