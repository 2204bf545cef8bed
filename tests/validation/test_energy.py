"""Without friction or forcing, the staggered scheme makes no energy. Each seed is a scene."""

import numpy as np
import pytest

import thalweg as tw

G = 9.81
#: Energy is read from the cells' velocities, which miss a little of what the faces hold.
UNSEEN = 0.01


def energy(sim, still):
    """That beyond what the water would have at rest at the level `still`."""
    depth, bed = sim.depth, sim.bed
    raised = (sim.level - still) ** 2 - np.maximum(bed - still, 0) ** 2
    return np.nansum(depth * sim.speed**2 + G * raised) / 2


def assert_never_grows(sim, still, steps):
    energies = [energy(sim, still)]
    for _ in range(10):
        sim.step(steps)
        energies.append(energy(sim, still))
    least = np.minimum.accumulate(energies)
    assert max(energies[1:]) < energies[0]
    assert np.max(energies - least) < UNSEEN * energies[0]


def blocks(chance):
    return 5.0 * (chance.random((16, 16)) < chance.uniform(0.03, 0.3))


@pytest.mark.parametrize("seed", range(20))
def test_among_blocks(seed):
    chance = np.random.default_rng(seed)
    bed = blocks(chance)
    sim = tw.ShallowWater(
        tw.Terrain(np.where(bed > 0, np.nan, 0) if seed % 4 == 0 else bed, (1, 1 + seed % 3)),
        level=1,
        velocity=tuple(chance.normal(size=2) * chance.choice([0.1, 1, 3])),
        boundaries=tw.Periodic(),
        cfl=chance.choice([0.3, 0.9, 1]),
    )
    assert_never_grows(sim, 1, 200)


@pytest.mark.parametrize("seed", range(12))
def test_in_ponds_on_a_rough_bed(seed):
    chance = np.random.default_rng(seed)
    level, stir = chance.uniform(0.3, 1.5), 10.0 ** -(seed % 6 + 1)
    sim = tw.ShallowWater(
        tw.Terrain(chance.random((24, 24))),
        level=level,
        velocity=stir * chance.standard_normal((2, 24, 24)),
        cfl=chance.choice([0.9, 1]),
    )
    assert_never_grows(sim, level, 800)


@pytest.mark.parametrize("seed", range(16))
def test_at_a_held_level(seed):
    """A rim at any heading holds the level, and meets walls."""
    chance = np.random.default_rng(seed)
    y, x = np.indices((24, 24)) - 11.5
    heading = chance.uniform(0, 2 * np.pi)
    beyond = x * np.cos(heading) + y * np.sin(heading) > (6 if seed % 4 else 99)
    bed = np.where(beyond, np.nan, chance.choice([0.01, 0.5]) * chance.random(x.shape))
    sim = tw.ShallowWater(
        tw.Terrain(bed),
        level=1 + 0.1 * np.exp(-(x**2 + y**2) / 20),
        velocity=tuple(chance.normal(size=2) * chance.choice([0.05, 0.5])),
        boundaries=dict.fromkeys(["nodata"] if seed % 4 else ["west", "south"], tw.Level(1)),
        cfl=chance.choice([0.3, 0.9, 1]),
    )
    assert_never_grows(sim, 1, 400)


@pytest.mark.parametrize("cell", [1, 2, 3, 5])
def test_with_friction_blocks_only_slow_the_flow(cell):
    """On open ground, u = u₀ / (1 + g n² u₀ t / h^(4/3))."""
    for seed in range(12):
        chance = np.random.default_rng(seed)
        sim = tw.ShallowWater(
            tw.Terrain(blocks(chance), cell),
            level=1,
            velocity=(0.8, 0.6),
            manning=0.03,
            boundaries=tw.Periodic(),
        )
        start = energy(sim, 1)
        sim.run(2 / (G * 0.03**2))
        assert energy(sim, 1) < start / 9
