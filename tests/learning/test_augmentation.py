import numpy as np
from references import tones

from bearing_jax.learning.augmentation import augment


def test_a_tone_moves_by_up_to_four_percent_and_changes_level(rng):
    copies = np.array([augment(tones(5000, 0.2), rng) for _ in range(50)])
    peaks = np.abs(np.fft.rfft(copies)).argmax(axis=1) / 1000
    assert 0.959 < peaks.min() < 0.97
    assert 1.03 < peaks.max() < 1.043
    assert 0.2 < np.log(copies.std(axis=1)).std() < 0.6
