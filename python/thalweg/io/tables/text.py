"""From a file's bytes to numbered rows of cells."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thalweg.io.encodings import decoded
from thalweg.io.tables.cells import STAMP, is_datum
from thalweg.machine import require_memory

SPACES = " "
#: Of two that fit equally, the earlier wins: "60 100,5" has a decimal comma.
_SEPARATORS = ("\t", ";", "|", SPACES, ",")
_COMMENT = re.compile(r"\s*\"?(?:#(?!N/A|[A-Z/0]+[!?]|#+[,;\t])|%|//|!)+")
_WORD = re.compile(rf'"([^"]*)"|({STAMP.pattern}(?<=\S)(?!\S)|\S+)')
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "\ufeff": None, "\u200b": None, "\x1a": None})
_BYTES_PER_BYTE = 40
_MOST_BYTES = 256_000_000
_LONGEST_LINE = 100_000


@dataclass(frozen=True)
class Row:
    line: int
    text: str
    cells: list[str]
    is_comment: bool

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def read_rows(path: Path) -> tuple[list[Row], str]:
    """Every row with a letter or a digit in it, and the separator of their cells."""
    if (size := path.stat().st_size) > _MOST_BYTES:
        raise ValueError(
            f"{path} has {size / 1e6:,.0f} MB, and a table may have {_MOST_BYTES / 1e6:.0f}; keep "
            "only the columns and the times that the run needs"
        )
    require_memory(f"the table {path}", _BYTES_PER_BYTE * size)
    lines = [
        (line, text[mark.end() :] if (mark := _COMMENT.match(text)) else text, mark is not None)
        for line, text in _numbered(_read_lines(path))
        if re.search(r"[^\W_]", text)
    ]
    sample = [text for _, text, is_comment in lines if not is_comment]
    sample = sample[:: len(sample) // 200 + 1]
    try:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(sample, candidate))
        rows = [Row(line, text, _split(text, separator), mark) for line, text, mark in lines]
    except csv.Error as error:
        raise ValueError(f"{path} is not a table ({error}); save it as CSV") from None
    return rows, separator


def _read_lines(path: Path) -> list[str]:
    text = str(decoded(path.read_bytes(), path))
    if re.search(r"[\0-\x08]", text[:200]):
        raise ValueError(f"{path} is not text; unpack it, or save the spreadsheet as CSV")
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    lines = re.split(r"\r{0,3}\n|\r", text)
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            raise ValueError(
                f"{path}, line {number} has {len(line):,} characters, and a line may have "
                f"{_LONGEST_LINE:,}; a table has one row for each time"
            )
    return lines


def _numbered(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Lines, joined where a quoted cell runs on. A quote that is never closed joins nothing."""
    start = 0
    while start < len(lines):
        end = start + 1
        if lines[start].count('"') % 2 and re.search(r'(^|[,;\t])"[^"]*$', lines[start]):
            closing = (k for k in range(end, min(end + 10, len(lines))) if lines[k].count('"') % 2)
            end = next(closing, start) + 1
        yield start + 1, " ".join(lines[start:end])
        start = end


def _split(text: str, separator: str) -> list[str]:
    if text.lstrip()[:1].isdigit():
        text = re.sub(r"\s# .*", "", text)
    if separator == SPACES:
        return [word[1] or word[2] or "" for word in _WORD.finditer(text)]
    cells = [
        c.strip() for c in next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _fit(sample: list[str], separator: str) -> tuple[int, int]:
    """How many lines give a time and a value, then how little else is left in them."""
    rows = [[is_datum(cell) for cell in _split(text, separator) if cell] for text in sample]
    rows = [row for row in rows if sum(row) >= 2]
    if separator != SPACES and separator != "," and len(rows) > len(sample) / 2:
        # Nobody puts these inside a cell, so whatever commas and spaces would give is chance.
        return len(sample), 1
    return len(rows), -sum(row.count(False) for row in rows)
