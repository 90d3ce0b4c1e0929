import numpy as np
import pytest
from references import tones

from bearing_jax.signal.resampling import resample


@pytest.mark.parametrize("rate", [48_000, 48_828, 51_200, 8_000])
def test_a_tone_on_an_offset_keeps_its_frequency_and_size(rate):
    found = resample(1000 + tones(rate, 300 / rate), rate, 12_000)
    assert abs(len(found) - 12_000) <= 12
    np.testing.assert_allclose(found[100:1000], 1000 + tones(1000, 300 / 12_000)[100:], atol=0.02)


def test_what_lies_above_the_new_band_does_not_fold_in():
    assert resample(tones(48_000, 9 / 48), 48_000, 12_000)[100:-100].std() < 0.01
