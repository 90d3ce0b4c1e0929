"""Reverse-mode gradients through the sweeps, in memory that does not grow with their number.

The centres often still move when the sweeps stop, so differentiating the fixed point would be
wrong. This goes back through the very sweeps that ran. Their states are made again, a block at a
time, from a fixed number of checkpoints.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.decomposition.sweeps import Controls, Solution, State, first_state, sweeper
from bearing_jax.runtime.devices import exact_dot, largest_in_batch

BLOCK_BYTES = 2**21  # of gains that are held at once, so that they stay near the cache
SHORTEST_BLOCK, LONGEST_BLOCK = 16, 128  # in sweeps
CHECKPOINTS = 32  # more blocks than this share them, and are made again more than once

Launcher = Callable[[jax.Array, jax.Array, jax.Array, Controls], Solution]


class _Record(NamedTuple):
    """What going back through one sweep needs."""

    gains: jax.Array  # after it
    energies: jax.Array
    old_centers: jax.Array
    new_centers: jax.Array
    unexplained: jax.Array | None  # 1 - sum(gains), which the multiplier follows


class _Gradient(NamedTuple):
    """The loss's gradient to a state, and to the inputs through the sweeps after that state."""

    state: State
    power: jax.Array
    alphas: jax.Array
    tau: Any  # None without a multiplier


def with_gradients(launch: Launcher) -> Launcher:
    """Give `run_sweeps`, or a launcher that does the same, a rule for `jax.grad`.

    Every mode must be in use, and the number of sweeps counts as a constant.
    """

    def forward(*inputs: Any) -> tuple[Solution, tuple]:
        solution = launch(*inputs)
        return solution, (*inputs, solution.iterations)

    differentiable = jax.custom_vjp(launch)
    differentiable.defvjp(forward, _backward)
    return differentiable


