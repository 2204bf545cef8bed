"""Colours in a scene, kept as text so that a run file can hold them."""

import re
from typing import Any

from thalweg import checks


def as_color(value: Any) -> str:
    """Any matplotlib colour, as "#rrggbb" or "none"."""
    if isinstance(value, str) and re.fullmatch("#[0-9a-f]{6}|none", value):
        return value
    from matplotlib.colors import to_hex

    try:
        return to_hex(value)
    except (ValueError, TypeError):
        raise ValueError(
            "color must be a colour, such as 'teal', '#1a6f8a' or (0.1, 0.4, 0.5), not "
            f"{checks.brief(value)}"
        ) from None
