"""A slice through a world of voxels."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from thalweg import checks
from thalweg.models.voxels.frame import FULL, VoxelFrame
from thalweg.plot.fields import _WATER
from thalweg.plot.redraw import new_map

_FIELDS = ("liquid", "fill", "flow", "solid")
#: Air, rock, stone that was lava, water and lava.
_COLOURS = ListedColormap(["#f4f8fb", "#b3a288", "#3f3a44", "#2388cf", "#f0571a"])
#: An upright slice has about this many pixels across, so that a voxel can be drawn part full.
_PIXELS, _MOST_PIXELS_A_VOXEL = 1200, 32


def plot_slice(
    frame: VoxelFrame, field: str | None, ax: Axes | None, indices: dict[str, int | None]
) -> Axes:
    """`indices` has "z", "y" and "x", in that order, of which at most one is not None."""
    field = checks.choice("field", "liquid" if field is None else field, _FIELDS)
    normal, index = _choose_slice(frame, indices)
    across, up = _axes_of(normal)
    left, right, bottom, top = (*frame._space.limits(across), *frame._space.limits(up))
    if ax is None:
        height = float(np.clip(6.6 * (top - bottom) / (right - left) + 0.9, 2.6, 7))
        _, ax = plt.subplots(figsize=(8, height), layout="constrained")
    with new_map(ax):
        _draw_slice(ax, frame, field, normal, index)
    ax.set(xlabel=f"{'xyz'[across]} (m)", ylabel=f"{'xyz'[up]} (m)")
    ax.set_title(f"tick {frame.time:,.0f}, slice {normal} = {index}")
    return ax


def _axes_of(normal: str) -> list[int]:
    return [axis for axis in range(3) if "xyz"[axis] != normal]


def _draw_slice(ax: Axes, frame: VoxelFrame, field: str, normal: str, index: int) -> None:
    space, (across, up) = frame._space, _axes_of(normal)
    pick: Any = (slice(None),) * "zyx".index(normal) + (index,)
    extent = (*space.limits(across), *space.limits(up))
    placing: dict[str, Any] = {"origin": "lower", "extent": extent, "interpolation": "nearest"}
    fill, kinds = frame.fill[pick], frame._rock[pick]
    if field in ("liquid", "flow"):
        kinds = _with_liquid(frame, pick, is_upright=normal != "z")
    ax.imshow(kinds, cmap=_COLOURS, vmin=-0.5, vmax=4.5, **placing)
    if field == "fill":
        image = ax.imshow(np.ma.masked_equal(fill, 0), cmap=_WATER, vmin=0, vmax=FULL, **placing)
        ax.figure.colorbar(image, ax=ax, label="fill", shrink=0.92, pad=0.03)
    if field == "flow":
        u, v = (frame.flow[axis][pick] * space.spacing[axis] for axis in (across, up))
        rows, columns = moving = np.nonzero((u != 0) | (v != 0))
        x, y = space.centres(across)[columns], space.centres(up)[rows]
        ax.quiver(
            x, y, u[moving], v[moving], pivot="middle", scale_units="xy", scale=1.2, width=3e-3
        )


def _with_liquid(frame: VoxelFrame, pick: Any, *, is_upright: bool) -> Any:
    """The slice's colours. Liquid lies on the floor of its voxel or, as it falls, runs down it."""
    fill = frame.fill[pick]
    parts = int(np.clip(_PIXELS // max(fill.shape), 1, _MOST_PIXELS_A_VOXEL)) if is_upright else 1
    marks, spread = FULL * np.arange(parts) / parts, np.s_[:, None, :, None]
    from_middle = np.roll(np.concatenate([marks[::2], marks[1::2][::-1]]), parts // 2)
    needed = np.where(frame.flow[2][pick][spread] < 0, from_middle, marks[:, None, None])
    kinds = np.where(
        fill[spread] > needed, frame.liquid[pick][spread] + 2, frame._rock[pick][spread]
    )
    return kinds.reshape(parts * len(fill), -1)


def _choose_slice(frame: VoxelFrame, indices: dict[str, int | None]) -> tuple[str, int]:
    given = {name: index for name, index in indices.items() if index is not None}
    if len(given) > 1:
        raise ValueError(f"a slice takes one of x, y and z, not {' and '.join(given)}")
    if not given:
        held = frame.fill.sum(axis=(0, 2))
        fullest = np.flatnonzero(held == held.max())
        return "y", int(fullest[len(fullest) // 2])
    ((name, index),) = given.items()
    size = frame.fill.shape["zyx".index(name)]
    if checks.count(name, index, least=-size) >= size:
        raise ValueError(f"{name}={index} is outside the world, which has {size} voxels that way")
    return name, int(index) % size
