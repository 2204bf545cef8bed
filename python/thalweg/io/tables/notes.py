"""Finds a column's unit where its heading has none: in a legend, a note or another column."""

import re

from thalweg.io.tables.cells import Column
from thalweg.io.tables.units import RAIN, Unit, as_unit, name_in, unit_in

#: A USGS heading: the series, the parameter and perhaps the statistic.
USGS_CODE = re.compile(r"(?:(?:X|\d+)[_ ]|(?=0006[05]))(\d{5})(?:[_ ](?:\d{5}|Mean|Inst))?")
_PARAMETERS = {"00060": "Discharge, cfs", "00065": "Gage height, ft", "00045": "Rain, in"}
_UNITS = re.compile(
    r"(?i)(?<!time.)(?<![a-z])(units?|uom|einheit|eenheid|unité|unidad)(.of.measure\w*|.name|.code)?\b"
)
_SETTING = re.compile(r'\s*[:=,;\t][\s",;]*+(?!SI\b|[Mm]etric|[-\d]+\W*$)([^,;"\t]+)')
_QUANTITY = re.compile(r"(?i)\b(discharge|\w*flow|level|stage|height|depth|tide|wind|value|data\b)")
#: "Height (ft): 12", "300 ft below the weir" and "flow meter" tell of the site.
_MEASURE = re.compile(
    r"(?i)^.*[:=,;\t] *(?!(19|20)\d\d)-?[\d.]+\W*$|flow meter|(?-i:Foot)"
    r"|(?<![\d.,/^])(?!0\.0*1 |10+ )\d[\d.]* ?[fckm]\w*"
)
_SCALING = re.compile(r"(?i)(scale.factor|multipl[iy]|divid.* by|values\W+x)\D*(?!1(\.0*)?\W*$)\d")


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
    for other in columns[place + 1 : place + 2] if unit else columns[place + 1 :] + columns[:place]:
        owner, is_keyed = _UNITS.subn("", name_in(other.heading))
        is_own = is_keyed and owner.strip() in name_in(column.heading)
        is_open = re.fullmatch("(measure|parameter|variable|)( code| cd)?", owner)
        if not (is_own or (is_open and unit_in(_PARAMETERS.get(other.cells[0], other.cells[0])))):
            continue
        read = {text: as_unit(_PARAMETERS.get(text, text)) for text in {*other.cells} if text}
        if read and (is_own or all(t[1:] and u.kind != "unknown" for t, u in read.items())):
            unit = unit or read[next(filter(read.get, other.cells))]
            odd = (read.get(text, unit)[1:3] != unit[1:3] for text in other.cells)
            other.refuse(odd, f"is not {unit.text}; keep to one unit, or pass unit=")
            break
    return unit or _noted(notes, bool(column.labels))


def _noted(notes: list[str], has_heading: bool) -> Unit | None:
    units = []
    for note in notes:
        key = _UNITS.search(note)
        if key and (said := _SETTING.match(note, key.end())):
            return as_unit(said[1].strip())
        unit = unit_in(_MEASURE.sub("", note))
        is_relevant = not has_heading or key or _QUANTITY.search(note) or RAIN.search(note)
        if unit and (is_relevant or unit.kind == "discharge"):
            units += [] if re.fullmatch(r"[A-Z]{3,}/[A-Z]{3,}", unit.text) else [unit]
    if len({unit[1:] for unit in units}) > 1:
        return Unit(repr(" or ".join(unit.text for unit in units)))
    return units[0] if units else None
