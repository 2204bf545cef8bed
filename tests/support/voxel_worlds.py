"""Small worlds of voxels, and what tests ask of them."""

import hashlib

import numpy as np

import thalweg as tw

RULES = ("classic", "pressure")


def drawn(*rows, **options):
    """An upright slice, top row first: `#` is rock, `.` air, a number water, and `L40` lava."""
    cells = np.array([row.split() for row in reversed(rows)])[:, None]
    fill = np.vectorize(lambda cell: int(cell.strip("#.L") or 0))(cells)
    liquid = np.where(np.char.startswith(cells, "L"), tw.LAVA, tw.WATER)
    return tw.VoxelWater(cells == "#", fill=fill, liquid=liquid, **{"evaporation": False} | options)


def rows(sim):
    """The fill of such a slice, top row first."""
    return sim.fill[::-1, 0].tolist()


def depths(sim):
    return sim.fill.sum(axis=0, dtype=int)


def settle(sim, most=5000):
    while sim.awake_chunks:
        assert sim.steps < most, "it has not settled"
        sim.step()
    return sim


def cave(seed, shape=(20, 19, 35), /, **options):
    """Lumps of rock at random, with water and a little lava between them."""
    random = np.random.default_rng(seed)
    coarse = random.random([side // 2 + 1 for side in shape]) < 0.35
    solid = coarse.repeat(2, 0).repeat(2, 1).repeat(2, 2)[: shape[0], : shape[1], : shape[2]]
    fill = random.integers(0, 256, shape) * (~solid & (random.random(shape) < 0.3))
    liquid = np.where(random.random(shape) < 0.03, tw.LAVA, tw.WATER)
    return tw.VoxelWater(solid, **{"fill": fill, "liquid": liquid, "seed": seed} | options)


def busy_cave(rule="pressure", **options):
    """With all that a checkpoint must hold."""
    pulse = tw.Series([0, 30, 500], [0, 90.7, 10])
    forcing = [
        tw.Spring(pulse, where=np.s_[-1, 3:9, 4:9]),
        tw.Spring(20.3, tw.LAVA, where=np.indices((20, 19, 35))[2] == 30, start=5),
        tw.Drain(33.3, where=np.s_[0, ::2]),
        tw.Source(0.41, where=tw.Circle((20, 20), 5)),
    ]
    scene = {"forcing": forcing, "boundaries": {"west": tw.Outflow(start=12)}, "rule": rule}
    return cave(5, cell_size=(2, 2, 0.5), origin=(10, 0, 100), **scene | options)


def bits(sim):
    arrays = sim.fill, sim.solid, sim.liquid, sim.flow, sim.splashes
    digest = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
    return f"{digest} {sim.budget!r} {sim.time} {sim.awake_chunks}"
