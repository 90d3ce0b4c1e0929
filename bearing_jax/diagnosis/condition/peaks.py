"""Finding and sizing single lines of a spectrum."""

import math
from typing import NamedTuple

import numpy as np

from bearing_jax.signal.line_spectra import LineSpectrum

NOISE_BINS = 16  # to each side of a line
CLEAR_RATIO = 18.0  # of a line's mean power to the lower quartile around it; rare in noise
SEARCHED_RATIO = 60.0  # the highest of many bins is more often noise than one known bin is
LEAST_REACH_BINS = 0.75
PLACING_ERROR_BINS = 0.45  # the standard error of a top's place, times the root of its SNR
LEAST_ERROR_BINS = 0.02


class SpectralLine(NamedTuple):
    """What a spectrum holds around one frequency.

    Attributes:
        hz: The frequency of its top, or where it was looked for if there is no top.
        error_hz: The standard error of `hz`.
        velocity: Its RMS in mm/s, with the noise under it.
        acceleration: Its RMS in g, likewise.
        is_clear: Whether it is a line, and neither noise nor the skirt of another line.
    """

    hz: float
    error_hz: float
    velocity: float
    acceleration: float
    is_clear: bool


def line_near(
    spectrum: LineSpectrum,
    hz: float,
    reach_hz: float = 0.0,
    smear_hz: float = 0.0,
    least_ratio: float = CLEAR_RATIO,
) -> SpectralLine:
    """Read the highest line near a frequency.

    Args:
        spectrum: The spectrum.
        hz: Where the line should be.
        reach_hz: How far from there its top may lie.
        smear_hz: How far a changing speed spreads it to each side.
        least_ratio: How far a clear line stands over the noise.
    """
    step_hz, power = spectrum.step_hz, spectrum.velocity
    reach_hz = max(reach_hz + smear_hz, LEAST_REACH_BINS * step_hz)
    first = max(round((hz - reach_hz) / step_hz), 2)
    last = min(round((hz + reach_hz) / step_hz), len(power) - 2)
    if first > last:
        return SpectralLine(hz, reach_hz, velocity=0.0, acceleration=0.0, is_clear=False)

    top = first + int(power[first : last + 1].argmax())
    top_hz = _top_place(power, top) * step_hz
    has_top = abs(top_hz - hz) <= reach_hz
    # A smeared line has its tops at the ends of its range.
    middle = top if has_top and smear_hz < step_hz else round(hz / step_hz)
    half_width = 1 + round(smear_hz / step_hz)
    lobe = slice(max(middle - half_width, 1), middle + half_width + 1)
    velocity = float(power[lobe].sum())
    acceleration = float(spectrum.acceleration[lobe].sum())
    snr = velocity / _noise(power, middle, half_width) if has_top else 0.0
    if snr >= least_ratio:  # a floor may be level in either quantity, and steep in the other
        snr = min(snr, acceleration / _noise(spectrum.acceleration, middle, half_width))
    is_clear = snr >= least_ratio
    error_bins = max(PLACING_ERROR_BINS * math.sqrt(CLEAR_RATIO / max(snr, 1)), LEAST_ERROR_BINS)
    return SpectralLine(
        hz=top_hz if is_clear else hz,
        error_hz=error_bins * step_hz / 2,
        velocity=math.sqrt(velocity),
        acceleration=math.sqrt(acceleration),
        is_clear=is_clear,
    )


def _top_place(power: np.ndarray, top: int) -> float:
    """Place a line between bins, as is exact under a Hann window. NaN if it has no top here."""
    left, middle, right = map(math.sqrt, power[top - 1 : top + 2].tolist())
    if middle < max(left, right) or not middle:
        return math.nan
    return top + 2 * (right - left) / (left + 2 * middle + right)


def _noise(power: np.ndarray, middle: int, half_width: int) -> float:
    """The lower quartile around a line, times its width. Close harmonics would lift a median."""
    reach = NOISE_BINS + 2 * half_width
    around = np.sort(power[max(middle - reach, 1) : middle + reach + 1])
    return max(float(around[len(around) // 4]), 1e-300) * (2 * half_width + 1)
