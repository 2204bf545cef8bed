"""Runs case A or D in ANUGA, in its own environment, and saves the time and the depths.

    python anuga_cases.py CASE INPUT.npy OUTPUT.npz

The mesh is `rectangular_cross`, with as many triangles as thalweg has cells.
"""

import sys
import time

import anuga
import numpy as np
from scipy.ndimage import map_coordinates


def closed_domain(columns, rows, width, height):
    domain = anuga.rectangular_cross_domain(columns, rows, len1=width, len2=height)
    domain.set_flow_algorithm("DE0")  # the default, and the fastest
    domain.set_store(False)
    domain.g = 9.81
    wall = anuga.Reflective_boundary(domain)
    domain.set_boundary(dict.fromkeys(("left", "right", "top", "bottom"), wall))
    return domain


def radial_dam_break(_):
    domain = closed_domain(256, 256, 100, 100)
    radius = np.hypot(*(domain.centroid_coordinates - 50).T)
    domain.set_quantity("elevation", 0)
    domain.set_quantity("friction", 0)
    domain.set_quantity("stage", np.where(radius <= 20, 2.0, 0.5), location="centroids")
    return domain, 4


def storm(elevation):
    rows, columns = elevation.shape
    domain = closed_domain(round(columns / 2), round(rows / 2), 90 * columns, 90 * rows)
    column, row = (domain.centroid_coordinates / 90 - 0.5).T
    bed = map_coordinates(elevation, [row, column], order=1, mode="nearest")
    for name in ("elevation", "stage"):
        domain.set_quantity(name, bed, location="centroids")
    domain.set_quantity("friction", 0.05)
    anuga.Rate_operator(domain, rate=50 / 3.6e6)
    # Nothing else bounds the first step on dry ground; the run's own steps are shorter.
    domain.set_evolve_max_timestep(10)
    return domain, 3600


def main(case, source, target):
    domain, until = {"A": radial_dam_break, "D": storm}[case](np.load(source))
    evolution = domain.evolve(yieldstep=until, finaltime=until)
    next(evolution)  # set-up is not timed
    began = time.perf_counter()
    for _ in evolution:
        pass
    seconds = time.perf_counter() - began
    stage, bed = (domain.quantities[name].centroid_values for name in ("stage", "elevation"))
    x, y = domain.centroid_coordinates.T
    np.savez(target, seconds=seconds, x=x, y=y, depth=stage - bed, version=anuga.__version__)


if __name__ == "__main__":
    main(*sys.argv[1:])
