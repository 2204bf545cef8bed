"""Tells a table's header and body from the titles, notes and totals around them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from thalweg.checks import brief
from thalweg.io.tables.cells import Column, is_datum, is_stamp, names_time
from thalweg.io.tables.text import SPACES, Row, read_rows
from thalweg.io.tables.units import (
    SECONDS_IN,
    bracketed,
    is_about_rain,
    is_unit,
    name_in,
    plain,
    unit_in,
)

_SUMMARY = re.compile(r"(?i)\W*(grand|total|sum|mean|average|avg|min|max|peak|count|gesamt)")
_UNIT_NOTE = re.compile(r"(?i)\W*units?\b[\s:=,;\"]+([^,;\"\t]+)")
_TIME_NOTE = re.compile(r"\b(?:times?|t)\W+(?:(?:units?|are|is|in)\W+)*(\w{2,}|h(?=[)\]]))")


@dataclass(frozen=True)
class Table:
    file: str
    columns: list[Column]
    separator: str
    #: What the lines above the header say of the values' unit, and of the times'.
    noted_unit: str
    noted_time_unit: str


def read_table(path: Path) -> Table:
    file = str(path)
    rows, separator = read_rows(path)
    key = _key_column(file, rows)
    start = _first_of_body(rows, key)
    above = rows[:start]
    body = _body(file, rows[start:], key, above)
    widths = Counter(len(row.cells) for row in body if len(row.cells) > 1)
    width = widths.most_common(1)[0][0]
    header = _header(file, above, key, width, separator)
    if header and separator != SPACES:
        width = max(map(len, header))
    elif separator != SPACES:
        width = max(widths)
    for row in body:
        # Between spaces, nothing shows which cell of a short row is the missing one.
        if len(row.cells) > width or (separator == SPACES and 1 < len(row.cells) < width):
            raise ValueError(
                f"{file}, line {row.line}: {brief(row.text)} has {len(row.cells)} cells, but the "
                f"table has {width} columns; give each column one heading and one cell in every "
                "row, and put semicolons between numbers that have commas in them"
            )
    lines = [row.line for row in body]
    columns = [
        Column(file, _labels(header, k), [row.cell(k) for row in body], lines) for k in range(width)
    ]
    notes = [f"({note[1]})" for row in above if (note := _UNIT_NOTE.match(row.text))]
    notes += [row.text for row in above if not header or is_about_rain(row.text)]
    words = [word for row in above for word in _TIME_NOTE.findall(plain(row.text))]
    return Table(
        file,
        columns,
        separator,
        noted_unit=next(filter(unit_in, notes), ""),
        noted_time_unit=next((word for word in words if word in SECONDS_IN), ""),
    )


def _key_column(file: str, rows: list[Row]) -> int:
    """The column whose cells mark a row as data: the first to hold numbers or dates."""
    data = (row.cells for row in rows[:: len(rows) // 200 + 1] if not row.is_comment)
    places = [[k for k, cell in enumerate(cells) if is_datum(cell)] for cells in data]
    firsts = Counter(found[0] for found in places if len(found) > 1)
    if not firsts:
        shown = f" (line {rows[-1].line} is {brief(rows[-1].text)})" if rows else ""
        raise ValueError(
            f"{file} has no rows with a time and a value{shown}; they should look like '600, 1.5' "
            "or '2024-06-01 14:30, 1.5', with any unit in the header"
        )
    return firsts.most_common(1)[0][0]


def _is_data(row: Row, key: int) -> bool:
    return not row.is_comment and is_datum(row.cell(key))


def _first_of_body(rows: list[Row], key: int) -> int:
    """A row with a time but no value is data, unless words follow it: then it is a title."""
    start = next(
        k for k, row in enumerate(rows) if _is_data(row, key) and sum(map(is_datum, row.cells)) > 1
    )
    while start and (rows[start - 1].is_comment or _is_data(rows[start - 1], key)):
        start -= 1
    return next(k for k in range(start, len(rows)) if _is_data(rows[k], key))


def _body(file: str, rows: list[Row], key: int, above: list[Row]) -> list[Row]:
    repeats = {tuple(row.cells) for row in above}
    rows = [row for row in rows if not row.is_comment and tuple(row.cells) not in repeats]
    while not _is_data(rows[-1], key) and _is_footer(rows[-1]):
        rows.pop()
    for row in rows:
        if not _is_data(row, key):
            raise _stray(file, row)
    return rows


def _is_footer(row: Row) -> bool:
    has_digits = re.match(r"\W*\d", row.text) or any(map(is_datum, row.cells))
    return not has_digits or _SUMMARY.match(row.text) is not None


def _stray(file: str, row: Row) -> ValueError:
    return ValueError(
        f"{file}, line {row.line}: {brief(row.text)} has no time that can be read; write one like "
        "600 or 2024-06-01 14:30, or start the line with # to skip it"
    )


def _header(file: str, above: list[Row], key: int, width: int, separator: str) -> list[list[str]]:
    """The header's rows: names, with perhaps units beneath them and groups above."""
    near = [(row, _headings(row, width, separator)) for row in above]
    near = [(row, cells) for row, cells in near if len(cells) > 1]
    named = [
        k
        for k, (row, cells) in enumerate(near)
        if any(map(names_time, cells))
        and not any(map(is_stamp, cells))
        and not (k and _is_units(cells))
        and (len(cells) == width or not row.is_comment)
    ]
    if named:
        top = max(named, key=lambda k: (not near[k][0].is_comment, k))
    else:
        fitting = [k for k, (_, cells) in enumerate(near) if len(cells) >= width]
        if not fitting:
            return []
        top = fitting[-1]
        if top - 1 in fitting and _is_units(near[top][1]):
            top -= 1
    for row, cells in near[top + bool(named) :]:
        if not row.is_comment and any(map(is_datum, cells[key + 1 :])) and row is above[-1]:
            raise _stray(file, row)
    header = [near[top][1]]
    if separator == SPACES and len(header[0]) != width:
        if not named:
            return []
        raise ValueError(
            f"{file}, line {near[top][0].line}: the headings {brief(near[top][0].text)} do not "
            f"match the table's {width} columns; put two spaces or a tab between headings"
        )
    for row, cells in near[top + 1 :]:
        if not row.is_comment or (len(cells) == width and any(_is_units([c]) for c in cells)):
            header.append(cells)
    if top and not near[top - 1][1][0]:
        header.insert(0, near[top - 1][1])
    return header


