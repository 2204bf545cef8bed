"""The lines of a text file of numbers, however it was saved."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from thalweg.io.encodings import decoded

#: A grid may be larger than memory, so its start stands for all of it.
_SAMPLE_BYTES = 4096


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number. The file may be gzipped."""
    with path.open("rb") as raw:
        opener = gzip.open if raw.read(2) == b"\x1f\x8b" else open
    try:
        with opener(path, "rb") as file:
            start = file.read(_SAMPLE_BYTES)
        if len(start) == _SAMPLE_BYTES:  # end it on a whole character
            start = start[: next((k for k in range(len(start), 0, -4) if start[k - 1] < 128), 0)]
        encoding = decoded(start, path).encoding
        with opener(path, "rt", encoding=encoding, errors="replace") as text:
            for number, line in enumerate(text, 1):
                # DOS ends a file with Ctrl-Z.
                if stripped := str(line).replace("\x1a", "").lstrip("\ufeff").strip():
                    yield number, stripped
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error
