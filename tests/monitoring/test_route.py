"""A plant's route, on simulated machines whose faults are known."""

import itertools
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.monitoring import sources
from bearing_jax.monitoring.plant.rounds import last_round

FS = 25_600
SEEDS = itertools.count()
MONTHS = [f"2025-{month:02}-15" for month in range(1, 13)]


def signal(outer=0.0, rpm=1480, **faults):
    """A second of a smooth machine with a 6309, and an outer-race defect of this many g."""
    orders = bj.Machine(bearing="6309").orders
    settings = {"seconds": 1, "fs": FS, "rpm": rpm, "orders": orders, "seed": next(SEEDS)}
    sound = bj.simulate("healthy", level_g=0.03, **settings, **faults).signal
    return sound + outer * bj.simulate("outer", **settings).impacts if outer else sound


def record(path, **faults):
    bj.write_signal(path, signal(**faults), fs=FS, signal_unit="g")


def history(folder, sizes, kind="outer", dates=MONTHS):
    for date, size in zip(dates, sizes, strict=False):
        record(f"{folder}/{date}.mat", **{kind: size})


def route(*rows, **options):
    """Rows are "machine,point,files" and then any of bearing, replaced and channel."""
    header = "machine,point,files,bearing,replaced,channel"
    lines = [row + "," * (5 - row.count(",")) for row in rows]
    Path("plant.csv").write_text("\n".join([header, *lines]))
    return bj.route("plant.csv", machine=bj.Machine(rpm=1480, bearing="6309"), **options)


def states(found):
    return [(one.machine, one.priority, one.change) for one in found]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(globals(), "SEEDS", itertools.count())  # whichever tests ran before


def test_the_simulated_plants_stories_are_told_most_urgent_first():
    found = bj.route(bj.write_plant("plant", points=3, months=8))
    assert states(found) == [
        ("P-101 Feed pump", "act", "worse"),
        ("F-103 Exhaust fan", "plan", "worse"),
        ("P-104 Cooling pump", "plan", "new"),
        ("C-105 Compressor", "watch", "same"),
        ("P-107 Standby pump", "retake", "not_measured"),
        ("F-102 Supply fan", "ok", "same"),
        ("P-106 Boiler pump", "ok", "repaired"),
        ("B-108 Blower", "ok", "same"),
    ]
    faults = [[(f.kind, f.point) for f in one.defects + one.findings] for one in found]
    kinds = ["outer", "unbalance", "misalignment", "lubrication"]
    assert faults == [[(kind, "motor DE")] for kind in kinds] + [[]] * 4
    assert (found.priority, found[0].points[0].status) == ("act", "worsening")
    assert found[0].points[0].trend.remaining is not None
    assert found[2].points[0].trend.remaining is None  # it jumped in the last round alone


@pytest.mark.parametrize("other_bearing", ["6309", "6205"])
def test_one_defect_heard_at_two_points_is_one_job(other_bearing):
    record("near.mat", outer=2.0)
    record("far.mat", outer=0.5, rpm=1490)
    [pump] = route(f"pump,NDE,far.mat,{other_bearing}", "pump,DE,near.mat")
    assert [(one.kind, one.point, one.also_at) for one in pump.defects] == [
        ("outer", "DE", ["NDE"])
    ]
    assert [point.heard_from for point in pump.points] == ["DE", None]
    assert pump.action.count("replace the bearing") == 1
    assert "NDE" not in pump.action


def test_two_faults_are_two_jobs_and_a_tie_blames_both_points():
    record("a.mat", outer=2.0)
    record("b.mat", outer=2.0)
    record("c.mat", unbalance=9)
    [pump] = route("pump,A,a.mat", "pump,B,b.mat", "pump,C,c.mat")
    assert [one.kind for one in pump.defects + pump.findings] == ["outer", "unbalance"]
    assert [point.heard_from for point in pump.points] == [None] * 3
    assert "replace the bearing" in pump.action
    assert "C: as soon as the machine can be stopped, clean and balance" in pump.action


