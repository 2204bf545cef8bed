"""An error on one rank stops them all with its message. A hang here is a time-out."""

import json
import os
import re
import signal

import numpy as np
import pytest

import thalweg as tw
from support import ranks

_FAULTS = """
    import json, pickle
    from unittest import mock
    from thalweg.io.run_file import RunWriter

    flat = tw.Terrain(np.zeros((12, 8)))
    last = comm.rank == comm.size - 1

    def pond(**options):
        return tw.ShallowWater(flat, **{"depth": 1 + np.eye(12, 8) / 9, "comm": comm} | options)

    def bad_strip():
        pond(manning=np.full((4, 8), -1.0 if comm.rank == 1 else 0.03))

    def bad_assignment():
        sim = pond()
        try:
            sim.depth = np.ones((5, 8)) if last else 2 * sim.depth
        finally:
            assert sim.budget.edits == 0
            sim.step()

    def missing_file():
        tw.Terrain.read("absent.tif" if last else sys.argv[1], comm=comm)

    def cell_runs_dry():
        sim = pond(depth=0.01, scheme="cir", forcing=[tw.Source(-5, where=(2.5, 10.5))])
        sim.run(until=9, output="dry.vtkhdf", every=0.001)

    def output_taken():
        pond().save("taken.vtkhdf")
        pond().run(until=1, output="taken.vtkhdf")

    def disk_full():
        sim = pond()
        sim.run(until=1, output="full.vtkhdf")
        with mock.patch.object(RunWriter, "add_frame", side_effect=OSError(28, "No space left")):
            sim.run(until=2, output="full.vtkhdf", every=0.5)

    def memory_short_in_a_run():
        sim = pond()
        sim.run(until=1, output="memory.vtkhdf")
        if last:
            sim._side_copy = mock.Mock(side_effect=MemoryError("no room for a frame"))
        sim.run(until=2, output="memory.vtkhdf", every=0.5)

    def saved(model):
        if comm.rank == 0:
            model().save("other.vtkhdf", overwrite=True)
        tw.load("other.vtkhdf", comm=comm)

    log = tw.Box((1, 1, 0.2), (4, 4), 500)
    named = bad_strip, bad_assignment, missing_file, cell_runs_dry, output_taken, disk_full
    faults = {fault.__name__: fault for fault in (*named, memory_short_in_a_run)} | {
        "other_rain": lambda: pond(forcing=[tw.Rain(10 + comm.rank)]),
        "other_end": lambda: pond().run(until=1 + last),
        "gauge_outside": lambda: pond(gauges={"weir": (3, 40)}),
        "unknown_field": lambda: pond().gather("dpeth"),
        "bodies": lambda: pond(bodies=[log]),
        "added_body": lambda: pond().add(log),
        "saved_bodies": lambda: saved(lambda: pond(bodies=[log], comm=None)),
        "view": lambda: pond().view(),
        "pickle": lambda: pickle.dumps(pond()),
        "erosion": lambda: tw.PipeErosion(pond().terrain),
        "saved_erosion": lambda: saved(lambda: tw.PipeErosion(flat)),
        "voxels": lambda: tw.VoxelWater.from_terrain(pond().terrain),
        "one_dimension": lambda: tw.examples.dam_break(comm=comm),
        "few_rows": lambda: tw.examples.radial_dam_break(8, comm=comm),
        "not_a_comm": lambda: pond(comm="world"),
        "other_calls": lambda: pond().budget if comm.rank == 0 else pond().step(),
    }
    raised = {}
    for name, fault in faults.items():
        try:
            fault()
        except Exception as error:
            raised[name] = f"{type(error).__name__}: {error}"
    raised = comm.gather(raised)
    if comm.rank == 0:
        print(json.dumps(raised))
"""
MESSAGES = {
    "bad_strip": r"ValueError: manning is -1 .*\(on rank 1 of 3\)",
    "bad_assignment": r"ValueError: depth has shape \(5, 8\).*strip has \(4, 8\) \(on rank 2",
    "missing_file": "FileNotFoundError: .*absent.tif",
    "cell_runs_dry": "SimulationError: at t = .* x = 2.5 m, y = 10.5 m, a cell ran dry",
    "output_taken": "FileExistsError: .*overwrite=True",
    "disk_full": "OSError: .*No space left",
    "memory_short_in_a_run": r"MemoryError: no room for a frame \(on rank 2 of 3\)",
    "other_rain": "ValueError: the forcing .* must be the same on every rank",
    "other_end": "ValueError: the end .* must be the same on every rank",
    "gauge_outside": "ValueError: gauge 'weir'.* y from 0 to 12$",
    "unknown_field": "ValueError: .*did you mean 'depth'",
    "bodies": "ValueError: bodies cannot be split across MPI ranks",
    "added_body": "ValueError: bodies cannot be split",
    "saved_bodies": "ValueError: bodies cannot be split",
    "view": "ValueError: the live view cannot be split",
    "pickle": "TypeError: .*does not pickle",
    "erosion": "ValueError: erosion cannot be split",
    "saved_erosion": "ValueError: PipeErosion cannot be split",
    "voxels": "ValueError: VoxelWater cannot be split",
    "one_dimension": "ValueError: a 1-D terrain cannot be split",
    "few_rows": "ValueError: 3 ranks cannot share 8 rows.*at most 2",
    "not_a_comm": "TypeError: comm must be an mpi4py communicator",
    "other_calls": "RuntimeError: rank 0 is at sim.budget, while rank 1 is at sim.step",
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("faults")
    printed = ranks.run(3, *ranks.script(_FAULTS), root / "data" / "valley.tif", cwd=folder)
    return folder, json.loads(printed)


@pytest.mark.parametrize("name", MESSAGES)
def test_every_rank_raises_the_same_error(faults, name):
    first, *others = (raised.get(name, "nothing") for raised in faults[1])
    assert re.match(MESSAGES[name], first), first
    assert others == [first, first]


def test_a_failed_run_leaves_a_file_that_resumes(faults):
    folder = faults[0]
    assert tw.load(folder / "dry.vtkhdf").time == 0
    assert tw.load(folder / "full.vtkhdf").time == 1
    assert 1 < tw.load(folder / "memory.vtkhdf").time < 1.5


@pytest.mark.parametrize(
    ("ending", "meanwhile", "message"),
    [
        ("raise KeyError('my own slip')", "sim.run(until=1e9)", "my own slip"),
        ("raise KeyError('my own slip')", "comm.Barrier()", "my own slip"),
        ("sys.exit()", "sim.budget", "rank 1 has ended, while this one is at sim.budget"),
    ],
)
def test_a_rank_that_ends_in_the_users_code_stops_the_others(ending, meanwhile, message):
    program = f"""
        sim = tw.examples.radial_dam_break(12, comm=comm)
        if comm.rank == 1:
            {ending}
        {meanwhile}
    """
    status, _, errors = ranks.launch(2, *ranks.script(program))
    assert status != 0
    assert message in errors


@pytest.mark.parametrize("target", ["one rank", "mpiexec"])
def test_an_interrupt_checkpoints_between_steps(tmp_path, target):
    program = """
        import os, threading, time

        def announce():
            while sim.steps < 20:
                time.sleep(0.01)
            print(os.getpid(), flush=True)

        sim = tw.examples.radial_dam_break(24, comm=comm)
        if comm.rank == 1:
            threading.Thread(target=announce).start()
        try:
            sim.run(until=1e9, output="run.vtkhdf")
        except KeyboardInterrupt:
            np.save(f"steps-{comm.rank}.npy", sim.steps)
    """
    with ranks.started(2, *ranks.script(program), cwd=tmp_path) as process:
        rank = int(process.stdout.readline())
        os.kill(rank if target == "one rank" else process.pid, signal.SIGINT)
        process.communicate(timeout=60)
    saved, serial = tw.load(tmp_path / "run.vtkhdf"), tw.examples.radial_dam_break(24)
    assert (
        saved.steps == np.load(tmp_path / "steps-0.npy") == np.load(tmp_path / "steps-1.npy") >= 20
    )
    serial.step(saved.steps)
    np.testing.assert_array_equal(saved.depth, serial.depth)


def test_communicators_that_the_caller_frees_are_given_back():
    """MPICH has 2,048. A model outlives its communicator, and an error does not hold on to one."""
    program = """
        flat = tw.Terrain(np.zeros((6, 2)))
        held = [MPI.COMM_SELF.Dup() for _ in range(2020)]
        for count in range(60):
            own = comm.Dup()
            sim = tw.ShallowWater(flat, depth=1, comm=own, threads=1)
            own.Free()
            if count == 0:
                first = sim
                continue
            try:
                sim.depth = -comm.rank
            except ValueError:
                pass
        first.step()
        stored = first.budget.stored
        if comm.rank == 0:
            print(stored)
    """
    assert float(ranks.run(2, *ranks.script(program))) == 12
