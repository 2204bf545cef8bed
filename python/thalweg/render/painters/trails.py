"""The top-down map of the trails that moving things leave on the water."""

import math

import numpy as np

from thalweg import _core
from thalweg.checks import Doubles
from thalweg.render.painters.patterns import Bytes, as_bytes

_SIDE = 384
_FAINTEST = 0.02


class Trails:
    def __init__(self, scene_size: tuple[float, float]) -> None:
        self._map = np.zeros((_SIDE, _SIDE), np.float32)
        self._cells_a_unit = _SIDE / np.array(scene_size)
        #: The highest value on the map.
        self._freshest = 0.0

    @property
    def is_blank(self) -> bool:
        return self._freshest < _FAINTEST

    def stamp(self, start: Doubles, end: Doubles, radius: float) -> None:
        cells = self._cells_a_unit
        radii = np.maximum(radius * cells, 2)
        _core.stamp_trail(self._map, start[:2] * cells, end[:2] * cells, radii)
        self._freshest = 1

    def fade(self, lifetimes: float) -> None:
        if not self.is_blank:
            left = math.exp(-lifetimes)
            self._freshest *= left
            # Old trails end at 0, before they become denormal numbers, which are slow.
            self._map *= left * (self._map > _FAINTEST / 4) * (not self.is_blank)

    def texture(self) -> Bytes:
        """The trails' strength and its two slopes."""
        north, east = np.gradient(self._map)
        return as_bytes(self._map, 0.502 + 2 * east, 0.502 + 2 * north, self._map)
