import numpy as np
import pytest

from bearing_jax.signal.levels import velocity_rms

TIME = np.arange(24_000) / 12_000


def tone(hz):
    return np.sin(2 * np.pi * hz * TIME)


@pytest.mark.parametrize(("unit", "size"), [("g", 1), ("m/s²", 9.80665), ("mg", 1000), ("G", 1)])
def test_one_g_at_100_hz_on_an_offset(unit, size):
    assert velocity_rms(size * (1 + tone(100)), 12_000, unit) == pytest.approx(11.04, abs=0.005)


def test_only_10_to_1000_hz_counts():
    mixed = tone(3.3) + tone(33.3) + tone(1500)
    assert velocity_rms(mixed, 12_000, "mm/s") == pytest.approx(0.5**0.5, rel=1e-3)


@pytest.mark.parametrize(("fs", "unit"), [(12_000, None), (12_000, "V"), (1_000, "g")])
def test_nothing_is_guessed(fs, unit):
    assert velocity_rms(tone(100), fs, unit) is None
