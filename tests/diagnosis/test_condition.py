"""Levels, findings and priorities, on signals made here from sines and noise."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.core.priorities import urgency_of
from bearing_jax.diagnosis.condition.readings import Readings

FS = 12_800
RPM = 1480
MM_S2_IN_G = 9806.65


def vibration(orders, *, rpm=RPM, hz=None, g=None, noise=0.02, seconds=2, as_velocity=False):
    """Noise, and sines of these mm/s RMS by order and by Hz, and of these g RMS by order."""
    rng = np.random.default_rng(0)
    times = np.arange(round(seconds * FS)) / FS
    in_mm_s = {order * rpm / 60: size for order, size in orders.items()} | (hz or {})
    sizes = {
        rate: size if as_velocity else size * 2 * np.pi * rate / MM_S2_IN_G
        for rate, size in in_mm_s.items()
    }
    sizes |= {order * rpm / 60: size for order, size in (g or {}).items()}
    signal = noise * rng.standard_normal(len(times))
    for rate, size in sizes.items():
        signal += size * 2**0.5 * np.sin(2 * np.pi * (rate * times + rng.random()))
    return signal


def impacts(peak_g, order=3.585):
    train = np.zeros(2 * FS)
    train[np.arange(0, 2 * FS, FS * 60 / RPM / order).astype(int)] = 1
    times = np.arange(100) / FS
    rung = np.convolve(train, np.exp(-900 * times) * np.sin(2 * np.pi * 3500 * times))[: 2 * FS]
    return peak_g * rung / np.abs(rung).max()


def diagnose(signal, **known):
    return bj.diagnose(signal, **{"fs": FS, "rpm": RPM, "unit": "g", "power_kw": 55} | known)


def kinds_in(found):
    return [finding.kind for finding in found.findings]


LOOSE = {order: 4 / order**0.5 for order in range(1, 13)}
MODULATED_MESH = {35: 0.2, 36: 0.4, 37: 1.0, 38: 0.4, 39: 0.2}


@pytest.mark.parametrize(
    ("signal", "priority", "kinds"),
    [
        (vibration({1: 1}), "ok", []),
        (vibration({1: 18}), "act", ["unbalance"]),
        (vibration({1: 3.5, 2: 0.5}), "plan", ["unbalance"]),
        (vibration({1: 1, 2: 9}), "act", ["misalignment"]),
        (vibration(LOOSE), "act", ["looseness"]),
        (vibration({1: 1}, noise=2), "act", ["lubrication"]),
        (vibration({1: 1}, hz={100: 5}), "act", ["electrical"]),
        (vibration({1: 1}, g=MODULATED_MESH), "watch", ["gear"]),
        (vibration({1: 1}, g={37: 0.6, 74: 0.9}), "ok", []),
    ],
)
@pytest.mark.parametrize("typed", [{"bearing": "6309"}, {"rpm": 1440}])
def test_a_55_kw_machine(signal, priority, kinds, typed):
    found = diagnose(signal, **typed)
    assert (found.priority, kinds_in(found)) == (priority, kinds)
    for finding in found.findings:
        assert finding.summary.startswith("consistent with")
        assert finding.peaks


@pytest.mark.parametrize(("peak_g", "priority"), [(0.5, "watch"), (6, "plan"), (25, "act")])
def test_a_defects_priority_follows_its_size(peak_g, priority):
    found = diagnose(vibration({1: 1}) + impacts(peak_g), bearing="6205")
    assert (found.verdict, found.priority, found.findings) == ("outer", priority, [])
    assert found.peak_g == pytest.approx(peak_g, rel=0.05, abs=0.1)
    assert "outer-race" in found.action


@given(
    rpm=st.sampled_from([300, RPM]),
    order=st.floats(1, 15),
    mm_s=st.floats(2.95, 100),
)
def test_a_line_reads_true_and_is_never_ok_above_the_alarm(rpm, order, mm_s):
    found = diagnose(vibration({order: mm_s}, rpm=rpm, noise=0.002), rpm=rpm)
    assert found.velocity_mm_s == pytest.approx(mm_s, rel=0.04)
    assert (found.zone, found.priority) in (("C", "plan"), ("D", "act"))


@pytest.mark.parametrize(
    ("gain", "known"),
    [
        (9.80665, {"unit": "m/s²"}),
        (1000, {"unit": "mg"}),
        (0.1, {"unit": None, "sensitivity": "100mV/g"}),
        (0.1, {"unit": "V", "sensitivity": "10.197 mV/(m/s2)"}),
        (500, {"unit": "mV", "sensitivity": 500}),
    ],
)
def test_every_unit_gives_the_same_levels(gain, known):
    signal = vibration({1: 6}, g={60: 0.5}, noise=0.001)
    found = diagnose(gain * (signal + 120), **known)  # with a sensor's bias
    assert found.velocity_mm_s == pytest.approx(6, rel=0.01)
    assert found.high_frequency_g == pytest.approx(0.5, rel=0.01)
    assert found.peak_g == pytest.approx(np.abs(signal).max(), rel=0.01)


@pytest.mark.parametrize(("unit", "gain"), [("mm/s", 1), ("in/s", 1 / 25.4)])
def test_a_velocity_sensor(unit, gain):
    found = diagnose(gain * vibration({1: 1, 2: 9}, as_velocity=True, noise=0.2), unit=unit)
    assert found.velocity_mm_s == pytest.approx(np.hypot(1, 9), rel=0.01)
    assert (kinds_in(found), found.peak_g) == (["misalignment"], None)


def test_without_a_unit_nothing_is_cleared():
    found = diagnose(vibration({1: 18}), unit=None)
    assert (found.priority, found.zone, found.velocity_mm_s) == ("retake", None, None)
    assert "unit" in found.action
    assert "--sensitivity" in found.missing[0]


def test_the_worst_axis_decides():
    axes = {"x": vibration({1: 1.2}), "y": vibration({1: 11}), "z": np.zeros(2 * FS)}
    found = diagnose(axes)
    assert (found.velocity_channel, found.zone, found.findings[0].channel) == ("y", "D", "y")
    assert found.velocity_mm_s == pytest.approx(11, rel=0.01)
    assert [channel.zone for channel in found.channels] == ["A", "D", None]
    assert found.missing[0].startswith("z is not judged")


def test_a_slow_fan_is_measured_from_2_hz():
    found = diagnose(vibration({1: 6}, rpm=300, noise=0.005, seconds=4), rpm=300)
    assert (found.velocity_band_hz, kinds_in(found)) == ((2, 1000), ["unbalance"])
    assert found.velocity_mm_s == pytest.approx(6, rel=0.02)


def test_shaking_at_the_start_of_a_long_recording_counts():
    signal = vibration({1: 1}, seconds=10)
    signal[: 2 * FS] = vibration({1: 17})
    assert diagnose(signal).priority == "act"


def test_a_slow_shaft_under_the_band_is_not_ok():
    found = diagnose(vibration({1: 1, 0.2: 6}, noise=0.005))
    assert (found.zone, found.priority) == ("A", "watch")
    assert "0.2X" in found.action


@pytest.mark.parametrize(
    ("rpm", "orders", "hz", "kind"),
    [
        (2970, {1: 1}, {100: 5}, "electrical"),
        (2970, {1: 1, 2: 5}, {}, "misalignment"),
        (1500, {1: 1}, {100: 5}, "electrical"),
    ],
)
def test_twice_the_line_frequency_is_told_from_the_harmonics(rpm, orders, hz, kind):
    assert kinds_in(diagnose(vibration(orders, rpm=rpm, hz=hz), rpm=rpm)) == [kind]


def test_a_cracked_rotor_bar():
    pole_pass_hz = 4 * (25 - RPM / 60)
    sidebands = {RPM / 60 + side * pole_pass_hz: 0.5 for side in (-1, 1)}
    found = diagnose(vibration({1: 1.5}, hz=sidebands, seconds=6))
    assert "pole-pass" in found.findings[0].evidence


def test_vane_pass_is_no_finding():
    found = diagnose(vibration({1: 1, 4: 6}, rpm=1500), rpm=1500, vanes=4)
    assert (found.priority, found.findings) == ("act", [])
    assert "vane-pass" in found.action


def test_a_fault_of_the_driven_gear():
    mesh = {23: 0.5} | {23 + step * 23 / 61: 0.2 for step in (-2, -1, 1, 2)}
    [finding] = diagnose(vibration({1: 1}, g=mesh), teeth=(23, 61)).findings
    assert (finding.kind, "other gear" in finding.evidence) == ("gear", True)


def test_a_bad_measurement_is_retaken_but_hides_nothing():
    knocked = vibration({1: 1})
    knocked[9000] = 20
    settling = vibration({1: 1}, rpm=500) + 3 * np.exp(-3 * np.arange(2 * FS) / FS)
    assert diagnose(knocked).priority == "retake"
    assert diagnose(settling, rpm=500).priority == "retake"
    assert diagnose(vibration({1: 1}, seconds=0.3)).priority == "retake"
    assert diagnose(vibration({1: 18}, seconds=0.3)).priority == "act"


@pytest.mark.parametrize(
    ("known", "zone"),
    [
        ({}, "D"),
        ({"foundation": "flexible"}, "C"),
        ({"power_kw": 400}, "C"),
        ({"power_kw": 400, "foundation": "Flexible"}, "B"),
        ({"velocity_limits": (6, 8, 10)}, "A"),
    ],
)
def test_the_zones_follow_the_machine(known, zone):
    assert diagnose(vibration({1: 5}), **known).zone == zone


def test_your_own_limits_of_acceleration():
    signal = vibration({1: 1}, noise=0.1)
    assert diagnose(signal).priority == "ok"
    assert kinds_in(diagnose(signal, high_frequency_limits=(0.05, 0.2))) == ["lubrication"]
    assert diagnose(signal, peak_limits=(0.1, 0.15)).priority == "act"


@pytest.mark.parametrize(
    "known",
    [
        {"velocity_limits": (3, 2, 5)},
        {"peak_limits": (1,)},
        {"foundation": "soft"},
        {"power_kw": -1},
        {"unit": None, "sensitivity": "100 g"},
        {"sensitivity": "100mV/g"},
    ],
)
def test_bad_settings_are_refused(known):
    with pytest.raises(bj.InputError):
        diagnose(vibration({1: 1}), **known)


@pytest.mark.parametrize("unit", ["g", None])
def test_a_baseline_shows_growth_at_any_level(unit):
    before = vibration({1: 0.4}, noise=0.01)
    assert diagnose(1.6 * before, baseline=before, unit=unit).priority == "ok"
    found = diagnose(vibration({1: 2}, noise=0.01), baseline=before, unit=unit)
    assert (found.priority, kinds_in(found)) == ("watch", ["unbalance"])
    assert found.findings[0].baseline_ratio == pytest.approx(5, rel=0.05)


def test_a_baseline_at_another_speed_is_not_used():
    before = diagnose(vibration({1: 0.4}, rpm=900), rpm=900)
    found = diagnose(vibration({1: 2}), baseline=before)
    assert (found.findings, "was taken at" in found.missing[0]) == ([], True)


TIMES = np.arange(2 * FS) / FS


@pytest.mark.parametrize(("start", "end"), [(0, 0.6), (0.7, 1.3), (1.4, 2)])
def test_every_moment_counts_alike_in_the_velocity(start, end):
    is_shaking = (start <= TIMES) & (end > TIMES)
    found = diagnose(vibration({1: 1}) + is_shaking * vibration({4: 12}, noise=0))
    assert found.velocity_mm_s == pytest.approx(np.hypot(1, 12 * 0.3**0.5), rel=0.1)
    assert found.priority == "act"


@pytest.mark.parametrize("when", [1, 1.85])
def test_one_jolt_neither_stops_a_machine_nor_clears_it(when):
    since = (TIMES - when).clip(min=0)
    jolt = 2 * np.exp(-30 * since) * np.sin(2 * np.pi * 60 * since)
    found = diagnose(vibration({1: 1}) + jolt)
    assert (found.priority, "jolt" in found.action) == ("retake", True)
    assert diagnose(vibration({1: 6}) + jolt).priority == "act"


def test_a_drift_is_no_impact():
    signal = vibration({1: 0.8}, rpm=500, noise=0.005) + 6 * np.exp(-TIMES / 3)
    assert diagnose(signal, rpm=500, peak_limits=(1, 3)).priority == "retake"


def test_a_silent_sensor_clears_nothing():
    sound, silent = vibration({1: 1}), vibration({}, noise=1e-4)
    assert diagnose(silent).priority == "retake"
    assert diagnose(silent, unit=None, baseline=sound).priority == "retake"
    for dead in (silent, 0 * silent):
        assert "in acc_y" in diagnose({"acc_x": sound, "acc_y": dead}).action
        assert diagnose({"pump": sound, "spare": dead}).priority == "ok"


def test_an_axis_without_a_unit_is_not_cleared(tmp_path):
    path = tmp_path / "mixed.csv"
    columns = np.c_[vibration({1: 1}), 0.1 * vibration({1: 15})]
    np.savetxt(path, columns, delimiter=",", header="x [g],y [V]", comments="")
    assert diagnose(path, unit=None).priority == "retake"
    assert diagnose(path, unit=None, sensitivity="100mV/g").priority == "act"


def test_the_action_says_when_a_recording_may_hide_more():
    found = diagnose((vibration({1: 1}) + impacts(25)).clip(-2, 2), bearing="6205")
    assert found.action.startswith("Measure again now")


def test_the_action_puts_the_most_urgent_work_first():
    action = diagnose(vibration({1: 10}) + impacts(1), bearing="6205").action
    assert action.index("balance") < action.index("bearing")


@pytest.mark.parametrize(
    ("orders", "known", "kinds"),
    [
        (dict.fromkeys(range(1, 6), 2), {}, ["looseness"]),
        ({1: 3, 1 / 3: 1.5, 2 / 3: 1.5, 2: 1}, {}, ["looseness"]),
        ({0.5: 2, 1: 4, 2: 1.8, 3: 1.5}, {}, ["looseness"]),
        ({order: 5 / order for order in range(1, 7)}, {"vanes": 5}, ["looseness"]),
        ({1: 2, 2: 5, 3: 3, 4: 2, 5: 1}, {}, ["misalignment"]),
        ({1: 1, 23: 2, 22.66: 0.7, 23.34: 0.7}, {}, ["gear"]),
        ({1: 1, 23: 2, 22.66: 0.7, 23.34: 0.7}, {"teeth": 23}, ["gear"]),
        ({1: 1, 44: 1, 41.96: 0.5, 46.04: 0.5}, {}, []),  # a sound motor's rotor bars
        ({1: 1, 44: 1, 42: 0.5, 46: 0.5}, {}, []),
    ],
)
def test_less_usual_patterns(orders, known, kinds):
    assert kinds_in(diagnose(vibration(orders), **known)) == kinds


@pytest.mark.parametrize(("sidebands", "kinds"), [(0.1, []), (0.7, ["gear"])])
def test_a_declared_mesh_is_found_where_1x_is_misplaced(sidebands, kinds):
    orders = {1.008: 1, 40: sidebands, 41: 1.5, 42: sidebands}
    assert kinds_in(diagnose(vibration(orders), teeth=41)) == kinds


@pytest.mark.parametrize(("name", "kind"), [("1A", "misalignment"), ("extra", "unbalance")])
def test_an_axial_sensor_is_known_by_its_name(name, kind):
    assert kinds_in(diagnose({"1H": vibration({1: 1}), name: vibration({1: 7})})) == [kind]


def test_a_rougher_axis_hides_no_growth_in_another():
    before = {"x": vibration({1: 1.5}), "y": vibration({1: 0.3})}
    found = diagnose(before | {"y": vibration({1: 2})}, baseline=before)
    assert (found.priority, found.action.endswith("growth in y.")) == ("watch", True)


def test_a_batch():
    batch = diagnose(np.stack([vibration({1: mm_s}) for mm_s in (1, 3.5, 18)]))
    assert (batch.priority.tolist(), batch.zone.tolist()) == (["ok", "plan", "act"], list("ACD"))
    np.testing.assert_allclose(batch.velocity_mm_s, [1, 3.5, 18], rtol=0.03)


def test_readings_and_findings_survive_json():
    found = diagnose(vibration({1: 18, 0.2: 3}, g=MODULATED_MESH))
    for kind, one in ((Readings, found.readings["signal"]), (bj.Finding, found.findings[0])):
        assert kind.from_fields(json.loads(json.dumps(one.as_fields()))) == one


@pytest.mark.parametrize(
    "kind", ["unbalance", "misalignment", "looseness", "lubrication", "gear", "electrical"]
)
def test_the_simulator_makes_each_finding(kind):
    found = diagnose(bj.simulate(kind, rpm=RPM, fs=FS, seconds=2).signal)
    assert kinds_in(found) == [kind]
    assert urgency_of(found.priority) >= urgency_of("watch")


@pytest.mark.parametrize("kind", ["misalignment", "looseness"])
def test_orders_are_read_through_a_run_up(kind):
    made = bj.simulate(kind, rpm=(1200, 1800), fs=FS, seconds=2)
    assert kinds_in(diagnose(made.signal, rpm=None, tach=made.tach)) == [kind]


def test_adis_unbalance_against_its_baseline(data):
    with (data / "adi" / "manifest.csv").open() as manifest:
        rows = list(csv.DictReader(manifest))
    sound = {
        rpm: bj.diagnose(data / "adi" / f"{rpm:04}_GoB_GS_BaLo_WA_00lb.npz", rpm=rpm)
        for rpm in {int(row["rpm"]) for row in rows}
    }
    for row in rows:
        rpm = int(row["rpm"])
        found = bj.diagnose(data / "adi" / row["file"], rpm=rpm, baseline=sound[rpm])
        assert ("unbalance" in kinds_in(found)) == (row["rotor"] == "unbalance"), row["file"]
        assert row["rotor"] or not found.findings, row["file"]
