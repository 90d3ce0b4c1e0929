"""Machines and measurements that invite a wrong answer."""

import numpy as np
import pytest
import scipy.signal

import bearing_jax as bj

FS = 20_000
TIME = np.arange(4 * FS) / FS
SIX_205 = bj.BEARINGS["6205"]


def impacts(hz, size=1.0, slip=0.003, seed=0, time=TIME):
    """Impacts that ring at 4.1 kHz, with a mean square of size squared."""
    rng = np.random.default_rng(seed)
    starts = np.cumsum(1 + slip * rng.standard_normal(int(time[-1] * hz) + 9)) / hz
    age = time - np.append(-1, starts)[np.searchsorted(starts, time)]
    ringing = np.exp(-900 * age) * np.sin(2 * np.pi * 4100 * age)
    return size * ringing / ringing.std()


def machine(rpm, harmonics=(0.5, 0.2, 0.1), seed=1, time=TIME):
    """A sound machine: its shaft's tones in unit noise."""
    tones = (a * np.sin(2 * np.pi * k * rpm / 60 * time + k) for k, a in enumerate(harmonics, 1))
    return sum(tones) + np.random.default_rng(seed).standard_normal(len(time))


def hum(hz):
    return np.sin(2 * np.pi * hz * TIME) + 0.4 * np.sin(2 * np.pi * 3 * hz * TIME)


def diagnose(signal, **known):
    return bj.diagnose(signal, **{"fs": FS, "bearing": "6205"} | known)


def test_a_2x_that_outweighs_1x_is_no_other_speed():
    signal = machine(600, (0.03, 1.5, 0.05, 0.4)) + impacts(10 * SIX_205.bpfo)
    assert diagnose(signal, rpm=600).verdict == "outer"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", ["outer", "inner", "ball"])
@pytest.mark.parametrize(("true", "typed"), [(1160, 1480), (1480, 1160), (1780, 1180), (990, 1480)])
def test_a_wrong_typed_speed_names_no_wrong_part(fault, true, typed, seed):
    made = bj.simulate(fault, rpm=true, snr_db=5, seed=seed, machine=seed)
    assert diagnose(made.signal, fs=made.fs, rpm=typed).verdict in (fault, "bearing", "unclear")


@pytest.mark.parametrize(
    ("true_order", "load_zone", "typed_order"),
    [(SIX_205.bpfi, 0.9, SIX_205.bpfo), (SIX_205.bpfo, 0, SIX_205.bpfi)],
    ids=["inner as outer", "outer as inner"],
)
def test_sidebands_expose_a_wrong_speed_that_no_shaft_tone_does(true_order, load_zone, typed_order):
    fault = impacts(25 * true_order) * (1 + load_zone * np.cos(2 * np.pi * 25 * TIME))
    signal = machine(0, ()) + fault
    assert diagnose(signal, rpm=1500).verdict in ("inner", "outer")
    wrong = diagnose(signal, rpm=1500 * true_order / typed_order)
    assert wrong.verdict in ("bearing", "unclear")
    assert "--rpm" in wrong.reason


@pytest.mark.parametrize("seed", range(8))
def test_impacts_on_whole_samples_fake_no_speed(seed):
    hz = 25 * SIX_205.bpfo * np.random.default_rng(seed).uniform(0.99, 1.01)
    train = np.diff(np.floor(TIME * hz), prepend=0)
    ringing = scipy.signal.lfilter(*scipy.signal.iirpeak(5100, 8, FS), train)
    assert diagnose(machine(0, ()) + 2 * ringing / ringing.std(), rpm=1500).verdict == "outer"


def test_unequal_elements_make_no_second_fault_of_an_outer_race():
    fault = impacts(25 * SIX_205.bpfo, size=2, slip=0.0005)
    fault *= 1 + 0.35 * np.cos(2 * np.pi * 25 * SIX_205.ftf * TIME)
    found = diagnose(machine(1500) + fault, rpm=1500)
    assert (found.verdict, found.second) == ("outer", None)


@pytest.mark.parametrize("rpm", [1122, 1248, 1783, 2328])
def test_a_very_clean_1x_gives_the_exact_speed(rpm):
    found = diagnose(machine(rpm, (500,), time=TIME[: 2 * FS]), rpm=1.01 * rpm)
    assert found.rpm == pytest.approx(rpm, rel=5e-4)


