"""A failed write, a time zone or a refused edit loses nothing."""

import csv
import fcntl
import os
import struct
from datetime import datetime

import h5py
import numpy as np
import pytest
import xarray as xr

import thalweg as tw
from support import ranks
from support.disks import full_at
from support.full_scenes import SCENES, shallow_water, shown_by
from thalweg.cli.report import save_picture
from thalweg.io import locks
from thalweg.io.pvd import export_pvd


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.vtkhdf"


def tank(**options):
    return tw.ShallowWater(tw.Terrain(np.zeros((8, 8))), depth=1, **options)


def frames_in(path):
    with h5py.File(path) as file:
        names = [name for name, node in file.items() if isinstance(node, h5py.Dataset)]
        return {name: file[name][...] for name in [*names, "bodies/states"] if name in file}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore:the run goes on")
@pytest.mark.parametrize("failures", [1, 2])
@pytest.mark.parametrize("name", SCENES)
def test_going_on_after_a_full_disk_keeps_every_frame(tmp_path, path, name, failures):
    make, every = SCENES[name]
    sim, straight = make(), make()
    for model, file in ((sim, path), (straight, tmp_path / "straight.vtkhdf")):
        model.run(2 * every, file, every)
    for _ in range(failures):
        with full_at(path.stat().st_size + 150_000), pytest.raises(OSError, match="is whole"):
            sim.run(300 * every, path, every)
    assert sim.time > tw.load(path).time + every
    end = (sim.time // every + 3) * every
    sim.run(end, path, every)
    straight.run(end, tmp_path / "straight.vtkhdf", every)
    np.testing.assert_equal(frames_in(path), frames_in(tmp_path / "straight.vtkhdf"))


def test_frames_lost_to_a_full_disk_are_from_before_a_later_edit(path):
    sim = tw.ShallowWater(tw.Terrain(np.zeros((40, 40))), depth=1 + np.eye(40))
    sim.run(2, path, 1)
    with full_at(path.stat().st_size + 400_000), pytest.raises(OSError):
        sim.run(200, path, 1)
    edited, sim.depth = sim.time, 5
    sim.run(int(edited) + 2, path, 1)
    stored = frames_in(path)
    assert stored["time"].tolist() == list(range(int(edited) + 3))
    assert ((stored["depth"].mean(axis=(1, 2)) > 4) == (stored["time"] > edited)).all()


def test_ranks_that_go_on_after_a_full_disk_keep_every_frame(tmp_path, path):
    script = """
        import os, pytest
        from support.disks import full_at
        for name in ("run.vtkhdf", "straight.vtkhdf"):
            terrain = tw.Terrain(np.zeros((40, 40)))
            sim = tw.ShallowWater(terrain, depth=1 + np.eye(40), gauges={"a": (3, 30)}, comm=comm)
            sim.run(2, name, 1)
            if name == "run.vtkhdf":
                with full_at(os.path.getsize(name) + 200_000), pytest.raises(OSError):
                    sim.run(40, name, 1)
            sim.run(40, name, 1)
    """
    ranks.run(2, *ranks.script(script), cwd=tmp_path)
    straight = tmp_path / "straight.vtkhdf"
    np.testing.assert_equal(frames_in(path), frames_in(straight))
    np.testing.assert_equal(shown_by(tw.load(path)), shown_by(tw.load(straight)))


WRITERS = {
    "gauges.csv": lambda sim, path: sim.gauges.to_csv(path),
    "gauge.csv": lambda sim, path: sim.gauges["bay"].to_csv(path),
    "tracks.csv": lambda sim, path: sim.tracks.to_csv(path),
    "picture.png": save_picture,
    "saved.vtkhdf": lambda sim, path: sim.save(path, overwrite=True),
    "run.pvd": lambda sim, path: export_pvd(path.with_suffix(".vtkhdf"), path, overwrite=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_failed_write_leaves_the_old_files(tmp_path, path, name, capsys):
    sim = shallow_water()
    sim.run(0.5, path)
    WRITERS[name](sim, tmp_path / name)
    sim.run(8, path)
    old = files_in(tmp_path)
    with full_at(300), pytest.raises(OSError):
        WRITERS[name](sim, tmp_path / name)
    assert files_in(tmp_path) == old


def test_a_table_is_written_through_a_link_and_keeps_its_permissions(tmp_path):
    (table := tmp_path / "table.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(table)
    tank(gauges={"pier": (4, 4)}).gauges.to_csv(link)
    assert link.is_symlink() and table.read_text().startswith("time (s),pier level")
    assert table.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("zone", ["+10:00", "-03:30", "Z", ""])
def test_written_dates_name_the_right_instant(tmp_path, path, zone):
    sim = tank(gauges={"pier": (4, 4)}, start_date=f"2024-06-01T12:00{zone}")
    sim.run(2, path)
    end = datetime.fromisoformat(f"2024-06-01T12:00:02{zone}")
    tw.load(path).gauges.to_csv(tmp_path / "gauges.csv")
    *_, last = csv.DictReader((tmp_path / "gauges.csv").read_text().splitlines())
    assert datetime.fromisoformat(last["date"]).isoformat() == end.isoformat()
    in_utc = np.datetime64(end.replace(tzinfo=None) - end.utcoffset() if zone else end)
    assert xr.load_dataset(path, engine="h5netcdf").time[-1] == in_utc == sim.to_xarray().time


@pytest.mark.parametrize(
    ("scene", "warnings"),
    [
        ({"forcing": tw.Rain(tw.Series([0, 1, 2], [0, 30, 0]))}, 0),
        ({"forcing": tw.Rain(tw.Series([0, 1, 2], [0, 30, 30]))}, 1),
        ({"forcing": tw.Wind(tw.Series([0, 2], [(5, 1), (0, 0)]))}, 0),
        ({"forcing": tw.Wind(tw.Series([0, 2], [(5, 1), (0, 1)]))}, 1),
        ({"boundaries": {"west": tw.Discharge(tw.Series([0, 2], [1, 0]))}}, 0),
        ({"boundaries": {"west": tw.Level(tw.Series([0, 2], [1, 0]))}}, 1),
    ],
)
def test_only_a_series_that_is_cut_short_warns_of_its_end(recwarn, scene, warnings):
    recwarn.clear()
    tank(**scene).run(5)
    assert len(recwarn) == warnings


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["shallow-water", "pipes", "voxels"])
def test_a_refused_edit_in_a_frames_loop_changes_nothing(name):
    make, every = SCENES[name]
    far = (1e6, 1e6)
    values = [
        *(1e30, 1e300, -1e300, np.nan, np.ones(3), "much", {"salt": 1e300}, {"mud": 1}),
        *(
            tw.Source(1, where=far),
            tw.Spring(1, where=far),
            tw.Spill("mud", 1),
            tw.Rain(1, start="2020-01-01"),
        ),
        *({"west": tw.Periodic()}, {"west": tw.Level(1, where=far)}, tw.Sphere(1, far, 500)),
    ]

    def in_a_loop():
        sim = make()
        next(f for f in sim.frames(3 * every, every) if f.time > sim.time or f.time > every)
        return sim

    refusals = 0
    for field in (*make()._assignable, "add"):
        sim = in_a_loop()
        for value in values:
            before = shown_by(sim)
            try:
                sim.add(value) if field == "add" else setattr(sim, field, value)
            except (ValueError, TypeError, KeyError):
                np.testing.assert_equal(shown_by(sim), before, f"{field}: {value}")
                refusals += 1
            else:
                sim = in_a_loop()
    assert refusals > 2 * len(values)


def test_a_python_that_names_no_open_file_locks_writes_run_files(path, monkeypatch):
    for name in ("F_OFD_SETLK", "F_OFD_SETLKW"):
        monkeypatch.delattr(fcntl, name, raising=False)
    tank().run(1, path)
    with path.open("r+b") as first, path.open("r+b") as second:
        assert locks.become_writer(first.fileno()) and not locks.become_writer(second.fileno())


def test_a_viewers_lock_on_the_whole_file_is_named_and_not_waited_out(path, monkeypatch):
    """On NFS, HDF5's `flock` is such a lock."""
    monkeypatch.setattr(locks, "_PATIENCE", 0.1)
    sim = tank()
    sim.run(1, path)
    with path.open("rb") as viewer:
        every_byte = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, 0, 0, 0)
        fcntl.fcntl(viewer, locks._SET_LOCK, every_byte)
        with pytest.raises(TimeoutError, match=r"HDF5_USE_FILE_LOCKING=FALSE.*run\.vtkhdf"):
            sim.run(2, path)
    sim.run(2, path)
    assert tw.load(path).time == 2
