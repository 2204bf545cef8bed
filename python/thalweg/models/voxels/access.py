"""Reading and editing the voxels of `VoxelWater` between ticks."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg import _core
from thalweg.checks import Mask, read_only
from thalweg.models.voxels import frame as voxel_frame
from thalweg.models.voxels.frame import FULL, Bytes, Splashes, VoxelBudget
from thalweg.models.voxels.inputs import as_amount
from thalweg.models.voxels.space import VoxelSpace
from thalweg.scene.voxels import WATER, Liquid, as_liquid, voxels_of


class VoxelAccess(ABC):
    _space: VoxelSpace

    @abstractmethod
    def _locked(self) -> AbstractContextManager[_core.VoxelWater]: ...

    def pour(self, where: Any, amount: int = FULL, liquid: Liquid = WATER) -> None:
        """Adds `amount` units, or what fits, to each open voxel of a mask or `np.s_[z, y, x]`.

        A voxel that holds the other liquid becomes stone.
        """
        units, kind = as_amount("amount", amount), as_liquid(liquid)
        with self._locked() as core:
            core.pour(voxels_of("where", where, self.shape), units, kind)

    def dig(self, where: Any) -> None:
        """Takes the rock out of the voxels of a mask or `np.s_[z, y, x]`."""
        with self._locked() as core:
            core.dig(voxels_of("where", where, self.shape))

    def build(self, where: Any) -> None:
        """Makes the voxels of a mask or `np.s_[z, y, x]` solid.

        Their liquid moves to the voxels beside them; what does not fit is booked as `buried`.
        """
        with self._locked() as core:
            core.build(voxels_of("where", where, self.shape))

    def _read(self) -> tuple[Bytes, Bytes]:
        with self._locked() as core:
            return core.read()

    @property
    def fill(self) -> Bytes:
        """From 0 to 255, as `[z, y, x]` uint8."""
        return read_only(self._read()[0])

    @property
    def solid(self) -> Mask:
        """True in rock."""
        return voxel_frame.solid_of(self._read()[1])

    @property
    def liquid(self) -> Bytes:
        """`tw.WATER` or `tw.LAVA`, and 0 where there is neither."""
        return voxel_frame.liquid_of(*self._read())

    @property
    def flow(self) -> NDArray[np.int8]:
        """`[3, z, y, x]`: the x, y and z of the way that liquid has just come in, or 0."""
        return voxel_frame.flow_of(self._read()[1])

    @property
    def splashes(self) -> Splashes:
        """A record of each move over the threshold in the last tick.

        Each has `x`, `y` and `z`, the indices of the voxel that it reached; `liquid`; and `amount`.
        """
        with self._locked() as core:
            return voxel_frame.as_splashes(core.splashes().T)

    @property
    def budget(self) -> VoxelBudget:
        """Where the liquid came from and went, in whole units."""
        with self._locked() as core:
            return VoxelBudget._from_sums(core.stored(), core.accounts())

    @property
    def awake_chunks(self) -> int:
        """How many chunks of 16³ voxels the next tick will visit; 0 once all has settled."""
        with self._locked() as core:
            return core.awake_chunks()

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of voxels: `(nz, ny, nx)`."""
        return self._space.shape
