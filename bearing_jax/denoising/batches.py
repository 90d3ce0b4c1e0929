"""Rows of samples through any method: whole, in segments, or by a baseline."""

from collections.abc import Callable

import numpy as np
import scipy.fft

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import working_dtype
from bearing_jax.denoising import baselines, pearson, segments, tuned_vmd
from bearing_jax.denoising.noise_floor import Noise
from bearing_jax.denoising.settings import BASELINE_METHODS, Denoiser
from bearing_jax.denoising.tuned_vmd import Tuned
from bearing_jax.runtime.devices import joined, map_rows

GAINS_AT_ONCE = 2**28  # whales x modes x samples in one batch on an accelerator


def clean_rows(
    rows: np.ndarray,
    settings: Denoiser,
    *,
    noise: np.ndarray | None = None,
    seed: int = 0,
    axes: int = 1,
    on_rows: Callable[[int], None] = lambda _count: None,
) -> Tuned:
    """Denoise checked signals.

    Args:
        rows: (rows, samples). Their means are set aside and restored.
        settings: The method.
        noise: Samples of the noise alone, in place of `settings.noise`. Or a row for each axis.
        seed: Seeds the search. Every row uses it.
        axes: Each run of this many rows shares its modes.
        on_rows: Is told how many more rows are done.

    Returns:
        The clean rows and their modes, with centres in cycles per sample.
    """
    known = settings.noise if noise is None else noise
    mean = rows.mean(axis=1, keepdims=True, dtype=np.float64)
    if settings.method in BASELINE_METHODS:
        tuned = _with_baseline(rows - mean, settings, known, seed, on_rows)
    else:
        tuned = _with_vmd(rows - mean, settings, known, seed, axes, working_dtype(rows), on_rows)
    # Wider than the solver's numbers, so that a large offset cannot round the result away.
    wide = np.float32 if rows.dtype == np.float32 else np.float64
    return tuned._replace(signal=(tuned.signal + mean).astype(wide, copy=False))


def _with_vmd(
    rows: np.ndarray,
    settings: Denoiser,
    noise: Noise,
    seed: int,
    axes: int,
    dtype: np.dtype,
    on_rows: Callable[[int], None],
) -> Tuned:
    if axes > 1 or rows.shape[1] > segments.LONGEST_WHOLE:
        noises: list = list(noise) if np.ndim(noise) == 2 else [noise] * axes
        sensors = rows.reshape(-1, axes, rows.shape[1])
        tuned = joined(
            [segments.search_and_clean(s, seed, settings, noises, dtype) for s in sensors]
        )
        on_rows(len(rows))
    else:
        gains = settings.population * settings.k_range[1] * rows.shape[1]
        tuned = map_rows(
            lambda chunk: tuned_vmd.search_and_clean(chunk, seed, settings, noise, dtype),
            rows,
            rows_at_once=GAINS_AT_ONCE // gains,
            on_rows=on_rows,
        )
    assert tuned.history is not None
    if not np.isfinite(tuned.history.score[:, -1]).all():
        raise InputError("the objective gave no finite value for any K and alpha")
    return tuned


def _with_baseline(
    rows: np.ndarray, settings: Denoiser, noise: Noise, seed: int, on_rows: Callable[[int], None]
) -> Tuned:
    splits = []
    for row in rows:
        splits.append(baselines.split_and_clean(row, settings, noise, seed))
        on_rows(1)
    most = max(len(modes) for modes, _ in splits)
    return joined([_describe(row, *split, most) for row, split in zip(rows, splits, strict=True)])


def _describe(row: np.ndarray, modes: np.ndarray, cleaned: np.ndarray, slots: int) -> Tuned:
    """A baseline's components as a batch of one, sorted by centre and padded to `slots`."""
    spectra = scipy.fft.dct(modes)
    power = (spectra / (np.abs(spectra).max() or 1)) ** 2
    centers = power @ np.arange(row.size) / (2 * row.size) / power.sum(axis=1).clip(min=1e-300)
    correlations = pearson.correlations(spectra[:, 1:], scipy.fft.dct(row)[1:])
    order = np.argsort(centers)

    def in_slots(by_mode: np.ndarray) -> np.ndarray:
        padded = np.zeros((1, slots, *by_mode.shape[1:]), by_mode.dtype)
        padded[0, : len(order)] = by_mode[order]
        return padded

    powers = [in_slots(np.sum(values**2, axis=1)) for values in (modes, cleaned)]
    return Tuned(
        signal=cleaned.sum(axis=0)[None],
        modes=in_slots(modes),
        centers=in_slots(centers),
        correlations=in_slots(correlations),
        kept=in_slots(np.abs(cleaned).max(axis=1) > 0),
        history=None,
        mode_powers=np.stack(powers, axis=1),
    )
