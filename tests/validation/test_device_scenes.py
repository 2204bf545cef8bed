"""Any scene has the processor's bits on a device."""

import pytest
from hypothesis import assume
from hypothesis import strategies as st

import thalweg as tw
from support.device_scenes import differences
from support.properties import for_all
from support.random_scenes import scenes_for_a_device

pytestmark = pytest.mark.slow


def stepped(sim, steps):
    """Any fault's message."""
    try:
        sim.step(steps)
    except tw.DeviceError:
        raise
    except tw.SimulationError as error:
        return str(error)
    return None


@for_all(scenes_for_a_device(), st.integers(1, 12), st.integers(1, 30), few=10, many=600)
def test_a_random_scene(scene, before, after):
    try:
        sim = tw.ShallowWater(**scene, threads=1)
    except ValueError:  # such as a weir that parts no cells
        assume(False)
    twin = tw.ShallowWater(**scene, device=tw.devices()[0])
    for steps in (before, after):
        fault = stepped(sim, steps)
        assert stepped(twin, steps) == fault
        if fault:
            return
        assert differences(sim, twin) == []
        for each in (sim, twin):
            each.manning = each.manning
