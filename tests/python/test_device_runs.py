"""Models on a device: running, stopping, failing and moving. One scene serves, to compile once."""

import copy
import dataclasses
import pickle
import signal
import sys
from unittest import mock

import h5py
import numpy as np
import pytest

import thalweg as tw
from support import processes, ranks
from support.device_kernels import pond, water
from thalweg.cli import main
from thalweg.drivers import opencl
from thalweg.io.checkpoint_store import CheckpointStore
from thalweg.models.recording import recorder
from thalweg.render.sources.base import ModelSource
from thalweg.scene_file.reader import read_scene

CALLS = "_launch", "_read", "_write", "_copy", "_clear"


def at_call(patch, sim, first, act):
    """Has `act` called within the driver's call of this number, and within all that follow."""
    count = iter(range(1 << 30))

    def wrapped(call):
        return lambda *arguments: (next(count) >= first and act(), call(*arguments))[1]

    for name in CALLS:
        patch.setattr(sim._driver, name, wrapped(getattr(sim._driver, name)))
    return count


def lose():
    raise opencl.cl.RuntimeError("the card fell off the bus")


def frames_in(path):
    with h5py.File(path) as file:
        return file["time"][:].tolist(), file["depth"][:].tobytes()


def test_frames_edits_and_copies_have_the_processors_bits(device):
    def story(sim):
        for frame in sim.frames(1, every=0.25):
            yield frame.time, frame.depth.tobytes(), frame.velocity.tobytes()
            if frame.time == 0.5:
                sim.depth = sim.depth + 0.1
                sim.velocity = 0.2, -0.1
        for twin in (sim.copy(), sim.gather(), copy.deepcopy(sim), sim):
            assert twin.device == sim.device
            twin.step(2)
            yield water(twin)

    sim = pond(device=device)
    assert list(story(sim)) == list(story(pond()))
    assert sim.device == device
    assert sim._driver.launches > sim.steps
    assert sim.copy()._driver is not sim._driver
    assert f", on {device.name} (opencl), " in repr(sim)
    with pytest.raises(AttributeError, match="no assignable 'device'"):
        sim.device = "cpu"


def test_the_view_plays_it(device):
    def shown(sim):
        source = ModelSource(sim)
        return [source.play(0.03, 60).depth.tobytes() for _ in range(8)], water(sim)

    assert shown(pond(device=device)) == shown(pond())


def test_a_dropped_model_frees_its_memory(device):
    sim = pond(device=device)
    driver = sim._driver
    sim.run(0.2)
    held = driver.allocated
    assert len(list(sim.frames(1, every=0.1))) > 5
    assert driver.allocated == held > 0
    del sim
    assert driver.allocated == 0


def test_a_run_moves_through_its_file(device, tmp_path):
    moved, stayed = tmp_path / "moved.vtkhdf", tmp_path / "stayed.vtkhdf"
    pond(device=device).run(0.5, moved, every=0.2)
    sim = tw.load(moved)
    assert sim.device == "cpu"
    sim.run(1, moved, every=0.2)
    sim = tw.load(moved, device=device)
    assert sim.device == device
    sim.run(1.5, moved, every=0.2)
    straight = pond()
    for until in (0.5, 1, 1.5):
        straight.run(until, stayed, every=0.2)
    assert water(sim) == water(straight)
    assert frames_in(moved) == frames_in(stayed)
    assert device.name.encode() not in moved.read_bytes() + pickle.dumps(sim)
    assert pickle.loads(pickle.dumps(sim)).device == "cpu"


def test_the_command_resumes_on_a_device(device, tmp_path, capsys):
    pond().save(path := tmp_path / "run.vtkhdf")
    number = str(tw.devices().index(device))
    assert main(["resume", str(path), "--until", "0.5", "--device", number]) == 0
    assert f"(on {device.name})" in capsys.readouterr().out
    assert tw.load(path).time == 0.5


@pytest.mark.parametrize("first", range(0, 120, 17))
def test_ctrl_c_in_a_call_to_the_driver(device, tmp_path, monkeypatch, first):
    sim, straight, path = pond(device=device), pond(), tmp_path / "run.vtkhdf"
    sim.save(path)
    signals = [signal.SIGINT]
    at_call(monkeypatch, sim, first, lambda: signals and signal.raise_signal(signals.pop()))
    with pytest.raises(KeyboardInterrupt):
        sim.run(2, path, every=0.15)
    resumed = tw.load(path)
    assert water(resumed) == water(sim)
    for each in (sim, resumed, straight):
        each.run(2)
    assert water(sim) == water(resumed) == water(straight)


