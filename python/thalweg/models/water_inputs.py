"""The shallow-water solver's settings, and the checks on water that depend on them."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from thalweg import _core, checks
from thalweg.checks import Doubles
from thalweg.scene.dates import as_duration
from thalweg.scene.terrain import Terrain


def as_cfl(cfl: Any) -> float:
    if checks.positive("cfl", cfl) > 1:
        raise ValueError(f"cfl must be at most 1 for the scheme to be stable, not {cfl}")
    return float(cfl)


def as_max_step(max_step: Any) -> float | None:
    unlimited = max_step is None or (checks.is_number(max_step) and max_step == math.inf)
    return None if unlimited else as_duration("max_step", max_step)


def as_manning(value: Any, terrain: Terrain) -> Doubles:
    manning = terrain._as_map("manning", value, least=0)
    checks.refuse("manning", manning, manning > 100, "n is near 0.03 for a river; is this 1/n?")
    return manning


@dataclass(frozen=True)
class Settings:
    scheme: str
    dtype: str
    gravity: float
    cfl: float
    max_step: float | None

    @classmethod
    def checked(cls, scheme: Any, dtype: Any, gravity: Any, cfl: Any, max_step: Any) -> Self:
        try:
            precision = np.dtype(dtype).name
        except TypeError:
            precision = dtype
        return cls(
            checks.choice("scheme", scheme, ("auto", "staggered", "muscl", "cir")),
            checks.choice("dtype", precision, ("float64", "float32")),
            checks.positive("gravity", gravity),
            as_cfl(cfl),
            as_max_step(max_step),
        )

    def for_core(self) -> tuple[bool, float, float, float]:
        return self.dtype == "float32", self.gravity, self.cfl, self.max_step or math.inf

    def require_conservation(self, things: str) -> None:
        if self.scheme == "cir":
            raise ValueError(
                f'scheme="cir" does not keep volume, so it cannot carry {things}; use "auto", '
                '"staggered" or "muscl"'
            )

    def as_depth(self, name: str, depth: Doubles) -> Doubles:
        if self.scheme == "cir":
            cure = 'scheme="cir" cannot have a dry cell; use "auto", "staggered" or "muscl"'
            checks.refuse(name, depth, depth <= _core.dry_depth, cure)
        return checks.plausible(name, depth)

    def as_velocity(self, velocity: Any, terrain: Terrain) -> tuple[Doubles, Doubles]:
        if len(terrain.shape) == 1:
            parts = [velocity, 0]
        elif checks.is_number(velocity) and velocity == 0:
            parts = [0, 0]
        elif isinstance(velocity, tuple) and len(velocity) == 2:
            parts = list(velocity)
        else:
            vectors = checks.array("velocity", terrain._own(velocity))
            if vectors.shape not in ((2,), (2, *terrain.shape)):
                given = f"of shape {vectors.shape}" if vectors.ndim else f"the number {velocity}"
                raise ValueError(
                    f"on a 2-D terrain, velocity must be (u, v) or a map of shape "
                    f"{(2, *terrain.shape)}, not {given}"
                )
            parts = list(vectors)
        u, v = (checks.plausible("velocity", terrain._as_map("velocity", part)) for part in parts)
        return u, v
