"""Checks on what users pass to a view."""

from typing import Any

import numpy as np

from thalweg import checks

Triple = tuple[float, float, float]

#: The longest side, in pixels, that every OpenGL in use can draw.
LARGEST_PICTURE = 8192


def triple(name: str, value: Any, form: str = "(x, y, z)") -> Triple:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, tuple | list) or len(value) != 3:
        raise TypeError(f"{name} must be three numbers {form}, not {checks.brief(value)}")
    x, y, z = (checks.number(name, part) for part in value)
    return x, y, z


def between(name: str, value: Any, least: float, most: float) -> float:
    if not least <= checks.number(name, value) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def picture_size(value: Any) -> tuple[int, int]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"size must be (width, height) in pixels, not {checks.brief(value)}")
    width, height = (checks.count("size", side, least=16) for side in value)
    if max(width, height) > LARGEST_PICTURE:
        raise ValueError(f"size must be at most {LARGEST_PICTURE} pixels a side, not {value}")
    return width, height


def color(name: str, value: Any) -> Triple:
    from matplotlib.colors import to_rgb

    try:
        return triple(name, to_rgb(value))
    except (ValueError, TypeError):
        raise ValueError(
            f"{name} must be a colour, such as 'teal', '#1a6f8a' or (0.1, 0.4, 0.5), not "
            f"{checks.brief(value)}"
        ) from None


def colormap(value: Any) -> Any:
    from matplotlib import colormaps
    from matplotlib.colors import Colormap

    if isinstance(value, Colormap):
        return value
    if not isinstance(value, str) or value not in colormaps:
        raise ValueError(
            f"colormap must be a matplotlib colour map or the name of one, such as 'viridis', not "
            f"{checks.brief(value)}"
        )
    return colormaps[value]


def limits(value: Any) -> tuple[float, float]:
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"limits must be (low, high), not {checks.brief(value)}")
    low, high = (checks.number("limits", end) for end in value)
    if low >= high:
        raise ValueError(f"limits must be (low, high) with low below high, not {value}")
    return low, high