def test_a_jobs_own_signal_handler_waits_for_the_step(device, tmp_path, monkeypatch):
    sim, path, signals = pond(device=device), tmp_path / "run.vtkhdf", [signal.SIGTERM]
    sim.save(path)
    at_call(monkeypatch, sim, 60, lambda: signals and signal.raise_signal(signals.pop()))
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with pytest.raises(SystemExit):
            sim.run(2, path)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert tw.load(path).time == sim.time > 0


def test_a_forked_worker_is_told_to_spawn(device):
    script = """
        import os
        from support.device_kernels import pond
        device = next(each for each in tw.devices() if each.kind == "opencl")
        sim = pond(device=device)
        if os.fork() == 0:
            for attempt in (sim.step, lambda: pond(device=device)):
                try:
                    attempt()
                except tw.DeviceError as error:
                    print('"spawn"' in str(error), flush=True)
            os._exit(0)
        os.wait()
    """
    assert processes.run(script) == "True\nTrue\n"


def test_a_scene_file_names_its_device(device, tmp_path):
    for choice in (tw.devices().index(device), f'"{device.name}"'):
        (path := tmp_path / "scene.toml").write_text(
            f"terrain.elevation = [[0, 1], [1, 2]]\nmodel.device = {choice}\nrun.until = 1\n"
        )
        assert read_scene(path, None).model.device == device


