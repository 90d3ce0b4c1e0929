"""Decomposing a batch, with its transforms in SciPy where they can be and else in XLA.

Every signal here has a channel axis. Its channels share their modes' filters and centres.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.core.samples import working_dtype
from bearing_jax.decomposition import initial_centers
from bearing_jax.decomposition.dct_spectrum import Spectrum, analyse, prepare, synthesise
from bearing_jax.decomposition.settings import Settings
from bearing_jax.decomposition.solver import solve, sort_by_center
from bearing_jax.decomposition.sweeps import Solution
from bearing_jax.runtime.devices import devices_for, map_rows, on_cpu, over_devices


class Decomposition(NamedTuple):
    """The modes of a signal, sorted by centre. Every field has the signal's batch axes in front.

    Attributes:
        modes: (..., K, samples), in the signal's unit. From `mvmd`, (..., K, channels, samples).
        centers: (..., K), in Hz when `fs` was given, and otherwise in cycles per sample.
        residual: The signal less the modes, in the signal's shape.
        iterations: (...), the number of sweeps run.
        converged: (...), whether the stopping rule was met.
    """

    modes: jax.Array
    centers: jax.Array
    residual: jax.Array
    iterations: jax.Array
    converged: jax.Array


def decompose(samples: Any, settings: Settings, *, has_channels: bool) -> Decomposition:
    """Decompose checked signals of (..., samples), or of (..., channels, samples)."""
    axes = 2 if has_channels else 1
    rows = samples.size // math.prod(samples.shape[-axes:])
    # Under jit even work on constants is staged, and the probe then comes back as a tracer.
    leaves = jax.tree.leaves((samples, settings, _probe()))
    traced = any(isinstance(leaf, jax.core.Tracer) for leaf in leaves)
    one_numpy_row = isinstance(samples, np.ndarray) and samples.ndim == axes
    if not traced and (on_cpu() or one_numpy_row):
        return _through_scipy(np.asarray(samples, np.float64), settings, axes)
    # Under the caller's jit, or on devices that the caller chose, the placement is theirs.
    placed_by_caller = traced or getattr(samples, "committed", False)
    return _on_device(samples, settings, axes, () if placed_by_caller else devices_for(rows))


@jax.jit
def _probe() -> jax.Array:
    return jnp.int32(0)


def _through_scipy(signal: np.ndarray, settings: Settings, axes: int) -> Decomposition:
    """The transforms run outside XLA, so a new length does not compile."""

    def decompose_chunk(chunk: np.ndarray) -> Decomposition:
        return _decompose_rows(chunk, settings, devices_for(len(chunk)))

    rows = _as_rows(signal, axes)
    if len(rows) == 1:  # for a short signal, batching would cost a tenth of the time
        found = _decompose_rows(rows, settings, ())
    else:
        found = map_rows(decompose_chunk, rows, rows_at_once=1)
    return Decomposition._make(map(jnp.asarray, _shaped_like(found, signal.shape, axes)))


@partial(jax.jit, static_argnames=("axes", "devices"))
def _on_device(signal: jax.Array, settings: Settings, axes: int, devices: tuple) -> Decomposition:
    rows = _as_rows(signal, axes).astype(working_dtype(signal))
    return _shaped_like(_decompose_rows(rows, settings, devices), signal.shape, axes)


def _as_rows(signal: Any, axes: int) -> Any:
    """(rows, channels, samples), where one signal spans the last `axes` axes."""
    return signal.reshape(-1, math.prod(signal.shape[-axes:-1]), signal.shape[-1])


def _shaped_like(rows: Decomposition, shape: tuple[int, ...], axes: int) -> Decomposition:
    batch, one_signal = shape[:-axes], shape[-axes:]
    return Decomposition(
        modes=rows.modes.reshape(*batch, -1, *one_signal),
        centers=rows.centers.reshape(*batch, -1),
        residual=rows.residual.reshape(shape),
        iterations=rows.iterations.reshape(batch),
        converged=rows.converged.reshape(batch),
    )


def _decompose_rows(rows: Any, settings: Settings, devices: tuple) -> Decomposition:
    """Decompose (rows, channels, samples), with the transforms in SciPy for a NumPy array."""
    dtype, length = settings.fs.dtype, rows.shape[-1]
    coefficients, scale = analyse(rows, dtype, peak_axes=(-2, -1))
    if isinstance(rows, np.ndarray):
        found = _outermost_mode_spectra(coefficients, np.int32(length), settings, devices)
        solution = Solution._make(map(np.asarray, found))
    else:
        solution = _mode_spectra(coefficients, np.int32(length), settings, devices)
    parts = synthesise(solution.gains, length)
    parts *= scale[..., None].astype(dtype)
    return Decomposition(
        modes=parts,
        centers=solution.centers,
        residual=(rows - parts.sum(axis=1)).astype(dtype),
        iterations=solution.iterations,
        converged=solution.converged,
    )


def _mode_spectra(
    rows: jax.Array, length: Any, settings: Settings, devices: tuple, outermost: bool = False
) -> Solution:
    """Decompose rows of DCT coefficients. The `gains` returned are multiplied by them."""

    def decompose_row(coefficients: jax.Array) -> Solution:
        # In a lockstep batch, one row that needs every bin would make all run twice.
        spectrum = prepare(coefficients, length, halve_short=outermost and on_cpu())
        solution = solve(spectrum, _starting_centers(spectrum, settings), settings.controls)
        solution = sort_by_center(solution, settings.controls.modes)
        return solution._replace(
            gains=solution.gains[:, None] * coefficients[None],
            centers=solution.centers * settings.fs,
        )

    return over_devices(decompose_row, rows, devices)


# Only an outermost jit takes options. Wide vectors save a sixth on the CPUs that have them.
_outermost_mode_spectra = jax.jit(
    partial(_mode_spectra, outermost=True),
    static_argnums=3,
    compiler_options={"xla_cpu_prefer_vector_width": 512},
)


def _starting_centers(spectrum: Spectrum, settings: Settings) -> jax.Array:
    modes, controls, dtype = settings.modes, settings.controls, spectrum.coefficients.dtype
    if settings.rule == "uniform":
        centers = initial_centers.uniform(modes, modes, dtype)
    elif settings.rule == "peak":
        centers = initial_centers.peaks(modes, spectrum, controls.alpha, controls.first_free)
    elif settings.rule == "zero":
        centers = jnp.zeros(modes, dtype)
    elif settings.rule == "random":
        centers = initial_centers.random(modes, spectrum, settings.seed_or_centers)
    else:
        centers = settings.seed_or_centers
    held_at_dc = controls.first_free > 0
    return centers.at[0].set(jnp.where(held_at_dc, 0, centers[0]))
