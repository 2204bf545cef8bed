"""Cases A and C in PyClaw, as peer.py describes. The setting is the Riemann solver.

Each uses the classic Fortran solver with the MC limiter at a Courant number of 0.9, split by
dimension in 2-D.
"""

import logging
import sys

import clawpack
import numpy as np
from clawpack import pyclaw, riemann
from peer import G, measure


def prepare(case, cells, _elevation, method):
    logging.disable(logging.INFO)
    if case == "A":
        solver = pyclaw.ClawSolver2D(getattr(riemann, method))
        solver.dimensional_split = True
        domain = pyclaw.Domain([pyclaw.Dimension(-50, 50, cells, name=name) for name in "xy"])
    else:
        solver = pyclaw.ClawSolver1D(getattr(riemann, method))
        domain = pyclaw.Domain([pyclaw.Dimension(-5, 5, cells, name="x")])
    solver.limiters, solver.all_bcs = pyclaw.limiters.tvd.MC, pyclaw.BC.wall
    solver.cfl_desired, solver.cfl_max = 0.9, 1.0
    state = pyclaw.State(domain, domain.num_dim + 1)
    state.problem_data.update(grav=G, dry_tolerance=1e-6, sea_level=0.0)
    x, y = (*state.grid.p_centers, 0)[:2]
    state.q[...] = 0
    if case == "A":
        state.q[0] = np.where(np.hypot(x, y) <= 20, 2.0, 0.5)
    else:
        state.q[0] = np.where(x < 0, 0.005, 0.001)
    solution = pyclaw.Solution(state, domain)
    solver.dt = solver.dt_initial = 1e-3
    solver.setup(solution)
    return (
        lambda until: solver.evolve_to_time(solution, until),
        lambda: (solver.status["numsteps"], x, y, solution.q[0]),
    )


if __name__ == "__main__":
    measure(prepare, clawpack.__version__, *sys.argv[1:])
