"""Steady flows and forced balances against their formulas. `pytest -s` prints the figures."""

import numpy as np
import pytest

import thalweg as tw
from support.cases import relative_l1
from support.scenes import G, assert_balanced, flat


def macdonald_channel(inflow, rain):
    """The bed under which a chosen depth is the steady state (MacDonald and others, 1997)."""
    x = np.linspace(0, 1000, 40_001)
    depth = (4 / G) ** (1 / 3) * (1 + np.exp(-16 * (x / 1000 - 0.5) ** 2) / 2)
    q = inflow + rain * x
    head = depth + q**2 / (2 * G * depth**2)
    loss = 0.033**2 * q**2 / depth ** (10 / 3) + q * rain / (G * depth**2)
    bed = -head - np.concatenate([[0], np.cumsum((loss[1:] + loss[:-1]) / 2 * np.diff(x))])
    return bed[100::200], depth[100::200], bed[-1] + depth[-1]


@pytest.mark.parametrize(("inflow", "rain"), [(2, 0), (1, 0.001)])
def test_macdonalds_channel(inflow, rain):
    bed, exact, outlet = macdonald_channel(inflow, rain)
    sim = tw.ShallowWater(
        tw.Terrain(bed, 5),
        manning=0.033,
        boundaries={"west": tw.Discharge(inflow), "east": tw.Level(outlet)},
        forcing=[tw.Rain(rain * 3.6e6)],
    )
    sim.run(6000)
    print(f"MacDonald, rain {rain} m/s: {relative_l1(sim.depth, exact):.3%}")
    assert relative_l1(sim.depth, exact) <= 0.01
    assert_balanced(sim)


def bernoulli_depth(q, head, subcritical):
    roots = np.sort(np.roots([1, -head, 0, q**2 / (2 * G)]).real)
    return roots[2 if subcritical else 1]


@pytest.mark.parametrize(
    ("name", "q", "outlet"),
    [("subcritical", 4.42, 2), ("transcritical", 1.53, 0.66), ("with a jump", 0.18, 0.33)],
)
def test_flow_over_a_bump(name, q, outlet):
    x = (np.arange(250) + 0.5) / 10
    bed = np.maximum(0.2 - 0.05 * (x - 10) ** 2, 0)
    tail = [bernoulli_depth(q, outlet + q**2 / (2 * G * outlet**2) - z, True) for z in bed]
    crest = [
        bernoulli_depth(q, 0.2 + 1.5 * (q**2 / G) ** (1 / 3) - z, place < 10)
        for place, z in zip(x, bed, strict=True)
    ]
    tail, crest = np.array(tail), np.array(crest)
    thrust = [q**2 / h + G * h**2 / 2 for h in (tail, crest)]
    jumped = (x > 11) & (thrust[0] > thrust[1])
    exact = tail if name == "subcritical" else np.where(jumped, tail, crest)
    sim = tw.ShallowWater(
        tw.Terrain(bed, 0.1),
        level=outlet,
        boundaries={"west": tw.Discharge(q), "east": tw.Level(outlet)},
    )
    sim.run(600)
    print(f"bump, {name}: {relative_l1(sim.depth, exact):.3%}")
    assert relative_l1(sim.depth, exact) <= 0.01


def ramp(value, seconds):
    """A smooth rise to `value`, which then holds for as long again."""
    return tw.Series.from_function(
        lambda t: np.multiply(value, np.sin(np.pi / 2 * min(t / seconds, 1)) ** 2),
        2 * seconds,
        seconds / 200,
    )


@pytest.mark.parametrize(("drag", "coefficient"), [(None, 0.75e-3 + 0.067e-3 * 20), (1e-3, 1e-3)])
def test_wind_set_up(drag, coefficient):
    """g h ∇h = τ/ρ, so h² rises linearly downwind."""
    wind = tw.Wind(ramp((12, -16), 40_000), drag=drag)
    sim = tw.ShallowWater(flat((24, 30), (100, 150)), depth=2, manning=0.02, forcing=[wind])
    sim.run(80_000)
    north, east = np.gradient(sim.depth**2 * G / 2, 150, 100)
    stress = 1.225e-3 * coefficient * 20 * np.array([12, -16])
    measured = np.array([east[3:-3, 3:-3].mean(), north[3:-3, 3:-3].mean()])
    print(f"wind set-up: {np.abs(measured / stress - 1).max():.3%}")
    np.testing.assert_allclose(measured, stress, rtol=0.01)


