import numpy as np
import pytest
import scipy.io
import scipy.signal
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import bearing_jax as bj

FS, FAULTS = 12_000, ("outer", "inner", "ball", "cage")
TIME = np.arange(4 * FS) / FS
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


def diagnose(signal, **changes):
    return bj.diagnose(signal, **{"fs": FS, "rpm": 1797, "bearing": "6205"} | changes)


def impacts(hz):
    """Exactly periodic, and made without the simulator."""
    train = np.diff(np.floor(TIME * hz), prepend=0)
    return 40 * scipy.signal.lfilter(*scipy.signal.iirpeak(3100, 8, FS), train)


@settings(max_examples=8, phases=[Phase.generate])
@given(st.sampled_from(FAULTS), st.integers(0, 999), st.floats(-0.04, 0.04), st.integers(-6, 6))
def test_each_fault_is_named_at_any_scale_and_typed_speed(fault, seed, error, power):
    made = bj.simulate(fault, seed=seed, machine=seed, snr_db=3)
    found = diagnose(10.0**power * (made.signal + 100), rpm=1797 * (1 + error))
    assert (found.verdict, found.second) == (fault, None)
    assert found.rpm == pytest.approx(1797, rel=2e-3)


def test_the_evidence_can_be_checked():
    found = diagnose(NOISE + impacts(3.585 * 29.95))
    evidence = found.evidence[0]
    assert (found.verdict, found.rpm_source, evidence.fault) == ("outer", "given", "outer")
    assert evidence.found_hz == pytest.approx(evidence.expected_hz, abs=0.1)
    assert evidence.band_hz[0] < 3100 < evidence.band_hz[1]
    assert [line.harmonic for line in evidence.lines][:4] == [1, 2, 3, 4]


def test_a_second_fault_is_named():
    found = diagnose(bj.simulate("outer+inner", snr_db=3).signal)
    assert {found.verdict, found.second} == {"outer", "inner"}


WITHOUT_A_FAULT = {
    "noise": NOISE,
    "hum": sum(np.sin(2 * np.pi * 50 * k * TIME) / k for k in range(1, 40, 2)),
    "plain hum": sum(np.sin(2 * np.pi * 50 * k * TIME) / k for k in (1, 3, 5)),
    "sine": 1 + np.sin(2 * np.pi * 100 * TIME),
    "buzz": NOISE * (1 + 3 * np.sin(2 * np.pi * 50 * TIME) ** 20),
    "rub": NOISE + impacts(29.95),
    "looseness": NOISE + impacts(29.95 / 2),
    "ball passage": NOISE * (1 + 0.08 * np.sin(2 * np.pi * 107.4 * TIME)),
}


@pytest.mark.parametrize("name", WITHOUT_A_FAULT)
def test_a_sound_bearing_is_cleared(name):
    # Hum alone is no machine, so it is heard over one.
    assert diagnose(WITHOUT_A_FAULT[name] + NOISE[::-1] / 2).verdict == "no_fault"


@pytest.mark.parametrize("name", WITHOUT_A_FAULT)
def test_no_fault_is_named_with_bpfo_on_100_hz(name):
    assert diagnose(WITHOUT_A_FAULT[name], rpm=1674).verdict in ("no_fault", "unclear")


@pytest.mark.parametrize("rpm", [1797, 1674])
def test_one_knock_is_no_alarm(rpm):
    knock = 100 * (np.arange(len(TIME)) == 9000)
    assert diagnose(NOISE + knock, rpm=rpm).verdict in ("no_fault", "unclear")


def test_varied_healthy_machines_raise_no_alarm():
    machines = (bj.random_machine(seed) for seed in range(20_000, 20_012))
    found = [bj.diagnose(m.signal, fs=m.fs, rpm=m.nameplate_rpm, orders=m.orders) for m in machines]
    verdicts = [one.verdict for one in found]
    assert not set(verdicts) & set(FAULTS)
    assert verdicts.count("no_fault") >= 5  # always answering "unclear" raises no alarm either


@pytest.mark.parametrize("bearing", ["6205", None])
def test_other_families_are_listed(bearing):
    found = diagnose(NOISE + impacts(4.2 * 29.95), bearing=bearing)
    assert found.verdict == ("unclear" if bearing else "bearing")
    assert found.nearest.families[0].order == pytest.approx(4.2, abs=0.005)


@pytest.mark.parametrize(("fault", "rpm"), [("inner", 1565), ("outer", 2714)])
def test_a_speed_far_off_does_not_turn_one_fault_into_another(fault, rpm):
    found = diagnose(bj.simulate(fault, rpm=rpm, snr_db=10).signal)
    assert found.verdict == "unclear"
    assert f"turn at {rpm // 100}" in found.reason


def test_the_nearer_sensor_is_named_and_a_dead_one_stops_nothing():
    made = bj.simulate("outer")
    sensors = {"dead": 0 * NOISE, "far": 0.3 * made.impacts + 0.05 * NOISE, "near": made.signal}
    found = diagnose(sensors)
    assert [channel.verdict for channel in found.channels] == ["unclear", "outer", "outer"]
    assert found.channel == "near"


