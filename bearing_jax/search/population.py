"""What every search shares: score the population, remember the best, then move."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from bearing_jax.core.errors import InputError
from bearing_jax.runtime.devices import batched_cond, in_turn_on_cpu


class Box(NamedTuple):
    """Where a search may go. Positions are scored at the nearest step.

    Attributes:
        lower: (dimensions,) the lowest values. For the denoiser they are K and alpha.
        upper: (dimensions,) the highest values.
        step: (dimensions,) the distance between the values that are scored.
    """

    lower: jax.Array
    upper: jax.Array
    step: jax.Array

    def snap(self, positions: jax.Array) -> jax.Array:
        """Move (population, dimensions) positions to the nearest step from `lower`."""
        lower, step = self.lower[None], self.step[None]
        return self.clip(lower + jnp.round((positions - lower) / step) * step)

    def clip(self, positions: jax.Array) -> jax.Array:
        """Bring (population, dimensions) positions inside the bounds."""
        return jnp.clip(positions, self.lower[None], self.upper[None])

    def draw(self, key: jax.Array, count: int) -> jax.Array:
        """Draw this many positions, uniformly inside the bounds."""
        shape, dtype = (count, self.lower.size), self.lower.dtype
        return jax.random.uniform(key, shape, dtype, self.lower[None], self.upper[None])


class State(NamedTuple):
    """A search between two steps.

    Attributes:
        positions: (population, dimensions), to be scored next.
        tried: (generations, population, dimensions), NaN where not yet reached.
        scores: (generations, population), infinite where not yet reached.
        generation: How many populations have been scored.
        memory: The optimiser's own state.
    """

    positions: jax.Array
    tried: jax.Array
    scores: jax.Array
    generation: jax.Array
    memory: Any


class Generation(NamedTuple):
    """A scored population, from which an `Optimizer` makes the next.

    Attributes:
        positions: (population, dimensions).
        scores: (population,). Lower is better.
        best: (dimensions,), the best position so far.
        number: This generation's, from 0.
        moves: How many the whole search makes.
    """

    positions: jax.Array
    scores: jax.Array
    best: jax.Array
    number: jax.Array
    moves: int


class Best(NamedTuple):
    """The best candidate so far. From `minimize`, each field has one row for each generation.

    Attributes:
        position: (..., dimensions), on the box's steps.
        score: (...), its fitness.
    """

    position: jax.Array
    score: jax.Array


Fitness = Callable[[jax.Array, Any], jax.Array]
Move = Callable[[jax.Array, Generation, Box], jax.Array]


class Optimizer(NamedTuple):
    """A population search, as two pure functions that are written with `jax.numpy`.

    The package scores the candidates, clips them to the box and remembers the best. Give it to
    `denoise` as `method`.

    Attributes:
        init: `init(key, box, population)` returns the first positions, of shape (population,
            dimensions), and a state: None, or any arrays that `step` needs.
        step: `step(key, state, generation, box)` takes a scored `Generation`, and returns the next
            positions and a state of the same shapes.

    Example:
        >>> import jax
        >>> import bearing_jax as bj
        >>> def init(key, box, population):
        ...     return box.draw(key, population), None
        >>> def step(key, state, generation, box):
        ...     jumps = jax.random.normal(key, generation.positions.shape)
        ...     return generation.best + 0.2 * (box.upper - box.lower) * jumps, state
        >>> near_the_best = bj.Optimizer(init, step)
    """

    init: Callable[[jax.Array, Box, int], tuple[jax.Array, Any]]
    step: Callable[[jax.Array, Any, Generation, Box], tuple[jax.Array, Any]]


def memoryless(move: Move) -> Optimizer:
    """Make an optimiser that starts at random, and needs only the last generation to move."""
    return Optimizer(
        init=lambda key, box, population: (box.draw(key, population), None),
        step=lambda key, _, generation, box: (move(key, generation, box), None),
    )


def _checked(name: str, call: Callable, box: Box, population: int) -> tuple[jax.Array, Any]:
    """Call one of an optimiser's functions, which may be a user's."""
    try:
        answer = call()
    except (jax.errors.JAXTypeError, jax.errors.JAXIndexError) as error:
        raise InputError(
            f"the optimiser's {name} is compiled, so write it with jax.numpy, "
            "without NumPy calls or Python branches on its arguments"
        ) from error
    shape = (population, box.lower.size)
    if not isinstance(answer, tuple) or len(answer) != 2 or jnp.shape(answer[0]) != shape:
        raise InputError(f"the optimiser's {name} must return positions of {shape} and a state")
    return box.clip(jnp.asarray(answer[0], box.lower.dtype)), answer[1]


def _check_same_state(before: Any, after: Any) -> None:
    """Name the fault that `lax.scan` would report in its own terms."""

    def is_same(old: Any, new: Any) -> bool:
        old, new = jax.typeof(old), jax.typeof(new)
        return old.shape == new.shape and (old.dtype == new.dtype or old.weak_type)

    same_tree = jax.tree.structure(before) == jax.tree.structure(after)  # type: ignore[operator]
    if not same_tree or not jax.tree.all(jax.tree.map(is_same, before, after)):
        given, returned = (jax.tree.map(jax.typeof, state) for state in (before, after))
        raise InputError(
            "the optimiser's step must return a state with the shapes and types that init gave: "
            f"{given}, not {returned}"
        )


def init(key: jax.Array, box: Box, optimizer: Optimizer, population: int, iterations: int) -> State:
    """Make the first population, and room for the history of `iterations` moves."""
    positions, memory = _checked(
        "init", lambda: optimizer.init(key, box, population), box, population
    )
    positions = jnp.where(jnp.isnan(positions), box.lower[None], positions)
    tried = jnp.full((iterations + 1, *positions.shape), jnp.nan, positions.dtype)
    scores = jnp.full_like(tried[..., 0], jnp.inf)
    return State(
        positions=positions, tried=tried, scores=scores, generation=jnp.int32(0), memory=memory
    )


def step(
    key: jax.Array, state: State, *, fitness: Fitness, args: Any, box: Box, optimizer: Optimizer
) -> tuple[State, Best]:
    """Score the population with `vmap` and move it. A candidate is scored once a search."""
    population, dimensions = state.positions.shape
    tried = state.tried.at[state.generation].set(box.snap(state.positions))
    history = tried.reshape(-1, dimensions)
    current = state.generation * population + jnp.arange(population, dtype=jnp.int32)
    matches = (history[current, None] == history[None]).all(axis=-1)
    first_seen = jnp.argmax(matches, axis=1)

    def score(position: jax.Array, is_new: jax.Array, args: Any) -> jax.Array:
        worst = jnp.full((), jnp.inf, position.dtype)
        value = batched_cond(
            is_new, lambda: fitness(position, args).astype(worst.dtype), lambda: worst
        )
        return jnp.where(jnp.isnan(value), worst, value)

    score_each = jax.vmap(in_turn_on_cpu(score), (0, 0, None))
    is_new = first_seen.astype(current.dtype) == current
    scores = state.scores.ravel().at[current].set(score_each(history[current], is_new, args))
    scores = scores.at[current].set(scores[first_seen])  # a repeat takes its first score
    best = Best(position=history[jnp.argmin(scores)], score=scores.min())
    scored = Generation(
        positions=state.positions,
        scores=scores[current],
        best=best.position,
        number=state.generation,
        moves=max(len(tried) - 1, 1),
    )
    positions, memory = _checked(
        "step", lambda: optimizer.step(key, state.memory, scored, box), box, population
    )
    _check_same_state(state.memory, memory)
    moved = State(
        # A NaN would never match its own place in the history.
        positions=jnp.where(jnp.isnan(positions), state.positions, positions),
        tried=tried,
        scores=scores.reshape(state.scores.shape),
        generation=state.generation + 1,
        memory=memory,
    )
    return moved, best


def minimize(
    fitness: Fitness,
    box: Box,
    *,
    optimizer: Optimizer,
    key: jax.Array,
    population: int,
    iterations: int,
    args: Any = None,
) -> Best:
    """Search a box for the position of least fitness, in one `lax.scan`.

    Args:
        fitness: Scores one position as `fitness(position, args)`. A NaN never wins.
        box: Where to search.
        optimizer: Makes the first population, and the next from a scored one.
        key: The random key.
        population: The candidates in each generation.
        iterations: The moves after the first population.
        args: Passed on to `fitness`. Traced data must come through here, not through a closure.

    Returns:
        The best so far after the first population and after each move.
    """

    def advance(state: State, key: jax.Array) -> tuple[State, Best]:
        return step(key, state, fitness=fitness, args=args, box=box, optimizer=optimizer)

    keys = jax.random.split(key, iterations + 2)
    start = init(keys[0], box, optimizer, population, iterations)
    _, best_by_generation = jax.lax.scan(advance, start, keys[1:])
    return best_by_generation
