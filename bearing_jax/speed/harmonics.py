"""The shaft's true speed and its error, from its low harmonics. Users type the nameplate's.

Only 1X and 2X measure the speed. Higher lines may be a fault's own, and would pull the estimate
until the fault passed for the shaft.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearing_jax.signal.envelope_spectra import KEEPS_TONES, EnvelopeSpectra
from bearing_jax.signal.mains import is_mains
from bearing_jax.signal.significance import line_evidence, surprise
from bearing_jax.speed.speed import CONFIRMING_STRENGTH, NAMEPLATE_TOLERANCE, Speed

HARMONICS = np.arange(1, 9)
WORTH = np.array([1, 0.6, 0.2, 0.2, 0.12, 0.1, 0.1, 0.1])  # of each, in choosing among speeds
ENVELOPE_WORTH = 0.7
MAINS_WORTH = 0.3  # hum lies at the synchronous speed, which is what users often type
INDEPENDENT_BANDS = 10
EDGE_HANDICAP = 0.24  # the share of its evidence that a speed at the end of the tolerance loses
LEAST_ERROR = 3e-4
AGREEING_ERRORS = 2.0
CERTAIN_STRENGTH = 18.0
LEAST_NATS = 6.0  # of a peak that measures the speed
LEAST_SHARE = 0.2  # of the envelope's highest line, for a speed that shows nowhere else
PEAK_ERROR_BINS = 0.45  # the standard error of a peak's place, times the root of its SNR

STEADY_NATS = 12.0
STEADY_WINDOW = 0.04  # a steady line holds most of the power within this share of its frequency
SHARPEST_TRIED = 3
LOW_ORDER, HIGH_ORDER = 2.5, 9.5


class _Spectrum(NamedTuple):
    """The highest of several spectra at each point.

    Peaks are placed on `heights`. A strong tone lifts the floor under itself, which bends its SNR.
    """

    snr: np.ndarray
    nats: np.ndarray
    heights: np.ndarray


def refine_speed(
    channels: Sequence[EnvelopeSpectra], speed: Speed, *, raw_only: bool = False
) -> Speed:
    """Find the speed whose harmonics show best in the spectra and envelope spectra.

    Args:
        channels: The spectra of sensors on one shaft, on one grid.
        speed: The stated speed, and the tolerance to look within.
        raw_only: Leave out the envelope spectra, whose lines may be a fault's own.

    Returns:
        `speed` with its error and its harmonics' strength, and corrected if they confirm one.
    """
    if not speed.tolerance:
        return replace(speed, strength=np.inf, error=LEAST_ERROR)
    grid = channels[0]
    top_hz = speed.hz * (1 + speed.tolerance) * (HARMONICS[-1] + 1)
    raw, envelope = _highest(channels, int(top_hz / grid.step_hz))
    if raw_only:
        envelope = envelope._replace(nats=np.zeros_like(envelope.nats))
    hz = np.arange(len(raw.snr)) * grid.step_hz
    is_hum = is_mains(hz, 0.8 * grid.bin_hz)
    is_wide = speed.tolerance > 2 * NAMEPLATE_TOLERANCE
    trust = np.where(is_hum, MAINS_WORTH, 1)
    evidence = _evidence_of_tops(raw, grid)
    if is_wide:  # any wide range holds some hum
        evidence[is_mains(hz, 3 * grid.bin_hz)] = 0
    evidence += ENVELOPE_WORTH * _evidence_of_tops(envelope, grid)
    evidence *= trust

    steps = math.ceil(10 * speed.tolerance * speed.hz / grid.bin_hz)
    offsets = np.linspace(-1, 1, 2 * steps + 1)
    speeds = speed.hz * (1 + speed.tolerance * offsets)
    teeth = np.interp(speeds[:, None] * HARMONICS, hz, evidence, right=0)
    # A fault near 3X, or a motor's field near 2X, fills every third or second tooth of some comb.
    own = np.minimum(teeth @ (WORTH * (HARMONICS % 2 > 0)), teeth @ (WORTH * (HARMONICS % 3 > 0)))
    support = own + teeth @ WORTH / 2
    if is_wide:
        # Lines between the teeth show that this is twice or three times the speed.
        for part in (1 / 2, 1 / 3):
            between = np.interp(speeds[:, None] * (HARMONICS - 1 + part), hz, evidence, right=0)
            support -= between @ WORTH
    support *= 1 - EDGE_HANDICAP * np.abs(offsets)
    best = np.argmax(support)
    strength = min(teeth[best] @ WORTH, 2 * own[best]) - 3 * abs(offsets[best])

    measured = _from_peaks(speeds[best], raw, envelope, trust, grid)
    is_outside = measured and abs(measured[0] / speed.hz - 1) > 1.05 * speed.tolerance
    in_raw = np.interp(speeds[best] * HARMONICS[:2], hz, raw.nats).max() > LEAST_NATS / 2
    is_real = in_raw or any(_is_deep(one, speeds[best]) for one in channels)
    if measured is None or is_outside or strength < CONFIRMING_STRENGTH or not is_real:
        return replace(speed, strength=0.0, error=speed.tolerance / 2.5)
    found_hz, error = measured
    return replace(
        speed, hz=found_hz, error=error, source="shaft harmonics", strength=float(strength)
    )


def other_speed(
    channels: Sequence[EnvelopeSpectra], stated: Speed, fault_hz: Sequence[float]
) -> float | None:
    """Find a speed in Hz, from half to twice the stated one, that shows far better than it.

    A fault makes combs too, so one at a multiple of any of `fault_hz` does not count.
    """
    own = refine_speed(channels, stated, raw_only=True).strength
    if own >= CERTAIN_STRENGTH:
        return None
    wide = Speed(hz=1.3 * stated.hz, tolerance=0.65)
    other = refine_speed(channels, wide, raw_only=True)
    ratio = other.hz / stated.hz
    # A misaligned shaft may show 2X and little else.
    is_own = min(abs(ratio - 1), abs(ratio / 2 - 1)) < stated.tolerance
    multiples = other.hz / np.array(fault_hz)
    is_faults = np.any(np.abs(multiples / multiples.round().clip(min=1) - 1) < 0.006)
    is_hum = is_mains(np.array(other.hz), channels[0].bin_hz / 2)
    is_clearer = other.strength > max(1.5 * CONFIRMING_STRENGTH, 1.5 * own)
    return other.hz if is_clearer and not (is_own or is_faults or is_hum) else None


def is_steady(channels: Sequence[EnvelopeSpectra], speed: Speed) -> bool:
    """Say whether a sharp line at a high order rules out a changing speed.

    This is far cheaper than trying to follow the speed. Another machine's tones are steady
    whatever this shaft does, so of the raw spectrum only the shaft's own harmonics count.
    """
    if not speed.confirmed:
        return False  # a speed that swings dwells at its ends, which can make lines too
    grid = channels[0]
    raw, envelope = _highest(channels, len(grid.raw_snr))
    hz = np.arange(len(raw.snr)) * grid.step_hz
    orders = hz / speed.hz
    # A knock's high harmonics show even a slight wander, and would then miss the whole orders.
    knocks = envelope.nats[(np.abs(orders - 1) < 0.02) | (np.abs(orders - 2) < 0.04)]
    lowest_order = HIGH_ORDER if knocks.max(initial=0) > STEADY_NATS else LOW_ORDER
    usable = (orders > lowest_order) & ~is_mains(hz, 2 * grid.bin_hz)
    at_harmonics = np.abs(orders - orders.round()) * speed.hz < grid.bin_hz
    for spectrum, allowed in ((raw, usable & at_harmonics), (envelope, usable)):
        nats = np.where(allowed, spectrum.nats, 0)
        for _ in range(SHARPEST_TRIED):
            peak = nats.argmax()
            if nats[peak] < STEADY_NATS:
                break
            distance_hz = np.abs(hz - hz[peak])
            window_hz = min(STEADY_WINDOW * hz[peak], speed.hz / 5)
            near = distance_hz < max(window_hz, 4 * grid.bin_hz)
            excess = spectrum.snr[near] - np.median(spectrum.snr[near])
            if excess[distance_hz[near] < 1.2 * grid.bin_hz].sum() > 0.6 * excess.clip(min=0).sum():
                return True
            nats[near] = 0
    return False


def _highest(channels: Sequence[EnvelopeSpectra], points: int) -> tuple[_Spectrum, _Spectrum]:
    """The raw spectrum and the envelope spectrum. Each spectrum searched is one more chance."""
    plain = slice(np.count_nonzero(~KEEPS_TONES))
    raw = np.max([one.raw_snr[:points] for one in channels], axis=0)
    envelope = np.max([one.snr[:points, plain].max(axis=1) for one in channels], axis=0)
    raw_power = np.max([one.raw_power[:points] for one in channels], axis=0)
    averages, count = channels[0].averages, len(channels)
    return (
        _Spectrum(raw, surprise(raw, averages) - math.log(count), raw_power),
        _Spectrum(
            envelope, surprise(envelope, averages) - math.log(INDEPENDENT_BANDS * count), envelope
        ),
    )


def _evidence_of_tops(spectrum: _Spectrum, grid: EnvelopeSpectra) -> np.ndarray:
    """A strong line's shoulders stand far over the floor too, but are no lines."""
    points = np.arange(len(spectrum.heights))
    one_bin = round(grid.bin_hz / grid.step_hz)
    beside = [spectrum.heights.take(points + step, mode="clip") for step in (-one_bin, one_bin)]
    is_top = spectrum.heights >= np.maximum(*beside) / 2
    return line_evidence(spectrum.nats).clip(min=0) * is_top