def test_a_loud_mesh_on_a_multiple_of_the_mains_is_not_taken_for_hum():
    mesh = 100 * np.sin(2 * np.pi * 1050 * TIME)
    assert diagnose(machine(1500, (0.1,)) + mesh, rpm=1500).verdict == "no_fault"


def test_a_slipping_fault_is_listed_once():
    made = bj.simulate("inner")
    assert diagnose(made.signal, fs=made.fs, rpm=1750).nearest.families == []
    found = diagnose(made.signal, fs=made.fs, rpm=1750, bearing=None)
    assert len(found.nearest.families) == 1


def test_a_two_pole_motor_is_not_taken_for_hum():
    assert diagnose(machine(2960, (40, 4, 1)), rpm=2960).verdict == "no_fault"


@pytest.mark.parametrize("fault", ["healthy", "outer", "inner", "ball"])
@pytest.mark.parametrize("rpm", [640, 910, 1430])
def test_the_speed_is_found_within_a_range(fault, rpm):
    made = bj.simulate(fault, rpm=rpm)
    found = diagnose(made.signal, fs=made.fs, rpm_range=(600, 1500))
    assert found.verdict == ("no_fault" if fault == "healthy" else fault)
    assert found.rpm == pytest.approx(rpm, rel=0.005)


def test_a_range_in_which_no_speed_shows_names_no_part():
    found = diagnose(machine(0, ()) + impacts(17 * SIX_205.bpfo), rpm_range=(600, 1500))
    assert found.verdict == "bearing"
    assert "--rpm" in found.reason


def test_a_strong_family_at_no_rate_of_the_bearing_is_never_cleared():
    line = np.sin(2 * np.pi * 0.964 * SIX_205.bsf * 25 * TIME)
    signal = machine(1500) + (1 + 0.6 * line) * machine(0, (), seed=2)
    assert diagnose(signal, rpm=1500).verdict == "unclear"


def test_a_planet_bearing_is_judged():
    orders = 8.96, 13.44, 5.4, 1.12
    signal = machine(900) + impacts(15 * orders[0])
    assert diagnose(signal, rpm=900, bearing=None, orders=orders).verdict == "outer"


@pytest.mark.parametrize(("teeth", "mesh"), [(None, 1), (None, 0), ((23, 61), 0)])
def test_a_broken_tooth_is_no_cage_fault(teeth, mesh):
    signal = machine(1500) + mesh * np.sin(2 * np.pi * 23 * 25 * TIME)
    signal += impacts(25 * 23 / 61, slip=0)
    found = diagnose(signal, rpm=1500, bearing="6203", teeth=teeth)
    assert found.verdict in ("unclear", "no_fault")


@pytest.mark.parametrize(("line", "mains"), [(100, 60), (120, 50)])
def test_a_fault_at_twice_the_other_mains_is_named(line, mains):
    rpm = 60 * line / SIX_205.bpfo
    signal = machine(rpm) + impacts(line, slip=0.001)
    assert diagnose(signal, rpm=rpm, mains=mains).verdict == "outer"
    assert diagnose(signal + hum(mains), rpm=rpm).verdict == "outer"
    assert "--mains" in diagnose(signal, rpm=rpm).reason


@pytest.mark.parametrize("harmonics", [(0.5, 0.2), ()])
def test_declared_vanes_explain_their_lines(harmonics):
    pump = machine(1470, harmonics) + impacts(5 * 24.5, slip=0)
    assert diagnose(pump, rpm=1470, bearing="6203", vanes=5).verdict == "no_fault"


def test_vanes_that_are_not_declared_are_asked_for():
    found = diagnose(machine(1470) + impacts(5 * 24.5, slip=0), rpm=1480, bearing="6203")
    assert found.verdict == "unclear"
    assert "--vanes 5" in found.reason


def test_a_fault_beside_declared_vanes_is_named():
    pump = machine(1470) + impacts(5 * 24.5, slip=0) + impacts(3.053 * 24.5, seed=3)
    assert diagnose(pump, rpm=1470, bearing="6203", vanes=5).verdict == "outer"


