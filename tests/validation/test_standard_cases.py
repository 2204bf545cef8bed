"""Cases A to D. `pytest -s` prints the figures that docs/validation.md gives."""

import numpy as np
import pytest

import thalweg as tw
from support import cases
from support.scenes import assert_balanced

both_precisions = pytest.mark.parametrize("dtype", ["float64", "float32"])


@both_precisions
@pytest.mark.parametrize(("scheme", "limit"), [("muscl", 0.0026), ("staggered", 0.0028)])
def test_a_radial_dam_break(scheme, limit, dtype):
    sim = tw.examples.radial_dam_break(scheme=scheme, dtype=dtype)
    sim.run(4)
    error = cases.radial_error(*np.meshgrid(sim.terrain.x, sim.terrain.y), sim.depth)
    print(f"A, {scheme}, {dtype}: {error:.3%}")
    assert error <= limit


@both_precisions
@pytest.mark.parametrize(("scheme", "limit"), [("muscl", 5.5e-5), ("staggered", 4e-5)])
def test_b_thackers_bowl(scheme, limit, dtype):
    sim = tw.examples.thacker_bowl(scheme=scheme, dtype=dtype)
    sim.run(3 * cases.THACKER_PERIOD)
    print(f"B, {scheme}, {dtype}: {cases.thacker_error(sim):.2e} m in {sim.steps} steps")
    assert cases.thacker_error(sim) <= limit
    assert_balanced(sim, 1e-12 if dtype == "float64" else 1e-6)


@both_precisions
@pytest.mark.parametrize(
    ("scheme", "right", "limit"),
    [
        ("muscl", 0.001, 0.0011),
        ("staggered", 0.001, 0.0012),
        ("muscl", 0, 0.0017),
        ("staggered", 0, 0.0017),
    ],
)
def test_c_dam_breaks(scheme, right, limit, dtype):
    sim = tw.examples.dam_break(right=right, scheme=scheme, dtype=dtype)
    sim.run(6)
    print(f"C, {right} m, {scheme}, {dtype}: {cases.dam_break_error(sim, right):.3%}")
    assert cases.dam_break_error(sim, right) <= limit


def test_d_storm_on_real_terrain():
    sim = cases.closed_storm()
    sim.run(3600)
    print(f"D: deepest {sim.depth.max():.2f} m, volume {sim.depth.mean() / 0.05 - 1:.1e}")
    assert sim.depth.mean() == pytest.approx(0.05, rel=1e-12)
    assert 10 <= sim.depth.max() <= 16
    assert_balanced(sim)
