"""How edits and turning reach the staggered scheme's faces."""

import numpy as np
import pytest

import thalweg as tw


def test_a_slight_edit_at_every_step_leaves_a_weir_alone():
    bed = np.where(np.arange(40) == 20, 2.0, 0)
    sim = tw.ShallowWater(
        tw.Terrain(bed, cell_size=5),
        level=np.where(np.arange(40) < 20, 2.3, 0),
        manning=0.01,
        boundaries={"west": tw.Discharge(0.28), "east": tw.Outflow()},
    )
    while sim.time < 2000:
        sim.step()
        sim.velocity = sim.velocity * (1 - 1e-9)
    assert sim.level[5:15].mean() - 2 == pytest.approx((0.28 / 1.705) ** (2 / 3), rel=0.05)


@pytest.mark.parametrize("edges", [tw.Periodic(), tw.Wall(), tw.Level(1)], ids=repr)
@pytest.mark.parametrize("dried", [False, True])
def test_water_that_is_stopped_stays_still(edges, dried):
    terrain = tw.Terrain(np.random.default_rng(0).uniform(0, 0.5, (8, 30)))
    sim = tw.ShallowWater(terrain, level=1, velocity=(2, 1), boundaries=edges)
    sim.run(1)
    if dried:
        sim.depth = 0
    sim.level = 1
    sim.velocity = 0
    sim.step(3)
    assert sim.speed.max() < 1e-12


@pytest.mark.parametrize("cell_size", [2e3, 2e4])
def test_coriolis_does_no_work_on_a_rough_bed(cell_size):
    chance = np.random.default_rng(0)
    terrain = tw.Terrain(chance.uniform(0, 1.5, (10, 10)), cell_size)
    level = 2 + chance.uniform(-0.05, 0.05, (10, 10))
    sim = tw.ShallowWater(terrain, level=level, forcing=tw.Coriolis(60))

    def energy():
        return (9.81 * (sim.level - sim.level.mean()) ** 2 + sim.depth * sim.speed**2).sum()

    start = energy()
    for _ in range(4):
        sim.step(2000)
        assert energy() < start
