"""Snapshots of the erosion models."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles, Floats, read_only
from thalweg.models.frame import Frame, WaterFrame
from thalweg.scene.terrain import Terrain

#: Linear RGB.
_MUD = (0.36, 0.22, 0.09)


@dataclass(frozen=True, eq=False, repr=False)
class ErosionFrame(Frame):
    """The eroded `terrain`, and the `original_terrain` that it came from."""

    original_terrain: Terrain

    @property
    def change(self) -> Doubles:
        """The bed less the original one, in metres."""
        return read_only(self.bed - self.original_terrain.elevation)

    @property
    def eroded(self) -> Doubles:
        """How far the bed is below the original one, in metres; 0 where it is above."""
        return read_only(np.maximum(self.original_terrain.elevation - self.bed, 0))

    @property
    def deposited(self) -> Doubles:
        """How far the bed is above the original one, in metres; 0 where it is below."""
        return read_only(np.maximum(self.change, 0))

    def _stored_fields(self) -> dict[str, Floats]:
        return {"eroded": self.eroded, "deposited": self.deposited}


@dataclass(frozen=True, eq=False, repr=False)
class DropletFrame(ErosionFrame):
    """Adds the `sea_level`, in metres, if there is one."""

    sea_level: float | None


@dataclass(frozen=True, eq=False, repr=False)
class PipeFrame(WaterFrame, ErosionFrame):
    """Adds the water, and the `sediment` in it, in metres of soil."""

    sediment: Doubles

    def _stored_fields(self) -> dict[str, Floats]:
        water, soil = WaterFrame._stored_fields(self), ErosionFrame._stored_fields(self)
        return water | soil | {"sediment": self.sediment}
