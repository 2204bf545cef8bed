"""Each feature has the processor's bits on a device, and keeps its maps there."""

import re

import numpy as np
import pytest

import thalweg as tw
from support import device_scenes as scenes
from support import ranks
from support.device_scenes import differences, made, traffic
from thalweg.drivers import nvrtc

SINGLE = {"dtype": "float32"}
CASES = {
    "bare": (scenes.bare, SINGLE),
    "soaking": (scenes.soaking, {}),
    "busy": (scenes.busy, {}),
    "busy, muscl": (scenes.busy, {"scheme": "muscl"}),
    "wrapped": (scenes.wrapped, SINGLE),
    "wrapped, muscl": (scenes.wrapped, SINGLE | {"scheme": "muscl"}),
    "characteristics": (scenes.characteristics, {}),
    "flume": (scenes.flume, {}),
    "flume, muscl": (scenes.flume, SINGLE | {"scheme": "muscl"}),
    "weather": (scenes.weather, SINGLE),
    "built": (scenes.built, SINGLE),
    "shaken": (scenes.shaken, {}),
    "cloudy": (scenes.cloudy, {}),
    "subgrid, soaking": (scenes.soaking, SINGLE | {"subgrid": 3, "maxima": True}),
    "subgrid, built": (scenes.built, {"subgrid": 2}),
    "subgrid, weather": (scenes.weather, {"subgrid": 3}),
    "subgrid, shaken": (scenes.shaken, {"subgrid": 3}),
    "subgrid, cloudy": (scenes.cloudy, {"subgrid": 3}),
}


def shown(sim):
    """What a user reads, which comes from the device by other ways than a checkpoint does."""
    return sim._stored_maps(), sim.bed, sim.velocity, dict(sim.tracers)


@pytest.mark.parametrize("name", CASES)
def test_a_scene_has_the_processors_bits(device, name):
    scene, options = CASES[name]
    sim, twin = made(scene, **options), made(scene, **options, device=device)
    until = 7 if scene is scenes.soaking else 3
    for frames in zip(sim.frames(until, 1.1), twin.frames(until, 1.1), strict=True):
        assert frames[0].depth.tobytes() == frames[1].depth.tobytes()
    assert twin._driver.launches > 3 * twin.steps > 10
    np.testing.assert_equal(shown(twin), shown(sim))
    assert differences(sim, twin) == []


@pytest.mark.parametrize("subgrid", [1, 2])
def test_every_edit_between_steps(device, subgrid):
    def edits(sim):
        for name, value in {
            "level": np.fmax(sim.level, 0.6),
            "velocity": (0.1, -0.2),
            "bed": sim.bed - 0.05,
            "manning": 0.02 + 0 * sim.bed,
            "tracers": {"dye": 0.5},
            "boundaries": tw.Absorbing(),
            "forcing": sim.forcing[:2],
        }.items():
            yield setattr(sim, name, value)
        yield sim.add(tw.Spill("dye", 2))
        yield sim.add(tw.Pressure(scenes.Y))
        yield sim.add(tw.Uplift(0.01 * scenes.X))
        yield sim.reset_maxima()

    sim, twin = (made(scenes.built, subgrid=subgrid, device=on) for on in ("cpu", device))
    for _ in zip(edits(sim), edits(twin), strict=True):
        sim.step(2)
        twin.step(2)
    assert differences(sim, twin) == []


def test_a_sum_of_many_terms_takes_few_kernels_and_arguments(device):
    """Steps span ever fewer maps of rain, while more and more ground is rising."""
    rain = tw.Series(
        0.01 * np.arange(300) ** 1.2, 900 * np.random.default_rng(0).random((300, 25, 37))
    )
    patches = [tw.Circle(scenes._at(2 * k, 12), 5) for k in range(12)]
    forcing = [
        tw.Rain(rain),
        *(tw.CurveNumber(99.9, 0, where=patch) for patch in patches),
        *(tw.Uplift(0.1, where=patch, start=k / 9, duration=9) for k, patch in enumerate(patches)),
    ]
    sim, twin = (made(scenes.busy, forcing=forcing, device=on) for on in ("cpu", device))
    sim.run(2)
    twin.run(2)
    assert differences(sim, twin) == []
    names = [name for name, _ in twin._driver.texts]
    assert max(map(names.count, {*names} - {"thalweg_gather", "thalweg_wrap"})) <= 8
    # OpenCL promises no more than 1,024 bytes of them.
    for name, text in twin._driver.texts:
        assert 8 * len(re.findall(r"RESTRICT|^    \w+ n\d+;", text, re.MULTILINE)) < 900, name


