"""Rises that begin at once, come and go, fade or merely step."""

import numpy as np
import pytest
from monitoring.histories import alarms, follow, readings, save

import bearing_jax as bj
from bearing_jax.monitoring.growth import fit_growth


@pytest.mark.parametrize("unit", ["g", None])
@pytest.mark.parametrize("count", [8, 12, 40])
def test_a_climb_from_the_first_snapshot_does_not_carry_the_baseline_up(count, unit):
    found = follow(readings(mm_s=np.linspace(1, 21, count)), unit=unit)
    assert found.status == "worsening"


def test_friction_that_creeps_up_is_no_change_of_load():
    assert follow(readings(friction=np.linspace(0, 0.3, 50))).status == "worsening"


def test_a_load_that_climbs_through_its_range_raises_no_alarm():
    assert "!" not in alarms(follow(readings(gain=np.geomspace(0.63, 1.6, 20))))


def test_a_steep_rise_in_every_other_snapshot_alarms_and_stays():
    found = follow(readings(friction=[0] * 8 + [0.3, 0] * 5))
    assert alarms(found) == "." * 12 + "!" * 6


def test_an_alarm_that_came_back_is_not_taken_for_repaired_again():
    found = follow(readings(friction=[0] * 8 + [0.25, 0.25, 0.25, 0] * 3))
    assert alarms(found).endswith("!" * 8)


def test_a_defect_that_fades_into_the_noise_was_not_repaired():
    sizes = [0] * 6 + [2, 2, 1.5, 1.1, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1, 0, 0, 0]
    found = follow(readings(impacts=sizes, seconds=1), bearing="6205")
    assert found.status == "worsening"
    assert not found.channels[0].repairs


@pytest.mark.parametrize("before", range(1, 6))
def test_one_step_is_no_growth(before):
    levels_db = np.where(np.arange(6) < before, 0.0, 20.0)
    assert fit_growth(np.arange(6.0), levels_db) is None


def test_a_jump_of_every_band_is_no_start_up_if_the_machine_was_loud_enough_to_be_running():
    found = follow(readings(mm_s=[0] * 8 + [40] * 3, friction=[0] * 8 + [1.5] * 3))
    assert (found.status, found.skipped) == ("worsening", {})


@pytest.mark.parametrize("form", ["%d%m%y", "%m%d%y", "%y%m%d", "%G-W%V", "KW%V_%G"])
def test_short_dates_and_weeks_run_forwards_over_a_new_year(tmp_path, form):
    days = (np.datetime64("2024-10-28") + 21 * np.arange(8)).tolist()
    names = [f"P101_{day.strftime(form)}" for day in days]
    found = bj.trend(save(tmp_path, names, readings(gain=[1] * 8)), resume=False)
    assert [step.time.date() for step in found.steps] == days


def test_a_running_number_of_six_digits_is_no_date(tmp_path):
    names = [f"rec_{100101 + count}" for count in range(6)]
    found = bj.trend(save(tmp_path, names, readings(gain=[1] * 6)), resume=False)
    assert [step.time for step in found.steps] == [None] * 6


def test_growth_on_either_side_of_a_step_is_growth():
    assert fit_growth(np.arange(6.0), np.array([0.0, 2, 4, 26, 28, 30]))


def test_the_axes_of_one_day_are_not_a_history(tmp_path):
    names = [f"2026-06-10_{axis}" for axis in "AHV"]
    found = bj.trend(save(tmp_path, names, readings(mm_s=[18, 1, 1], seconds=1)), resume=False)
    assert (len(found.channels), found.priority) == (3, "act")


def test_numbered_channels_are_not_a_history(tmp_path):
    with pytest.raises(bj.InputError, match="ambiguous"):
        bj.trend(save(tmp_path, ["ch1", "ch2", "ch3"], readings(mm_s=[18, 1, 1])), resume=False)
