"""Exact solutions of the shallow-water equations, for checking a solver against.

Each takes positions in metres and a time in seconds, and returns a `Solution`.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from thalweg import checks
from thalweg.checks import Doubles

__all__ = [
    "Solution",
    "ritter",
    "simple_wave",
    "stoker",
    "thacker",
    "thacker_bed",
]


class Solution(NamedTuple):
    """`depth` in metres and `velocity` in m/s, which is `[2, ...]` in 2-D."""

    depth: Doubles
    velocity: Doubles


def _root(rising: Callable[[Doubles], Doubles], low: Doubles, high: Doubles) -> Doubles:
    for _ in range(64):
        middle = (low + high) / 2
        above = rising(middle) > 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return (low + high) / 2


def stoker(
    x: ArrayLike, t: float, left: float, right: float, dam: float = 0.0, gravity: float = 9.81
) -> Solution:
    """A dam at `dam` between still depths `left` and `right` vanishes at t = 0 (Stoker 1957)."""
    offset = checks.array("x", x) - dam
    for name, value in (("t", t), ("left", left), ("right", right)):
        checks.number(name, value, least=0)
    if left < right:
        depth, velocity = stoker(-offset, t, right, left, gravity=gravity)
        return Solution(depth, -velocity)
    if t == 0 or left == right:
        return Solution(np.where(offset < 0, float(left), float(right)), np.zeros_like(offset))
    c_left = math.sqrt(gravity * left)
    middle, flow, bore = 0.0, 2 * c_left, 2 * c_left
    if right > 0:
        # The rarefaction and the bore must leave the same velocity between them.
        def mismatch(h: Doubles) -> Doubles:
            behind_bore = (h - right) * np.sqrt(gravity * (h + right) / (2 * h * right))
            return np.asarray(behind_bore - 2 * (c_left - np.sqrt(gravity * h)))

        middle = float(_root(mismatch, np.array(float(right)), np.array(float(left))))
        flow = 2 * (c_left - math.sqrt(gravity * middle))
        bore = middle * flow / (middle - right)
    ray = offset / t
    celerity = np.clip((2 * c_left - ray) / 3, math.sqrt(gravity * middle), c_left)
    return Solution(
        np.where(ray < bore, celerity**2 / gravity, right),
        np.where(ray < bore, 2 * (c_left - celerity), 0.0),
    )


def ritter(
    x: ArrayLike, t: float, left: float, dam: float = 0.0, gravity: float = 9.81
) -> Solution:
    """A dam break from the still depth `left` on to a dry, frictionless bed (Ritter 1892)."""
    return stoker(x, t, left, 0.0, dam, gravity)


def thacker_bed(
    x: ArrayLike, y: ArrayLike | None = None, depth: float = 0.1, radius: float = 1.0
) -> Doubles:
    """The bowl `depth` × (r² / `radius`² − 1) about the origin; with no `y`, a parabola."""
    squared = checks.array("x", x) ** 2 + (0 if y is None else checks.array("y", y) ** 2)
    return np.asarray(depth * (squared / radius**2 - 1))


def thacker(
    x: ArrayLike,
    y: ArrayLike | None,
    t: float,
    depth: float = 0.1,
    radius: float = 1.0,
    shift: float = 0.5,
    gravity: float = 9.81,
) -> Solution:
    """A plane surface that circles in `thacker_bed`, or in 1-D rocks in it (Thacker 1981).

    The water's centre starts `shift` metres east of the bowl's. The angular frequency is
    √(2 g `depth`) / `radius`.
    """
    omega = math.sqrt(2 * gravity * depth) / radius
    east, north = shift * math.cos(omega * t), shift * math.sin(omega * t)
    across = None if y is None else checks.array("y", y) - north
    h = np.maximum(-thacker_bed(checks.array("x", x) - east, across, depth, radius), 0)
    u, v = np.where(h > 0, -omega * north, 0.0), np.where(h > 0, omega * east, 0.0)
    return Solution(h, u if y is None else np.stack([u, v]))


def simple_wave(
    x: ArrayLike,
    t: float,
    depth: float = 1.0,
    amplitude: float = 0.05,
    wavelength: float = 1.0,
    gravity: float = 9.81,
) -> Solution:
    """A smooth, nonlinear wave that runs towards +x, steepening until it breaks.

    It starts with the celerity √(g `depth`) × (1 + `amplitude` × sin(2π x / `wavelength`)).
    u − 2c is the same everywhere, so each value of c travels at the constant speed u + c.
    """
    still, k = math.sqrt(gravity * depth), 2 * math.pi / wavelength
    if 3 * still * abs(amplitude) * k * abs(t) >= 1:
        breaking = 1 / (3 * still * abs(amplitude) * k)
        raise ValueError(f"this wave breaks at t = {breaking:g} s, before t = {t}")
    position = checks.array("x", x)

    def mismatch(excess: Doubles) -> Doubles:
        return excess - still * amplitude * np.sin(k * (position - (still + 3 * excess) * t))

    bound = np.full_like(position, still * abs(amplitude))
    excess = _root(mismatch, -bound, bound)
    return Solution((still + excess) ** 2 / gravity, 2 * excess)
