"""Bodies as a VTKHDF series of triangle meshes, which grows by frames."""

from collections.abc import Callable, Sequence
from typing import Any

import h5py
import numpy as np
from numpy.typing import ArrayLike, NDArray

from thalweg.checks import Doubles, Mask
from thalweg.io import body_store
from thalweg.io.frame_store import label

#: Points about a body's centre, and triangles.
Surface = tuple[Doubles, NDArray[Any]]

_TOPOLOGIES = ("Vertices", "Lines", "Polygons", "Strips")
_POINT_OFFSETS = ("PointOffsets", "PointDataOffsets/body", "PointDataOffsets/velocity")
_SHORT_CHUNK, _LONG_CHUNK = 64, 1024
#: Frames are placed together until they have this many points.
_BATCH_POINTS = 1 << 17


def append_meshes(
    root: h5py.Group,
    times: Doubles,
    states: Doubles,
    before: Doubles | None,
    surfaces: Sequence[Surface],
    check: Callable[[], None],
) -> None:
    """`before` is the bodies' states in the last frame that `root` has, if it has any.

    `check` raises if a write has failed.
    """
    if before is None:
        label(root, {"Type": "PolyData"})
        root.attrs["Version"] = [2, 2]
    if not len(times):
        return
    present = states[..., body_store.HAS_LEFT] == 0
    sizes = np.array([len(points) for points, _ in surfaces])
    # A frame with the same bodies as the last shares its list of triangles.
    is_new = np.append(
        before is None or (present[0] != (before[:, body_store.HAS_LEFT] == 0)).any(),
        (present[1:] != present[:-1]).any(axis=1),
    )
    for cast in present[is_new]:
        _append_triangles(root, cast, sizes, surfaces)
    lengths = root["Polygons/NumberOfConnectivityIds"][...]
    parts = len(lengths) - 1 - is_new.sum() + np.cumsum(is_new)
    offsets = np.zeros((len(times), len(_TOPOLOGIES)), np.int64)
    offsets[:, _TOPOLOGIES.index("Polygons")] = (np.cumsum(lengths) - lengths)[parts]
    counts = present @ sizes
    starts = len(root.get("Points", ())) + np.cumsum(counts) - counts
    steps = root.require_group("Steps")
    _append(steps, "Values", times, "f8")
    for name, values in {
        "NumberOfParts": np.ones(len(times)),
        "PartOffsets": parts,
        "ConnectivityIdOffsets": offsets,
        "CellOffsets": offsets // 3,
        **dict.fromkeys(_POINT_OFFSETS, starts),
    }.items():
        _append(steps, name, values)
    steps.attrs.modify("NSteps", len(steps["Values"]))

    owners = np.repeat(np.arange(len(surfaces)), sizes)
    points = np.concatenate([points for points, _ in surfaces])
    batch = max(_BATCH_POINTS // len(points), 1)
    for first in range(0, len(times), batch):
        frames, shown = np.nonzero(present[first : first + batch, owners])
        rows = states[first + frames, owners[shown]]
        arms = np.einsum("nk,nkj->nj", points[shown], rows[:, body_store.AXES].reshape(-1, 3, 3))
        velocities = rows[:, body_store.VELOCITY] + np.cross(rows[:, body_store.SPIN], arms)
        _append(root, "Points", rows[:, body_store.POSITION] + arms, "f8", _LONG_CHUNK)
        _append(root, "PointData/body", owners[shown], "i4", _LONG_CHUNK)
        _append(root, "PointData/velocity", velocities, "f4", _LONG_CHUNK)
        check()


def _append_triangles(
    root: h5py.Group, cast: Mask, sizes: NDArray[Any], surfaces: Sequence[Surface]
) -> None:
    none = np.zeros(0, np.int64)
    firsts = np.cumsum(cast * sizes) - sizes
    own = [surfaces[k][1].ravel() + firsts[k] for k in np.flatnonzero(cast).tolist()]
    _append(root, "NumberOfPoints", [cast @ sizes])
    for name in _TOPOLOGIES:
        corners = np.concatenate([none, *own]) if name == "Polygons" else none
        chunk = _LONG_CHUNK if name == "Polygons" else _SHORT_CHUNK
        _append(root, f"{name}/NumberOfConnectivityIds", [len(corners)])
        _append(root, f"{name}/NumberOfCells", [len(corners) // 3])
        _append(root, f"{name}/Connectivity", corners, chunk=chunk)
        _append(root, f"{name}/Offsets", np.arange(0, len(corners) + 1, 3), chunk=chunk)


def _append(
    group: h5py.Group, name: str, values: ArrayLike, dtype: str = "i8", chunk: int = _SHORT_CHUNK
) -> None:
    rows = np.asarray(values, dtype)
    if name not in group:
        row = rows.shape[1:]
        group.create_dataset(name, (0, *row), dtype, maxshape=(None, *row), chunks=(chunk, *row))
    stored = group[name]
    first = len(stored)
    stored.resize(first + len(rows), axis=0)
    stored[first:] = rows
