"""The lines of a text file of numbers, however it was saved."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from thalweg.io.encodings import SAMPLE_BYTES, encoding_of


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number. The file may be gzipped."""
    with path.open("rb") as raw:
        opener = gzip.open if raw.read(2) == b"\x1f\x8b" else open
    try:
        with opener(path, "rb") as file:
            encoding = encoding_of(file.read(SAMPLE_BYTES))
        with opener(path, "rt", encoding=encoding, errors="replace") as text:
            for number, line in enumerate(text, 1):
                # DOS ends a file with Ctrl-Z.
                if stripped := str(line).replace("\x1a", "").strip():
                    yield number, stripped
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error
