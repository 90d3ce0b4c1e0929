from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from monitoring.histories import DAY, FS, RPM, alarms, follow, reading, readings

import bearing_jax as bj
from bearing_jax.core.priorities import urgency_of
from bearing_jax.core.recording import Channel, Recording


def test_indicators_are_in_mm_s_and_g():
    snapshots = 9.80665 * readings(mm_s=[3.0] * 2, seconds=1)
    levels = follow(snapshots, unit="m/s2").channels[0].indicators
    assert levels["one_x"] == pytest.approx(3, rel=0.03)
    assert levels["high_frequency"] == pytest.approx(0.05 * (5 / 6) ** 0.5, rel=0.05)
    assert levels["band_2000_4000"] == pytest.approx(0.05 * (2 / 6) ** 0.5, rel=0.05)
    assert levels["impulsiveness"] == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize("unit", ["g", None])
def test_a_rise_of_1x_is_unbalance(unit):
    found = follow(readings(mm_s=np.geomspace(1, 21, 12), seconds=1), unit=unit)
    assert (found.status, found.fault) == ("worsening", None)
    assert [finding.kind for finding in found.findings] == ["unbalance"]
    assert (found.priority, found.zone) == (("act", "D") if unit else ("plan", None))
    assert "balance" in found.action


def test_unbalance_is_named_from_its_rise_below_the_alarm_level():
    found = follow(readings(mm_s=[0.6] * 5 + [1.9] * 3, seconds=1))
    assert (found.status, found.priority, found.zone) == ("worsening", "watch", "B")
    assert found.findings[0].baseline_ratio == pytest.approx(1.9 / 0.6, rel=0.1)


@pytest.mark.parametrize("unit", ["g", None])
def test_friction_noise_is_worsening(unit):
    found = follow(readings(friction=np.geomspace(0.05, 1.3, 12)), unit=unit)
    assert found.status == "worsening"
    assert found.priority != "ok"
    assert not found.skipped


@pytest.mark.parametrize(
    ("impacts", "expected"),
    [
        ([0] * 6 + [0.45, 0, 0, 0.45, 0.45, 0], "............"),
        ([0] * 6 + [0.45] * 4, "........!!"),
        ([0] * 10 + [3, 15], "..........!!"),
        ([0] * 4 + [3] * 40, "." * 4 + "!" * 40),
        ([0] + [3] * 5, "...!!!"),
        ([3] * 8, "........"),
    ],
    ids=["blips", "small", "jump", "lasting", "from the second", "standing"],
)
def test_a_small_rise_must_last_and_a_jump_need_not(impacts, expected):
    assert alarms(follow(readings(impacts=impacts))) == expected


def test_a_level_that_fades_keeps_its_alarm_and_its_priority():
    found = follow(readings(friction=[0] * 5 + list(np.geomspace(1, 0.02, 40))))
    assert alarms(found) == "." * 5 + "!" * 40
    assert len({step.priority for step in found.steps[6:]}) == 1
    assert "no repair is known" in found.reason


def test_a_rise_into_zone_d_needs_no_second_reading():
    assert alarms(follow(readings(mm_s=[2] * 6 + [5], seconds=1))) == "......!"


@pytest.mark.parametrize("seconds", [0.16, 0.4])
def test_a_snapshot_too_short_to_diagnose_is_not_green_without_a_baseline(seconds):
    steps = follow(readings(impacts=[0] * 4, seconds=seconds)).steps
    assert [step.priority for step in steps] == ["retake"] * 3 + ["ok"]


def test_a_knock_raises_no_alarm():
    snapshots = readings(impacts=[0] * 12)
    snapshots[[5, 7, 8], 900] += 20
    assert "!" not in alarms(follow(snapshots))


@pytest.mark.parametrize("days", [30, 1 / 144])
def test_a_repair_is_seen_and_the_new_bearing_is_followed(days):
    found = follow(readings(impacts=[0] * 5 + [3] * 3 + [0] * 4 + [1] * 3), days)
    assert alarms(found)[:8] + alarms(found)[10:12] == ".....!!!.."
    assert found.steps[11].priority == "ok"
    assert found.channels[0].repairs == ["snapshot 8"]
    assert (found.status, found.channels[0].onset) == ("worsening", "snapshot 12")


def test_one_quiet_reading_is_never_green_and_the_alarm_returns():
    found = follow(readings(impacts=[0] * 5 + [15, 15, 0, 1]))
    assert [step.priority for step in found.steps[6:]] == ["act", "watch", "act"]
    assert (found.channels[0].onset, found.channels[0].repairs) == ("snapshot 5", [])


