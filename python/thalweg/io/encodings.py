"""From a text file's bytes to its text."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decoded(data: bytes, path: Path) -> "CharsetMatch":
    """Bytes from `path` as text: `str()` gives it, and `encoding` names how it was saved."""
    from charset_normalizer import from_bytes

    # A table of numbers is unlike prose, so no reading is ruled out for its looks.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    if not matches:
        raise ValueError(f"{path} is not text; unpack it, or save it as UTF-8")
    # Nor are looks a guide where UTF-8 fits: a lone "−" looks better as Windows-1252.
    return min(matches, key=lambda match: match.encoding != "utf_8" or b"\0" in data)