def test_each_row_of_a_batch_equals_its_own_run():
    rows = np.stack([1e6 * bj.simulate("inner").signal, NOISE])
    together = diagnose(rows)
    assert together.verdict.tolist() == ["inner", "no_fault"]
    assert together.scores["inner"][0] == diagnose(rows[0]).scores["inner"]


def test_a_batch_is_indexed_like_its_arrays_and_loops_over_every_diagnosis():
    inner = bj.simulate("inner").signal
    batch = diagnose(np.array([[inner, NOISE], [NOISE, NOISE]]), unit="g")
    for name in {*bj.Diagnosis._fields, "nearest"} - {"scores", "orders"}:
        assert getattr(batch, name).shape == (2, 2)
        assert getattr(batch, name)[0, 1] == getattr(batch[0, 1], name)
    assert batch.rpm.dtype == batch.scores["inner"].dtype == float
    assert len(batch) == 4
    assert [one.verdict for one in batch] == ["inner", "no_fault", "no_fault", "no_fault"]
    assert batch[0].verdict.tolist() == ["inner", "no_fault"]
    assert batch[batch.verdict == "inner"].shape == (1,)
    assert batch[batch.verdict == "cage"].scores["cage"].shape == (0,)


def test_keywords_change_a_machine_for_one_call():
    signal = bj.simulate("inner").signal
    machine = bj.Machine(fs=FS, rpm=1797, bearing="MFPT")
    assert bj.diagnose(signal, machine=machine, bearing="6205").scores == diagnose(signal).scores
    assert bj.diagnose(signal, machine=machine).orders == bj.BEARINGS["MFPT"]


@pytest.mark.parametrize("fault", ["healthy", *FAULTS])
@pytest.mark.parametrize("source", ["tachometer", "speed profile", "signal"])
def test_a_run_up_gives_the_steady_verdict(fault, source):
    made = bj.simulate(fault, rpm=(1200, 2400), snr_db=3)
    speed = {
        "tachometer": {"tach": made.tach},
        "speed profile": {"rpm": [1200, 2400]},
        "signal": {},
    }
    found = diagnose(made.signal, **speed[source])
    assert (found.verdict, found.tracked_by) == (fault.replace("healthy", "no_fault"), source)
    assert found.rpm == pytest.approx(1800, rel=0.01)


def test_a_files_tachometer_is_found_by_its_name(tmp_path):
    made = bj.simulate("outer", rpm=(1200, 2400))
    scipy.io.savemat(tmp_path / "a.mat", {"Tacho": made.tach, "pump": made.signal, "fs": FS})
    found = bj.diagnose(tmp_path / "a.mat", bearing="6205", unit="g")
    assert (found.verdict, found.rpm_source, len(found.channels)) == ("outer", "tachometer", 1)
    with pytest.raises(bj.InputError, match="pulses-per-turn"):
        bj.diagnose(tmp_path / "a.mat", rpm=600, tach="Tacho")


def test_a_tables_columns_are_told_apart(tmp_path):
    made = bj.simulate("outer", rpm=(1200, 2400))
    columns = [TIME, NOISE, made.signal, np.linspace(1200, 2400, len(TIME)), 80 + NOISE / 100]
    header = "time,motor_side,load_side,Speed (rpm),load"
    np.savetxt(tmp_path / "a.csv", np.transpose(columns), "%.8g", ",", header=header, comments="")
    found = bj.diagnose(tmp_path / "a.csv", bearing="6205")
    assert (found.verdict, found.channel, found.tracked_by) == (
        "outer",
        "load_side",
        "speed profile",
    )
    assert len(found.channels) == 2


def test_a_channel_with_a_gap_leaves_the_verdict_open(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"a": np.where(TIME < 3, NOISE, np.nan), "b": NOISE})
    found = diagnose(tmp_path / "a.mat")
    assert (found.verdict, found.channel) == ("unclear", "a")
    assert "missing" in found.reason


@pytest.mark.parametrize("fault", ["outer", "inner"])
def test_a_6203s_lines_are_not_taken_for_the_shafts(fault):
    made = bj.simulate(fault, orders=bj.BEARINGS["6203"], slip=0.001, seconds=2)
    assert diagnose(made.impacts + NOISE[: 2 * FS] / 2, bearing="6203").verdict == fault


def test_too_little_is_unclear():
    assert "only 3.7 turns" in diagnose(NOISE[:1500]).reason
    assert "sample at" in diagnose(NOISE[:4000], fs=500).reason


@pytest.mark.parametrize(
    ("signal", "changes", "message"),
    [
        (NOISE, {"fs": None}, "--fs"),
        (NOISE, {"rpm": None}, "--rpm"),
        (NOISE, {"rpm": -1}, "rpm must be"),
        (NOISE, {"unit": "furlongs"}, "unit must be"),
        (NOISE, {"tach": NOISE[::2]}, "48000 samples"),
        (0 * NOISE, {}, "constant"),
        (NOISE[:100], {}, "256 samples"),
        (NOISE[:, None], {}, "transpose"),
        (NOISE * np.nan, {}, "missing|nan"),
    ],
)
def test_bad_input_is_refused(signal, changes, message):
    with pytest.raises(bj.InputError, match=message):
        diagnose(signal, **changes)
