"""The public analysis tools, against SciPy and closed forms."""

from functools import partial

import jax
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj

FS = 8192


def impacts(length, seed=0, ring_hz=2600, rate_hz=32):
    time = np.arange(length) / FS
    rings = np.exp(-500 * (time % (1 / rate_hz))) * np.sin(2 * np.pi * ring_hz * time)
    return rings + 0.15 * np.random.default_rng(seed).standard_normal(length)


@given(length=st.integers(16, 3000), squared=st.booleans(), offset=st.floats(-100, 100))
def test_the_envelope_spectrum_matches_scipys_hilbert(length, squared, offset):
    signal = impacts(length)
    envelope = np.abs(scipy.signal.hilbert(signal - signal.mean())) ** (1 + squared)
    expected = np.abs(np.fft.rfft(envelope - envelope.mean())) * 2 / length
    found = bj.envelope_spectrum(signal + offset, fs=FS, squared=squared)
    np.testing.assert_allclose(found.amplitude, expected, atol=1e-9)
    assert found.hz[1] == pytest.approx(FS / length)


def test_each_row_shows_only_its_own_bands_modulation():
    phase = 2 * np.pi * np.arange(FS) / FS
    high = (1 + 0.5 * np.cos(37 * phase)) * np.sin(2000 * phase)
    low = (1 + np.cos(11 * phase)) * np.sin(300 * phase)
    found = bj.envelope_spectrum([high + low] * 2, fs=FS, band_hz=[(1000, 3000), (0, 1000)])
    np.testing.assert_allclose(found.amplitude[:, [37, 11]], [[0.5, 0], [0, 1]], atol=1e-9)


def test_the_envelope_spectrum_has_gradients():
    def line(signal):
        return bj.envelope_spectrum(signal, fs=FS, band_hz=(2000, 3200)).amplitude[4]

    signal, step = impacts(1024), 1e-6 * impacts(1024, seed=1)
    expected = (line(signal + step) - line(signal - step)) / 2
    assert np.dot(jax.jit(jax.grad(line))(signal), step) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("length", [16_384, 16_001])
def test_the_kurtogram_matches_a_bank_of_fir_filters(length):
    signal = impacts(length, ring_hz=2600, rate_hz=27)  # no strong line lies on a band edge
    found = bj.kurtogram(signal, fs=FS, levels=4)
    assert np.unique(2**found.levels).round().tolist() == [1, 2, 3, 4, 6, 8, 12, 16]
    expected = []
    for low, high in found.bands_hz:
        shifted = signal * np.exp(-1j * np.pi * (low + high) * np.arange(length) / FS)
        taps = scipy.signal.firwin(1001, (high - low) / 2, fs=FS)
        power = np.abs(scipy.signal.fftconvolve(shifted, taps, "valid")) ** 2
        expected.append(np.mean(power**2) / power.mean() ** 2 - 2)
    np.testing.assert_allclose(found.kurtosis, expected, rtol=0.05, atol=0.08)
    assert found.band_hz[0] < 2600 < found.band_hz[1]


def test_a_loud_tone_is_not_impulsive_in_any_band(rng):
    found = bj.kurtogram(
        1000 * np.sin(0.9 * np.arange(60_000)) + rng.standard_normal(60_000), fs=FS
    )
    assert found.kurtosis[0] == pytest.approx(-1, abs=0.01)
    assert found.kurtosis.max() < 0.6


@given(hz=st.floats(20, 4000), snr_db=st.floats(20, 160), length=st.integers(8000, 24_000))
def test_the_ends_of_a_clean_tone_do_not_pass_for_impacts(hz, snr_db, length):
    tone = 10 ** (snr_db / 20) * np.sin(2 * np.pi * hz * np.arange(length) / FS)
    noise = np.random.default_rng(0).standard_normal(length)
    assert bj.kurtogram(tone + noise, fs=FS, levels=4).kurtosis.max() < 1


def test_impacts_are_found_beside_a_much_louder_tone():
    tone = 3000 * np.sin(2 * np.pi * 700.3 * np.arange(16_000) / FS)
    low, high = bj.kurtogram(tone + impacts(16_000), fs=FS).band_hz
    assert low < 2600 < high


