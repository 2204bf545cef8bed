"""Finds a column's unit where its heading has none: in a legend, a note or another column."""

import re

from thalweg.io.tables.cells import Column
from thalweg.io.tables.units import RAIN, Unit, as_unit, name_in, unit_in

#: A USGS heading: the series, the parameter and perhaps the statistic.
USGS_CODE = re.compile(r"(?:X|\d+)_(\d{5})(?:_\d{5})?")
_PARAMETERS = {"00060": "Discharge, cfs", "00065": "Gage height, ft", "00045": "Rain, in"}
_UNITS = re.compile(r"(?i)(?<!time.)\b(?:units?|uom|einheit|unité)\b(?: of measure\w*| name)?")
_QUANTITY = re.compile(r"(?i)\b(discharge|\w*flow|level|stage|height|depth|tide|wind|value|data\b)")
#: "Height (ft): 12" and "300 ft below the weir" tell of the site.
_MEASURE = re.compile(
    r"(?i)^.*[:=,;\t] *(?!(19|20)\d\d)-?[\d.]+\W*$|(?<![\d.,/^])(?!0\.0*1 |10+ )\d[\d.]* ?[fckm]\w*"
)
_SCALING = re.compile(r"(?i)(scale.factor|multipl[yi]|divide)\D*(?!1(\.0*)?\W*$)\d|values\W+x ?\d")


def legend_of(labels: tuple[str, ...], notes: list[str]) -> str:
    """The rest of a note that starts with the column's name and goes on to its unit."""
    if not labels or unit_in(" ".join(labels)):
        return ""
    name = re.escape(labels[0]).replace("_", r"[_\s]+")
    start = re.compile(rf"(?i)\W*{name}\b[-\s:=,;]*(?:\d+\s\s+)?")
    said = [note[match.end() :].strip() for note in notes if (match := start.match(note))]
    if code := USGS_CODE.fullmatch(labels[0]):
        said += [_PARAMETERS.get(code[1], f"(unit/{code[1]})")]
    return next(filter(unit_in, (_MEASURE.sub("", text) for text in said)), "")


def stated_unit(columns: list[Column], place: int, notes: list[str]) -> Unit | None:
    column = columns[place]
    if scaling := next(filter(_SCALING.search, notes), None):
        return Unit(repr(scaling.strip()))
    unit = unit_in(column.legend or column.heading)
    # Of several columns of units, each follows its values.
    for other in [] if unit else columns[place + 1 :] + columns[:place]:
        name, texts = name_in(other.heading), [*dict.fromkeys(filter(None, other.cells))]
        is_open = name in ("", "measure", "parameter", "variable")
        if texts and (_UNITS.search(name) or (is_open and len(texts[0]) > 1 and unit_in(texts[0]))):
            for text in texts:
                if as_unit(text)[1:] != as_unit(texts[0])[1:]:
                    raise other.error(other.cells.index(text), f"is not {texts[0]}; use one unit")
            return as_unit(texts[0])
    return unit or _noted(notes, bool(column.labels))


def _noted(notes: list[str], has_heading: bool) -> Unit | None:
    units = []
    for note in notes:
        key = _UNITS.search(note)
        if key and (said := re.match(r'\s*[:=,;\t][\s",;]*([^,;"\t]+)', note[key.end() :])):
            return as_unit(said[1].strip())
        if not has_heading or key or _QUANTITY.search(note) or RAIN.search(note):
            units += filter(None, [unit_in(_MEASURE.sub("", note))])
    if len({unit[1:] for unit in units}) > 1:
        return Unit(repr(" or ".join(unit.text for unit in units)))
    return units[0] if units else None
