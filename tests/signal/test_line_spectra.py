import numpy as np
import pytest
import scipy.signal

from bearing_jax.signal.line_spectra import line_spectrum, velocity_band

FS = 12_000
TIME = np.arange(2 * FS) / FS


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME)


def overall(samples, unit):
    spectrum = line_spectrum(samples, FS, unit, shaft_hz=25)
    return spectrum.velocity_in(*velocity_band(spectrum, shaft_hz=25))


@pytest.mark.parametrize(("unit", "size"), [("g", 1), ("m/s²", 9.80665), ("mg", 1000), ("G", 1)])
def test_one_g_at_100_hz_on_an_offset(unit, size):
    assert overall(size * (1 + tone(100)), unit) == pytest.approx(11.04, abs=0.005)


def test_only_10_to_1000_hz_counts():
    mixed = tone(3.3) + tone(33.3) + tone(1500)
    assert overall(mixed, "mm/s") == pytest.approx(0.5**0.5, rel=1e-3)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_long_recording_matches_welchs_spectrum(rng, scale):
    samples = scale * (1e4 + rng.standard_normal(2400))
    spectrum = line_spectrum(samples, 100, "g", shaft_hz=25)
    _, density = scipy.signal.welch(samples, 100, nperseg=400, detrend="linear")
    ratio = spectrum.acceleration[1:-1] / (density[1:-1] * spectrum.step_hz)
    np.testing.assert_allclose(ratio, 1, rtol=1e-3)
