"""Small scenes, and ways to compare them."""

import numpy as np

import thalweg as tw

G = 9.81
SIDES = ("west", "east", "south", "north")


def flat(shape, cell_size=1.0, height=0.0, **options):
    return tw.Terrain(np.full(shape, height), cell_size, **options)


def hills(shape=(18, 26), **options):
    y, x = np.indices(shape)
    return tw.Terrain(0.04 * x + 0.3 * np.sin(0.6 * x) * np.cos(0.5 * y), **options)


def coast(**options):
    """A tide, rain, soil and a pulse of pressure on a shore with a hole in it."""
    bed = hills().elevation.copy()
    bed[8:10, 12:15] = np.nan
    times = np.arange(0, 1001.0, 5)
    scene = {
        "level": 0.3,
        "manning": 0.03,
        "boundaries": {
            "west": tw.Level(tw.Series(times, 0.3 + 0.1 * np.sin(times / 7))),
            "east": tw.Outflow(),
            "south": tw.Absorbing(),
        },
        "forcing": [
            tw.Rain(400, start=1, duration=30),
            tw.Infiltration(20),
            tw.GreenAmpt(10, 110, 0.3),
            tw.Pressure(300, where=tw.Circle((104, 210), 3), duration=6),
        ],
    }
    terrain = tw.Terrain(bed, cell_size=(1, 1.5), origin=(100, 200), crs="EPSG:32617")
    return tw.ShallowWater(terrain, **scene | options)


OBSERVERS = {
    "gauges": {"pier": (102.5, 210), "bay": tw.Line([(105, 200), (105, 227)])},
    "maxima": True,
}


def bits(sim):
    """The state and the budget, to compare exactly."""
    return sim.time, sim.steps, sim.depth.tobytes(), sim.velocity.tobytes(), sim.budget


def recorded_bits(sim):
    maps = (sim.max_depth, sim.max_level, sim.max_speed, sim.max_depth_speed, sim.arrival_time)
    pier, bay = sim.gauges["pier"], sim.gauges["bay"]
    return [a.tobytes() for a in (*maps, pier.time, pier.level, pier.velocity, bay.discharge)]


def assert_balanced(sim, tolerance=1e-12):
    budget = sim.budget
    scale = budget.initial + budget.rain + budget.sources + budget.inflow + abs(budget.edits)
    area = np.prod(sim.terrain.cell_size)
    assert abs(budget.error) <= tolerance * scale
    assert abs(np.nansum(sim.depth, dtype=float) * area - budget.stored) <= tolerance * scale
    assert np.nanmin(sim.depth) >= 0
