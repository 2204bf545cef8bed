"""Real ParaView opens a run of each model, and its export. `make test-paraview` installs one."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from support.body_scenes import jumble
from support.full_scenes import drops, pipes
from support.scenes import coast
from support.voxel_worlds import busy_cave
from thalweg.cli import main

pytestmark = pytest.mark.slow

SCRIPT = """
import json, sys
from paraview import servermanager, simple
source, frames = simple.OpenDataFile(sys.argv[1]), []
for time in source.TimestepValues:
    source.UpdatePipeline(time)
    data = servermanager.Fetch(source)
    places = range(data.GetNumberOfPoints())
    frame = {"time": time, "bounds": data.GetBounds(), "cells": data.GetNumberOfCells()}
    frame["points"] = [data.GetPoint(k) for k in places]
    for name in sys.argv[3:]:
        frame[name] = [data.GetPointData().GetArray(name).GetTuple(k) for k in places]
    frames.append(frame)
json.dump(frames, open(sys.argv[2], "w"))
"""


@pytest.fixture(params=["vtkhdf", "pvd"])
def in_paraview(request, tmp_path):
    """Runs a model, and gives each frame of its file, or a sibling, as ParaView reads it."""
    program = os.environ.get("THALWEG_PVPYTHON") or shutil.which("pvpython")
    if not program:
        pytest.skip("no pvpython on PATH; run `make test-paraview`, or set THALWEG_PVPYTHON")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout.strip()
    if request.param == "vtkhdf" and int(re.search(r"version (\d+)", banner)[1]) < 6:
        pytest.skip(f"{banner} reads only the export")

    def read(sim, until, every, names, stem="run"):
        run, script, result = (tmp_path / name for name in ("run.vtkhdf", "read.py", "read.json"))
        sim.run(until, run, every)
        if request.param == "pvd":
            assert main(["export", str(run)]) == 0
        script.write_text(SCRIPT)
        opened = tmp_path / f"{stem}.{request.param}"
        subprocess.run([program, script, opened, result, *names], check=True, timeout=300)
        return json.loads(result.read_text())

    return read


@pytest.mark.parametrize(
    ("scene", "every", "names"),
    [
        (coast, 2, ("depth", "level", "bed", "velocity")),
        (pipes, 5, ("depth", "level", "bed", "velocity", "eroded", "sediment")),
        (drops, 2**15, ("bed", "eroded", "deposited")),
    ],
    ids=["shallow water", "pipes", "drops"],
)
def test_it_reads_the_times_values_and_places(in_paraview, scene, every, names):
    reads, terrain = in_paraview(scene(), 2.5 * every, every, names), scene().terrain
    for frame, read in zip(scene().frames(2.5 * every, every), reads, strict=True):
        assert read["time"] == frame.time
        assert read["bounds"] == [*terrain.x[[0, -1]], *terrain.y[[0, -1]], 0, 0]
        for name in names:
            np.testing.assert_array_equal(
                np.transpose(read[name])[:2].ravel(), np.float32(getattr(frame, name)).ravel()
            )


def test_it_reads_voxels_as_a_3d_time_series(in_paraview):
    names = ("fill", "liquid", "solid", "flow")
    reads = in_paraview(busy_cave(), 5, 2, names)
    for frame, read in zip(busy_cave().frames(5, 2), reads, strict=True):
        assert read["time"] == frame.time
        assert read["bounds"] == [11, 79, 1, 37, 100.25, 109.75]
        read["solid"] = np.greater(read["solid"], 0)
        for name in names:
            np.testing.assert_array_equal(
                np.transpose(read[name]).ravel(), getattr(frame, name).ravel()
            )


def test_it_reads_the_bodies_meshes(in_paraview):
    reads = in_paraview(jumble(), 12, 3, ["body"], stem="run.bodies")
    for frame, read in zip(jumble().frames(12, 3), reads, strict=True):
        points, owners = np.array(read["points"]), np.ravel(read["body"])
        present = {k: state for k, state in enumerate(frame.bodies) if not state.has_left}
        assert read["time"] == frame.time
        assert read["cells"] == 2 * len(points) - 4 * len(present)
        for number, state in present.items():
            assert points[owners == number].mean(axis=0) == pytest.approx(state.position)
