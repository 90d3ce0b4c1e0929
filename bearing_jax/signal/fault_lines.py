"""The height of a fault's line in the envelope spectrum."""

import numpy as np

from bearing_jax.machine.signatures import SLIP
from bearing_jax.signal.envelopes import envelope_spectrum


def line_height(freq: np.ndarray, spectrum: np.ndarray, line_hz: float) -> float:
    """Find the spectrum's highest value within the slip, or one bin, of the line."""
    reach_hz = max(SLIP * line_hz, freq[1])
    near = np.abs(freq - line_hz) <= reach_hz
    return float(spectrum[near].max(initial=0))


def prominence_db(samples: np.ndarray, fs: float, line_hz: float) -> float:
    """Measure the line's height over the median from half to one and a half times its frequency."""
    freq, spectrum = envelope_spectrum(samples, fs=fs)
    height = line_height(freq, spectrum, line_hz)
    floor = np.median(spectrum[np.abs(freq - line_hz) <= line_hz / 2])
    return float(20 * np.log10((height + 1e-30) / (floor + 1e-30)))
