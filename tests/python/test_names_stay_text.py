"""The names of gauges and tracers come back from CSV and HDF5 as they were given."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import strategies as st

import thalweg as tw
from support.properties import for_all
from support.scenes import flat
from thalweg.io.run_frames import RunFrames

AWKWARD = ["=1+1", "'=1+1", "+A1", "-2", "@SUM(A1)", "\t=1", "a,b", 'the "weir"', "two\nlines"]
AWKWARD += ["1e5", "2024-06-01", "NaN", "a/b", "..", ".", "/restart", "crs", "écluse", "橋", ""]


def check_gauges(names):
    places = {name: (k + 0.5, 0.5) for k, name in enumerate(names)}
    depth = 1.0 + np.indices((2, len(names)))[1]
    with tempfile.TemporaryDirectory() as folder:
        tw.ShallowWater(flat(depth.shape), depth=depth, gauges=places).save(Path(folder, "a.hdf"))
        gauges = tw.load(Path(folder, "a.hdf")).gauges
        gauges.to_csv(Path(folder, "gauges.csv"))
        with Path(folder, "gauges.csv").open(newline="", encoding="utf-8") as file:
            header, row = csv.reader(file)
    assert list(gauges) == names
    assert not any(heading.startswith(tuple("=+-@\t\r")) for heading in header)
    for name, heading in zip(names, header[2::4], strict=True):
        assert heading in (f"{name} depth (m)", f"'{name} depth (m)")
    assert list(map(float, row[2::4])) == depth[0].tolist()


def test_awkward_gauge_names():
    check_gauges(AWKWARD)


@for_all(st.lists(st.text(), min_size=1, max_size=4, unique=True), few=10, many=500)
def test_any_gauge_names(names):
    check_gauges(names)


def check_tracer(name):
    sim = tw.ShallowWater(flat((2, 3)), depth=1, tracers={name: 0.25})
    with tempfile.TemporaryDirectory() as folder:
        sim.save(path := Path(folder, "run.vtkhdf"))
        assert list(tw.load(path).tracers) == [name]
        assert RunFrames(path).read(0, name)[0].tolist() == [[0.25] * 3] * 2
        with xr.open_dataset(path) as data:
            assert (data[name] == 0.25).all()
            assert data[name].long_name == f"{name} concentration"


@pytest.mark.parametrize("name", ["e5", "NaN", "z", "flow", "_dye", "E coli-2", "sél", "塩"])
def test_awkward_tracer_names(name):
    check_tracer(name)


@pytest.mark.parametrize("name", ["a/b", "..", "a.b", "1e5", "=1", "a,b", "dye\n", "", "restart"])
def test_a_tracer_name_that_a_file_could_not_hold_is_refused(name):
    with pytest.raises(ValueError, match="a tracer's name must be|a tracer cannot be named"):
        check_tracer(name)
