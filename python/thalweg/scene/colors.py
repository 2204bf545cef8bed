"""Colours in a scene, kept as text so that a run file can hold them."""

import re
from typing import Any

from thalweg import checks


def as_color(value: Any) -> str:
    """Any matplotlib colour, as "#rrggbb" or "none"."""
    if isinstance(value, str) and re.fullmatch("#[0-9a-f]{6}|none", value):
        return value
    from matplotlib.colors import to_hex

    return to_hex(checks.color("color", value))
