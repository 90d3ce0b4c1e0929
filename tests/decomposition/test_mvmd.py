from functools import partial

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import textbook_vmd, tones, worst_gap

import bearing_jax as bj

pytestmark = pytest.mark.usefixtures("strict")

exactly = partial(bj.mvmd, modes=3, tol=0, max_iter=60)


def three_axes(length, seed=0):
    rng = np.random.default_rng(seed)
    sources = np.array([tones(length, frequency) for frequency in (0.03, 0.21, 0.37)])
    return rng.standard_normal((3, 3)) @ sources + 0.5 * rng.standard_normal((3, length))


@given(length=st.integers(2049, 2560), seed=st.integers(0, 10**6), quietest=st.integers(-6, 0))
def test_matches_the_textbook(length, seed, quietest):
    signal = three_axes(length, seed) * np.logspace(0, quietest, 3)[:, None]
    expected, centers = textbook_vmd(signal, 3, 2000, 60)
    found = jax.device_get(exactly(signal))
    assert found.modes.shape == (3, 3, length)
    assert worst_gap(found.modes, expected) < 1e-3
    np.testing.assert_allclose(found.centers, centers, atol=1e-5)
    np.testing.assert_allclose(found.modes.sum(axis=0) + found.residual, signal, atol=1e-5)


def test_a_tone_lands_in_the_same_mode_of_every_channel():
    low, high = tones(1000, 0.05), tones(1000, 0.3)
    found = bj.mvmd([low, high, np.zeros(1000)], modes=2)
    np.testing.assert_allclose(np.std(found.modes, axis=-1), np.eye(2, 3) / 2**0.5, atol=0.02)


@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: jax.jit(jax.vmap(f))])
def test_each_sensor_of_a_batch_is_decomposed_alone(wrap):
    batch = np.array([three_axes(500), 1e4 * three_axes(500, 1)], np.float32)
    found = jax.device_get(wrap(exactly)(batch))
    assert found.centers.shape == (2, 3)
    assert found.residual.shape == batch.shape
    for modes, sensor in zip(found.modes, batch, strict=True):
        assert worst_gap(modes, textbook_vmd(sensor, 3, 2000, 60)[0]) < 1e-3


@pytest.mark.parametrize(
    ("shape", "message"), [((64,), "channels, samples"), ((1000, 3), "transpose")]
)
def test_a_wrong_shape_is_named(shape, message):
    with pytest.raises(bj.InputError, match=message):
        bj.mvmd(np.ones(shape))