def test_a_history_that_begins_with_a_fault_gets_a_new_baseline():
    found = follow(readings(impacts=[3] * 5 + [0] * 4 + [3] * 2))
    assert (alarms(found), found.channels[0].repairs) == (".........!!", ["snapshot 5"])


def test_a_given_repair_starts_a_new_baseline():
    snapshots = readings(friction=[0] * 5 + [1] * 3 + [0.25] * 4)
    assert follow(snapshots).status == "worsening"
    found = follow(snapshots, replaced=7.5 * 30 * DAY)
    assert (found.status, found.priority, found.steps[8].repaired) == ("steady", "ok", True)
    assert follow(snapshots[:8], replaced=[7.5 * 30 * DAY]).status == "worsening"


def test_a_named_baseline_shows_a_fault_that_was_there_from_the_start():
    snapshots = readings(impacts=[3] * 3)
    assert follow(snapshots).status == "too_few"
    assert alarms(follow(snapshots, baseline=reading(99))) == "!!!"
    assert alarms(follow(readings(impacts=[3, 3, 0, 3]), baseline=2))[-1] == "!"


@pytest.mark.parametrize("unit", ["g", None])
def test_load_is_no_fault(unit):
    found = follow(readings(gain=[1] * 6 + [1.6] * 6), unit=unit)
    assert (alarms(found), found.priority) == ("." * 12, "ok")


def test_speed_is_no_fault_and_hides_none():
    def at(seed, rpm, impacts=0):
        share = rpm / RPM
        samples = reading(seed, mm_s=share, gain=share**2, rpm=rpm, impacts=impacts, seconds=0.15)
        return Recording("made", (Channel("x", samples, fs=FS, unit="g"),), rpm=rpm)

    speeds = [750] * 5 + [1500] * 4 + [1100, 750, 1500]
    sound = [at(seed, rpm) for seed, rpm in enumerate(speeds)]
    assert alarms(bj.trend([*sound, at(50, 750, impacts=3)])) == "." * 12 + "!"


def test_a_slower_day_is_no_repair():
    faulty = [0] * 5 + [1] * 7
    made = [reading(i, impacts=size, gain=1 if i < 8 else 0.25) for i, size in enumerate(faulty)]
    assert alarms(follow(np.array(made)))[7:] == "!" * 5


def test_a_dead_sensor_hides_no_alarm_and_is_never_green():
    snapshots = np.stack([readings(impacts=[0] * 9), readings(impacts=[0] * 5 + [15] * 4)], axis=1)
    snapshots[7:, 1] = 0
    assert (follow(snapshots).status, follow(snapshots).priority) == ("worsening", "act")
    snapshots[5:, 1] = 0
    assert follow(snapshots).priority == "retake"
    snapshots[:, 1] = 0  # a spare input
    assert follow(snapshots).priority == "ok"


def test_the_same_rise_is_more_urgent_when_it_is_fast():
    snapshots = readings(friction=[0] * 5 + list(np.geomspace(0.07, 0.4, 8)))
    assert [follow(snapshots, days).priority for days in (30, 0.1)] == ["plan", "act"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0, 0, 0.45, 1, 15]), st.sampled_from([1, 1, 1.6, 0])),
        min_size=5,
        max_size=20,
    ),
    st.integers(1, 19),
)
def test_yesterdays_answer_never_changes(rows, cut):
    impacts, gain = zip((0, 1), *rows, strict=True)
    snapshots = readings(impacts=impacts, gain=gain)
    earlier, later = follow(snapshots[:cut]), follow(snapshots)
    assert earlier.steps == later.steps[: len(earlier.steps)]
    for before, now in pairwise(later.steps):
        if before.status == "worsening" and not now.repaired:
            assert now.status == "worsening"
            assert urgency_of(now.priority) >= urgency_of(before.priority)


def test_a_long_history_is_diagnosed_where_it_changes():
    snapshots = readings(impacts=[0] * 80 + [0.25] * 10, seconds=0.7)
    found = follow(snapshots, bearing="6205")
    diagnosed = [index for index, step in enumerate(found.steps) if step.verdict]
    assert diagnosed[:67] == [*range(64), 80, 81, 82]
    assert (found.fault, found.channels[0].onset) == ("outer", "snapshot 80")
    assert alarms(found).endswith("!" * 8)
