"""What a raster's labels say of its numbers: their unit, and which way they count."""

import re
from collections.abc import Mapping
from typing import Any

US_FOOT = 1200 / 3937
_NO_UNIT = re.compile(r"|unknown|unspecified|none|no|n/a|index|pixels?|[-1xyz]|user_[xyz]_unit")
_US_FEET = re.compile(r"\b(?:u ?s|survey) ?(?:ft|foot|feet)\b|\b(?:ft|foot|feet) ?(?:us|survey)\b")
#: A length may go on to name its datum, but not to become a rate.
_LENGTH = re.compile(
    r"(?:[a-z ]*\bin )?((?:\d[\d./e-]* ?)?[a-z]+)\b(?! ?(?:/|per\b|[a-z]* ?-\d|\^|\*)).*"
)
_VERTICAL_UNIT = re.compile(r"(geospatial_)?(vert(ical)?|z|elevation|height|depth)?[_ ]?units?")
_REMARK = re.compile(r"(?i)description$|^(title|comment|summary)$")
_HEIGHTS_IN = re.compile(r"(?i)\b(?:elevation|height|depth|z)s? (?:values )?(?:are |is )?in (\w+)")
_IN_METRES = re.compile(r"(?i)\b(?:in|to|into) (?:m|metres|meters)\b")
_HEIGHT = re.compile(r"elev|height|altitude|topo|relief|orog|\b(?:z|dem|dtm|bed|bedrock)\b")
_DEPTH = re.compile(r"dep(?:th|t\b|\b)|bathy|sounding")
#: Values that count upward, downward, or are called depths and may count either way.
UP, DOWN, UNSURE = "up", "down", "unsure"


def _words(text: object) -> str:
    return " ".join(re.sub(r"[_()\[\],]|(?<=[a-z])[-.](?!\d)", " ", str(text).lower()).split())


def _folded(labels: Mapping[str, Any]) -> dict[str, Any]:
    """Files that follow no convention write "Units" and "UNITS" too."""
    return {str(key).lower(): value for key, value in labels.items()} | dict(labels)


def conversion(unit: str, to: str) -> float | None:
    """How many of `to` make one `unit`; None if they do not measure the same thing."""
    import pint

    registry: Any = pint.get_application_registry()  # type: ignore[no-untyped-call]
    try:
        # CF writes a power with no sign before it, as in "m s-1".
        own, other = (
            registry.Quantity(re.sub(r"(?<=[a-zA-Z])(?<!\de)(-?\d)\b", r"**\1", text))
            for text in (unit, to)
        )
        ratio = (own / other).m_as("")
    except Exception:  # pint's parser fails on free text in many ways
        return None
    return float(f"{ratio:.15g}")


def is_si(unit: str) -> bool:
    """False for a length, rate or pressure in any but the plain SI unit."""
    if not unit:
        return True
    sizes = metres_in(unit), *(conversion(unit, si) for si in ("m/s", "m3/s", "m2/s", "Pa"))
    return all(size in (None, 1) for size in sizes)


def metres_in(unit: str) -> float | None:
    """The length in free text such as "km", "0.1 m", "ftUS" or "feet above chart datum"."""
    words = re.sub(r"\b(?:international|intl) |(?<=\bm)(?:a?m?sl|aod|ahd)\b", "", _words(unit))
    if _US_FEET.search(words) and not words.startswith("?"):
        return US_FOOT
    if not (match := _LENGTH.fullmatch(words)):
        return None
    return 1.0 if match[1] in ("m", "metre", "meter", "meters") else conversion(match[1], "m")


def unit_in_name(name: str) -> str:
    """The length in a name like "elevation (ft)", "depth in fathoms", "z_cm" or "x [km]"."""
    # "MSL" is a datum, and "1 km" is the size of a cell.
    name = re.sub(r"(?i)[(\[]msl[)\]]|(?<![a-z\d.])(?!0\.0*1[ _])[\d.]+[ _][a-z]+", "", name)
    found = re.findall(r"[(\[]([^\d)\]][^)\]]*|0\.0*1 ?\w+)[)\]]", name)
    found += re.findall(r"(?i)\bin ([a-z ]+)", name)
    found += re.findall(r"(?i)[ _]((?:us[ _]?)?(?:ft|feet)(?:[ _]?us)?|[kdcm]?m)(?![^ _])", name)
    return next((str(text) for text in found if metres_in(text)), "")


def unit(labels: Mapping[str, Any], name: object = "") -> str:
    """The unit among CF attributes, or else in a name; empty if there is none."""
    labels = _folded(labels)
    for key in ("units", "unit"):
        if not _NO_UNIT.fullmatch((text := str(labels.get(key) or "").strip()).lower()):
            return text
    return unit_in_name(str(labels.get("long_name", ""))) or unit_in_name(str(name or ""))


def vertical_unit(labels: Mapping[str, Any]) -> str:
    """The unit of heights among a whole file's labels, such as ACDD's geospatial_vertical_units."""
    remarks = " ".join(str(text) for key, text in labels.items() if _REMARK.search(str(key)))
    named = (text for key, text in labels.items() if _VERTICAL_UNIT.fullmatch(str(key).lower()))
    return next((str(text) for text in named if metres_in(str(text))), "") or remarked(remarks)


def remarked(text: str) -> str:
    """The unit in prose like "heights are in feet", marked with "?" so that it is asked about."""
    units = [words for words in _HEIGHTS_IN.findall(text) if metres_in(words)]
    # "Soundings in feet were turned into depths in metres."
    doubtful = units and all(metres_in(each) != 1 for each in units) and not _IN_METRES.search(text)
    return f"? {units[0]}" if doubtful else ""


def _names(labels: Mapping[str, Any], name: object) -> str:
    return _words(f"{name} {labels.get('standard_name', '')} {labels.get('long_name', '')}")


def is_ground(labels: Mapping[str, Any], name: object) -> bool:
    return any(kind.search(_names(labels, name)) for kind in (_HEIGHT, _DEPTH))


def is_height(labels: Mapping[str, Any], name: object) -> bool:
    return re.search(r"elev|height|altitude|topo", _names(labels, name)) is not None


def direction(labels: Mapping[str, Any], name: object = "") -> str | None:
    """By CF's `positive` or standard name, and failing those by what the values are called."""
    labels = _folded(labels)
    if (positive := str(labels.get("positive", "")).strip().lower()) in (UP, DOWN):
        return positive
    names = _names(labels, name)
    if told := re.search(r"positive\W+(up|down)", names):
        return told[1]
    if re.match(r"(sea_floor_)?depth", str(labels.get("standard_name", ""))):
        return DOWN
    words = {*names.split(), *_words(unit(labels)).split()}
    if "below" in words and not words & {"above", "negative"}:
        return UNSURE
    return UNSURE if _DEPTH.search(names) and not is_height(labels, name) else None
