"""Between signals and their DCT spectra, padded so that nearby lengths share compiled code."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import jax.scipy.fft
import numpy as np
import scipy.fft

from bearing_jax.decomposition import paired_idct, quadrature
from bearing_jax.runtime.threads import usable_cores

GRID_POINTS = (1024, 4096)  # of the coarse grids
SHORT_GRID_POINTS = 512  # is enough for four in five real windows, at an alpha of 2,000
SMALLEST_STEP = 128  # between padded lengths


class Spectrum(NamedTuple):
    """One signal, ready for any number of decompositions.

    Attributes:
        coefficients: The DCT-II, zero past `length`.
        length: The number of samples, as a float.
        grids: Pairs of frequencies and power. The coarsest comes first, and every bin last.
    """

    coefficients: jax.Array
    length: jax.Array
    grids: tuple[tuple[jax.Array, jax.Array], ...]

    @property
    def freq(self) -> jax.Array:
        """Each bin's frequency in cycles per sample."""
        return self.grids[-1][0]

    @property
    def power(self) -> jax.Array:
        """Each bin's share of the power."""
        return self.grids[-1][1]


def padded_length(length: int) -> int:
    """Round up to one of four sizes an octave. Each is fast for an FFT and cuts into panels."""
    next_power_of_two = 1 << (length - 1).bit_length()
    step = max(SMALLEST_STEP, next_power_of_two // 8)
    return -(-length // step) * step


def analyse(signal: Any, dtype: Any, peak_axes: int | tuple[int, ...] = -1) -> tuple[Any, Any]:
    """Return the padded DCT of a signal scaled to a peak of one over `peak_axes`, and that scale.

    NumPy arrays go through SciPy, which needs no compilation for a new length.
    """
    xp, fft = (np, scipy.fft) if isinstance(signal, np.ndarray) else (jnp, jax.scipy.fft)
    # The scale cancels, so it needs no gradient.
    values = signal if xp is np else jax.lax.stop_gradient(signal)
    peak = xp.max(xp.abs(values), axis=peak_axes, keepdims=True)
    scale = xp.where(peak > 0, peak, 1)
    length = signal.shape[-1]
    # An offset would spread its rounding error over every bin, so it is put in afterwards.
    offset = xp.mean(signal, axis=-1, keepdims=True)
    varying = fft.dct((signal - offset) / scale)
    parts = [
        varying[..., :1] + offset / scale * (2 * length),
        varying[..., 1:],
        xp.zeros((*signal.shape[:-1], padded_length(length) - length), dtype),
    ]
    return xp.concatenate(parts, axis=-1, dtype=dtype), scale


def synthesise(coefficients: Any, length: int) -> Any:
    """Undo the transform of `analyse`."""
    if isinstance(coefficients, np.ndarray):
        if paired_idct.is_faster(length):
            return paired_idct.idct(coefficients[..., :length])
        return scipy.fft.idct(coefficients[..., :length], workers=usable_cores())
    return jax.scipy.fft.idct(coefficients[..., :length])


def prepare(coefficients: jax.Array, length: Any, *, halve_short: bool = False) -> Spectrum:
    """Find the power of one row from `analyse`, at every bin and on each coarse grid.

    A row of (channels, bins) gives the sum of its channels' power, which makes VMD multivariate.
    With `halve_short`, a spectrum that is too short for `GRID_POINTS` gets a smaller grid.
    """
    bins, dtype = coefficients.shape[-1], coefficients.dtype
    length = jnp.asarray(length, dtype)
    power = jnp.sum(coefficients.reshape(-1, bins) ** 2, axis=0)
    # The sweeps do not depend on the power's scale, so it needs no gradient.
    power /= jax.lax.stop_gradient(jnp.maximum(power.sum(), jnp.finfo(dtype).tiny))
    counts = [count for count in GRID_POINTS if 2 * count < bins]
    if halve_short and not counts and bins >= 2 * SHORT_GRID_POINTS:
        counts = [SHORT_GRID_POINTS]
    coarse = [
        (
            quadrature.positions(bins, count).astype(dtype) / (2 * length),
            quadrature.fold(power, count),
        )
        for count in counts
    ]
    every_bin = jnp.arange(bins, dtype=dtype) / (2 * length), power
    return Spectrum(coefficients=coefficients, length=length, grids=(*coarse, every_bin))
