"""What happens where the domain ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from thalweg import checks
from thalweg.scene.action import Action, Carrier, Strength, strength
from thalweg.scene.spec import Site, Spec


class Boundary(Action):
    """Every boundary but `Periodic` takes `where=`, `start=` and `duration=`.

    Those that let water in also take `tracers=`, its concentrations by name.
    """


#: One kind for every side, or a kind for each; a list stands for a kind, later entries winning.
Boundaries = Boundary | Sequence[Boundary] | Mapping[str, Boundary | Sequence[Boundary]]


@dataclass(frozen=True, eq=False, repr=False)
class Wall(Boundary):
    """Nothing passes, and waves reflect."""

    def _spec(self, on: Site) -> Spec:
        return Spec("wall", np.zeros((1, 1, 1, 1)))


@dataclass(frozen=True, eq=False, repr=False)
class Periodic(Boundary):
    """What leaves by one edge comes back by the opposite one."""

    def __post_init__(self) -> None:
        if any(value is not None for value in self._arguments().values()):
            raise ValueError("Periodic joins whole edges for good: drop where, start and duration")


@dataclass(frozen=True, eq=False, repr=False)
class Absorbing(Boundary, Carrier):
    """The open sea: waves leave, and the water outside stays as the edge cells began."""

    def _spec(self, on: Site) -> Spec:
        return Spec("absorbing", np.zeros((1, 1, 1, 1)))


@dataclass(frozen=True, eq=False, repr=False)
class Outflow(Boundary):
    """The ground falls away: water runs off, and none comes in.

    With `slope` (m/m) it leaves at Manning's normal depth for a channel that goes on at that slope.
    """

    slope: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.slope is not None:
            self._set(slope=checks.positive("slope", self.slope))

    def _spec(self, on: Site) -> Spec:
        return Spec("outflow", np.full((1, 1, 1, 1), self.slope or 0.0))


@dataclass(frozen=True, eq=False, repr=False)
class Level(Boundary, Carrier):
    """The surface is held at `value`, an elevation in metres, such as a tide. Waves reflect."""

    value: Strength = strength("m")

    def _spec(self, on: Site) -> Spec:
        return Spec("level", on.values(self, "value"), self.value, holds=True)


@dataclass(frozen=True, eq=False, repr=False)
class Wave(Boundary, Carrier):
    """A wave comes in with the surface at `level`, an elevation in metres, and reflections leave.

    It runs on to water that is as the edge cells began.
    """

    level: Strength = strength("m")

    def _spec(self, on: Site) -> Spec:
        return Spec("wave", on.values(self, "level"), self.level, holds=True)


@dataclass(frozen=True, eq=False, repr=False)
class Discharge(Boundary, Carrier):
    """An exact inflow, in m³/s (m²/s in 1-D), spread evenly along the side or over `where`."""

    m3_per_s: Strength = strength("m3/s", least=0)

    def _spec(self, on: Site) -> Spec:
        values = on.values(self, "m3_per_s")
        if values[0].size > 1:
            raise ValueError("Discharge is a total, not a map; to share it, pass a map as where=")
        return Spec("discharge", values, self.m3_per_s)
