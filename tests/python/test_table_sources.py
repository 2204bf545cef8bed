"""Tables in the forms that agencies publish, and workbooks. All data here are invented."""

import sys
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest
from pytest import approx

import thalweg as tw

CFS = 0.3048**3


@pytest.fixture
def read(tmp_path):
    def read_lines(*lines, **options):
        (tmp_path / "gauge.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tw.Series.read(tmp_path / "gauge.csv", **options)

    return read_lines


def usgs(*rows):
    return (
        "# retrieved: 2021-11-09 14:39:16 EST       (vaww01)",
        "#    USGS 09999901 SABLE CREEK 2 FT BELOW DAM",
        "#            TS   parameter     Description",
        "#         70001       00060     Discharge, cubic feet per second",
        "#         70002       00065     Gage height, feet",
        "#     P  Provisional data subject to revision.",
        "agency_cd\tsite_no\tdatetime\ttz_cd\t70001_00060\t70001_00060_cd\t70002_00065\t70002_00065_cd",
        "5s\t15s\t20d\t6s\t14n\t10s\t14n\t10s",
        *("USGS\t09999901\t2021-11-07 {}\t{}\t{}\tP:e\t{}\tP".format(*row) for row in rows),
    )


RDB = usgs(("00:00", "EDT", 350, 2.5), ("01:00", "EDT", 420, 3), ("01:00", "EST", 490, 3.5))


@pytest.mark.parametrize("column", ["discharge", "70001_00060", "70001_00060 14n", 4])
def test_a_usgs_file_comes_in_si(read, column):
    flow = tw.Discharge(read(*RDB, column=column)).m3_per_s
    assert flow.values == approx(CFS * np.array([350, 420, 490]))
    assert [f"{moment.item():%H}" for moment in flow.times] == ["04", "05", "06"]


def test_each_usgs_column_has_its_own_unit(read):
    with pytest.raises(ValueError, match="column=.*Discharge.*Gage height"):
        read(*RDB)
    stage = read(*RDB, column="gage height")
    assert tw.Level(stage).value.values[0] == approx(0.762)
    with pytest.raises(ValueError, match="feet"):
        tw.Discharge(stage)


def test_a_usgs_file_is_never_converted_twice(read):
    assert tw.Discharge(read(*RDB, column=4, scale=CFS)).m3_per_s.values[0] == approx(350 * CFS)
    assert read(*RDB, column=4, unit="cfs").values[0] == 350
    with pytest.raises(ValueError, match="scale=0.0283"):
        tw.Discharge(read(*RDB, column=4, scale=1.2))


def test_a_usgs_parameter_code_serves_without_the_comments(read):
    assert read(*RDB[6:], column=4).values[0] == approx(350 * CFS)
    unlisted = [line.replace("00060", "72999") for line in RDB[6:]]
    with pytest.raises(ValueError, match="72999.*scale="):
        tw.Discharge(read(*unlisted, column=4))


@pytest.mark.parametrize("word", ["Ice", "Eqp", "***", ""])
def test_a_usgs_reason_is_a_gap(read, word):
    lines = usgs(("03:00", "CST", 350, 1), ("04:00", "CST", word, 1), ("05:00", "CST", 490, 1))
    with pytest.raises(ValueError, match="line 10.*missing"):
        read(*lines, column=4)
    bridged = read(*lines, column=4, gaps="bridge")
    assert bridged == tw.Series(["2021-11-07 09:00", "2021-11-07 11:00"], bridged.values)


def test_usgs_daily_rain_comes_in_millimetres(read):
    rain = read(
        "#    TS_ID   Parameter    Statistic  IV_TS_ID   Description",
        "#    18268   00045        00006      -1         Precipitation, total, inches (Sum)",
        "agency_cd\tsite_no\tdatetime\t18268_00045_00006\t18268_00045_00006_cd",
        "5s\t15s\t20d\t14n\t10s",
        "USGS\t09999901\t2021-03-04\t2.4\tA",
        "USGS\t09999901\t2021-03-05\t0.24\tA",
        totals="starting",
    )
    assert tw.Rain(rain).mm_per_hour.values == approx([2.54, 0.254, 0])


@pytest.mark.parametrize(
    "times", [("2021-03-04", "2021-03-05", "2021-03-06"), [f"2021-03-04 0{k}:00Z" for k in "123"]]
)
def test_the_usgs_water_data_api_gives_rows_in_any_order(read, times):
    flow = read(
        "x,y,time_series_id,parameter_code,time,value,unit_of_measure,qualifier,last_modified",
        *(
            f"-77.1,38.9,26e3b2,00060,{times[k]},{350 + k},ft^3/s,,2022-01-0{k + 1} 10:00:00+00:00"
            for k in (1, 2, 0)
        ),
    )
    assert tw.Discharge(flow).m3_per_s.values == approx(CFS * np.array([350, 351, 352]))


ROWS = "2021-03-04,12", "2021-03-05,30"
STATED = [
    (("date,flow (kcfs)", *ROWS), 1000 * CFS),
    (("date,flow (ML/d)", *ROWS), 1 / 86.4),
    (("date,flow (x1000 cfs)", *ROWS), 1000 * CFS),
    (("date,flow (acre-feet/day)", *ROWS), 43560 * CFS / 86400),
    (("date,flow", ",l/s", *ROWS), 0.001),
    (("date,flow,unit", *(f"{row},cfs" for row in ROWS)), CFS),
    (("2021-03-04 12 cfs", "2021-03-05 30 cfs"), CFS),
    (("# flow: daily mean, in cfs", "date,flow", *ROWS), CFS),
    (("# Unit of measure:   l/s", "# Altitude (m ASL):  53.3", "date,value", *ROWS), 0.001),
    (("Sable Creek discharge in cfs", "date,value", *ROWS), CFS),
    (("# Abfluss in l/s", "date,Q", *ROWS), 0.001),
    (("Flow in cfs, 300 ft below the weir, 2021", "date,value", *ROWS), CFS),
    (("# units_of_measure: cfs", "date,value", *ROWS), CFS),
    (("date,flow,parameter code", *(f"{row},00060" for row in ROWS)), CFS),
    (("date,value", *ROWS, "All values are in cfs"), CFS),
    (("dataType,units,l/s", "dataType,period,day", "data,last,2021-03-05", *ROWS), 0.001),
]


@pytest.mark.parametrize(("lines", "scale"), STATED)
def test_a_unit_stated_anywhere_must_be_converted(read, lines, scale):
    with pytest.raises(ValueError, match=f"scale={scale:.10g} "):
        tw.Discharge(read(*lines))
    assert tw.Discharge(read(*lines, scale=scale)).m3_per_s.values[0] == approx(12 * scale)


@pytest.mark.parametrize(
    "above",
    [
        "date,flow (10^3 m3/s)",
        "date,flow [10⁻³ m³/s]",
        "date,flow (1e6 m3/day)",
        'date,"flow (1,000 cfs)"',
        "date,flow in thousands of cubic feet per second",
        "date,flow (Mgal/d)",
        "date,flow (barrels per minute)",
        "date,flow (m3/s x 1000)",
        "date,flow (m3/s) (thousands)",
        "date,flow (m3/s/10)",
        "date,flow (m3/s/km2)",
        "date,flow (x1000)",
        "date,flow\n,bbl/min",
        "Units: buckets\ndate,flow",
        "Scale factor: 0.1\ndate,flow (m3/s)",
        "Flow in m3/s\nFlow data in cfs\ndate,value",
    ],
)
def test_an_unclear_unit_is_never_taken_for_si(read, above):
    for options in {}, {"scale": 1.2}:
        with pytest.raises(ValueError, match="scale=.*unit="):
            tw.Discharge(read(above, *ROWS, **options))
    assert tw.Discharge(read(above, *ROWS, scale=0.1)).m3_per_s.values[1] == approx(3)
    assert tw.Discharge(read(above, *ROWS, unit="m3/s")).m3_per_s.values[1] == 30


@pytest.mark.parametrize(
    "above",
    [
        "date,flow (Thames)",
        "date,flow (mean)",
        "Flow 300 ft below the weir\ndate,flow",
        "Gauge height (ft): 12\ndate,flow",
        "Flow at Mill Foot, from the flow meter\ndate,flow",
        "Data source (USGS/NWIS)\nUnits: SI\ndate,flow",
        "Scale factor: 1.0\ndate,flow",
        "Station 1000\ndate,gauge 1000 flow (m3/s)",
        "Time unit: days\ndate,flow",
    ],
)
def test_what_is_said_of_the_site_is_no_unit(read, above):
    assert tw.Discharge(read(above, *ROWS)).m3_per_s.values.tolist() == [12, 30]


@pytest.mark.parametrize("word", ["MCM", "buckets"])
def test_a_word_that_may_be_a_unit_is_pointed_out(read, word):
    with pytest.warns(UserWarning, match=f"{word}.*scale=.*unit="):
        tw.Discharge(read(f"date,flow ({word})", *ROWS))


def test_a_column_of_units_must_agree(read):
    assert tw.Level(read("t,h,units", "0,2,m", "60,3,metres")).value.values.tolist() == [2, 3]
    with pytest.raises(ValueError, match="line 3.*'cfs' is not m"):
        read("t,h,units", "0,2,m", "60,250,cfs")


def test_a_column_of_units_must_agree_with_the_heading(read):
    with pytest.raises(ValueError, match="line 2.*'cfs' is not m3/s.*unit="):
        read("t,Q (m3/s),unit", "0,2,cfs", "60,3,cfs")


def test_an_unlisted_unit_may_be_named_with_its_scale(read):
    flow = read("t,Q", "0,2", "60,3", unit="gal/min", scale=6.309e-5)
    assert tw.Discharge(flow).m3_per_s.values[0] == approx(2 * 6.309e-5)


def test_a_zone_is_found_in_any_column(read):
    flow = read("tz_cd,date,Q", "EST,2021-03-04 01:00,1", "EST,2021-03-04 02:00,2")
    assert flow == tw.Series(["2021-03-04 06:00", "2021-03-04 07:00"], [1, 2])


def test_a_usgs_field_width_is_no_unit_of_time(read):
    with pytest.raises(ValueError, match="date_format='excel'"):
        read("datetime\t70001_00060", "20d\t14n", "44269.25\t350", "44269.5\t420")


def test_one_character_of_utf_8_is_enough(read):
    lines = "date,stage (cm)", "2024-06-13 22:00,112.5", "2024-06-13 23:00,−12.5"
    assert read(*lines).values.tolist() == [112.5, -12.5]


def test_a_unit_inside_the_cells_is_refused(read):
    with pytest.raises(ValueError, match="3.5kcfs.*unit"):
        read("time,flow", "0,4.2kcfs", "600,3.5kcfs")


@pytest.mark.parametrize("unit", ["1/10 mm", "0.1 mm", "0,1 mm", "tenths of mm", "in 0.1 mm"])
def test_tenths_of_a_millimetre(read, unit):
    lines = f"time;rain ({unit})", "2021-03-04 01:00;12", "2021-03-04 02:00;30"
    with pytest.raises(ValueError, match="scale="):
        tw.Rain(read(*lines, totals="ending"))
    with pytest.raises(ValueError, match="totals="):
        tw.Rain(read(*lines, scale=0.1))
    rain = tw.Rain(read(*lines, totals="ending", scale=0.1))
    assert rain.mm_per_hour.values == approx([1.2, 3, 0])


@pytest.mark.parametrize(
    ("clock", "rows", "rate"),
    [("", ("20210304", "20210305"), 1), ("HH,", ("20210304,   23", "20210304,   24"), 24)],
)
def test_knmi_gives_units_in_a_legend(read, clock, rows, rate):
    lines = (
        "# STN         LON(east)   LAT(north)  ALT(m)      NAME",
        "# 901         5.180       52.100      1.90        Sable",
        "# TG        : Daily mean temperature (in 0.1 degrees Celsius)",
        "# RH        : Neerslag (in 0.1 mm) (-1 voor <0.05 mm) / Precipitation (in 0.1 mm)",
        f"# STN,YYYYMMDD,{clock}   TG,   RH",
        f"  901,{rows[0]},   55,  240",
        f"  901,{rows[1]},   61,   -1",
    )
    options = {"column": "RH", "totals": "starting", "missing": -1, "gaps": "zero"}
    with pytest.raises(ValueError, match="scale=0.1 "):
        tw.Rain(read(*lines, **options))
    assert tw.Rain(read(*lines, scale=0.1, **options)).mm_per_hour.values == approx([rate, 0, 0])


DAYS = tw.Series(["2021-03-04", "2021-03-05", "2021-03-06"], [3.5, 4.2, 6.1])
PUBLISHED = {
    "NRFA": (
        "file,timestamp,2022-01-05T10:00:00\nstation,id,999001\nstation,name,Sable at Ash Weir\n"
        "dataType,id,gdf\ndataType,units,m3/s\ndata,first,2021-03-04\ndata,last,2021-03-06",
        "2021-03-0{},{}",
        None,
    ),
    "GRDC": (
        "# Catchment area (km²):  4242.0\n# Unit of measure:   m³/s\n#     hh:mm      - Time\n"
        "#     Value   - original (provided) data\n# DATA\nYYYY-MM-DD;hh:mm; Value",
        "2021-03-0{};--:--;    {}00",
        None,
    ),
    "DWD": ("STATIONS_ID;MESS_DATUM;QN_6;  RS;eor", "   403;2021030{};    3;   {};eor", "RS"),
    "BoM": (
        "Product code,Station number,Year,Month,Day,Flow (cumecs),Quality",
        "IDCJAC0009,035286,2021,03,0{},{},Y",
        None,
    ),
    "Environment Agency": (
        "measure,dateTime,date,value,completeness,quality,qcode",
        "measures/0b1c-flow-m-86400-m3s-qualified,2021-03-0{0}T00:00:00,2021-03-0{0},{1},,Good,",
        None,
    ),
    "Water Survey of Canada": (
        " ID,Date,Water Level / Niveau d'eau (m),Grade,QA/QC,Discharge / Débit (cms),Grade,QA/QC",
        "02AB999,2021-03-0{}T00:00:00-00:00,302.273,,1,{},,1",
        "Discharge / Débit",
    ),
    "CO-OPS": (
        "Date Time, Water Level, Sigma, O or I (for verified), F, R, L, Quality ",
        "2021-03-0{} 00:00,{},0.003,0,0,0,0,v",
        "Water Level",
    ),
}


@pytest.mark.parametrize("agency", PUBLISHED)
def test_published_forms(read, agency):
    head, row, column = PUBLISHED[agency]
    mark = "." if agency == "GRDC" else None  # 3.500 between semicolons may be 3500
    flow = read(head, *map(row.format, (4, 5, 6), DAYS.values), column=column, decimal=mark)
    assert tw.Discharge(flow).m3_per_s == DAYS


def test_the_environment_agency_names_the_unit_in_the_measure(read):
    rows = [f"2021-03-04T0{k}:00:00Z,measures/E71-rainfall-gauge-t-15_min-mm,0.2" for k in "12"]
    with pytest.raises(ValueError, match="is in mm, an amount"):
        tw.Rain(read("dateTime,measure,value", *rows))


def test_ndbc_puts_the_newest_first(read):
    lines = (
        "#YY  MM DD hh mm WDIR  TIDE",
        "#yr  mo dy hr mn degT    ft",
        "2021 03 04 03 00  230  3.00",
        "2021 03 04 02 00  230    MM",
        "2021 03 04 01 00   MM  1.00",
    )
    with pytest.raises(ValueError, match="line 4.*missing"):
        read(*lines, column="TIDE")
    tide = read(*lines, column="TIDE", gaps="bridge", scale=0.3048)
    assert tw.Level(tide).value.values == approx([0.3048, 0.9144])


@pytest.mark.parametrize("hours", [(3, 2, 1), (1, 2, 2, 3), (1, 2, 1, 2, 3), (3, 2, 2, 1)])
def test_reversed_and_repeated_rows(read, hours):
    level = read("time,level (m)", *(f"2021-03-04 0{k}:00,{k}.5" for k in hours))
    assert level == tw.Series([f"2021-03-04 0{k}:00" for k in "123"], [1.5, 2.5, 3.5])


@pytest.mark.parametrize(("marker", "flow"), [(-777, 3.5), (-999, 620), (-99, 620)])
def test_a_negative_marker_among_positive_flows_is_a_gap(read, marker, flow):
    lines = "time (s),flow (m3/s)", f"0,{flow}", f"600,{marker}", f"1200,{flow + 1}"
    assert read(*lines, gaps="bridge").values.tolist() == [flow, flow + 1]


def test_a_tidal_flow_may_pass_through_a_marker(read):
    assert read("t,Q", "0,620", "600,-999", "1200,-700").values[1] == -999


@pytest.mark.parametrize("form", ["csv", "txt"])
def test_noaa_hourly_precipitation(read, form):
    rows = [["STATION", "STATION_NAME", "ELEVATION", "DATE", "HPCP"]]
    rows += [["-" * 24] * 5] * (form == "txt")
    for k, z in enumerate(["unknown" if form == "csv" else "120.4", "120.4", "120.4"], 1):
        rows.append(["COOP:990001", "SABLE CREEK XX US", z, f"20210304 0{k}:00", f"0.{k}0"])
    lines = (",".join(r) if form == "csv" else " ".join(f"{c:24}" for c in r) for r in rows)
    rain = read(*lines, column="HPCP", totals="ending", unit="in", scale=25.4)
    assert rain.values == approx([2.54, 5.08, 7.62, 0])


def test_fixed_widths_show_which_cell_is_empty(read):
    lines = "time    up  down", "   0  10.5   2.5", "  60         3.5", " 120  12.5   4.5"
    assert read(*lines, column="down").values.tolist() == [2.5, 3.5, 4.5]
    assert read(*lines, column="up", gaps="bridge") == tw.Series([0, 120], [10.5, 12.5])


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "gauge.xlsx")
        return tmp_path / "gauge.xlsx"

    return save


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ((0, 600), [0, 600]),
        ((date(2021, 3, 4), datetime(2021, 3, 4, 6, 30)), ["2021-03-04", "2021-03-04 06:30"]),
        ((time(0), time(6, 30)), [0, 23400]),
        ((timedelta(hours=2), timedelta(hours=26)), [7200, 93600]),
        ((20210304, 20210305), ["2021-03-04", "2021-03-05"]),
    ],
)
def test_a_workbook_is_a_table_like_any_other(workbook, stamps, times):
    rows = [["Sable, 2021"], [], ["time", "flow (m3/s)"], *zip(stamps, (950, 1.125), strict=True)]
    path = workbook(About=[["Read me"]], Flow=rows)
    assert tw.Series.read(path) == tw.Series(times, [950, 1.125])


