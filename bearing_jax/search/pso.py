"""Particle swarm optimisation (Kennedy and Eberhart, 1995), with Clerc's constriction."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.search.population import Box, Generation

INERTIA = 0.7298
PULL = 1.4962  # towards a particle's own best, and towards the swarm's


class Swarm(NamedTuple):
    """What each particle remembers."""

    velocities: jax.Array
    own_best: jax.Array
    own_best_scores: jax.Array


def init(key: jax.Array, box: Box, population: int) -> tuple[jax.Array, Swarm]:
    """Scatter the particles, at rest."""
    positions = box.draw(key, population)
    return positions, Swarm(
        velocities=jnp.zeros_like(positions),
        own_best=positions,
        own_best_scores=jnp.full(population, jnp.inf, positions.dtype),
    )


def step(key: jax.Array, swarm: Swarm, generation: Generation, box: Box) -> tuple[jax.Array, Swarm]:
    """Move by v <- w v + c r (own best - x) + c r' (best - x). A wall stops a particle."""
    here = generation.positions
    improved = generation.scores < swarm.own_best_scores
    own_best = jnp.where(improved[:, None], here, swarm.own_best)
    to_own, to_best = PULL * jax.random.uniform(key, (2, *here.shape), here.dtype)
    pulls = to_own * (own_best - here) + to_best * (generation.best[None] - here)
    moved = box.clip(here + INERTIA * swarm.velocities + pulls)
    return moved, Swarm(
        velocities=moved - here,
        own_best=own_best,
        own_best_scores=jnp.minimum(generation.scores, swarm.own_best_scores),
    )
