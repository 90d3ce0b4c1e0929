"""Overall levels of a signal: its statistics and its signal-to-noise ratio."""

from typing import NamedTuple

import numpy as np

SAMPLES_AT_ONCE = 2**20  # keeps the float64 copies small


class Levels(NamedTuple):
    """A signal's statistics, each None where it is undefined. `ChannelSummary` describes them."""

    mean: float | None = None
    rms: float | None = None
    peak: float | None = None
    crest_factor: float | None = None
    kurtosis: float | None = None


def levels_of(samples: np.ndarray) -> Levels:
    """Measure the statistics of finite samples, of any size and dtype."""
    count = len(samples)
    if not count:
        return Levels()
    low, high = float(samples.min()), float(samples.max())
    peak = max(abs(low), abs(high))
    if low == high:
        return Levels(mean=low, rms=peak, peak=peak)

    # The moments are those of the signal over its peak, so that no power of it overflows.
    chunks = [
        samples[start : start + SAMPLES_AT_ONCE] for start in range(0, count, SAMPLES_AT_ONCE)
    ]
    mean = sum(np.divide(chunk, peak, dtype=float).sum() for chunk in chunks) / count
    sums = []
    for chunk in chunks:
        squares = (np.divide(chunk, peak, dtype=float) - mean) ** 2
        sums.append((squares.sum(), squares @ squares))
    variance, fourth_moment = np.sum(sums, axis=0) / count
    farthest = max(high / peak - mean, mean - low / peak)
    return Levels(
        mean=float(mean * peak),
        rms=float((variance + mean**2) ** 0.5 * peak),
        peak=peak,
        crest_factor=float(farthest / variance**0.5),
        kurtosis=float(fourth_moment / variance**2),
    )


def snr_db(clean: np.ndarray, estimate: np.ndarray) -> np.ndarray:
    """Measure how close an estimate is to the clean signal, as a signal-to-noise ratio.

    Args:
        clean: The true signal, with the shape (..., samples).
        estimate: A noisy or denoised copy of it, in the same unit and shape.

    Returns:
        The clean signal's energy over the error's, in dB, with the shape (...).

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> clean = np.sin(np.arange(1000))
        >>> print(f"{bj.snr_db(clean, 1.1 * clean):.1f} dB")
        20.0 dB
    """
    energy = np.sum(clean**2, axis=-1)
    error = np.sum((estimate - clean) ** 2, axis=-1)
    return 10 * np.log10(energy / np.maximum(error, np.finfo(float).tiny))
