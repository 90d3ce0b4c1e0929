"""The accelerators' lockstep batching, run on whatever device is here."""

import jax
import numpy as np
import pytest
from references import tones, worst_gap

import bearing_jax as bj


@pytest.fixture
def lockstep(monkeypatch):
    def switch():
        for module in ("runtime.devices", "decomposition.batches"):
            monkeypatch.setattr(f"bearing_jax.{module}.on_cpu", lambda: False)
        jax.clear_caches()

    yield switch
    jax.clear_caches()


def test_lockstep_gives_each_row_its_own_answer(lockstep):
    signal = bj.simulate().signal[:2500]
    # The tone sends one row to a finer grid, and three rows make a batch that needs padding.
    batch = np.array([signal, signal + 300 * tones(2500, 0.1), 1e6 * signal[::-1]])

    def run():
        return bj.vmd(batch, modes=4), bj.denoise(batch, iterations=2)

    modes, cleaned = run()
    lockstep()
    modes_together, cleaned_together = run()
    assert worst_gap(modes_together.modes, np.asarray(modes.modes)) < 1e-3
    assert np.array_equal(modes_together.iterations, modes.iterations)
    assert np.array_equal(cleaned_together.k, cleaned.k)
    assert worst_gap(cleaned_together.signal, cleaned.signal) < 1e-3
    assert worst_gap(bj.vmd(signal, modes=4).modes, np.asarray(modes.modes[0])) < 1e-3
