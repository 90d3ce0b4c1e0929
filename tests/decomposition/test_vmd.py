from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from references import textbook_vmd, tones, worst_gap

import bearing_jax as bj

pytestmark = pytest.mark.usefixtures("strict")

exactly = partial(bj.vmd, modes=4, tol=0)
LONG = 9001  # has all three grids: 1,024 points, 4,096 points and every bin


def mixture(length, seed=0):
    return tones(length, 0.03, 0.21, 0.37) + np.random.default_rng(seed).standard_normal(length)


def assert_textbook(signal, modes=4, alpha=2000.0, sweeps=499):
    expected, centers = textbook_vmd(signal, modes, alpha, sweeps)
    found = exactly(signal, modes=modes, alpha=alpha, max_iter=sweeps)
    assert worst_gap(found.modes, expected) < 1e-3
    np.testing.assert_allclose(found.centers, centers, atol=1e-5)
    assert found.iterations == sweeps


@pytest.mark.parametrize("length", [16, 997, 1024, LONG])
def test_matches_the_textbook_at_any_length(length):
    assert_textbook(mixture(length))


@pytest.mark.parametrize("frequency", [0.0161, 0.19, 0.44])
@pytest.mark.parametrize("decibels", [30, 45, 60])
def test_a_dominant_tone_costs_no_accuracy(decibels, frequency):
    rest = mixture(LONG)
    assert_textbook(rest + rest.std() * 2**0.5 * 10 ** (decibels / 20) * tones(LONG, frequency))


@given(seed=st.integers(0, 10**6), decibels=st.floats(0, 60), alpha=st.floats(50, 8000))
def test_the_short_grid_costs_no_accuracy(seed, decibels, alpha):
    tone = 10 ** (decibels / 20) * tones(1024, np.random.default_rng(seed).uniform(0, 0.5))
    assert_textbook(mixture(1024, seed) + tone, alpha=alpha, sweeps=100)


def test_one_g_of_offset_on_a_milli_g():
    assert_textbook(1 + 1e-3 * mixture(LONG))


@given(
    length=st.integers(8193, 10240),
    seed=st.integers(0, 10**6),
    alpha=st.floats(50, 8000),
    sweeps=st.integers(1, 60),
    decibels=st.floats(0, 60),
    exponent=st.integers(-12, 12),
)
def test_matches_the_textbook_on_drawn_signals(length, seed, alpha, sweeps, decibels, exponent):
    frequency = np.random.default_rng(seed).uniform(0, 0.5)
    signal = mixture(length, seed) + 10 ** (decibels / 20) * tones(length, frequency)
    assert_textbook(signal * 10.0**exponent, alpha=alpha, sweeps=sweeps)


@pytest.mark.parametrize("file", ["cwru/105", "cwru/97", "hit_sm/OR5_900"])
def test_matches_the_textbook_on_real_records(data, file):
    assert_textbook(bj.read(data / f"{file}.mat").samples[:32_768], modes=6)


# With tau, centres wander chaotically in noise, so float32 can follow only the early sweeps.
@pytest.mark.parametrize(("x64", "sweeps"), [(False, 50), (True, 200)])
@pytest.mark.parametrize("tau", [0.1, 1.0])
def test_tau_and_a_dc_mode_match_the_textbook(tau, x64, sweeps):
    signal = mixture(LONG) + 0.5
    expected, _ = textbook_vmd(signal, 4, 2000, sweeps, tau=tau, dc=True)
    with jax.enable_x64(x64):
        found = jax.device_get(exactly(signal, tau=tau, dc=True, max_iter=sweeps))
    assert worst_gap(found.modes, expected) < 1e-3
    assert found.centers[0] == 0


@pytest.mark.parametrize(
    ("init", "starts"), [("zero", [0, 0, 0, 0]), ([400, 100, 20, 250], [0.4, 0.1, 0.02, 0.25])]
)
def test_other_starts_match_the_textbook(init, starts):
    signal = mixture(1024)
    expected, _ = textbook_vmd(signal, 4, 2000, 60, starts=starts)
    assert worst_gap(exactly(signal, init=init, fs=1000, max_iter=60).modes, expected) < 1e-3


@pytest.mark.parametrize("length", [1024, LONG])
def test_each_mode_can_have_its_own_alpha(length):
    signal, alphas, starts = mixture(length), [8000, 300, 2000, 900], [0.4, 0.1, 0.02, 0.25]
    expected, _ = textbook_vmd(signal, 4, alphas, 60, starts=starts)
    for given_alphas in (alphas, np.array(alphas), jnp.array(alphas)):
        found = exactly(signal, alpha=given_alphas, init=starts, max_iter=60)
        assert worst_gap(found.modes, expected) < 1e-3


def test_peak_starts_find_crowded_tones_at_once():
    found = exactly(tones(1024, 0.3, 0.34, 0.38, 0.42), init="peak", max_iter=2)
    np.testing.assert_allclose(found.centers, [0.3, 0.34, 0.38, 0.42], atol=1e-3)


def test_random_starts_follow_the_seed():
    run = partial(exactly, mixture(1024), init="random", max_iter=1)
    assert np.array_equal(run(seed=1).centers, run(seed=1).centers)
    assert not np.allclose(run(seed=1).centers, run(seed=2).centers)


def test_float64_when_enabled():
    signal = mixture(LONG)
    with jax.enable_x64(True):
        found = exactly(signal, max_iter=100)
        assert found.modes.dtype == np.float64
        assert worst_gap(found.modes, textbook_vmd(signal, 4, 2000, 100)[0]) < 1e-8
        assert exactly(signal[:1024].astype(np.float32), max_iter=1).modes.dtype == np.float32


