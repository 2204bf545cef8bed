"""Gauges, tracks and meshes are read and written by their new parts, and stay right."""

import h5py
import numpy as np
import pytest

import thalweg as tw
from support.body_scenes import jumble
from support.disks import IO_COUNTS, bytes_written
from support.full_scenes import shallow_water, shown_by
from thalweg.render.sources.base import ModelSource

counts_bytes = pytest.mark.skipif(not IO_COUNTS.exists(), reason="needs Linux's count of bytes")


def tank(cells, **options):
    return tw.ShallowWater(tw.Terrain(np.zeros((cells, cells))), depth=1, threads=1, **options)


@counts_bytes
def test_a_checkpoint_writes_only_the_new_gauge_samples(tmp_path):
    def cost(steps):
        sim = tank(8, gauges={str(k): (k % 8 + 0.5, k // 8 + 0.5) for k in range(20)})
        sim.step(steps)
        sim.run(sim.time + 1, path := tmp_path / f"{steps}.vtkhdf")
        return bytes_written(tw.load(path).run, sim.time + 1, path)

    assert cost(20000) / cost(2000) < 2


@counts_bytes
def test_one_more_frame_writes_only_its_own_body_meshes(tmp_path):
    def cost(frames):
        balls = [tw.Sphere(0.4, (3 + 2 * (k % 5), 3 + 2 * (k // 5)), 500) for k in range(25)]
        sim = tank(14, bodies=balls)
        sim.run(1, path := tmp_path / f"{frames}.vtkhdf", every=1 / frames)
        return bytes_written(sim.run, 1.1, path)

    assert cost(200) / cost(20) < 2


def test_what_is_read_and_stored_follows_every_kind_of_change(tmp_path):
    path, sim = tmp_path / "run.vtkhdf", shallow_water()
    changes = [
        lambda: setattr(sim, "level", 0.55),
        lambda: sim.add(tw.Sphere(0.1, (2, 4), 500)),
        lambda: sim.step(3),
        lambda: sim.add(tw.Sphere(0.1, (3, 12), 500)),
        lambda: setattr(sim, "level", 0.5),
        lambda: ModelSource(sim).play(1, 60),
        lambda: list(sim.frames(sim.time + 1, 0.3)),
    ]
    for change in changes:
        earlier = shown_by(sim)
        kept = {name: values.copy() for name, values in earlier.items()}
        sim.run(sim.time, path)
        change()
        np.testing.assert_equal(shown_by(sim), shown_by(sim.copy()))
        np.testing.assert_equal(earlier, kept)
        sim.run(sim.time, path)
        np.testing.assert_equal(shown_by(tw.load(path)), shown_by(sim))


def test_tracks_are_stored_whole_as_they_are_thinned(tmp_path):
    path, sim = tmp_path / "run.vtkhdf", tank(4, bodies=tw.Sphere(0.1, (1, 1), 500), max_step=0.01)
    for until in (30, 35, 45, 50, 90):
        sim.run(until, path)
        np.testing.assert_equal(shown_by(tw.load(path)), shown_by(sim))
    assert len(sim.tracks[0].time) < sim.steps / 2


def test_a_gauges_record_cannot_be_changed():
    sim = shallow_water()
    sim.step(2)
    pier = sim.gauges["pier"]
    for values in (pier.time, pier.level, pier.velocity, sim.gauges["bay"].discharge):
        assert not values.flags.writeable


def test_meshes_that_grew_are_those_made_at_once(tmp_path):
    def meshes():
        arrays = {}

        def keep(name, node):
            if isinstance(node, h5py.Dataset):
                arrays[name] = node[...]

        with h5py.File(sibling) as file:
            file.visititems(keep)
            return arrays, file["VTKHDF/Steps"].attrs["NSteps"]

    run, sibling, sim = tmp_path / "run.vtkhdf", tmp_path / "run.bodies.vtkhdf", jumble()
    for until in (0, 1, 2, 2, 12):
        sim.run(until, run, every=1)
        if until == 1:
            sim.add(tw.Box(0.5, (3, 3), 500))
    grown = meshes()
    sibling.unlink()
    sim.run(12, run)
    np.testing.assert_equal(grown, meshes())