def _headings(row: Row, width: int, separator: str) -> list[str]:
    """The row's cells, allowing for spaces inside headings, and for spaces above tabs."""
    if separator != SPACES and (len(row.cells) > 1 or separator != "\t"):
        return row.cells
    text = row.text.strip()
    words = re.findall(r"[^\s(\[]+(?:\s*[(\[][^)\]]*[)\]])?|[(\[][^)\]]*[)\]]", text)
    if len(words) > width and all(names_time(w) or _is_pattern(w) for w in words[:2]):
        words[:2] = [" ".join(words[:2])]
    readings = [re.split(r"\s*\t\s*|\s{2,}", text), words, re.split(r"(?<=[)\]])\s+", text)]
    readings.insert(0 if '"' in text else 2, row.cells)
    if width == 2 and words and names_time(words[0]):
        count = 2 if words[1:] and plain(words[1]) in SECONDS_IN else 1
        readings.append([" ".join(words[:count]), " ".join(words[count:])])
    return next((cells for cells in readings if len(cells) == width), row.cells)


def _is_units(cells: list[str]) -> bool:
    return all(_is_pattern(cell) or name_in(cell) in SECONDS_IN or is_unit(cell) for cell in cells)


def _is_pattern(cell: str) -> bool:
    """True for "yyyy-mm-dd", "hh:mm" and what is all in brackets."""
    return re.fullmatch(r"[-ymdhs: ]*|utc|gmt", name_in(cell)) is not None


def _labels(header: list[list[str]], index: int) -> tuple[str, ...]:
    labels = [cells[index] for cells in header if index < len(cells) and cells[index]]
    return tuple(
        f"({label})" if k and not bracketed(label) and _is_units([label]) else label
        for k, label in enumerate(labels)
    )