def test_a_longer_recording_finds_a_fainter_fault():
    made = bj.simulate("outer", seconds=96, snr_db=-14)
    short, long = (diagnose(made.signal[:n], fs=made.fs, rpm=1797) for n in (144_000, None))
    assert short.verdict != "outer"
    assert long.verdict == "outer"
    assert long.p_value < 0.01 < short.p_value


@pytest.mark.parametrize(("fault", "guess"), [("outer", "outer race"), ("inner", "inner race")])
def test_without_geometry_a_defect_is_flagged_with_a_guess(fault, guess):
    made = bj.simulate(fault)
    found = diagnose(made.signal, fs=made.fs, rpm=made.rpm, bearing=None)
    assert found.verdict == "bearing"
    assert f"{guess}, about 9 elements" in found.reason
    assert found.p_value < 0.01


def test_the_faulty_one_of_several_bearings_is_told():
    made = bj.simulate("outer", orders=bj.BEARINGS["ZA-2115"], fs=FS)
    found = diagnose(made.signal, rpm=made.rpm, bearing=["6205", "ZA-2115"])
    assert (found.verdict, found.evidence[0].bearing) == ("outer", "ZA-2115")


def test_a_fault_is_named_exactly_when_its_p_value_is_under_the_rate():
    verdicts = set()
    for snr_db in range(-19, -6, 2):
        made = bj.simulate("outer", seconds=2, snr_db=snr_db)
        for rate in (1e-4, 0.01, 0.1):
            found = diagnose(made.signal, fs=made.fs, rpm=made.rpm, false_alarm_rate=rate)
            assert (found.verdict == "outer") == (found.p_value <= rate)
            verdicts.add(found.verdict)
    assert verdicts == {"outer", "unclear", "no_fault"}


def with_zeros(signal):
    spoilt = signal + 3
    spoilt[::1024] = 0
    return spoilt


@pytest.mark.parametrize(
    "spoilt",
    [
        with_zeros(machine(3000)),
        hum(50),
        (np.random.default_rng(0).random(len(TIME)) < 0.01).astype(float),
        machine(3000)[:4000],
    ],
    ids=["dropouts", "hum alone", "a flickering bit", "ten turns"],
)
def test_a_spoilt_measurement_is_neither_cleared_nor_blamed(spoilt):
    found = diagnose(spoilt, rpm=2940)
    assert found.verdict == "unclear"
    assert found.reason in found.nearest.problems


def test_a_fault_that_the_measurement_hides_is_never_cleared():
    signal = machine(1500) + impacts(25 * SIX_205.bpfo)
    assert diagnose(np.sign(signal), rpm=1500).verdict in ("outer", "unclear")
    slow = scipy.signal.resample_poly(signal, 16, 125)
    assert diagnose(slow, fs=2560, rpm=1500).verdict in ("outer", "unclear")


def test_one_missing_sample_is_bridged_with_a_notice(caplog):
    signal = machine(1500) + impacts(25 * SIX_205.bpfo)
    signal[5000] = np.nan
    assert diagnose(signal, rpm=1500).verdict == "outer"
    assert "missing" in caplog.text


def test_zeros_in_a_sound_real_record_are_no_cage_fault(data):
    signal = scipy.signal.resample_poly(bj.read(data / "cwru/97.mat").samples, 1, 4)
    signal[::1024] = 0
    found = diagnose(signal, fs=12_000, rpm=1797)
    assert found.verdict == "unclear"
    assert "11.72 times a second" in found.reason


def wandering(depth, time=TIME):
    """The time as a shaft tells it whose speed swings by this share."""
    return time + depth * time[-1] / (2 * np.pi) * (1 - np.cos(2 * np.pi * time / time[-1]))


@pytest.mark.parametrize("known", [{"bearing": "6309"}, {"bearing": "6203"}, {"bearing": None}])
@pytest.mark.parametrize("knocks", [1, 2])
def test_a_knock_on_a_wandering_shaft_is_no_fault(knocks, known):
    turning = wandering(0.005)
    sawtooth = (knocks * 24.7 * turning) % 1 / (knocks * 24.7)
    knock = np.exp(-900 * sawtooth) * np.sin(2 * np.pi * 4100 * sawtooth)
    signal = machine(60 * 24.7, time=turning) + 1.5 * knock / knock.std()
    assert diagnose(signal, rpm=1480, **known).verdict in ("no_fault", "unclear")


