"""A field as a profile, or as a map over shaded relief."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.ticker import FuncFormatter

from thalweg import checks
from thalweg.checks import Floats
from thalweg.models.erosion.frames import ErosionFrame
from thalweg.models.fields import AT_A_POINT, Field
from thalweg.models.frame import Frame
from thalweg.models.shallow_water.frame import LadenFrame
from thalweg.plot import erosion
from thalweg.plot.bodies import draw_bodies
from thalweg.plot.maps import SEA_LINE, MapView, draw_profile, figure_size, label_axes
from thalweg.plot.redraw import new_map

_WATER = LinearSegmentedColormap.from_list(
    "water", ["#bfe9f0", "#62c0e0", "#2388cf", "#15509f", "#0b2357"]
)
_DYE = LinearSegmentedColormap.from_list("dye", ["#bfe4f2", "#d98fc8", "#e0164f", "#4a0426"])
_LAND = LinearSegmentedColormap.from_list("land", ["#c9cfae", "#dcd5b4", "#d9c4a5", "#f4eee4"])
_COLOURS: dict[str, Any] = {"water": _WATER, "dye": _DYE, "": "viridis"}


def plot_field(source: Any, field: str | None, ax: Axes | None) -> Axes:
    """Draws a field of a model or a frame."""
    offered = source._named_fields()
    frame: Any = source if isinstance(source, Frame) else source._frame()
    if isinstance(frame, ErosionFrame):
        field = checks.choice("field", field or "after", [*erosion.VIEWS, *offered])
        if field in erosion.VIEWS:
            return erosion.plot_landscape(frame, field, ax)
    name = checks.choice("field", "depth" if field is None else field, offered)
    chosen, terrain = offered[name], source.terrain
    values = chosen.read()
    if ax is None:
        _, ax = plt.subplots(figsize=figure_size(terrain), layout="constrained")
    if len(terrain.shape) == 1 and field in (None, "level", "bed"):
        draw_profile(ax, terrain, source.level if name != "bed" else None)
    elif len(terrain.shape) == 1:
        ax.plot(terrain.x, values, color=SEA_LINE)
        ax.set_ylabel(chosen.caption)
    elif chosen.wet_by is None:
        with new_map(ax):
            erosion.draw_ground_field(ax, terrain, name, chosen, values)
    else:
        depth = frame.depth if chosen.wet_by == "depth" else offered[chosen.wet_by].read()
        with new_map(ax):
            _draw_map(MapView(ax, terrain), name, chosen, values, depth)
            draw_bodies(ax, frame.bodies if isinstance(frame, LadenFrame) else ())
    label_axes(ax, terrain)
    ax.set_title(
        f"t = {frame._elapsed()}"
        if isinstance(frame, ErosionFrame)
        else f"t = {source.time:,.6g} s"
    )
    return ax


def _draw_map(view: MapView, name: str, field: Field, values: Floats, depth: Floats) -> None:
    depth, values = view.thinned(depth), view.thinned(values)
    view.draw_relief(_LAND, Normalize())
    vectors = None
    if name == "velocity":
        vectors, field, values = values, AT_A_POINT["speed"], np.hypot(values[0], values[1])
    shown = np.isfinite(values) & ((depth > 0) | (name == "bed"))
    norm, opacity = _scale(name, values[shown], depth, shown)
    image = view.show(
        np.ma.masked_where(~shown, values),
        cmap=_COLOURS.get(field.colormap, field.colormap),
        norm=norm,
        alpha=opacity,
        interpolation_stage="rgba",
    )
    bar = view.add_bar(image, field.caption)
    if isinstance(norm, LogNorm):
        bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    if vectors is not None and norm.vmax and np.any(values[shown] > 0):
        _draw_arrows(image.axes, view, np.where(opacity > 0.5, vectors, np.nan))


def _scale(name: str, values: Floats, depth: Floats, shown: Any) -> tuple[Normalize, Floats]:
    """The colour scale, and an opacity that keeps a film of rain from painting the hills."""
    if name == "bed":
        return Normalize(values.min(), values.max()), np.full(depth.shape, 0.6)
    if not values.size:
        return Normalize(0, 1), np.zeros(depth.shape)
    deepest = float(np.nanmax(depth))
    if name == "mean_depth" and (low := float(np.percentile(values, 2))) < deepest / 10:
        return LogNorm(low, deepest), np.full(depth.shape, 0.85)
    film = min(deepest / 300, 0.01)
    opacity = np.nan_to_num(np.clip(np.log(np.maximum(depth, 1e-30) / film) / np.log(6), 0, 1))
    if name in ("depth", "max_depth") and np.median(values) < deepest / 50:
        return LogNorm(film, deepest), opacity
    visible = values[opacity[shown] > 0] if (opacity[shown] > 0).any() else values
    low, high = float(visible.min()), float(visible.max())
    return Normalize(low, high) if high > low else Normalize(min(low, 0), high or 1), opacity


def _draw_arrows(ax: Axes, view: MapView, vectors: Floats) -> None:
    gap = max(max(vectors.shape) // 28, 1)
    pick = np.s_[gap // 2 :: gap]
    x, y = (view.centres(axis)[pick] for axis in (0, 1))
    u, v = vectors[:, pick, pick]
    if np.any(np.hypot(u, v) > 0):
        ax.quiver(x, y, u, v, color="white", edgecolor="#222", linewidth=0.5, pivot="middle")
