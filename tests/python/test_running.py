"""The run loop: its clock, frames, observers, progress and Ctrl-C."""

import copy
import pickle
import signal

import h5py
import numpy as np
import pytest

import thalweg as tw
from support import processes
from support.scenes import OBSERVERS, bits, coast, flat, recorded_bits


def test_clock(tmp_path):
    sim = tw.ShallowWater(flat(20), depth=np.linspace(1, 2, 20))
    assert [frame.time for frame in sim.copy().frames(100, 0.1)] == [k / 10 for k in range(1001)]
    sim.run(100, tmp_path / "run.vtkhdf", every=0.1)
    before = bits(sim)
    sim.run(sim.time, tmp_path / "run.vtkhdf", every=0.1)
    assert bits(sim) == before
    with h5py.File(tmp_path / "run.vtkhdf") as file:
        assert file["time"][...].tolist() == [k / 10 for k in range(1001)]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_observers(tmp_path, dtype):
    bare, filed, framed = coast(dtype=dtype), coast(dtype=dtype, **OBSERVERS), coast(dtype=dtype)
    bare.run(20)
    filed.run(20, tmp_path / "run.vtkhdf", every=0.73, progress=True)
    assert len(list(framed.frames(20, 0.05))) == 401
    assert bits(filed) == bits(framed) == bits(bare)


def test_a_frame_is_what_a_run_to_its_time_gives():
    for frame in coast().frames(9, 2.2):
        sim = coast()
        sim.run(frame.time)
        for name in ("depth", "level", "velocity", "speed"):
            np.testing.assert_array_equal(getattr(frame, name), getattr(sim, name))
    assert frame.time == 9
    with pytest.raises(AttributeError):
        frame.time = 0
    assert not pickle.loads(pickle.dumps(frame)).depth.flags.writeable


@pytest.mark.parametrize(
    "duplicate", [tw.ShallowWater.copy, copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim))]
)
def test_a_copy_is_independent_and_goes_on_alike(duplicate):
    sim = coast(**OBSERVERS)
    sim.run(3)
    twin = duplicate(sim)
    sim.run(9)
    assert twin.time == 3
    twin.run(9)
    assert (bits(twin), recorded_bits(twin)) == (bits(sim), recorded_bits(sim))


def test_the_progress_bar_shows_only_when_wanted(capsys):
    coast().run(2)
    assert not capsys.readouterr().err
    coast().run(2, progress=True)
    assert "100%" in (shown := capsys.readouterr().err)
    assert "t = 2 of 2 s" in shown


@pytest.mark.parametrize("every", [None, 0.002])
def test_ctrl_c(tmp_path, every):
    """It stops between steps, with a checkpoint, and going on gives the same bits."""
    path = tmp_path / "run.vtkhdf"
    script = """
        import signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sim = tw.examples.radial_dam_break(96)
        def announce():
            while sim.steps < 3:
                time.sleep(0.001)
            print("running", flush=True)
        threading.Thread(target=announce).start()
        try:
            sim.run(1e9, sys.argv[1], every=eval(sys.argv[2]))
        except KeyboardInterrupt:
            print(sim.steps)
    """
    with processes.start(script, path, every) as child:
        try:
            assert child.stdout.readline() == "running\n"
            child.send_signal(signal.SIGINT)
            steps = int(child.communicate(timeout=60)[0])
        finally:
            child.kill()
    resumed, straight = tw.load(path), tw.examples.radial_dam_break(96)
    assert resumed.steps == steps
    until = resumed.time + 0.05
    resumed.run(until, path, every)
    straight.run(until)
    assert bits(resumed) == bits(straight)
    with h5py.File(path) as file:
        times = file["time"][:-1]
    np.testing.assert_allclose(times, np.arange(len(times)) * (every or 0))


def test_an_edit_among_frames_lands_at_the_frames_time():
    sim = tw.ShallowWater(flat(5))
    for frame in sim.frames(100, 10):
        if frame.time == 50:
            sim.add(tw.Rain(3600))
    np.testing.assert_allclose(sim.depth, 0.05)
