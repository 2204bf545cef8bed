"""However a table is saved, it reads as the clean one does, or the message names the cure."""

import inspect

import numpy as np
import pytest

import thalweg as tw


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tw.Series.read(tmp_path / "table.csv", **options)

    return read_text


FLOW = tw.Series([0, 1800, 7200], [-1.5, 1250.25, 3])
FORMS = {
    "clean": "time,flow\n0,-1.5\n1800,1250.25\n7200,3\n",
    "no header": "0,-1.5\n1800,1250.25\n7200,3",
    "semicolons": "t;Q\r\n0;-1,5\r\n1800;1.250,25\r\n7200;3\r\n",
    "tabs": "t\tQ\r0\t−1,5\r1800\t1\u202f250,25\r7200\t3\r",
    "spaces": "time (s)  river flow (m3/s)\n   0  -1.5\n1800  1.25025D3\n7200  3.\n",
    "spaces and decimal commas": "0 -1,5\n1800 1250,25\n7200 3,0\n",
    "spaces above tabs": "time(h)   river flow(m3/s)\n0\t-1.5\n0.5\t1250.25\n2\t3\n",
    "quotes": '"t","flow,\nmeasured"\n"0","-1.5"\n"1800","1,250.25"\n"7200","3"\n',
    "titles": 'The 6" pipe\n2024\nStation,12\nStep,5 min\n\nt,Q\n0,-1.5\n1800,1250.25\n7200,3\n',
    "comments": "# a note\n# t_min Q\n0 -1.5\n# 1 2\n30 1250.25 # peak\n120 3\n",
    "unit in a note": "# Times are in minutes\n0 -1.5\n30 1250.25\n120 3\n",
    "units row": "Time,Flow\nmin,m³/s\n0,-1.5\n30,1250.25\n120,3\n",
    "blank rows and columns": ",,\n,t,Q,\n,0,-1.5,\n\n,,,\n,1800,1250.25,\n,7200,3,\n\n",
    "footer": "t,Q\n0,-1.5\n1800,1250.25\n7200,3\nTotal,1251.75\nEnd of file\n",
    "row numbers": ",hours,Q,note\n0,0,-1.5,ebb\n1,0.5,1250.25,\n2,2,3,ok\n",
    "values first": "Q,time [h]\n-1.5,0\n1250.25,0.5\n3,2\n",
    "clock": "time,Q\n0:00,-1.5\n0:30,1250.25\n02:00:00,3\n",
    "markdown": "| t | Q |\n|---|---|\n| 0 | -1.5 |\n| 1800 | 1250.25 |\n| 7200 | 3 |\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(read, form):
    assert read(FORMS[form]) == FLOW


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_encodings(read, encoding):
    text = "t;Débit (m³/s)\n0;-1,5\n1800;1250,25\n7200;3\n"
    assert read(text, encoding, column="débit") == FLOW


NIGHT = tw.Series(["2024-06-13 23:00", "2024-06-14 00:00", "2024-06-14 12:30"], [1, -12, 3])
DATED = [
    ("2024-06-13T23:00:00,1\n2024-06-14,-12\n2024-06-14 12:30,3", {}),
    ("Date Time Q\n13/06/2024 23:00 1\n13/06/2024 24:00 -12\n14/06/2024 12:30 3", {}),
    ("Datum;Zeit;Q\n13.06.24;23:00;1\n14.06.24;00:00;-12\n14.06.24;12:30;3", {}),
    ("6/13/2024 11:00 PM,1\n6/14/2024 12:00 AM,-12\n6/14/2024 12:30:00 pm,3", {}),
    ("13 June 2024 23:00\t1\n14-Jun-2024 0:00\t-12\n14 JUN 2024 12:30\t3", {}),
    ('"Jun 13, 2024 11 PM",1\n"Jun 14, 2024 12 AM",-12\n"Jun 14, 2024 12:30 PM",3', {}),
    ("2024-06-13T23:00Z,1\n2024-06-14 05:30+05:30,-12\n2024-06-14 08:30 -0400,3", {}),
    ("2024-06-13 19:00,EDT,1\n2024-06-13 20:00,EDT,-12\n2024-06-14 08:30,EDT,3", {}),
    ("time (UTC+1),Q\n2024-06-14 00:00,1\n2024-06-14 01:00,-12\n2024-06-14 13:30,3", {}),
    ("2024/06/14 1:00,1\n2024/06/14 2:00,-12\n2024/06/14 14:30,3", {"timezone": "Europe/Paris"}),
    ("#YY MM DD hh mm Q\n2024 6 13 23 0 1\n2024 6 14 0 0 -12\n2024 6 14 12 30 3", {}),
    (
        "day,from,to,Q\n2024-06-13,22:00,23:00,1\n2024-06-13,23:00,24:00,-12\n2024-06-14,0:00,12:30,3",
        {"time_column": "to"},
    ),
    ("date,time,Q\n2024-06-13,2300,1\n2024-06-14,0000,-12\n2024-06-14,1230,3", {}),
    ("202406132300,1\n202406140000,-12\n202406141230,3", {}),
    ("hours since 2024-06-13 23:00,Q\n0,1\n1,-12\n13.5,3", {}),
    ("1718319600,1\n1718323200,-12\n1718368200,3", {"date_format": "unix"}),
    ("45456.958333,1\n45457,-12\n45457.520833,3", {"date_format": "excel"}),
    ("13/06/24 23:00,1\n13/06/24 24:00,-12\n14/06/24 12:30,3", {"date_format": "%d/%m/%y"}),
    (
        "2024-06-13 23h00,1\n2024-06-14 00h00,-12\n2024-06-14 12h30,3",
        {"date_format": "%Y-%m-%d %Hh%M"},
    ),
]


@pytest.mark.parametrize(("text", "options"), DATED)
def test_every_form_of_date_reads_alike(read, text, options):
    assert read(text, **options) == NIGHT


def test_whole_hours_beside_the_date(read):
    expected = tw.Series(["2024-06-13 23:00", "2024-06-14 00:00"], [1, 2])
    assert read("date,hour,Q\n2024-06-13,23,1\n2024-06-13,24,2") == expected


def test_the_hour_that_clocks_repeat_needs_a_zone(read):
    text = "".join(f"2024-10-27 {clock},1\n" for clock in ("2:00", "2:30", "2:00", "2:30", "3:00"))
    with pytest.raises(ValueError, match="line 3.*timezone="):
        read(text)
    steps = np.diff(read(text, timezone="Europe/Paris").times)
    assert (steps == np.timedelta64(30, "m")).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows with a time and a value"),
        ("PK\3\4\0\0", "not text"),
        ("t,Q\n0,1\n", "line 2.*only time"),
        ("t,Q\n01/02/2024,1\n02/02/2024,2", "line 2.*date_format='%d/%m/%Y'.*'%m/%d/%Y'"),
        ("13/02/2024,1\n02/14/2024,2", "line 2.*another order"),
        ("2024-02-28,1\n2024-02-30,2", "line 2.*no date"),
        ("2024-02-28 23:00,1\n2024-02-28 25:00,2", "line 2.*past 24:00"),
        ("2024-02-28 1:00Z,1\n2024-02-28 2:00,2", "line 2.*timezone="),
        ("2024-02-28 1:00 CST,1\n2024-02-28 2:00 CST,2", "line 1.*timezone="),
        ("t;Q\n0;950\n60;1.250", "line 3.*decimal='.'.*decimal=','"),
        ("t\tQ\n0\t2\n60\t1,250", "line 3.*ambiguous"),
        ("t;Q\n0;1,5\n60;2.5", "line 3.*not a number"),
        ("t,Q\n0,1\n60,2,5\n120,3", "line 3.*3 cells"),
        ("t,Q\n0,1,5\n60,2,5", "line 2.*3 cells"),
        ("t A B\n0 1 2\n60 2\n120 3 4", "line 3.*2 cells"),
        ("t,Q\n0,1\n60,<2\n120,3", "line 3.*not a number"),
        ("t,Q\nO,1\n60,2\n120,3", "line 2.*no time"),
        ("t,Q\n0,1\n,2\n120,3", "line 3.*no time"),
        ("t,Q\n0,1\n60,2\nl20,3", "line 4.*no time"),
        ("t,Q\n0,1\n\n120,2\n60,3", "line 5.*before '120' on line 4.*sort"),
        ("t,Q\n0,1\n60,2\n60,3", "line 4.*repeats"),
        ("t,Q\n1718319600,1\n1718323200,2", "line 2.*date_format='unix'"),
        ("t,Q\n45456.5,1\n45456.75,2", "line 2.*date_format='excel'"),
        ("time,Q\n0030,1\n0100,2", "line 2.*hh:mm"),
        ("time (years),Q\n0,1\n1,2", "time_unit="),
        ("t,A,B\n0,1,2\n60,3,4", "column= with one of 'A', 'B'"),
        ("from,to,P\n0:00,0:10,1\n0:10,0:20,2", "time_column='from' or time_column='to'"),
    ],
)
def test_doubtful_tables_name_the_line_and_the_cure(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_options_settle_what_is_doubtful(read):
    assert read("0;950\n60;1.250", decimal=",").values.tolist() == [950, 1250]
    assert read("0;950\n60;1.250", decimal=".").values.tolist() == [950, 1.25]
    assert read("0,1\n2,1", time_unit="d").times.tolist() == [0, 172800]
    assert read("a,b\n5,0\n4,60", time_column="b") == tw.Series([0, 60], [5, 4])


def test_columns_are_found_by_any_of_their_names(read):
    text = "\tG1\tG2\tG3\nt (s)\th (m)\th (m)\tpeak_cm\n0\t1\t2\t3\n9\t4\t5\t6\n"
    for key in ("G2", "g2", "G2 h (m)", 2):
        assert read(text, column=key).values.tolist() == [2, 5]
    assert read(text, column="peak").values.tolist() == [3, 6]
    assert read(text, column=("G2", "G1")).values.tolist() == [[2, 1], [5, 4]]
    for key, message in [("h", "several"), ("G7", "'G1 h"), (0, "times"), (9, "not in")]:
        with pytest.raises(ValueError, match=message):
            read(text, column=key)


@pytest.mark.parametrize("name", list(inspect.signature(tw.Series.read).parameters)[1:])
@pytest.mark.parametrize("value", ["nonsense", {}])
def test_bad_options_are_named(read, name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        read(FORMS["clean"], **{name: value})


@pytest.mark.parametrize("above", ["Rainfall (mm)\ntime,value", "Units: mm\nt,P", "Depths in mm"])
def test_a_unit_above_the_header_counts(read, above):
    with pytest.raises(ValueError, match="is in mm, an amount"):
        read(above + "\n0,1\n60,0")._used_as("Rain", "mm/h", stepwise=True)


@pytest.mark.parametrize(
    "text",
    [
        "Date Time Level\nyyyy-mm-dd hh:mm cm\n2024-06-01 00:00 1\n2024-06-01 00:05 2",
        "#YY MM DD hh mm Level\n#yr mo dy hr mn cm\n2024 6 1 0 0 1\n2024 6 1 0 5 2",
        "TIMESTAMP,RECORD,Level\nTS,RN,cm\n,,Avg\n2024-06-01 00:00,7,1\n2024-06-01 00:05,8,2",
    ],
)
def test_units_beneath_a_loggers_headings(read, text):
    level = read(text, column="level")
    assert level == read(text) == tw.Series(["2024-06-01 00:00", "2024-06-01 00:05"], [1, 2])
    with pytest.raises(ValueError, match="scale=0.01 "):
        level._used_as("Level", "m", stepwise=False)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        tw.Series.read(tmp_path / "absent.csv")
