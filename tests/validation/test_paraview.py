"""Real ParaView opens a run file."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from support.body_scenes import jumble
from support.scenes import coast
from support.voxel_worlds import busy_cave

pytestmark = pytest.mark.slow

SCRIPT = """
import json, sys
from paraview import servermanager, simple
source, frames = simple.OpenDataFile(sys.argv[1]), []
for time in source.TimestepValues:
    source.UpdatePipeline(time)
    image = servermanager.Fetch(source)
    frame = {"time": time, "bounds": image.GetBounds()}
    for name in sys.argv[3:]:
        values = image.GetPointData().GetArray(name)
        frame[name] = [values.GetTuple(k) for k in range(values.GetNumberOfTuples())]
    frames.append(frame)
json.dump(frames, open(sys.argv[2], "w"))
"""

MESH_SCRIPT = """
import json, sys
from paraview import servermanager, simple
source, frames = simple.OpenDataFile(sys.argv[1]), []
for time in source.TimestepValues:
    source.UpdatePipeline(time)
    mesh = servermanager.Fetch(source)
    owners = mesh.GetPointData().GetArray("body")
    points = [(owners.GetValue(k), *mesh.GetPoint(k)) for k in range(mesh.GetNumberOfPoints())]
    frames.append({"time": time, "points": points, "triangles": mesh.GetNumberOfPolys()})
json.dump(frames, open(sys.argv[2], "w"))
"""


@pytest.fixture
def pvpython():
    program = os.environ.get("THALWEG_PVPYTHON") or shutil.which("pvpython")
    if not program:
        pytest.skip("no pvpython on PATH; install ParaView 6, or set THALWEG_PVPYTHON")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    if int(re.search(r"version (\d+)", banner)[1]) < 6:
        pytest.skip(f"{banner.strip()} is too old; set THALWEG_PVPYTHON to ParaView 6's pvpython")
    print(f"\n{banner.strip()}")
    return program


def read_in_paraview(pvpython, folder, sim, names):
    run, script, result = (folder / name for name in ("run.vtkhdf", "read.py", "read.json"))
    sim.run(5, run, every=2)
    script.write_text(SCRIPT)
    subprocess.run([pvpython, script, run, result, *names], check=True, timeout=300)
    return json.loads(result.read_text())


def test_paraview_reads_the_times_values_and_places(pvpython, tmp_path):
    names = ("depth", "level", "bed", "velocity")
    reads = read_in_paraview(pvpython, tmp_path, coast(), names)
    for frame, read in zip(coast().frames(5, 2), reads, strict=True):
        assert read["time"] == frame.time
        assert read["bounds"] == [100.5, 125.5, 200.75, 226.25, 0, 0]
        for name in names:
            np.testing.assert_array_equal(
                np.transpose(read[name])[:2].ravel(), np.float32(getattr(frame, name)).ravel()
            )


def test_paraview_reads_voxels_as_a_3d_time_series(pvpython, tmp_path):
    names = ("fill", "liquid", "solid", "flow")
    reads = read_in_paraview(pvpython, tmp_path, busy_cave(), names)
    for frame, read in zip(busy_cave().frames(5, 2), reads, strict=True):
        assert read["time"] == frame.time
        assert read["bounds"] == [11, 79, 1, 37, 100.25, 109.75]
        read["solid"] = np.greater(read["solid"], 0)
        for name in names:
            np.testing.assert_array_equal(
                np.transpose(read[name]).ravel(), getattr(frame, name).ravel()
            )


def test_paraview_reads_the_bodies_meshes(pvpython, tmp_path):
    script, result = tmp_path / "read.py", tmp_path / "read.json"
    jumble().run(12, tmp_path / "run.vtkhdf", every=3)
    script.write_text(MESH_SCRIPT)
    meshes = tmp_path / "run.bodies.vtkhdf"
    subprocess.run([pvpython, script, meshes, result], check=True, timeout=300)
    for frame, read in zip(jumble().frames(12, 3), json.loads(result.read_text()), strict=True):
        points = np.array(read["points"])
        present = {k: state for k, state in enumerate(frame.bodies) if not state.has_left}
        assert read["time"] == frame.time
        assert read["triangles"] == 2 * len(points) - 4 * len(present)
        for number, state in present.items():
            assert points[points[:, 0] == number, 1:].mean(axis=0) == pytest.approx(state.position)
