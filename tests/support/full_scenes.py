"""A small run of each model, with everything in it that a run file can hold.

The files in tests/python/released hold these scenes, so add a scene rather than change one.
"""

import numpy as np

import thalweg as tw
from support.scenes import hills

CRS = "EPSG:32617"


def shallow_water():
    times = np.arange(0, 41.0, 5)
    tide = tw.Level(tw.Series(times, 0.5 + 0.05 * np.sin(times / 7)), tracers={"salt": 35})
    bed = hills((12, 17)).elevation.copy()
    bed[8:10, 12:14] = np.nan
    return tw.ShallowWater(
        tw.Terrain(bed, cell_size=(1, 1.5), crs=CRS),
        level=0.5,
        manning=0.03,
        boundaries={"west": tide, "east": tw.Outflow(), "south": tw.Absorbing()},
        forcing=[
            tw.Clouds((3, 0.5), 400, cover=2),
            tw.GreenAmpt(10, 110, 0.3),
            tw.Evaporation(5),
            tw.Spill("dye", 2, where=tw.Circle((4, 9), 2), start=0.5),
        ],
        tracers={"salt": 30, "dye": tw.Tracer(diffusion=0.02, decay=0.01)},
        bodies=[
            tw.Box((1.5, 0.6, 0.2), (2, 8), 500, rotation=30),
            tw.Sphere(0.2, tw.Series([0, 10], [(1, 2), (7, 3)]), 1050),
        ],
        gauges={"pier": (2.5, 10), "bay": tw.Line([(5, 0), (5, 18)])},
        maxima=True,
        start_date="2024-06-01",
    )


def pipes():
    return tw.PipeErosion(
        hills((12, 17), crs=CRS),
        level=0.15,
        forcing=[tw.Rain(2000), tw.Clouds((3, 0), 2000, cover=2), tw.GreenAmpt(10, 110, 0.3)],
        boundaries={"west": tw.Level(0.15), "east": tw.Outflow()},
        speedup=100,
        soil_depth=0.01,
        hardness=3,
        seed=1,
    )


def drops():
    terrain = hills((12, 17), crs=CRS)
    rain = 1 + np.indices(terrain.shape)[1]
    return tw.DropletErosion(terrain, sea_level=0, boundaries=tw.Outflow(), rain=rain, hardness=2)


def voxels():
    sim = tw.VoxelWater.from_terrain(
        hills((12, 17), crs=CRS),
        layer_height=0.2,
        level=0.3,
        boundaries={"east": tw.Outflow()},
        forcing=[tw.Spring(40.5, where=(8.5, 6.5))],
    )
    sim.pour(np.s_[-2:, 2:5, 12:15], liquid=tw.LAVA)
    return sim


#: Each with a time between frames that sees it change.
SCENES = {
    "shallow-water": (shallow_water, 1),
    "pipes": (pipes, 5),
    "drops": (drops, 400),
    "voxels": (voxels, 6),
}
#: By model: the fields that a resumed run is held to, and the share by which they may differ from
#: the release's own. Drops and voxels take other paths after any change, so their totals are used.
HELD_TO = {
    "shallow-water": (("depth", "salt", "dye", "max_depth", "body 0", "body 1"), np.asarray, 0.02),
    "pipes": (("depth", "eroded", "deposited", "mean_depth"), np.asarray, 0.02),
    "drops": (("eroded", "deposited"), np.sum, 0.1),
    "voxels": (("fill", "solid", "budget.sources"), np.sum, 0.02),
    "storm": (("depth", "velocity", "mud", "max_depth"), np.asarray, 0.02),
    "flume": (("depth", "velocity"), np.asarray, 0.02),
}


def write_run(name, path):
    """Three frames."""
    make, every = SCENES[name]
    make().run(2 * every, path, every, overwrite=True)


def shown_by(sim):
    """All that a user can read of a model's state and its records, as arrays by name."""
    fields = (
        "time steps depth level velocity bed max_depth max_level max_speed max_depth_speed "
        "arrival_time eroded deposited soil_depth sediment mean_depth fill liquid solid flow"
    )
    shown = {name: getattr(sim, name) for name in fields.split() if hasattr(sim, name)}
    budgets = {name: getattr(sim, name) for name in ("budget", "soil_budget") if hasattr(sim, name)}
    for name, values in getattr(sim, "tracers", {}).items():
        shown[name], budgets[f"{name} budget"] = values, sim.tracer_budgets[name]
    for name, budget in budgets.items():
        shown |= {f"{name}.{entry}": value for entry, value in vars(budget).items()}
    for name, gauge in getattr(sim, "gauges", {}).items():
        shown |= {f"{name} {heading}": values for heading, values in gauge._columns().items()}
    for k, body in enumerate(getattr(sim, "bodies", ())):
        shown[f"body {k}"] = np.vstack([body.position, body.orientation, body.velocity, body.spin])
        shown[f"track {k}"] = sim.tracks[k].position
    return {name.replace("/", " per "): np.asarray(values) for name, values in shown.items()}
