"""The maps of a water model's maxima and arrival time."""

from abc import ABC, abstractmethod

from thalweg import _core
from thalweg.checks import Doubles, Floats, read_only
from thalweg.scene.terrain import Terrain

MAXIMA = ("max_depth", "max_level", "max_speed", "max_depth_speed", "arrival_time")


class MaximaFields(ABC):
    """Each is taken at every step, and needs `maxima=True`."""

    _maxima: bool
    _terrain: Terrain

    @abstractmethod
    def _read(self, field: _core.Field) -> Floats: ...

    def _read_maximum(self, field: _core.Field) -> Floats:
        if not self._maxima:
            raise NotRecordedError("this model records no maxima; make it with maxima=True")
        return self._read(field)

    @property
    def max_depth(self) -> Floats:
        """The greatest depth so far, in metres."""
        return self._read_maximum(_core.Field.max_depth)

    @property
    def max_level(self) -> Doubles:
        """The highest level so far, in metres; the bed's where it has stayed dry."""
        above_bed = self._read_maximum(_core.Field.max_level_above_bed)
        return read_only(self._terrain.elevation + above_bed)

    @property
    def max_speed(self) -> Floats:
        """The greatest speed so far, in m/s."""
        return self._read_maximum(_core.Field.max_speed)

    @property
    def max_depth_speed(self) -> Floats:
        """The greatest depth × speed so far, in m²/s: the usual measure of flood hazard."""
        return self._read_maximum(_core.Field.max_depth_speed)

    @property
    def arrival_time(self) -> Floats:
        """When the depth first rose by `arrival_depth`, in seconds; infinity if it has not."""
        return self._read_maximum(_core.Field.arrival_time)


class NotRecordedError(AttributeError, ValueError):
    """A field that the model was not asked to record."""
