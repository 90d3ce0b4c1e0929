"""The cyclic spectral coherence: which frequencies are modulated, and at what rates.

Averaging the cyclic periodogram (Antoni, 2007) over a window w at every sample is the same as
smoothing it over frequency. With X the FFT of the whole record and K = |FFT of w|^2,

    S(f, a) = sum over v of K(v - f) X(v) conj X(v - a)

For one f, that is the correlation of a few bins of X with those below them, so three short FFTs
give every cyclic frequency a at once, and no short-time transform is needed.
"""

from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_known_signal
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.runtime.threads import each_row
from bearing_jax.signal.spectra import power_of, unit_spectrum

USUAL_REACH = 1 / 16  # of the sample rate
FEWEST_WINDOWS = 4
SHORTEST_WINDOW, USUAL_WINDOW = 4, 256
MAIN_LOBE = 2  # of a Hann window, in its own bins. It holds all but 0.05 % of K.
EMPTY = 1e-10  # of the mean power; a band under this holds only rounding
POINTS_AT_ONCE = 2**17  # so that the work stays in the cache
MOST_VALUES = 2**29


class SpectralCoherence(NamedTuple):
    """How closely each frequency moves with the one a cyclic frequency below it.

    Attributes:
        coherence: (..., frequencies, cyclic frequencies) magnitudes, from 0 to 1.
        hz: (frequencies,) the carrier frequencies, from 0 to fs / 2.
        cyclic_hz: (cyclic frequencies,) the rates of modulation, from 0 up.
        enhanced_envelope: (..., cyclic frequencies) the mean over all carriers, which is the
            enhanced envelope spectrum.
    """

    coherence: np.ndarray
    hz: np.ndarray
    cyclic_hz: np.ndarray
    enhanced_envelope: np.ndarray


def spectral_coherence(
    signal: ArrayLike, *, fs: float, window: int | None = None, max_cyclic_hz: float | None = None
) -> SpectralCoherence:
    """Map a signal's modulation over carrier frequency f and cyclic frequency a (Antoni, 2007).

    The coherence is |S(f, a)| / sqrt(S(f, 0) S(f - a, 0)), with S the cyclic spectrum under a Hann
    window. It does not depend on a band's loudness, so a fault shows even in a quiet one. Impacts
    give a line along f at their rate, and two steady tones give one spot at their distance.

    Args:
        signal: (..., samples). Leading axes are a batch.
        fs: The sample rate in Hz.
        window: The window's length, at most a quarter of the signal's. Carriers are fs / window
            apart. The default is 256 samples, or that quarter.
        max_cyclic_hz: The highest cyclic frequency, at most fs / 2. The default is fs / 16.

    Returns:
        The coherence, with cyclic frequencies about one over the record's duration apart.

    Raises:
        InputError: If the signal or a setting is out of range, or the result would pass 2 GiB.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> swell = 1 + 0.5 * np.cos(2 * np.pi * 37 * np.arange(16_384) / 8192)
        >>> noise = np.random.default_rng(0).standard_normal(16_384)
        >>> found = bj.spectral_coherence(swell * noise, fs=8192)
        >>> above = found.cyclic_hz > 5
        >>> print(found.cyclic_hz[above][found.enhanced_envelope[above].argmax()])
        37.0
    """
    samples = as_known_signal(signal, "spectral_coherence")
    check_positive("fs", fs)
    length = samples.shape[-1]
    longest = length // FEWEST_WINDOWS
    window = min(USUAL_WINDOW, longest) if window is None else window
    check_count(f"window, for {length} samples,", window, SHORTEST_WINDOW, longest)
    top_hz = USUAL_REACH * fs if max_cyclic_hz is None else max_cyclic_hz
    check_positive("max_cyclic_hz", top_hz)
    if top_hz > fs / 2:
        raise InputError(f"max_cyclic_hz cannot pass half the sample rate; got {top_hz:g}")

    spacing = scipy.fft.next_fast_len(-(-length // window))  # of the carriers, in the record's bins
    size = spacing * window
    shifts = int(top_hz * size / fs) + 1
    hz = np.fft.rfftfreq(window, 1 / fs)
    values = samples.size // length * len(hz) * shifts
    if values > MOST_VALUES:
        raise InputError(
            f"the coherence would take {4 * values / 2**30:.1f} GiB; "
            "lower window or max_cyclic_hz, or pass fewer samples"
        )
    coherence = each_row(lambda row: _coherence(row, window, spacing, shifts), samples)
    return SpectralCoherence(
        coherence=coherence,
        hz=hz,
        cyclic_hz=np.arange(shifts) * fs / size,
        enhanced_envelope=coherence.mean(axis=-2),
    )


def _coherence(samples: np.ndarray, window: int, spacing: int, shifts: int) -> np.ndarray:
    size, reach = spacing * window, MAIN_LOBE * spacing
    one_sided, _ = unit_spectrum(samples, faded=window, size=size)
    two_sided = np.concatenate([one_sided, one_sided[(size - 1) // 2 : 0 : -1].conj()])
    # Falling bins, so that a shift down in frequency is a step forward in the array.
    top = window // 2 * spacing
    falling = two_sided.take(np.arange(top + reach, -reach - shifts, -1), mode="wrap")
    kernel = _hann_power(np.arange(-reach, reach + 1) / spacing)
    scales = (_smoothed(power_of(falling), kernel) + EMPTY).astype(np.float32) ** -0.5

    # Row j of each starts at the j-th carrier from the top.
    below = sliding_window_view(falling, len(kernel) + shifts - 1)[::spacing]
    below_scales = sliding_window_view(scales, shifts)[::spacing]
    points = scipy.fft.next_fast_len(below.shape[1], real=True)
    coherence = np.empty((window // 2 + 1, shifts), np.float32)
    rows_at_once = max(POINTS_AT_ONCE // points, 4)
    for first in range(0, len(coherence), rows_at_once):
        rows = slice(first, first + rows_at_once)
        carriers = below[rows, : len(kernel)] * kernel * below_scales[rows, :1]
        products = scipy.fft.fft(below[rows], points)
        products *= scipy.fft.fft(carriers, points).conj()
        cyclic = scipy.fft.ifft(products, overwrite_x=True)[:, :shifts]
        coherence[::-1][rows] = np.abs(cyclic) * below_scales[rows]
    return np.minimum(coherence, 1, out=coherence)


def _hann_power(bins: np.ndarray) -> np.ndarray:
    """The squared spectrum of a Hann window at these offsets, with a sum of one."""
    power = (np.sinc(bins) + (np.sinc(bins - 1) + np.sinc(bins + 1)) / 2) ** 2
    return (power / power.sum()).astype(np.float32)


def _smoothed(power: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Convolve wherever the kernel fits, in float64 so that a loud tone spares the quiet bins."""
    points = scipy.fft.next_fast_len(len(power), real=True)
    product = scipy.fft.rfft(power.astype(float), points)
    product *= scipy.fft.rfft(kernel.astype(float), points)
    return np.abs(scipy.fft.irfft(product, points)[len(kernel) - 1 : len(power)])
