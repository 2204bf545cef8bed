"""Laboratory and field measurements, and published solutions, with default settings.

`make validate` prints the figures that docs/validation.md gives.
"""

import gzip

import numpy as np
import pytest

import thalweg as tw
from support.cases import relative_l1
from support.scenes import G, assert_balanced

pytestmark = pytest.mark.slow


def numbers(path, **options):
    """The rows of a table that start with a number."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", errors="replace") as file:
        rows = [line.replace(",", " ") for line in file if line.strip()[:1] in set("-0123456789")]
    return np.loadtxt(rows, **options)


@pytest.mark.parametrize("kind", [tw.Level, tw.Wave])
def test_monai_valley(reference, kind):
    folder = reference / "monai"
    bed = tw.Terrain.read(folder / "Benchmark_2_Bathymetry.asc.gz", crs="local").elevation
    terrain = tw.Terrain(bed, 0.014, origin=(-0.007, -0.007))
    incoming = tw.Series(*numbers(folder / "Benchmark_2_input.txt").T)
    sim = tw.ShallowWater(
        terrain,
        level=0,
        manning=0.0025,
        boundaries={"west": [tw.Absorbing(), kind(incoming, duration=22.5)]},
        gauges={"5": (4.521, 1.196), "7": (4.521, 1.696), "9": (4.521, 2.196)},
        maxima=True,
    )
    sim.run(25)
    time, *measured = numbers(folder / "output_ch5-7-9.txt")[:501].T
    errors = [
        1000 * np.abs(np.interp(time, gauge.time, gauge.level) - centimetres / 100).mean()
        for gauge, centimetres in zip(sim.gauges.values(), measured, strict=True)
    ]
    gully = terrain.mask(tw.Circle((5.1575, 1.88), 0.15))
    run_up = sim.bed[gully & (sim.max_depth >= 0.003)].max()
    print(f"\nMonai, {kind.__name__}: errors {np.round(errors, 2)} mm, run-up {run_up:.4f} m")
    assert_balanced(sim)
    if kind is tw.Level:
        assert np.all(errors <= 1.1 * np.array([3.4, 2.9, 3.2]))
        assert 0.08 <= run_up <= 0.10


def test_merewether(reference):
    folder = reference / "merewether"
    terrain = tw.Terrain.read(folder / "derived_bed_with_houses.asc.gz", crs="local")
    marks = numbers(folder / "point_observations.csv", usecols=range(4))
    sim = tw.ShallowWater(
        terrain,
        manning=terrain.sample(folder / "derived_manning.asc.gz", fill=0.04),
        boundaries={"north": tw.Outflow(), "east": tw.Outflow()},
        forcing=[tw.Source(19.7, where=tw.Circle((382265, 6354280), 10))],
        gauges={f"{number:g}": (x, y) for x, y, number, _ in marks},
    )
    sim.run(1000)
    errors = np.array([gauge.level[-1] for gauge in sim.gauges.values()]) - marks[:, 3]
    print(f"\nMerewether: errors {np.round(errors, 2)} m, mean {np.abs(errors).mean():.3f} m")
    assert np.abs(errors).mean() <= 0.20
    assert_balanced(sim)


@pytest.fixture(scope="module")
def building_errors(reference):
    folder = reference / "isolated_building"
    terrain = tw.Terrain.read(folder / "derived_bed_5cm.asc", crs="local")
    places = numbers(folder / "point_gauges.csv", usecols=(0, 1))
    sim = tw.ShallowWater(
        terrain,
        level=np.broadcast_to(np.where(terrain.x < 6.75, 0.4, 0.02), terrain.shape),
        manning=0.01,
        gauges={f"G{number}": tuple(place) for number, place in enumerate(places, 1)},
    )
    sim.run(30)
    time, *measured = numbers(folder / "building_gauges_h.txt").T
    errors = np.array(
        [
            np.abs(np.interp(time, gauge.time, gauge.depth) - depth).mean()
            for gauge, depth in zip(sim.gauges.values(), measured, strict=True)
        ]
    )
    print(f"\nIsolated building: mean errors at G1 to G6 {np.round(1000 * errors, 1)} mm")
    assert_balanced(sim)
    return errors


JUMP = pytest.mark.xfail(strict=True, reason="the jump stands 0.25 m short of this gauge")


@pytest.mark.parametrize("gauge", [1, pytest.param(2, marks=JUMP), 3, 4, 5, 6])
def test_isolated_building(building_errors, gauge):
    """No worse than ANUGA's worst gauge, 23 mm, on a mesh with as many triangles."""
    assert building_errors[gauge - 1] <= 0.023


def test_solitary_wave_on_a_beach(reference):
    x = np.arange(-5, 100, 0.02) + 0.01
    k = np.sqrt(3 * 0.019 / 4)
    level = 0.019 / np.cosh(k * (x - 19.85) - np.arccosh(np.sqrt(20))) ** 2
    sim = tw.ShallowWater(
        tw.Terrain(np.maximum(-x / 19.85, -1), 0.02, origin=-5),
        level=level,
        velocity=-np.sqrt(G) * level,
        boundaries={"east": tw.Absorbing()},
        maxima=True,
    )
    places, *profiles = numbers(reference / "simple_beach" / "canonical_profiles.txt").T
    errors = []
    for time, profile in zip(range(35, 75, 5), profiles, strict=True):
        sim.run(time / np.sqrt(G))
        errors.append(np.nanmean(np.abs(np.interp(places, x, sim.level) - profile)) / 0.019)
    run_up, exact = sim.max_level[sim.max_depth > 1e-4].max(), np.nanmax(profiles)
    print(f"\nBeach: run-up {run_up:.4f} of {exact:.4f}; profiles within {max(errors):.1%} of H")
    assert run_up == pytest.approx(exact, rel=0.05)
    assert max(errors) <= 0.05


@pytest.mark.parametrize(
    ("name", "inflow", "rain"), [("mcdo_norain", 2, 0), ("mcdo_rain", 1, 3600)]
)
def test_macdonalds_long_channels(reference, name, inflow, rain):
    x, bed, level = numbers(reference / "swashes" / f"{name}.csv", usecols=range(3)).T
    outlet = 1.5 * bed[-1] - 0.5 * bed[-2] + 0.748324
    sim = tw.ShallowWater(
        tw.Terrain(bed, x[1] - x[0]),
        manning=0.033,
        boundaries={"west": tw.Discharge(inflow), "east": tw.Level(outlet)},
        forcing=[tw.Rain(rain)],
    )
    sim.run(6000)
    print(f"\n{name}, {len(x)} cells: {relative_l1(sim.depth, level - bed):.3%}")
    assert relative_l1(sim.depth, level - bed) <= 0.01


def test_macdonalds_channel_with_a_jump(reference):
    (path,) = (reference / "swashes").glob("MacDo_flu_tor_flu_Man.dat*")
    table = numbers(path, usecols=(0, 1, 2, 6))
    x, _, depth, bed = table[table[:, 1] == table[0, 1]].T
    outlet = 2.87871
    sim = tw.ShallowWater(
        tw.Terrain(bed, x[1] - x[0]),
        level=outlet,
        manning=0.0328,
        boundaries={"west": tw.Discharge(2), "east": tw.Level(outlet)},
    )
    sim.run(1500)
    print(f"\nMacDonald with a jump, {len(x)} cells: {relative_l1(sim.depth, depth):.3%}")
    assert relative_l1(sim.depth, depth) <= 0.02
