"""The speed and memory of VoxelWater in a world of 256 × 256 × 64.

    PYTHONPATH=tests python -m benchmarks.voxels

A voxel counts as updated only if its fill differs after the tick.
"""

import ctypes
import statistics
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np

import thalweg as tw

SHAPE = (64, 256, 256)
VOXELS = int(np.prod(SHAPE))
MILLION = 1_000_000
REPEATS = 5


def hills():
    z, y, x = np.ogrid[: SHAPE[0], : SHAPE[1], : SHAPE[2]]
    return z < 8 + 4 * np.sin(x / 17) * np.cos(y / 23) + 2 * np.sin((x + y) / 9)


def downpour():
    """Drops of every size fill a fifth of the air, and fall on hills that flood."""
    random, solid = np.random.default_rng(1), hills()
    drops = (random.random(SHAPE, np.float32) < 0.2) & ~solid
    return solid, drops * random.integers(1, 256, SHAPE, np.uint8)


def storeys():
    """The worst case: 20 floors, each under a layer of random fills that spread and level."""
    solid = np.ones(SHAPE, bool)
    solid[1:60:3] = False
    return solid, ~solid * np.random.default_rng(2).integers(0, 256, SHAPE, np.uint8)


def plain_loop():
    """Compiles plain_voxels.cpp, which visits every voxel in every tick."""
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder) / "plain.so", Path(__file__).with_name("plain_voxels.cpp")
        subprocess.run(["c++", "-O3", "-shared", "-fPIC", source, "-o", library], check=True)
        tick = ctypes.CDLL(str(library)).tick
    tick.argtypes = [np.ctypeslib.ndpointer(np.uint8, flags="C")] * 3 + [ctypes.c_int] * 4
    return tick


def seconds(action, *arguments):
    began = perf_counter()
    action(*arguments)
    return perf_counter() - began


def tick_seconds(make, ticks):
    """The median time of each tick, over several runs."""
    runs = [[seconds(sim.step) for _ in range(ticks)] for sim in (make() for _ in range(REPEATS))]
    return np.median(runs, axis=0)


def busy_ticks(sim):
    """The voxels updated in each tick, for as long as they are a million or more."""
    counts, before = [], sim.fill
    while len(counts) < 20:
        sim.step()
        moved, before = np.count_nonzero(sim.fill != before), sim.fill
        if moved < MILLION:
            break
        counts.append(moved)
    return counts


def plain_seconds(tick, solid, fill, ticks):
    fill, flow = fill.copy(), np.zeros(SHAPE, np.uint8)
    arrays = solid.view(np.uint8), fill, flow
    return statistics.mean(seconds(tick, *arrays, *SHAPE, count) for count in range(ticks))


class HeapInfo(ctypes.Structure):
    names = ("arena", "ordblks", "smblks", "hblks", "hblkhd")
    names += ("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost")
    _fields_ = [(name, ctypes.c_size_t) for name in names]


def heap_bytes():
    """What glibc's allocator has handed out, from its heap and by mmap."""
    read = ctypes.CDLL(None).mallinfo2
    read.restype = HeapInfo
    info = read()
    return info.uordblks + info.hblkhd


def most_bytes(make, ticks):
    before = heap_bytes()
    sim, held = make(), []
    for _ in range(ticks):
        sim.step()
        held.append(heap_bytes() - before)
    return max(held) / VOXELS


def measure(scene, rule, plain_tick):
    solid, fill = scene()

    def make(threads=1):
        return tw.VoxelWater(solid, fill=fill, rule=rule, threads=threads)

    counts = busy_ticks(make())
    tick = tick_seconds(make, len(counts)).mean()
    shared = tick_seconds(lambda: make(2), len(counts)).mean()
    plain = plain_seconds(plain_tick, solid, fill, len(counts))
    print(
        f"{scene.__name__}, {rule}: {np.mean(counts) / MILLION:.2f} million moving in each of "
        f"{len(counts)} ticks, {1e3 * tick:.1f} ms a tick\n"
        f"    {np.mean(counts) / tick / MILLION:.0f} million updates a second on one thread; "
        f"{plain / tick:.1f} times as fast as the plain loop ({1e3 * plain:.1f} ms)\n"
        f"    {tick / shared:.2f} times as fast on two threads; "
        f"at most {most_bytes(make, len(counts)):.2f} bytes a voxel"
    )
    return make, tick


def settled(make, busy_tick):
    before = heap_bytes()
    sim = make()
    while sim.awake_chunks:
        sim.step()
    ticks, held = sim.steps, (heap_bytes() - before) / VOXELS
    tick = statistics.median(seconds(sim.step) for _ in range(1000))
    print(
        f"    settled after {ticks} ticks: {1e6 * tick:.1f} µs a call of step(), "
        f"{100 * tick / busy_tick:.3f}% of the busy tick; {held:.2f} bytes a voxel"
    )


def main():
    plain_tick = plain_loop()
    settled(*measure(downpour, "pressure", plain_tick))
    measure(downpour, "classic", plain_tick)
    measure(storeys, "pressure", plain_tick)
    measure(storeys, "classic", plain_tick)


if __name__ == "__main__":
    main()
