"""Prints the tables of docs/performance.md, and exits with 1 if a target is missed."""

import argparse
import os
import sys
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import costs
from benchmarks.runs import CELLS, SOLVERS, hills_reference, run
from benchmarks.timing import Target, report, seconds
from thalweg import _core

OURS = {"float64": "thalweg", "float32": "thalweg, float32"}
PEERS = ("PyClaw", "ANUGA")
TITLES = {
    "A": "A, radial dam break",
    "B": "B, Thacker's bowl",
    "C": "C, Stoker",
    "D": "D, storm",
    "E": "E, hills",
}
ERRORS = {"A": "{:.3%}", "B": "{:.2e} m", "C": "{:.3%}", "D": "deepest {:.1f} m", "E": "{:.1%}"}
COLOURS = dict(
    zip(SOLVERS, ("#15509f", "#62b5e0", "#8a5bb5", "#c3a5de", "#d1603d", "#6a8d3a"), strict=True)
)


def median(results, name="seconds"):
    return np.median([getattr(result, name) for result in results])


def race(python, repeats):
    """Every solver's results on each case, and the times of a step of the basin between them."""
    results, basin_steps = defaultdict(list), defaultdict(list)
    for case in CELLS:
        for _ in range(repeats):
            for name, solver in SOLVERS.items():
                if case in solver.settings:
                    results[case, name].append(run(solver, case, python))
                if case == "A" and name != "ANUGA":
                    for dtype in OURS:
                        sim = costs.basin(dtype=dtype, scheme="muscl")
                        basin_steps[dtype].append(seconds(sim.step, 100) / 100)
    return results, {dtype: np.median(times) for dtype, times in basin_steps.items()}


def print_race(results):
    print("| Case | Solver | Time | Steps | Error | Memory |\n" + "| --- " * 6 + "|")
    for (case, name), runs in results.items():
        print(
            f"| {TITLES[case] if name == 'thalweg' else ''} | {name} | {median(runs):.3g} s "
            f"| {runs[0].steps:,} | {ERRORS[case].format(runs[0].error)} "
            f"| {median(runs, 'peak') / 1e6:.0f} MB |"
        )
    print("\n" + ", ".join(f"{name} {results['A', name][0].version}" for name in PEERS))
    print(f"E's two fine runs are each {hills_reference()[1]:.1%} from their mean")
    print(f"thalweg's kernels: {os.environ.get('THALWEG_SIMD') or _core.instruction_sets()[0]}")


def against_peers(results, basin_steps):
    for case, peer, leasts in (("A", "PyClaw", (15, 35)), ("D", "ANUGA", (15, 35))):
        for (dtype, name), least in zip(OURS.items(), leasts, strict=True):
            lead = median(results[case, peer]) / median(results[case, name])
            yield Target(f"{case} against {peer}, {dtype}", lead, least)
    for dtype, name in OURS.items():
        split = name.replace("thalweg", "thalweg, muscl")
        cost = median(results["D", name]) / median(results["D", split])
        yield Target(f"D's time against muscl's, {dtype}", cost, most=1.5)
    their_step = median(results["A", "PyClaw"]) / results["A", "PyClaw"][0].steps
    for (dtype, step), least in zip(basin_steps.items(), (9, 20), strict=True):
        yield Target(
            f"muscl's step in the basin against PyClaw's on A, {dtype}", their_step / step, least
        )


def print_bandwidth(basin_steps):
    bandwidth = costs.copy_bandwidth()
    print(f"\nOne thread copies {bandwidth / 1e9:.1f} GB/s, reading and writing together.")
    for dtype, step in basin_steps.items():
        # Two passes each read four values a cell and write three.
        floor = 14 * np.dtype(dtype).itemsize * 512**2 / bandwidth
        print(f"The basin's step, {dtype}: {1e3 * step:.2f} ms; its traffic, {1e3 * floor:.2f} ms")


def plot_errors(results, python, repeats, path):
    figure = Figure((12, 3.9), layout="constrained")
    for ax, case, scale in zip(figure.subplots(1, 3), "ABE", (100, 1000, 100), strict=True):
        sizes = [CELLS[case] // k for k in (4, 2, 1)]
        for name, solver in SOLVERS.items():
            if case in solver.settings:
                grids = [[run(solver, case, python, n) for _ in range(repeats)] for n in sizes[:2]]
                grids.append(results[case, name])
                errors = [scale * runs[0].error for runs in grids]
                ax.loglog([*map(median, grids)], errors, "o-", color=COLOURS[name], label=name)
        ax.set_title(f"{TITLES[case]}: " + ", ".join(f"{n}²" for n in sizes))
        ax.set_xlabel("time on one thread (s)")
        ax.set_ylabel("mean error (mm)" if case == "B" else "L1 error (%)")
        ax.set_yticks([0.03, 0.05, 0.1, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50])
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
        ax.autoscale()
        ax.grid(alpha=0.3)
    lines = {line.get_label(): line for ax in figure.axes for line in ax.lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=len(lines))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, help="one with ANUGA and Clawpack")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--plot", type=Path, default=Path("output/error-against-time.png"))
    options = parser.parse_args()
    if options.peer_python is None:
        return report(costs.targets())
    results, basin_steps = race(options.peer_python, options.repeats)
    print_race(results)
    print_bandwidth(basin_steps)
    plot_errors(results, options.peer_python, options.repeats, options.plot)
    return report(chain(against_peers(results, basin_steps), costs.targets()))


if __name__ == "__main__":
    sys.exit(main())