@pytest.mark.parametrize(("length", "window"), [(16_384, 64), (15_013, 51)])
def test_the_coherence_matches_welchs_with_a_shifted_copy(length, window):
    signal = scipy.signal.lfilter([1], [1, -0.5], impacts(length))
    found = bj.spectral_coherence(signal, fs=FS, window=window, max_cyclic_hz=700)
    assert 699 < found.cyclic_hz[-1] <= 700
    for cyclic_hz in (32, 45, 96, 699):
        column = np.abs(found.cyclic_hz - cyclic_hz).argmin()
        shift = np.exp(2j * np.pi * found.cyclic_hz[column] * np.arange(length) / FS)
        _, squared = scipy.signal.coherence(
            signal + 0j, signal * shift, nperseg=window, noverlap=window - 4, detrend=False
        )
        expected = np.sqrt(squared[: len(found.hz)])
        np.testing.assert_allclose(found.coherence[:, column], expected, atol=0.02)


def test_modulated_noise_has_its_known_coherence_beside_a_loud_tone(rng):
    depth, phase = 0.8, 2 * np.pi * np.arange(16 * FS) / FS
    swelling = (1 + depth * np.cos(600 * phase)) * rng.standard_normal(len(phase))
    found = bj.spectral_coherence(swelling + 1000 * np.sin(90.3 * phase), fs=FS, max_cyclic_hz=700)
    clear = found.coherence[found.hz > 1000]
    assert clear[:, 600 * 16].mean() == pytest.approx(depth / (1 + depth**2 / 2), abs=0.01)
    assert clear[:, 500 * 16].mean() < 0.05


TOOLS = {
    "envelope_spectrum": lambda signal: bj.envelope_spectrum(signal, fs=FS).amplitude,
    "kurtogram": lambda signal: bj.kurtogram(signal, fs=FS).kurtosis,
    "spectral_coherence": lambda signal: bj.spectral_coherence(signal, fs=FS).coherence,
    "order_track": lambda signal: bj.order_track(signal, fs=FS, rpm=[1500, 1800]).amplitude,
}


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_each_row_of_a_batch_equals_its_own_run(tool):
    batch = np.array([[impacts(2000), 1e9 * impacts(2000, 1), np.full(2000, 3.0)]])
    together = tool(batch)
    assert np.isfinite(together).all()
    for row, found in zip(batch[0], together[0], strict=True):
        np.testing.assert_allclose(found, tool(row), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_integers_give_what_floats_do(tool):
    counts = (10_000 * impacts(2000)).astype(np.int16)
    expected = tool(counts.astype(float))
    np.testing.assert_allclose(tool(counts), expected, atol=1e-4 * expected.max())


@pytest.mark.parametrize(
    ("tool", "settings", "message"),
    [
        (bj.envelope_spectrum, {"band_hz": (3000, 1000)}, "must rise"),
        (bj.envelope_spectrum, {"band_hz": (5000, 6000)}, "0 to 4096 Hz"),
        (bj.envelope_spectrum, {"band_hz": 1000}, "low, high"),
        (bj.envelope_spectrum, {"band_hz": "wide"}, "numbers"),
        (bj.envelope_spectrum, {"fs": 0}, "fs"),
        (bj.kurtogram, {"levels": 9}, "for 1024 samples"),
        (bj.spectral_coherence, {"window": 512}, "from 4 to 256"),
        (bj.spectral_coherence, {"max_cyclic_hz": 5000}, "half the sample rate"),
    ],
)
def test_a_bad_setting_is_named(tool, settings, message):
    with pytest.raises(bj.InputError, match=message):
        tool(impacts(1024), **{"fs": FS} | settings)


def test_a_huge_coherence_and_tracing_are_refused():
    with pytest.raises(bj.InputError, match="GiB"):
        bj.spectral_coherence(np.zeros(10**6), fs=FS, window=10**5)
    with pytest.raises(bj.InputError, match="pass it a batch"):
        jax.jit(partial(bj.kurtogram, fs=FS))(impacts(1024))
