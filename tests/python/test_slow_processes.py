"""In float32, a process that changes the state by less than its last bit in a step still acts."""

import numpy as np
import pytest
from pytest import approx

import thalweg as tw

G, HOUR = 9.81, 3600
each_scheme = pytest.mark.parametrize("scheme", ["staggered", "muscl", "cir"])


def lake(shape=16, depth=20, **options):
    terrain = tw.Terrain(np.zeros(shape), cell_size=1)
    return tw.ShallowWater(terrain, depth=depth, dtype="float32", **options)


def mean_after_an_hour(sim, read):
    sim.run(HOUR)
    return read(sim).mean(dtype=float)


def gain_in_speed(velocity, **options):
    sim = lake(velocity=velocity, boundaries=tw.Periodic(), **options)
    return mean_after_an_hour(sim, lambda sim: sim.velocity) - velocity


@each_scheme
@pytest.mark.parametrize("velocity", [1, -0.7])
@pytest.mark.parametrize("manning", [0, 1e-5])
def test_a_weak_force(scheme, velocity, manning):
    gain = gain_in_speed(velocity, forcing=tw.Force(5e-7), scheme=scheme, manning=manning)
    assert gain == approx(5e-7 * HOUR, rel=0.01)


def test_a_breeze():
    gain = gain_in_speed(1, forcing=tw.Wind(2, drag=1e-3))
    assert gain == approx(1.225 * 1e-3 * 2**2 / (1000 * 20) * HOUR, rel=0.01)


@each_scheme
def test_friction_in_deep_water(scheme):
    """u = u0 / (1 + k u0 t)."""
    loss = 0.1 - 0.1 / (1 + G * 0.02**2 / 100 ** (4 / 3) * 0.1 * HOUR)
    assert -gain_in_speed(0.1, depth=100, manning=0.02, scheme=scheme) == approx(loss, rel=0.01)


def test_the_earths_turning_near_the_equator():
    sim = lake((4, 4), velocity=(1, 1), boundaries=tw.Periodic(), forcing=tw.Coriolis(0.2))
    turn = 2 * 7.2921e-5 * np.sin(np.radians(0.2)) * HOUR
    assert mean_after_an_hour(sim, lambda sim: sim.velocity[0]) - 1 == approx(turn, rel=0.01)


@each_scheme
def test_a_trickle_into_a_deep_lake(scheme):
    """A step raises it by a tenth of its last bit. Rounding adds a noise of about 0.07 mm."""
    sim = lake(boundaries={"west": tw.Discharge(5e-5)}, scheme=scheme)
    assert mean_after_an_hour(sim, lambda sim: sim.depth) - 20 == approx(0.18 / 16, rel=0.02)


@pytest.mark.parametrize(
    ("forcing", "change"),
    [
        (tw.Rain(10), -0.01 / 20.01),
        (tw.Evaporation(1), 0.001 / 19.999),
        (tw.Source(1e-5, tracers={"salt": 3}), 2 * 0.036 / 320.036),
        (tw.Spill("salt", 0.32, duration=HOUR), 0.001),
    ],
    ids=["rain", "evaporation", "spring", "spill"],
)
def test_a_tracer_in_a_deep_lake(forcing, change):
    sim = lake(tracers={"salt": 1}, forcing=forcing)
    assert mean_after_an_hour(sim, lambda sim: sim.tracers["salt"]) - 1 == approx(change, rel=0.02)


def test_slow_diffusion():
    """On a grid, a cosine decays at 4 D sin²(k dx / 2) / dx²."""
    wave = np.cos(np.pi * (np.arange(16) + 0.5) / 16)
    sim = lake(tracers={"salt": tw.Tracer(35 + wave, diffusion=1e-4)})
    left = 2 * mean_after_an_hour(sim, lambda sim: (sim.tracers["salt"] - 35) * wave)
    assert -np.log(left) == approx(4e-4 * np.sin(np.pi / 32) ** 2 * HOUR, rel=0.01)
