import numpy as np
import pytest
import scipy.signal
import scipy.stats

import bearing_jax as bj
from bearing_jax.diagnosis.bursts import find_bursts
from bearing_jax.signal.envelope_spectra import envelope_spectra
from bearing_jax.signal.significance import surprise
from bearing_jax.speed.harmonics import refine_speed
from bearing_jax.speed.speed import Speed
from bearing_jax.speed.tacholess import track_speed

FS = 12_000
TIME = np.arange(3 * FS) / FS


def spectra(signal):
    return envelope_spectra(signal, FS, 30)


def test_noise_lies_on_the_floor_whatever_its_colour(rng, strict):
    found = spectra(scipy.signal.lfilter([1], [1, -0.95], rng.standard_normal(len(TIME))))
    snr = found.snr[100:1000]
    snr = snr[snr > 0]
    assert snr.mean() == pytest.approx(1, abs=0.1)
    assert np.mean(snr > np.log(100)) == pytest.approx(0.01, abs=0.007)


def test_a_modulations_depth_is_measured(rng):
    found = spectra(rng.standard_normal(len(TIME)) * (1 + 0.3 * np.sin(2 * np.pi * 77 * TIME)))
    point = found.snr[:, 0].argmax()
    assert point * found.step_hz == pytest.approx(77, abs=0.1)
    # Whitening costs some.
    assert 0.15 < np.sqrt(found.snr[point, 0] * found.floor[point, 0]) < 0.3


def test_hum_is_not_taken_for_the_shaft(rng):
    hum = sum(3 / k * np.sin(2 * np.pi * 60 * k * TIME) for k in range(1, 9))
    shaft = sum(0.1 * np.sin(2 * np.pi * 28.9 * k * TIME) for k in (1, 2, 3))
    noise = rng.standard_normal(len(TIME))
    assert refine_speed([spectra(noise + hum + shaft)], Speed(30)).hz == pytest.approx(
        28.9, abs=0.06
    )
    assert not refine_speed([spectra(noise + hum)], Speed(30)).confirmed


def test_bursts_give_their_spacing_away(rng):
    impacts = np.zeros(len(TIME))
    for start in rng.uniform(0, 2.9, 40):
        impacts[np.rint((start + np.arange(4) / 140) * FS).astype(int)] = 40
    ringing = scipy.signal.lfilter(*scipy.signal.iirpeak(3000, 4, FS), impacts)
    noisy = spectra(ringing + 0.3 * rng.standard_normal(len(TIME)))
    peak = find_bursts(noisy, 150, limits=(0.9, 1.1))
    assert peak.hz == pytest.approx(140, rel=0.01)


def test_the_speed_is_followed_and_a_steady_one_left_alone(rng):
    made = bj.simulate("inner", rpm=(1500, 1900, 1400, 1700), seconds=4)
    time = np.arange(len(made.signal)) / FS
    angles = track_speed(made.signal[None], FS, made.rpm / 60)
    error = np.interp(time, angles.seconds, angles.turns) - made.turns
    assert np.ptp(error[FS // 2 : -FS // 2]) < 0.5  # of a turn, where the steady guess is 3 out
    assert track_speed(bj.simulate("inner").signal[None], FS, 30) is None
    assert track_speed(rng.standard_normal((1, len(TIME))), FS, 30) is None


@pytest.mark.parametrize("averages", [1, 4, 40])
def test_surprise_follows_the_gamma_distribution(averages):
    chances = np.array([1e-3, 1e-6, 1e-12])
    snr = scipy.stats.gamma.isf(chances, averages, scale=1 / averages)
    assert surprise(snr, averages) == pytest.approx(-np.log(chances), abs=0.3)


def test_the_speeds_stated_error_is_honest():
    misses = []
    for seed in range(40):
        made = bj.random_machine(seed)
        typed = Speed(made.nameplate_rpm / 60)
        found = refine_speed([envelope_spectra(made.signal, made.fs, typed.hz)], typed)
        misses.append((60 * found.hz / made.rpm - 1) / found.error)
    assert np.mean(np.abs(misses) < 2.5) >= 0.9
