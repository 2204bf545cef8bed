"""The voxels, springs and boundaries of `VoxelWater`, checked and handed to the core."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from thalweg import _core, checks
from thalweg.checks import Doubles, Mask
from thalweg.models.placing.boundaries import CheckedBoundaries, rules_of
from thalweg.models.placing.placement import Placement
from thalweg.models.voxels.frame import FULL, LAVA_BIT, SOLID_BIT, Bytes
from thalweg.models.voxels.space import VoxelSpace
from thalweg.scene.block import Block
from thalweg.scene.boundaries import Outflow, Wall
from thalweg.scene.forcing import Forcing, Source
from thalweg.scene.series import Series
from thalweg.scene.voxels import (
    LAVA,
    WATER,
    Drain,
    Spring,
    as_liquid,
    require_shape,
    voxels_of,
    whole_numbers,
)

#: The edges in the core's order, each with its cells.
_EDGES: dict[str, Any] = {
    "east": np.s_[:, -1],
    "west": np.s_[:, 0],
    "north": np.s_[-1],
    "south": np.s_[0],
}


def as_fill(name: str, value: Any) -> Bytes:
    if isinstance(value, bool) or getattr(value, "dtype", None) == np.bool_:
        raise TypeError(f"{name} is from 0 to {FULL}, not True or False; multiply it by {FULL}")
    return whole_numbers(name, value, FULL, f"it must be a whole number from 0 to {FULL}")


def as_amount(name: str, value: Any) -> int:
    checks.number(name, value)
    return int(as_fill(name, value))


def as_ticks(name: str, value: Any, *, least: int) -> int:
    if not checks.number(name, value, least=least).is_integer():
        raise ValueError(f"{name} must be a whole number of ticks, not {value}")
    return int(value)


@dataclass(frozen=True)
class VoxelRules:
    rule: str
    evaporation: bool
    seed: int
    splash_threshold: int

    @classmethod
    def checked(cls, rule: Any, evaporation: Any, seed: Any, splash_threshold: Any) -> Self:
        return cls(
            checks.choice("rule", rule, ("pressure", "classic")),
            checks.flag("evaporation", evaporation),
            checks.seed(seed),
            as_amount("splash_threshold", splash_threshold),
        )

    def core(self, fill: Bytes, tags: Bytes) -> _core.VoxelWater:
        return _core.VoxelWater(
            fill, tags, self.rule == "pressure", self.evaporation, self.seed, self.splash_threshold
        )


def initial_voxels(solid: Mask, fill: Any, liquid: Any) -> tuple[Bytes, Bytes]:
    """The fill and the tag of each voxel."""
    held = as_fill("fill", fill)
    if held.ndim == 0:
        held = ~solid * held
    require_shape("fill", held, solid.shape)
    wet = held > 0
    cure = "that voxel is solid; pass np.where(solid, 0, fill)"
    checks.refuse("fill", np.asarray(held), wet & solid, cure)
    if np.ndim(liquid) == 0:
        return held, solid * SOLID_BIT | (wet & (as_liquid(liquid) == LAVA)) * LAVA_BIT
    cure = "it must be tw.WATER or tw.LAVA"
    kinds = whole_numbers("liquid", liquid, LAVA, cure)
    require_shape("liquid", kinds, solid.shape)
    checks.refuse("liquid", np.asarray(kinds), wet & (kinds == 0), f"where there is fill, {cure}")
    return held, solid * SOLID_BIT | (wet & (kinds == LAVA)) * LAVA_BIT


def place_spring(forcing: Forcing, space: VoxelSpace, placement: Placement) -> _core.Spring:
    match forcing:
        case Spring(units_per_tick=strength, liquid=liquid):
            scale = 1.0
        case Drain(units_per_tick=strength):
            scale, liquid = -1.0, WATER
        case Source(m3_per_s=strength):
            scale, liquid = FULL / math.prod(space.spacing), WATER
        case _:
            raise TypeError(
                f"voxels cannot apply {forcing!r}; they take tw.Spring, tw.Drain and tw.Source"
            )
    rates = np.array(strength.values if isinstance(strength, Series) else [strength])
    if rates.ndim != 1:
        raise ValueError(
            f"on voxels, {type(forcing).__name__}'s rate is a total, not a map; to share it, pass "
            "weights as where="
        )
    schedule = placement.schedule(forcing, strength)
    return _core.Spring(schedule, rates * scale, liquid, *mouths_of(forcing, space, placement))


def mouths_of(
    forcing: Forcing, space: VoxelSpace, placement: Placement
) -> tuple[NDArray[np.int64], Doubles]:
    """The voxels of a spring, as the core names them, and their weights."""
    where, name = forcing.where, f"{type(forcing).__name__}'s where"
    if isinstance(where, Block):
        voxels = voxels_of(name, where, space.shape)
        return voxels, np.ones(len(voxels))
    if isinstance(where, np.ndarray) and where.ndim > 2:
        require_shape(name, where, space.shape)
        checks.refuse(name, where, ~(where >= 0), "a weight must be 0 or more")
        if not where.any():
            raise ValueError(f"{name} picks no voxel")
        return np.flatnonzero(where), where[where > 0].astype(np.float64)
    weights = placement.weights(forcing)
    weights = np.ones(space.shape[1:]) if weights is None else weights
    return -1 - np.flatnonzero(weights), weights[weights > 0]


def place_gates(boundaries: CheckedBoundaries, placement: Placement) -> list[_core.Gate]:
    rows, columns = placement.terrain.shape
    starts = dict(zip(_EDGES, (0, rows, 2 * rows, 2 * rows + columns), strict=True))
    gates = []
    for boundary, sides in rules_of(boundaries, 2):
        is_open = isinstance(boundary, Outflow) and boundary.slope is None
        if not is_open and not isinstance(boundary, Wall):
            raise ValueError(f"the edges of voxels are tw.Wall() or tw.Outflow(), not {boundary!r}")
        if is_open and sides == ("nodata",):
            raise ValueError("voxels have no 'nodata' side: cells with no elevation become rock")
        weights = placement.weights(boundary)
        covered = np.ones((rows, columns)) if weights is None else weights
        faces = [
            starts[side] + int(along)
            for side in sides
            if side in _EDGES
            for along in np.flatnonzero(covered[_EDGES[side]])
        ]
        if weights is not None and not faces:
            raise ValueError(f"{boundary!r} touches no edge; its where= must cover cells along one")
        gates.append(_core.Gate(placement.schedule(boundary, None), is_open, faces))
    return gates
