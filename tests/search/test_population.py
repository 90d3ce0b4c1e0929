import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bearing_jax.denoising.tuned_vmd import OPTIMIZERS
from bearing_jax.runtime.devices import on_cpu
from bearing_jax.search import gwo, pso, woa
from bearing_jax.search.population import Box, Generation, minimize

pytestmark = pytest.mark.usefixtures("strict")

BOX = Box(jnp.array([3.0, 100]), jnp.array([7.0, 2000]), jnp.array([1.0, 10]))


def bowl(position, target):
    return jnp.sum(((position - target) / (BOX.upper - BOX.lower)) ** 2)


def search(fitness, method, key, args=None):
    return minimize(
        fitness, BOX, optimizer=OPTIMIZERS[method], key=key, population=10, iterations=20, args=args
    )


@pytest.mark.parametrize("method", OPTIMIZERS)
def test_the_best_only_improves_and_ends_near_the_minimum(method):
    target = jnp.array([5.0, 1400])
    keys = jax.random.split(jax.random.key(0), 20)
    positions, scores = jax.device_get(
        jax.vmap(lambda key: search(bowl, method, key, target))(keys)
    )
    assert scores.shape == (20, 21)
    assert (np.diff(scores) <= 0).all()
    assert (positions[..., 0] % 1 == 0).all()
    assert (positions[:, -1, 0] == 5).all()
    assert np.median(np.abs(positions[:, -1, 1] - 1400)) <= 50
    np.testing.assert_allclose(scores[0], [bowl(p, target) for p in positions[0]], atol=1e-7)


@pytest.mark.skipif(not on_cpu(), reason="accelerators score in lockstep")
def test_a_candidate_is_scored_once():
    scored = []

    def counted(position, _):
        jax.debug.callback(lambda seen: scored.append(tuple(seen.tolist())), position)
        return position.sum()

    best = search(counted, "woa-vmd", jax.random.key(0))
    jax.effects_barrier()
    assert best.position[-1].tolist() == [3, 100]
    assert len(scored) == len(set(scored)) < 150


def test_a_failed_candidate_never_wins():
    def fitness(position, _):
        return jnp.where(position[0] < 5, jnp.nan, position[0])

    assert search(fitness, "woa-vmd", jax.random.key(0)).score[-1] == 5


def test_whales_move_by_equations_4_to_10(rng):
    key, here, best = jax.random.key(3), rng.uniform(1, 9, (40, 2)), np.array([4.0, 6])
    pod = Generation(jnp.asarray(here), jnp.zeros(40), jnp.asarray(best), jnp.int32(5), 20)
    moved = woa.move(key, pod, BOX)
    r_a, r_c, p, r_l, r_peer = np.asarray(jax.random.uniform(key, (5, 40, 2)), float)
    used = set()
    for whale, axis in np.ndindex(40, 2):
        x, a, turn = here[whale, axis], 2 - 2 * 5 / 20, 2 * r_l[whale, 0] - 1
        reach, emphasis = 2 * a * r_a[whale, axis] - a, 2 * r_c[whale, axis]
        peer = here[int(r_peer[whale, 0] * 40), axis]
        equation = 8 if p[whale, 0] >= 0.5 else 5 if abs(reach) < 1 else 10
        expected = {
            5: best[axis] - reach * abs(emphasis * best[axis] - x),
            8: abs(best[axis] - x) * np.exp(turn) * np.cos(2 * np.pi * turn) + best[axis],
            10: peer - reach * abs(emphasis * peer - x),
        }[equation]
        assert float(moved[whale, axis]) == pytest.approx(expected, abs=1e-4)
        used.add(equation)
    assert used == {5, 8, 10}


def test_particles_are_pulled_to_their_own_best_and_the_swarms(rng):
    key, best = jax.random.key(1), np.array([5.0, 1000])
    here, own_best = rng.uniform([4.9, 900], [5.1, 1100], (2, 6, 2))
    velocities, scores = rng.normal(0, 0.1, (6, 2)), np.arange(6.0)
    swarm = pso.Swarm(*map(jnp.asarray, (velocities, own_best, np.full(6, 2.5))))
    scored = Generation(*map(jnp.asarray, (here, scores, best)), jnp.int32(1), 20)
    moved, after = pso.step(key, swarm, scored, BOX)
    own_best[:3] = here[:3]
    r_own, r_best = np.asarray(jax.random.uniform(key, (2, 6, 2)))
    expected = 0.7298 * velocities + 1.4962 * (r_own * (own_best - here) + r_best * (best - here))
    np.testing.assert_allclose(moved, here + expected, rtol=1e-5)
    assert after.own_best_scores.tolist() == [0, 1, 2, 2.5, 2.5, 2.5]


def test_wolves_end_between_the_three_best_so_far():
    leaders = gwo.Leaders(jnp.array([[3.0, 100], [4, 200], [5, 300]]), jnp.array([1.0, 3, 5]))
    here = jnp.array([[7.0, 900], [6, 2000]])
    last = Generation(here, jnp.array([2.0, 9]), leaders.positions[0], jnp.int32(20), 20)
    moved, leaders = gwo.step(jax.random.key(0), leaders, last, BOX)
    assert leaders.scores.tolist() == [1, 2, 3]
    np.testing.assert_allclose(moved, [[14 / 3, 400]] * 2, rtol=1e-6)