def _is_deep(spectra: EnvelopeSpectra, hz: float) -> bool:
    """Strong impacts bring faint lines of their own, and one of those may lie near the speed."""
    first, point = round(hz / 2 / spectra.step_hz), round(hz / spectra.step_hz)
    band = spectra.snr[first:].max(axis=0).argmax()
    power = spectra.snr[:, band] * spectra.floor[:, band]
    return bool(power[point - 1 : point + 2].max() >= LEAST_SHARE**2 * power[first:].max())


def _from_peaks(
    near_hz: float, raw: _Spectrum, envelope: _Spectrum, trust: np.ndarray, grid: EnvelopeSpectra
) -> tuple[float, float] | None:
    """The speed from the very tops of the peaks at 1X and 2X, and its relative error."""
    estimates: list[float] = []
    weights: list[float] = []
    for spectrum, worth in ((raw, 1.0), (envelope, 0.3)):
        # An inner race's sidebands lie beside the envelope's 1X and 2X, and may pull them away.
        so_far = np.average(estimates, weights=weights) if estimates else near_hz
        leeway = AGREEING_ERRORS * sum(weights) ** -0.5 if estimates else np.inf
        if is_mains(np.array(so_far), 4 * grid.bin_hz):
            leeway = np.inf  # there hum may have pulled the raw peak
        for harmonic in (1, 2):
            top = peak_near(spectrum.heights, harmonic * near_hz, grid)
            if top is None or spectrum.nats[point := round(top)] < LEAST_NATS:
                continue
            if abs(top * grid.step_hz / harmonic - so_far) > leeway:
                continue
            snr = min(spectrum.snr[point] * grid.averages, 1000)
            variance = (PEAK_ERROR_BINS * grid.bin_hz / harmonic) ** 2 / snr
            estimates.append(top * grid.step_hz / harmonic)
            weights.append(worth * trust[point] / variance)
    if not estimates:
        return None
    mean = float(np.average(estimates, weights=weights))
    scatter = np.average((np.array(estimates) - mean) ** 2, weights=weights) / len(estimates)
    return mean, math.hypot(math.sqrt(1 / sum(weights) + scatter) / mean, LEAST_ERROR)


def peak_near(heights: np.ndarray, hz: float, grid: EnvelopeSpectra) -> float | None:
    """Place the top of a peak within about a bin of `hz` between points, if there is one."""
    first = max(round((hz - 0.7 * grid.bin_hz) / grid.step_hz), 1)
    last = round((hz + 0.7 * grid.bin_hz) / grid.step_hz)
    if not first <= last < len(heights) - 1:
        return None
    top = first + int(heights[first : last + 1].argmax())
    left, middle, right = np.log(heights[top - 1 : top + 2] + 1e-30).tolist()
    if middle <= max(left, right):
        return None
    return top + (right - left) / (4 * middle - 2 * (left + right))
