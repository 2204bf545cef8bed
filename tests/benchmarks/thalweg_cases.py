"""Cases A to E in thalweg, as peer.py describes. The settings are the dtype and the scheme."""

import sys

import numpy as np
from peer import HILLS_SIDE, MANNING, SHEET, hills, measure

import thalweg as tw

EXAMPLES = {
    "A": tw.examples.radial_dam_break,
    "B": tw.examples.thacker_bowl,
    "C": tw.examples.dam_break,
}


def prepare(case, cells, elevation, dtype, scheme):
    options = {"dtype": dtype, "scheme": scheme, "threads": 1}
    if case == "D":
        terrain = tw.Terrain(elevation, cell_size=90)
        sim = tw.ShallowWater(terrain, manning=MANNING, forcing=[tw.Rain(50)], **options)
    elif case == "E":
        size, corner = HILLS_SIDE / cells, -HILLS_SIDE / 2
        centres = corner + size * (np.arange(cells) + 0.5)
        bed = hills(elevation, *np.meshgrid(centres, centres))
        terrain = tw.Terrain(bed, size, origin=(corner, corner))
        sim = tw.ShallowWater(terrain, depth=SHEET, manning=MANNING, **options)
    else:
        sim = EXAMPLES[case](cells, **options)

    def read():
        x, y = (sim.terrain.x, 0) if case == "C" else np.meshgrid(sim.terrain.x, sim.terrain.y)
        return sim.steps, x, y, sim.depth

    return lambda until: sim.run(until, progress=False), read


if __name__ == "__main__":
    measure(prepare, tw.__version__, *sys.argv[1:])
