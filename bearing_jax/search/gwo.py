"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.search.population import Box, Generation

LEADERS = 3  # the alpha, beta and delta wolves


class Leaders(NamedTuple):
    """The best wolves so far, the best first."""

    positions: jax.Array
    scores: jax.Array


def init(key: jax.Array, box: Box, population: int) -> tuple[jax.Array, Leaders]:
    """Scatter the pack. Any wolf that is scored outranks the first leaders."""
    positions = box.draw(key, population)
    return positions, Leaders(
        positions=jnp.resize(positions, (LEADERS, positions.shape[1])),
        scores=jnp.full(LEADERS, jnp.inf, positions.dtype),
    )


def step(key: jax.Array, leaders: Leaders, pack: Generation, box: Box) -> tuple[jax.Array, Leaders]:
    """Move each wolf to the mean of L - A |C L - X| over the leaders L.

    A = 2 a r - a and C = 2 r', with a falling from 2 to 0.
    """
    here = pack.positions
    scores = jnp.concatenate([leaders.scores, pack.scores])
    top = jnp.argsort(scores)[:LEADERS]
    leaders = Leaders(positions=jnp.concatenate([leaders.positions, here])[top], scores=scores[top])

    a = 2 * (1 - pack.number.astype(here.dtype) / pack.moves)
    r_a, r_c = jax.random.uniform(key, (2, LEADERS, *here.shape), here.dtype)
    lead = leaders.positions[:, None]
    steps = lead - (2 * a * r_a - a) * jnp.abs(2 * r_c * lead - here[None])
    return steps.mean(axis=0), leaders
