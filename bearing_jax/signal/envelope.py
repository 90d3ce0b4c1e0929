"""Envelopes of modes, straight from their DCT coefficients."""

import jax
import jax.numpy as jnp


def envelope(coefficients: jax.Array, stride: int = 1) -> jax.Array:
    """The analytic signal's magnitude, up to a factor, at `bins / stride` evenly spaced times.

    The analytic signal of a cosine series is the same series with complex exponentials, so one
    FFT gives it. Adding up stretches of the series first samples it more sparsely, but exactly.
    """
    bins = coefficients.shape[-1]
    series = coefficients.at[..., 0].multiply(0.5)
    period = 2 * bins // stride
    if period < bins:
        series = series.reshape(*series.shape[:-1], -1, period).sum(axis=-2)
    analytic = jnp.fft.rfft(series, period)[..., :-1]
    return jnp.sqrt(analytic.real**2 + analytic.imag**2)
