"""Reads a column of dates and times of day, with one order of day and month for all of it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from thalweg.checks import brief
from thalweg.io.tables.cells import STAMP, ZONE, Column
from thalweg.io.tables.units import plain

_ORDERS = ("Ymd", "dmY", "mdY", "dmy", "mdy", "ymd", "dbY", "bdY", "Ybd", "dby")
#: Hours east of Greenwich. Names that stand for several zones (CST, IST) are left out.
_OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2}
_OFFSETS |= {"EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4}
_OFFSETS |= {"EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8, "AKDT": -8, "AKST": -9}
_OFFSETS |= {"HST": -10}


def as_zone(name: object) -> tzinfo:
    try:
        return (_fixed_zone(name) or ZoneInfo(name)) if isinstance(name, str) else ZoneInfo("")
    except (KeyError, ValueError, OSError):
        cure = "write it like 'Europe/Paris' or '+01:00'"
        raise ValueError(f"unknown timezone {brief(name)}: {cure}") from None


def _fixed_zone(name: str) -> tzinfo | None:
    if name in _OFFSETS:
        return timezone(timedelta(hours=_OFFSETS[name]))
    match = re.fullmatch(r"(?:UTC|GMT)?([-+])(\d\d?)(?::?([0-5]\d))?", name)
    if not match or int(match[2]) > 14:
        return None
    offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset)


def read_clock_times(column: Column) -> list[float]:
    """Seconds, from times like 01:30 that have no date."""
    parts = _parts(column, dated=False)
    in_minutes = re.search(r"(?<!:)(mm|min):s", plain(column.heading)) is not None
    return [_seconds(column, k, part) / (60 if in_minutes else 1) for k, part in enumerate(parts)]


def read_dates(column: Column, date_format: str | None, zone: tzinfo | None) -> list[datetime]:
    """In UTC if a zone is known, otherwise as written."""
    if date_format and (re.search("%[HI]", date_format) or not STAMP.fullmatch(column.cells[0])):
        dates = [_formatted(column, k, cell, date_format) for k, cell in enumerate(column.cells)]
        return in_utc(column, dates, zone)
    parts = _parts(column, dated=True)
    days = _days(column, [part["day"] for part in parts], date_format)
    seconds = [_seconds(column, k, part) for k, part in enumerate(parts)]
    column.refuse((each > 86400 for each in seconds), "is past 24:00; correct it")
    endless = (day.date() == datetime.max.date() for day in days)
    column.refuse(endless, "stands for no date; correct it, or remove the row")
    dates = [day + timedelta(seconds=each) for day, each in zip(days, seconds, strict=True)]
    return in_utc(column, dates, zone, [(part["zone"] or "").strip() for part in parts])


def _parts(column: Column, *, dated: bool) -> list[re.Match[str]]:
    parts = [STAMP.fullmatch(cell) for cell in column.cells]
    unlike = (not part or bool(part["day"]) != dated for part in parts)
    column.refuse(unlike, "is not written like the first time; write all of them alike")
    return [part for part in parts if part]


def _seconds(column: Column, row: int, part: re.Match[str]) -> float:
    hour, minute, second = (float(part[name] or 0) for name in ("hour", "minute", "second"))
    if minute >= 60 or second >= 60 or (part["half"] and hour > 12):
        raise column.error(row, "is not a time of day; correct it")
    if part["half"]:
        hour = hour % 12 + (12 if part["half"] in "Pp" else 0)
    return 3600 * hour + 60 * minute + second


def _formatted(column: Column, row: int, text: str, date_format: str) -> datetime:
    try:
        return datetime.strptime(text, date_format)
    except (ValueError, re.error):
        raise column.error(row, f"does not fit date_format={date_format!r}") from None


def _days(column: Column, texts: list[str], date_format: str | None) -> list[datetime]:
    if date_format:
        return [_formatted(column, k, text, date_format) for k, text in enumerate(texts)]
    distinct = [*dict.fromkeys(texts)]
    # Where dates have points in them, the month never comes first.
    barred = ("mdY", "mdy", "ymd") if "." in texts[0] else ()
    readings = {order: _read_days(distinct, order) for order in _ORDERS if order not in barred}
    if not (whole := [order for order, days in readings.items() if len(days) == len(distinct)]):
        stuck = texts.index(distinct[max(map(len, readings.values()))])
        raise column.error(stuck, "is no date, or is in another order than those above it")
    for text in distinct:
        if len({readings[order][text] for order in whole}) > 1:
            joint = next(mark for mark in "/-" if mark in text)
            form = {order: joint.join("%" + code for code in order) for order in whole}
            cures = [f"date_format={form[o]!r} for {readings[o][text]:%d %B %Y}" for o in whole]
            raise column.error(texts.index(text), "is ambiguous; pass " + ", or ".join(cures))
    return [readings[whole[0]][text] for text in texts]


def _read_days(texts: list[str], order: str) -> dict[str, datetime]:
    """As many of `texts`, from the first on, as can be read in this order."""
    days = {}
    for text in texts:
        fields = [f[:3] if f.isalpha() else f for f in re.findall(r"\d+|[A-Za-z]+", text)]
        pattern = (" " if len(fields) > 1 else "").join("%" + code for code in order)
        try:
            day = datetime.strptime(" ".join(fields), pattern)
        except ValueError:
            break
        if day.year < 1000 or (len(fields) == 1 and order != "Ymd"):
            break
        days[text] = day
    return days


def in_utc(
    column: Column, dates: list[datetime], zone: tzinfo | None, names: Sequence[str] = ()
) -> list[datetime]:
    """Each date's own zone, in `names`, wins over `zone`, and that over the heading's."""
    heading = re.sub(r"(?i)(utc|gmt) ?(?=[-+]|\b)", "UTC", column.heading)
    stated = re.search(rf"(?<![A-Z\d])(?=[A-Z]{{3}})({ZONE})(?![A-Z\d])", heading)
    names, zone = names or [""] * len(dates), zone or (_fixed_zone(stated[1]) if stated else None)
    if zone is None and not any(names) and not dates[0].tzinfo:
        return dates
    if zone is None and any(names):
        column.refuse((not n for n in names), "has no time zone, but others do; pass timezone=")
    american = {"CST": "-06", "CDT": "-05"} if "tz_cd" in column.labels else {}  # the USGS's
    fixed = {name: _fixed_zone(american.get(name, name)) for name in set(names)}
    moments: list[datetime] = []
    for k, (date, name) in enumerate(zip(dates, names, strict=True)):
        own = date.tzinfo or fixed[name] or zone
        if own is None:
            raise column.error(k, "has an unclear zone; pass one like timezone='America/Chicago'")
        # The hour that clocks go back comes twice, in order.
        first, second = (date.replace(tzinfo=own, fold=fold).astimezone(UTC) for fold in (0, 1))
        if second < first:
            raise column.error(k, f"is skipped by the clocks of {own}; pass a fixed timezone=")
        moments.append(second if moments and first <= moments[-1] else first)
    return moments
