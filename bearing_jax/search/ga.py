"""A real-coded genetic algorithm."""

import jax
import jax.numpy as jnp

from bearing_jax.search.population import Box, Generation

BLEND = 0.5  # how far past its parents a child may fall, as a share of their distance
MUTATION_RATE = 0.2
MUTATION_SIZE = 0.2  # standard deviation, as a share of the box


def move(key: jax.Array, parents: Generation, box: Box) -> jax.Array:
    """Tournaments of two, blend crossover and Gaussian mutation. The best so far survives."""
    here = parents.positions
    choosing, blending, striking, mutating = jax.random.split(key, 4)
    left, right = jax.random.randint(choosing, (2, 2, len(here)), 0, len(here))
    mother, father = here[jnp.where(parents.scores[left] <= parents.scores[right], left, right)]
    share = jax.random.uniform(blending, here.shape, here.dtype, -BLEND, 1 + BLEND)
    children = mother + share * (father - mother)
    jumps = jax.random.normal(mutating, here.shape, here.dtype) * (box.upper - box.lower)[None]
    struck = jax.random.bernoulli(striking, MUTATION_RATE, here.shape)
    return (children + jnp.where(struck, MUTATION_SIZE * jumps, 0)).at[0].set(parents.best)