def test_one_of_several_sheets_must_be_named(workbook):
    path = workbook(Up=[(0, 1), (60, 2)], Down=[(0, 3), (60, 4)])
    for sheet in None, "Side":
        with pytest.raises(ValueError, match="sheet=.*'Up', 'Down'"):
            tw.Series.read(path, sheet=sheet)
    assert tw.Series.read(path, sheet="Down").values.tolist() == [3, 4]


def test_a_workbook_names_its_extra(workbook, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ImportError, match=r"pip install 'thalweg\[workbooks\]'"):
        tw.Series.read(workbook(Flow=[(0, 1), (60, 2)]))


BUOY = (
    "#YY  MM DD hh mm WDIR WSPD  WVHT   DPD   PRES  VIS",
    "#yr  mo dy hr mn degT m/s      m   sec    hPa  nmi",
    "2021 03 04 00 00  99  51.0  1.20  8.00  999.0 99.0",
    "2021 03 04 01 00 999  99.0 99.00 99.00 9999.0 99.0",
    "2021 03 04 02 00 120   6.0  1.30  9.00 1001.0 99.0",
)


@pytest.mark.parametrize(
    ("column", "values"),
    {"WDIR": [99, 120], "WSPD": [51, 6], "WVHT": [1.2, 1.3], "PRES": [999, 1001]}.items(),
)
def test_a_buoys_markers_are_gaps_and_its_like_values_are_not(read, column, values):
    assert read(*BUOY, column=column, gaps="bridge").values.tolist() == values


