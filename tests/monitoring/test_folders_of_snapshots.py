import csv
import json
import shutil
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from monitoring.histories import FS, RPM, alarms, follow, readings, save
from typer.testing import CliRunner

import bearing_jax as bj
from bearing_jax.cli import app

FAILING = readings(impacts=[0] * 6 + [3, 15])
SOUND = readings(gain=[1.1] * 12)
DAYS = [date(2025, 1, 28) + timedelta(27 * step) for step in range(12)]
ISO = [f"P101_{day}" for day in DAYS]
MONTHS = [date(2024 + (8 + step) // 12, (8 + step) % 12 + 1, 1) for step in range(8)]


@pytest.mark.parametrize(
    ("days", "form"),
    [
        (DAYS, "P101_%d.%m.%Y"),
        (DAYS, "P101 %m-%d-%Y"),
        (DAYS, "p_%Y-%m-%d"),
        (DAYS, "%Y%m%d"),
        (DAYS, "%d %B %Y"),
        (MONTHS, "%b%Y"),
    ],
)
def test_dates_in_names_give_the_order(tmp_path, days, form):
    found = bj.trend(save(tmp_path, [day.strftime(form) for day in days[:8]], FAILING))
    assert [step.time.date() for step in found.steps] == days[:8]
    assert alarms(found) == "......!!"


@pytest.mark.parametrize("form", ["%d.%m.%Y 09:30", "%Y-%m-%d", "%m/%d/%Y"])
def test_dates_in_headers_give_the_order(tmp_path, form):
    for name, day, samples in zip("hgfedcba", DAYS, FAILING, strict=False):
        save(tmp_path, [name], [samples], header=f"Date: {day.strftime(form)}\n")
    assert [step.time.date() for step in bj.trend(tmp_path).steps] == DAYS[:8]


def test_a_date_that_every_header_shares_yields_to_the_names(tmp_path):
    save(tmp_path, ISO[:8], FAILING, header="Exported: 2026-01-05 10:00:00\n")
    assert [step.time.date() for step in bj.trend(tmp_path).steps] == DAYS[:8]


def test_an_ambiguous_order_is_refused_until_it_is_given(tmp_path):
    save(tmp_path, ["01.02.2025", "02.01.2025", "03.04.2025"], SOUND[:3])
    with pytest.raises(bj.InputError, match="--date-order"):
        bj.trend(tmp_path)
    assert bj.trend(tmp_path, date_order="dmy").steps[0].name == "02.01.2025.csv"


def test_names_without_dates_need_a_running_number(tmp_path):
    save(tmp_path, [f"run{number}" for number in range(5, 13)], FAILING)
    assert alarms(bj.trend(tmp_path)) == "......!!"
    assert alarms(bj.trend(sorted(tmp_path.iterdir()))) == "......!!"  # as a shell lists them
    save(tmp_path, ["before"], SOUND[:1])
    with pytest.raises(bj.InputError, match="ambiguous"):
        bj.trend(tmp_path)


def test_an_undated_file_is_left_out_only_if_it_could_change_nothing(tmp_path):
    save(tmp_path, [*ISO[:8], "extra"], SOUND[:9])
    assert bj.trend(tmp_path).skipped == {"extra.csv": "undated"}
    save(tmp_path, ["extra"], FAILING[-1:])
    with pytest.raises(bj.InputError, match=r"extra\.csv has no date"):
        bj.trend(tmp_path)


def test_a_change_of_unit_is_converted(tmp_path):
    save(tmp_path, ISO[:6], SOUND[:6])
    found = bj.trend(save(tmp_path, ISO[6:], 9.80665 * SOUND[6:], unit="m/s²"))
    assert (found.status, found.priority) == ("steady", "ok")
    assert np.ptp(found.channels[0].indicators["high_frequency"]) < 0.01


@pytest.mark.parametrize("marks", [DAYS[:8], range(8)], ids=["dated", "numbered"])
def test_two_points_in_one_folder_are_two_series(tmp_path, marks):
    save(tmp_path, [f"P101_DE_{mark}" for mark in marks], SOUND[:8])
    save(tmp_path, [f"P101_NDE_{mark}" for mark in marks], 4 * SOUND[4:] / 2)
    found = bj.trend(tmp_path)
    assert [(one.name, one.status, len(one.files)) for one in found.channels] == [
        ("P101_DE", "steady", 8),
        ("P101_NDE", "steady", 8),
    ]


def test_dates_may_be_in_the_folders_names(tmp_path):
    for day, samples in zip(DAYS, FAILING, strict=False):
        (folder := tmp_path / f"{day:%d.%m.%Y}").mkdir()
        save(folder, ["pump"], [samples])
    assert alarms(bj.trend(sorted(tmp_path.glob("*/*.csv")))) == "......!!"


def test_a_point_that_was_renamed_is_one_series(tmp_path):
    names = [f"{'pump' if step < 6 else 'P-101'}_{day}" for step, day in enumerate(DAYS[:8])]
    assert alarms(bj.trend(save(tmp_path, names, FAILING))) == "......!!"


@pytest.mark.parametrize("kind", ["dead", "quiet", "unreadable"])
def test_a_history_that_ends_unjudged_is_never_green(tmp_path, kind):
    save(tmp_path, ISO[:7], SOUND[:7])
    noise = np.random.default_rng(0).standard_normal(SOUND[7:].shape)
    save(tmp_path, ISO[7:], noise * (0.001 if kind == "quiet" else 0))
    if kind == "unreadable":
        for name in ISO[7:]:
            (tmp_path / f"{name}.csv").write_text("the disk was full")
    found = bj.trend(tmp_path)
    assert (found.priority, len(found.skipped)) == ("retake", 5)
    assert ISO[-1] in found.action


def test_a_snapshot_saved_three_times_counts_once(tmp_path):
    snapshots = readings(impacts=[0] * 6 + [0.45])
    save(tmp_path, ISO[:7], snapshots)
    shutil.copy(tmp_path / f"{ISO[6]}.csv", tmp_path / f"{ISO[6]} (1).csv")
    save(tmp_path, ISO[7:8], 9.80665 * snapshots[-1:], unit="m/s2")
    found = bj.trend(tmp_path)
    assert found.status == "steady"
    assert list(found.skipped.values()) == [f"a copy of {ISO[6]}.csv"] * 2


def test_a_recorder_that_repeats_itself_is_never_green():
    assert follow(SOUND[[*range(7), 6, 6, 6]]).priority == "retake"


@pytest.mark.parametrize("baseline", ["P101_2025-01-28.csv", "2025-01-28", "28.01.2025", 0])
def test_a_baseline_is_named_by_its_file_or_its_day(tmp_path, baseline):
    save(tmp_path, ISO[:2], FAILING[[0, 6]])
    assert alarms(bj.trend(tmp_path, baseline=baseline)) == ".!"


def test_a_baseline_that_cannot_be_compared_is_refused(tmp_path):
    with pytest.raises(bj.InputError, match="no unit"):
        bj.trend(save(tmp_path, ISO[:2], FAILING[:2]), fs=FS, rpm=RPM, baseline=SOUND[0])


def test_every_kind_of_input_gives_the_same_answer(tmp_path):
    files = sorted(save(tmp_path, ISO[:8], FAILING).iterdir())
    known = {"fs": FS, "rpm": RPM, "unit": "g"}
    expected = bj.trend(tmp_path)
    for found in (
        bj.trend(files[::-1]),
        bj.trend(map(bj.read, files)),
        bj.trend(FAILING[::-1, None], times=DAYS[7::-1], **known),
        bj.trend(list(FAILING), times=np.array(DAYS[:8], "datetime64[ns]"), **known),
    ):
        assert [step[1:4] for step in found.steps] == [step[1:4] for step in expected.steps]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"times": [1, 2]}, "one time for each of the 12"),
        ({"times": [np.nan] * 12}, "finite"),
        ({"times": ["soon"] * 12}, "not a date"),
        ({"replaced": "2025-01-01"}, "seconds"),
        ({"times": None, "replaced": "2025-01-01"}, "no dates"),
        ({"baseline": 12}, "no snapshot 12"),
        ({"baseline": "nowhere.csv"}, "is no file"),
        ({"date_order": "dym"}, "date_order"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(bj.InputError, match=message):
        follow(SOUND, **options)


def test_the_command_writes_the_whole_series(tmp_path):
    (folder := tmp_path / "pump").mkdir()
    save(folder, ISO[:8], FAILING)
    line = f"trend {folder} --json --csv {tmp_path}/t.csv --report {tmp_path}/t.html --fail-on plan"
    done = CliRunner().invoke(app, line)
    assert done.exit_code == 3
    printed = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (printed["priority"], printed["snapshots"], len(printed["steps"])) == ("act", 8, 8)
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [datetime.fromisoformat(row["date"]).date() for row in rows] == DAYS[:8]
    velocities = printed["channels"][0]["indicators"]["velocity"]
    assert [float(row["velocity_mm_s"]) for row in rows] == pytest.approx(velocities, rel=1e-5)
    assert "Waterfall" in (tmp_path / "t.html").read_text(encoding="utf-8")
    repaired = CliRunner().invoke(app, f"trend {folder} --json --replaced {DAYS[6]}")
    assert json.loads(repaired.stdout)["channels"][0]["repairs"] == [f"{ISO[6]}.csv"]
