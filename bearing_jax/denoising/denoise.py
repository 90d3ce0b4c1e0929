"""The public entry to every denoiser."""

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import scipy.fft

from bearing_jax.denoising import pearson, rivals, segments, tuned_vmd
from bearing_jax.denoising.settings import RIVAL_METHODS, Denoiser, denoiser
from bearing_jax.devices import joined, map_rows
from bearing_jax.errors import InputError, check_count, check_positive
from bearing_jax.signal.checks import as_signal, working_dtype

log = logging.getLogger(__name__)

GAINS_AT_ONCE = 2**28  # whales x modes x samples in one batch on an accelerator


class History(NamedTuple):
    """The best candidate so far, after the first population and after each iteration."""

    k: np.ndarray
    alpha: np.ndarray
    fitness: np.ndarray


class Denoised(NamedTuple):
    """Fields have the input's batch axes in front. In a batch, modes past a row's `k` are zero."""

    signal: np.ndarray
    k: Any
    alpha: Any  # None for methods without VMD, like `history`
    kept: np.ndarray  # (K,) booleans
    centers: np.ndarray  # (K,), in Hz when `fs` was given, else in cycles per sample
    correlations: np.ndarray  # (K,), Pearson's r with the input
    modes: np.ndarray  # (K, N), of the input less its mean, before any shrinkage
    history: History | None


def denoise(
    signal: Any,
    *,
    preset: str | Denoiser = "default",
    fs: float | None = None,
    seed: int = 0,
    **settings: Any,
) -> Denoised:
    """Remove noise from a signal. Time is on the last axis; leading axes are a batch.

    Both presets search for VMD's K and alpha with whales. "default" minimises the estimated
    error and shrinks the noise inside the modes. "paper" minimises envelope entropy and adds up
    the modes whose correlation with the input reaches 0.6, or takes the best one if none does.
    The mean is set aside first and restored at the end.

    Args:
        preset: "default", "paper", or a `Denoiser`.
        fs: The sample rate in Hz. It only sets the unit of `centers`.
        seed: Seeds the search. Every row of a batch uses it.
        **settings: Fields of `Denoiser` to change, such as `method="ga-vmd"`, `k_range=(3, 10)`,
            or `objective=function`, where `function(modes, signal)` uses `jax.numpy` and returns
            the number to minimise.
    """
    chosen = denoiser(preset, **settings)
    if fs is not None:
        check_positive("fs", fs)
    signal = as_signal(signal)
    if isinstance(signal, jax.core.Tracer):
        raise InputError("denoise compiles itself: pass it a batch in place of using jit or vmap")
    result = denoise_rows(np.asarray(signal).reshape(-1, signal.shape[-1]), chosen, seed)
    lowest = chosen.min_correlation
    if chosen.selects_by_correlation and np.any(result.correlations.max(axis=1) < lowest):
        log.info("No mode's correlation reached %g, so the best one was kept.", lowest)
    most = int(result.k.max())
    result = result._replace(
        kept=result.kept[:, :most],
        centers=result.centers[:, :most] * (fs or 1),
        correlations=result.correlations[:, :most],
        modes=result.modes[:, :most],
    )

    def with_batch_axes(rows: np.ndarray) -> Any:
        shaped = rows.reshape(signal.shape[:-1] + rows.shape[1:])
        return shaped if shaped.ndim else shaped.item()

    return jax.tree.map(with_batch_axes, result)


def denoise_rows(
    rows: np.ndarray,
    settings: Denoiser,
    seed: int,
    on_rows: Callable[[int], None] = lambda _count: None,
) -> Denoised:
    """`denoise` on checked rows, with centres in cycles per sample."""
    check_count("seed", seed, 0)
    dtype = working_dtype(rows)
    mean = rows.mean(axis=1, keepdims=True, dtype=np.float64)
    varying = rows - mean
    if settings.method in RIVAL_METHODS:
        result = _with_rival(varying, settings, seed, on_rows)
    else:
        result = _with_vmd(varying, settings, seed, dtype, on_rows)
    # Wider than the solver's numbers, so that a large offset cannot round the result away.
    wide = np.float32 if rows.dtype == np.float32 else np.float64
    return result._replace(signal=(result.signal + mean).astype(wide, copy=False))


def _with_vmd(
    rows: np.ndarray, settings: Denoiser, seed: int, dtype: np.dtype, on_rows: Callable
) -> Denoised:
    if rows.shape[1] > segments.LONGEST_WHOLE:
        tuned = joined([segments.search_and_clean(row, seed, settings, dtype) for row in rows])
        on_rows(len(rows))
    else:
        gains = settings.population * settings.k_range[1] * rows.shape[1]
        tuned = map_rows(
            lambda chunk: tuned_vmd.search_and_clean(chunk, seed, settings, dtype),
            rows,
            rows_at_once=GAINS_AT_ONCE // gains,
            on_rows=on_rows,
        )
    position, fitness = tuned.history
    if not np.isfinite(fitness[:, -1]).all():
        raise InputError("the objective gave no finite value for any K and alpha")
    history = History(position[..., 0].astype(int), position[..., 1], fitness)
    k, alpha = history.k[:, -1], history.alpha[:, -1]
    return Denoised(
        tuned.signal, k, alpha, tuned.kept, tuned.centers, tuned.correlations, tuned.modes, history
    )


def _with_rival(rows: np.ndarray, settings: Denoiser, seed: int, on_rows: Callable) -> Denoised:
    results = []
    for row in rows:
        clean, modes, kept = rivals.split_and_clean(row, settings, seed)
        spectra = scipy.fft.dct(modes)
        power = (spectra / (np.abs(spectra).max() or 1)) ** 2
        centers = power @ np.arange(row.size) / (2 * row.size) / power.sum(axis=1).clip(min=1e-300)
        correlations = pearson.correlations(spectra[:, 1:], scipy.fft.dct(row)[1:])
        order = np.argsort(centers)
        results.append((clean, kept[order], centers[order], correlations[order], modes[order]))
        on_rows(1)
    cleaned, *by_mode = zip(*results, strict=True)
    counts = np.array([len(kept) for kept in by_mode[0]])

    def stacked(arrays: tuple[np.ndarray, ...]) -> np.ndarray:
        padded = np.zeros((len(arrays), counts.max(), *arrays[0].shape[1:]), arrays[0].dtype)
        for target, array in zip(padded, arrays, strict=True):
            target[: len(array)] = array
        return padded

    kept, centers, correlations, modes = map(stacked, by_mode)
    return Denoised(np.stack(cleaned), counts, None, kept, centers, correlations, modes, None)
