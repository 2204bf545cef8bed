"""Reads the frames of a run file, one at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.io import body_store
from thalweg.io.atomic_file import Stamp
from thalweg.io.paths import PathLike, require_file
from thalweg.io.run_file import RunFileError, read_run
from thalweg.io.self_contained import read_numbers
from thalweg.io.variables import Quantity


def _rising(name: str, values: NDArray[Any]) -> Doubles:
    is_axis = values.ndim == 1 and values.size and np.isfinite(values).all()
    if not is_axis or (values[1:] < values[:-1]).any():
        raise ValueError(f"{name} is not a list of rising numbers")
    return values.astype(np.float64)


def _quantity(name: str, variable: Any) -> Quantity:
    texts = variable.attrs.get("long_name", name), variable.attrs.get("units", "1")
    return Quantity(*(text.decode() if isinstance(text, bytes) else str(text) for text in texts))


class RunFrames:
    """The frames that a file held when this was made. The file is open only during a read."""

    def __init__(self, path: PathLike) -> None:
        self.path = require_file(path).resolve()
        self._vetted: set[Stamp] = set()
        with read_run(self.path, self._vetted) as file:
            # A tracer may be named z, and then has more axes than one.
            axes = ["x", *(name for name in "yz" if name in file and file[name].ndim == 1)]
            self.times, *centres = (_rising(n, read_numbers(file, n)) for n in ("time", *axes))
            #: In the order x, y, z.
            self.spacing = tuple(map(float, file["VTKHDF"].attrs["Spacing"][: len(centres)]))
            if not all(0 < size < np.inf for size in self.spacing):
                raise ValueError(f"its cells have the size {self.spacing}")
            self.corner = tuple(
                float(axis[0] - size / 2) for axis, size in zip(centres, self.spacing, strict=True)
            )
            self.shape = tuple(len(axis) for axis in reversed(centres))
            #: The names that ParaView lists.
            self.shown: list[str] = sorted(file["VTKHDF/PointData"])
            self.fields = {name: _quantity(name, file[name]) for name in self.shown if name in file}
            #: The fields that are stored once, with no time axis.
            self.steady = {name for name in self.fields if file[name].ndim == len(self.shape)}

    def index_at(self, time: float) -> int:
        """The last frame at or before `time`."""
        return max(int(np.searchsorted(self.times, time, side="right")) - 1, 0)

    def read(self, index: int, *names: str, stride: int = 1) -> list[NDArray[Any]]:
        """Fields of one frame, in every `stride`th row and column."""
        thin = (slice(None, None, stride),) * len(self.shape)
        with read_run(self.path, self._vetted) as file:
            maps = [
                read_numbers(file, name, index if file[name].ndim > len(thin) else None)
                for name in names
            ]
        if any(values.shape != self.shape for values in maps):
            raise RunFileError(f"{self.path} now holds another run; open it again")
        return [values[thin] for values in maps]

    def read_bodies(self, index: int) -> Doubles:
        """A row for each body in one frame."""
        with read_run(self.path, self._vetted) as file:
            if body_store.STATES not in file or index >= len(file[body_store.STATES]):
                return np.zeros((0, body_store.WIDTH))
            return read_numbers(file, body_store.STATES, index).reshape(-1, body_store.WIDTH)
