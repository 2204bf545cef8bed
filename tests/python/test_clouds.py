"""Clouds, over both models that take them."""

import numpy as np
import pytest

import thalweg as tw
from support.scenes import assert_balanced, bits

X = np.arange(96)
SEA = np.where(X < 30, -5.0, 0.5)
RIDGE = np.maximum(200 - 10.0 * np.abs(X - 62), 0)


def frozen_pipes(terrain, **options):
    """Its water barely moves, so the depth shows where the rain fell."""
    return tw.PipeErosion(terrain, manning=100, erodibility=0, slippage=False, **options)


def frozen_shallow_water(terrain, **options):
    return tw.ShallowWater(terrain, manning=100, **options)


MODELS = pytest.mark.parametrize("model", [frozen_pipes, frozen_shallow_water])


def rainfall(profile, model=frozen_pipes, wind=(20, 0), level=0, **options):
    terrain = tw.Terrain(np.tile(profile, (24, 1)), 100.0)
    sim = model(terrain, level=level, forcing=tw.Clouds(wind, mm_per_hour=1, cover=2, **options))
    before = sim.depth
    sim.run(until=2000)
    assert_balanced(sim, 1e-10)
    return (sim.depth - before).mean(axis=0), sim.budget.rain


@MODELS
def test_the_flank_that_faces_the_wind_is_wetter(model):
    rain, _ = rainfall(SEA + RIDGE, model)
    assert rain[42:62].sum() > 1.3 * rain[63:83].sum() > 0


@MODELS
def test_a_ridge_under_the_sea_changes_nothing(model):
    drowned = np.where(X < 30, -60 + np.maximum(55 - 5.0 * np.abs(X - 15), 0), SEA)
    assert rainfall(drowned + RIDGE, model)[1] == pytest.approx(
        rainfall(SEA + RIDGE, model)[1], 1e-9
    )


@MODELS
def test_clouds_do_not_wrap_round_the_edges(model):
    assert rainfall(SEA + RIDGE, model, wind=(-20, 0))[1] == 0


def test_rain_grows_with_height_linearly_or_exponentially():
    steps = np.select([X < 30, X < 50, X < 70], [-5.0, 100, 200], 400)
    linear, steep = (rainfall(steps, reach=1e9, growth=g)[0] for g in ("linear", "exponential"))
    low, high = (np.array([0.25, 0.5]) - 0.01) / 0.99
    # The same clouds pass each place, the later ones for a shorter part of the run.
    assert linear[51] / linear[48] == pytest.approx(high / low, 0.05)
    assert steep[51] / steep[48] == pytest.approx(np.expm1(3 * high) / np.expm1(3 * low), 0.05)


def test_clouds_are_spent_over_a_plateau():
    rain, _ = rainfall(np.where(X < 30, -5.0, 300), reach=500)
    assert rain[32:36].min() > 0
    assert not rain[70:].any()


def test_a_large_lake_makes_clouds_and_a_pond_does_not():
    lake = np.where(np.abs(X - 15) < 4, -5.0, 0.5) + RIDGE
    assert rainfall(lake, lake_area=1e6)[1] > 0
    assert rainfall(lake, lake_area=2e6)[1] == 0


def test_a_dry_terrain_warns_unless_told_where_clouds_form():
    with pytest.warns(UserWarning, match="this terrain is dry"):
        assert rainfall(RIDGE, level=-1)[1] == 0
    assert rainfall(RIDGE, level=-1, over=tw.Circle((1000, 1200), 900))[1] > 0


def test_clouds_follow_their_seed_their_place_and_their_time():
    whole = rainfall(SEA + RIDGE)[1]
    assert whole == rainfall(SEA + RIDGE, seed=0)[1] != rainfall(SEA + RIDGE, seed=1)[1]
    assert rainfall(SEA + RIDGE, where=np.full((24, 96), 0.5))[1] == pytest.approx(whole / 2, 1e-3)
    assert 0 < rainfall(SEA + RIDGE, duration=600)[1] < 0.4 * whole
    assert rainfall(SEA + RIDGE, start=1950)[1] == 0
    turning = tw.Series([0, 1000, 3000], [(-20, 0), (20, 0), (20, 0)], "step")
    assert 0 < rainfall(SEA + RIDGE, wind=turning)[1] < whole


@MODELS
def test_clouds_are_in_the_checkpoint_and_outlast_other_edits(model, tmp_path):
    terrain = tw.Terrain(np.tile(SEA + RIDGE, (24, 1)), 100.0)
    sim = model(terrain, level=0, forcing=tw.Clouds((20, 3)))
    sim.run(until=410)
    sim.save(tmp_path / "run.vtkhdf")
    loaded, edited, fallen = tw.load(tmp_path / "run.vtkhdf"), sim.copy(), sim.budget.rain
    edited.add(tw.Evaporation(0))
    for twin in (sim, loaded, edited):
        twin.run(until=520)
    assert sim.budget.rain > fallen > 0
    assert bits(loaded) == bits(sim) == bits(edited)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wind": (0, 0)}, "need a wind"),
        ({"wind": 5}, r"must be \(x, y\)"),
        ({"growth": "cubic"}, "unknown growth"),
        ({"radius": 10}, "must be a cell"),
        ({"reach": -1}, "reach must be greater than 0"),
        ({"over": tw.Circle((-500, 0), 1)}, "touches no valid cell"),
    ],
)
def test_bad_clouds_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        rainfall(SEA, **options)
