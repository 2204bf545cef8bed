"""Runs a case in a process of its own, for each solver, and scores it."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import thalweg as tw
from benchmarks.peer import UNTIL
from support import cases

CELLS = {"A": 512, "B": 200, "C": 400, "D": 0}


@dataclass(frozen=True)
class Solver:
    script: str
    #: For each case that it can run.
    settings: dict


SOLVERS = {
    "thalweg": Solver("thalweg", dict.fromkeys(CELLS, "float64")),
    "thalweg, float32": Solver("thalweg", dict.fromkeys(CELLS, "float32")),
    # B and D have dry ground, where its solvers for a bed end in NaN or far from the answer.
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


def error_of(case, x, y, depth):
    if case == "A":
        return cases.radial_error(x, y, depth)
    if case == "B":
        return np.abs(depth - tw.exact.thacker(x, y, UNTIL[case]).depth).mean()
    if case == "C":
        return cases.relative_l1(depth, tw.exact.stoker(x, UNTIL[case], 0.005, 0.001).depth)
    return depth.max()


def run(solver, case, peer_python, cells=None):
    python = sys.executable if solver.script == "thalweg" else peer_python.absolute()
    script = Path(__file__).with_name(f"{solver.script}_cases.py").resolve()
    arguments = [case, str(cells or CELLS[case]), "bed.npy", "result.npz", solver.settings[case]]
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "bed.npy"), tw.examples.jacksboro().elevation)
        subprocess.run(
            [python, script, *arguments],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        saved = dict(np.load(Path(folder, "result.npz")))
    facts = (saved[name].item() for name in ("seconds", "steps", "peak", "version"))
    return Result(*facts, error_of(case, saved["x"], saved["y"], saved["depth"]))
