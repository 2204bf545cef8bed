"""Files written by released versions open whole, and their runs go on."""

import shutil
from pathlib import Path

import h5py
import numpy as np

import thalweg as tw
from support.scenes import OBSERVERS, assert_balanced, coast


def test_format_1(tmp_path):
    """The file is `coast(start_date="2024-06-01", **OBSERVERS)`, run to 4 s, `every=2`."""
    path = shutil.copy(Path(__file__).with_name("released") / "format-1.vtkhdf", tmp_path)
    sim, scene = tw.load(path), coast(**OBSERVERS)
    assert (sim.time, sim.start_date.year, sim.terrain.crs) == (4, 2024, scene.terrain.crs)
    assert sim.forcing == scene.forcing
    assert list(sim.boundaries) == list(scene.boundaries)
    assert len(sim.gauges["bay"].discharge) == sim.steps + 1
    with h5py.File(path) as file:
        np.testing.assert_array_equal(file["depth"][-1], np.float32(sim.depth))
        np.testing.assert_array_equal(file["max_speed"], np.float32(sim.max_speed))
    sim.run(8, path, every=2)
    assert_balanced(sim)
    with h5py.File(path) as file:
        assert file["time"][...].tolist() == [0, 2, 4, 6, 8]