def test_impacts_that_ring_into_each_other_are_named():
    made = bj.simulate("inner", rpm=9000, fs=25_600, snr_db=5)
    assert diagnose(made.signal, fs=made.fs, rpm=9000).verdict == "inner"


@pytest.mark.parametrize("slip", [0.06, 0.1])
def test_a_fault_that_slips_heavily_is_never_cleared(slip):
    signal = machine(1500) + impacts(25 * SIX_205.bpfo, size=5, slip=slip)
    assert diagnose(signal, rpm=1500).verdict in ("outer", "unclear")


def test_sharp_impacts_at_nearly_a_whole_order_are_never_cleared():
    signal = machine(1500) + impacts(25 * 4.004, size=4, slip=0)
    assert diagnose(signal, rpm=1500, bearing=None).verdict in ("bearing", "unclear")


def test_an_estimated_rate_at_a_mains_that_does_not_show_is_never_cleared():
    rpm = 60 * 100 / 3.03
    found = diagnose(machine(rpm) + impacts(100, slip=0.001), rpm=rpm, bearing="6313")
    assert found.verdict == "unclear"
    assert "--mains" in found.reason


@pytest.mark.parametrize("mains", [None, 50])
def test_a_two_pole_motors_fault_at_three_times_the_mains_is_never_cleared(mains):
    rpm = 60 * 150 / 3.04
    signal = machine(rpm) + impacts(150, slip=0.001) + np.sin(2 * np.pi * 150 * TIME)
    assert diagnose(signal, rpm=rpm, bearing="6309", mains=mains).verdict in ("outer", "unclear")


def test_sidebands_tell_an_inner_race_from_the_mains():
    shaft_hz = 100 / SIX_205.bpfi
    fault = impacts(100, slip=0.001) * (1 + 0.9 * np.cos(2 * np.pi * shaft_hz * TIME))
    assert diagnose(machine(60 * shaft_hz) + fault, rpm=60 * shaft_hz, mains=50).verdict == "inner"


def test_a_races_harmonics_in_the_spectrum_itself_are_never_cleared():
    tones = machine(1500 * SIX_205.bpfo, (1, 0.7, 0.5, 0.3), seed=4)
    found = diagnose(machine(1500) + tones, rpm=1500)
    assert found.verdict == "unclear"
    assert "harmonics of the outer-race rate" in found.reason


def test_a_neighbours_speed_that_makes_a_fault_a_whole_order_clears_nothing():
    fault_hz = 2000 / 60 * 7.092
    signal = machine(60 * fault_hz / 8, (0.5, 0.2)) + impacts(fault_hz, size=0.7, slip=0.0005)
    found = diagnose(signal, rpm_range=(1400, 2600), bearing="ZA-2115")
    assert found.verdict in ("outer", "bearing", "unclear")


def test_a_plain_fault_is_named_despite_three_per_cent_of_slip():
    signal = machine(1500) + impacts(0.97 * 25 * SIX_205.bpfo, size=1.5)
    assert diagnose(signal, rpm=1500).verdict == "outer"


@pytest.mark.parametrize("turns", [2, 3])
def test_a_knock_every_few_turns_is_the_shafts(turns):
    assert diagnose(machine(1500) + impacts(25 / turns, slip=0), rpm=1500).verdict == "no_fault"


@pytest.mark.parametrize("record", [105, 130, 156, 209, 211])
def test_half_the_true_speed_names_no_wrong_part(data, record):
    found = bj.read(data / "cwru" / f"{record}.mat")
    halved = diagnose(found.samples[:36_000], fs=found.fs, rpm=found.rpm / 2)
    assert halved.verdict in ("bearing", "unclear")


def test_a_slow_drift_through_a_long_recording_is_followed():
    time = np.arange(90 * FS) / FS
    turning = wandering(0.01, time)
    signal = machine(1500, time=turning) + impacts(25 * SIX_205.bpfo, size=0.3, time=turning)
    found = diagnose(signal, rpm=1500)
    assert (found.verdict, found.tracked_by) == ("outer", "signal")


def test_a_dead_row_of_a_batch_is_named():
    with pytest.raises(bj.InputError, match=r"signal \[1\].*constant"):
        diagnose(np.stack([machine(1500), 0 * TIME]), rpm=1500)
