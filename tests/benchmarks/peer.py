"""What each solver's script shares. It needs only NumPy, as they run in other environments."""

import time
from pathlib import Path

import numpy as np

G = 9.81


def thacker(x, y):
    """Case B: the bed, the depth and the northward speed at the start, and the duration."""
    bed, omega = 0.1 * (x**2 + y**2 - 1), np.sqrt(0.2 * G)
    return bed, np.maximum(0.05 * (2 * x - 0.5) - bed, 0), omega / 2, 6 * np.pi / omega


def finish(target, began, steps, x, y, depth, version):
    seconds = time.perf_counter() - began
    peak = 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    np.savez(
        target, seconds=seconds, steps=steps, x=x, y=y, depth=depth, version=version, peak=peak
    )
