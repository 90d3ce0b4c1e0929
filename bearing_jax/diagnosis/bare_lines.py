"""Lines that the search for families passes over, and that still rule out a sound bearing."""

import numpy as np

from bearing_jax.diagnosis.detector.measures import KEPT_TONE_DEPTH
from bearing_jax.diagnosis.weighing import MARKED_DEPTH, Weighing
from bearing_jax.machine.signatures import SLIP, Signature
from bearing_jax.signal.envelope_spectra import KEEPS_TONES
from bearing_jax.signal.mains import is_mains

CLEAR_SNR = 100.0
TONE_HARMONICS, FEWEST_TONES = np.arange(1, 6), 3
FAINTEST_TONE = 0.1  # of the amplitude of the spectrum's highest line
RATES_A_SLIP = 40  # those tried within `SLIP` of a race's
LOWEST_WHOLE, HIGHEST_WHOLE = 3, 19
TOWERING = 2.0  # times the amplitude of the lines one order away


def race_with_tones(seen: Weighing) -> Signature | None:
    """Find a race whose harmonics stand out in the spectrum itself.

    Wear rounds a defect's edges, until it shakes the machine and no longer strikes.
    """
    spectra, shaft_hz = seen.spectra, seen.analysis.speed.hz
    highest = spectra.raw_power[round(shaft_hz / 2 / spectra.step_hz) :].max()
    is_tone = (spectra.raw_snr > CLEAR_SNR) & (spectra.raw_power > FAINTEST_TONE**2 * highest)
    hz = np.flatnonzero(is_tone) * spectra.step_hz
    lobe_hz = 1.5 * spectra.bin_hz
    from_shaft_hz = np.abs(hz - shaft_hz * np.round(hz / shaft_hz))
    is_tone[is_tone] = (from_shaft_hz > lobe_hz) & ~is_mains(hz, lobe_hz)
    if np.count_nonzero(is_tone) < FEWEST_TONES:
        return None
    for race in (one for one in seen.signatures if one.name in ("outer", "inner")):
        spread = np.arange(-race.tolerance, race.tolerance, SLIP / RATES_A_SLIP)
        rates_hz = race.order * shaft_hz * (1 + spread)
        points = np.rint(rates_hz[:, None] * TONE_HARMONICS / spectra.step_hz).astype(int)
        shown = is_tone.take(points, mode="clip")
        if np.any(shown[:, 0] & (shown.sum(axis=1) >= FEWEST_TONES)):
            return race
    return None


def towering_whole_order(seen: Weighing) -> int | None:
    """Find a deep envelope line at a whole order that the shaft's other lines do not rival."""
    spectra, speed = seen.spectra, seen.analysis.speed
    orders = np.arange(LOWEST_WHOLE - 2, HIGHEST_WHOLE + 2)
    points = np.rint(orders * speed.hz / spectra.step_hz).astype(int)[:, None] + np.arange(-2, 3)
    points = points.clip(max=len(spectra.snr) - 1)
    snr = spectra.snr[points].max(axis=1)
    depths = np.sqrt(snr * spectra.floor[points[:, 2]])
    depths *= np.where(KEEPS_TONES, KEPT_TONE_DEPTH, 1)
    own, beside = depths[2:-1], np.maximum(depths[1:-2], depths[3:])
    towers = (snr[2:-1] > CLEAR_SNR) & (own > MARKED_DEPTH / 2) & (own > TOWERING * beside)
    found = orders[2:-1][towers.any(axis=1)]
    return int(found[0]) if len(found) else None
