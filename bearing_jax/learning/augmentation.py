"""Copies of a signal as the same machine might give it under another load."""

import numpy as np

SPEED_CHANGE = 0.04  # the most, as a share of the speed: an induction motor's slip at full load
GAIN_SPREAD = 0.35  # standard deviation of a band's log gain: about 3 dB
GAIN_POINTS = 24


def augment(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Play (samples,) or (samples, sensors) a little faster or slower, through a smooth filter."""
    spectrum = np.fft.rfft(samples - samples.mean(axis=0, dtype=float), axis=0)
    gains = rng.normal(0, GAIN_SPREAD, GAIN_POINTS)
    positions = np.linspace(0, GAIN_POINTS - 1, len(spectrum))
    filtered = spectrum.T * np.exp(np.interp(positions, range(GAIN_POINTS), gains))
    length = round(len(samples) * (1 + rng.uniform(-SPEED_CHANGE, SPEED_CHANGE)))
    return np.resize(np.fft.irfft(filtered, length).T, samples.shape)
