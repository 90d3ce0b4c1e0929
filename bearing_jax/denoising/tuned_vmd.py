"""The compiled core: search for K and alpha, decompose with the winner, and select."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.denoising import objectives, pearson, shrinkage
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.devices import vmap_rows
from bearing_jax.search import blind, ga, woa
from bearing_jax.search.population import Best, Box, minimize
from bearing_jax.signal import starts
from bearing_jax.signal.solver import solve, sort_by_center
from bearing_jax.signal.spectrum import Spectrum, analyse, prepare, synthesise
from bearing_jax.signal.sweeps import Controls, Solution

MOVES = {
    "woa-vmd": woa.move,
    "ga-vmd": ga.move,
    "random-vmd": blind.random_move,
    "grid-vmd": blind.grid_move,
}


class Tuned(NamedTuple):
    """One row a signal. Modes past the K that won are zero and not kept."""

    signal: Any
    modes: Any
    centers: Any
    correlations: Any
    kept: Any
    history: Best  # positions are (K, alpha)


def search_and_clean(rows: np.ndarray, seed: int, settings: Denoiser, dtype: np.dtype) -> Tuned:
    """Denoise signals that have no mean. The transforms at their exact length run on the host,
    so that nearby lengths share compiled code."""
    length = rows.shape[-1]
    coefficients, scale = analyse(rows, dtype)
    padded = np.pad((rows / scale).astype(dtype), ((0, 0), (0, coefficients.shape[-1] - length)))
    # A user's objective sees waveforms, so only then is the length compiled in.
    exact_length = length if callable(settings.objective) else None
    tuned = jax.device_get(
        _tune_rows(coefficients, padded, np.int32(length), np.int32(seed), settings, exact_length)
    )
    modes = synthesise(tuned.modes, length)
    if tuned.signal is None:
        clean = modes.sum(axis=1, where=tuned.kept[..., None])
    else:
        clean = tuned.signal[:, :length]
    modes *= scale[..., None].astype(dtype)
    return tuned._replace(signal=clean * scale, modes=modes)


@partial(jax.jit, static_argnums=(4, 5))
def _tune_rows(
    coefficients: jax.Array,
    padded: jax.Array,
    length: jax.Array,
    seed: jax.Array,
    settings: Denoiser,
    exact_length: int | None,
) -> Tuned:
    tune = partial(_tune, settings=settings, exact_length=exact_length)
    return vmap_rows(lambda row: tune(row[0], row[1], length, seed), (coefficients, padded))


def _tune(
    coefficients: jax.Array,
    padded: jax.Array,
    length: jax.Array,
    seed: jax.Array,
    *,
    settings: Denoiser,
    exact_length: int | None,
) -> Tuned:
    searching, probing = jax.random.split(jax.random.key(seed))
    spectrum = prepare(coefficients, length)
    shrinks = settings.selection == "shrink" or settings.objective == "risk"
    found = shrinkage.candidates(padded, spectrum.length, probing) if shrinks else None

    def fitness(position: jax.Array, args: tuple) -> jax.Array:
        spectrum, risk = args
        modes, solution = _decompose(spectrum, position, settings)
        if callable(settings.objective):
            return objectives.users_score(
                settings.objective,
                spectrum,
                sort_by_center(solution, modes).gains,
                modes,
                length=exact_length or 0,
                fewest=settings.k_range[0],
            )
        if settings.objective == "risk":
            return shrinkage.estimated_error(risk, spectrum, solution.gains, modes)
        score = objectives.ENVELOPE_SCORES[settings.objective]
        return objectives.best_mode_score(score, spectrum, solution.gains, modes)

    lower, upper = jnp.array([settings.k_range, settings.alpha_range], padded.dtype).T
    alpha_step = (settings.alpha_range[1] - settings.alpha_range[0]) / settings.alpha_steps
    history = minimize(
        fitness,
        Box(lower, upper, step=jnp.array([1, alpha_step or 1], lower.dtype)),
        move=MOVES[settings.method],
        key=searching,
        population=settings.population,
        iterations=settings.iterations,
        args=(spectrum, found and found.risk),
    )
    if settings.objective == "envelope-entropy":
        history = history._replace(score=history.score + jnp.log2(spectrum.length))
    count, solution = _decompose(spectrum, history.position[-1], settings)
    gains, centers, _, _ = sort_by_center(solution, count)
    in_use = jnp.arange(len(gains), dtype=jnp.int32) < count
    modes = jnp.where(in_use[:, None], gains * coefficients[None], 0)
    correlations = pearson.correlations(modes[:, 1:], coefficients[1:])
    if found and settings.selection == "shrink":
        clean, kept = shrinkage.reconstruct(found, spectrum, gains, count)
    else:
        clean, kept = None, pearson.select(correlations, settings.min_correlation)
    return Tuned(clean, modes, jnp.where(in_use, centers, 0), correlations, kept & in_use, history)


def _decompose(
    spectrum: Spectrum, position: jax.Array, settings: Denoiser
) -> tuple[jax.Array, Solution]:
    modes, dtype = position[0].astype(jnp.int32), position.dtype
    tol = dtype.type(settings.tol) if settings.tol else None
    controls = Controls(modes, position[1], tol, jnp.int32(settings.max_iter))
    return modes, solve(spectrum, starts.uniform(settings.k_range[1], modes, dtype), controls)
