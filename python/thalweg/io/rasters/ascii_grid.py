"""Proofreads an ESRI or GeoClaw ASCII grid for GDAL, which takes a bad or missing value for 0."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from thalweg.io.text_lines import text_lines

_NUMBER = r"[-+]?(?:\d++[.,]?+\d*+|[.,]\d++)(?:e[-+]?\d++)?+"
_VALUE = re.compile(rf"{_NUMBER}|-?nan", re.ASCII)
_ROW = re.compile(rf"(?:(?:{_VALUE.pattern})(?:[ \t]++|$))*+", re.ASCII)
_KEY = re.compile(r"ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata_value")
#: GeoClaw's names for the same things. Its lower ends are the centres of cells.
_ALIASES = {"mx": "ncols", "my": "nrows", "nodataval": "nodata_value", "nodata": "nodata_value"}
_ALIASES |= {f"{axis}{end}": f"{axis}llcenter" for axis in "xy" for end in ("lower", "low", "ll")}
_ENDINGS = (".asc", ".tt2", ".tt3", ".topotype2", ".topotype3")
_THOUSANDS = re.compile(r"(?<![\d,])[1-9]\d{0,2},\d{3}(?![\de])")


@dataclass(frozen=True)
class Proofread:
    """A copy of the grid in the plainest spelling, and whether all its values are whole."""

    path: Path
    whole_numbers: bool
    #: As an ArcInfo .prj file gives them, which GDAL passes over.
    height_units: str


def is_ascii_grid(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(256).replace(b"\0", b"").lower()
    named = path.name.lower().removesuffix(".gz").endswith(_ENDINGS)
    if named or path.name.lower().endswith((".txt.gz", ".grd.gz")):
        start = next((line for _, line in text_lines(path)), "").lower().encode()
    if path.name.lower().removesuffix(".gz").endswith(_ENDINGS[1:]):
        return True  # unlike .asc, these are never anything else
    words = re.findall(rb"[a-z_]+", start)
    key = words[0].decode() if words else ""
    return bool(_KEY.fullmatch(_ALIASES.get(key, key)) and (named or {b"ncols", b"mx"} & {*words}))


def _entries(path: Path, number: int, line: str) -> list[tuple[str, str]]:
    """What a line of the header sets; nothing for a row of values. GeoClaw puts the name last."""
    words = re.sub(r"(?<=[\d.])d(?=[-+]?\d)", "e", line[:200]).split()
    at = next((k for k, word in enumerate(words[:3]) if not _VALUE.fullmatch(word)), 0)
    if not _KEY.fullmatch(key := _ALIASES.get(words[at], words[at])):
        return []
    values = words[:at] or words[1:]
    keys = ["dx", "dy"] if key == "cellsize" and len(values) == 2 else [key]
    if len(values) != len(keys) or not all(map(_VALUE.fullmatch, values)):
        raise ValueError(f"{path}, line {number}: give {key} once, with one number: {line!r}")
    return [(key, value.replace(",", ".")) for key, value in zip(keys, values, strict=True)]


def _require_header(path: Path, header: dict[str, str]) -> tuple[int, int]:
    anchor = "center" if "xllcenter" in header else "corner"
    sizes = ("dx", "dy") if "dx" in header else ("cellsize",)
    for key in ("ncols", "nrows", f"xll{anchor}", f"yll{anchor}", *sizes):
        if key not in header:
            raise ValueError(f"{path}: the ASCII grid's header has no {key}; add that line")
    for key in ("ncols", "nrows", *sizes):
        value = float(header[key])
        if not value > 0 or (key.startswith("n") and value % 1):
            raise ValueError(f"{path}: {key} is {header[key]}; it must be a size above 0")
    return int(float(header["nrows"])), int(float(header["ncols"]))


def _copy(path: Path, copy: Path) -> bool:
    lines = ((number, line.lower().replace("−", "-")) for number, line in text_lines(path))
    header: dict[str, str] = {}
    first_row = []
    for number, line in lines:
        if not (entries := _entries(path, number, line)):
            first_row.append((number, line))
            break
        if entries[0][0] in header:
            raise ValueError(f"{path}, line {number}: give {entries[0][0]} only once: {line!r}")
        header.update(entries)
    if "dx" in header:
        header.setdefault("dy", header["dx"])
    rows, columns = _require_header(path, header)
    count, whole, grouped, decimal_commas = 0, True, "", False
    with copy.open("w", encoding="ascii") as file:
        file.writelines(f"{key} {value}\n" for key, value in header.items())
        for number, line in chain(first_row, lines):
            words = line.split()
            line = " ".join(words)
            if not _ROW.fullmatch(line):
                word = next(word for word in words if not _VALUE.fullmatch(word))
                raise ValueError(
                    f"{path}, line {number}: {word[:40]!r} is not a number; an ASCII grid holds "
                    "numbers between spaces, with its NODATA_value in the gaps"
                )
            if "," in line and not decimal_commas:
                decimal_commas = "," in _THOUSANDS.sub("", line)
                if not grouped and (match := _THOUSANDS.search(line)):
                    grouped = f"line {number}: {match[0]!r}"
            count += len(words)
            whole = whole and not any(mark in line for mark in ".,e")
            # GDAL takes a first row that starts with a letter for more of the header.
            file.write(line.replace(",", ".").replace("-nan", "nan").replace("nan", "+nan") + "\n")
    if grouped and not decimal_commas:
        raise ValueError(
            f"{path}, {grouped} may have a decimal comma or a thousands separator; save the grid "
            "with decimal points and no separators"
        )
    if count != rows * columns:
        raise ValueError(
            f"{path} holds {count:,} values, but its header promises {rows:,} rows of {columns:,}; "
            "the file is cut short or the header is wrong"
        )
    return whole


@contextmanager
def proofread(path: Path) -> Iterator[Proofread]:
    with TemporaryDirectory() as folder:
        copy = Path(folder, "grid.asc")
        plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
        text = ""
        for suffix in (".PRJ", ".prj"):
            if (projection := plain.with_suffix(suffix)).is_file():
                text = "\n".join(line for _, line in text_lines(projection))
                copy.with_suffix(".prj").write_text(text + "\n", encoding="utf-8")
        if (notes := Path(f"{plain}.aux.xml")).is_file():
            Path(f"{copy}.aux.xml").write_bytes(notes.read_bytes())
        units = re.search(r"(?im)^zunits\s+(\S+)", text)
        yield Proofread(copy, _copy(path, copy), units[1] if units else "")
