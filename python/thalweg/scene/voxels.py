"""The liquids of a world of voxels, places in it, and its springs and drains."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import checks
from thalweg.checks import Mask
from thalweg.scene.action import Strength, strength
from thalweg.scene.block import Block, is_slicing
from thalweg.scene.forcing import Forcing

Shape = tuple[int, ...]


class Liquid(IntEnum):
    """What a voxel holds. In an array of liquids, 0 is none."""

    WATER = 1
    LAVA = 2

    def __repr__(self) -> str:
        return self.name


WATER, LAVA = Liquid.WATER, Liquid.LAVA


def as_liquid(value: Any) -> Liquid:
    if not checks.is_number(value) or value not in (WATER, LAVA):
        raise ValueError(f"liquid must be tw.WATER or tw.LAVA, not {checks.brief(value)}")
    return Liquid(int(value))


def require_shape(name: str, values: NDArray[Any], shape: Shape) -> None:
    if values.shape != shape:
        flipped = "; arrays are [z, y, x], so transpose it" * (values.shape == shape[::-1])
        raise ValueError(f"{name} has shape {values.shape}, but the world has {shape}{flipped}")


def whole_numbers(name: str, value: Any, most: int, cure: str) -> NDArray[np.uint8]:
    """A copy in C order. Integers never pass through floats, which would take 8 bytes a voxel."""
    is_plain = type(value) is np.ndarray and value.dtype.kind in "biu"
    values = value if is_plain else checks.array(name, value)
    if not is_plain:
        checks.refuse(name, values, values != np.floor(values), cure)
    if values.size and (values.min() < 0 or values.max() > most):
        checks.refuse(name, values, (values < 0) | (values > most), cure)
    return np.array(values, np.uint8, order="C")


def as_mask(name: str, value: Any) -> Mask:
    return whole_numbers(name, value, 1, "a mask holds only True and False").view(np.bool_)


def voxels_of(name: str, where: Any, shape: Shape) -> NDArray[np.int64]:
    """The flat indices of the voxels that a mask or slices pick."""
    if is_slicing(where) or isinstance(where, tuple) or checks.is_number(where):
        along = Block.of(name, where).indices(name, shape)
        return np.ravel(np.ravel_multi_index(np.ix_(*along), shape))
    if not isinstance(where, list) and not hasattr(where, "__array__"):
        raise TypeError(f"{name} must be a mask or np.s_[z, y, x], not {checks.brief(where)}")
    if np.ndim(where) != 3:
        raise ValueError(
            f"{name} has shape {np.shape(where)}; pass a mask of the world's shape, {shape}, or "
            "slices such as np.s_[z, y, x:x + 1]"
        )
    mask = as_mask(name, where)
    require_shape(name, mask, shape)
    return np.flatnonzero(mask)


@dataclass(frozen=True, eq=False, repr=False)
class _VoxelRate(Forcing):
    units_per_tick: Strength = strength("units/tick", least=0)

    def __post_init__(self) -> None:
        where, title = self.where, f"{type(self).__name__}'s where"
        if where is None:
            raise TypeError(f"{title} is missing; pass where=np.s_[z, y, x:x + 1], or a mask")
        if isinstance(where, tuple) and len(where) == 3:
            self._set(where=Block.of(title, where))
        if isinstance(where, np.ndarray) and where.dtype == np.bool_ and where.ndim == 3:
            # The base would keep a mask in 8 bytes a voxel.
            self._set(where=None)
            super().__post_init__()
            self._set(where=checks.read_only(as_mask(title, where)))
        else:
            super().__post_init__()


@dataclass(frozen=True, eq=False, repr=False)
class Spring(_VoxelRate):
    """Liquid for `VoxelWater`, in units of fill a tick, shared over `where`. 255 fill a voxel.

    `where` is `np.s_[z, y, x]` slices, a mask or weights for the voxels; or a region, a point or
    a map, for the top of the ground there. `start` and `duration` are in ticks.
    """

    liquid: Liquid = WATER

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(liquid=as_liquid(self.liquid))


class Drain(_VoxelRate):
    """Takes up to `units_per_tick` from `VoxelWater`, shared over `where` as for a `Spring`."""
