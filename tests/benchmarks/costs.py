"""What thalweg's own options cost, as ratios within one run."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np

import thalweg as tw
from benchmarks.timing import Target, ratio, samples, seconds
from support import processes


def basin(cells=512, wet=1.0, **options):
    """A wavy basin with friction, with the share `wet` of it under a round lake off its middle."""
    y, x = np.ogrid[:cells, :cells]
    lake = np.pi * ((x - cells / 2) ** 2 + (y - cells / 4) ** 2) < wet * cells**2
    bed = np.where(lake | (wet == 1), 0.05 * np.sin(x / 9) * np.cos(y / 11), 3)
    level = 1 + 0.1 * np.sin(x / 20 + y / 30)
    return tw.ShallowWater(tw.Terrain(bed), level=level, manning=0.03, **{"threads": 1} | options)


def stepping(sim, steps):
    return lambda: sim.step(steps)


def options(dtype):
    gauges = {"point": (9, 9), "line": tw.Line([(0, 0), (512, 400)])}
    changes = {
        "bare": {},
        "muscl": {"scheme": "muscl"},
        "cir": {"scheme": "cir"},
        "dry": {"wet": 0.05},
        "watched": {"gauges": gauges, "maxima": True},
    }
    times = samples({k: stepping(basin(dtype=dtype, **v), 10) for k, v in changes.items()}, 21)
    yield Target(f"CIR's speed against muscl's, {dtype}", ratio(times, "muscl", "cir"), 2)
    yield Target(f"A step when 5% wet, {dtype}", ratio(times, "dry", "bare"), most=0.12)
    yield Target(f"With gauges and maxima, {dtype}", ratio(times, "watched", "bare"), most=1.1)


def threads():
    scenes = {
        "1024²": (lambda n: basin(1024, threads=n), 6, 1.8),
        "2048², 5% wet": (lambda n: basin(2048, 0.05, threads=n), 20, None),
        "72²": (lambda n: basin(72, threads=n), 400, 0.97),
        "120 points": (lambda n: tw.examples.dam_break(120, threads=n), 10_000, 0.97),
    }
    for name, (make, steps, least) in scenes.items():
        times = samples({n: stepping(make(n), steps) for n in (1, 2)}, 21)
        yield Target(f"Two threads against one, {name}", ratio(times, 1, 2), least)


def side_by_side():
    """The most that two threads could give: two models that share nothing."""
    pair = [stepping(basin(1024), 6) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        times = samples({1: pair[0], 2: lambda: wait([*map(pool.submit, pair)])}, 21)
    yield Target("Two separate 1024² runs at once against one", 2 * ratio(times, 1, 2))


def size():
    times = samples({n: stepping(basin(n), 2 * (4096 // n) ** 2) for n in (512, 4096)}, 5)
    yield Target("A cell update at 4096² against 512²", ratio(times, 4096, 512), most=1.25)


def frames():
    """The run file's start and end are taken off, as the cost of a run with no other frames."""
    with tempfile.TemporaryDirectory() as folder:
        start = basin()
        start.step(10)
        every = 100 * start.last_step

        def run(every_):
            start.copy().run(start.time + 5 * every, Path(folder, "run.vtkhdf"), every_, True)

        times = samples({"frames": lambda: run(every), "none": lambda: run(None)}, 5)
    yield Target("With a frame every 100 steps", ratio(times, "frames", "none"), most=1.15)


def memory():
    script = """
        from benchmarks.peer import memory
        terrain = tw.Terrain(np.broadcast_to(np.linspace(0, 1, 2048), (2048, 2048)))
        open("/proc/self/clear_refs", "w").write("5")
        before = memory("VmRSS")
        tw.ShallowWater(terrain, level=2, manning=0.03, dtype=sys.argv[1], threads=1).step(4)
        print((memory("VmHWM") - before) / 2048**2)
    """
    for dtype, most in (("float64", 64), ("float32", 32)):
        peak = float(processes.run(script, dtype))
        yield Target(f"Peak bytes a cell beyond the `Terrain`, {dtype}", peak, most=most)


def delays():
    timed = "import time; t = time.perf_counter(); import thalweg; print(time.perf_counter() - t)"
    imports = [float(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(7)]
    yield Target("`import thalweg`, in seconds", np.median(imports), most=0.3)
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
    delay = float(processes.run(script))
    yield Target("Ctrl-C at 1024², with its checkpoint, in seconds", delay, most=0.5)


def copy_bandwidth():
    """Bytes read and written a second, by one thread, far beyond the caches."""
    source = np.ones(2**26)
    target = source.copy()
    return 2 * source.nbytes / min(seconds(np.copyto, target, source) for _ in range(5))


def targets():
    for dtype in ("float64", "float32"):
        yield from options(dtype)
    for measure in (threads, side_by_side, size, frames, memory, delays):
        yield from measure()
