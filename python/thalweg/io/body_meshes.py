"""The file of the bodies' meshes, which lies beside a run file and is made from it."""

import errno
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import h5py
import numpy as np

from thalweg.checks import Doubles
from thalweg.io import body_store
from thalweg.io.atomic_file import AtomicFile
from thalweg.io.checkpoint_store import read_identity
from thalweg.io.heap_check import HeapCheckingReader
from thalweg.io.interrupts import uninterrupted
from thalweg.io.mesh_series import Surface, append_meshes
from thalweg.io.run_file import DAMAGE, HDF5_VERSIONS, read_run, times_open
from thalweg.io.self_contained import read_numbers, require_self_contained

_MARK = "thalweg_bodies"
#: The run's checkpoint when the meshes were last brought up to date, and its number of frames.
_SOURCE = "thalweg_source"


def _sibling_of(run: Path) -> Path:
    return run.with_name(f"{run.stem}.bodies.vtkhdf")


def _is_ours(path: Path) -> bool:
    if path.is_file():
        with suppress(*DAMAGE), AtomicFile.for_reading(path) as raw, h5py.File(raw, "r") as file:
            return _MARK in file.attrs
    return False


def require_free_name(run: Path) -> None:
    path = _sibling_of(run)
    if path.exists() and not _is_ours(path):
        why = "the bodies' meshes would replace this file; move it, or choose another name"
        raise FileExistsError(errno.EEXIST, why, str(path))


def meshes_of(run: Path) -> Path | None:
    path = _sibling_of(run)
    return path if _is_ours(path) else None


def remove_meshes(run: Path) -> None:
    """Those of an earlier run of the same name."""
    if path := meshes_of(run):
        path.unlink()


def write_meshes(run: Path, surfaces: Sequence[Surface], identity: str, kept: int) -> None:
    """The run went on from the checkpoint `identity`, and kept that many frames.

    If the meshes are of just those, the later ones are added. Otherwise all are made afresh.
    """
    path = _sibling_of(run)
    # A lone frame is listed twice; and HDF5 would show this process's reader a stale view.
    if kept > 1 and path.is_file() and not path.is_symlink() and times_open(path) == 0:
        with suppress(*DAMAGE), AtomicFile.for_writing(path) as raw:
            if _is_made_from(raw, identity, kept):
                _write_frames(raw, run, surfaces, kept)
                return
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with AtomicFile.for_writing(draft, fresh=True) as raw:
            _write_frames(raw, run, surfaces, 0)
        draft.replace(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, f"{error.strerror}; the run file is whole", str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _source(identity: str, frames: int) -> np.bytes_:
    return np.bytes_(f"{identity} {frames:020}")


def _is_made_from(raw: AtomicFile, identity: str, frames: int) -> bool:
    with uninterrupted(), h5py.File(HeapCheckingReader(raw), "r") as file:
        require_self_contained(file)
        return bool(file.attrs.get(_SOURCE) == _source(identity, frames))


def _write_frames(raw: AtomicFile, run: Path, surfaces: Sequence[Surface], first: int) -> None:
    with read_run(run) as file:
        times = read_numbers(file, "time")
        source = _source(read_identity(file), len(times))
        # The frame before tells whether the same bodies are still there.
        states = _read_states(file, range(max(first - 1, 0), len(times)), len(surfaces))
    if len(times) == 1:  # as in the run file
        times, states = times[[0, 0]], states[[0, 0]]
    before, states = (states[0], states[1:]) if first else (None, states)
    mode = "r+" if first else "w"
    with uninterrupted(), h5py.File(raw, mode, libver=HDF5_VERSIONS, rdcc_nbytes=0) as file:
        file.attrs.modify(_MARK, 1)
        file.attrs.modify(_SOURCE, source)
        root = file.require_group("VTKHDF")
        append_meshes(root, times[first:], states, before, surfaces, raw.check)
    raw.commit()


def _read_states(file: h5py.File, frames: range, bodies: int) -> Doubles:
    states = np.full((len(frames), bodies, body_store.WIDTH), np.nan)
    if body_store.STATES in file and frames.start < len(file[body_store.STATES]):
        stored = file[body_store.STATES][frames.start : frames.stop, :bodies, : body_store.WIDTH]
        states[tuple(map(slice, stored.shape))] = stored
    return states
