"""Gaps, totals and units: the water that a table stands for is the water that arrives."""

import json
import pickle

import numpy as np
import pytest

import thalweg as tw
from thalweg.scene.data import decode, encode


@pytest.fixture
def read(tmp_path):
    def read_columns(heading, times, values, **options):
        rows = "".join(f"{time},{value}\n" for time, value in zip(times, values, strict=True))
        (tmp_path / "table.csv").write_text(f"time (min),{heading}\n{rows}", encoding="utf-8")
        return tw.Series.read(tmp_path / "table.csv", **options)

    return read_columns


def as_rain(series):
    return series._used_as("Rain's mm_per_hour", "mm/h", stepwise=True)


def fallen_mm(series):
    sim = tw.ShallowWater(tw.Terrain(np.zeros(4)), forcing=[tw.Rain(as_rain(series))])
    sim.run(until=as_rain(series).times[-1], progress=False)
    return 1000 * sim.depth.mean()


@pytest.mark.parametrize(
    ("totals", "values", "edges"),
    [
        ("ending", [1, 4, 2], [0, 10, 20, 30]),
        ("starting", [1, 4, 2], [10, 20, 30, 40]),
        ("cumulative", [50, 51, 57], [10, 20, 30]),
    ],
)
def test_totals_are_delivered_whole(read, totals, values, edges):
    series = read("rain (mm)", [10, 20, 30], values, totals=totals)
    assert (series.times / 60).tolist() == edges
    assert fallen_mm(series) == pytest.approx(7, rel=1e-12)


def test_a_total_that_falls_before_time_zero_is_pointed_out(read):
    with pytest.warns(UserWarning, match="line 2.*-600 s.*totals='starting'"):
        read("rain (mm)", [0, 10], [1, 2], totals="ending")


def test_volumes_become_discharges(read):
    series = read("inflow (m3)", [1, 2], [60, 180], totals="ending")
    assert series._used_as("Source", "m3/s", stepwise=False).values.tolist() == [1, 3, 0]


@pytest.mark.parametrize(
    ("times", "rates", "mm"),
    [
        ([0, 10, 20], [6, 12, 18], 6),
        ([0, 10, 20], [6, 12, 0], 3),
        ([0, 60], [50, 50], 50),
        ([0, 10, 40], [6, 12, 12], 7),
    ],
)
def test_the_last_row_of_rates(read, times, rates, mm):
    assert fallen_mm(read("value", times, rates)) == pytest.approx(mm, rel=1e-12)


def test_a_last_rate_of_unknown_length_is_refused(read):
    with pytest.raises(ValueError, match="how long its last value.*add a row"):
        as_rain(read("value", [0, 10, 40], [6, 12, 3]))


def test_logged_rain_with_no_unit_is_pointed_out_once(read):
    logged = read("rain", ["2024-06-01 10:00", "2024-06-01 10:15"], [1, 0])
    with pytest.warns(UserWarning, match="no unit.*totals='ending'"):
        rain = as_rain(logged)
    assert as_rain(rain) is rain


def test_only_a_default_interpolation_gives_way_to_rain(read):
    plain = read("value", [0, 1, 2], [1, 2, 3])
    assert plain._used_as("Level", "m", stepwise=False) is plain
    assert (plain.interpolation, as_rain(plain).interpolation) == ("linear", "step")
    rain = as_rain(plain)
    assert as_rain(rain) is rain
    assert read("i (mm/h)", [0, 1], [1, 0]).interpolation == "step"
    for kept in read("rain", [0, 1], [1, 2], interpolation="linear"), tw.Series([0, 1], [1, 2]):
        assert as_rain(kept) is kept


@pytest.mark.parametrize(
    ("heading", "units", "options"),
    [
        ("rain_mm_per_hour", "mm/h", {"scale": 1.2}),
        ("P [mm h⁻¹]", "mm/h", {}),
        ("rain (in/hr)", "mm/h", {"scale": 25.4}),
        ("rain (in)", "mm/h", {"scale": 25.4, "totals": "ending"}),
        ("rain (mm/min)", "mm/h", {"totals": "ending"}),
        ("rain (mm)", "mm/h", {"unit": "mm/h"}),
        ("stage (cm)", "m", {"scale": 0.01}),
        ("stage (cm)", "m", {"scale": 0.012, "unit": "m"}),
        ("level (m AOD)", "m", {}),
        ("Q_m3s", "m3/s", {"scale": -1}),
        ("q (m²/s)", "m3/s", {}),
        ("level (in situ)", "m", {}),
        ("flow in", "m3/s", {}),
        ("flow (observed)", "m3/s", {}),
        ("wind at 10 m", "m/s", {}),
        ("wind (10 m) [m/s]", "m/s", {}),
        ("a (m s^-2)", "m/s2", {}),
        ("latitude (°)", "degrees", {}),
    ],
)
def test_units_that_fit(read, heading, units, options):
    series = read(heading, [1, 2], [1, 0], **options)
    assert series._used_as("It", units, stepwise=False) is series


