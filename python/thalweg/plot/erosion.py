"""An eroded landscape: before, after, and what moved."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, Normalize

from thalweg.checks import Floats
from thalweg.models.fields import Field
from thalweg.plot.maps import MapView, draw_profile, figure_size, label_axes
from thalweg.plot.redraw import new_map
from thalweg.scene.slopes import mean_slope
from thalweg.scene.terrain import Terrain

VIEWS = ("before", "after", "before_and_after")
_HEIGHTS = LinearSegmentedColormap.from_list(
    "heights", ["#8fb56c", "#bcc283", "#d6b98a", "#bf9c84", "#ffffff"]
)
_WATER = LinearSegmentedColormap.from_list("lakes", ["#4aa8d4", "#2f83c2", "#1c5390"])


def plot_landscape(frame: Any, view: str, ax: Axes | None) -> Axes:
    """One of `VIEWS`. Of two maps side by side, it returns the second."""
    width, height = figure_size(frame.terrain)
    if view == "before_and_after" and frame.bed.ndim == 2:
        if ax is None:
            size = 1.35 * width, 0.8 * height
            before, after = plt.subplots(1, 2, figsize=size, layout="constrained")[1]
        else:
            with new_map(ax):
                ax.set_axis_off()
                before, after = (ax.inset_axes((left, 0, 0.48, 1)) for left in (0, 0.52))
            ax.set_title("")
        plot_landscape(frame, "before", before)
        plot_landscape(frame, "after", after).set(ylabel="", yticks=[])
        return after  # type: ignore[no-any-return]
    if ax is None:
        _, ax = plt.subplots(figsize=(width, height), layout="constrained")
    original, terrain, depth = frame.original_terrain, frame.terrain, frame.depth
    if view == "before":
        terrain, depth = original, frame._original_depth()
    if frame.bed.ndim == 2:
        with new_map(ax):
            _draw_land(ax, terrain, depth, original, frame._original_depth())
    else:
        draw_profile(ax, terrain, terrain.elevation + depth)
        if view != "before":
            ax.plot(original.x, original.elevation, "--", color="#6f5b3e", linewidth=0.8)
            ax.autoscale(axis="y")
    label_axes(ax, terrain)
    ax.set_title("before" if view == "before" else f"after {frame._elapsed()}")
    return ax


def _draw_land(ax: Axes, terrain: Terrain, depth: Floats, first: Terrain, sea: Floats) -> None:
    """On the scales of the `first` terrain, so that the two maps compare."""
    land = first.elevation[sea == 0] if (sea == 0).any() else first.elevation[first._inside]
    view = MapView(ax, terrain)
    slope = mean_slope(first, float(land.min()))
    shade = view.draw_relief(_HEIGHTS, Normalize(land.min(), land.max()), 1.3 * slope, contrast=1)
    # Water shows once it is deep beside the ground's own roughness, so runoff does not.
    fall = slope * min(terrain._lattice.spacing)
    depth = np.nan_to_num(view.thinned(depth)) / fall
    water = _WATER(np.clip(np.log1p(depth) / 3.5, 0, 1))
    water[..., :3] *= 0.88 + 0.17 * shade[..., None]
    water[..., 3] = np.clip((depth - 0.19) / 0.25, 0, 0.92)
    view.show(np.clip(water, 0, 1))


def draw_ground_field(ax: Axes, terrain: Terrain, name: str, field: Field, values: Floats) -> None:
    view = MapView(ax, terrain)
    shade = view.hillshade()
    values = view.thinned(values)
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    high = float(np.percentile(sizes, 99)) if sizes.size and name != "vegetation" else 1
    norm = CenteredNorm(0, high) if name == "change" else Normalize(0, high)
    image = view.show(values, cmap=field.colormap, norm=norm)
    shadow = np.zeros((*shade.shape, 4))
    shadow[..., 3] = np.where(np.isnan(values), 0, 0.5 * (1 - shade) ** 1.5)
    view.show(shadow)
    view.add_bar(image, field.caption)
