"""Run the sweeps on the coarsest grid that is accurate enough, with the device's best launcher."""

from functools import partial

import jax
import jax.numpy as jnp

from bearing_jax.decomposition import gpu_kernel, quadrature
from bearing_jax.decomposition.dct_spectrum import Spectrum
from bearing_jax.decomposition.gradients import with_gradients
from bearing_jax.decomposition.sweeps import Controls, Solution, run_sweeps
from bearing_jax.runtime.devices import batched_cond

# The largest estimated error at which a coarse grid's answer stands, by bytes a number.
ACCEPTED_ERROR = {4: 1e-4, 8: 1e-9}


@with_gradients
def _launch(freq: jax.Array, power: jax.Array, starts: jax.Array, controls: Controls) -> Solution:
    if not gpu_kernel.supports(power, starts, controls):
        return run_sweeps(freq, power, starts, controls)
    return jax.lax.platform_dependent(
        freq, power, starts, controls, cuda=gpu_kernel.run_fused, default=run_sweeps
    )


def solve(spectrum: Spectrum, starts: jax.Array, controls: Controls) -> Solution:
    """Return each mode's gain at every bin. Mode k is the one that began at start k."""
    (freq, power), *finer = spectrum.grids
    solution = _launch(freq, power, starts, controls)
    if not finer:
        return solution

    alpha = jnp.max(jnp.asarray(controls.alpha))
    estimate = partial(quadrature.error_estimate, freq=freq, weights=power, alpha=alpha)
    errors = jax.vmap(estimate)(solution.gains, solution.centers)
    in_use = jnp.arange(starts.size, dtype=jnp.int32) < controls.modes
    too_coarse = ~jnp.all(errors < ACCEPTED_ERROR[power.dtype.itemsize], where=in_use)

    def refine() -> Solution:
        sweeps = jnp.where(too_coarse, controls.max_iter, 0)  # the batch's other rows sit out
        return solve(
            spectrum._replace(grids=tuple(finer)), starts, controls._replace(max_iter=sweeps)
        )

    return batched_cond(too_coarse, refine, lambda: _at_every_bin(solution, spectrum))


def solve_roughly(spectrum: Spectrum, starts: jax.Array, controls: Controls) -> Solution:
    """Like `solve`, but trust the coarsest grid. That leaves a third as much to compile."""
    (freq, power), *finer = spectrum.grids
    solution = _launch(freq, power, starts, controls)
    return _at_every_bin(solution, spectrum) if finer else solution


def _at_every_bin(solution: Solution, spectrum: Spectrum) -> Solution:
    return solution._replace(gains=quadrature.interpolate(solution.gains, spectrum.power.size))


def sort_by_center(solution: Solution, modes: jax.Array) -> Solution:
    """Put the modes in use first, in rising frequency."""
    in_use = jnp.arange(solution.centers.size, dtype=jnp.int32) < modes
    rising = jnp.argsort(jnp.where(in_use, solution.centers, jnp.inf))
    return solution._replace(gains=solution.gains[rising], centers=solution.centers[rising])
