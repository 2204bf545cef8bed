"""Cases A to E in ANUGA, as peer.py describes. The setting is the flow algorithm.

The mesh is `rectangular_cross`, with as many triangles as thalweg has cells. Case C, which is 1-D,
has a square of four triangles for each cell.
"""

import sys

import anuga
import numpy as np
from peer import HILLS_SIDE, MANNING, RAIN, SHEET, UNTIL, G, hills, measure, thacker
from scipy.ndimage import map_coordinates


def closed_domain(columns, rows, width, height, algorithm):
    """The domain, and its centroids' places from its middle."""
    domain = anuga.rectangular_cross_domain(columns, rows, len1=width, len2=height)
    domain.set_flow_algorithm(algorithm)
    domain.set_store(False)
    domain.g = G
    wall = anuga.Reflective_boundary(domain)
    domain.set_boundary(dict.fromkeys(("left", "right", "top", "bottom"), wall))
    return domain, *(domain.centroid_coordinates - (width / 2, height / 2)).T


def prepare(case, cells, elevation, algorithm):
    rows, columns = elevation.shape
    mesh = {
        "A": (cells // 2, cells // 2, 100, 100),
        "B": (cells // 2, cells // 2, 4, 4),
        "C": (cells, 1, 10, 10 / max(cells, 1)),
        "D": (round(columns / 2), round(rows / 2), 90 * columns, 90 * rows),
        "E": (cells // 2, cells // 2, HILLS_SIDE, HILLS_SIDE),
    }
    domain, x, y = closed_domain(*mesh[case], algorithm)
    bed, depth, v = 0 * x, 0, 0
    if case == "A":
        depth = np.where(np.hypot(x, y) <= 20, 2.0, 0.5)
    elif case == "B":
        bed, depth, v = thacker(x, y)
    elif case == "C":
        depth = np.where(x < 0, 0.005, 0.001)
    elif case == "E":
        bed, depth = hills(elevation, x, y), SHEET
    else:
        column, row = (domain.centroid_coordinates / 90 - 0.5).T
        bed = map_coordinates(elevation, [row, column], order=1, mode="nearest")
        anuga.Rate_operator(domain, rate=RAIN)
        # Nothing else bounds the first step on dry ground; the run's own steps are shorter.
        domain.set_evolve_max_timestep(10)
    start = {"elevation": bed, "stage": bed + depth, "ymomentum": 0 * x + depth * v}
    for name, values in start.items():
        domain.set_quantity(name, values, location="centroids")
    domain.set_quantity("friction", MANNING if case in "DE" else 0)
    evolution = domain.evolve(yieldstep=UNTIL[case], finaltime=UNTIL[case])
    next(evolution)
    steps = []

    def read():
        stage, bed = (domain.quantities[name].centroid_values for name in ("stage", "elevation"))
        return sum(steps), x, y, stage - bed

    return lambda _: steps.extend(domain.number_of_steps for _ in evolution), read


if __name__ == "__main__":
    measure(prepare, anuga.__version__, *sys.argv[1:])
