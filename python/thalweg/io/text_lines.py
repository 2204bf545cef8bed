"""The lines of a text file of numbers, however it was saved."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number. The file may be gzipped."""
    with path.open("rb") as raw:
        opener = gzip.open if raw.read(2) == b"\x1f\x8b" else open
    try:
        with opener(path, "rb") as file:
            wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with opener(
            path, "rt", encoding="utf-16" if wide else "utf-8-sig", errors="replace"
        ) as text:
            for number, line in enumerate(text, 1):
                # DOS ends a file with Ctrl-Z.
                if stripped := str(line).replace("\x1a", "").strip():
                    yield number, stripped
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error
