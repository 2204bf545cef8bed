"""Finds the unit that a heading or a note states."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FOOT, _GALLON = 0.3048, 3.785411784e-3
_PERIODS = {
    "ms|msec|millisecond": 1e-3,
    "s|sec|second|sek|sekunden": 1.0,
    "min|minute|minuten": 60.0,
    "h|hr|hour|std|stunden|heure|hora": 3600.0,
    "d|day|tage|jour": 86400.0,
}
_SIZES: dict[str, dict[float, str]] = {
    "length": {
        1e-3: "mm|millimeter|kg m2|kg m-2|l m2",
        1e-2: "cm|centimeter",
        0.1: "dm",
        1: "m|meter|maod|masd|mahd|masl",
        1e3: "km",
        _FOOT / 12: "in|ins|inch|inches",
        _FOOT: "ft|foot|feet",
    },
    "volume": {
        1: "m3|m2|cubic meter",
        1e-3: "l|liter",
        1e3: "ml|megaliter|dam3|tcm",
        1e6: "hm3",
        _GALLON: "gal|gallon",
        _FOOT**3: "ft3|cu ft|cubic feet",
        43560 * _FOOT**3: "acre-ft|acre ft|ac-ft|acre-feet",
    },
    "discharge": {
        1: "cumec|cms",
        1e-3: "lps",
        _GALLON / 86400: "gpd",
        _FOOT**3: "cfs|cusec",
        1e3 * _FOOT**3: "kcfs",
        _GALLON / 60: "gpm",
        1e6 * _GALLON / 86400: "mgd",
    },
    "speed": {1: "mps", 1852 / 3600: "kn|kt|kts|knot", 0.44704: "mph", 1 / 3.6: "kph"},
    "pressure": {1: "pa|n m2", 100: "hpa|mb|mbar|millibar", 1e3: "kpa", 1e5: "bar"}
    | {6894.757: "psi", 3386.389: "inhg|in hg", 133.3224: "mmhg|mm hg"},
    "angle": {1: "rad|radian", math.pi / 180: "°|deg|degt|degree"},
    "other": {1: "°c|°f|degc|degf|deg c|deg f|celsius|%|percent"},
}


def _spellings(words: str) -> list[str]:
    """With their plurals, and with "metre" for "meter"."""
    listed = f"{words}|{words.replace('ter', 'tre')}".split("|")
    return listed + [f"{word}s" for word in listed if re.search("[a-z]{3}$|hr", word)]


SECONDS_IN = {word: size for words, size in _PERIODS.items() for word in _spellings(words)}
_AMOUNTS = {
    word: (kind, size)
    for kind, sizes in _SIZES.items()
    for size, words in sizes.items()
    for word in _spellings(words)
}
RATE_OF = {"length": "speed", "volume": "discharge"}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_UNIT = (
    rf"(?P<unit>(?P<amount>{_any_of(_AMOUNTS)})"
    rf"(?: ?(?:per )?(?P<count>\d+)?[ -]?(?P<period>{_any_of(SECONDS_IN)})(?P<power> ?-?[12])?)?)"
)
_DATUM = r"(?: (?:above .*|a?msl|asl|aod|od|ahd|cd|nap|nhn|mllw|navd ?\d*|ngvd ?\d*|tot|total))?"
_IN_BRACKETS = re.compile(rf"(?:in )?(?:x ?)?(?P<times>\d[\d.]*)? ?{_UNIT}(?:(?<!\bin)[ ,].*)?")
_TIMES = r"(?:(?<![\d.])(?P<times>0\.0*1|1000+) ?|\b)"
_AT_THE_END = re.compile(rf"(?:^|[ ,:-])x?{_TIMES}?{_UNIT}{_DATUM}$")
_ANYWHERE = re.compile(rf"{_TIMES}{_UNIT}\b")
_RATIO = re.compile(r"(U. )?\D\w*(/| per )\w+|\w+m3")
_BRACKETS = re.compile(r"[(\[{]([^)\]}]*)[)\]}]")
#: These hold no inches or millimetres.
_ABOUT_TIME = re.compile(r"(?i)\bin (?:second|minute|hour|day)s\b|hh?:mm|mm:ss|dd.mm|mm.dd")
RAIN = re.compile(r"(?i)(?<!d)rain|precip|prcp|niederschlag|pluie|lluvia")
#: A factor is asked about: "mm x 10" is written both for tenths and for tens.
_FACTOR = re.compile(
    r"(?i)tenth|(hundred|thousand)(th|s)|(?-i:thousand)|million"
    r"|\b(10(\^|\*\*)|1e-?\d|1/10+\b(?!/)|0,0*1\b)"
    r"|[1'],?000s|[,']000|/ ?km|((?<![a-z])x|[×*]|[a-z]3? ?/) ?(10+|0\.0*1)\b(?! ?[a-z])"
)


class Unit(NamedTuple):
    text: str
    #: "unknown" for text that is clearly a unit, but none of those listed here.
    kind: str = "unknown"
    #: In SI units.
    size: float = 1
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


def is_unit(text: str) -> bool:
    return _IN_BRACKETS.fullmatch(plain(text)) is not None


def unit_in(heading: str) -> Unit | None:
    """The unit of headings like "Q (m³/s)", "rain_mm_per_hour" and "level, cm"."""
    unit = next(_readings(_ABOUT_TIME.sub(" ", heading)), None)
    is_scaled = (unit or bracketed(heading)) and _FACTOR.search(heading)
    return Unit(repr(heading.strip())) if is_scaled else unit


def _readings(heading: str) -> Iterator[Unit]:
    """The likeliest first: "(10 m)" is a mast's height if anything else is a unit."""
    notes, name = bracketed(heading)[::-1], name_in(heading)
    noted = [(match, note) for note in notes if (match := _IN_BRACKETS.fullmatch(plain(note)))]
    yield from (_as_unit(match, note) for match, note in noted if not match["times"])
    last = _AT_THE_END.search(name)
    # "flow in" and "wind at 10 m" end in no unit.
    is_inches = name == "in" or RAIN.search(name)
    if last and (is_inches if last["unit"] == "in" else not re.search(r"at \d+ m$", name)):
        yield _as_unit(last)
    yield from (_as_unit(match, note) for match, note in noted)
    for match in _ANYWHERE.finditer(plain(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading))):
        if match["period"] or re.search("^[mc]m$|ft|feet|cfs|inches|met..s|hpa", match["amount"]):
            yield _as_unit(match)
    yield from (Unit(note) for note in notes if _RATIO.fullmatch(note))
    yield from (Unit(repr(x)) for x in re.findall(r"\bm3 (?:per )?(?:week|month|year|yr)", name))


def _as_unit(match: re.Match[str], text: str = "") -> Unit:
    kind, size = _AMOUNTS[match["amount"]]
    times = match["times"] or "1"
    slashed = re.sub(r"(?<! per) (?=\w+$)", "/", match["unit"]) if match["period"] else None
    text = (text or f"{match['times'] or ''} {slashed or match['unit']}").strip()
    if not re.fullmatch(r"0\.0*1|10*", times):
        return Unit(text)
    size *= float(times)
    if not match["period"] or kind not in RATE_OF:
        return Unit(text, kind, size)
    period = SECONDS_IN[match["period"]] * max(int(match["count"] or 1), 1)
    if (match["power"] or "").endswith("2"):
        return Unit(text, "acceleration" if kind == "length" else "unknown", size / period**2)
    return Unit(text, RATE_OF[kind], size / period, period)


def as_unit(text: str) -> Unit:
    """A unit given by itself."""
    return (not text.startswith(("'", '"')) and unit_in(f"({text})")) or Unit(text)
