"""Gauges against time."""

from collections.abc import Sequence
from datetime import datetime

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from thalweg import checks
from thalweg.models.shallow_water.gauges import Gauge
from thalweg.plot.legends import draw_legend, draw_named_line


def time_axes(ax: Axes | None, caption: str, start_date: datetime | None) -> Axes:
    ax = ax or plt.subplots(figsize=(8, 3.6), layout="constrained")[1]
    ax.set(xlabel=f"time (s after {start_date})" if start_date else "time (s)", ylabel=caption)
    ax.margins(x=0)
    ax.grid(alpha=0.25)
    return ax


def plot_gauges(gauges: Sequence[Gauge], field: str | None, ax: Axes | None) -> Axes:
    offered = {name: field for gauge in gauges for name, field in gauge._derived.items()}
    name = checks.choice("field", next(iter(offered)) if field is None else field, offered)
    ax = time_axes(ax, offered[name].caption, gauges[0].start_date)
    for gauge in gauges:
        if name in gauge._derived:
            draw_named_line(ax, gauge.time, getattr(gauge, name), gauge.name)
    draw_legend(ax, frameon=False)
    return ax
