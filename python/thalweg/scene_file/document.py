"""From a scene file to its TOML document, within limits on size and depth."""

import re
import tomllib
from pathlib import Path
from typing import Any

from thalweg.io.encodings import decoded
from thalweg.io.paths import require_file

_MOST_BYTES = 64_000_000
_DEEPEST = 32
_TOO_DEEP = f"its lists and tables are nested more than {_DEEPEST} deep"
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_LONG_KEY = re.compile(rf"(?m)(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}){{{_DEEPEST}}}")


def read_toml(path: Path) -> dict[str, Any]:
    text = _read_text(require_file(path))
    # tomllib's time and memory go as the square of a key's parts.
    if _LONG_KEY.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    _require_shallow(document, _DEEPEST)
    return document


def _read_text(path: Path) -> str:
    if (size := path.stat().st_size) > _MOST_BYTES:
        raise ValueError(
            f"this has {size / 1e6:,.0f} MB, and a scene may have {_MOST_BYTES / 1e6:.0f}; keep "
            "maps in rasters and series in tables"
        )
    return str(decoded(path.read_bytes(), path))


def _require_shallow(value: Any, room: int) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise ValueError(_TOO_DEEP)
        for item in value.values() if isinstance(value, dict) else value:
            _require_shallow(item, room - 1)
