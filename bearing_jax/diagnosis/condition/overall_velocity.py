"""The overall velocity of a recording whose level may change as it goes on."""

import math
from typing import NamedTuple

import numpy as np

from bearing_jax.signal.line_spectra import LineSpectrum, periodograms, segment_seconds, segments_of

FRAME_SECONDS = 0.25
FRAME_TURNS = 6
FEWEST_FRAMES = 6  # a jolt takes up three
FIRST_BIN = 4  # a drift leaks into those under it
COARSE_RATE_HZ = 2500.0
LONE_JOLT = 2.0  # it makes the velocity this many times that of the rest of the recording


class OverallVelocity(NamedTuple):
    """An RMS velocity in mm/s, and the part of it that one brief jolt makes, or zero."""

    rms: float
    jolt: float


def overall_velocity(
    samples: np.ndarray,
    fs: float,
    spectrum: LineSpectrum,
    band_hz: tuple[float, float],
    shaft_hz: float,
    is_acceleration: bool,
) -> OverallVelocity:
    """Give a band's RMS velocity with every moment counted alike.

    A spectrum's window fades out the recording's ends, and counts its middle almost threefold. So
    the level is followed in short frames, and the spectrum's figure is corrected by them.
    """
    frame_seconds = max(FRAME_SECONDS, FRAME_TURNS / shaft_hz)
    factor = max(int(fs / COARSE_RATE_HZ), 1)
    length = len(samples) // factor
    size, starts = segments_of(length, frame_seconds * fs / factor)
    windowed = spectrum.velocity_in(*band_hz)
    if len(starts) < FEWEST_FRAMES:
        return OverallVelocity(rms=windowed, jolt=0.0)

    step_hz = fs / factor / size
    bins = np.arange(max(FIRST_BIN, math.ceil(band_hz[0] / step_hz)), int(band_hz[1] / step_hz))
    coarse = np.einsum("ij->i", samples[: length * factor].reshape(length, factor))
    coarse = (coarse - coarse.mean()) / (np.ptp(coarse) or 1.0)
    power = periodograms(coarse.astype(np.float32), size, starts)[:, bins]
    frames = (power / bins**2 if is_acceleration else power).sum(axis=1)
    middles = factor * (np.array(starts) + size / 2)
    weights = _window_weights(middles, len(samples), segment_seconds(shaft_hz) * fs)
    as_windowed = float((frames * weights).sum() / weights.sum())
    if not as_windowed:
        return OverallVelocity(rms=windowed, jolt=0.0)

    followed = spectrum.velocity_in(max((bins[0] - 0.5) * step_hz, band_hz[0]), band_hz[1])
    to_mm_s = followed**2 / as_windowed
    whole = frames.mean()
    mean_square = max(windowed**2 - followed**2, 0) + to_mm_s * whole
    others = frames[np.abs(np.arange(len(frames)) - frames.argmax()) > 1].mean()
    is_jolted = whole > LONE_JOLT**2 * others
    jolt = math.sqrt(mean_square - to_mm_s * others) if is_jolted else 0.0
    return OverallVelocity(rms=math.sqrt(mean_square), jolt=jolt)


def _window_weights(places: np.ndarray, length: int, longest: float) -> np.ndarray:
    """How much the power at each of these samples counts in the spectrum."""
    size, starts = segments_of(length, longest)
    along = np.clip((places - np.array(starts)[:, None]) / size, 0, 1)
    return (np.sin(np.pi * along) ** 4).sum(axis=0)