@pytest.mark.parametrize(
    ("heading", "units", "options", "cure"),
    [
        ("rain (mm)", "mm/h", {}, "totals='ending'"),
        ("rain (mm)", "mm/h", {"scale": 60}, "totals='ending'"),
        ("rainfall in mm", "mm/h", {}, "totals='ending'"),
        ("precip_in", "mm/h", {}, "totals='ending'.*scale=25.4"),
        ("rain_mm_gauge1", "mm/h", {}, "totals='ending'"),
        ("RainMM", "mm/h", {}, "totals='ending'"),
        ("Q (10³ m³/s)", "m3/s", {}, "unit="),
        ("rain depth", "mm/h", {}, "totals='ending'"),
        ("rain (0.1 mm)", "mm/h", {"totals": "ending"}, "scale=0.1 "),
        ("rain (mm/5min)", "mm/h", {}, "scale=12 "),
        ("pr (kg m-2 s-1)", "mm/h", {}, "scale=3600 "),
        ("rain_mm_day", "mm/h", {}, "scale=0.041666"),
        ("stage (cm)", "m", {}, "scale=0.01 "),
        ("stage (cm)", "m", {"scale": 0.1}, "scale=0.01 .*unit='m'"),
        ("stage_ft", "m", {}, "scale=0.3048 "),
        ("stage (m)", "m", {"totals": "ending"}, "drop totals="),
        ("flow_cfs", "m3/s", {}, "scale=0.028316"),
        ("Q (l/s)", "m3/s", {}, "scale=0.001 "),
        ("stage (m)", "m3/s", {}, "column=.*unit="),
        ("Q (barrels/week)", "m3/s", {}, "unit="),
        ("inflow", "m3/s", {"totals": "ending"}, "unit='m3'"),
        ("wind (knots)", "m/s", {}, "scale=0.51444"),
        ("p (hPa)", "Pa", {}, "scale=100 "),
    ],
)
def test_units_that_contradict_name_the_cure(read, heading, units, options, cure):
    with pytest.raises(ValueError, match=f"It is in {units}.*{cure}"):
        read(heading, [1, 2], [1, 0], **options)._used_as("It", units, stepwise=False)


@pytest.mark.parametrize(
    ("heading", "values", "options", "message"),
    [
        ("rain (mm/h)", [1, 2], {"totals": "ending"}, "drop totals="),
        ("cumulative rain (mm)", [1, 2], {"totals": "ending"}, "totals='cumulative'"),
        ("rain (mm)", [2, 1], {"totals": "cumulative"}, "line 3.*less than"),
        ("rain (mm)", [2, 1], {"totals": "ending", "interpolation": "linear"}, "leave it out"),
    ],
)
def test_wrong_totals_are_refused(read, heading, values, options, message):
    with pytest.raises(ValueError, match=message):
        read(heading, [0, 5], values, **options)


@pytest.mark.parametrize("hole", ["", "NA", "#N/A", "nan", "-", "-9999", "-99.9", "9999.9", "1e36"])
def test_missing_values(read, hole):
    table = "Q", [0, 1, 2], [4, hole, 6]
    with pytest.raises(ValueError, match="line 3.*missing.*gaps='bridge'"):
        read(*table)
    assert read(*table, gaps="bridge") == tw.Series([0, 120], [4, 6])
    assert read(*table, gaps="zero").values.tolist() == [4, 0, 6]


def test_markers_are_told_from_values(read):
    assert read("Q", [0, 1], [800, 999]).values[1] == 999
    assert read("Q", [0, 1], [8, 999], missing=[]).values[1] == 999
    assert read("Q", [0, 1], [8, -1], missing=-1, gaps="zero").values[1] == 0
    with pytest.raises(ValueError, match="line 2.*missing"):
        read("Q", [0, 1, 2], ["", 1, 2])


def test_missing_rows(read):
    table = "rain (mm/h)", [0, 10, 20, 60, 70, 80], [6, 6, 12, 6, 6, 0]
    with pytest.raises(ValueError, match="line 5.*2400 s.*every 600 s.*gaps="):
        read(*table)
    assert fallen_mm(read(*table, gaps="zero")) == pytest.approx(6)
    assert fallen_mm(read(*table, gaps="bridge")) == pytest.approx(12)
    with pytest.warns(UserWarning, match="line 5"):
        read(*table[:2], [6, 6, 0, 0, 6, 0])


def test_a_gauge_that_logs_only_while_it_rains(read):
    table = "rain (mm)", [5, 10, 15, 60, 90], [1, 1, 2, 3, 1]
    with pytest.raises(ValueError, match="line 5.*gaps="):
        read(*table, totals="ending")
    series = read(*table, totals="ending", gaps="zero")
    assert fallen_mm(series) == pytest.approx(8)
    assert series.values[series.times == 55 * 60] == 36
    late = read("rain (mm)", [5, 60, 65, 70], [1, 1, 1, 1], totals="starting", gaps="zero")
    assert fallen_mm(late) == pytest.approx(4)


@pytest.mark.parametrize(
    "times",
    [[0, 7, 9, 30, 200], [0, 1, 2, 4, 5, 6], [*range(20), 500], [*range(20), 21, 23, 25]],
)
def test_uneven_hydrographs_just_work(read, times):
    values = np.arange(len(times))
    assert read("Q", times, values) == tw.Series(60 * np.array(times), values)


def test_what_the_table_said_survives_storage(read):
    def stored(series):
        arrays = {}
        return decode(json.loads(json.dumps(encode(series, arrays))), arrays)

    for copy in stored, lambda series: pickle.loads(pickle.dumps(series)):
        with pytest.raises(ValueError, match="totals="):
            as_rain(copy(read("rain (mm)", [0, 1], [1, 0])))
        rain = as_rain(read("value", [0, 1, 2], [1, 2, 3]))
        assert as_rain(copy(rain)) == rain
