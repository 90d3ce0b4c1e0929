"""The VMD iteration (Dragomiretskiy and Zosso, 2014), on real gains.

The mirrored signal's spectrum is its DCT-II, and every mode is that spectrum times a real gain,
so a sweep needs only the gains g and the power P. With q = alpha (f - centre)^2:

    g_k      <- (g_k + r) / (1 + q_k)          r = 1 - sum(g) - multiplier / 2
    r        <- g_k q_k
    centre_k <- sum(f g_k^2 P) / sum(g_k^2 P)

Carrying r, where the textbook subtracts the other modes from the signal, cancels nothing. That
keeps float32 accurate beside a tone 60 dB over the rest.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.runtime.devices import exact_dot

SWEEPS_PER_CHECK = 8


class Controls(NamedTuple):
    """The scalars that steer one decomposition. Each may be a NumPy scalar or traced.

    Attributes:
        modes: How many of the starting centres are in use. The others' gains stay near zero.
        alpha: The bandwidth penalty, or a tuple with one for each starting centre.
        tol: The change at which to stop. None compiles the stopping rule away.
        max_iter: The most sweeps to run.
        tau: The multiplier's step. None compiles the multiplier away.
        first_free: The first centre that may move, so 1 holds the first where it starts.
    """

    modes: Any
    alpha: Any
    tol: Any
    max_iter: Any
    tau: Any = None
    first_free: Any = 0

    def alpha_of(self, slot: int) -> Any:
        """Return one mode's bandwidth penalty."""
        return self.alpha[slot] if isinstance(self.alpha, tuple) else self.alpha


class State(NamedTuple):
    """What one sweep hands to the next."""

    gains: Any
    centers: Any
    rest: Any  # r above
    multiplier: Any  # half of it; None without `tau`


class Solution(NamedTuple):
    """Where the sweeps ended. The `Layout` decides what holds one value for each mode.

    Attributes:
        gains: (modes, frequencies), each mode's share of the spectrum.
        centers: (modes,), in cycles per sample.
        iterations: The number of sweeps run.
        converged: Whether the stopping rule was met.
    """

    gains: Any
    centers: Any
    iterations: Any
    converged: Any


class Layout(NamedTuple):
    """How a launcher holds one value for each mode, and sums over frequency."""

    pack: Callable  # a list of values -> the launcher's container
    each: Callable  # (function, *containers) -> container
    dot: Callable


STACKED = Layout(
    pack=jnp.stack,
    each=lambda function, *stacks: jax.vmap(function)(*stacks),
    dot=exact_dot,
)


def first_state(
    power: jax.Array, starts: Any, controls: Controls, layout: Layout = STACKED
) -> State:
    """Start with empty modes."""
    zero = power * 0
    return State(
        gains=layout.pack([zero for _ in range(len(starts))]),
        centers=starts,
        rest=zero + 1,
        multiplier=None if controls.tau is None else zero,
    )


def sweeper(
    freq: jax.Array, power: jax.Array, slots: int, controls: Controls, layout: Layout = STACKED
) -> Callable[[Any, State], State]:
    """Make the body of a `fori_loop` that sweeps once. `gradients.py` holds its transpose."""
    limits = jnp.finfo(power.dtype)
    tiny = float(limits.tiny)
    # A power of two this large hands r on unchanged, and leaves a gain whose square underflows.
    closed = power.dtype.type(2.0 ** (limits.maxexp * 9 // 16))
    shut = [jnp.where(k < controls.modes, power.dtype.type(0), closed) for k in range(slots)]
    free = layout.pack([jnp.asarray(k >= controls.first_free) for k in range(slots)])

    def recenter(gain: jax.Array, center: jax.Array, is_free: jax.Array) -> jax.Array:
        energy = layout.dot(gain * gain, power)
        # Summing distances, not frequencies, keeps rounding from adding up to a drift.
        moment = layout.dot(gain * gain * (freq - center), power)
        shift = moment / jnp.maximum(energy, tiny)
        return jnp.where(is_free & (energy > tiny), center + shift, center)

    def sweep(_: Any, state: State) -> State:
        gains, centers, rest, multiplier = state
        updated = []
        for k in range(slots):
            penalty = controls.alpha_of(k) * (freq - centers[k]) ** 2 + shut[k]
            updated.append((gains[k] + rest) / (1 + penalty))
            rest = updated[k] * penalty
        gains = layout.pack(updated)
        if controls.tau is not None:
            ascent = controls.tau / 2 * (rest + multiplier)
            rest, multiplier = rest + ascent, multiplier - ascent
        return State(gains, layout.each(recenter, gains, centers, free), rest, multiplier)

    return sweep


def run_sweeps(
    freq: jax.Array, power: jax.Array, starts: Any, controls: Controls, layout: Layout = STACKED
) -> Solution:
    """Sweep until sum_k |du_k|^2 / |u_k|^2 a sweep falls below `tol`, or `max_iter` is reached."""
    limits = jnp.finfo(power.dtype)
    tiny = float(limits.tiny)
    slots = len(starts)
    sweep = sweeper(freq, power, slots, controls, layout)

    def relative_change(new: jax.Array, old: jax.Array) -> jax.Array:
        energy = layout.dot(new * new, power)
        return jnp.abs(layout.dot((new - old) ** 2, power)) / jnp.maximum(energy, tiny**0.5)

    def sweep_and_check(loop: tuple) -> tuple:
        before, done, _ = loop
        count = jnp.minimum(SWEEPS_PER_CHECK, controls.max_iter - done)
        after = jax.lax.fori_loop(jnp.int32(0), count, sweep, before)
        changes = layout.each(relative_change, after.gains, before.gains)
        change = sum(changes[k] for k in range(slots)) / (count * count).astype(power.dtype)
        return after, done + count, change

    def unsettled(loop: tuple) -> jax.Array:
        _, done, change = loop
        return (done < controls.max_iter) & (change >= controls.tol)

    start = first_state(power, starts, controls, layout)
    if controls.tol is None:
        gains, centers, _, _ = jax.lax.fori_loop(jnp.int32(0), controls.max_iter, sweep, start)
        never = controls.max_iter < 0  # False, as an array of the launcher's own kind
        return Solution(gains=gains, centers=centers, iterations=controls.max_iter, converged=never)
    (gains, centers, _, _), done, change = jax.lax.while_loop(
        unsettled, sweep_and_check, (start, jnp.int32(0), power.dtype.type(limits.max))
    )
    return Solution(gains=gains, centers=centers, iterations=done, converged=change < controls.tol)
