import jax.numpy as jnp
import numpy as np
import pytest
from references import tones

import bearing_jax as bj

SIGNAL = tones(256, 0.05, 0.3)


def narrowest(modes, signal):
    return -jnp.sum((signal - modes.sum(axis=0)) ** 2)


def denoised_with(init, step):
    method = bj.Optimizer(init, step)
    return bj.denoise(
        SIGNAL,
        preset="paper",
        method=method,
        objective=narrowest,
        population=1,
        iterations=4,
        k_range=(2, 2),
    )


def test_the_search_goes_where_the_optimiser_and_its_state_send_it():
    def init(key, box, population):
        return box.lower[None], jnp.int32(0)

    def step(key, count, generation, box):
        return jnp.array([[2, 1000], [2, jnp.nan], [9, 1e9], [2, 500], [2, 500]])[
            count, None
        ], count + 1

    assert denoised_with(init, step).history.alpha.tolist() == [100, 1000, 1000, 2000, 2000]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda key, state, generation, box: generation.positions, "and a state"),
        (lambda key, state, generation, box: (generation.best, state), r"positions of \(1, 2\)"),
        (lambda key, state, generation, box: (np.sin(generation.positions), state), "jax.numpy"),
        (lambda key, state, generation, box: (generation.positions, key), "None, not"),
    ],
)
def test_a_faulty_step_is_named(step, message):
    with pytest.raises(bj.InputError, match=f"step .*{message}"):
        denoised_with(lambda key, box, count: (box.draw(key, count), None), step)
