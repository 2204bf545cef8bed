"""What each solver's script shares. It needs only NumPy, as they run in other environments.

    python SOLVER_cases.py CASE CELLS BED.npy OUTPUT.npz [SETTING]

runs a case, and saves its CPU time, its rise in memory and its depths. Set-up is not timed.
"""

import time
from pathlib import Path

import numpy as np

G = 9.81
RAIN, MANNING = 50 / 3.6e6, 0.05
UNTIL = {"A": 4, "B": 6 * np.pi / np.sqrt(0.2 * G), "C": 6, "D": 3600, "E": 600}
#: Case E: the side of its square in metres, and its depth at the start.
HILLS_SIDE, SHEET = 64 * 90, 1.0


def thacker(x, y):
    """Case B: the bed, the depth and the northward speed at the start."""
    bed = 0.1 * (x**2 + y**2 - 1)
    return bed, np.maximum(0.05 * (2 * x - 0.5) - bed, 0), np.sqrt(0.2 * G) / 2


def hills(elevation, x, y):
    """Case E: a part of the terrain as one bilinear surface, at places from its middle."""
    column, row = 160 + x / 90, 160 + y / 90
    i, j = column.astype(int), row.astype(int)
    south, north = (
        elevation[k, i] + (column - i) * (elevation[k, i + 1] - elevation[k, i]) for k in (j, j + 1)
    )
    return south + (row - j) * (north - south)


def memory(name):
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{name}:")[1].split()[0])


def measure(prepare, version, case, cells, bed, target, *settings):
    """`prepare` returns a function that runs, and one that gives the steps, x, y and the depth."""
    elevation = np.load(bed)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of the imports
    before = memory("VmRSS")
    run, read = prepare(case, int(cells), elevation, *settings)
    began = time.process_time()
    run(UNTIL[case])
    seconds, peak = time.process_time() - began, memory("VmHWM") - before
    results = dict(zip(("steps", "x", "y", "depth"), read(), strict=True))
    np.savez(target, seconds=seconds, peak=peak, version=version, **results)