@pytest.mark.parametrize(
    "options",
    [
        {"velocity": (-0.0, -0.0), "scheme": "staggered"},
        {"velocity": (-0.0, -0.0), "scheme": "muscl"},
        {"forcing": [tw.Uplift(np.eye(40, 70))], "subgrid": 2},
    ],
    ids=["staggered", "muscl", "uplift"],
)
def test_a_start_from_still_water(device, options):
    sim, twin = (
        tw.ShallowWater(tw.Terrain(np.zeros((40, 70))), level=2, **options, device=on)
        for on in ("cpu", device)
    )
    sim.step(2)
    twin.step(2)
    assert differences(sim, twin) == []


def test_a_fault_is_named_as_on_the_processor(device):
    def fault(on):
        sim = made(scenes.characteristics, device=on)
        sim.add(tw.Source(-300, where=scenes._at(4, 20)))
        with pytest.raises(tw.SimulationError, match="a cell ran dry") as raised:
            sim.run(9)
        return str(raised.value)

    assert fault(device) == fault("cpu")


def test_ranks_have_the_bits_of_one_processor(device):
    script = """
        from support import device_scenes as scenes
        device = next(each for each in tw.devices() if each.kind == "opencl")
        for scene, options in [
            (scenes.shaken, {}),
            (scenes.busy, {"scheme": "muscl"}),
            (scenes.wrapped, {"dtype": "float32"}),
            (scenes.built, {"subgrid": 2}),
        ]:
            sim = scenes.made(scene, **options)
            twin = scenes.made(scene, **options, device=device, comm=comm)
            sim.run(1.5), twin.run(1.5)
            assert scenes.differences(sim, twin.gather(everywhere=True)) == [], scene
    """
    ranks.run(2, *ranks.script(script))


@pytest.mark.parametrize("options", [{}, {"scheme": "muscl"}, {"subgrid": 3}], ids=str)
def test_a_bare_step_is_six_launches_and_two_numbers(device, options):
    sim = made(scenes.bare, **SINGLE, **options, device=device)
    sim.step(3)
    launches, moved = traffic(sim)
    assert launches <= 6
    assert moved == 16


@pytest.mark.parametrize("rising", [False, True])
def test_no_map_crosses_the_bus(device, rising):
    """The same things on four times the ground move no more, but for the partial sums.

    An open face's share of those is under a byte. While the ground moves it takes 48 more.
    """

    def moved(side):
        bed = 0.1 * np.random.default_rng(0).random((side, side))
        near = tw.Circle((0, 9), 5)
        uplift = [tw.Uplift(bed, duration=99)] * rising
        sim = tw.ShallowWater(
            tw.Terrain(bed),
            level=1,
            manning=0.03 + bed / 9,
            boundaries={
                "west": [tw.Level(1.1), tw.Discharge(2, where=near)],
                "south": tw.Tide(1),
                "north": tw.Outflow(0.01),
            },
            forcing=[tw.Rain(900 * bed), tw.GreenAmpt(20, 100, bed), *uplift],
            structures={"weir": tw.Weir(tw.Line([(9, 0), (0, 19)]), 0.5)},
            tracers={"dye": tw.Tracer(bed, diffusion=0.1, decay=0.01)},
            gauges={"pier": (5, 5), "line": tw.Line([(3, 0), (3, 9)])},
            maxima=True,
            device=device,
        )
        sim.step(3)
        read = sim._driver.bytes_read
        assert sim.budget.rain > 0
        assert sim._driver.bytes_read - read < 100
        assert sim.depth.nbytes < sim._driver.bytes_read - read < 2 * sim.depth.nbytes
        return traffic(sim)[1]

    more_faces = 3 * 128
    assert 0 <= moved(256) - moved(128) < 300 + more_faces * (1 + 48 * rising)


def test_the_cuda_text_compiles_for_hopper(device):
    if 90 not in nvrtc.architectures():
        pytest.skip("NVRTC is not installed")
    texts = set()
    for options in ({}, {"subgrid": 2}):
        sim = made(scenes.built, **options, device=device)
        sim.step(2)
        texts |= set(sim._driver.texts)
    assert len(texts) > 50
    for name, text in texts:
        assert nvrtc.usage(name, text, "sm_90").spill_stores == 0, name
