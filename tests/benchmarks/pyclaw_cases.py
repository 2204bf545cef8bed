"""Runs case A, B or C in PyClaw, in its own environment, and saves the time and the depths.

    python pyclaw_cases.py CASE CELLS INPUT.npy OUTPUT.npz

Each uses the classic Fortran solver with the MC limiter at a Courant number of 0.9, split by
dimension in 2-D. Wet cases use Roe's solver, which is the fastest and the most accurate there, and
cases with dry ground use GeoClaw's.
"""

import logging
import sys
import time

import clawpack
import numpy as np
from clawpack import pyclaw, riemann
from peer import G, finish, thacker


def closed(solver, *axes, aux=0):
    solver.limiters = pyclaw.limiters.tvd.MC
    solver.all_bcs = pyclaw.BC.wall
    solver.cfl_desired, solver.cfl_max = 0.9, 1.0
    solver.max_steps = 10**6
    domain = pyclaw.Domain(
        [pyclaw.Dimension(*axis, name=name) for axis, name in zip(axes, "xy", strict=False)]
    )
    state = pyclaw.State(domain, len(axes) + 1, aux)
    state.problem_data.update(grav=G, dry_tolerance=1e-8, sea_level=0.0)
    state.q[...] = 0
    return pyclaw.Solution(state, domain)


def radial_dam_break(cells):
    solver = pyclaw.ClawSolver2D(riemann.shallow_roe_with_efix_2D)
    solver.dimensional_split = True
    solution = closed(solver, *[(-50, 50, cells)] * 2)
    solution.q[0] = np.where(np.hypot(*solution.state.grid.p_centers) <= 20, 2.0, 0.5)
    return solver, solution, 4


def stoker(cells):
    solver = pyclaw.ClawSolver1D(riemann.shallow_roe_with_efix_1D)
    solution = closed(solver, (-5, 5, cells))
    solution.q[0] = np.where(solution.state.grid.p_centers[0] < 0, 0.005, 0.001)
    return solver, solution, 6


def bowl(cells):
    solver = pyclaw.ClawSolver2D(riemann.sw_aug_2D)
    solver.dimensional_split, solver.fwave = True, True
    solver.aux_bc_lower = solver.aux_bc_upper = [pyclaw.BC.extrap] * 2
    solution = closed(solver, *[(-2, 2, cells)] * 2, aux=1)
    bed, depth, v, until = thacker(*solution.state.grid.p_centers)
    solution.state.aux[0], solution.q[0], solution.q[2] = bed, depth, depth * v
    return solver, solution, until


def main(case, cells, _, target):
    logging.disable(logging.INFO)
    solver, solution, until = {"A": radial_dam_break, "B": bowl, "C": stoker}[case](int(cells))
    solver.dt = solver.dt_initial = 1e-3
    solver.setup(solution)
    began = time.perf_counter()
    solver.evolve_to_time(solution, until)
    x, y = (*solution.state.grid.p_centers, 0)[:2]
    finish(target, began, solver.status["numsteps"], x, y, solution.q[0], clawpack.__version__)


if __name__ == "__main__":
    main(*sys.argv[1:])