@pytest.mark.parametrize(
    ("sizes", "priority", "change"),
    [
        ([9], "act", "new"),
        ([0, 9], "act", "new"),
        ([3.5, 9], "act", "worse"),
        ([9, 15], "act", "worse"),
        ([9, 9.3], "act", "same"),
        ([9, 0], "ok", "repaired"),
        ([0, 0], "ok", "same"),
    ],
)
def test_the_change_is_since_the_round_before(sizes, priority, change):
    history("fan", sizes, "unbalance")
    assert states(route("fan,DE,fan")) == [("fan", priority, change)]


def test_a_level_that_wavers_about_its_limit_is_no_repair():
    history("fan", [0.85, 0.65], "lubrication")
    [fan] = route("fan,DE,fan")
    assert [step.priority for step in fan.points[0].trend.steps] == ["watch", "ok"]
    assert fan.change == "same"


def test_several_recordings_of_one_day_are_one_round():
    dates = ["2025-01-15", "2025-02-15_0900", "2025-02-15_0905"]
    history("fan", [0, 9, 9], "unbalance", dates)
    assert route("fan,DE,fan")[0].change == "new"


def test_a_defect_in_the_last_round_alone_is_named():
    history("pump", [0, 0, 0, 2.0])
    [pump] = route("pump,DE,pump")
    assert (pump.priority, pump.points[0].verdict, pump.change) == ("act", "outer", "new")


def test_a_machine_that_was_left_out_is_not_green_and_keeps_its_alarm():
    history("measured", [0, 0, 0])
    history("sound", [0, 0])
    history("faulty", [2.0, 2.0])
    rows = [f"{name},DE,{name}" for name in ("measured", "sound", "faulty", "absent")]
    assert states(route(*rows)) == [
        ("faulty", "act", "not_measured"),
        ("sound", "retake", "not_measured"),
        ("absent", "retake", "not_measured"),
        ("measured", "ok", "same"),
    ]
    assert ("sound", "ok", "same") in states(route(*rows, since="2025-02-01"))


@pytest.mark.parametrize(
    ("name", "priority"), [("2025-03-15", "retake"), ("x", "retake"), ("2024-12-15", "ok")]
)
def test_a_bad_file_stops_nothing_and_the_newest_is_never_green(name, priority):
    history("pump", [0, 0])
    history("fan", [9, 9], "unbalance")
    Path(f"pump/{name}.mat").write_bytes(b"not a recording")
    Path("empty.mat").touch()
    found = route("pump,DE,pump", "fan,DE,fan", "mill,DE,empty.mat")
    by_name = {one.machine: one.priority for one in found}
    assert by_name == {"fan": "act", "pump": priority, "mill": "retake"}
    assert {bad.file.name for bad in found.bad_files} == {f"{name}.mat", "empty.mat"}


def test_a_photo_that_a_pattern_matches_is_no_bad_recording():
    history("pump", [0])
    Path("pump/nameplate.jpg").touch()
    assert route("pump,DE,pump/*").priority == "ok"


def test_a_dead_sensor_is_not_green():
    history("pump", [0, 0])
    for path in ("pump/2025-03-15.mat", "dead.mat"):
        bj.write_signal(path, np.zeros(FS), fs=FS, signal_unit="g")
    found = route("pump,DE,pump", "mill,DE,dead.mat")
    assert {(one.priority, one.change) for one in found} == {("retake", "not_measured")}


