"""The run file survives a kill at any moment, a full disk, and readers during a run."""

import errno
import itertools
import os
import time

import h5py
import numpy as np
import pytest

import thalweg as tw
from support import processes
from support.scenes import bits, coast

EVERY = 0.5


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.vtkhdf"


def assert_whole_and_resumable(path, until=None):
    """The checkpoint loads, its frames are there, and the run goes on to the same bits."""
    sim = tw.load(path)
    with h5py.File(path) as file:
        assert file["time"][-1] > sim.time - EVERY
    until = until or sim.time + 1
    sim.run(until, path, EVERY)
    straight = coast()
    frames = list(straight.frames(until, EVERY))
    assert bits(sim) == bits(straight)
    with h5py.File(path) as file:
        assert file["time"][...].tolist() == [frame.time for frame in frames]
        np.testing.assert_array_equal(file["depth"], np.float32([frame.depth for frame in frames]))


def test_a_kill_during_any_write(path, tmp_path, monkeypatch):
    """Copies the file as a kill would leave it, before and half-way through each write."""
    monkeypatch.setattr("thalweg.models.recording.recorder._SHORTEST_INTERVAL", 0)
    monkeypatch.setattr("thalweg.models.recording.recorder._LONGEST_INTERVAL", 0)
    states, pwrite, ftruncate = {}, os.pwrite, os.ftruncate

    def remember():
        if path.exists():
            states[path.read_bytes()] = None

    def write_in_halves(descriptor, data, offset):
        remember()
        half = pwrite(descriptor, data[: len(data) // 2], offset)
        remember()
        return half + pwrite(descriptor, data[half:], offset + half)

    with monkeypatch.context() as patch:
        patch.setattr(os, "pwrite", write_in_halves)
        patch.setattr(os, "ftruncate", lambda *call: (remember(), ftruncate(*call)))
        coast().run(1.5, path, EVERY)
    assert len(states) > 100
    killed = tmp_path / "killed.vtkhdf"
    for state in itertools.islice(states, 0, None, len(states) // 100):
        killed.write_bytes(state)
        assert_whole_and_resumable(killed, 1.5)


def start_endless_run(path):
    child = processes.start(
        f"""
        import warnings
        from thalweg.models.recording import recorder
        warnings.simplefilter("ignore")
        recorder._SHORTEST_INTERVAL = recorder._LONGEST_INTERVAL = 0
        sim = tw.load(sys.argv[1])
        print("loaded", flush=True)
        sim.run(1e9, sys.argv[1], every={EVERY})
        """,
        path,
    )
    assert child.stdout.readline() == "loaded\n"
    return child


def test_kill_minus_nine_again_and_again(path):
    coast().save(path)
    for delay in np.random.default_rng(0).uniform(0.05, 0.3, 6):
        with start_endless_run(path) as child:
            time.sleep(delay)
            child.kill()
    assert_whole_and_resumable(path)


def test_a_live_run_can_be_loaded_but_not_taken_over(path):
    coast().save(path)
    with start_endless_run(path) as child:
        try:
            seen = []
            while len(set(seen)) < 10 and child.poll() is None:
                sim = tw.load(path)
                seen.append(sim.time)
            for overwrite in (False, True):
                with pytest.raises(FileExistsError):
                    sim.run(sim.time + 1, path, overwrite=overwrite)
            assert child.poll() is None
        finally:
            child.kill()
    assert seen == sorted(seen)
    assert_whole_and_resumable(path)


@pytest.mark.parametrize("room", [0, 3000, 20_000, 60_000, 150_000, 400_000])
def test_a_full_disk_is_an_error_that_leaves_the_file_whole(path, room):
    coast().save(path)
    printed = processes.run(
        f"""
        import os, resource, signal
        sim = tw.load(sys.argv[1])
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(sys.argv[1]) + {room},) * 2)
        try:
            sim.run(900, sys.argv[1], every={EVERY})
        except OSError as error:
            print(error)
        """,
        path,
    )
    assert "the file is whole up to its last checkpoint" in printed
    assert_whole_and_resumable(path)


def test_a_full_disk_does_not_cost_the_file_being_overwritten(path, monkeypatch):
    coast().run(1, path)
    before = path.read_bytes()

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "pwrite", full)
    with pytest.raises(OSError, match="No space left.*nothing was saved"):
        coast().save(path, overwrite=True)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
