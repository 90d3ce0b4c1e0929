"""A spectrum from which the level of any band or line is read, as velocity or acceleration."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft

from bearing_jax.core.units import GRAVITY, UNITS, motion_of
from bearing_jax.signal.spectra import power_of

SEGMENT_SECONDS = 8.0  # parts a two-pole motor's 2X from twice the line frequency
SEGMENT_TURNS = 32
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
        first = max(int(np.ceil(low_hz / self.step_hz - 1e-6)), 0)
        return slice(first, max(int(high_hz / self.step_hz + 1e-6) + 1, first))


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
    seconds = max(SEGMENT_SECONDS, SEGMENT_TURNS / shaft_hz)
    size = scipy.fft.prev_fast_len(max(int(min(len(samples), seconds * fs)), 2), real=True)
    window, ramp = _window_and_ramp(size)
    spare = len(samples) - size
    hops = int(np.ceil(2 * spare / size - 0.1))
    starts = [spare * hop // hops for hop in range(hops + 1)] if hops > 0 else [spare // 2]
    power = np.zeros(size // 2 + 1)
    for start in starts:
        segment = samples[start : start + size].astype(float)
        # Integration would turn what leaks from an offset or a drift into a large velocity.
        segment -= segment.mean()
        segment -= np.einsum("i,i", segment, ramp) * ramp  # `@` would wake the BLAS threads
        segment *= window
        power += power_of(scipy.fft.rfft(segment))

    motion = motion_of(unit) or UNITS["g"]
    power *= 2 * motion.si**2 / len(starts)
    power[0] = 0
    squared_rate = (2 * np.pi * fs / size * np.arange(len(power)).clip(min=1)) ** 2
    velocity = power / squared_rate if motion.integrations else power
    acceleration = power if motion.integrations else power * squared_rate
    return LineSpectrum(
        step_hz=fs / size,
        velocity=velocity * MM_PER_METRE**2,
        acceleration=acceleration / GRAVITY**2,
        averages=len(starts),
    )


@lru_cache(maxsize=4)
def _window_and_ramp(size: int) -> tuple[np.ndarray, np.ndarray]:
    """A Hann window that keeps the mean square, and a straight line of unit length."""
    window = np.sin(np.pi * np.arange(size) / size) ** 2
    ramp = np.linspace(-1, 1, size)
    return window / np.sqrt(size * np.sum(window**2)), ramp / np.sqrt(np.sum(ramp**2))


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
