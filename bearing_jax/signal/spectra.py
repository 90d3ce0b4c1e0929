"""Windowed spectra.

The windows differ in their end points and their scale. Stored models depend on those details, so
one window cannot stand in for another.
"""

from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import scipy.fft

from bearing_jax.core.fading import fade_ends

OVERSAMPLING = 2  # points of a zero-padded spectrum to each independent bin
OVERLAP = 4  # frames of a circular short-time transform that cover each sample

Array = TypeVar("Array", np.ndarray, jax.Array)


def power_of(values: Array) -> Array:
    """Square the magnitudes of complex values, without taking a root first."""
    return values.real**2 + values.imag**2


def unit_spectrum(
    samples: np.ndarray, *, faded: int, size: int | None = None
) -> tuple[np.ndarray, float]:
    """Take one signal's FFT in float32, scaled so that its bins have a mean power of one.

    Args:
        samples: The signal. Its mean is left out.
        faded: The samples that are faded at each end, or a strong tone would leak.
        size: The length to pad it to.

    Returns:
        The spectrum, and the variance that the signal had.
    """
    varying = samples - samples.mean(dtype=float)
    peak = max(varying.max(), -varying.min()) or 1.0
    scaled = (varying / peak).astype(np.float32)
    rms = float(scaled.std())
    scaled /= (rms or 1) * len(samples) ** 0.5
    return scipy.fft.rfft(fade_ends(scaled, faded), size), (rms * peak) ** 2


def inner_hann(size: int) -> np.ndarray:
    """Make a Hann window without its two zeros, so that every sample counts."""
    return np.hanning(size + 2)[1:-1]


def sine_window(size: int, dtype: np.dtype) -> np.ndarray:
    """Make the square root of a Hann window, with unit energy and the shape (1, size)."""
    window = np.sin(np.pi * (np.arange(size) + 0.5) / size) * np.sqrt(2 / size)
    return window.astype(dtype)[None]


def log_spectrum(frames: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Take log(1 + amplitude) of each frame's spectrum, along the last axis.

    The window is scaled to unit energy, so noise of unit power has amplitudes near one.
    """
    unit_window = window / np.linalg.norm(window)
    return np.log1p(np.abs(np.fft.rfft(frames * unit_window)))


def oversampled_spectrum(frames: np.ndarray) -> np.ndarray:
    """Take each frame's complex spectrum under a Hann window, with `OVERSAMPLING` points a bin."""
    size = frames.shape[-1]
    window = np.hanning(size).astype(frames.dtype)
    return scipy.fft.rfft(frames * window, OVERSAMPLING * size)


def circular_stft(signal: jax.Array, size: int) -> jax.Array:
    """Take a short-time Fourier transform that wraps around the signal's ends.

    The result has the shape (frames, size / 2 + 1), and unit noise has unit power in it.
    """
    shifted = [jnp.roll(signal, -k * size // OVERLAP).reshape(-1, size) for k in range(OVERLAP)]
    frames = jnp.stack(shifted, axis=1).reshape(-1, size)
    return jnp.fft.rfft(frames * sine_window(size, signal.dtype))


def power_density(
    samples: np.ndarray, fs: float, *, segment: int, most_segments: int
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate the one-sided power spectral density by averaging periodograms (Welch, 1967).

    Args:
        samples: One signal.
        fs: The sample rate in Hz.
        segment: The samples in a segment. Segments do not overlap.
        most_segments: A longer signal gives only this many, evenly spread.

    Returns:
        The frequencies in Hz, and the density in the signal's unit squared per Hz.
    """
    size = min(segment, len(samples))
    count = len(samples) // size
    stride = -(-count // most_segments)
    segments = samples[: count * size].reshape(count, size)[::stride]
    varying = segments - samples.mean(dtype=float)
    window = inner_hann(size)
    power = np.mean(np.abs(np.fft.rfft(varying * window)) ** 2, axis=0)
    return np.fft.rfftfreq(size, 1 / fs), power * 2 / (fs * window @ window)
