"""Cases A to D in PyClaw, as peer.py describes. The setting is the Riemann solver.

Each uses the classic Fortran solver with the MC limiter at a Courant number of 0.9, split by
dimension in 2-D.
"""

import logging
import os
import sys

import clawpack
import numpy as np
from clawpack import pyclaw, riemann
from peer import MANNING, RAIN, G, measure, thacker

DRY = float(os.environ.get("DRY", 1e-3))


def dry_out(_solver, state):
    """As GeoClaw does before each step."""
    dry = state.q[0] < DRY
    state.q[0] = np.maximum(state.q[0], 0)
    state.q[1:, dry] = 0


def rain_and_friction(_solver, state, dt):
    h = state.q[0]
    np.maximum(h + RAIN * dt, 0, out=h)
    state.q[1:] /= 1 + dt * G * MANNING**2 * np.hypot(*state.q[1:]) / (h ** (7 / 3) + 1e-300)


def prepare(case, cells, elevation, method):
    logging.disable(logging.INFO)
    axes = {
        "A": [(-50, 50, cells)] * 2,
        "B": [(-2, 2, cells)] * 2,
        "C": [(-5, 5, cells)],
        "D": [(0, 90 * count, count) for count in elevation.T.shape],
    }[case]
    solver = (pyclaw.ClawSolver1D if case == "C" else pyclaw.ClawSolver2D)(getattr(riemann, method))
    has_bed = case in "BD"
    solver.limiters, solver.all_bcs, solver.fwave = pyclaw.limiters.tvd.MC, pyclaw.BC.wall, has_bed
    solver.aux_bc_lower = solver.aux_bc_upper = [pyclaw.BC.extrap] * len(axes)
    solver.cfl_desired, solver.cfl_max, solver.max_steps = 0.9, 1.0, int(os.environ.get("MS", 600))
    if has_bed:
        solver.before_step = dry_out
        solver.cfl_desired = float(os.environ.get("CFL", 0.9))
    if case != "C":
        solver.dimensional_split = True
    names = zip(axes, "xy", strict=False)
    domain = pyclaw.Domain([pyclaw.Dimension(*axis, name=name) for axis, name in names])
    state = pyclaw.State(domain, len(axes) + 1, int(has_bed))
    state.problem_data.update(grav=G, dry_tolerance=DRY, sea_level=0.0)
    state.q[...] = 0
    x, y = (*state.grid.p_centers, 0)[:2]
    if case == "A":
        state.q[0] = np.where(np.hypot(x, y) <= 20, 2.0, 0.5)
    elif case == "B":
        state.aux[0], state.q[0], v = thacker(x, y)
        state.q[2] = state.q[0] * v
    elif case == "C":
        state.q[0] = np.where(x < 0, 0.005, 0.001)
    else:
        state.aux[0], solver.step_source, solver.dt_max = elevation.T, rain_and_friction, 10
    solution = pyclaw.Solution(state, domain)
    solver.dt = solver.dt_initial = 1e-3
    solver.setup(solution)
    return (
        lambda until: solver.evolve_to_time(solution, until),
        lambda: (
            print(solution.t, file=sys.stderr) or (solver.status["numsteps"], x, y, solution.q[0])
        ),
    )


if __name__ == "__main__":
    measure(prepare, clawpack.__version__, *sys.argv[1:])
