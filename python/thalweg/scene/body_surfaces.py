"""The triangles of a body's surface, about its centre and along its own axes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from thalweg.checks import Doubles
from thalweg.scene.bodies import Body, Box


def surface_of(body: Body, sphere_parts: int) -> tuple[Doubles, NDArray[Any]]:
    """A sphere is a cube, cut `sphere_parts` times along each side and blown up."""
    is_box = isinstance(body, Box)
    parts = 1 if is_box else sphere_parts
    ticks = np.linspace(-1, 1, parts + 1)
    a, b = np.meshgrid(*[ticks if is_box else np.tan(np.pi / 4 * ticks)] * 2)
    top = np.stack([a, b, np.ones_like(a)], axis=-1).reshape(-1, 3)
    faces = [np.roll(top * (side, 1, side), turn, axis=1) for turn in range(3) for side in (1, -1)]
    corners = np.arange(len(top)).reshape(a.shape)[:-1, :-1].reshape(-1, 1)
    squares = (corners + np.array([0, 1, parts + 2, 0, parts + 2, parts + 1])).reshape(-1, 3)
    triangles = np.concatenate([squares + face * len(top) for face in range(6)])
    points, index = np.unique(np.concatenate(faces).round(12), axis=0, return_inverse=True)
    if not is_box:
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return points * body._half, index.ravel()[triangles]
