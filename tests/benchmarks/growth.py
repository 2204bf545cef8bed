"""How time and bytes written grow with ten times the gauges, bodies, forcings and steps.

Times are the process's own CPU time, and the least of several rounds. Bytes need Linux.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import thalweg as tw
from benchmarks.timing import Target, report
from support.disks import bytes_written

FACTOR, MOST, ROUNDS = 10, 12, 5
SIDE = 48


def tank(side=SIDE, depth=1, **options):
    return tw.ShallowWater(tw.Terrain(np.zeros((side, side))), depth=depth, threads=1, **options)


def spots(count, side=SIDE):
    return [(k % side + 0.5, k // side % side + 0.5) for k in range(count)]


def gauges(count, side=SIDE):
    return {str(k): at for k, at in enumerate(spots(count, side))}


def balls(count):
    return [tw.Sphere(0.2, at, 500) for at in spots(count)]


def springs(count):
    return [tw.Source(1e-3, where=at) for at in spots(count)]


# Each sets up a job of the size `count`, and returns it.


def read_each_gauge(count, path):
    sim = tank(gauges=gauges(count))
    sim.step(20)
    return lambda: [sim.gauges[str(k)].level for k in range(count)]


def read_each_body(count, path):
    sim = tank(bodies=balls(count))
    sim.step(2)
    return lambda: [(sim.bodies[k].position, sim.tracks[k].time) for k in range(count)]


def run_with_gauges(count, path):
    sim = tank(gauges=gauges(count))
    return lambda: sim.run(20, path, every=10)


def run_with_bodies(count, path):
    sim = tank(bodies=balls(count))
    return lambda: sim.run(2, path, every=0.5)


def add_each_forcing(count, path):
    sim, more = tank(), springs(count)
    return lambda: [sim.add(each) for each in more]


def run_with_sources(count, path):
    """For as many steps at each size: more springs make deeper water, and so shorter steps."""
    sim = tank(depth=0, manning=0.03, forcing=springs(count))
    return lambda: sim.step(100)


def read_at_each_step(count, path):
    sim = tank(8, gauges=gauges(20, 8))
    return lambda: [(sim.step(), sim.gauges["7"].level[-1]) for _ in range(count)]


def run_in_stages(count, path):
    """A stage has a frame, its meshes and two checkpoints."""
    sim = tank(8, gauges=gauges(20, 8), bodies=balls(4), max_step=0.1)
    return lambda: [sim.run(stage * 10, path) for stage in range(1, count // 100 + 1)]


#: Each with its smaller size, and whether it writes a file.
JOBS = {
    "gauges: reading each": (read_each_gauge, 200, False),
    "gauges: a run into a file": (run_with_gauges, 200, True),
    "bodies: reading each, and its track": (read_each_body, 40, False),
    "bodies: a run into a file": (run_with_bodies, 40, True),
    "forcings: adding each": (add_each_forcing, 100, False),
    "forcings: 100 steps under small sources": (run_with_sources, 200, False),
    "steps: reading a gauge at each": (read_at_each_step, 500, False),
    "steps: a run into a file, 100 at a time": (run_in_stages, 500, True),
}


def cost(set_up, count):
    with TemporaryDirectory() as folder:
        job = set_up(count, Path(folder, "run.vtkhdf"))
        began = process_time()
        written = bytes_written(job)
        return process_time() - began, written


def targets():
    for name, (set_up, count, writes) in JOBS.items():
        rounds = [[cost(set_up, size) for size in (count, FACTOR * count)] for _ in range(ROUNDS)]
        small, large = np.min(rounds, axis=0)
        label = f"{name}, {count:,} to {FACTOR * count:,}"
        yield Target(f"{label}: time", large[0] / small[0], most=MOST)
        if writes:
            yield Target(f"{label}: bytes", large[1] / small[1], most=MOST)


if __name__ == "__main__":
    sys.exit(report(targets()))
