"""Finds the unit that a column's heading states."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

_Value = TypeVar("_Value")
_FOOT, _GALLON = 0.3048, 3.785411784e-3


def _spellings(table: dict[str, _Value]) -> dict[str, _Value]:
    return {word: value for words, value in table.items() for word in words.split("|")}


SECONDS_IN = _spellings(
    {
        "ms|msec|millisecond|milliseconds": 1e-3,
        "s|sec|secs|second|seconds|sek|sekunden": 1.0,
        "min|mins|minute|minutes|minuten": 60.0,
        "h|hr|hrs|hour|hours|std|stunden|heures|horas": 3600.0,
        "d|day|days|tage|jours": 86400.0,
    }
)
_AMOUNTS = _spellings(
    {
        "mm|millimetre|millimetres|millimeter|millimeters|kg m2|kg m-2|l m2": ("length", 1e-3),
        "cm|centimetre|centimetres|centimeter|centimeters": ("length", 1e-2),
        "dm": ("length", 0.1),
        "m|metre|metres|meter|meters|maod|mahd|masl": ("length", 1.0),
        "km": ("length", 1e3),
        "in|ins|inch|inches": ("length", _FOOT / 12),
        "ft|foot|feet": ("length", _FOOT),
        "m3|m2|cubic metres|cubic meters": ("volume", 1.0),
        "l|litre|litres|liter|liters": ("volume", 1e-3),
        "ml|megalitres": ("volume", 1e3),
        "ft3|cu ft|cubic feet": ("volume", _FOOT**3),
        "acre-ft|acre ft|ac-ft": ("volume", 43560 * _FOOT**3),
        "cumec|cumecs|cms": ("discharge", 1.0),
        "cfs|cusec|cusecs": ("discharge", _FOOT**3),
        "lps": ("discharge", 1e-3),
        "gpm": ("discharge", _GALLON / 60),
        "mgd": ("discharge", 1e6 * _GALLON / 86400),
        "kn|kt|kts|knot|knots": ("speed", 1852 / 3600),
        "mph": ("speed", 5280 * _FOOT / 3600),
        "kph": ("speed", 1 / 3.6),
        "mps": ("speed", 1.0),
        "pa|n m2": ("pressure", 1.0),
        "hpa|mb|mbar": ("pressure", 100.0),
        "kpa": ("pressure", 1e3),
        "bar": ("pressure", 1e5),
        "psi": ("pressure", 6894.757),
        "inhg|in hg": ("pressure", 3386.389),
        "mmhg|mm hg": ("pressure", 133.3224),
        "°|deg|degree|degrees": ("angle", math.pi / 180),
        "rad|radians": ("angle", 1.0),
        "°c|°f|degc|degf|deg c|deg f|celsius": ("temperature", 1.0),
        "%|percent": ("percentage", 1.0),
    }
)
RATE_OF = {"length": "speed", "volume": "discharge"}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_UNIT = (
    rf"(?P<unit>(?P<amount>{_any_of(_AMOUNTS)})"
    rf"(?: ?(?:per )?(?P<count>\d+)?[ -]?(?P<period>{_any_of(SECONDS_IN)})(?P<power> ?-?[12])?)?)"
)
_DATUM = r"(?: (?:above .*|a?msl|asl|aod|od|ahd|cd|nap|nhn|mllw|navd ?\d*|ngvd ?\d*|tot|total))?"
_IN_BRACKETS = re.compile(rf"(?:in )?(?:x ?)?(?P<times>\d[\d.]*)? ?{_UNIT}(?:(?<!\bin)[ ,].*)?")
_AT_THE_END = re.compile(rf"(?:^|[ ,:-]){_UNIT}{_DATUM}$")
_ANYWHERE = re.compile(rf"\b{_UNIT}\b")
_BRACKETS = re.compile(r"[(\[{]([^)\]}]*)[)\]}]")
#: These hold no inches or millimetres.
_ABOUT_TIME = re.compile(r"(?i)\bin (?:second|minute|hour|day)s\b|hh?:mm|mm:ss|dd.mm|mm.dd")
_RAIN = re.compile(r"rain|precip|prcp|niederschlag|pluie|lluvia")


@dataclass(frozen=True)
class Unit:
    text: str
    #: "unknown" for text that is clearly a unit, but none of those listed here.
    kind: str
    #: In SI units.
    size: float
    #: The seconds that a rate is per.
    period: float | None = None


def plain(text: str) -> str:
    """`text` in lower case, with single spaces between its words and no superscripts."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    text = re.sub(r"\^|\*\*", "", text)
    return " ".join(re.sub(r"[_/*·]|\.(?!\d)", " ", text).split())


