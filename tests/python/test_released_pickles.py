"""A release's pickles load whole, its modules import, and the names in its files are kept."""

import json
import pickle
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from support.full_scenes import HELD_TO, shown_by
from support.pickled import MODELS, read_pickles, readings, stored_names
from thalweg._moved import MOVED

FOLDER = Path(__file__).with_name("released") / "0.1.0"
PICKLES = read_pickles(FOLDER)
NAMES = json.loads((FOLDER / "names.json").read_text())


def load(name):
    return pickle.loads(PICKLES[name]["pickle"])


@pytest.mark.parametrize("name", PICKLES)
def test_it_loads_whole(name):
    thing = load(name)
    assert repr(thing)
    for now in (readings(thing), readings(pickle.loads(pickle.dumps(thing)))):
        for path, then in PICKLES[name]["readings"].items():
            if np.asarray(then).dtype == float:  # angles and sums are worked out afresh
                np.testing.assert_allclose(now[path], then, 1e-12, 1e-12, err_msg=path, strict=True)
            else:
                np.testing.assert_array_equal(now[path], then, path, strict=True)


@pytest.mark.parametrize("name", [name for name in PICKLES if "later" in PICKLES[name]])
def test_a_model_goes_on_to_the_releases_result(name):
    sim, (fields, measure, share) = load(name), HELD_TO[name]
    before = shown_by(sim)
    sim.run(4 * MODELS[name][1])

    def has_arrived(shown, field):
        now, then = (measure(np.float64(each[field])) for each in (shown, PICKLES[name]["later"]))
        return np.nansum(np.abs(now - then)) <= share * np.nansum(np.abs(then))

    assert [field for field in fields if not has_arrived(shown_by(sim), field)] == []
    assert not all(has_arrived(before, field) for field in fields)


def test_classes_and_arguments_are_stored_under_the_releases_names():
    """They are the file format. A new argument is written only when it is not its default."""
    listed = {
        f"{kind}.{name}" for kind, names in NAMES["arguments"].items() for name in names.split()
    }
    assert set().union(*(stored_names(load(name)) for name in PICKLES)) == listed


@pytest.mark.parametrize("module", NAMES["modules"])
def test_a_module_still_has_its_public_and_pickled_names(module):
    found = import_module(module)
    assert [name for name in NAMES["modules"][module].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_a_moved_module_is_the_same_under_its_old_path(old, new):
    moved = import_module(f"thalweg.{old}")
    assert moved is import_module(f"thalweg.{new}")
    assert moved.__spec__.name == f"thalweg.{new}"


@pytest.mark.parametrize(
    "path",
    [
        "cli.scene_things.read_bodies",
        "cli.scene_toml.read_toml",
        "cli.scene_values.SceneError",
        "models.erosion.Erosion",
        "models.place_boundaries.as_boundaries",
        "models.place_gauges.as_gauges",
        "models.voxel_inputs.VoxelRules",
        "render.sources.ModelSource",
    ],
)
def test_a_name_outside_the_reference_is_still_where_it_was(path):
    module, _, name = path.rpartition(".")
    assert getattr(import_module(f"thalweg.{module}"), name).__name__ == name
