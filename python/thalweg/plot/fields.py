"""A field as a profile, or as a map over shaded relief."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LightSource, LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, MaxNLocator

from thalweg import checks
from thalweg.checks import Floats
from thalweg.io.variables import QUANTITIES, quantity
from thalweg.plot.bodies import draw_bodies
from thalweg.scene.terrain import Terrain

_WATER = LinearSegmentedColormap.from_list(
    "water", ["#bfe9f0", "#62c0e0", "#2388cf", "#15509f", "#0b2357"]
)
_DYE = LinearSegmentedColormap.from_list("dye", ["#bfe4f2", "#d98fc8", "#e0164f", "#4a0426"])
_LAND = LinearSegmentedColormap.from_list("land", ["#c9cfae", "#dcd5b4", "#d9c4a5", "#f4eee4"])
_COLOURS: dict[str, Any] = {
    "depth": _WATER,
    "max_depth": _WATER,
    "bed": "gist_earth",
    "speed": "magma_r",
    "max_speed": "magma_r",
    "max_depth_speed": "YlOrRd",
}
_GROUND, _GROUND_LINE, _SEA, _SEA_LINE = "#cdb994", "#6f5b3e", "#9fd3ee", "#15609f"
#: Larger grids are thinned to about this many cells across, which is more than a screen shows.
_MOST_CELLS = 2000


def plot_field(source: Any, field: str | None, ax: Axes | None) -> Axes:
    """Draws a field of a model or a frame."""
    tracers = getattr(source, "tracers", {})
    offered = [*(name for name in QUANTITIES if name in dir(source)), *tracers]
    name = checks.choice("field", "depth" if field is None else field, offered)
    values, terrain = tracers[name] if name in tracers else getattr(source, name), source.terrain
    if ax is None:
        _, ax = plt.subplots(figsize=figure_size(terrain), layout="constrained")
    if len(terrain.shape) == 1 and field in (None, "level", "bed"):
        _draw_profile(ax, terrain, source.level if name != "bed" else None)
    elif len(terrain.shape) == 1:
        ax.plot(terrain.x, values, color=_SEA_LINE)
        ax.set_ylabel(quantity(name).caption)
    else:
        is_peak = name.startswith(("max_", "arrival")) and name not in tracers
        depth = source.max_depth if is_peak else source.depth
        _draw_map(ax, terrain, name, values, depth)
        draw_bodies(ax, getattr(source, "bodies", ()))
    ax.set_xlim(terrain._lattice.limits(0))
    for index, axis in enumerate((ax.xaxis, ax.yaxis)[: len(terrain.shape)]):
        _label_axis(axis, index, terrain)
    ax.set_title(f"t = {source.time:,.6g} s")
    return ax


def figure_size(terrain: Terrain) -> tuple[float, float]:
    if len(terrain.shape) == 1:
        return 8.0, 3.6
    width, height = np.multiply(terrain._lattice.counts, terrain.cell_size)
    return 8.0, float(np.clip(6.3 * height / width + 0.9, 2.6, 8))


def _label_axis(axis: Any, index: int, terrain: Terrain) -> None:
    lattice = terrain._lattice
    kilometres = max(np.multiply(lattice.counts, lattice.spacing)) >= 5000
    scale = 1000 if kilometres else 1
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / scale:.10g}"))
    if abs(lattice.corner[index]) / scale >= 1e4:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_label_text(f"{'xy'[index]} ({'km' if kilometres else 'm'})")


def _draw_profile(ax: Axes, terrain: Terrain, level: Floats | None) -> None:
    x, bed = terrain.x, terrain.elevation
    low, high = np.nanmin(bed), np.nanmax(bed if level is None else level)
    margin = 0.08 * (high - low or 1)
    if level is not None:
        ax.fill_between(x, bed, level, color=_SEA, linewidth=0)
        ax.plot(x, np.where(level > bed, level, np.nan), color=_SEA_LINE, label="water level")
    ax.fill_between(x, low - margin, bed, color=_GROUND, linewidth=0)
    ax.plot(x, bed, color=_GROUND_LINE, linewidth=1, label="bed")
    ax.set_ylim(low - margin, high + 2 * margin)
    ax.set_ylabel("elevation (m)")


def _draw_map(ax: Axes, terrain: Terrain, name: str, values: Floats, depth: Floats) -> None:
    stride = -(-max(terrain.shape) // _MOST_CELLS)
    lattice, thin = terrain._lattice, np.s_[..., ::stride, ::stride]
    placing: dict[str, Any] = {
        "origin": "lower",
        "extent": (*lattice.limits(0), *lattice.limits(1)),
    }
    bed, depth, values = terrain.elevation[thin], depth[thin], values[thin]
    shade = _hillshade(bed, *(stride * size for size in lattice.spacing))
    heights = Normalize()(np.ma.masked_invalid(bed))
    relief = _LAND(heights)
    relief[..., :3] *= (0.42 + 0.68 * shade)[..., None]
    ax.imshow(np.clip(relief, 0, 1), **placing)

    vectors, caption = None, quantity("speed" if name == "velocity" else name).caption
    if name == "velocity":
        vectors, name, values = values, "speed", np.hypot(values[0], values[1])
    shown = np.isfinite(values) & ((depth > 0) | (name == "bed"))
    norm, opacity = _scale(name, values[shown], depth, shown)
    image = ax.imshow(
        np.ma.masked_where(~shown, values),
        cmap=_COLOURS.get(name, "viridis" if name in QUANTITIES else _DYE),
        norm=norm,
        alpha=opacity,
        interpolation_stage="rgba",
        **placing,
    )
    bar = ax.figure.colorbar(image, ax=ax, label=caption, shrink=0.92, pad=0.03)
    if isinstance(norm, LogNorm):
        bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    if vectors is not None and norm.vmax and np.any(values[shown] > 0):
        _draw_arrows(ax, terrain, stride, np.where(opacity > 0.5, vectors, np.nan))


def _hillshade(bed: Floats, dx: float, dy: float) -> Floats:
    """The light from the north-west, 0 to 1, with the relief scaled so that any terrain shows."""
    flat = np.full(bed.shape, np.sqrt(0.5))
    if min(bed.shape) < 2:
        return flat
    north, east = (np.nan_to_num(slope) for slope in np.gradient(bed, dy, dx))
    typical = np.sqrt(np.mean(east**2 + north**2))
    if typical == 0:
        return flat
    lift = np.clip(0.4 / typical, 0.3, 20)
    normal = np.stack([-lift * east, -lift * north, np.ones_like(east)], axis=-1)
    light = normal @ LightSource(azdeg=315, altdeg=45).direction
    return np.asarray(np.clip(light / np.linalg.norm(normal, axis=-1), 0, 1))


def _scale(name: str, values: Floats, depth: Floats, shown: Any) -> tuple[Normalize, Floats]:
    """The colour scale, and an opacity that keeps a film of rain from painting the hills."""
    if name == "bed":
        return Normalize(values.min(), values.max()), np.full(depth.shape, 0.6)
    if not values.size:
        return Normalize(0, 1), np.zeros(depth.shape)
    deepest = float(np.nanmax(depth))
    film = min(deepest / 300, 0.01)
    opacity = np.nan_to_num(np.clip(np.log(np.maximum(depth, 1e-30) / film) / np.log(6), 0, 1))
    if name in ("depth", "max_depth") and np.median(values) < deepest / 50:
        return LogNorm(film, deepest), opacity
    visible = values[opacity[shown] > 0] if (opacity[shown] > 0).any() else values
    low, high = float(visible.min()), float(visible.max())
    return Normalize(low, high) if high > low else Normalize(min(low, 0), high or 1), opacity


def _draw_arrows(ax: Axes, terrain: Terrain, stride: int, vectors: Floats) -> None:
    gap = max(max(vectors.shape) // 28, 1)
    pick = np.s_[gap // 2 :: gap]
    x, y = (terrain._lattice.centres(axis)[::stride][pick] for axis in (0, 1))
    u, v = vectors[:, pick, pick]
    if np.any(np.hypot(u, v) > 0):
        ax.quiver(x, y, u, v, color="white", edgecolor="#222", linewidth=0.5, pivot="middle")