def test_ctrl_c_in_the_view_and_in_an_edit(device, monkeypatch):
    sim, straight = pond(device=device), pond()
    source = ModelSource(sim)
    with monkeypatch.context() as patch:
        at_call(patch, sim, 0, lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            source.play(0.3, 60)
        with pytest.raises(KeyboardInterrupt):
            sim.velocity = 0.1, 0.2
    straight.step(sim.steps)
    straight.velocity = 0.1, 0.2
    for each in (sim, straight):
        each.step(2)
    assert water(sim) == water(straight)


def test_a_lost_device_leaves_the_last_checkpoint_whole(device, tmp_path, monkeypatch):
    """Wherever it is lost: in a step, a frame or a checkpoint, of which there is one each frame."""
    monkeypatch.setattr(recorder, "_LONGEST_INTERVAL", 0)
    start, path = pond(device=device), tmp_path / "run.vtkhdf"

    def run(sim):
        sim.run(0.4, path, every=0.15)
        return water(sim), frames_in(path)

    def saved():
        (sim := start.copy()).save(path, overwrite=True)
        return sim

    sim = saved()
    count = at_call(monkeypatch, sim, 1 << 30, lose)
    sim.run(0.4, path, every=0.15)
    calls, expected, times = next(count), (water(sim), frames_in(path)), set()
    for first in np.linspace(0, calls - 1, 16).astype(int):
        at_call(monkeypatch, sim := saved(), first, lose)
        with pytest.raises(tw.DeviceError, match=r"\(opencl\) failed to .* fell off the bus"):
            run(sim)
        times.add((resumed := tw.load(path)).time)
        assert run(resumed) == expected
    assert len(times) > 1


def test_a_device_lost_with_a_checkpoint_half_written(device, tmp_path):
    sim, path = pond(device=device), tmp_path / "run.vtkhdf"
    sim.run(0.2, path)
    before, write, calls = water(sim), CheckpointStore.write, []

    def failing(store, checkpoint, identity):
        if calls:
            spoiled = {name: np.zeros_like(each) for name, each in checkpoint.arrays.items()}
            write(store, dataclasses.replace(checkpoint, arrays=spoiled), identity)
            raise tw.DeviceError("lost")
        calls.append(write(store, checkpoint, identity))

    with (
        mock.patch.object(CheckpointStore, "write", failing),
        mock.patch.object(recorder, "_LONGEST_INTERVAL", 0),
        pytest.raises(tw.DeviceError),
    ):
        sim.run(1, path, every=0.25)
    assert water(tw.load(path)) == before


def test_frames_that_a_full_disk_lost_are_made_again_on_the_device(device, tmp_path):
    sim, path = pond(device=device), tmp_path / "run.vtkhdf"
    sim.save(path)
    full = mock.patch.object(recorder.RunWriter, "add_frame", side_effect=OSError(28, "Full"))
    with full, pytest.raises(OSError, match="Full"):
        sim.run(1, path, every=0.25)
    with mock.patch.object(opencl, "open_driver", wraps=opencl.open_driver) as opened:
        sim.run(1, path, every=0.25)
    opened.assert_called_once_with(device)
    assert frames_in(path)[0] == [0, 0.25, 0.5, 0.75, 1]


def test_failures_come_before_the_first_step(device, tmp_path, monkeypatch):
    pond().save(path := tmp_path / "run.vtkhdf")
    makers = (lambda: pond(device=device), lambda: tw.load(path, device=device))
    with monkeypatch.context() as patch:
        patch.setattr(opencl, "_program", opencl._program.__wrapped__)
        patch.setattr(opencl, "PRELUDE", opencl.PRELUDE + "#error no good\n")
        for make in makers:
            with pytest.raises(tw.DeviceError, match=r"(?s)failed to compile .*no good"):
                make()
    # Room for the model, but not for the copy that a frame takes.
    sim = pond(device=device)
    sim.step()
    room, allocate = sim._driver.allocated, opencl.OpenClDriver._allocate

    def short(driver, size):
        if driver.allocated + size > 1.8 * room:
            raise opencl.cl.MemoryError("out of memory")
        return allocate(driver, size)

    monkeypatch.setattr(opencl.OpenClDriver, "_allocate", short)
    for make in makers:
        with pytest.raises(MemoryError, match="ran out of memory"):
            make()


def test_bodies_are_refused_by_name(device, tmp_path):
    ball, words = tw.Sphere(0.4, density=500, position=(9, 6)), "^bodies run only on the processor"
    with pytest.raises(ValueError, match=words):
        pond(device=device, bodies=[ball])
    sim = pond(device=device)
    with pytest.raises(ValueError, match=words):
        sim.add(ball)
    assert not sim.bodies
    pond(bodies=[ball]).save(path := tmp_path / "run.vtkhdf")
    with pytest.raises(ValueError, match=words):
        tw.load(path, device=device)


def test_gradual_uplift_under_subgrid_cells_is_refused_by_name(device, tmp_path):
    sudden = [tw.Uplift(0.1, start=1), tw.Uplift(tw.Series([0, 1], [0, 0.1], "step"))]
    sim, words = pond(device=device, subgrid=2, forcing=sudden), r"^Uplift\(.* gradually"
    for gradual in (tw.Uplift(0.1, duration=5), tw.Uplift(tw.Series([0, 1], [0, 0.1]))):
        with pytest.raises(ValueError, match=words):
            pond(device=device, subgrid=2, forcing=[gradual])
        with pytest.raises(ValueError, match=words):
            sim.add(gradual)
        with pytest.raises(ValueError, match=words):
            sim.forcing = [gradual]
        pond(subgrid=2, forcing=[gradual]).save(path := tmp_path / "run.vtkhdf", overwrite=True)
        with pytest.raises(ValueError, match=words):
            tw.load(path, device=device)
        assert pond(device=device, forcing=[gradual]).forcing == (gradual,)
    assert sim.forcing == tuple(sudden)


def test_cuda_has_the_processors_bits_on_a_stand_in(with_stand_in):
    script = """
        from support.device_kernels import pond, water
        card, processor = pond(device="gpu"), pond()
        assert card.device.kind == "cuda"
        for frames in zip(card.frames(1, 0.3), processor.frames(1, 0.3), strict=True):
            assert frames[0].depth.tobytes() == frames[1].depth.tobytes()
        assert water(card) == water(processor)
        print(card._driver.launches > card.steps > 3)
    """
    assert with_stand_in(script) == "True\n"


def test_each_rank_takes_a_card_of_a_stand_in(with_stand_in):
    script = """
        import pytest
        from support import stand_in_cuda
        from support.device_kernels import pond, water
        stand_in_cuda.install()
        with pytest.raises(ValueError, match="on a device must be the same on every rank"):
            pond(comm=comm, device=["cpu", "gpu"][comm.rank])
        sim, alone = pond(comm=comm, device="gpu"), pond()
        assert sim.device == sim.copy().device == tw.devices()[comm.rank]
        sim.step(3), alone.step(3)
        whole = sim.gather(everywhere=True)
        assert whole.device == sim.device and water(whole) == water(alone)
    """
    ranks.run(2, *ranks.script(script))
