"""Where the centre frequencies start. Each rule fills `slots` centres, of which `modes` count."""

from typing import Any

import jax
import jax.numpy as jnp

from bearing_jax.decomposition.dct_spectrum import Spectrum

RULES = ("uniform", "peak", "zero", "random")


def uniform(slots: int, modes: Any, dtype: Any) -> jax.Array:
    """Space the centres evenly from zero towards the Nyquist frequency."""
    return jnp.arange(slots, dtype=dtype) * 0.5 / jnp.asarray(modes, dtype)


def random(slots: int, spectrum: Spectrum, seed: Any) -> jax.Array:
    """Draw log-uniform centres between one cycle a record and the Nyquist frequency."""
    lowest = 1 / spectrum.length
    draws = jax.random.uniform(jax.random.key(seed), (slots,), lowest.dtype)
    return jnp.sort(lowest * (0.5 / lowest) ** draws)


def peaks(slots: int, spectrum: Spectrum, alpha: Any, first_free: Any) -> jax.Array:
    """Take the strongest bin, then the strongest in what a mode there would leave, and so on."""
    alphas = jnp.broadcast_to(jnp.asarray(alpha), (slots,))

    def take(power: jax.Array, slot: jax.Array) -> tuple[jax.Array, jax.Array]:
        center = jnp.where(slot < first_free, 0, spectrum.freq[jnp.argmax(power)])
        penalty = alphas[slot] * (spectrum.freq - center) ** 2
        return power * (penalty / (1 + penalty)) ** 2, center

    _, centers = jax.lax.scan(take, spectrum.power, jnp.arange(slots, dtype=jnp.int32))
    return centers
