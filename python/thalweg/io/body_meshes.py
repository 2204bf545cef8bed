"""A run's bodies as a VTKHDF series of meshes, in a file beside the run file and made from it."""

import errno
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.io import body_store
from thalweg.io.frame_store import label
from thalweg.io.run_file import DAMAGE, read_run
from thalweg.io.self_contained import read_numbers

#: Points about a body's centre, and triangles.
Surface = tuple[Doubles, NDArray[Any]]

_MARK = "thalweg_bodies"
_TOPOLOGIES = ("Vertices", "Lines", "Polygons", "Strips")


def _sibling_of(run: Path) -> Path:
    return run.with_name(f"{run.stem}.bodies.vtkhdf")


def _is_ours(path: Path) -> bool:
    if path.is_file():
        with suppress(*DAMAGE), path.open("rb") as raw, h5py.File(raw, "r") as file:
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


def write_meshes(run: Path, surfaces: Sequence[Surface]) -> None:
    with read_run(run) as file:
        times = read_numbers(file, "time")
        states = np.full((len(times), len(surfaces), body_store.WIDTH), np.nan)
        if body_store.STATES in file:
            stored = file[body_store.STATES]
            known = tuple(map(slice, np.minimum(states.shape, stored.shape)))
            states[known] = stored[known]
    path = _sibling_of(run)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with h5py.File(draft, "w") as file:
            file.attrs[_MARK] = 1
            # As in the run file, a lone frame is listed twice.
            frames = np.minimum(np.arange(max(len(times), 2)), len(times) - 1)
            _write_series(file.create_group("VTKHDF"), times[frames], states[frames], surfaces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_series(
    root: h5py.Group, times: Doubles, states: Doubles, surfaces: Sequence[Surface]
) -> None:
    label(root, {"Type": "PolyData"})
    root.attrs["Version"] = [2, 2]
    present = states[..., body_store.HAS_LEFT] == 0
    # Frames with the same bodies in them share one list of triangles.
    casts, cast_of = np.unique(present, axis=0, return_inverse=True)
    sizes = np.array([len(points) for points, _ in surfaces])
    _write_triangles(root, casts, cast_of.ravel(), sizes, surfaces)

    counts = present @ sizes
    starts = np.cumsum(counts) - counts
    steps = root["Steps"]
    steps.attrs["NSteps"] = len(times)
    steps["Values"], steps["NumberOfParts"] = times, np.ones(len(times), np.int64)
    for name in ("PointOffsets", "PointDataOffsets/body", "PointDataOffsets/velocity"):
        steps[name] = starts
    places = root.create_dataset("Points", (counts.sum(), 3), "f8")
    numbers = root.create_dataset("PointData/body", (counts.sum(),), "i4")
    velocities = root.create_dataset("PointData/velocity", (counts.sum(), 3), "f4")
    owners = np.repeat(np.arange(len(surfaces)), sizes)
    points = np.concatenate([points for points, _ in surfaces])
    for start, count, table, here in zip(starts, counts, states, present, strict=True):
        shown, part = here[owners], slice(start, start + count)
        rows = table[owners[shown]]
        arms = np.einsum("nk,nkj->nj", points[shown], rows[:, body_store.AXES].reshape(-1, 3, 3))
        places[part], numbers[part] = rows[:, body_store.POSITION] + arms, owners[shown]
        velocities[part] = rows[:, body_store.VELOCITY] + np.cross(rows[:, body_store.SPIN], arms)


def _write_triangles(
    root: h5py.Group,
    casts: NDArray[np.bool_],
    cast_of: NDArray[Any],
    sizes: NDArray[Any],
    surfaces: Sequence[Surface],
) -> None:
    none = np.zeros(0, np.int64)
    root["NumberOfPoints"] = casts @ sizes
    lists = []
    for cast in casts:
        firsts = np.cumsum(cast * sizes) - sizes
        own = [surfaces[k][1].ravel() + firsts[k] for k in np.flatnonzero(cast).tolist()]
        lists.append(np.concatenate([none, *own]))
    offsets = np.zeros((len(cast_of), len(_TOPOLOGIES)), np.int64)
    for column, name in enumerate(_TOPOLOGIES):
        corners = lists if name == "Polygons" else [none] * len(casts)
        counts = np.array([len(each) for each in corners])
        root[f"{name}/NumberOfConnectivityIds"], root[f"{name}/NumberOfCells"] = counts, counts // 3
        root[f"{name}/Connectivity"] = np.concatenate(corners)
        root[f"{name}/Offsets"] = np.concatenate([np.arange(0, n + 1, 3) for n in counts])
        offsets[:, column] = (np.cumsum(counts) - counts)[cast_of]
    root["Steps/PartOffsets"] = cast_of
    root["Steps/ConnectivityIdOffsets"], root["Steps/CellOffsets"] = offsets, offsets // 3
