import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import tones, with_noise, worst_gap

import bearing_jax as bj


def iterated_svmd(signal, starts, alpha):
    """The authors' iteration for each mode's spectrum and centre, on the mirrored signal."""
    length = len(signal)
    spectrum = np.fft.rfft(np.concatenate([signal, signal[::-1]]))
    freq = np.arange(length + 1) / (2 * length)
    earlier, modes = np.zeros(length + 1), []
    for center in starts:
        mode = np.zeros_like(spectrum)
        for _ in range(200):
            penalty = alpha * (freq - center) ** 2
            mode = (spectrum + penalty**2 * mode) / (1 + penalty**2 * (1 + 2 * penalty) + earlier)
            center = np.average(freq, weights=np.abs(mode) ** 2)
        earlier += 1 / (alpha**2 * (freq - center) ** 4 + 1e-30)
        modes.append(np.fft.irfft(mode)[:length])
    return np.array(modes)


@pytest.mark.parametrize("length", [997, 6000])
def test_matches_the_authors_iteration(length, rng):
    frequencies = [0.21, 0.03, 0.225]  # the strongest first, and the last within its notch
    signal = sum(0.6**rank * tones(length, f) for rank, f in enumerate(frequencies))
    signal = with_noise(signal, 15, rng)
    expected = iterated_svmd(signal - signal.mean(), frequencies, 20_000)[np.argsort(frequencies)]
    found = jax.device_get(bj.svmd(signal))
    assert worst_gap(found.modes, expected) < 1e-2
    np.testing.assert_allclose(found.modes.sum(axis=0) + found.residual, signal, atol=1e-5)


@given(
    count=st.integers(1, 6),
    length=st.integers(256, 5000),
    snr_db=st.floats(10, 100),
    exponent=st.integers(-12, 12),
    seed=st.integers(0, 10**6),
)
def test_finds_as_many_modes_as_there_are_tones(count, length, snr_db, exponent, seed):
    rng = np.random.default_rng(seed)
    frequencies = np.sort(rng.permutation(np.linspace(0.03, 0.47, 9))[:count])
    signal = with_noise(tones(length, *frequencies), snr_db, rng) + 1000
    found = bj.svmd(signal * 10.0**exponent)
    np.testing.assert_allclose(found.centers, frequencies, atol=1e-3)
    assert found.converged


def test_the_limits_on_share_and_count():
    time = np.arange(1, 1001) / 1000
    signal = sum(a * np.cos(2 * np.pi * f * time) for a, f in ((1, 2), (1 / 4, 24), (1 / 16, 288)))
    np.testing.assert_allclose(bj.svmd(signal, fs=1000).centers, [2, 24, 288], atol=0.2)
    np.testing.assert_allclose(bj.svmd(signal, fs=1000, min_share=0.01).centers, [2, 24], atol=0.2)
    cut_short = bj.svmd(signal, max_modes=1)
    assert (len(cut_short.modes), cut_short.converged) == (1, False)


def test_a_batch_is_padded_and_noise_or_silence_gives_one_mode(rng):
    batch = np.array([[tones(2000, 0.1, 0.3), rng.standard_normal(2000), np.full(2000, 2.0)]])
    found = jax.device_get(bj.svmd(batch))
    assert found.modes.shape == (1, 3, 2, 2000)
    assert np.any(found.modes[0], axis=-1).tolist() == [[True, True], [True, False], [False, False]]
    np.testing.assert_array_equal(found.modes[0, 0], bj.svmd(batch[0, 0]).modes)
    np.testing.assert_array_equal(found.residual[0, 2], 2)
    np.testing.assert_array_equal(found.centers[0, 2], 0)


@pytest.mark.parametrize("setting", [{"alpha": 0}, {"max_modes": 0}, {"min_share": 1}, {"fs": -1}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(bj.InputError, match=next(iter(setting))):
        bj.svmd(tones(100, 0.1), **setting)
