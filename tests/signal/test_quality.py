import numpy as np
import pytest
import scipy.signal

import bearing_jax as bj
from bearing_jax.core.recording import Channel
from bearing_jax.io.inputs import as_recording, as_signal_with_gaps
from bearing_jax.signal.quality import check_quality

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FS = 12_000
SECONDS = np.arange(48_000) / FS
NOISE = np.random.default_rng(0).standard_normal(len(SECONDS))
RINGING = scipy.signal.lfilter([1], [1, -0.5, 0.9], NOISE) + np.sin(2 * np.pi * 29 * SECONDS)
COARSE = np.round(8 * RINGING).astype(np.int16)  # one sample in 50 is a true zero
HUM = np.sin(2 * np.pi * 50.03 * SECONDS) + 0.3 * np.sin(2 * np.pi * 150.09 * SECONDS)
NOTICE, HIDES, FAKES = (False, False), (True, False), (True, True)


def check(samples, fs=FS, shaft_hz=29.0, highest_order=None):
    return check_quality(Channel("x", samples, fs), shaft_hz, highest_order)


def flags(quality):
    return [(one.kind, (one.hides_faults, one.fakes_faults)) for one in quality.problems]


def changed(samples, where, value):
    samples = samples.copy()
    samples[where] = value
    return samples


def dropped(samples, starts, width=1, fill=None):
    samples = samples.copy()
    for start in starts:
        samples[start : start + width] = samples[start - 1] if fill is None else fill
    return samples


def low_passed(samples, fs):
    return scipy.signal.sosfiltfilt(scipy.signal.butter(4, 1000, fs=fs, output="sos"), samples)


