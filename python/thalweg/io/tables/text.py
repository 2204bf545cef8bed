"""From a file's bytes to numbered rows of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from thalweg.checks import optional_module
from thalweg.io.encodings import decoded
from thalweg.io.tables.cells import STAMP, is_datum
from thalweg.machine import require_memory

SPACES = " "
#: Of two that fit equally, the earlier wins: "60 100,5" has a decimal comma.
_SEPARATORS = ("\t", ";", "|", SPACES, ",")
_COMMENT = re.compile(r"^\s*\"?(?:#(?!N/A|[A-Z/0]+[!?]|#+[,;\t]|\"[,;\t])|%|//|!)+")
_WORD = re.compile(rf'"([^"]*)"|({STAMP.pattern}(?<=\S)(?!\S)|\S+)')
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "\ufeff": None, "\u200b": None, "\x1a": None})
_BYTES_PER_BYTE = 40
_MOST_BYTES = 256_000_000
_LONGEST_LINE = 100_000


class Row(NamedTuple):
    line: int
    text: str
    cells: list[str]
    is_comment: bool

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def is_data(self, key: int) -> bool:
        return not self.is_comment and is_datum(self.cell(key))


def read_rows(path: Path, sheet: str | None) -> tuple[list[Row], str]:
    """Every row with a letter or a digit in it, and the separator of their cells."""
    if (size := path.stat().st_size) > _MOST_BYTES:
        raise ValueError(
            f"{path} has {size / 1e6:,.0f} MB, and a table may have {_MOST_BYTES / 1e6:.0f}; keep "
            "only the columns and the times that the run needs"
        )
    require_memory(f"the table {path}", _BYTES_PER_BYTE * size)
    lines = [
        (line, _COMMENT.sub(lambda mark: " " * mark.end(), text), bool(_COMMENT.match(text)))
        for line, text in _numbered(_read_lines(path, sheet))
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


def _sheet_as_csv(path: Path, name: str | None) -> str:
    calamine = optional_module("python_calamine", "workbooks")
    try:
        with path.open("rb") as file, calamine.load_workbook(file) as book:
            sheets = {n: book.get_sheet_by_name(n).to_python(False) for n in book.sheet_names}
    except calamine.CalamineError as error:
        raise ValueError(f"{path} is not text or a workbook ({error}); unpack it") from None
    tables = {n: [[*map(_as_text, row)] for row in rows] for n, rows in sheets.items()}
    full = [n for n in tables if any(sum(map(is_datum, row)) > 1 for row in tables[n])]
    if name not in tables and (name or len(full) > 1):
        raise ValueError(f"{path}: pass sheet= with one of {', '.join(map(repr, tables))}")
    csv.writer(text := io.StringIO()).writerows(tables[name or (full or [*tables])[0]])
    return text.getvalue()


def _as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return f"{cell // timedelta(hours=1)}:{str(cell).partition(':')[2]}"
    return str(cell).removesuffix(".0")


def _read_lines(path: Path, sheet: str | None) -> list[str]:
    data = path.read_bytes()
    is_workbook = data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))
    if sheet and not is_workbook:
        raise ValueError(f"{path} is no workbook; drop sheet=")
    text = _sheet_as_csv(path, sheet) if is_workbook else str(decoded(data, path))
    if re.search(r"[\0-\x08]", text[:200]):
        raise ValueError(f"{path} is not text; unpack it, or save it as CSV")
    text = re.sub("10(?=[⁻²³⁴-⁹])", "10^", text)  # or 10³ would become 103
    text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    lines = re.split(r"\r{0,3}\n|\r", text)
    if len(longest := max(lines, key=len)) > _LONGEST_LINE:
        raise ValueError(
            f"{path}, line {lines.index(longest) + 1} has {len(longest):,} characters, and a line "
            f"may have {_LONGEST_LINE:,}; a table has one row for each time"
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
    reader = csv.reader([text], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip() for cell in next(reader)]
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


def by_position(rows: list[Row], header: int) -> list[Row]:
    """The rows cut at the blank strip before each heading; none if the text is not aligned."""
    used = {k for row in rows[header:] for k, char in enumerate(row.text) if char != " "}
    words = re.finditer(r"\S+(?: [(\[].*?[)\]])?", rows[header].text)
    cuts = [max({*range(-1, word.start())} - used) + 1 for word in words]
    spans = list(zip(cuts, [*cuts[1:], None], strict=True))
    cut = [row._replace(cells=[row.text[a:b].strip() for a, b in spans]) for row in rows]
    return cut if len({*cuts}) == len(cuts) > 1 else []
