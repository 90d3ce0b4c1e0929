"""Impacts that follow one another at a ball's rate without keeping time.

A ball turns about every axis, so its defect meets the races in short bursts. These leave no sharp
line, only broad humps at the harmonics: a ripple in the envelope spectrum's logarithm, which is a
peak of its cepstrum.
"""

from typing import NamedTuple

import numpy as np

from bearing_jax.signal.envelope_spectra import KEEPS_TONES, EnvelopeSpectra
from bearing_jax.signal.noise_floors import CLIP, POOL

# Of the most impulsive wide band: from where a ripple counts at all, and in full.
LEAST_KURTOSIS, FULL_KURTOSIS = 2.0, 4.0
LEAST_SHARE = 0.5  # of the strongest ripple at any rate
HUMPS = 0.3, 4.5  # the stretch of the spectrum that is read, as multiples of the rate
DELAYS = np.arange(0.6, 1.5, 0.005)  # those tried, as multiples of the expected one
LEAST_RIPPLE = 0.25  # in nats
CHANCE_ERRORS = 6.0
CELL_SCATTER = 0.55  # of a cell's logarithm in noise, at two points a bin and without averaging


class CepstralPeak(NamedTuple):
    """The rate of the impacts within bursts.

    Attributes:
        hz: The rate.
        band: The band where it shows best.
        score: The ripple over the least that is believed.
    """

    hz: float
    band: int
    score: float


def find_bursts(
    spectra: EnvelopeSpectra, rate_hz: float, limits: tuple[float, float]
) -> CepstralPeak | None:
    """Find a ripple between two multiples of a rate, in the wide bands of an impulsive signal."""
    rate = rate_hz / spectra.step_hz / POOL  # in cells
    first = int(HUMPS[0] * rate)
    stop = min(int(HUMPS[1] * rate), len(spectra.snr) // POOL)
    if stop < 3 * rate or rate < 6:
        return None
    usable = (spectra.widths > 0.4) & ~KEEPS_TONES
    bands = np.flatnonzero(usable & (spectra.snr[stop * POOL - 1] > 0))
    kurtosis = spectra.kurtosis[bands].max(initial=0)
    if kurtosis < LEAST_KURTOSIS:
        return None

    points = slice(first * POOL, stop * POOL)
    without_lines = np.minimum(spectra.snr[points, bands], CLIP) * spectra.floor[points, bands]
    levels = np.log(without_lines.reshape(-1, POOL, len(bands)).mean(axis=1))
    place = (np.arange(first, stop) + 0.5) / rate
    trend = np.vander(place - place.mean(), 4)
    levels -= trend @ np.linalg.lstsq(trend, levels)[0]

    taper = np.minimum(np.minimum(place - place[0], place[-1] - place) / 0.3, 1)
    weights = taper / (2 + place)
    weights *= 2 / weights.sum()
    phases = 2 * np.pi * DELAYS[:, None] * place
    once = (np.cos(phases) * weights) @ levels
    twice = (np.cos(2 * phases) * weights) @ levels
    ripples = once + np.minimum(once, twice)
    total = ripples.sum(axis=1)
    is_peak = (total >= np.roll(total, 1)) & (total > np.roll(total, -1))
    slowest, fastest = limits
    is_peak &= (slowest * DELAYS <= 1) & (fastest * DELAYS >= 1)
    delay = np.where(is_peak, total, -np.inf).argmax()
    # Damage elsewhere makes ripples too, and the strongest has side lobes.
    if not is_peak[delay] or total[delay] < LEAST_SHARE * total.max():
        return None
    band = ripples[delay].argmax()

    points_a_bin = spectra.bin_hz / spectra.step_hz
    scatter = CELL_SCATTER * np.sqrt(points_a_bin / 2 / spectra.averages)
    least = max(LEAST_RIPPLE, CHANCE_ERRORS * scatter * np.linalg.norm(weights))
    impulsiveness = min(kurtosis / FULL_KURTOSIS, 1) ** 2
    return CepstralPeak(
        hz=float(rate_hz / DELAYS[delay]),
        band=int(bands[band]),
        score=float(impulsiveness * max(ripples[delay, band], 0) / least),
    )