def bracketed(heading: str) -> list[str]:
    return _BRACKETS.findall(unicodedata.normalize("NFKC", heading))


def name_in(heading: str) -> str:
    """The heading's words, without what is in brackets."""
    return " ".join(_BRACKETS.sub(" ", plain(heading)).split())


def is_about_rain(heading: str) -> bool:
    return _RAIN.search(plain(heading)) is not None


def is_unit(text: str) -> bool:
    return _IN_BRACKETS.fullmatch(plain(text)) is not None


def unit_in(heading: str) -> Unit | None:
    """The unit of headings like "Q (m³/s)", "rain_mm_per_hour" and "level, cm"."""
    return next(_readings(_ABOUT_TIME.sub(" ", heading)), None)


def _readings(heading: str) -> Iterator[Unit]:
    """The likeliest first: "(10 m)" is a mast's height if anything else is a unit."""
    notes, name = bracketed(heading)[::-1], name_in(heading)
    noted = [(match, note) for note in notes if (match := _IN_BRACKETS.fullmatch(plain(note)))]
    yield from (_as_unit(match, note) for match, note in noted if not match["times"])
    last = _AT_THE_END.search(name)
    if last and not _is_part_of_the_name(last, name):
        yield _as_unit(last, _slashed(last["unit"]))
    yield from (_as_unit(match, note) for match, note in noted)
    for note in notes:
        if re.fullmatch(r"[^\W\d]\w*/\w+", note.strip()):
            yield Unit(note.strip(), "unknown", 1.0)
    for match in _ANYWHERE.finditer(plain(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading))):
        if match["period"] or match["amount"] in ("mm", "cm", "ft", "inches", "cfs", "hpa"):
            yield _as_unit(match, _slashed(match["unit"]))


def _slashed(words: str) -> str:
    return words if re.search(" per |-", words) else words.replace(" ", "/", 1)


def _is_part_of_the_name(match: re.Match[str], name: str) -> bool:
    """True for "flow in" and "wind at 10 m"."""
    if match["unit"] == "in":
        return name != "in" and not is_about_rain(name)
    return match["unit"] == "m" and re.search(r"at \d+$", name[: match.start()]) is not None


def _as_unit(match: re.Match[str], text: str) -> Unit:
    kind, size = _AMOUNTS[match["amount"]]
    times = match.groupdict().get("times") or "1"
    text = text.strip()
    if not re.fullmatch(r"0\.0*1|10*", times):
        return Unit(text, "unknown", 1.0)
    size *= float(times)
    if not match["period"] or kind not in RATE_OF:
        return Unit(text, kind, size)
    period = SECONDS_IN[match["period"]] * max(int(match["count"] or 1), 1)
    if (match["power"] or "").endswith("2"):
        return Unit(text, "acceleration" if kind == "length" else "unknown", size / period**2)
    return Unit(text, RATE_OF[kind], size / period, period)


def as_unit(text: object) -> Unit:
    """A unit given by itself."""
    unit = unit_in(f"({text})") if isinstance(text, str) else None
    if unit is None:
        raise ValueError(f"unknown unit {text!r}: write it like 'mm', 'mm/h', 'm3/s' or 'ft'")
    return unit
