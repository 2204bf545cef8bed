"""Runs a case in a process of its own, for each solver, and scores it."""

import functools
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import thalweg as tw
from benchmarks.peer import HILLS_SIDE, UNTIL
from support import cases

CELLS = {"A": 512, "B": 200, "C": 400, "D": 0, "E": 256}
REFERENCE_CELLS = 512


@dataclass(frozen=True)
class Solver:
    script: str
    #: For each case that it can run.
    settings: dict


SOLVERS = {
    "thalweg": Solver("thalweg", dict.fromkeys(CELLS, "float64 auto")),
    "thalweg, float32": Solver("thalweg", dict.fromkeys(CELLS, "float32 auto")),
    # The default is already this on A and C.
    "thalweg, muscl": Solver("thalweg", dict.fromkeys("BDE", "float64 muscl")),
    "thalweg, muscl, float32": Solver("thalweg", {"D": "float32 muscl"}),
    # B, D and E have dry ground, where its solvers for a bed end in NaN or far from the answer.
    "PyClaw": Solver("pyclaw", {"A": "shallow_roe_with_efix_2D", "C": "shallow_roe_with_efix_1D"}),
    "ANUGA": Solver("anuga", dict.fromkeys(CELLS, "DE0")),
}


@dataclass(frozen=True)
class Result:
    seconds: float
    steps: int
    peak: int
    version: str
    #: On D, which has no exact answer, the greatest depth.
    error: float


def block_means(x, y, depth):
    """Case E's mean depths over 16 × 16 squares, from cells or triangles of one size."""
    edges = np.linspace(-HILLS_SIDE / 2, HILLS_SIDE / 2, 17)
    sums, _, _ = np.histogram2d(x.ravel(), y.ravel(), edges, weights=depth.ravel())
    return sums * sums.size / depth.size


@functools.cache
def hills_reference():
    """Case E has no exact answer. This gives the mean of both schemes on fine cells, so that it
    favours neither, and how far each is from it."""
    solvers = (SOLVERS[name] for name in ("thalweg", "thalweg, muscl"))
    found = (output(solver, "E", None, REFERENCE_CELLS) for solver in solvers)
    first, second = (block_means(saved["x"], saved["y"], saved["depth"]) for saved in found)
    mean = (first + second) / 2
    return mean, cases.relative_l1(first, mean)


def error_of(case, x, y, depth):
    if case == "A":
        return cases.radial_error(x, y, depth)
    if case == "B":
        return np.abs(depth - tw.exact.thacker(x, y, UNTIL[case]).depth).mean()
    if case == "C":
        return cases.relative_l1(depth, tw.exact.stoker(x, UNTIL[case], 0.005, 0.001).depth)
    if case == "E":
        return cases.relative_l1(block_means(x, y, depth), hills_reference()[0])
    return depth.max()


def output(solver, case, peer_python, cells=None):
    python = sys.executable if solver.script == "thalweg" else peer_python.absolute()
    script = Path(__file__).with_name(f"{solver.script}_cases.py").resolve()
    arguments = [case, str(cells or CELLS[case]), "bed.npy", "result.npz"]
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "bed.npy"), tw.examples.jacksboro().elevation)
        subprocess.run(
            [python, script, *arguments, *solver.settings[case].split()],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return dict(np.load(Path(folder, "result.npz")))


def run(solver, case, peer_python, cells=None):
    saved = output(solver, case, peer_python, cells)
    facts = (saved[name].item() for name in ("seconds", "steps", "peak", "version"))
    return Result(*facts, error_of(case, saved["x"], saved["y"], saved["depth"]))
