"""What a table's cells look like, and a column of them that knows its place in the file."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from thalweg.checks import brief
from thalweg.io.tables.units import SECONDS_IN, name_in

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_DAY = (
    r"\d{1,4}[-/.]\d{1,2}[-/.](?:\d{4}|\d{1,2})"
    rf"|\d{{1,4}}[-/. ]{{0,2}}{_MONTH}[-/ ,]{{0,2}}\d{{2,4}}"
    rf"|{_MONTH}[- ]\d{{1,2}}[-, ]{{1,2}}\d{{4}}"
    r"|(?:19|20)\d{6}(?=[T ]\d\d:|T)"
)
_CLOCK = (
    r"(?P<hour>\d+)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?|(?= ?[AaPp]\.?[Mm]\b))"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\b\.?)?"
)
ZONE = r"(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?|Z|UTC|GMT|[A-Z]{1,3}[SDE]T"
#: A date, a time of day, or both. An offset after a space has four digits: "-12" is a value.
STAMP = re.compile(
    rf"(?=\w)(?:(?:[A-Z][a-z]{{2,8}},? )??(?P<day>{_DAY}))?"
    rf"(?:(?(day)(?:T|,? +|_)){_CLOCK}(?P<zone>(?: (?=[A-Z]|[-+]\d\d:?\d\d\b))?(?:{ZONE}))?)?"
)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,' ’]\d+)*\.?|[.,]\d+)(?:[eEdD][-+]?\d+)?")
_TIME_WORDS = {"t", "time", "date", "datetime", "timestamp", "zeit", "datum", "temps", "fecha"}
_TIME_WORDS |= {"elapsed", "year", "yy", "uhrzeit", "heure", "hora", "tiempo", "yyyymmdd"}


def is_stamp(cell: str) -> bool:
    return STAMP.fullmatch(cell) is not None


def is_datum(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None or is_stamp(cell)


def names_time(heading: str) -> bool:
    """True for "Date/Time", "t (s)" and "minutes", but not for "time zone" or "h (m)"."""
    words = set(re.findall(r"[^\W\d]+", name_in(heading)))
    if words & {"zone", "step", "interval"}:
        return False
    spelled_out = len(words) == 1 and all(len(word) > 2 and word in SECONDS_IN for word in words)
    return spelled_out or bool(words & _TIME_WORDS)


class Column(NamedTuple):
    file: str
    #: One for each row of the header that has something above this column.
    labels: tuple[str, ...]
    cells: list[str]
    lines: list[int]
    #: What a note says of this column, if that gives its unit.
    legend: str = ""

    @property
    def heading(self) -> str:
        return " ".join(self.labels)

    def take(self, rows: list[int]) -> "Column":
        cells, lines = [self.cells[k] for k in rows], [self.lines[k] for k in rows]
        return self._replace(cells=cells, lines=lines)

    def error(self, row: int, problem: str) -> ValueError:
        return ValueError(
            f"{self.file}, line {self.lines[row]}: {brief(self.cells[row])} {problem}"
        )

    def refuse(self, faults: Iterable[object], problem: str) -> None:
        """Raises for the first row whose entry in `faults` is true."""
        if rows := [row for row, fault in enumerate(faults) if fault]:
            raise self.error(rows[0], problem)
