"""Reads the frames of a run file, one at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg.io.paths import PathLike, require_file
from thalweg.io.run_file import RunFileError, read_run
from thalweg.io.variables import QUANTITIES


class RunFrames:
    """The frames that a file held when this was made. The file is open only during a read."""

    def __init__(self, path: PathLike) -> None:
        self.path = require_file(path).resolve()
        with read_run(self.path) as file:
            centres = [file[name][...] for name in "xyz" if name in file]
            self.times: NDArray[np.float64] = file["time"][...]
            #: In the order x, y, z.
            self.spacing = tuple(map(float, file["VTKHDF"].attrs["Spacing"][: len(centres)]))
            self.corner = tuple(
                float(axis[0] - size / 2) for axis, size in zip(centres, self.spacing, strict=True)
            )
            self.shape = tuple(len(axis) for axis in reversed(centres))
            self.fields = [name for name in QUANTITIES if name in file]
            #: The fields that are stored once, with no time axis.
            self.steady = {name for name in self.fields if file[name].ndim == len(self.shape)}

    def index_at(self, time: float) -> int:
        """The last frame at or before `time`."""
        return max(int(np.searchsorted(self.times, time, side="right")) - 1, 0)

    def read(self, index: int, *names: str, stride: int = 1) -> list[NDArray[Any]]:
        """Fields of one frame, in every `stride`th row and column."""
        thin = (slice(None, None, stride),) * len(self.shape)
        with read_run(self.path) as file:
            stored = [file[name] for name in names]
            maps = [each[index] if each.ndim > len(thin) else each[...] for each in stored]
        if any(values.shape != self.shape for values in maps):
            raise RunFileError(f"{self.path} now holds another run; open it again")
        return [values[thin] for values in maps]
