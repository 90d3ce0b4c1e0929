"""Fading a record in and out, so that a strong tone does not leak over its whole spectrum."""

import numpy as np


def fade_ends(samples: np.ndarray, count: int) -> np.ndarray:
    """Fade `count` samples at each end of the last axis, in place, and return the array."""
    ramp = np.sin(np.linspace(0, np.pi / 2, count, dtype=samples.dtype)) ** 2
    samples[..., :count] *= ramp
    samples[..., samples.shape[-1] - count :] *= ramp[::-1]
    return samples
