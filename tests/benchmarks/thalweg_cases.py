"""Cases A to D in thalweg, as peer.py describes. The setting is the dtype."""

import sys

import numpy as np
from peer import MANNING, measure

import thalweg as tw

EXAMPLES = {
    "A": tw.examples.radial_dam_break,
    "B": tw.examples.thacker_bowl,
    "C": tw.examples.dam_break,
}


def prepare(case, cells, elevation, dtype):
    options = {"dtype": dtype, "threads": 1}
    if case == "D":
        terrain = tw.Terrain(elevation, cell_size=90)
        sim = tw.ShallowWater(terrain, manning=MANNING, forcing=[tw.Rain(50)], **options)
    else:
        sim = EXAMPLES[case](cells, **options)

    def read():
        x, y = (sim.terrain.x, 0) if case == "C" else np.meshgrid(sim.terrain.x, sim.terrain.y)
        return sim.steps, x, y, sim.depth

    return lambda until: sim.run(until, progress=False), read


if __name__ == "__main__":
    measure(prepare, tw.__version__, *sys.argv[1:])
