"""Dye and bodies in the view."""

import numpy as np
import pytest

import thalweg as tw
from support.view_scenes import (
    BARE,
    SIZE,
    bare_view,
    box,
    changed,
    color_at,
    is_blue,
    is_red,
    pixel_of,
    pool,
)
from thalweg.render.sources.file_source import FileSource
from thalweg.render.water_view import WaterView

WEST = np.tile(np.arange(50) < 20, (50, 1))


def test_each_tracer_tints_in_its_own_colour_or_not_at_all():
    tracers = {
        "blood": tw.Tracer(3 * WEST, color="red"),
        "algae": tw.Tracer(WEST[:, ::-1], color="lime"),
        "salt": tw.Tracer(35, color="none"),
    }
    with bare_view(pool(tracers=tracers)) as view:
        image = view.image(antialias=False)
        west, middle, east = (color_at(image, view, (x, 50, 0)) for x in (20, 50, 80))
        assert is_red(west) and is_blue(middle) and is_red(east[[1, 0, 2]])
        view.style = BARE.replace(field="blood", colormap="gray")
        image = view.image(antialias=False)
        assert (
            color_at(image, view, (20, 50, 0)).min()
            > 200
            > 15
            > color_at(image, view, (50, 50, 0)).max()
        )


def test_a_click_drops_dye_under_the_pointer_and_leaves_the_water_alone():
    sim = pool(tracers={"dye": 0})
    with bare_view(sim) as view:
        row, column = pixel_of(view, (31, 61, 0))
        lens = view.camera._lens(SIZE)
        view._controls().click((0.01, 0.01), lens)
        assert not sim.tracers["dye"].any()
        view._controls().click((column / SIZE[0], 1 - row / SIZE[1]), lens)
        assert is_red(color_at(view.image(antialias=False), view, (31, 61, 0), reach=1))
    assert sim.tracers["dye"][30, 15] == pytest.approx(1, abs=0.01)
    assert (sim.depth == 5).all() and not sim.forcing


def test_a_body_and_a_turned_mesh_are_drawn_where_they_lie():
    log = tw.Box((40, 4, 4), (50, 50, 8), 500, rotation=(30, 10, 45), color="red")
    with bare_view(pool(bodies=log)) as view:
        as_body = view.image(antialias=False)
        assert is_red(color_at(as_body, view, (61, 61, 8), reach=1))
        assert is_blue(color_at(as_body, view, (61, 39, 8)))
    with bare_view(pool()) as view:
        mesh = view.add_mesh(box(40, 4, 4), "red", (50, 50, 8))
        assert changed(view.image(antialias=False), as_body).any()
        mesh.rotation = (30, 10, 45)
        assert changed(view.image(antialias=False), as_body).sum() < 5


def differences(sim, times, **effect):
    """Where the last picture changes with an effect."""
    with bare_view(sim, **effect, foam=1) as view, bare_view(sim, foam=1) as plain:
        for time in times:
            sim.run(time)
            view._refresh()
        return changed(view.image(antialias=False), plain.image(antialias=False)), view


def test_a_wader_leaves_a_trail_and_a_drifting_body_does_not():
    wader = tw.Box((3, 3, 7), tw.Series([0, 3], [(20, 30), (50, 30)]), 1050)
    drifter = tw.Box((3, 3, 1), (20, 70), 500, velocity=(10, 0))
    marks, view = differences(pool(bodies=[wader, drifter]), (1, 2, 3), trails=1)
    rows, columns = np.nonzero(marks)
    assert np.abs(rows - pixel_of(view, (35, 30, 0))[0]).max() < 8
    assert columns.min() < pixel_of(view, (30, 30, 0))[1]


@pytest.mark.parametrize(("height", "splashes"), [(14, True), (3.1, False)])
def test_a_fall_throws_up_drops_round_the_body(height, splashes):
    sim = pool(bodies=tw.Sphere(3, (50, 50, height), 400))
    drops, view = differences(sim, np.arange(0.2, 2.1, 0.2), splashes=1)
    rows, columns = np.nonzero(drops)
    assert (len(rows) > 50) == splashes
    assert (np.hypot(*(np.array([rows, columns]).T - pixel_of(view, (50, 50, 0))).T) < 30).all()


def test_a_replay_shows_what_the_live_view_did(tmp_path):
    log = tw.Box((20, 8, 4), (60, 50), 500, spin=(0, 0, 0.5))
    sim = pool(tracers={"dye": WEST}, bodies=log)
    sim.run(2, tmp_path / "run.vtkhdf", every=1)
    source = FileSource(tmp_path / "run.vtkhdf")
    source.seek(2)
    with sim.view(SIZE, BARE) as live, WaterView(source, SIZE, BARE, "surface", None) as replay:
        image = live.image(antialias=False)
        assert is_red(image).any()
        assert not changed(image, replay.image(antialias=False)).any()
