"""The bodies in a run file's frames: a row of numbers for each body in each frame."""

from typing import TYPE_CHECKING

import numpy as np

from thalweg.checks import Doubles

if TYPE_CHECKING:
    import h5py

#: The columns of a row.
POSITION, AXES, VELOCITY, SPIN = slice(0, 3), slice(3, 12), slice(12, 15), slice(15, 18)
DISPLACEMENT, HAS_LEFT, WIDTH = 18, 19, 20

STATES = "bodies/states"


def put_states(file: "h5py.File", table: Doubles) -> None:
    """They belong to the last frame. A body that comes later is NaN in the frames before."""
    if STATES not in file:
        file.create_dataset(
            STATES,
            shape=(0, 0, WIDTH),
            maxshape=(None, None, WIDTH),
            chunks=(8, min(len(table), 256), WIDTH),
            dtype="f8",
            fillvalue=np.nan,
        )
    frames, states = len(file["time"]), file[STATES]
    states.resize((frames, len(table), WIDTH))
    states[frames - 1] = table