def _backward(saved: tuple, to_solution: Solution) -> tuple:
    freq, power, starts, controls, iterations = saved
    sweep = sweeper(freq, power, len(starts), controls)
    start = first_state(power, starts, controls)
    # A coarse grid whose answer was rejected has no part in the loss.
    matters = jnp.any(to_solution.gains != 0) | jnp.any(to_solution.centers != 0)
    # One count for a whole batch keeps `vmap` from copying the stores at each step.
    total = largest_in_batch(jnp.where(matters, iterations, 0))
    block_size = min(max(BLOCK_BYTES // start.gains.nbytes, SHORTEST_BLOCK), LONGEST_BLOCK)
    blocks = -(-total // block_size)
    spacing = jnp.maximum(-(-blocks // CHECKPOINTS), 1)

    def advance(state: State, block_count: jax.Array) -> State:
        return jax.lax.fori_loop(jnp.int32(0), block_count * block_size, sweep, state)

    def keep_checkpoint(index: jax.Array, store: State) -> State:
        return _put(store, index, advance(_take(store, index - 1), spacing))

    checkpoints = _put(_store_for(start, CHECKPOINTS), jnp.int32(0), start)
    checkpoints = jax.lax.fori_loop(
        jnp.int32(1), -(-blocks // spacing), keep_checkpoint, checkpoints
    )

    def record_sweep(index: jax.Array, loop: tuple[State, _Record]) -> tuple[State, _Record]:
        before, records = loop
        after = sweep(index, before)
        return after, _put(records, index, _record(before, after, power))

    def undo_block(undone: jax.Array, loop: tuple[_Gradient, _Record]) -> tuple[_Gradient, _Record]:
        gradient, records = loop
        block = blocks - 1 - undone
        count = jnp.minimum(block_size, total - block * block_size)
        state = advance(_take(checkpoints, block // spacing), block % spacing)
        _, records = jax.lax.fori_loop(jnp.int32(0), count, record_sweep, (state, records))

        # Only under `vmap` can a row have run fewer sweeps than `total`.
        own_count = jnp.clip(iterations - block * block_size, 0, count)

        def undo(step: jax.Array, gradient: _Gradient) -> _Gradient:
            record = _take(records, own_count - 1 - step)
            return _undo_sweep(gradient, record, freq, power, controls)

        return jax.lax.fori_loop(jnp.int32(0), own_count, undo, gradient), records

    nothing = jax.tree.map(jnp.zeros_like, _Gradient(start, power, starts, controls.tau))
    at_end = nothing._replace(
        state=nothing.state._replace(gains=to_solution.gains, centers=to_solution.centers)
    )
    records = _store_for(_record(start, start, power), block_size)
    found, _ = jax.lax.fori_loop(jnp.int32(0), blocks, undo_block, (at_end, records))

    to_alpha = tuple(found.alphas) if isinstance(controls.alpha, tuple) else found.alphas.sum()
    to_controls = Controls(
        modes=None, alpha=to_alpha, tol=None, max_iter=None, tau=found.tau, first_free=None
    )
    return None, found.power, found.state.centers, to_controls


def _record(before: State, after: State, power: jax.Array) -> _Record:
    return _Record(
        gains=after.gains,
        energies=jax.vmap(exact_dot, (0, None))(after.gains * after.gains, power),
        old_centers=before.centers,
        new_centers=after.centers,
        unexplained=None if after.multiplier is None else after.rest + after.multiplier,
    )


def _undo_sweep(
    gradient: _Gradient, record: _Record, freq: jax.Array, power: jax.Array, controls: Controls
) -> _Gradient:
    """The transpose of one sweep. `jax.vjp` would have to run the sweep once more."""
    to_gains, to_centers, to_rest, to_multiplier = gradient.state
    gains, to_tau = record.gains, gradient.tau
    slots = len(gains)
    alphas = jnp.stack([controls.alpha_of(k) for k in range(slots)])

    # centre = sum(f g^2 P) / sum(g^2 P)
    is_free = jnp.arange(slots, dtype=jnp.int32) >= controls.first_free
    moved = is_free & (record.energies > jnp.finfo(power.dtype).tiny)
    pull = jnp.where(moved, to_centers / record.energies, 0)
    lever = gains * (freq[None] - record.new_centers[:, None])
    to_gains += 2 * pull[:, None] * lever * power[None]
    to_power = gradient.power + exact_dot(pull, lever * gains)

    if controls.tau is not None:
        to_ascent = to_rest - to_multiplier
        to_tau += exact_dot(to_ascent, record.unexplained) / 2
        to_rest += controls.tau / 2 * to_ascent
        to_multiplier += controls.tau / 2 * to_ascent

    # g <- (g + r) / (1 + q) and r <- g q, so the old g and the old r have the same gradient.
    to_rests = [to_rest]
    for k in reversed(range(slots)):
        penalty = alphas[k] * (freq - record.old_centers[k]) ** 2
        to_rests.insert(0, (to_gains[k] + to_rests[0] * penalty) / (1 + penalty))
    # XLA does not vectorise a loop that it has fused with a stack.
    stacked = jax.lax.optimization_barrier(jnp.stack(to_rests))
    to_penalties = gains * (stacked[1:] - stacked[:-1])

    # q = alpha (f - centre)^2
    weighted = to_penalties * (freq[None] - record.old_centers[:, None])
    first_moments = exact_dot(weighted, jnp.ones_like(freq))
    second_moments = exact_dot(weighted, freq) - record.old_centers * first_moments
    to_old_centers = jnp.where(moved, 0, to_centers) - 2 * alphas * first_moments
    return _Gradient(
        state=State(stacked[:-1], to_old_centers, stacked[0], to_multiplier),
        power=to_power,
        alphas=gradient.alphas + second_moments,
        tau=to_tau,
    )


def _store_for(example: Any, size: int) -> Any:
    return jax.tree.map(lambda leaf: jnp.zeros((size, *leaf.shape), leaf.dtype), example)


def _put(store: Any, index: jax.Array, value: Any) -> Any:
    return jax.tree.map(
        lambda rows, row: jax.lax.dynamic_update_index_in_dim(rows, row, index, 0), store, value
    )


def _take(store: Any, index: jax.Array) -> Any:
    return jax.tree.map(
        lambda rows: jax.lax.dynamic_index_in_dim(rows, index, keepdims=False), store
    )
