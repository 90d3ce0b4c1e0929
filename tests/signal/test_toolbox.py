import jax.numpy as jnp
import numpy as np
import pytest
import scipy.signal

from bearing_jax.signal import noise_floors, spectra

NOISE = np.random.default_rng(0).standard_normal(2**15)


def test_the_power_density_is_welchs():
    hz, density = spectra.power_density(NOISE, 1000, segment=256, most_segments=128)
    expected_hz, expected = scipy.signal.welch(
        NOISE - NOISE.mean(), 1000, spectra.inner_hann(256), noverlap=0, detrend=False
    )
    np.testing.assert_allclose(hz, expected_hz)
    np.testing.assert_allclose(density[1:-1], expected[1:-1])


def test_unit_noise_has_unit_power_in_the_short_time_transform():
    cells = spectra.circular_stft(jnp.asarray(NOISE, jnp.float32), 32)
    assert float(spectra.power_of(cells).mean()) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "floor_of",
    [
        lambda power: noise_floors.local_floor(power, 256),
        lambda power: noise_floors.line_floor(jnp.asarray(power)[None]),
    ],
    ids=["local", "line"],
)
def test_strong_lines_barely_lift_a_floor(floor_of):
    power = spectra.power_of(np.fft.rfft(NOISE, norm="ortho")[:-1]).astype(np.float32)
    power[100::500] = 1e4
    assert np.median(floor_of(power)) == pytest.approx(1, abs=0.06)