@pytest.mark.parametrize(
    ("note", "marker"),
    [("Missing value: -1", -1), ("NODATA = 9990", 9990), ("", -9.999), ("", -999999999)],
)
def test_declared_and_long_markers_are_gaps(read, note, marker):
    lines = f"# {note}", "time (s),level (m)", "0,3", f"60,{marker}", "120,4"
    assert read(*lines, gaps="bridge").values.tolist() == [3, 4]
    assert read(*lines, missing=[]).values.tolist() == [3, marker, 4]


def test_a_count_of_missing_values_is_no_marker(read):
    notes = "# Missing values: 0", "# no data after 2020"
    assert read(*notes, "time,flow", "0,0", "60,2020").values.tolist() == [0, 2020]


def water_data(*sites):
    rows = (f"USGS-{site},00045,2021-03-04T0{k}:00Z,0.5,in" for k, site in enumerate(sites))
    return "monitoring_location_id,parameter_code,time,value,unit_of_measure", *rows


def test_rain_from_the_usgs_water_data_api_comes_in_millimetres(read):
    rain = tw.Rain(read(*water_data(1, 1, 1), column="value", totals="ending"))
    assert rain.mm_per_hour.values[:3] == approx(12.7)


def test_two_usgs_sites_are_not_shuffled_into_one_record(read):
    with pytest.raises(ValueError, match="line 3: 'USGS-2' is another series"):
        read(*water_data(1, 2, 1, 2), column="value")


