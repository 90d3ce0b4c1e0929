"""The public entry to every denoiser."""

import logging
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import jax
import numpy as np
from jax.typing import ArrayLike

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.samples import as_known_signal, as_one_live_signal
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.denoising.batches import clean_rows
from bearing_jax.denoising.settings import BASELINE_METHODS, Denoiser, Objective, denoiser
from bearing_jax.denoising.tuned_vmd import Tuned
from bearing_jax.search.population import Optimizer

log = logging.getLogger(__name__)

FEWEST_NOISE_SAMPLES = 256
LOUDEST_NOISE = 2.0  # times the RMS of the recording that it is said to be part of


class History(NamedTuple):
    """The search's best candidate so far, after the first population and after each iteration.

    Attributes:
        k: (iterations + 1,) the number of modes.
        alpha: (iterations + 1,) the bandwidth penalty.
        fitness: (iterations + 1,) the objective's value, where lower is better.
    """

    k: np.ndarray
    alpha: np.ndarray
    fitness: np.ndarray


class Denoised(NamedTuple):
    """A denoised signal, and what was done to it.

    Fields have the input's batch axes in front. In a batch, modes past a row's `k` are zero.

    Attributes:
        signal: (N,) the clean samples, in the input's unit.
        k: The number of modes, K.
        alpha: VMD's bandwidth penalty. None for methods without VMD.
        kept: (K,) whether any of each mode is in `signal`.
        centers: (K,) in Hz when `fs` was given, else in cycles per sample.
        correlations: (K,) each mode's Pearson correlation with the input.
        modes: (K, N) the modes of the input less its mean, before any noise is removed.
        history: The search's progress. None for methods without VMD.
        removed: The share of the input's power about its mean that was removed, from 0 to 1.
        removed_by_mode: (K,) the share of each mode's power that was removed.
    """

    signal: np.ndarray
    k: int | np.ndarray
    alpha: float | np.ndarray | None
    kept: np.ndarray
    centers: np.ndarray
    correlations: np.ndarray
    modes: np.ndarray
    history: History | None
    removed: float | np.ndarray
    removed_by_mode: np.ndarray


def denoise(
    signal: ArrayLike,
    *,
    preset: str | Denoiser = "default",
    noise: Literal["white", "coloured"] | ArrayLike | None = None,
    fs: float | None = None,
    seed: int = 0,
    joint: bool = False,
    method: str | Optimizer | None = None,
    objective: str | Objective | None = None,
    selection: str | None = None,
    min_correlation: float | None = None,
    k_range: tuple[int, int] | None = None,
    alpha_range: tuple[float, float] | None = None,
    alpha_steps: int | None = None,
    population: int | None = None,
    iterations: int | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    ensemble: int | None = None,
) -> Denoised:
    """Remove noise from a signal, by VMD whose K and alpha are searched for by whales.

    This is WOA-VMD: the whale optimisation algorithm (Mirjalili and Lewis, 2016) over variational
    mode decomposition (Dragomiretskiy and Zosso, 2014).

    The default preset removes only what is evidently white noise. It shrinks the noise inside
    each mode, and the whales minimise Stein's estimate of the error. The "paper" preset minimises
    envelope entropy and adds up the modes whose correlation with the input reaches 0.6. The mean
    is kept, and the result never has more power than the input.

    Args:
        signal: Real samples, with time on the last axis. Leading axes are a batch.
        preset: "default", "paper", or a `Denoiser`.
        noise: What is known of the noise. "white" is the default. "coloured" takes any smooth
            slope of the spectrum for noise. An array holds at least 256 samples of the noise
            alone, at the signal's rate and in its unit.
        fs: The sample rate in Hz. It only sets the unit of `centers`.
        seed: Seeds the search. Every row of a batch uses it.
        joint: Take the signal as (..., channels, samples), such as a sensor's three axes, and give
            the channels the same modes by multivariate VMD. `noise` may then have a row for each.
        method, objective, selection, min_correlation: Changes to the preset. See `Denoiser`.
        k_range, alpha_range, alpha_steps, population, iterations: The same, for the search.
        tol, max_iter, ensemble: The same, for each decomposition.

    Returns:
        The clean signal, its modes, and the share of the power that was removed.

    Example:
        >>> import bearing_jax as bj
        >>> made = bj.simulate("inner", seconds=1)
        >>> out = bj.denoise(made.signal, fs=made.fs)
        >>> bool(bj.snr_db(made.clean, out.signal) > bj.snr_db(made.clean, made.signal) + 4)
        True
    """
    is_named = noise is None or isinstance(noise, str)
    chosen = denoiser(
        preset,
        noise=noise if is_named else None,
        method=method,
        objective=objective,
        selection=selection,
        min_correlation=min_correlation,
        k_range=k_range,
        alpha_range=alpha_range,
        alpha_steps=alpha_steps,
        population=population,
        iterations=iterations,
        tol=tol,
        max_iter=max_iter,
        ensemble=ensemble,
    )
    if not is_named:
        chosen = replace(chosen, noise="white")  # a recording takes the place of any other guess
    if noise is not None and not chosen.needs_floor:
        raise InputError("this method or preset estimates no noise, so it cannot use `noise`")
    if fs is not None:
        check_positive("fs", fs)
    check_count("seed", seed, 0)
    checked = as_known_signal(signal, "denoise")
    rows = checked.reshape(-1, checked.shape[-1])
    if joint and (checked.ndim < 2 or chosen.method in BASELINE_METHODS):
        raise InputError("joint denoising takes (channels, samples), and a method that uses VMD")
    axes = checked.shape[-2] if joint else 1
    noise_samples = None if is_named else _checked_noises(noise, rows, axes)

    tuned = clean_rows(rows, chosen, noise=noise_samples, seed=seed, axes=axes)
    result = _result(rows, tuned, fs)
    lowest = chosen.min_correlation
    if chosen.selects_by_correlation and np.any(result.correlations.max(axis=1) < lowest):
        log.info("No mode's correlation reached %g, so the best one was kept.", lowest)

    def with_batch_axes(by_row: np.ndarray) -> Any:
        shaped = by_row.reshape(checked.shape[:-1] + by_row.shape[1:])
        return shaped if shaped.ndim else shaped.item()

    return jax.tree.map(with_batch_axes, result)


