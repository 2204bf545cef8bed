"""Any table gives the values that were written in it, or an error that names the file."""

import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import thalweg as tw
from support.properties import for_all, mangled
from support.random_scenes import one_of

DATES = ("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%d %b %Y %H:%M", "%Y%m%d%H%M")
#: Pieces that mean something to the reader.
PIECES = (
    *'\n\r\t ,;|"#-+.:/()[]%\0eTZ',
    *("time", "date", "year", "month", "day", "hour", "rain", "Total", "NA", "(mm)", "m3/s", "PM"),
    *("-9999", "1e400", "1e308", "1e-320", "0", "24:00", "9" * 30, "²", "٣", "CEST", "+14:00"),
    *("0001-01-01", "9999-12-31 24:00", "13/06/2024", "hours since 9999-12-31", "mm/0h"),
)
HEADERS = ("time,stage", "t (d),rain (mm)", "hours since 9999-12-31,a", "days since 1000-01-01,a")
ODD_TIMES = (
    ("-1e308", "-3e5", "0", "1e-320", "1", "1e308"),
    ("1000-01-01 00:00+14:00", "2024-03-31 02:30", "9999-12-31 23:00", "9999-12-31 24:00"),
    ("0:00", "1:00", "9" * 400 + ":00"),
)
ODD_VALUES = ("0", "1", "", "NA", "-9999", "1e308", "-1e308", "1e-320")
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "column": one_of(1, 2, "stage", (1, 1)),
        "totals": one_of("ending", "starting", "cumulative"),
        "gaps": one_of("bridge", "zero"),
        "missing": st.just([]),
        "time_unit": one_of("ms", "d"),
        "date_format": one_of("unix", "excel", "%d/%m/%Y", "%Y%m%d%H%M"),
        "timezone": one_of("Europe/Paris", "-11:00"),
    },
)


def read(data, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "gauge.csv").write_bytes(data)
        return tw.Series.read(Path(folder, "gauge.csv"), **options)


@st.composite
def tables(draw):
    """The text of a table, with its times and its values."""
    # Beyond 98, some numbers are customary marks of a missing value.
    values = draw(st.lists(st.integers(-9800, 9800), min_size=2, max_size=12))
    values = np.array(values) / 100
    times = draw(one_of(60, 900, 86400)) * np.arange(len(values))
    stamps = list(map(str, times))
    if pattern := draw(one_of(None, *DATES)):
        start = datetime(2023, 12, 30) + timedelta(minutes=draw(st.integers(0, 10**6)))
        dates = [start + timedelta(seconds=int(time)) for time in times]
        stamps, times = [f"{date:{pattern}}" for date in dates], np.array(dates, "datetime64[ms]")
    separator, mark = draw(one_of(",.", ";.", ";,", "\t.", "\t,", "|."))
    spell = draw(one_of("{:.2f}", "{:+.4f}", "{:.5e}")).format
    rows = [(t, spell(v).replace(".", mark)) for t, v in zip(stamps, values, strict=True)]
    rows = draw(one_of([], [("time", "stage (m)")], [("Zeit", "Höhe [m]")])) + rows
    cell, end = draw(one_of("{}", '"{}"', " {} ")).format, draw(one_of("", separator))
    lines = [separator.join(map(cell, row)) + end for row in rows]
    lines = draw(one_of([], ["Gauge at the mill", ""], ["# logger 7"])) + lines
    return draw(one_of("\n", "\r\n", "\r", "\n\n")).join(lines), times, values


@for_all(tables(), one_of("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"), few=60, many=3000)
def test_what_is_written_is_read(table, encoding):
    text, times, values = table
    series = read(text.encode(encoding))
    np.testing.assert_array_equal(series.times, times)
    np.testing.assert_array_equal(series.values, values)


def assert_read_or_refused(data, options):
    try:
        series = read(data, **options)
    except ValueError as error:
        assert "gauge.csv" in str(error)
    else:
        assert np.isfinite(series.values).all()
        assert (series.times[1:] > series.times[:-1]).all()


@for_all(mangled(tables().map(lambda table: table[0]), PIECES), OPTIONS, few=150, many=15000)
def test_a_mangled_table_is_read_or_refused(text, options):
    assert_read_or_refused(text.encode(), options)


@st.composite
def odd_tables(draw):
    """Well laid out, with times and values at the ends of their ranges."""
    times = draw(st.lists(one_of(*draw(one_of(*ODD_TIMES))), min_size=2, max_size=4, unique=True))
    rows = [
        draw(one_of(*HEADERS)),
        *(f"{time},{draw(one_of(*ODD_VALUES))}" for time in sorted(times)),
    ]
    return "\n".join(rows)


@for_all(odd_tables(), OPTIONS, few=100, many=8000)
def test_an_extreme_table_is_read_or_refused(text, options):
    assert_read_or_refused(text.encode(), options)


@for_all(
    st.binary() | st.lists(one_of(*PIECES)).map(lambda p: "".join(p).encode()), few=50, many=3000
)
def test_any_bytes_are_read_or_refused(data):
    assert_read_or_refused(data, {})


def test_a_table_past_the_limits_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(257_000_000)
    with pytest.raises(ValueError, match="257 MB, and a table may have 256"):
        tw.Series.read(tmp_path / "huge.csv")
    with pytest.raises(ValueError, match="line 2 has 120,000 characters"):
        read(b"time,stage\n" + b"1.5," * 30_000)
