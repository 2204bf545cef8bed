"""Checks on what users pass to a view."""

from typing import Any

from thalweg import checks

#: The longest side, in pixels, that every OpenGL in use can draw.
LARGEST_PICTURE = 8192


def between(name: str, value: Any, least: float, most: float) -> float:
    if not least <= checks.number(name, value) <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def picture_size(value: Any) -> tuple[int, int]:
    sides = checks.parts("size", value, "(width, height) in pixels", 2)
    width, height = (checks.count("size", side, least=16) for side in sides)
    if max(width, height) > LARGEST_PICTURE:
        raise ValueError(f"size must be at most {LARGEST_PICTURE} pixels a side, not {value}")
    return width, height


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
    low, high = checks.pair("limits", value, "(low, high)")
    if low >= high:
        raise ValueError(f"limits must be (low, high) with low below high, not {value}")
    return low, high