@pytest.mark.parametrize("turns", [4, 10])
def test_a_recording_too_short_for_the_bearing_is_not_green(turns):
    bj.write_signal("short.mat", signal()[: turns * FS * 60 // 1480], fs=FS, signal_unit="g")
    assert route("pump,DE,short.mat").priority == "retake"


def test_advice_names_the_tables_column():
    record("pump.mat")
    Path("plant.csv").write_text("machine,point,files\npump,DE,pump.mat")
    [pump] = bj.route("plant.csv")
    assert pump.priority == "retake"
    assert "the table's `rpm`" in pump.action


def test_files_in_no_known_order_hide_no_fault():
    for name, size in (("before", 0), ("monday", 2.0), ("other", 0)):
        record(f"pump/{name}.mat", outer=size)
    [pump] = route("pump,DE,pump")
    assert (pump.priority, pump.change) == ("act", "new")
    assert "ambiguous" in pump.points[0].reason
    Path("pump/monday.mat").unlink()
    assert route("pump,DE,pump").priority == "ok"
    assert route("pump,DE,pump", since="2025-01-01").priority == "retake"
    bj.write_signal("pump/dead.mat", np.zeros(FS), fs=FS, signal_unit="g")
    assert route("pump,DE,pump").priority == "retake"


@pytest.mark.parametrize("endings", [("_A", "_H", "_V"), ("_0900", "_0905", "_0910")])
@pytest.mark.parametrize("sizes", [(18, 0, 0), (0, 18, 0), (0, 0, 18)])
def test_the_gravest_recording_of_a_visit_counts(endings, sizes):
    history("fan", sizes, "unbalance", [f"2025-01-15{ending}" for ending in endings])
    assert states(route("fan,DE,fan")) == [("fan", "act", "new")]
    history("fan", sizes, "unbalance", [f"2025-02-15{ending}" for ending in endings])
    assert states(route("fan,DE,fan")) == [("fan", "act", "same")]


def test_a_few_numbered_files_may_be_channels():
    history("fan", [0, 18, 0], "unbalance", ["ch1", "ch2", "ch3"])
    assert states(route("fan,DE,fan")) == [("fan", "act", "new")]


def test_a_small_defect_that_doubles_is_worse():
    history("grows", [0.12, 0.24])
    history("stays", [0.24, 0.24])
    grows, stays = route("grows,DE,grows", "stays,DE,stays")
    assert (grows.change, stays.change) == ("worse", "same")


def test_a_sensor_that_fell_off_has_not_measured():
    history("pump", [0])
    noise = np.random.default_rng(0).normal(0, 3e-4, FS)
    bj.write_signal("pump/2025-02-15.mat", noise, fs=FS, signal_unit="g")
    for files in ("pump", "pump/2025-02-15.mat"):
        assert states(route(f"pump,DE,{files}")) == [("pump", "retake", "not_measured")]


def test_a_repair_may_be_checked_on_the_day_of_the_alarm():
    history("fan", [18, 18, 0], "unbalance", ["2025-01-15", "2025-02-15_0900", "2025-02-15_1500"])
    assert states(route("fan,DE,fan,,2025-02-15")) == [("fan", "ok", "repaired")]


def test_a_steady_history_without_a_unit_is_not_green():
    for month in MONTHS[:5]:
        bj.write_signal(f"fan/{month}.mat", signal(unbalance=18), fs=FS)
    found = route("fan,DE,fan")
    assert found.priority == "retake"
    assert "unit" in found[0].action
    bj.write_csv("list.csv", found)
    assert Path("list.csv").read_text(encoding="utf-8").count(",retake,") == 5


@pytest.mark.parametrize(("size", "priority"), [(0, "retake"), (18, "act")])
def test_a_mistyped_year_does_not_hide_the_newest_recording(size, priority):
    history("fan", [0, 0, size], "unbalance", ["2025-01-15", "2095-02-15", "2025-03-15"])
    [fan] = route("fan,DE,fan")
    assert (fan.priority, fan.change) == (priority, "not_measured")
    assert "2095-02-15.mat is dated in the future" in fan.points[0].reason


def test_last_rounds_file_under_a_new_date_is_no_measurement():
    history("pump", [0, 0])
    shutil.copy("pump/2025-02-15.mat", "pump/2025-02-15 (2).mat")
    assert route("pump,DE,pump").priority == "ok"
    shutil.copy("pump/2025-02-15.mat", "pump/2025-03-15.mat")
    [pump] = route("pump,DE,pump")
    assert (pump.priority, pump.change) == ("retake", "not_measured")
    assert "2025-03-15.mat is a copy of 2025-02-15.mat" in pump.action


def test_two_points_with_one_recording_are_named(caplog):
    record("pump.mat")
    route("pump,DE,pump.mat", "fan,DE,pump.mat")
    assert "fan, DE and pump, DE have the same last recording" in caplog.text


@pytest.mark.parametrize("files", ["pump", "pump/*"])
def test_a_link_to_a_lost_recording_is_a_bad_file(files):
    history("pump", [0, 0])
    Path("pump/2025-03-15.mat").symlink_to("gone.mat")
    found = route(f"pump,DE,{files}")
    assert (found.priority, len(found.bad_files)) == ("retake", 1)


def test_a_points_folder_may_hold_a_folder_for_each_round():
    record("pump/2025-01-15.mat")
    record("pump/2025-02/DE.mat", outer=2.0)
    assert states(route("pump,DE,pump")) == [("pump", "act", "new")]


def test_results_beside_the_recordings_are_no_bad_file():
    history("pump", [0])
    bj.write_csv("pump/list.csv", route("pump,DE,pump"))
    found = route("pump,DE,pump")
    assert (found.priority, len(found.bad_files)) == ("ok", 0)


def test_an_odd_cell_stops_nothing():
    history("pump", [0])
    found = route('pump,DE,pump,"6309,00"', f"fan,DE,{'x' * 400}")
    assert states(found) == [("fan", "retake", "not_measured"), ("pump", "ok", "new")]


def test_one_long_gap_is_no_schedule():
    monthly = [datetime(2025, month, 15) for month in range(1, 13)]
    neglected = [datetime(2024, 6, 15), datetime(2025, 5, 15)]
    yearly = [datetime(year, 5, 15) for year in range(2022, 2026)]
    latest = last_round([monthly] * 3 + [neglected, yearly], since=None)
    assert latest.has_missed(neglected)
    assert not latest.has_missed(yearly)


def test_a_folder_for_each_round_dates_its_files():
    record("28.01.2025/pump.mat")
    record("02.03.2025/pump.mat", outer=2.0)
    [pump] = route("pump,DE,*/pump.mat")
    assert (pump.priority, pump.change, pump.date) == ("act", "new", datetime(2025, 3, 2))


def test_one_points_clear_dates_settle_anothers():
    history("pump", [0, 2.0], dates=["03.01.2025", "02.02.2025"])
    history("fan", [0], dates=["28.01.2025"])
    assert states(route("pump,DE,pump", "fan,DE,fan"))[0] == ("pump", "act", "new")


def test_points_may_share_a_file_or_a_folder():
    variables = {"motor": signal(), "fan": signal(unbalance=9), "fs": FS}
    scipy.io.savemat("both.mat", variables | {"motor_unit": "g", "fan_unit": "g"})
    record("pump/P1_DE_2025-01-15.mat", outer=2.0)
    record("pump/P1_NDE_2025-01-15.mat")
    found = route("fan,motor,both.mat,,,motor", "fan,fan,both.mat,,,fan", "pump,all,pump")
    assert {point.point: point.priority for point in found.points} == {
        "motor": "ok",
        "fan": "act",
        "all (P1_DE)": "act",
        "all (P1_NDE)": "ok",
    }


@pytest.mark.parametrize(
    ("replaced", "state"), [("2025-03-01", ("retake", "repaired")), ("2095-03-01", ("act", "same"))]
)
def test_a_repair_awaits_its_check_unless_it_is_only_planned(replaced, state):
    history("near", [2.0, 2.0])
    history("far", [0.5, 0.5])
    [pump] = route(f"pump,DE,near,,{replaced}", "pump,NDE,far")
    assert (pump.priority, pump.change) == state


def test_a_rerun_reads_only_new_and_changed_files(monkeypatch):
    history("pump", [0, 0])
    route("pump,DE,pump")
    record("pump/2025-03-15.mat")
    record("pump/2025-01-15.mat")
    read = []
    recordings_of = sources.recordings_of

    def noting(file, machine):
        read.append(file.name)
        return recordings_of(file, machine)

    monkeypatch.setattr(sources, "recordings_of", noting)
    route("pump,DE,pump")
    assert sorted(read) == ["2025-01-15.mat", "2025-03-15.mat"]


@given(st.sampled_from([7, 14, 30, 91]), st.lists(st.floats(0, 0.3), min_size=2, max_size=6))
def test_only_a_point_that_skipped_a_round_is_missed(interval, places_in_round):
    def visits(place, rounds):
        return [datetime(2020, 1, 1) + timedelta(interval * (k + place)) for k in range(rounds)]

    measured = [visits(place, 5) for place in places_in_round]
    skipped = visits(min(places_in_round), 4)
    mistyped = [datetime(2092, 1, 1)]
    latest = last_round([*measured, skipped, mistyped], since=None)
    assert latest.has_missed(skipped)
    assert not any(map(latest.has_missed, measured))
