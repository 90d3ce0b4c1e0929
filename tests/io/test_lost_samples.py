"""Clocks and counters that show lost samples, and what analysis makes of them."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given, settings
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.io.clocks import read_clock, read_counter
from bearing_jax.signal.quality import check_quality

INDEX = np.arange(6000)
NOISE = np.random.default_rng(0).standard_normal(len(INDEX))


@pytest.fixture
def saved(tmp_path):
    def save(**arrays):
        np.savez(tmp_path / "made.npz", **arrays)
        return tmp_path / "made.npz"

    return save


@settings(max_examples=60)
@given(
    fs=st.sampled_from([400, 1000, 3200, 12_000, 25_600, 51_200]),
    share=st.floats(0.002, 0.35),
    packet=st.sampled_from([1, 1, 8, 32]),
    jitter=st.sampled_from([0, 0.03, 0.09]),
    seed=st.integers(0, 99),
)
def test_the_true_rate_and_every_place_are_found(fs, share, packet, jitter, seed):
    rng = np.random.default_rng(seed)
    kept = INDEX[(rng.random(len(INDEX)) >= share)[INDEX // packet]]
    times = np.round(1e6 * (kept + jitter * rng.uniform(-1.7, 1.7, len(kept))) / fs)
    clock = read_clock("t", times, "us")
    assert clock.fs == pytest.approx(fs, rel=2e-4)
    places = INDEX[: len(kept)] if clock.positions is None else clock.positions
    np.testing.assert_array_equal(places, kept - kept[0])


EVEN = {
    "700 Hz in ms": (np.floor(INDEX / 0.7003), 700.3),
    "400 Hz in ms": (np.floor(INDEX * 2.5), 400),
    "997 Hz in ms": (np.floor(INDEX * 1.0031), 996.9),
    "late stamps": (np.maximum.accumulate(10 * INDEX + 6 * NOISE**2), 100),
    "jitter": (10 * INDEX + 1.2 * NOISE, 100),
    "bursts on arrival": (
        INDEX // 20 * 20 + INDEX % 20 * 0.01 + NOISE[INDEX // 20] + NOISE / 500,
        1e3,
    ),
    "one stamp a packet": (INDEX // 25 * 25.0, 1000),
    "a stall that is caught up": (
        np.where(INDEX // 100 == 9, 999 + INDEX / 1e3, INDEX + 0.0),
        1000,
    ),
    "six digits": (np.array([float(f"{t:g}") for t in 99_800 + INDEX / 0.9]), 900),
    "a 16-bit clock": ((65_000 + 2 * INDEX) % 2**16, 500),
}


@pytest.mark.parametrize("name", EVEN)
def test_rounding_and_late_stamps_are_no_losses(name):
    times, fs = EVEN[name]
    clock = read_clock("t", times, "ms")
    assert (clock.fs, clock.positions) == (pytest.approx(fs, rel=2e-3), None)


def test_bursts_keep_their_own_rate():
    index = INDEX[:300]
    assert read_clock("t", 198 * index + 398 * (index // 5), "us").fs == pytest.approx(1e6 / 198)


@pytest.mark.parametrize("lost", [5, 123_457, 199_990])
def test_one_loss_shows_anywhere_in_a_long_clock(lost):
    kept = np.delete(np.arange(200_000), lost)
    clock = read_clock("t", np.round(kept / 25_600, 6), "s")
    assert clock.fs == 25_600
    np.testing.assert_array_equal(clock.positions, kept)


def test_a_lost_packet_among_packet_stamps():
    kept = INDEX[(NOISE < 0.7)[INDEX // 25]]
    clock = read_clock("t", kept // 25 * 25.0, "ms")
    assert clock.fs == 1000
    np.testing.assert_array_equal(clock.positions, kept - kept[0])


def test_a_clock_too_coarse_to_tell_says_so_and_a_rate_settles_it(saved):
    kept = INDEX[INDEX % 10 != 9]
    fine = bj.read(saved(time_us=1000 * kept, x=NOISE[kept]))
    assert (fine.fs, len(fine.notices)) == (1000, 1)
    path = saved(time_ms=kept, x=NOISE[kept])
    assert bj.read(path).fs == 1000 and "from 900" in bj.read(path).notices[1]
    assert bj.read(path, fs=900).channel.positions is None
    stated = bj.read(saved(time_ms=kept, x=NOISE[kept], fs=900))
    assert (stated.fs, stated.notices) == (900, ())
    usual = bj.read(saved(time_ms=np.floor(1.25 * INDEX), x=NOISE))
    assert usual.fs == 800 and "from 1000 Hz" in usual.notices[0]


@pytest.mark.parametrize("modulus", [256, 1000, 2**16])
@pytest.mark.parametrize("per_count", [1, 16])
def test_counters_wrap_skip_and_number_packets(saved, modulus, per_count):
    kept = INDEX[(NOISE < 0.5)[INDEX // per_count]]
    counts = (kept // per_count + 65_000) % modulus
    recording = bj.read(saved(seq=counts.astype("u2"), x=NOISE[kept], fs=500))
    assert recording.names == ["x"]
    np.testing.assert_array_equal(recording.channel.positions, kept - kept[0])


def test_a_counter_that_steps_back_is_named():
    assert "steps back" in read_counter("n", np.r_[:50, 51, 50, 52:99]).notices[0]


def test_an_uneven_clock_is_resampled_or_gives_no_rate(saved, rng):
    times = np.cumsum(rng.uniform(0.7e-3, 1.3e-3, 6000))
    channel = bj.read(saved(time=times, x=np.sin(2 * np.pi * 90 * times))).channel
    even = check_quality(channel).samples
    expected = np.sin(2 * np.pi * 90 * (times[0] + np.arange(len(even)) / channel.fs))
    np.testing.assert_allclose(even, expected, atol=0.01)
    wild = bj.read(saved(time_s=np.cumsum(rng.choice([1, 2, 8, 30], 6000)) / 1e3, x=NOISE))
    assert wild.fs is None and "steps of 1 to 30 ms" in wild.notices[0]


def test_filling_keeps_the_measured_samples_and_the_level(saved):
    ringing = scipy.signal.lfilter([1], [1, -0.5, 0.9], NOISE)
    kept = INDEX % 50 < 35
    kept[-1] = True
    filled = check_quality(bj.read(saved(n=INDEX[kept], x=ringing[kept], fs=9000)).channel).samples
    np.testing.assert_array_equal(filled[kept], ringing[kept])
    assert filled[~kept].std() == pytest.approx(ringing.std(), rel=0.1)


def diagnosed(saved, fault, keep):
    made = bj.simulate(fault, seconds=2, snr_db=3)
    index = np.flatnonzero(keep(np.arange(len(made.signal))))
    path = saved(time_us=np.round(1e6 * index / made.fs), x=np.asarray(made.signal)[index])
    return bj.diagnose(path, rpm=made.rpm, bearing="6205")


@pytest.mark.parametrize("fault", ["outer", "inner"])
def test_a_fault_keeps_its_verdict(saved, rng, fault):
    assert diagnosed(saved, fault, lambda index: rng.random(len(index)) > 0.3).verdict == fault


@pytest.mark.parametrize(("buffer", "lost"), [(112, 3), (112, 33), (74, 20), (1006, 300)])
def test_seams_at_a_fault_rate_raise_no_alarm(saved, buffer, lost):
    found = diagnosed(saved, "healthy", lambda index: index % buffer >= lost)
    assert (found.verdict, found.priority) == ("unclear", "retake")


def test_too_much_missing_is_refused_with_the_cause(saved, tmp_path):
    found = diagnosed(saved, "outer", lambda index: index % 100 < 40)
    assert found.verdict == "unclear" and "60% of the samples were lost" in found.reason
    with pytest.raises(bj.InputError, match="60% of the samples were lost"):
        bj.denoise_file(tmp_path / "made.npz", tmp_path / "clean.csv")


def test_a_denoised_table_keeps_its_gaps(saved, tmp_path):
    kept = INDEX[:2000][NOISE[:2000] < 1]
    path = saved(time=kept / 1000, x=np.sin(kept / 5) + NOISE[-len(kept) :] / 5)
    bj.denoise_file(path, tmp_path / "clean.csv", method="wiener")
    clean = bj.read(tmp_path / "clean.csv")
    np.testing.assert_array_equal(clean.channel.positions, kept - kept[0])
    assert np.std(clean.samples - np.sin(kept / 5)) < 0.15
