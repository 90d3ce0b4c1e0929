"""The compiled core: search for K and alpha, decompose with the winner, and select."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import scipy.fft

from bearing_jax.decomposition import initial_centers
from bearing_jax.decomposition.dct_spectrum import Spectrum, analyse, prepare, synthesise
from bearing_jax.decomposition.solver import solve, solve_roughly, sort_by_center
from bearing_jax.decomposition.sweeps import Controls, Solution
from bearing_jax.denoising import objectives, pearson, shrinkage
from bearing_jax.denoising.noise_floor import Noise, noise_floor
from bearing_jax.denoising.recorded_floor import level_floor
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.runtime.devices import devices_for, over_devices
from bearing_jax.runtime.exported import exported_jit
from bearing_jax.search import baselines, ga, gwo, pso, woa
from bearing_jax.search.population import Best, Box, Optimizer, memoryless, minimize

OPTIMIZERS = {
    "woa-vmd": memoryless(woa.move),
    "pso-vmd": Optimizer(pso.init, pso.step),
    "gwo-vmd": Optimizer(gwo.init, gwo.step),
    "ga-vmd": memoryless(ga.move),
    "random-vmd": memoryless(baselines.random_move),
    "grid-vmd": memoryless(baselines.grid_move),
}


class Tuned(NamedTuple):
    """Denoised signals, one a row. Modes past the K that won are zero and not kept.

    Attributes:
        signal: (rows, N) clean samples.
        modes: (rows, K, N).
        centers: (rows, K) in cycles per sample.
        correlations: (rows, K) with the input.
        kept: (rows, K) booleans.
        history: A `Best` whose positions are (K, alpha). None where nothing was searched for.
        mode_powers: (rows, 2, K), each mode's power before and after, up to a common factor.
    """

    signal: np.ndarray
    modes: np.ndarray
    centers: np.ndarray
    correlations: np.ndarray
    kept: np.ndarray
    history: Best | None
    mode_powers: np.ndarray


class Settled(NamedTuple):
    """What is fixed beforehand, so that several signals share their modes."""

    position: Any  # K and alpha, or None to search for them
    spectrum: Any  # DCT magnitudes to solve the modes on
    own_spectrum: Any  # those of this axis alone, with which its modes are correlated


class _Filters(NamedTuple):
    """What the compiled program finds for one signal."""

    shrunk: Any  # the padded clean signal; None where whole modes are selected
    gains: Any  # (K, bins)
    centers: Any
    correlations: Any
    kept: Any
    history: Best | None


def search_and_clean(
    rows: np.ndarray,
    seed: int,
    settings: Denoiser,
    noise: Noise,
    dtype: np.dtype,
    settled: Settled | None = None,
) -> Tuned:
    """Denoise (rows, N) signals that have no mean.

    The transforms at their exact length run on the host, so that nearby lengths share compiled
    code.
    """
    length = rows.shape[-1]
    coefficients, scale = analyse(rows, dtype)
    padded = np.pad((rows / scale).astype(dtype), ((0, 0), (0, coefficients.shape[-1] - length)))
    floor = noise_floor(padded, length, scale, noise) if settings.needs_floor else None
    if floor is not None and isinstance(noise, np.ndarray):
        padded, floor = level_floor(padded, floor)
    found = _tune_rows(
        (coefficients, padded, floor),
        np.int32(length),
        np.int32(seed),
        settled,
        settings=settings,
        # A user's objective sees waveforms, so only then is the length compiled in.
        exact_length=length if callable(settings.objective) else None,
        devices=devices_for(len(rows)),
    )
    found = jax.device_get(found)

    gains = found.gains[..., :length]
    spectra = gains * coefficients[:, None, :length]
    modes = synthesise(spectra, length)
    before = np.einsum("rkn,rkn->rk", spectra, spectra)
    if found.shrunk is None:
        clean = modes.sum(axis=1, where=found.kept[..., None])
        after = before * found.kept
    else:
        clean = found.shrunk[:, :length]
        after = np.einsum("rkn,rkn,rn->rk", gains, gains, scipy.fft.dct(clean) ** 2)
    modes *= scale[..., None].astype(dtype)
    return Tuned(
        signal=clean * scale,
        modes=modes,
        centers=found.centers,
        correlations=found.correlations,
        kept=found.kept,
        history=found.history,
        mode_powers=np.stack([before, after], axis=1) * scale[..., None] ** 2,
    )


@exported_jit(_Filters, Settled, Best)
def _tune_rows(
    rows: tuple[jax.Array, jax.Array, jax.Array | None],
    length: jax.Array,
    seed: jax.Array,
    settled: Settled | None,
    *,
    settings: Denoiser,
    exact_length: int | None,
    devices: tuple,
) -> _Filters:
    def tune(row: tuple[jax.Array, jax.Array, jax.Array | None]) -> _Filters:
        coefficients, padded, floor = row
        searching, probing = jax.random.split(jax.random.key(seed))
        deciding = settled.spectrum if settled else coefficients
        spectrum = prepare(deciding, length)._replace(coefficients=coefficients)
        found = None
        if floor is not None:
            found = shrinkage.candidates(
                padded, floor, spectrum.length, probing, follows_signal=settings.noise != "white"
            )
        if settled is None or settled.position is None:
            risk = None if found is None else (found.risk, found.priors)
            history = _search(spectrum, risk, searching, settings, exact_length)
            position = history.position[-1]
        else:
            history, position = None, settled.position
        count, solution = _decompose(solve, spectrum, position, settings)
        gains, centers, _, _ = sort_by_center(solution, count)
        in_use = jnp.arange(len(gains), dtype=jnp.int32) < count
        filters = jnp.where(in_use[:, None], gains, 0)
        own = settled.own_spectrum if settled else coefficients
        correlations = pearson.correlations((filters * own[None])[:, 1:], own[1:])
        if found and settings.selection == "shrink":
            clean, kept = shrinkage.reconstruct(found, spectrum, gains, count)
        else:
            clean, kept = None, pearson.select(correlations, settings.min_correlation)
        return _Filters(
            shrunk=clean,
            gains=filters,
            centers=jnp.where(in_use, centers, 0),
            correlations=correlations,
            kept=kept & in_use,
            history=history,
        )

    return over_devices(tune, rows, devices)


def _search(
    spectrum: Spectrum, risk: Any, key: jax.Array, settings: Denoiser, exact_length: int | None
) -> Best:
    # The risk sees the gains only in a few wide cells. Stored models of version 1 use the coloured
    # floor, and must keep their K and alpha.
    is_rough = settings.objective == "risk" and settings.noise != "coloured"
    solver = solve_roughly if is_rough else solve

    def fitness(position: jax.Array, args: tuple) -> jax.Array:
        spectrum, risk = args
        modes, solution = _decompose(solver, spectrum, position, settings)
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
            return shrinkage.estimated_error(risk[0], risk[1], spectrum, solution.gains, modes)
        score = objectives.ENVELOPE_SCORES[settings.objective]
        return objectives.best_mode_score(score, spectrum, solution.gains, modes)

    lower, upper = jnp.array(
        [settings.k_range, settings.alpha_range], spectrum.coefficients.dtype
    ).T
    alpha_step = (settings.alpha_range[1] - settings.alpha_range[0]) / settings.alpha_steps
    method = settings.method
    history = minimize(
        fitness,
        Box(lower, upper, step=jnp.array([1, alpha_step or 1], lower.dtype)),
        optimizer=OPTIMIZERS[method] if isinstance(method, str) else method,
        key=key,
        population=settings.population,
        iterations=settings.iterations,
        args=(spectrum, risk),
    )
    if settings.objective == "envelope-entropy":
        history = history._replace(score=history.score + jnp.log2(spectrum.length))
    return history


def _decompose(
    solver: Callable, spectrum: Spectrum, position: Any, settings: Denoiser
) -> tuple[jax.Array, Solution]:
    modes, dtype = position[0].astype(jnp.int32), position.dtype
    tol = dtype.type(settings.tol) if settings.tol else None
    controls = Controls(modes, position[1], tol, jnp.int32(settings.max_iter))
    return modes, solver(
        spectrum, initial_centers.uniform(settings.k_range[1], modes, dtype), controls
    )
