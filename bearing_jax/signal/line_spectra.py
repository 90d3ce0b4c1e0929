"""A spectrum from which the level of any band or line is read, as velocity or acceleration."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.core.units import GRAVITY, UNITS, motion_of

# This parts a two-pole motor's 2X from twice the line frequency. A longer window would fade out
# more of the recording's ends.
SEGMENT_SECONDS = 4.0
SEGMENT_TURNS = 32
SEGMENTS_AT_ONCE = 8
MM_PER_METRE = 1000
LOBE_BINS = 2  # a Hann window spreads a line this far to each side

VELOCITY_BAND_HZ = (10.0, 1000.0)
SLOW_RPM = 600.0
SLOW_FROM_HZ = 2.0


class LineSpectrum(NamedTuple):
    """The mean square in each bin, so that a band's RMS is the root of a sum.

    Attributes:
        step_hz: The width of a bin. The first is at 0 Hz.
        velocity: In (mm/s)², of shape (bins,).
        acceleration: In g², of shape (bins,).
        averages: The number of segments that were averaged.
    """

    step_hz: float
    velocity: np.ndarray
    acceleration: np.ndarray
    averages: int

    @property
    def top_hz(self) -> float:
        """The frequency of the last bin."""
        return (len(self.velocity) - 1) * self.step_hz

    def bins(self, low_hz: float, high_hz: float) -> slice:
        """The bins whose middles lie in a band."""
        first = max(math.ceil(low_hz / self.step_hz - 1e-6), 0)
        return slice(first, max(int(high_hz / self.step_hz + 1e-6) + 1, first))

    def velocity_in(self, low_hz: float, high_hz: float) -> float:
        """The RMS velocity of a band, in mm/s."""
        return math.sqrt(self.velocity[self.bins(low_hz, high_hz)].sum())


def line_spectrum(
    samples: np.ndarray, fs: float, unit: str | None, shaft_hz: float
) -> LineSpectrum:
    """Average the spectra of segments under a Hann window, which overlap by half or more.

    Args:
        samples: One signal, all finite.
        fs: The sample rate in Hz.
        unit: The signal's unit. If it is no acceleration or velocity, it is treated as g.
        shaft_hz: The running speed. A slow shaft gets longer segments.

    Returns:
        The spectrum of velocity and of acceleration.
    """
    size, starts = segments_of(len(samples), segment_seconds(shaft_hz) * fs)
    squared_bins = _tables(size)[2]
    # Single precision halves the time, and holds 140 dB once the offset and the scale are out.
    lowest, highest = float(samples.min()), float(samples.max())
    scale = highest - lowest or 1.0
    level = samples - (lowest + highest) / 2
    level *= 1 / scale
    level = level.astype(np.float32, copy=False)
    power = np.zeros(size // 2 + 1)
    for first in range(0, len(starts), SEGMENTS_AT_ONCE):
        some = starts[first : first + SEGMENTS_AT_ONCE]
        power += periodograms(level, size, some).sum(axis=0)

    motion = motion_of(unit) or UNITS["g"]
    power[0] = 0
    to_si = 2 * (scale * motion.si) ** 2 / len(starts)
    squared_step = (2 * np.pi * fs / size) ** 2
    if motion.integrations:
        velocity = power / squared_bins
        velocity *= to_si / squared_step * MM_PER_METRE**2
        power *= to_si / GRAVITY**2
    else:
        velocity = power * (to_si * MM_PER_METRE**2)
        power *= squared_bins * (to_si * squared_step / GRAVITY**2)
    return LineSpectrum(
        step_hz=fs / size, velocity=velocity, acceleration=power, averages=len(starts)
    )


def segment_seconds(shaft_hz: float) -> float:
    """The length of a spectrum's segments, in a recording that is long enough."""
    return max(SEGMENT_SECONDS, SEGMENT_TURNS / shaft_hz)


def segments_of(length: int, longest: float) -> tuple[int, list[int]]:
    """Cover a signal with segments that overlap by half or more: their size, and their starts."""
    size = scipy.fft.prev_fast_len(max(int(min(length, longest)), 2), real=True)
    spare = length - size
    hops = math.ceil(2 * spare / size - 0.1)
    return size, [spare * hop // hops for hop in range(hops + 1)] if hops > 0 else [spare // 2]


def periodograms(samples: np.ndarray, size: int, starts: list[int]) -> np.ndarray:
    """Give each segment's power under a Hann window, in the shape (segments, bins)."""
    window, ramp, _ = _tables(size)
    segments = np.stack([samples[start : start + size] for start in starts])
    # Integration would turn what leaks from an offset or a drift into a large velocity.
    segments -= segments.mean(axis=1, keepdims=True)
    segments -= np.einsum("si,i->s", segments, ramp)[:, None] * ramp  # `@` would wake BLAS
    segments *= window
    spectra = scipy.fft.rfft(segments)
    return np.square(spectra.real) + np.square(spectra.imag)


@lru_cache(maxsize=8)
def _tables(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A Hann window that keeps the mean square, a ramp of unit length, and the bins' squares."""
    window = np.sin(np.pi * np.arange(size) / size) ** 2
    window /= np.sqrt(size * np.sum(window**2))
    ramp = np.linspace(-1, 1, size)
    ramp /= np.sqrt(np.sum(ramp**2))
    bins = np.arange(size // 2 + 1.0).clip(min=1)
    return window.astype(np.float32), ramp.astype(np.float32), bins**2


def velocity_band(spectrum: LineSpectrum, shaft_hz: float) -> tuple[float, float]:
    """Choose the band of the overall velocity, as far as the recording holds it.

    It runs from 10 to 1,000 Hz, or from 2 Hz at 600 rpm or less. It starts lower where that edge
    would cut into the line at 1X.
    """
    low_hz, high_hz = VELOCITY_BAND_HZ
    if round(60 * shaft_hz) <= SLOW_RPM:
        low_hz = SLOW_FROM_HZ
    lobe_hz = LOBE_BINS * spectrum.step_hz
    low_hz = max(min(low_hz, shaft_hz - lobe_hz), lobe_hz)
    return low_hz, max(min(high_hz, spectrum.top_hz), low_hz)
