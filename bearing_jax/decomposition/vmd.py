"""Variational mode decomposition, of one channel and of several together."""

import jax
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_signal, working_dtype
from bearing_jax.decomposition.batches import Decomposition, decompose
from bearing_jax.decomposition.settings import (
    DEFAULT_ALPHA,
    DEFAULT_MAX_ITER,
    DEFAULT_MODES,
    DEFAULT_TOL,
    checked_settings,
)


def vmd(
    signal: ArrayLike,
    *,
    modes: int = DEFAULT_MODES,
    alpha: ArrayLike = DEFAULT_ALPHA,
    tau: float | jax.Array = 0.0,
    init: str | ArrayLike = "uniform",
    dc: bool = False,
    tol: float | jax.Array = DEFAULT_TOL,
    max_iter: int | jax.Array = DEFAULT_MAX_ITER,
    fs: float | jax.Array | None = None,
    seed: int | jax.Array = 0,
) -> Decomposition:
    """Split a signal into band-limited modes (Dragomiretskiy and Zosso, 2014).

    Each sweep filters what the other modes leave by 1 / (1 + alpha (f - centre)^2), with f in
    cycles per sample, then moves the centre to the mode's mean frequency. The signal is mirrored
    at its ends. Works under `jax.jit` and `jax.vmap`, where `modes`, `dc` and a named `init` must
    be static. `jax.grad` reaches the signal, `alpha`, `tau` and given starting centres, through
    the sweeps that were run.

    Args:
        signal: (..., samples), at least 16 finite real samples. Leading axes are a batch.
        modes: The number of modes, K, from 1 to 64.
        alpha: The bandwidth penalty. Larger values give narrower modes. K values give each mode
            its own, in the order of the starting centres.
        tau: The multiplier's step, below 4. Zero leaves noise in the residual; above zero the
            modes are pushed to add up to the signal.
        init: "uniform", "peak", "zero", "random", or K starting centres in the unit of `centers`.
        dc: Hold the first mode at zero frequency.
        tol: Stop when sum_k |change in u_k|^2 / |u_k|^2 a sweep is below this, checked every eight
            sweeps. Zero runs exactly `max_iter` sweeps.
        max_iter: The most sweeps to run.
        fs: The sample rate in Hz. Without it, frequencies are in cycles per sample.
        seed: The random seed for `init="random"`.

    Returns:
        The modes, their centres and the residual. They are float32, or float64 when JAX has it
        enabled and the signal is not float32.

    Raises:
        InputError: If the signal or a setting is out of range. Traced values cannot be checked.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> time = np.arange(1000) / 1000
        >>> signal = np.cos(2 * np.pi * 50 * time) + np.cos(2 * np.pi * 300 * time)
        >>> found = bj.vmd(signal, modes=2, fs=1000)
        >>> found.modes.shape
        (2, 1000)
        >>> found.centers.round().tolist()
        [50.0, 300.0]
    """
    samples = as_signal(signal)
    settings = checked_settings(
        working_dtype(samples),
        modes=modes,
        alpha=alpha,
        tau=tau,
        init=init,
        dc=dc,
        tol=tol,
        max_iter=max_iter,
        fs=fs,
        seed=seed,
    )
    return decompose(samples, settings, has_channels=False)


def mvmd(
    signal: ArrayLike,
    *,
    modes: int = DEFAULT_MODES,
    alpha: ArrayLike = DEFAULT_ALPHA,
    tau: float | jax.Array = 0.0,
    init: str | ArrayLike = "uniform",
    dc: bool = False,
    tol: float | jax.Array = DEFAULT_TOL,
    max_iter: int | jax.Array = DEFAULT_MAX_ITER,
    fs: float | jax.Array | None = None,
    seed: int | jax.Array = 0,
) -> Decomposition:
    """Split channels that were recorded together into shared modes (Rehman and Aftab, 2019).

    This is `vmd` with the power summed over the channels, so mode k has the same centre and the
    same filter in each. A loud channel counts for more: divide each by its RMS to weigh them
    alike. It works under `jax.jit`, `jax.vmap` and `jax.grad` as `vmd` does.

    Args:
        signal: (..., channels, samples), at least 16 finite real samples. Leading axes are a batch.
        modes, alpha, tau, init, dc, tol, max_iter, fs, seed: As in `vmd`.

    Returns:
        Modes of shape (..., K, channels, samples), their K centres and the residual.

    Raises:
        InputError: If the signal or a setting is out of range. Traced values cannot be checked.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> low, high = np.cos(2 * np.pi * np.outer([50, 300], np.arange(1000) / 1000))
        >>> found = bj.mvmd([low, high, low - high], modes=2, fs=1000)
        >>> found.modes.shape
        (2, 3, 1000)
        >>> found.centers.round().tolist()
        [50.0, 300.0]
    """
    samples = as_signal(signal)
    if samples.ndim < 2:
        raise InputError(f"mvmd takes (channels, samples), got shape {samples.shape}; use vmd")
    settings = checked_settings(
        working_dtype(samples),
        modes=modes,
        alpha=alpha,
        tau=tau,
        init=init,
        dc=dc,
        tol=tol,
        max_iter=max_iter,
        fs=fs,
        seed=seed,
    )
    return decompose(samples, settings, has_channels=True)
