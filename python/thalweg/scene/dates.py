"""Moments and durations, given as seconds or as dates."""

from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any

import numpy as np

from thalweg.checks import brief, is_number, number, positive, warn

Date = datetime | date | np.datetime64 | str
Moment = float | Date
Duration = float | timedelta | np.timedelta64


def as_date(name: str, value: Any) -> datetime:
    """A plain datetime; any time zone becomes a fixed offset."""
    given = value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    elif isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            raise ValueError(
                f"{name} is the text {value!r}, which is not a date like '2024-06-01 14:30'"
            ) from None
    if not isinstance(value, date):
        raise TypeError(f"{name} must be a date, not {brief(given)}")
    if not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day)
    offset = value.utcoffset()
    return datetime.combine(
        value.date(), value.time(), None if offset is None else timezone(offset)
    )


def in_utc(moment: datetime) -> datetime:
    """Without its zone, as NumPy needs; a date that has none is taken as UTC."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def as_moment(name: str, value: Any) -> float | datetime:
    if isinstance(value, date | np.datetime64 | str):
        return as_date(name, value)
    if not is_number(value):
        raise TypeError(f"{name} must be a number of seconds or a date, not {brief(value)}")
    return number(name, value)


def as_duration(name: str, value: Any) -> float:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    elif isinstance(value, np.timedelta64):
        value = value / np.timedelta64(1, "s")
    return positive(name, value)


def require_start_date(name: str, start_date: datetime | None) -> datetime:
    if start_date is None:
        raise ValueError(
            f"{name} is given by date, but the model's clock has none: pass start_date= to the "
            "model, or use seconds"
        )
    return start_date


def on_clock(name: str, value: Any, start_date: datetime | None) -> float:
    """A moment in seconds on the clock that starts at `start_date`."""
    moment = as_moment(name, value)
    if isinstance(moment, datetime):
        start = require_start_date(name, start_date)
        if moment.utcoffset() and start.tzinfo is None:
            warn(f"{name} has a time zone, so start_date is taken as UTC; give it one")
        # A date with no zone is in start_date's.
        moment = moment.replace(tzinfo=moment.tzinfo or start.tzinfo)
        return (in_utc(moment) - in_utc(start)).total_seconds()
    return moment