SOUND = {
    "noise": NOISE,
    "ringing": RINGING,
    "coarse": COARSE,
    "very coarse": np.round(NOISE),
    "truncated towards zero": (3 * NOISE).astype(int),
    "unsigned": (COARSE + 2048).astype(np.uint16),
    "tiny": 1e-200 * RINGING,
    "huge": 1e200 * RINGING,
    "offset": RINGING + 1e9,
    "one knock": changed(RINGING, slice(9000, 9100), 300 * NOISE[:100]),
    "hum over a machine": 30 * HUM + RINGING,
    "hum over a shaft's line": HUM + 0.1 * np.sin(2 * np.pi * 29 * SECONDS) + 0.05 * NOISE,
}
SPOILT = {
    "one NaN": (changed(RINGING, 700, np.nan), "gaps", NOTICE),
    "infinite ends": (changed(RINGING, [0, -1], np.inf), "gaps", NOTICE),
    "long gap": (changed(RINGING, slice(700, 9000), np.nan), "gaps", HIDES),
    "flat stretch": (changed(RINGING, slice(700, 9000), 0), "gaps", HIDES),
    "lost packets": (dropped(RINGING, range(9, 48_000, 900), 64, 0), "gaps", FAKES),
    "stray zeros": (changed(RINGING, NOISE[::-1] > 3.3, 0), "dropouts", NOTICE),
    "stray holds": (dropped(RINGING, np.flatnonzero(NOISE[::-1] > 3.3)), "dropouts", NOTICE),
    "many zeros": (changed(RINGING, NOISE[::-1] > 2, 0), "dropouts", FAKES),
    "clipped peaks": (NOISE.clip(-3.3, 3.3), "clipping", NOTICE),
    "hard clipping": (RINGING.clip(-1, 1), "clipping", HIDES),
    "clipped at zero": (RINGING.clip(min=0), "clipping", HIDES),
    "clipped for long": ((HUM + 0.01 * RINGING).clip(-0.3, 0.3), "clipping", HIDES),
    "pure hum": (HUM, "no_machine", HIDES),
    "hum in noise": (np.sin(2 * np.pi * 60 * SECONDS) + 0.1 * NOISE, "no_machine", HIDES),
    "flicker": (2048 + (NOISE > 0), "no_machine", FAKES),
    "rare flicker": (1.0 * (NOISE > 2.5), "no_machine", FAKES),
    "constant": (np.zeros(48_000), "dead", FAKES),
    "stopped": (RINGING * np.where(SECONDS < 2.4, 0.05, 1), "stopped", HIDES),
    "low-passed": (low_passed(RINGING, FS), "bandwidth", HIDES),
    "14 turns": (RINGING[: 14 * FS // 29], "too_short", HIDES),
    "4 turns": (RINGING[: 4 * FS // 29], "too_short", FAKES),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_signals_are_left_alone(name):
    quality = check(SOUND[name])
    assert quality.problems == ()
    np.testing.assert_array_equal(quality.samples, SOUND[name])


@pytest.mark.parametrize("name", SPOILT)
def test_problems(name):
    samples, *expected = SPOILT[name]
    before = samples.copy()
    quality = check(samples)
    assert flags(quality) == [tuple(expected)]
    assert quality.samples.shape == samples.shape and np.isfinite(quality.samples).all()
    np.testing.assert_array_equal(samples, before)


@pytest.mark.parametrize("length", [0, 1, 2, 17, 40, 300, 5000])
@pytest.mark.parametrize("fs", [None, 0.5, 12_000, 1e7])
def test_nothing_is_refused(length, fs):
    for samples in (NOISE, COARSE, np.nan * NOISE, np.where(NOISE > 0, np.nan, NOISE), 0 * NOISE):
        assert np.isfinite(check(samples[:length], fs).samples).all()


@pytest.mark.parametrize("samples", [RINGING, COARSE], ids=["fine", "coarse"])
@pytest.mark.parametrize("fill", [0, None, -32768], ids=["zero", "held", "marker"])
@pytest.mark.parametrize(("period", "width"), [(37, 1), (1000, 3), (1024, 1), (4096, 1)])
def test_periodic_dropouts_are_found_and_bridged(samples, fill, period, width):
    spoilt = dropped(samples, range(5, len(samples), period), width, fill)
    quality = check(spoilt)
    (problem,) = quality.problems
    assert (problem.kind, problem.hides_faults) == ("dropouts", True)
    assert problem.repeats_hz == pytest.approx(FS / period, rel=1e-3)
    assert np.std(quality.samples - samples) < np.std(spoilt.astype(float) - samples)


def test_a_bridge_follows_the_waveform():
    wave = np.sin(2 * np.pi * 2900 * SECONDS) + np.sin(2 * np.pi * 700 * SECONDS) + 5 + NOISE / 1000
    bridged = check(changed(wave, [500, 501, 502, 505, 24_000], np.nan)).samples
    assert np.abs(bridged - wave).max() < 0.02


@pytest.mark.parametrize("frequency", [50, 100, 1200, 1234.5])
@pytest.mark.parametrize("steps", [1e2, 3e4, 1e12])
def test_a_test_tone_has_no_dropouts(frequency, steps):
    tone = np.round(steps * np.sin(2 * np.pi * frequency * SECONDS))
    np.testing.assert_array_equal(check(tone).samples, tone)


def test_the_rate_must_hold_impacts_and_the_fault_frequencies():
    assert flags(check(NOISE, fs=2560)) == [("bandwidth", HIDES)]
    assert flags(check(NOISE, fs=10_240, highest_order=12)) == []
    assert flags(check(NOISE, fs=10_240, shaft_hz=300, highest_order=12)) == [("bandwidth", HIDES)]


def test_unbalance_at_the_mains_frequency_is_no_hum():
    assert flags(check(HUM + 0.2 * NOISE, shaft_hz=50)) == []


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("sample", np.arange(12_000)),
        ("counter", np.arange(12_000) % 256),
        ("time", SECONDS[:12_000]),
    ],
)
def test_lost_samples_that_a_column_shows(tmp_path, name, column):
    def problems(kept):
        table = np.c_[column, RINGING[:12_000]][kept]
        np.savetxt(tmp_path / "a.csv", table, "%.8f", ",", header=f"{name},accel", comments="")
        return check_quality(bj.read(tmp_path / "a.csv", fs=FS).channel).problems

    rows = np.arange(12_000)
    assert problems(rows) == ()
    (once,) = problems(rows != 5000)
    assert not once.hides_faults and "at index 5000" in once.message
    (often,) = problems(rows % 125 < 120)
    assert often.hides_faults and often.repeats_hz == pytest.approx(FS / 125)


def test_arrays_keep_their_gaps():
    gappy = changed(NOISE, 3, np.nan)
    assert np.isnan(as_recording(gappy, bj.Machine()).samples[3])
    for bad in (np.ma.masked_invalid(gappy), gappy[:5], 1e300 * gappy, [[1.0], [1.0, 2.0]], "abc"):
        with pytest.raises(bj.InputError):
            as_signal_with_gaps(bad)


def test_random_machines_are_sound_measurements():
    for seed in range(20):
        made = bj.random_machine(seed, ("inner",) if seed % 2 else ())
        assert check(np.asarray(made.signal), made.fs, made.rpm / 60).problems == ()


def test_real_recordings(data):
    def at_rate(record, fs):
        recording = bj.read(data / f"cwru/{record}.mat")
        return scipy.signal.resample_poly(recording.samples, fs, int(recording.fs))

    sound, outer = at_rate(97, FS), at_rate(130, FS)
    assert flags(check(sound)) == flags(check(outer)) == []
    (problem,) = check(changed(sound, slice(None, None, 1024), 0)).problems
    assert (problem.kind, problem.repeats_hz) == ("dropouts", pytest.approx(FS / 1024))
    assert flags(check(outer.clip(-outer.std(), outer.std()))) == [("clipping", HIDES)]
    assert flags(check(at_rate(130, 2560), fs=2560)) == [("bandwidth", HIDES)]
    upsampled = scipy.signal.resample_poly(at_rate(130, 2000), 24, 1)
    assert flags(check(upsampled, fs=48_000)) == [("bandwidth", HIDES)]
    for record in (236, 237, 302):
        channels = bj.read(data / f"cwru/{record}.mat").channels
        assert [one for c in channels for one in flags(check_quality(c))] == [("clipping", NOTICE)]


def test_a_real_standstill(data):
    for channel in bj.read(data / "ims/2004.02.19.06.22.39", fs=20_480).channels:
        assert flags(check_quality(channel)) == [("no_machine", FAKES)]
