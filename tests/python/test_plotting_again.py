"""An Axes that is drawn on again has one colour bar, and a legend of everything."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import thalweg as tw
from support.full_scenes import SCENES


def tank(**options):
    return tw.ShallowWater(tw.Terrain(np.zeros((8, 8))), depth=1, **options)


def test_every_gauge_is_in_the_legend():
    sim, ax = tank(gauges={"_weir": (2, 2), "pier": (4, 4)}), Figure().subplots()
    sim.step(3)
    ax.plot([0, 1], [1, 1], label="measured")
    ax.plot([0, 1], [2, 2])
    for gauge in sim.gauges.values():
        gauge.plot(ax=ax)
    assert [text.get_text() for text in ax.get_legend().texts] == ["measured", "_weir", "pier"]


@pytest.mark.parametrize("layout", [None, "constrained"])
@pytest.mark.parametrize("clear", [False, True])
@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("shallow-water", ["depth", "velocity", "salt"]),
        ("pipes", ["after", "change", "before_and_after", "depth"]),
        ("drops", ["before_and_after", "eroded"]),
        ("voxels", ["fill", "flow", "liquid"]),
    ],
)
def test_a_map_takes_the_place_of_the_last(name, fields, clear, layout):
    def drawn(*fields):
        ax = Figure(layout=layout).subplots()
        for field in fields:
            if clear:
                ax.clear()
            sim.plot(field, ax=ax)
        counts = len(ax.figure.axes), len(ax.child_axes), len(ax.images), len(ax.collections)
        return counts, ax.axison, np.round(ax.get_position(original=True).bounds, 6).tolist()

    make, every = SCENES[name]
    (sim := make()).run(every)
    for last in fields[-2:]:
        assert drawn(*fields, last) == drawn(last)


def test_the_users_own_drawing_stays_on_a_map():
    sim, ax = tank(), Figure().subplots()
    sim.plot(ax=ax)
    (line,) = ax.plot([1, 2], [3, 4])
    sim.plot(ax=ax)
    assert line in ax.lines and len(ax.figure.axes) == 2
