"""Finds the unit that a column's heading states."""

import math
import re
import unicodedata
from collections.abc import Iterable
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
    rf"(?P<amount>{_any_of(_AMOUNTS)})"
    rf"(?: ?(?:per )?(?P<count>\d+)?[ -]?(?P<period>{_any_of(SECONDS_IN)})(?P<power> ?-?[12])?)?"
)
_DATUM = r"(?: (?:above .*|a?msl|asl|aod|od|ahd|cd|nap|nhn|mllw|navd ?\d*|ngvd ?\d*|tot|total))?"
_IN_BRACKETS = re.compile(rf"(?:in )?(?:x ?)?(?P<times>\d[\d.]*)? ?{_UNIT}(?:[ ,].*)?")
_AT_THE_END = re.compile(rf"(?:^|[ ,:-]){_UNIT}{_DATUM}$")
_BRACKETS = re.compile(r"[(\[{]([^)\]}]*)[)\]}]")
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


def unit_in(heading: str) -> Unit | None:
    """The unit of headings like "Q (m³/s)", "rain_mm_per_hour" and "level, cm"."""
    notes, name = bracketed(heading), name_in(heading)
    found = [(_IN_BRACKETS.fullmatch(plain(note)), note) for note in reversed(notes)]
    last = _AT_THE_END.search(name)
    if last and not _is_part_of_the_name(last, name):
        found.append((last, re.sub(r"(?<!per) (?!per)", "/", last[0].strip(" ,:-"), count=1)))
    # "(10 m)" is more likely a mast's height than a unit, so any other reading comes first.
    for match, text in sorted(found, key=lambda f: bool(f[0] and f[0].groupdict().get("times"))):
        if match:
            return _as_unit(match, text.strip())
    ratios = [note for note in notes if re.fullmatch(r"[^\W\d]\w*/\w+", note.strip())]
    return Unit(ratios[0].strip(), "unknown", 1.0) if ratios else None


def _is_part_of_the_name(match: re.Match[str], name: str) -> bool:
    """True for "flow in" and "wind at 10 m"."""
    word = match[0].strip(" ,:-")
    if word == "in":
        return name != word and not is_about_rain(name)
    return word in ("m", "l") and re.search(r"at \d+$", name[: match.start()]) is not None


def _as_unit(match: re.Match[str], text: str) -> Unit:
    kind, size = _AMOUNTS[match["amount"]]
    times = match.groupdict().get("times") or "1"
    if times.count(".") > 1 or not float(times):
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
