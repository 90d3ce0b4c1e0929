"""Gradients against finite differences of the textbook's VMD."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from references import textbook_vmd, tones

import bearing_jax as bj

pytestmark = pytest.mark.usefixtures("strict")

# These programs run for milliseconds, so optimising their machine code would be most of the time.
UNOPTIMISED = {"xla_backend_optimization_level": 0}
if jax.__version_info__ < (0, 11):
    UNOPTIMISED |= {"xla_cpu_use_fusion_emitters": False}
quick_jit = partial(jax.jit, compiler_options=UNOPTIMISED)


def noisy_tones(shape, rng):
    return tones(shape[-1], 0.03, 0.21, 0.37) + rng.standard_normal(shape)


def assert_slopes(gradients, inputs, reference_loss, rng, rtol):
    """Compare each input's gradient with a central difference along a random direction."""
    for name, value in inputs.items():
        step = 1e-6 * np.abs(value).mean() * rng.standard_normal(np.shape(value))
        up, down = (reference_loss(**inputs | {name: value + way * step}) for way in (1, -1))
        along = np.sum(np.asarray(gradients[name]) * step)
        np.testing.assert_allclose(along, (up - down) / 2, rtol=rtol, err_msg=name)


@pytest.mark.parametrize(("x64", "rtol"), [(True, 1e-4), (False, 1e-2)])
@pytest.mark.parametrize("shape", [(200,), (2, 2500)])  # every bin, and a coarse grid
def test_gradients_to_the_signal_and_alpha(shape, x64, rtol, rng):
    inputs = {"signal": noisy_tones(shape, rng), "alpha": np.array(1500.0)}
    weights = rng.standard_normal((3, *shape))
    decompose = bj.vmd if len(shape) == 1 else bj.mvmd

    def loss(inputs, tol, max_iter):
        found = decompose(**inputs, modes=3, tol=tol, max_iter=max_iter)
        return jnp.sum(found.modes * weights) + 100 * found.centers.sum(), found.iterations

    with jax.enable_x64(x64):
        gradient = quick_jit(jax.grad(loss, has_aux=True))
        for tol, max_iter in [(0.0, 1), (0.0, 5), (0.0, 129), (1e-7, 500)]:
            gradients, sweeps = gradient(inputs, tol, max_iter)
            assert sweeps < max_iter if tol else sweeps == max_iter

            def reference_loss(signal, alpha, sweeps=int(sweeps)):
                modes, centers = textbook_vmd(signal, 3, alpha, sweeps)
                return np.sum(modes * weights) + 100 * centers.sum()

            assert_slopes(gradients, inputs, reference_loss, rng, rtol)


def test_gradients_to_each_alpha_tau_and_the_starts(rng):
    signal = noisy_tones((200,), rng)
    inputs = {"alpha": np.array([300.0, 2000, 900]), "tau": 0.2, "init": np.array([0.01, 0.4, 0.2])}

    def loss(inputs):
        return jnp.sum(bj.vmd(signal, modes=3, dc=True, tol=0, max_iter=12, **inputs).residual ** 2)

    def reference_loss(alpha, tau, init):
        modes, _ = textbook_vmd(signal, 3, alpha, 12, tau, starts=[0, *init[1:]], dc=True)
        return np.sum((signal - modes.sum(axis=0)) ** 2)

    with jax.enable_x64(True):
        assert_slopes(jax.grad(loss)(inputs), inputs, reference_loss, rng, 1e-4)


def test_more_blocks_than_checkpoints(rng, monkeypatch):
    monkeypatch.setattr("bearing_jax.decomposition.gradients.LONGEST_BLOCK", 3)
    monkeypatch.setattr("bearing_jax.decomposition.gradients.CHECKPOINTS", 3)
    inputs = {"signal": rng.standard_normal(64), "alpha": np.array(500.0)}
    sweeps = 23

    def loss(inputs):
        return bj.vmd(**inputs, modes=2, tol=0, max_iter=sweeps).modes[1, 7]

    def reference_loss(signal, alpha):
        return textbook_vmd(signal, 2, alpha, sweeps)[0][1, 7]

    with jax.enable_x64(True):
        assert_slopes(quick_jit(jax.grad(loss))(inputs), inputs, reference_loss, rng, 1e-4)


def test_rows_that_stop_at_different_sweeps_get_their_own_gradients(rng):
    rows = np.array([tones(200, 0.05, 0.3), rng.standard_normal(200), np.zeros(200)], "f4")

    def loss(signal):
        found = bj.vmd(signal, modes=2)
        return jnp.sum(jnp.sin(found.modes[..., 0, :])), found.iterations

    gradient = jax.grad(loss, has_aux=True)
    in_turn, sweeps = quick_jit(gradient)(rows)
    in_lockstep, _ = quick_jit(jax.vmap(gradient))(rows)
    assert sweeps[0] != sweeps[1]
    assert np.isfinite(in_turn).all()
    np.testing.assert_allclose(in_lockstep, in_turn, atol=1e-3)


def test_memory_does_not_grow_with_the_sweeps():
    def scratch_bytes(sweeps):
        def loss(signal):
            return bj.vmd(signal, modes=2, tol=0, max_iter=sweeps).modes.std()

        compiled = quick_jit(jax.grad(loss)).lower(jnp.zeros(1024)).compile()
        return compiled.memory_analysis().temp_size_in_bytes

    assert scratch_bytes(50_000) <= 1.01 * scratch_bytes(500) < 4e6
