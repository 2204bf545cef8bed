"""Prints the tables of docs/parallel.md. It starts itself again, on two ranks."""

import math
import sys
import time

import numpy as np

import thalweg as tw
from benchmarks.costs import basin
from benchmarks.timing import Target, ratio, report, samples
from support import ranks

CELLS = 2048
#: Strips this thin cost little but their halos.
THIN_ROWS, WIDTHS = 8, (64, 32_768)
BILLION_SIDE = 31_623


def timed_in_turn(comm, serial, split, steps, rounds):
    """Seconds a step. While the first rank runs the serial model, the other sleeps."""

    def alone():
        if comm.rank == 0:
            serial.step(steps)
        done = comm.Ibarrier()
        while not done.Test():
            time.sleep(1e-4 if comm.rank == 0 else 1e-3)

    times = samples({1: alone, 2: lambda: split.step(steps)}, rounds)
    return {count: each / steps for count, each in times.items()}


def halo_seconds(comm, width):
    """What a step of a thin strip costs as one of two, beyond its cost alone."""

    def pool(rows, **options):
        terrain = tw.Terrain(np.zeros((rows, width)))
        level = 1 + 0.1 * np.sin(np.indices(terrain.shape).sum(axis=0) / 20)
        return tw.ShallowWater(terrain, level=level, manning=0.03, threads=1, **options)

    serial, split = pool(THIN_ROWS), pool(2 * THIN_ROWS, comm=comm)
    times = timed_in_turn(comm, serial, split, max(10, 100_000 // width), 15)
    return np.median(times[2] - times[1])


def print_model(cell_seconds, latency, column_seconds):
    print(f"A cell's update: {1e9 * cell_seconds:.1f} ns")
    print(f"A step's messages: {1e6 * latency:.0f} µs + {1e9 * column_seconds:.0f} ns a column")
    print("\nA model, not a measurement, of a billion cells:\n")
    print("| Ranks | Rows each | A step | Efficiency |\n" + "| --- " * 4 + "|")
    for count in (16, 64, 256, 1024, 4096):
        work = cell_seconds * BILLION_SIDE**2 / count
        step = work + latency * math.log2(count) + column_seconds * BILLION_SIDE
        print(
            f"| {count:,} | {BILLION_SIDE // count:,} | {1e3 * step:.0f} ms | {work / step:.0%} |"
        )


def measure():
    from mpi4py.MPI import COMM_WORLD

    comm = COMM_WORLD
    times = timed_in_turn(comm, basin(CELLS), basin(CELLS, comm=comm), 4, 21)
    narrow, wide = (halo_seconds(comm, width) for width in WIDTHS)
    if comm.rank > 0:
        return 0
    column_seconds = (wide - narrow) / (WIDTHS[1] - WIDTHS[0])
    print_model(np.median(times[1]) / CELLS**2, narrow - column_seconds * WIDTHS[0], column_seconds)
    return report([Target(f"Two ranks against one, {CELLS}²", ratio(times, 1, 2), 1.7)])


def main():
    if sys.argv[1:] == ["--rank"]:
        return measure()
    status, printed, errors = ranks.launch(2, "-m", "benchmarks.ranks", "--rank")
    print(printed, errors, sep="", end="")
    return status


if __name__ == "__main__":
    sys.exit(main())
