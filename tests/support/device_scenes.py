"""Scenes that between them have all that a device does, and what a twin on one must share."""

import warnings

import numpy as np
import pytest

import thalweg as tw
from support import rank_scenes
from support.rank_scenes import X, Y, _at, _ground, _terrain

LINE = tw.Line([_at(14, 0), _at(21.5, 25)])


def bare(**options):
    """A dam breaks at an angle onto dry, rough ground, in a grid that is mostly asleep."""
    y, x = np.mgrid[:75, :170].astype(float)
    bed = 0.3 * np.random.default_rng(1).random(x.shape) + 0.02 * (x + y)
    scene = {"depth": 2.0 * (x + 2 * y < 30), "manning": 0.03}
    return tw.ShallowWater(tw.Terrain(bed, (1, 1.2)), **scene | options)


def soaking(**options):
    """Tiles fall asleep as the ground takes their water, and a spring wakes others."""
    forcing = [
        tw.Infiltration(4e5, start=0.5),
        tw.Source(30, where=tw.Circle((120, 60), 3), start=2, duration=2),
    ]
    return bare(forcing=forcing, **options)


def busy(**options):
    return rank_scenes.busy(options.pop("comm", None), **options)


def wrapped(**options):
    edges = dict.fromkeys(("west", "east", "south", "north"), tw.Periodic())
    return busy(boundaries=edges | {"nodata": tw.Absorbing()}, gauge_every=0.4, **options)


def characteristics(**options):
    forcing = [tw.Pressure(30 * Y), tw.Coriolis(40), tw.Rain(900)]
    deep = {"level": 3 + 0.01 * X, "tracers": {}, "boundaries": tw.Absorbing(), "forcing": forcing}
    return busy(scheme="cir", **deep | options)


def flume(**options):
    x = np.arange(700.0)
    return tw.ShallowWater(
        tw.Terrain(0.002 * x + 0.1 * np.sin(x / 3), 0.5),
        **{
            "level": 0.5 + 0.3 * (x < 20),
            "manning": 0.02,
            "boundaries": {"west": tw.Wave(tw.Series([0, 9], [0.8, 1])), "east": tw.Outflow()},
            "forcing": [tw.Rain(9000, where=1.0 * (x > 650)), tw.Wind(9)],
            "tracers": {"dye": tw.Tracer(np.sin(x) ** 2, diffusion=0.1)},
            "gauges": {"mouth": 3.0},
            "maxima": True,
        }
        | options,
    )


def weather(**options):
    """Forcing on grids of its own, and edges that follow a table."""
    rng = np.random.default_rng(2)
    east, north = 95 + 9.0 * np.arange(7), -12 + 11.0 * np.arange(6)

    def gridded(times, scale, *components, **more):
        values = scale * rng.random((len(times), *components, 6, 7))
        return tw.Gridded(values, times, east, north, **more)

    return busy(
        **{
            "forcing": [
                tw.Rain(gridded([0, 1, 2, 9], 9e3), where=1 + 0.01 * X),
                tw.Rain(gridded([0, 0.7, 9], 9e3, interpolation="step")),
                tw.Infiltration(900, initial_mm=1 + 0.1 * Y),
                tw.Wind(gridded([0, 2, 9], 20, 2)),
                tw.Pressure(gridded(np.linspace(0, 9, 900), 900)),
            ],
            "boundaries": {
                "west": tw.Tide(tw.Series([0, 9], [0.5, 0.7]), velocity=(0.1, 0)),
                "south": tw.Rating([0, 0.5, 2], [0, 0.4, 9]),
                "north": tw.Absorbing(level=0.55),
                "east": tw.Outflow(0.01),
            },
            "manning": 0.03 + 0 * X,
        }
        | options
    )


def built(**options):
    structures = {
        "levee": tw.Weir(LINE, 0.62, breach=tw.Breach(_at(17, 10), 3, 0.2, start=0.5, formation=1)),
        "gate": tw.Gate(tw.Line([_at(0, 20), _at(9, 25)]), 0.2),
        "bridge": tw.Bridge(tw.Line([_at(0, 6), _at(13, 4)]), 0.6, 0.8, blockage=0.2),
        "culvert": tw.Culvert(_at(4.5, 9.5), _at(23.5, 6.5), diameter=0.4),
        "pump": tw.Pump(_at(3.5, 15.5), _at(34.5, 22.5), 0.2),
    }
    scene = {"structures": structures, "level": np.where(X + 0.3 * Y < 16, 0.9, 0.3)}
    return busy(**scene | options)


def shaken(**options):
    """The ground jumps, and slides under a levee and an open sea."""
    slide = tw.Series([0, 1, 2.5], [0 * X, 0.1 * np.sin(X / 4), 0.2 * np.cos(Y / 3)])
    forcing = [
        tw.Uplift(0.1, where=tw.Circle(_at(5, 5), 4), start=0.4),
        tw.Pressure(30 * Y + 5 * X, duration=2),
    ]
    if options.get("subgrid", 1) == 1:
        forcing += [tw.Uplift(slide), tw.Uplift(-0.2, where=tw.Circle(_at(2, 15), 6), duration=2)]
    return built(forcing=forcing, **options)


def cloudy(**options):
    lake = (Y < 22) & (X < 14)
    return tw.ShallowWater(
        _terrain(np.where(lake, -1, 0.5 + _ground())),
        **{"level": 0, "manning": 0.03} | options,
        forcing=tw.Clouds((30, 5), 5000, radius=6, reach=40, cover=2, over=lake),
    )


def made(scene, **options):
    with warnings.catch_warnings(action="ignore"):
        return scene(**options)


def _sums(sim):
    budgets = {"water": sim.budget} | sim.tracer_budgets
    return {name: np.array([*vars(budget).values()]) for name, budget in budgets.items()}


def differences(sim, twin):
    """What is not the same: any bit of the state and the records, or a budget beyond 1e-13."""
    sums, twin_sums = _sums(sim), _sums(twin)
    found = [
        f"the budget of {name}"
        for name, terms in sums.items()
        if twin_sums[name] != pytest.approx(terms, rel=0, abs=1e-13 * np.abs(terms).sum())
    ]
    state, twin_state = sim._state(), twin._state()
    found += sorted(state.keys() ^ twin_state.keys())
    return found + [
        name
        for name in state.keys() & twin_state.keys()
        if not name.endswith("budget") and state[name].tobytes() != twin_state[name].tobytes()
    ]


def traffic(sim, steps=4):
    """The launches of a step, and the bytes that cross the bus in it."""
    driver = sim._driver

    def counts():
        return np.array([driver.launches, driver.bytes_read + driver.bytes_written])

    before = counts()
    sim.step(steps)
    return (counts() - before) / steps
