"""The best device's speed on wet, rough ground with friction, and what each kernel takes.

With no GPU it runs on a smaller grid, and only the counts mean anything.
"""

import re
import sys
import warnings
from collections import defaultdict

import numpy as np

import thalweg as tw
from benchmarks.timing import Target, in_turn, report, seconds
from support.device_scenes import traffic

#: In millions of cell updates a second, on an H100.
GOALS = {"float32": 8000, "float64": 4000}
STEPS = 10


def model(side, device, **options):
    y, x = np.mgrid[:side, :side]
    bed = 0.1 * np.sin(x / 5) * np.cos(y / 7) - 0.001 * (x + y)
    scene = {"depth": 1, "manning": 0.03, "dtype": "float32"} | options
    sim = tw.ShallowWater(tw.Terrain(bed, 10), device=device, **scene)
    sim.step(3)
    return sim


def step_time(sim):
    return in_turn({"steps": lambda: sim.step(STEPS)}, rounds=5)["steps"] / STEPS


def copy_rate(driver, size):
    """The bytes a second that a plain copy reads and writes: the most that memory gives."""
    source, target = driver.allocate(size), driver.allocate(size)

    def copies():
        for _ in range(STEPS):
            driver.copy(source, target, size)
        driver._finish()

    return 2 * size * STEPS / in_turn({"copies": copies})["copies"]


def kernel_times(sim):
    """The seconds of each kernel in a step, and how often it runs, by its name and text."""
    driver, launch = sim._driver, sim._driver.launch
    texts = {id(kernel): key for key, kernel in driver._kernels.items()}
    found = defaultdict(lambda: np.zeros(2))

    def timed(kernel, *arguments):
        driver._finish()
        taken = seconds(lambda: (launch(kernel, *arguments), driver._finish()))
        found[texts[id(kernel)]] += np.array([taken, 1]) / STEPS

    driver.launch = timed
    sim.step(STEPS)
    del driver.launch
    return found


def planes_moved(text):
    """A plane counts once if it is read, as neighbours share their lines, and once if written."""
    return len(set(re.findall(r"\((p\d+) \+ \(at", text))) + len(re.findall(r"p\d+\[at\] =", text))


def registers(name, text):
    try:
        from thalweg.drivers import nvrtc
    except ImportError:
        return "no NVRTC"
    if 90 not in nvrtc.architectures():
        return "no NVRTC"
    usage = nvrtc.usage(name, text, "sm_90")
    return f"{usage.registers}; {usage.spill_stores + usage.spill_loads}"


def profile(sim):
    """Prints a row for each kernel. Returns the bytes of device memory that a cell's step moves."""
    size, cells = sim.dtype.itemsize, sim.bed.size
    fastest, total = copy_rate(sim._driver, size * cells), 0
    print(f"\n{sim.scheme}, {sim.dtype}; a plain copy moves {fastest / 1e9:.0f} GB/s\n")
    print("| Kernel | ms | Bytes a cell | Share of a copy's rate | Bound by | Lines |", end="")
    print(" Registers; bytes spilled, on sm_90 |\n" + "| --- " * 7 + "|")
    for (name, text), (taken, runs) in kernel_times(sim).items():
        moved = runs * size * planes_moved(text)
        share, total = moved * cells / taken / fastest, total + moved
        bound = "memory" if share > 0.7 else "arithmetic or latency"
        print(
            f"| {name} | {1e3 * taken:.3f} | {moved:.0f} | {share:.2f} | {bound} "
            f"| {text.count(';')} | {registers(name, text)} |"
        )
    return total


def bare_steps(side, device, scheme, dtype):
    sim, label = model(side, device, scheme=scheme, dtype=dtype), f"{scheme}, {dtype}"
    goal = GOALS[dtype] if "H100" in device.name else None
    launches, crossing = traffic(sim)
    return [
        Target(f"{label}: million updates a second", side**2 / step_time(sim) / 1e6, least=goal),
        Target(f"{label}: launches a step", launches, most=6),
        Target(f"{label}: bytes across the bus a step", crossing, most=16),
        Target(f"{label}: bytes of device memory moved, a cell", profile(sim)),
    ]


def other_scenes(side, device):
    bare = step_time(model(side, device))
    y, x = np.mgrid[:side, :side]
    yield Target("the processor's step over the device's", step_time(model(side, "cpu")) / bare)
    for name, options in {
        "5% wet": {"depth": 1.0 * (np.hypot(x - side / 2, y - side / 2) < 0.126 * side)},
        "rain and maxima": {"forcing": tw.Rain(50), "maxima": True},
        "every edge open": {"boundaries": tw.Outflow()},
    }.items():
        sim = model(side, device, **options)
        yield Target(f"{name}: a step over a bare one", step_time(sim) / bare)
        yield Target(f"{name}: kB across the bus a step", traffic(sim)[1] / 1e3)


def main():
    warnings.simplefilter("ignore")
    if not tw.devices():
        sys.exit('no device was found; pip install "thalweg[cuda]" or "thalweg[opencl]"')
    device = tw.devices()[0]
    side = 4096 if device.is_gpu else 512
    print(f"{side}² cells on {device}{'' if device.is_gpu else ', which is no GPU'}")
    targets = [
        target
        for scheme in ("staggered", "muscl")
        for dtype in GOALS
        for target in bare_steps(side, device, scheme, dtype)
    ]
    return report([*targets, *other_scenes(side, device)])


if __name__ == "__main__":
    sys.exit(main())
