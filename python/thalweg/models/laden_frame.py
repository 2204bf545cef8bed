"""A snapshot of shallow water, with the things in it."""

from dataclasses import dataclass

from thalweg.checks import Floats
from thalweg.models.frame import WaterFrame
from thalweg.models.tracers import Tracers


@dataclass(frozen=True, eq=False, repr=False)
class LadenFrame(WaterFrame):
    """It also has the model's `tracers`."""

    tracers: Tracers

    def _stored_fields(self) -> dict[str, Floats]:
        return super()._stored_fields() | dict(self.tracers)
