"""The Basic Model Interface: CSDMS's own tests, and that it drives the same model."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bmi_tester
import numpy as np
import pytest
import standard_names

import thalweg as tw
from support.scenes import assert_balanced, hills
from thalweg.bmi import ShallowWaterBmi

BED, DEPTH = "land_surface__elevation", "land_surface_water__depth"
NORTHWARD = "land_surface_water_flow__y_component_of_velocity"
RAIN = "atmosphere_water__rainfall_volume_flux"
TERRAIN = hills((4, 7), cell_size=(2, 3), origin=(100, 200))
SCENE = f"""
[terrain]
elevation = {TERRAIN.elevation.tolist()}
cell_size = [2, 3]
origin = [100, 200]
[model]
depth = 0.5
[run]
until = 5
every = 2
"""


@pytest.fixture
def bmi(tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE)
    bmi = ShallowWaterBmi()
    bmi.initialize(str(tmp_path / "scene.toml"))
    return bmi


@pytest.mark.parametrize("dimensions", [1, 2])
def test_it_passes_bmi_tester(tmp_path, root, dimensions):
    shutil.copy(root / "data/beach.toml", tmp_path / "scene.toml")
    if dimensions == 2:
        (tmp_path / "scene.toml").write_text(SCENE)
    # Its stages share a conftest.py above them, and this project's settings are not for them.
    options = f"-c {os.devnull} -p no:cacheprovider --confcutdir={Path(bmi_tester.__file__).parent}"
    command = "-m bmi_tester thalweg.bmi:ShallowWaterBmi --root-dir . --config-file scene.toml"
    result = subprocess.run(
        [sys.executable, *command.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTEST_ADDOPTS": options},
        capture_output=True,
        text=True,
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
    assert len(re.findall(r"\d+ passed", result.stdout)) == 4
    assert "not a valid standard name" not in result.stdout


def test_it_steps_as_the_model_does(bmi):
    sim, depth = tw.ShallowWater(TERRAIN, depth=0.5), bmi.get_value_ptr(DEPTH)
    for time in (2, 4, 5):
        bmi.update()
        sim.run(time)
        assert bmi.get_current_time() == time
        assert np.array_equal(depth, sim.depth.ravel())
    assert np.array_equal(bmi.get_value(NORTHWARD, np.empty(28)), sim.velocity[1].ravel())
    assert bmi.get_value_at_indices(BED, np.empty(1), np.array([9])) == sim.bed[1, 2]


def test_the_grid_is_given_as_y_then_x(bmi):
    assert bmi.get_grid_shape(0, np.empty(2, int)).tolist() == [4, 7]
    assert bmi.get_grid_spacing(0, np.empty(2)).tolist() == [3, 2]
    assert bmi.get_grid_origin(0, np.empty(2)).tolist() == [201.5, 101]


def test_rain_holds_until_it_is_set_again(bmi):
    bmi.set_value(RAIN, np.full(28, 1e-3))
    bmi.update_until(3)
    bmi.set_value_at_indices(RAIN, np.arange(14), np.zeros(14))
    bmi.update_until(4)
    assert bmi.model.budget.rain == pytest.approx(1e-3 * 6 * (28 * 3 + 14), rel=1e-12)
    assert_balanced(bmi.model)


def test_writing_through_a_pointer_is_an_edit(bmi):
    bmi.get_value_ptr(DEPTH)[3] += 1
    bmi.get_value_ptr(NORTHWARD)[:] = 0.25
    bmi.update_until(0)
    assert bmi.model.budget.edits == pytest.approx(6)
    assert np.array_equal(bmi.model.velocity, np.multiply.outer((0, 0.25), np.ones((4, 7))))


def test_every_name_is_on_the_standard_list(bmi):
    listed = Path(standard_names.__file__).parent / "data/names-0.8.6.txt"
    assert set(bmi.get_output_var_names()) <= set(listed.read_text().split())


@pytest.mark.parametrize("axis", "xy")
def test_a_velocity_also_answers_to_its_name_without_flow(bmi, axis):
    short, standard = (
        f"land_surface_water{flow}__{axis}_component_of_velocity" for flow in ("", "_flow")
    )
    bmi.set_value(short, np.full(28, 0.5))
    assert (bmi.get_value(standard, np.empty(28)) == 0.5).all()
    bmi.get_value_ptr(short)[:] = 0.25
    assert (bmi.get_value_ptr(standard) == 0.25).all()
    bmi.update_until(0)
    assert (bmi.model.velocity["xy".index(axis)] == 0.25).all()


@pytest.mark.parametrize("depth", [0, 0.5])
def test_without_every_the_time_step_is_the_one_that_update_takes(bmi, tmp_path, depth):
    scene = SCENE.replace("every = 2", "").replace("depth = 0.5", f"depth = {depth}")
    (tmp_path / "scene.toml").write_text(scene)
    bmi.initialize(str(tmp_path / "scene.toml"))
    for count in range(6):
        if count == 2:
            bmi.set_value(RAIN, np.full(28, 1e-3))
        if count == 4:
            bmi.get_value_ptr(DEPTH)[3] += 5
        start, step = bmi.get_current_time(), bmi.get_time_step()
        bmi.update()
        assert bmi.get_current_time() - start == step > 0


def test_mistakes_are_named(bmi):
    with pytest.raises(ValueError, match=f"did you mean '{DEPTH}'"):
        bmi.get_var_units("land_surface_water_depth")
    with pytest.raises(ValueError, match="needs 28 values, not 5"):
        bmi.set_value(DEPTH, np.ones(5))
    with pytest.raises(ValueError, match=f"{RAIN} is -1"):
        bmi.set_value(RAIN, -np.ones(28))
    bmi.finalize()
    with pytest.raises(RuntimeError, match="initialize"):
        bmi.update()
