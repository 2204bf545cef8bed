"""A device, and what can go wrong with one."""

from dataclasses import dataclass, field

from thalweg._core import SimulationError


@dataclass(frozen=True)
class Device:
    """An entry of `tw.devices()`, to pass as `device=`.

    It has a `name`, a `kind` ("cuda" or "opencl"), `is_gpu`, and its `memory` in bytes.
    """

    name: str
    kind: str
    is_gpu: bool
    memory: int
    #: Its place among those of its kind, which tells two like cards apart.
    _number: int = field(default=0, repr=False)
    #: Why it cannot run the solver, if it cannot.
    _flaw: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.kind})"


class DeviceError(SimulationError):
    """A device is missing or unfit, a kernel did not compile for it, or it failed in a run."""


class HostOnlyError(ValueError):
    """Something that only the processor runs was given a device."""