@pytest.mark.parametrize(
    ("heading", "cell", "cure"),
    [
        ("flow gal/min", "3", "scale=6.309"),
        ("flow hm3/day", "3", "scale=11.574"),
        ("Q_gpd", "3", "scale=4.381"),
        ("Q_m3_per_year", "3", "no unit known"),
        ("valor,unidad", "3,l/s", "scale=0.001"),
        ("EENHEID_CODE,WAARDE", "l/s,3", "scale=0.001"),
    ],
)
def test_rarer_units_are_not_dropped(read, heading, cell, cure):
    with pytest.raises(ValueError, match=cure):
        tw.Discharge(read(f"time,{heading}", f"0,{cell}", f"60,{cell}"))


def test_a_time_unit_in_camel_case_is_heeded(read):
    assert read("TimeHours,Q", "0,1", "0.5,2").times.tolist() == [0, 1800]


def test_a_hobo_loggers_first_heading_starts_no_comment(read):
    rows = "1,03/14/2021 01:00:00 PM,1.2", "2,03/14/2021 02:00:00 PM,1.3"
    level = read('"#","Date Time, GMT-05:00","Water Level, m"', *rows)
    assert level == tw.Series(["2021-03-14T18:00Z", "2021-03-14T19:00Z"], [1.2, 1.3])


def test_cdec_stamps_are_read(read):
    flow = read("STATION_ID,DATE TIME,VALUE", "FPT,20210304 0100,3", "FPT,20210304 0130,4")
    assert flow == tw.Series(["2021-03-04T01:00", "2021-03-04T01:30"], [3, 4])
