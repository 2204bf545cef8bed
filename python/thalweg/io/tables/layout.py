"""Tells a table's header and body from the titles, notes and totals around them."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from thalweg.checks import brief
from thalweg.io.tables.cells import Column, is_datum, is_stamp, names_time
from thalweg.io.tables.notes import legend_of
from thalweg.io.tables.text import SPACES, Row, by_position, read_rows
from thalweg.io.tables.units import SECONDS_IN, bracketed, is_unit, name_in, plain

_SUMMARY = re.compile(r"(?i)\W*(grand|total|sum|mean|average|avg|min|max|peak|count|gesamt)")


class Table(NamedTuple):
    file: str
    columns: list[Column]
    separator: str
    #: The lines that are neither header nor data.
    notes: list[str]


def read_table(path: Path, sheet: str | None) -> Table:
    rows, separator = read_rows(path, sheet)
    try:
        return _table(str(path), rows, separator)
    except ValueError:
        # Only fixed widths explain empty cells between spaces, or spaces inside cells.
        start = next((k for k, row in enumerate(rows) if sum(map(is_datum, row.cells)) > 1), 0)
        if separator != SPACES or not start or not (rows := by_position(rows, start - 1)):
            raise
    return _table(str(path), rows, "\t")


def _table(file: str, rows: list[Row], separator: str) -> Table:
    start = _first_of_body(rows, key := _key_column(file, rows))
    above = rows[:start]
    body = _body(file, rows[start:], key, above)
    widths = Counter(len(row.cells) for row in body if len(row.cells) > 1)
    width = widths.most_common(1)[0][0]
    header = _header(file, above, key, width, separator)
    if separator != SPACES:
        width = max(map(len, header), default=max(widths))
    for row in body:
        # Between spaces, nothing shows which cell of a short row is the missing one.
        if len(row.cells) > width or (separator == SPACES and 1 < len(row.cells) < width):
            raise ValueError(
                f"{file}, line {row.line}: {brief(row.text)} has {len(row.cells)} cells, but the "
                f"table has {width} columns; give each column one heading and one cell in every "
                "row, and put semicolons between numbers that have commas in them"
            )
    lines = [row.line for row in body]
    others = [row for row in rows if row.is_comment or not lines[0] <= row.line <= lines[-1]]
    notes = [row.text for row in others if _headings(row, width, separator) not in header]
    columns = [
        Column(file, labels, [row.cell(k) for row in body], lines, legend_of(labels, notes))
        for k, labels in enumerate(_labels(header, k) for k in range(width))
    ]
    return Table(file, columns, separator, notes)


def _key_column(file: str, rows: list[Row]) -> int:
    """The column whose cells mark a row as data: one of dates, else the first with numbers."""
    data = (row.cells for row in rows[:: len(rows) // 200 + 1] if not row.is_comment)
    places = [{k: cell for k, cell in enumerate(cells) if is_datum(cell)} for cells in data]
    if not (places := [found for found in places if len(found) > 1]):
        shown = f" (line {rows[-1].line} is {brief(rows[-1].text)})" if rows else ""
        raise ValueError(
            f"{file} has no rows with a time and a value{shown}; they should look like '600, 1.5' "
            "or '2024-06-01 14:30, 1.5', with any unit in the header"
        )
    dated = (k for k in places[0] if all(is_stamp(found.get(k, "")) for found in places))
    return next(dated, Counter(map(min, places)).most_common(1)[0][0])


def _first_of_body(rows: list[Row], key: int) -> int:
    """A row with a time but no value is data, unless words follow it: then it is a title."""
    start = next(
        k for k, row in enumerate(rows) if row.is_data(key) and sum(map(is_datum, row.cells)) > 1
    )
    while start and (rows[start - 1].is_comment or rows[start - 1].is_data(key)):
        start -= 1
    return next(k for k in range(start, len(rows)) if rows[k].is_data(key))


def _body(file: str, rows: list[Row], key: int, above: list[Row]) -> list[Row]:
    repeats = {tuple(row.cells) for row in above}
    rows = [row for row in rows if not row.is_comment and tuple(row.cells) not in repeats]
    while not (last := rows[-1]).is_data(key):
        has_digits = re.match(r"\W*\d", last.text) or any(map(is_datum, last.cells))
        if has_digits and not _SUMMARY.match(last.text):
            break
        rows.pop()
    if strays := [row for row in rows if not row.is_data(key)]:
        raise _stray(file, strays[0])
    return rows


def _stray(file: str, row: Row) -> ValueError:
    return ValueError(
        f"{file}, line {row.line}: {brief(row.text)} has no time that can be read; write one like "
        "600 or 2024-06-01 14:30, or start the line with # to skip it"
    )


def _header(file: str, above: list[Row], key: int, width: int, separator: str) -> list[list[str]]:
    """The header's rows: names, with perhaps units beneath them and groups above."""
    if above and re.fullmatch(r"data\Wlast\W[-\d:T]+\W*", above[-1].text):
        return []  # the NRFA's rows of group, key and value end so
    near = [(row, cells) for row in above if len(cells := _headings(row, width, separator)) > 1]
    named = [
        k
        for k, (row, cells) in enumerate(near)
        if any(map(names_time, cells))
        and not any(map(is_stamp, cells))
        and not (k and (_is_units(cells) or near[k - 1][1][0] == "YY"))  # as the NDBC's
        and (len(cells) == width or not row.is_comment)
    ]
    if named:
        top = max(named, key=lambda k: (not near[k][0].is_comment, k))
    else:
        if not (fitting := [k for k, (_, cells) in enumerate(near) if len(cells) >= width]):
            return []
        last = fitting[-1]
        top = last - 1 if last - 1 in fitting and _is_units(near[last][1]) else last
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
    bare = [x for x in labels[1:] if not bracketed(x) and ("/" in x or _is_units([x]))]
    return tuple(f"({label})" if label in bare else label for label in labels)
