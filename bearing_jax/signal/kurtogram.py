"""The kurtogram (Antoni, 2007): how impulsive each band of a signal is, at many bandwidths."""

import math
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_known_signal
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.runtime.threads import each_row
from bearing_jax.signal.envelopes import squared_envelopes
from bearing_jax.signal.spectra import unit_spectrum

USUAL_LEVELS = 6  # narrower bands are too narrow to hold a fault's harmonics
USUAL_BINS, FEWEST_BINS = 64, 16  # in the narrowest band
FADED_SHARE = 1 / 32  # at each end
LEAKING = 1.5  # a band's power in the faded ends over that between them; noise gives 3/8
EMPTY = 1e-10  # of the mean power; a band under this holds only rounding


class Kurtogram(NamedTuple):
    """The kurtosis of every band of a filter bank. The widest band comes first.

    Attributes:
        kurtosis: (..., bands): 0 for Gaussian noise, -1 for a steady tone, and high for impacts.
        bands_hz: (bands, 2) each band's edges.
        levels: (bands,) how often the spectrum was halved to give each: 0, 1, 1.58, 2, 2.58, ...
        band_hz: (..., 2) the band of the highest kurtosis, ready for `envelope_spectrum`.
    """

    kurtosis: np.ndarray
    bands_hz: np.ndarray
    levels: np.ndarray
    band_hz: np.ndarray


def kurtogram(signal: ArrayLike, *, fs: float, levels: int | None = None) -> Kurtogram:
    """Find the band in which a signal is most impulsive (Antoni, 2007).

    The spectrum is cut into 1, 2, 3, 4, 6, 8, 12, ... equal bands. Each band's kurtosis is
    E|c|^4 / (E|c|^2)^2 - 2 of its analytic signal c, without the first and last 32nd of the record.
    A band into which the record's ends leak a loud tone is measured on the middle half alone.
    One loud knock outweighs many small impacts, so look at the band's envelope spectrum too.

    Args:
        signal: (..., samples), at least 64 of them. Leading axes are a batch.
        fs: The sample rate in Hz.
        levels: The narrowest bands are 2**levels to the spectrum. The default is 6, or fewer for
            a signal under 8,192 samples.

    Returns:
        Every band's kurtosis, and the best band.

    Raises:
        InputError: If the signal is unusable, or too short for these levels.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> time = np.arange(16_000) / 8000
        >>> rings = np.exp(-400 * (time % 0.1)) * np.sin(2 * np.pi * 2500 * time)
        >>> noise = 0.2 * np.random.default_rng(0).standard_normal(16_000)
        >>> low, high = bj.kurtogram(rings + noise, fs=8000).band_hz
        >>> bool(low < 2500 < high)
        True
    """
    samples = as_known_signal(signal, "kurtogram")
    check_positive("fs", fs)
    length = samples.shape[-1]
    deepest = math.floor(math.log2(length / 2 / FEWEST_BINS))
    if deepest < 1:
        raise InputError(f"a kurtogram needs {4 * FEWEST_BINS} samples, got {length}")
    if levels is None:
        levels = min(max(math.floor(math.log2(length / 2 / USUAL_BINS)), 1), USUAL_LEVELS)
    check_count(f"levels, for {length} samples,", levels, 1, deepest)

    halves = [2**level for level in range(levels + 1)]
    thirds = [3 * 2**level for level in range(levels - 1)]
    counts = sorted(halves + thirds)
    kurtosis = each_row(lambda row: _kurtosis_of_bands(row, counts), samples)
    shares = np.array([(band / n, (band + 1) / n) for n in counts for band in range(n)])
    bands_hz = shares * fs / 2
    return Kurtogram(
        kurtosis=kurtosis,
        bands_hz=bands_hz,
        levels=np.log2(np.repeat(counts, counts)),
        band_hz=bands_hz[kurtosis.argmax(axis=-1)],
    )


def _kurtosis_of_bands(samples: np.ndarray, counts: list[int]) -> np.ndarray:
    length = len(samples)
    size = scipy.fft.next_fast_len(length, real=True)
    faded = int(FADED_SHARE * length)
    spectrum, _ = unit_spectrum(samples, faded=faded, size=size)
    bins = size // 2
    by_count = []
    for count in counts:
        width = bins // count
        # At twice the band's width, the mean of |c|^4 does not alias.
        times = scipy.fft.next_fast_len(2 * width, real=True)
        envelopes = squared_envelopes(spectrum, np.arange(count) * bins // count, width, times)
        first, last = faded * times // size, (length - faded) * times // size
        inner, least_power = envelopes[:, first:last], EMPTY * width / times**2
        kurtosis = _kurtosis(inner, least_power)

        # Fading a loud tone leaves a burst in the quiet bands near it, which rings inwards.
        ends = np.hstack([envelopes[:, :first], envelopes[:, last:]])
        leaks = ends.mean(axis=1) > LEAKING * inner.mean(axis=1)
        quarter = inner.shape[1] // 4
        kurtosis[leaks] = _kurtosis(inner[leaks, quarter:-quarter], least_power)
        by_count.append(kurtosis)
    return np.concatenate(by_count)


def _kurtosis(power: np.ndarray, least_power: float) -> np.ndarray:
    """Of each row of squared envelopes. It is zero for one that holds only rounding."""
    second = power.mean(axis=1)
    is_empty = second <= least_power
    relative = power / np.where(is_empty, 1, second)[:, None]
    return np.where(is_empty, 0, np.mean(relative * relative, axis=1) - 2)