def test_the_stopping_rule_stops_early_and_is_relative():
    signal = tones(1024, 0.03, 0.14, 0.27, 0.4)
    found = bj.vmd(signal, modes=4)
    assert found.converged
    assert found.iterations < 50
    assert bj.vmd(signal * 1e6, modes=4).iterations == found.iterations
    assert worst_gap(found.modes, textbook_vmd(signal, 4, 2000, int(found.iterations))[0]) < 1e-3
    cut_short = bj.vmd(mixture(1024), modes=4, max_iter=11)
    assert (cut_short.iterations, cut_short.converged) == (11, False)


def test_the_original_papers_three_tones():
    time = np.arange(1, 1001) / 1000
    signal = sum(a * np.cos(2 * np.pi * f * time) for a, f in ((1, 2), (1 / 4, 24), (1 / 16, 288)))
    np.testing.assert_allclose(bj.vmd(signal, modes=3, fs=1000).centers, [2, 24, 288], atol=1)


@given(length=st.integers(897, 1024), index=st.integers(100, 800))
def test_an_impulse_stays_put_and_nothing_is_lost(length, index):
    signal = np.eye(1, length, index)[0]
    found = jax.device_get(bj.vmd(signal, modes=4))
    assert set(np.abs(found.modes).argmax(axis=1)) == {index}
    np.testing.assert_allclose(found.modes.sum(axis=0) + found.residual, signal, atol=1e-6)


@pytest.mark.parametrize("level", [0.0, 3.0])
@pytest.mark.parametrize("length", [1024, LONG])
def test_a_constant_gives_a_finite_result(level, length):
    found = jax.device_get(bj.vmd(np.full(length, level), modes=4))
    assert all(np.isfinite(field).all() for field in found)
    np.testing.assert_allclose(found.modes.sum(axis=0), level, atol=1e-4)


def test_integer_read_only_and_strided_input():
    stored = (mixture(2048) * 4000).astype(np.int16)
    stored[0] = -32768
    view, copy = stored[::2], stored[::2].astype(float)
    view.flags.writeable = False
    np.testing.assert_allclose(bj.vmd(view, modes=4).modes, bj.vmd(copy, modes=4).modes, atol=0.1)
    assert np.array_equal(view, copy)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit, lambda f: jax.vmap(jax.vmap(f))])
def test_each_row_of_a_batch_equals_its_own_run(wrap):
    rows = [mixture(4000), 1e6 * mixture(4000, 1), mixture(4000) + 1e3 * tones(4000, 0.1)]
    batch = np.array([rows], np.float32)
    together = jax.device_get(wrap(partial(bj.vmd, modes=4))(batch))
    assert together.modes.shape == (1, 3, 4, 4000)
    for index, row in enumerate(batch[0]):
        alone = jax.device_get(bj.vmd(row, modes=4))
        assert together.iterations[0, index] == alone.iterations
        assert worst_gap(together.modes[0, index], alone.modes) < 1e-3


def test_alpha_can_be_mapped_and_the_signal_closed_over():
    signal = mixture(1024)
    mapped = jax.vmap(lambda a: exactly(signal, alpha=a, max_iter=30).modes)(
        jnp.array([200.0, 900])
    )
    assert worst_gap(mapped[1], textbook_vmd(signal, 4, 900, 30)[0]) < 1e-3
    for constant in (signal, jnp.asarray(signal)):
        closed = jax.jit(partial(exactly, constant, alpha=900, max_iter=30))()
        assert worst_gap(closed.modes, np.asarray(mapped[1])) < 1e-3
    starts = jax.jit(lambda init: exactly(signal, alpha=900, max_iter=30, init=init).modes)
    assert worst_gap(starts([0.0, 0.125, 0.25, 0.375]), np.asarray(mapped[1])) < 1e-3


def test_memory_does_not_grow_with_the_sweeps():
    def scratch_bytes(sweeps):
        lowered = jax.jit(partial(exactly, max_iter=sweeps)).lower(jnp.zeros(5_000_000))
        return lowered.compile().memory_analysis().temp_size_in_bytes

    assert scratch_bytes(50_000) <= 1.01 * scratch_bytes(50) < 2e9


@pytest.mark.parametrize(
    ("signal", "settings", "message"),
    [
        (np.r_[np.ones(70), np.nan, np.ones(9)], {}, "nan at index 70"),
        (jnp.ones((2, 40)).at[1, 3].set(-jnp.inf), {}, r"-inf at index \(1, 3\)"),
        (np.ones(0), {}, "at least 16"),
        (np.ones(1), {}, "at least 16"),
        (np.ones(8), {}, "at least 16"),
        (np.ones((10**6, 1)), {}, "transpose"),
        (np.ones((0, 64)), {}, "empty"),
        (np.ones(64, complex), {}, "real numbers"),
        (np.full(64, 1e300), {}, "rescale"),
        (np.ones(64), {"modes": 0}, "modes"),
        (np.ones(64), {"modes": 2.5}, "modes"),
        (np.ones(64), {"alpha": -1}, "alpha"),
        (np.ones(64), {"alpha": [1, 2]}, "vmap"),
        (np.ones(64), {"alpha": [1, -2], "modes": 2}, "positive"),
        (np.ones(64), {"alpha": np.ones((2, 2)), "modes": 2}, "one number"),
        (np.ones(64), {"tau": 9}, "diverge"),
        (np.ones(64), {"max_iter": 0}, "max_iter"),
        (np.ones(64), {"init": "best"}, "uniform"),
        (np.ones(64), {"init": [0.1, 0.9], "modes": 2}, "half the sample rate"),
    ],
)
def test_bad_input_is_named(signal, settings, message):
    with pytest.raises(bj.InputError, match=message):
        bj.vmd(signal, **settings)
