"""The four standard cases, and their errors. docs/validation.md describes them."""

import functools

import numpy as np

import thalweg as tw

G = 9.81
THACKER_PERIOD = 2 * np.pi / np.sqrt(0.2 * G)


def relative_l1(depth, exact):
    return np.abs(depth - exact).sum() / np.abs(exact).sum()


@functools.cache
def radial_reference(cells=8000):
    """Case A at 4 s, as radii and depths, from an axisymmetric solver that shares nothing with
    thalweg: the central scheme of Kurganov and Tadmor (2000) with Heun's steps."""
    faces = np.linspace(0, 50, cells + 1)
    dr, r = faces[1], (faces[1:] + faces[:-1]) / 2

    def rate(state):
        padded = np.hstack([state[:, 1::-1] * [[1], [-1]], state, state[:, [-1, -1]]])
        jump = np.diff(padded)
        low, high = jump[:, :-1], jump[:, 1:]
        half_slope = np.maximum(low * high, 0) / (low + high + 1e-300)  # van Leer's limiter
        left = (padded[:, 1:-1] + half_slope)[:, :-1]
        right = (padded[:, 1:-1] - half_slope)[:, 1:]
        speed = np.maximum(*(np.abs(q / h) + np.sqrt(G * h) for h, q in (left, right)))
        flux = sum(np.array([q, q * q / h + G * h * h / 2]) for h, q in (left, right))
        change = -np.diff(faces * (flux - speed * (right - left)) / 2) / (r * dr)
        change[1] += G * state[0] ** 2 / (2 * r)
        return change, speed.max()

    state, time = np.array([np.where(r < 20, 2.0, 0.5), np.zeros(cells)]), 0.0
    while time < 4:
        change, speed = rate(state)
        dt = min(0.45 * dr / speed, 4 - time)
        state = state + dt / 2 * (change + rate(state + dt * change)[0])
        time += dt
    return r, state[0]


def radial_error(x, y, depth):
    """Case A: the relative L1 error of depths at points measured from the centre."""
    return relative_l1(depth, np.interp(np.hypot(x, y), *radial_reference()))


def thacker_error(sim):
    """Case B: the mean error in depth, in metres."""
    x, y = np.meshgrid(sim.terrain.x, sim.terrain.y)
    return np.abs(sim.depth - tw.exact.thacker(x, y, sim.time).depth).mean()


def dam_break_error(sim, right):
    """Case C: the relative L1 error."""
    return relative_l1(sim.depth, tw.exact.stoker(sim.terrain.x, sim.time, 0.005, right).depth)


def closed_storm(**options):
    """Case D, to be run to 3,600 s."""
    terrain = tw.Terrain(tw.examples.jacksboro().elevation, cell_size=90)
    return tw.ShallowWater(terrain, manning=0.05, forcing=[tw.Rain(50)], **options)
