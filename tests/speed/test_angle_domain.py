"""Order tracking, against signals that are known functions of the shaft's angle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj

FS, LENGTH = 8000, 32_000
TIME = np.arange(LENGTH) / FS


def turns_of(first_rpm, last_rpm):
    return (first_rpm * TIME + (last_rpm - first_rpm) * TIME**2 / (2 * TIME[-1])) / 60


def vibration(turns):
    return np.sin(2 * np.pi * turns) + 0.5 * np.cos(2 * np.pi * 7.3 * turns)


def gap(found):
    expected = vibration(np.arange(found.signal.size) / found.samples_per_turn)
    return np.abs(found.signal - expected)[100:-100].max()


@given(first_rpm=st.floats(300, 3000), last_rpm=st.floats(300, 3000))
def test_a_profile_gives_the_signal_at_even_angles(first_rpm, last_rpm):
    turns = turns_of(first_rpm, last_rpm)
    found = bj.order_track(vibration(turns), fs=FS, rpm=[first_rpm, last_rpm])
    assert 0 <= turns[-1] + 1e-6 - found.signal.size / found.samples_per_turn < 1.001
    assert gap(found) < 2e-3
    assert found.amplitude[found.orders == 1] == pytest.approx(1, abs=2e-3)


def test_a_tachometer_does_the_same():
    turns = turns_of(900, 1500)
    found = bj.order_track(
        vibration(turns), fs=FS, tach=np.sin(4 * np.pi * turns), pulses_per_turn=2
    )
    assert found.orders[2 * 79 + found.amplitude[2 * 79 :].argmax()] == pytest.approx(7.3, abs=0.01)
    assert found.amplitude.max() == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(found.rpm_range, [900, 1500], rtol=0.02)


def test_with_one_speed_each_row_is_followed_from_its_own_vibration(rng):
    turns = np.array([turns_of(1400, 1600), turns_of(1500, 1500)])
    harmonics = sum(np.sin(2 * np.pi * order * turns) for order in (1, 2, 3, 5, 8))
    found = bj.order_track(harmonics + 0.3 * rng.standard_normal(turns.shape), fs=FS, rpm=1500)
    assert found.amplitude[:, np.abs(found.orders - 8) < 0.02].max(axis=1).min() > 0.8
    np.testing.assert_allclose(found.rpm_range, [[1400, 1600], [1500, 1500]], rtol=0.02)


@pytest.mark.parametrize("rpm", [[[1200], [1800]], [[900, 1500], [2000, 1000]]])
def test_each_row_may_have_its_own_speed(rpm):
    rows = np.array([vibration(turns_of(speeds[0], speeds[-1])) for speeds in rpm])
    found = bj.order_track(rows, fs=FS, rpm=rpm)
    assert max(gap(found._replace(signal=row)) for row in found.signal) < 2e-3
    with pytest.raises(bj.InputError, match="each row or speeds over time"):
        bj.order_track(rows, fs=FS, rpm=[1200, 1800])


@pytest.mark.parametrize("samples_per_turn", [None, 32])
def test_a_high_tone_does_not_alias_into_the_low_orders(samples_per_turn):
    whistle = np.sin(2 * np.pi * 2500 * TIME)  # from order 500 down to 50
    found = bj.order_track(whistle, fs=FS, rpm=[300, 3000], samples_per_turn=samples_per_turn)
    assert found.amplitude[found.orders < 40].max() < 1e-3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "no shaft speed"),
        ({"rpm": 10}, "needs 2 turns"),
        ({"rpm": 1e9}, "two samples in each"),
        ({"rpm": [100, -100]}, "positive"),
        ({"tach": np.ones(5)}, "32000 samples"),
        ({"tach": np.ones(LENGTH)}, "tachometer is constant"),
        ({"rpm": np.full((LENGTH, 1), 1500)}, "got shape"),
        ({"rpm": 1500, "samples_per_turn": 10**9}, "samples_per_turn"),
    ],
)
def test_a_bad_speed_is_named(settings, message):
    with pytest.raises(bj.InputError, match=message):
        bj.order_track(np.sin(TIME), fs=FS, **settings)
