"""Estimators of a signal in unit white noise, from the finest in frequency to the finest in time.

Each scales its coefficients by max(0, 1 - threshold / local power). The fewer coefficients the
local power averages, the higher its threshold must be.
"""

import jax
import jax.numpy as jnp
import jax.scipy.fft
import numpy as np

SPECTRAL = ((1, 2.5), (8, 1.25), (64, 1.05))  # DCT bins pooled, threshold
SHORT_TIME = ((128, 3, 2.0), (32, 9, 1.4), (16, 3, 2.0))  # frame length, bins averaged, threshold
OVERLAP = 4


def dct(signal: jax.Array) -> jax.Array:
    return jax.scipy.fft.dct(signal, norm="ortho")


def idct(coefficients: jax.Array) -> jax.Array:
    return jax.scipy.fft.idct(coefficients, norm="ortho")


def estimates(white: jax.Array, filled: jax.Array) -> jax.Array:
    """Every estimator's answer, as DCT coefficients. `filled` is the share that is not padding."""
    in_time = dct(jnp.stack([white, *(_short_time(white, *how) for how in SHORT_TIME)]))
    in_frequency = [_spectral(in_time[0], pool, threshold * filled) for pool, threshold in SPECTRAL]
    return jnp.concatenate([jnp.stack(in_frequency), in_time[1:]])


def frames(signal: jax.Array, size: int) -> jax.Array:
    """A circular short-time Fourier transform in which unit noise has unit power."""
    shifted = [jnp.roll(signal, -k * size // OVERLAP).reshape(-1, size) for k in range(OVERLAP)]
    return jnp.fft.rfft(jnp.stack(shifted, axis=1).reshape(-1, size) * _window(size, signal.dtype))


def _window(size: int, dtype: np.dtype) -> np.ndarray:
    return (np.sin(np.pi * (np.arange(size) + 0.5) / size) * np.sqrt(2 / size)).astype(dtype)[None]


def _short_time(white: jax.Array, size: int, bins: int, threshold: float) -> jax.Array:
    cells = frames(white, size)
    power = _average(_average(cells.real**2 + cells.imag**2, 3, axis=0), bins, axis=1)
    shrunk = jnp.fft.irfft(cells * _gain(power, threshold).astype(cells.dtype))
    shrunk = (shrunk * _window(size, white.dtype)).reshape(-1, OVERLAP, size)
    parts = [jnp.roll(shrunk[:, k].ravel(), k * size // OVERLAP) for k in range(OVERLAP)]
    return sum(parts[1:], parts[0]) * (size / OVERLAP)


def _spectral(coefficients: jax.Array, pool: int, threshold: jax.Array) -> jax.Array:
    pools = coefficients.reshape(-1, pool)
    power = _average(_average(jnp.mean(pools**2, axis=1), 3, axis=0), 3, axis=0)
    return (pools * _gain(power, threshold)[:, None]).ravel()


def _gain(power: jax.Array, threshold: jax.Array | float) -> jax.Array:
    return 1 - threshold / jnp.maximum(power, threshold)


def _average(values: jax.Array, width: int, axis: int) -> jax.Array:
    padding = [(width // 2,) * 2 if i == axis else (0, 0) for i in range(values.ndim)]
    padded, size = jnp.pad(values, padding, mode="reflect"), values.shape[axis]
    shifted = [jax.lax.slice_in_dim(padded, i, i + size, axis=axis) for i in range(width)]
    return sum(shifted[1:], shifted[0]) / width
