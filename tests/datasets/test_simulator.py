import numpy as np
import pytest
import scipy.signal

import bearing_jax as bj

SHAFT_HZ = 1797 / 60


def envelope_line(signal, order):
    """The envelope spectrum's height at this order over its median nearby."""
    freq, power = scipy.signal.periodogram(np.abs(scipy.signal.hilbert(signal)), 12_000, "hann")
    distance = np.abs(freq / SHAFT_HZ - order)
    return power[distance < 0.02].max() / np.median(power[distance < 0.5])


@pytest.mark.parametrize(
    ("fault", "present", "absent"),
    [
        ("outer", [3.585, 7.17], [5.415, 3.585 + 1]),
        ("inner", [5.415, 5.415 - 1, 5.415 + 1], [3.585]),
        ("ball", [4.714, 4.714 - 0.398, 4.714 + 0.398], [5.415]),
        ("cage", [0.398, 0.796], []),
        ("outer+inner", [3.585, 5.415], [4.714]),
    ],
)
def test_each_fault_shows_its_own_lines_and_sidebands(fault, present, absent):
    impacts = bj.simulate(fault).impacts
    weakest = min(envelope_line(impacts, order) for order in present)
    assert weakest > 50
    assert all(envelope_line(impacts, order) < weakest / 5 for order in absent)


def test_slip_smears_the_higher_harmonics():
    rigid, slipping = (envelope_line(bj.simulate(slip=s).impacts, 5 * 3.585) for s in (0, 0.02))
    assert rigid > 30 * slipping


def test_the_noise_has_the_stated_power_and_follows_the_seed():
    made = bj.simulate(snr_db=-6, seed=4)
    assert np.var(made.signal - made.clean) / made.impacts.var() == pytest.approx(10**0.6, rel=0.01)
    assert np.array_equal(made.signal, bj.simulate(snr_db=-6, seed=4).signal)
    assert not bj.simulate("healthy").impacts.any()


@pytest.mark.parametrize(
    "settings", [{"fault": "rust"}, {"fault": "healthy+ball"}, {"fs": 100}, {"seconds": 1e9}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(bj.InputError):
        bj.simulate(**settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rpm", [1e-14, (1e-14, 1797), (1797, 1e-14)])
def test_a_shaft_that_barely_turns_gives_a_sound_result(rpm):
    made = bj.simulate(rpm=rpm)
    assert np.isfinite(made.signal).all()
    assert made.impacts.any() == (made.rpm > 1)


def test_a_rig_and_a_history_pass_every_setting_on(tmp_path, monkeypatch):
    settings = {"seconds": 0.1, "fs": 8000, "orders": (3, 5, 2, 0.4)}
    settings |= {"snr_db": 3, "slip": 0.02, "machine": 1}
    calls = []

    def simulate(fault, **given):
        calls.append({name: given[name] for name in settings})
        return bj.simulate(fault, **given)

    monkeypatch.setattr("bearing_jax.datasets.simulation.rig.simulate", simulate)
    bj.simulate_rig(["outer"], bearings=1, **settings)
    bj.write_history(tmp_path, days=1, **settings)
    assert calls == [settings] * 3


def test_a_rig_reads_back_and_replaces_nothing(tmp_path, rig):
    manifest = bj.write_rig(tmp_path, rig)
    facts = [
        [(e.digest, e.label, e.bearing_id, e.fs, e.rpm) for e in side]
        for side in (rig, bj.load_dataset(manifest))
    ]
    assert facts[0] == facts[1]
    with pytest.raises(bj.FileError, match="will not replace"):
        bj.write_rig(tmp_path, rig)


@pytest.mark.parametrize("kind", ["unbalance", "misalignment", "looseness", "electrical"])
def test_a_faults_size_is_its_velocity(kind):
    plain = bj.simulate("outer", level_g=0.1, rpm=1800)
    added = bj.simulate("outer", level_g=0.1, rpm=1800, **{kind: 7}).signal - plain.signal
    mm_s = np.cumsum(added) * 9806.65 / plain.fs
    assert mm_s.std() == pytest.approx(7, rel=0.01)


def test_a_rig_takes_only_bearing_faults():
    with pytest.raises(bj.InputError, match="unbalance"):
        bj.simulate_rig(["healthy", "unbalance"])
