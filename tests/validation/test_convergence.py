"""Measured orders of convergence against `tw.exact`. `pytest -s` prints them."""

from functools import partial

import numpy as np
import pytest

import thalweg as tw
from support import cases
from support.scenes import G

SMOOTH = pytest.mark.parametrize(
    ("scheme", "least"), [("cir", 0.9), ("muscl", 1.8), ("staggered", 1.8)]
)


def order(title, error_on, sizes):
    errors = [error_on(cells) for cells in sizes]
    assert np.all(np.diff(errors) < 0)
    slope = -np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    print(f"{title}: order {slope:.2f}, errors", *(f"{error:.2e}" for error in errors))
    return slope


@SMOOTH
def test_smooth_wave(scheme, least):
    def error_on(cells):
        terrain = tw.Terrain(np.zeros(cells), 1 / cells)
        depth, velocity = tw.exact.simple_wave(terrain.x, 0)
        sim = tw.ShallowWater(
            terrain, depth=depth, velocity=velocity, boundaries=tw.Periodic(), scheme=scheme
        )
        sim.run(0.15)
        return cases.relative_l1(sim.depth, tw.exact.simple_wave(terrain.x, 0.15).depth)

    assert order(f"smooth wave, {scheme}", error_on, [100, 200, 400, 800]) >= least


@SMOOTH
@pytest.mark.parametrize("aspect", [1, 2])
def test_smooth_wave_running_diagonally(scheme, least, aspect):
    side = np.sqrt(2)

    def error_on(cells):
        terrain = tw.Terrain(
            np.zeros((cells // aspect, cells)), (side / cells, aspect * side / cells)
        )
        along = (terrain.x + terrain.y[:, None]) / side
        depth, speed = tw.exact.simple_wave(along, 0)
        velocity = (speed / side, speed / side)
        sim = tw.ShallowWater(
            terrain, depth=depth, velocity=velocity, boundaries=tw.Periodic(), scheme=scheme
        )
        sim.run(0.15)
        return cases.relative_l1(sim.depth, tw.exact.simple_wave(along, 0.15).depth)

    assert order(f"diagonal wave, dy/dx {aspect}, {scheme}", error_on, [64, 128, 256]) >= least


def drift_from_bernoullis_flow(cells, scheme):
    x = (np.arange(cells) + 0.5) / cells
    depth = 1 + 0.2 * np.sin(2 * np.pi * x)
    terrain = tw.Terrain(-depth - 1 / (2 * G * depth**2), 1 / cells)
    sim = tw.ShallowWater(
        terrain, depth=depth, velocity=1 / depth, boundaries=tw.Periodic(), scheme=scheme
    )
    sim.run(0.5)
    return cases.relative_l1(sim.depth, depth)


def test_steady_flow_over_a_wavy_bed():
    sizes = [50, 100, 200, 400]
    for scheme in ("muscl", "staggered"):
        drift = partial(drift_from_bernoullis_flow, scheme=scheme)
        assert order(f"wavy bed, {scheme}", drift, sizes) >= 1.8
    assert drift_from_bernoullis_flow(50, "cir") < 1e-13


@pytest.mark.parametrize(("name", "right"), [("Stoker", 0.001), ("Ritter", 0)])
def test_dam_breaks_converge_at_first_order(name, right):
    """A bore or a front allows no more."""

    def error_on(cells):
        sim = tw.examples.dam_break(cells, right)
        sim.run(6)
        return cases.dam_break_error(sim, right)

    assert order(name, error_on, [200, 400, 800, 1600, 3200]) >= 0.9


def test_thackers_bowl_converges_with_its_moving_shore():
    def error_on(cells):
        sim = tw.examples.thacker_bowl(cells)
        sim.run(cases.THACKER_PERIOD)
        return cases.thacker_error(sim)

    assert order("Thacker", error_on, [50, 100, 200]) >= 1.3


@pytest.mark.parametrize(
    ("solution", "bed", "x"),
    [
        (lambda x, t: tw.exact.simple_wave(x, t), np.zeros_like, np.linspace(0, 1, 50)),
        (lambda x, t: tw.exact.ritter(x, t, 1), np.zeros_like, np.linspace(-0.3, 0.6, 50)),
        (lambda x, t: tw.exact.thacker(x, None, t), tw.exact.thacker_bed, np.linspace(0, 1, 50)),
    ],
)
def test_exact_solutions_satisfy_the_equations(solution, bed, x):
    t, e = 0.1, 1e-6
    h, u = solution(x, t)
    h_t, u_t = (np.array(solution(x, t + e)) - solution(x, t - e)) / (2 * e)
    h_x, u_x = (np.array(solution(x + e, t)) - solution(x - e, t)) / (2 * e)
    z_x = (bed(x + e) - bed(x - e)) / (2 * e)
    np.testing.assert_allclose(h_t + u * h_x + h * u_x, 0, atol=1e-6)
    np.testing.assert_allclose(u_t + u * u_x + G * (h_x + z_x), 0, atol=1e-6)


def test_stokers_solution_conserves_mass_and_momentum():
    x = np.linspace(-10, 10, 2_000_000)
    h, u = tw.exact.stoker(x, 1, left=2, right=0.5)
    assert 20 * h.mean() == pytest.approx(25, rel=1e-5)
    assert 20 * (h * u).mean() == pytest.approx(G / 2 * (2**2 - 0.5**2), rel=1e-5)
