import logging

import jax.numpy as jnp
import numpy as np
import pytest
from references import envelope_entropy, textbook_vmd, tones, with_noise, worst_gap

import bearing_jax as bj


@pytest.mark.parametrize("length", [1024, 33_001])
def test_the_candidate_reported_is_the_one_scored(length, strict):
    signal = bj.simulate("outer", snr_db=10).signal[:length]
    found = bj.denoise(signal, preset="paper")
    assert 3 <= found.k <= 7
    assert 100 <= found.alpha <= 2000
    assert (found.history.k[-1], found.history.alpha[-1]) == (found.k, found.alpha)
    assert len(found.history.fitness) == 21
    assert found.history.fitness[-1] == pytest.approx(envelope_entropy(found.modes).min(), abs=2e-3)
    varying = signal - signal.mean()
    assert worst_gap(found.modes, bj.vmd(varying, modes=found.k, alpha=found.alpha).modes) < 1e-3


def test_the_search_finds_what_a_grid_on_the_textbook_finds():
    signal = bj.simulate("inner", snr_db=10).signal[:1024]
    signal -= signal.mean()
    grid = [
        envelope_entropy(textbook_vmd(signal, k, alpha, 200)[0]).min()
        for k in (3, 5, 7)
        for alpha in (100, 700, 2000)
    ]
    assert bj.denoise(signal, preset="paper").history.fitness[-1] < min(grid) + 0.01


def test_modes_that_reach_the_correlation_are_added_up(rng):
    signal = 5 + with_noise(tones(1024, 0.1, 0.3), 15, rng)
    found = bj.denoise(signal, preset="paper")
    expected = np.array([np.corrcoef(mode, signal)[0, 1] for mode in found.modes])
    np.testing.assert_allclose(found.correlations, expected, atol=1e-4)
    assert np.array_equal(found.kept, expected >= 0.6)
    assert found.kept.any()
    np.testing.assert_allclose(
        found.signal, found.modes[found.kept].sum(0) + signal.mean(), atol=1e-4
    )


def test_the_best_mode_is_kept_aloud_when_none_passes(rng, caplog):
    with caplog.at_level(logging.INFO, "bearing_jax"):
        found = bj.denoise(rng.standard_normal(1024), preset="paper", min_correlation=0.99)
    assert np.flatnonzero(found.kept).tolist() == [found.correlations.argmax()]
    assert "best one was kept" in caplog.text


def test_kurtosis_seeks_impacts():
    made = bj.simulate("cage", snr_db=3)
    found = bj.denoise(made.signal[:4096], preset="paper", objective="kurtosis", iterations=3)
    envelopes = np.abs(np.fft.ifft(np.fft.rfft(found.modes), 4096)) ** 2
    kurtosis = np.mean(envelopes**2, axis=1) / np.mean(envelopes, axis=1) ** 2 - 2
    assert -found.history.fitness[-1] == pytest.approx(kurtosis.max(), rel=0.05)
    assert kurtosis.max() > 10


def test_a_users_objective_sees_k_waveforms(rng):
    def five_modes_and_little_residual(modes, signal):
        return abs(len(modes) - 5) + jnp.var(signal - modes.sum(axis=0)) / jnp.var(signal)

    signal = rng.standard_normal(500)
    found = bj.denoise(signal, preset="paper", objective=five_modes_and_little_residual)
    assert (found.k, found.alpha) == (5, 100)
    expected = np.var(signal - found.modes.sum(axis=0)) / signal.var()
    assert found.history.fitness[-1] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda modes, _: np.asarray(modes).std(), "jax.numpy"),
        (lambda modes, _: modes, "one number"),
    ],
)
def test_an_unusable_objective_is_explained(objective, message, rng):
    with pytest.raises(bj.InputError, match=message):
        bj.denoise(rng.standard_normal(500), preset="paper", objective=objective)