@pytest.mark.parametrize("latitude", [45, -30])
def test_geostrophic_balance(latitude):
    """A jet with f u = −g ∂η/∂y stays as it is."""
    f = 2 * 7.2921e-5 * np.sin(np.radians(latitude))
    terrain = flat((100, 4), 5000)
    k = 2 * np.pi / 500e3
    y = np.broadcast_to(terrain.y[:, None], terrain.shape)
    rise, u = 0.2 * np.sin(k * y), -G / f * 0.2 * k * np.cos(k * y)
    sim = tw.ShallowWater(
        terrain,
        depth=50 + rise,
        velocity=(u, 0),
        boundaries=tw.Periodic(),
        forcing=[tw.Coriolis(latitude)],
    )
    sim.run(5 * 86400)
    errors = relative_l1(sim.depth - 50, rise), relative_l1(sim.velocity[0], u)
    print(f"geostrophic balance at {latitude}°: level {errors[0]:.3%}, velocity {errors[1]:.3%}")
    assert max(errors) <= 0.01


def test_inertial_circles_turn_right_in_the_north():
    sim = tw.ShallowWater(
        flat((4, 4), 1e5),
        depth=10,
        velocity=(1, 0),
        boundaries=tw.Periodic(),
        forcing=tw.Coriolis(30),
    )
    sim.run(10.25 * 86164.1)  # at 30°, one turn takes a sidereal day
    np.testing.assert_allclose(sim.velocity[:, 0, 0], (0, -1), atol=0.12)
    np.testing.assert_allclose(sim.speed, 1, atol=0.01)


@pytest.mark.parametrize("scheme", ["staggered", "muscl", "cir"])
def test_a_steady_force_tilts_the_surface(scheme):
    sim = tw.ShallowWater(flat(100), depth=2, forcing=[tw.Force(ramp(0.02, 2000))], scheme=scheme)
    sim.run(4000)
    assert np.polyfit(sim.terrain.x, sim.level, 1)[0] == pytest.approx(0.02 / G, rel=0.01)


@pytest.mark.parametrize("scheme", ["staggered", "muscl", "cir"])
def test_pressure_holds_the_level_down_like_a_barometer(scheme):
    terrain, low = flat((20, 30)), tw.Circle((12, 9), 5)
    level = 1 - 0.05 * terrain.mask(low)
    pressure = tw.Pressure(0.05 * 1000 * G, where=low, duration=20)
    sim = tw.ShallowWater(terrain, level=level, forcing=[pressure], scheme=scheme)
    sim.run(20)
    assert sim.speed.max() < 1e-12
    sim.run(21)
    assert sim.speed.max() > 0.01
    np.testing.assert_array_equal(sim.bed, 0)


@pytest.mark.parametrize("scheme", ["staggered", "muscl", "cir"])
def test_friction_slows_a_sheet_as_mannings_law_says(scheme):
    sim = tw.ShallowWater(
        flat((4, 4)),
        depth=0.5,
        velocity=(0.6, 0.8),
        manning=0.04,
        boundaries=tw.Periodic(),
        scheme=scheme,
    )
    sim.run(50)
    speed = 1 / (1 + G * 0.04**2 / 0.5 ** (4 / 3) * 50)
    np.testing.assert_allclose(sim.velocity[:, 0, 0], (0.6 * speed, 0.8 * speed), rtol=2e-3)


def test_a_wave_boundary_sends_its_level_in_and_lets_the_echo_out():
    pulse = tw.Series.from_function(lambda t: 1 + 0.01 * np.exp(-(((t - 15) / 4) ** 2)), 200, 0.1)
    sim = tw.ShallowWater(flat(200), depth=1, boundaries={"west": tw.Wave(pulse)}, gauges={"g": 50})
    sim.run(200)
    gauge = sim.gauges["g"]
    assert gauge.level[gauge.time < 60].max() - 1 == pytest.approx(0.01, rel=0.02)
    assert np.abs(sim.level - 1).max() < 2e-4
