"""What every plot of a terrain needs: its size, its axes, and its relief or its profile."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LightSource, Normalize
from matplotlib.ticker import FuncFormatter, MaxNLocator

from thalweg.checks import Floats
from thalweg.scene.terrain import Terrain

_GROUND, _GROUND_LINE, _SEA = "#cdb994", "#6f5b3e", "#9fd3ee"
SEA_LINE = "#15609f"
#: Larger grids are thinned to about this many cells across, which is more than a screen shows.
_MOST_CELLS = 2000


class MapView:
    """Draws maps of a 2-D terrain over each other."""

    def __init__(self, ax: Axes, terrain: Terrain) -> None:
        self._ax, self._lattice = ax, terrain._lattice
        self._stride = -(-max(terrain.shape) // _MOST_CELLS)
        self._bed = self.thinned(terrain.elevation)

    def thinned(self, values: Floats) -> Floats:
        return values[..., :: self._stride, :: self._stride]

    def centres(self, axis: int) -> Floats:
        return self._lattice.centres(axis)[:: self._stride]

    def show(self, image: Any, **options: Any) -> Any:
        extent = (*self._lattice.limits(0), *self._lattice.limits(1))
        return self._ax.imshow(image, origin="lower", extent=extent, **options)

    def add_bar(self, image: Any, caption: str) -> Any:
        return self._ax.figure.colorbar(image, ax=self._ax, label=caption, shrink=0.92, pad=0.03)

    def draw_relief(
        self, colours: Colormap, heights: Normalize, slope: float = 0, contrast: float = 0.68
    ) -> Floats:
        """Returns the `hillshade`."""
        shade = self.hillshade(slope)
        relief = colours(heights(np.ma.masked_invalid(self._bed)))
        relief[..., :3] *= (0.9 + contrast * (shade - np.sqrt(0.5)))[..., None]
        self.show(np.clip(relief, 0, 1))
        return shade

    def hillshade(self, slope: float = 0) -> Floats:
        """The light from the north-west, 0 to 1, scaled to show `slope` or a typical one."""
        flat = np.full(self._bed.shape, np.sqrt(0.5))
        if min(self._bed.shape) < 2:
            return flat
        dx, dy = (self._stride * size for size in self._lattice.spacing)
        north, east = (np.nan_to_num(part) for part in np.gradient(self._bed, dy, dx))
        typical = slope or np.sqrt(np.mean(east**2 + north**2))
        if typical == 0:
            return flat
        lift = np.clip(0.4 / typical, 0.3, 20)
        normal = np.stack([-lift * east, -lift * north, np.ones_like(east)], axis=-1)
        light = normal @ LightSource(azdeg=315, altdeg=45).direction
        return np.asarray(np.clip(light / np.linalg.norm(normal, axis=-1), 0, 1))


def label_axes(ax: Axes, terrain: Terrain) -> None:
    ax.set_xlim(terrain._lattice.limits(0))
    for index, axis in enumerate((ax.xaxis, ax.yaxis)[: len(terrain.shape)]):
        _label_axis(axis, index, terrain)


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


def draw_profile(ax: Axes, terrain: Terrain, level: Floats | None) -> None:
    x, bed = terrain.x, terrain.elevation
    low, high = np.nanmin(bed), np.nanmax(bed if level is None else level)
    margin = 0.08 * (high - low or 1)
    if level is not None:
        ax.fill_between(x, bed, level, color=_SEA, linewidth=0)
        ax.plot(x, np.where(level > bed, level, np.nan), color=SEA_LINE, label="water level")
    ax.fill_between(x, low - margin, bed, color=_GROUND, linewidth=0)
    ax.plot(x, bed, color=_GROUND_LINE, linewidth=1, label="bed")
    ax.set_ylim(low - margin, high + 2 * margin)
    ax.set_ylabel("elevation (m)")