def _checked_noises(noise: Any, rows: np.ndarray, axes: int) -> np.ndarray:
    if axes == 1 or np.ndim(noise) != 2:
        return _checked_noise(noise, rows)
    if len(noise) != axes:
        raise InputError(f"the noise needs one row, or {axes}; got shape {np.shape(noise)}")
    return np.stack([_checked_noise(noise[axis], rows[axis::axes]) for axis in range(axes)])


def _checked_noise(noise: Any, rows: np.ndarray) -> np.ndarray:
    with error_context("the noise"):
        samples = as_one_live_signal(noise).astype(np.float64)
        if len(samples) < FEWEST_NOISE_SAMPLES:
            raise InputError(f"it needs {FEWEST_NOISE_SAMPLES} samples, got {len(samples)}")
        if any(np.array_equal(samples, row) for row in rows):
            raise InputError("it is the recording itself; record the noise alone")
        # Steps between samples, since a long recording of noise may also hold a slow drift.
        loudest = np.diff(rows.astype(np.float64)).std(axis=1).max()
        if np.diff(samples).std() > LOUDEST_NOISE * loudest:
            raise InputError("it is louder than the recording that holds it; check their units")
    return samples


def _result(rows: np.ndarray, tuned: Tuned, fs: float | None) -> Denoised:
    if tuned.history is None:
        history = alpha = None
        k = np.count_nonzero(tuned.mode_powers[:, 0], axis=1).clip(min=1)
    else:
        position, fitness = map(np.asarray, tuned.history)
        history = History(k=position[..., 0].astype(int), alpha=position[..., 1], fitness=fitness)
        k, alpha = history.k[:, -1], history.alpha[:, -1]
    in_use = slice(k.max())
    signal, removed = _no_louder(tuned.signal, rows)
    before, after = tuned.mode_powers[:, 0, in_use], tuned.mode_powers[:, 1, in_use]
    return Denoised(
        signal=signal,
        k=k,
        alpha=alpha,
        kept=tuned.kept[:, in_use],
        centers=tuned.centers[:, in_use] * (fs or 1),
        correlations=tuned.correlations[:, in_use],
        modes=tuned.modes[:, in_use],
        history=history,
        removed=removed,
        removed_by_mode=1 - _share_left(before, after).clip(max=1),
    )


def _no_louder(clean: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give `clean` the input's mean and at most its power, and say what share it lacks.

    Modes overlap and estimators are blended, so their sum can overshoot by a little.
    """
    varying = clean - clean.mean(axis=1, keepdims=True, dtype=np.float64)
    after = np.einsum("rn,rn->r", varying, varying) / rows.shape[1]
    left = _share_left(rows.var(axis=1, dtype=np.float64), after)
    varying /= np.sqrt(left.clip(min=1))[:, None]
    varying += rows.mean(axis=1, keepdims=True, dtype=np.float64)
    return varying.astype(clean.dtype, copy=False), 1 - left.clip(max=1)


def _share_left(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.divide(after, before, out=np.ones_like(after), where=before > 0)


def channel_of(result: Denoised, index: int) -> Denoised:
    """Take one channel's result out of a joint one."""
    return jax.tree.map(
        lambda field: field[index] if field.ndim > 1 else field[index].item(), result
    )
