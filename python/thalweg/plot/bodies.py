"""Bodies on a map, and their tracks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from thalweg import checks
from thalweg.checks import Doubles
from thalweg.models.frame import WaterFrame
from thalweg.models.shallow_water.bodies import BodyState, Track
from thalweg.plot.gauges import time_axes
from thalweg.plot.legends import draw_legend, named_artists
from thalweg.scene.body_surfaces import surface_of

_CAPTIONS = {"x": "x (m)", "y": "y (m)", "z": "elevation of the centre (m)", "speed": "speed (m/s)"}
_MOST_LABELS = 10


def draw_bodies(ax: Axes, bodies: Sequence[BodyState]) -> None:
    """Each is its shadow from straight above."""
    for state in bodies:
        if not state.has_left:
            points, triangles = surface_of(state.body, 4)
            shadow = (points @ state.orientation.T + state.position)[:, :2]
            color = state.body.color or "#5b3a1e"
            ax.add_collection(PolyCollection(shadow[triangles], color=color, linewidth=0.5), False)


def plot_tracks(tracks: Sequence[Track], field: str | None, ax: Axes | None) -> Axes:
    if field is None:
        ax = _map_under(tracks[0], ax)
        for track in tracks:
            x, y = _cut_at_seams(track)
            ax.plot(x, y, marker="o", markevery=[-1], markersize=4, label=f"body {track.number}")
    else:
        ax = time_axes(
            ax, _CAPTIONS[checks.choice("field", field, _CAPTIONS)], tracks[0].start_date
        )
        for track in tracks:
            values = track.speed if field == "speed" else track.position["xyz".index(field)]
            ax.plot(track.time, values, label=f"body {track.number}")
    if 1 < len(named_artists(ax)) <= _MOST_LABELS:
        draw_legend(ax, fontsize="small", ncols=2)
    return ax


def _map_under(track: Track, ax: Axes | None) -> Axes:
    """Axes that have a map already, as from `sim.plot()`, keep it."""
    if ax is not None and ax.images:
        return ax
    dry = np.zeros(track._terrain.shape)
    ax = WaterFrame(0, track._terrain, dry, dry).plot("bed", ax)
    ax.set_title("")
    return ax


def _cut_at_seams(track: Track) -> Doubles:
    """A gap where a body passes through a periodic edge."""
    lattice, places = track._terrain._lattice, track.position[:2]
    sides = np.multiply(lattice.counts, lattice.spacing)[:, None]
    foreseen = track.velocity[:2, 1:] * np.diff(track.time)
    jumps = (np.abs(np.diff(places) - foreseen) > sides / 2).any(axis=0)
    return np.insert(places, np.flatnonzero(jumps) + 1, np.nan, axis=1)
