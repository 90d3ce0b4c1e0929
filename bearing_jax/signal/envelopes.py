"""Envelopes: the magnitude of the analytic signal, in which a fault's repeated impacts show."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_signal
from bearing_jax.core.validation import check_positive
from bearing_jax.signal.spectra import power_of


class AmplitudeSpectrum(NamedTuple):
    """A one-sided spectrum, in which a sine's line is as high as its peak.

    Attributes:
        hz: (lines,) the frequencies.
        amplitude: (..., lines), with the signal's batch axes in front.
    """

    hz: np.ndarray
    amplitude: np.ndarray


def hilbert_envelope(samples: Any, weights: np.ndarray | None = None) -> Any:
    """Take half the envelope along the last axis, with the `rfft` bins times `weights`."""
    xp = samples.__array_namespace__()
    spectrum = xp.fft.rfft(samples)
    if weights is not None:
        spectrum = spectrum * weights.astype(spectrum.dtype)
    return xp.abs(xp.fft.ifft(spectrum, samples.shape[-1]))


def squared_envelopes(
    spectrum: np.ndarray, first_bins: np.ndarray, width: int, length: int
) -> np.ndarray:
    """Square `band_envelope` for a bank of bands of one width, as (bands, length)."""
    bands = sliding_window_view(spectrum, width)[first_bins]
    return power_of(scipy.fft.ifft(bands, length, overwrite_x=True))


def band_envelope(band: np.ndarray, length: int) -> np.ndarray:
    """Take the envelope of a run of FFT bins, up to a factor, at `length` evenly spaced times.

    Moving a band down to 0 Hz leaves its envelope as it was, so a narrow band needs few samples.
    """
    return np.abs(scipy.fft.ifft(band, length))


def dct_envelope(coefficients: jax.Array, stride: int = 1) -> jax.Array:
    """Take the envelope of DCT coefficients, up to a factor, at `bins / stride` even times.

    The analytic signal of a cosine series is the same series with complex exponentials, so one
    FFT gives it. Adding up stretches of the series first samples it more sparsely, but exactly.
    """
    bins = coefficients.shape[-1]
    series = coefficients.at[..., 0].multiply(0.5)
    period = 2 * bins // stride
    if period < bins:
        series = series.reshape(*series.shape[:-1], -1, period).sum(axis=-2)
    analytic = jnp.fft.rfft(series, period)[..., :-1]
    return jnp.sqrt(power_of(analytic))


def envelope_spectrum(
    signal: ArrayLike, *, fs: float, band_hz: ArrayLike | None = None, squared: bool = False
) -> AmplitudeSpectrum:
    """Take the spectrum of one band's envelope, in which repeated impacts are lines.

    The band is cut from the signal's FFT, and the envelope is the magnitude of its analytic
    signal. No window is applied. It works under `jax.jit`, `jax.vmap` and `jax.grad`, with `fs` and
    `band_hz` static.

    Args:
        signal: (..., samples). Leading axes are a batch.
        fs: The sample rate in Hz.
        band_hz: The band to demodulate, as (low, high), or (..., 2) with one for each row. The
            default is the whole spectrum. `kurtogram` suggests one.
        squared: Square the envelope first (Ho and Randall, 2000).

    Returns:
        Frequencies up to fs / 2, and peak amplitudes in the signal's unit, or in its square.

    Raises:
        InputError: If the signal is unusable, or the band holds none of its frequencies.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> phase = 2 * np.pi * np.arange(8000) / 8000
        >>> signal = (1 + 0.5 * np.cos(37 * phase)) * np.sin(2000 * phase)
        >>> hz, amplitude = bj.envelope_spectrum(signal, fs=8000, band_hz=(1000, 3000))
        >>> print(hz[amplitude.argmax()], amplitude.max().round(3))
        37.0 0.5
    """
    samples = as_signal(signal)
    check_positive("fs", fs)
    if not isinstance(samples, jax.core.Tracer):
        samples = np.asarray(samples)
    xp, length = samples.__array_namespace__(), samples.shape[-1]
    hz = np.fft.rfftfreq(length, 1 / fs)
    varying = samples - samples.mean(axis=-1, keepdims=True)
    varying = varying.astype(xp.promote_types(varying.dtype, np.float32))
    envelope = hilbert_envelope(varying, _analytic_weights(hz, band_hz, samples.shape))
    if squared:
        envelope = envelope**2
    lines = xp.fft.rfft(envelope - envelope.mean(axis=-1, keepdims=True))
    return AmplitudeSpectrum(hz=hz, amplitude=xp.abs(lines) * (2 / length))


def _analytic_weights(hz: np.ndarray, band_hz: Any, shape: tuple[int, ...]) -> np.ndarray:
    """What turns the `rfft` of signals of this shape into that of their band's analytic signal."""
    try:
        edges = np.asarray((0, np.inf) if band_hz is None else band_hz, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"band_hz must hold numbers, got {band_hz!r}") from error
    if edges.shape not in ((2,), (*shape[:-1], 2)):
        raise InputError(f"band_hz must be (low, high), or one such pair a row; got {band_hz!r}")
    weights = 2.0 * ((hz > edges[..., :1]) & (hz <= edges[..., 1:]))
    if not weights.any(axis=-1).all():
        raise InputError(
            f"band_hz must rise and lie within the signal's 0 to {hz[-1]:g} Hz, "
            f"which has a line every {hz[1]:g} Hz; got {band_hz!r}"
        )
    if shape[-1] % 2 == 0:
        weights[..., -1] /= 2  # the Nyquist frequency is its own mirror image
    return weights.reshape((1,) * (len(shape) - weights.ndim) + weights.shape)
