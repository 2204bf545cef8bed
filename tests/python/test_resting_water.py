"""Still, level water is skipped. A tracer turns that off, and so gives the bits to match."""

import numpy as np
import pytest

import thalweg as tw

SHAPE = (75, 145)


def sea_bed():
    """In eighths of a metre, so that a level sea over it is level to the last bit."""
    y, x = np.indices(SHAPE)
    bed = np.round(8 * (np.sin(x / 7) * np.cos(y / 5) - 2)) / 8
    bed[30:36, 100:110] = 1
    bed[50:55, 20:40] = bed[:9, :30] = np.nan
    return bed


def hump(column, row):
    y, x = np.indices(SHAPE)
    return np.where(np.hypot(x - column, y - row) < 3, 0.25, 0)


SCENES = {
    "a wave from the middle": {"level": hump(63, 37)},
    "a wave round a periodic corner": {"level": hump(143, 73), "boundaries": tw.Periodic()},
    "a late tide": {"level": 0, "boundaries": {"east": tw.Level(0.3, start=1)}},
    "a draining rim": {"level": 0, "boundaries": {"nodata": tw.Outflow()}},
    "a late spring": {"level": 0, "forcing": [tw.Source(2, where=(48.5, 20.5), start=1)]},
    "a gust": {"level": 0, "forcing": [tw.Wind((20, 5), where=tw.Circle((80, 50), 4), start=1)]},
    "a passing low": {
        "level": 0,
        "forcing": [tw.Pressure(-900, where=tw.Circle((64, 30), 5), start=1, duration=1)],
    },
    "late rain": {"level": 0, "forcing": [tw.Rain(900, start=2, duration=1)]},
}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("scene", SCENES)
def test_skipping_still_water_changes_no_bit(scene, dtype):
    options = SCENES[scene] | {"manning": 0.02, "maxima": True, "dtype": dtype}
    skipping = tw.ShallowWater(tw.Terrain(sea_bed()), **options)
    plain = tw.ShallowWater(tw.Terrain(sea_bed()), tracers={"dye": 0}, **options)
    for until in (1.5, 4, 9):
        for sim in (skipping, plain):
            sim.run(until)
        assert skipping.steps == plain.steps
        for name in ("depth", "velocity", "max_speed", "arrival_time"):
            np.testing.assert_array_equal(getattr(skipping, name), getattr(plain, name))
    assert np.nanmax(skipping.max_speed) > 0


def test_an_edit_wakes_still_water():
    sims = [tw.ShallowWater(tw.Terrain(sea_bed()), level=0, tracers=t) for t in ({}, {"dye": 0})]
    for sim in sims:
        sim.step(3)
        sim.bed = sim.bed + hump(70, 20)
        sim.step(20)
    assert np.nanmax(sims[0].speed) > 0.01
    np.testing.assert_array_equal(sims[0].depth, sims[1].depth)
