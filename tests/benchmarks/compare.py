"""Prints the tables of docs/performance.md, and exits with 1 if a target is missed."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import thalweg as tw
from support import cases, processes

CASES = {"A": (tw.examples.radial_dam_break, 4, 35), "D": (cases.closed_storm, 3600, 10)}


def seconds(call, *arguments):
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def run_anuga(python, case):
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "bed.npy"), tw.examples.jacksboro().elevation)
        script = Path(__file__).with_name("anuga_cases.py").resolve()
        subprocess.run(
            [python.absolute(), script, case, "bed.npy", "result.npz"],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return dict(np.load(Path(folder, "result.npz")))


def quality(case, x, y, depth):
    if case == "A":
        return f"error {cases.radial_error(x, y, depth):.3%}"
    return f"deepest {depth.max():.1f} m"


def beside_anuga(python, repeats):
    print("| Case | thalweg | ANUGA | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    for case, (make, until, target) in CASES.items():
        ours, theirs = [], []
        for _ in range(repeats):
            peer = run_anuga(python, case)
            theirs.append(float(peer["seconds"]))
            for _ in range(3):
                sim = make(threads=1)
                ours.append(seconds(sim.run, until))
        mine, other = statistics.median(ours), statistics.median(theirs)
        own = quality(case, *np.meshgrid(sim.terrain.x, sim.terrain.y), sim.depth)
        peers = quality(case, peer["x"] - 50, peer["y"] - 50, peer["depth"])
        print(
            f"| {case} | {mine:.2f} s, {own} | {other:.1f} s, {peers} (version {peer['version']}) "
            f"| {other / mine:.0f}× | {target}× |",
            flush=True,
        )
        yield other / mine >= target


def basin(wet=1.0, **options):
    """A wavy 512² basin with friction, with the share `wet` of it under a round lake."""
    y, x = np.indices((512, 512))
    lake = np.pi * ((x - 256) ** 2 + (y - 256) ** 2) < wet * 512**2 if wet < 1 else x >= 0
    bed = np.where(lake, 0.05 * np.sin(x / 9) * np.cos(y / 11), 3)
    level = 1 + 0.1 * np.sin(x / 20 + y / 30)
    return tw.ShallowWater(tw.Terrain(bed), level=level, manning=0.03, **{"threads": 1} | options)


def step_costs():
    gauges = {"point": (9, 9), "line": tw.Line([(0, 0), (512, 400)])}
    models = {
        "float64, one thread": basin(),
        "float32": basin(dtype="float32"),
        "two threads": basin(threads=2),
        "CIR": basin(scheme="cir"),
        "5% wet": basin(0.05),
        "gauges and maxima": basin(gauges=gauges, maxima=True),
    }
    rounds = [[seconds(sim.step, 20) / 20 for sim in models.values()] for _ in range(7)]
    costs = np.median(rounds, axis=0)
    print("\n| A step of the basin | Time | Against the first |\n| --- | --- | --- |")
    for name, cost in zip(models, costs, strict=True):
        print(f"| {name} | {1000 * cost:.2f} ms | {cost / costs[0]:.2f} |")


def bytes_per_cell(dtype):
    """The rise in peak resident memory, from before the terrain is made to after some steps."""
    script = """
        def peak():
            status = open("/proc/self/status").read()
            return 1024 * int(status.split("VmHWM:")[1].split()[0])
        before = peak()
        terrain = tw.Terrain(np.broadcast_to(np.linspace(0, 1, 2048), (2048, 2048)))
        tw.ShallowWater(terrain, level=2, manning=0.03, dtype=sys.argv[1], threads=1).step(4)
        print((peak() - before) / 2048**2)
    """
    return float(processes.run(script, dtype))


def ctrl_c_delay():
    script = """
        import os, signal, tempfile, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sim, sent = tw.examples.radial_dam_break(1024), []
        def interrupt():
            sent.append(time.perf_counter())
            os.kill(os.getpid(), signal.SIGINT)
        with tempfile.TemporaryDirectory() as folder:
            try:
                threading.Timer(2, interrupt).start()
                sim.run(1e6, folder + "/run.vtkhdf")
            except KeyboardInterrupt:
                print(time.perf_counter() - sent[0])
    """
    return float(processes.run(script))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, required=True, help="a Python with ANUGA")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    met = list(beside_anuga(options.peer_python, options.repeats))
    step_costs()
    full, single, delay = bytes_per_cell("float64"), bytes_per_cell("float32"), ctrl_c_delay()
    print(f"\nPeak bytes a cell: {full:.1f} in float64 (target 64), {single:.1f} in float32")
    print(f"Ctrl-C at 1024², with its checkpoint: {delay:.2f} s (target 0.5)")
    return 0 if all(met) and full <= 64 and delay <= 0.5 else 1


if __name__ == "__main__":
    sys.exit(main())
