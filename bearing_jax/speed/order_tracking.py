"""Order tracking: resampling at even shaft angles, so that a changing speed looks steady.

This is computed order tracking (Fyfe and Munck, 1997), with windowed-sinc interpolation.
"""

from dataclasses import replace

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.speed.speed import NAMEPLATE_TOLERANCE, Speed
from bearing_jax.speed.tacholess import track_speed

STEADY_RANGE = 2e-4  # a change of speed too small to resample for
WIDEST_TOLERANCE = 0.55
TAPS = 16  # samples under the interpolating kernel
PHASES = 512  # places between two samples at which it is tabulated
SAMPLES_AT_ONCE = 2**15


def order_track(rows: np.ndarray, fs: float, speed: Speed) -> tuple[np.ndarray, Speed]:
    """Take the changes of speed out of signals that were recorded together.

    Without a tachometer, the signals themselves may show those changes.

    Args:
        rows: (channels, samples).
        fs: The sample rate in Hz.
        speed: What is known of the shaft's speed.

    Returns:
        As many samples, as if the shaft had held its mean speed, and that steady speed.
    """
    rows, steady = follow_known_changes(rows, fs, speed)
    return follow_signal(rows, fs, steady) or (rows, steady)


def follow_known_changes(rows: np.ndarray, fs: float, speed: Speed) -> tuple[np.ndarray, Speed]:
    """The first half of `order_track`, which uses only a tachometer or a speed profile."""
    if speed.hz > fs / 8:
        raise InputError(f"{60 * speed.hz:g} rpm is too fast for a sample rate of {fs:g} Hz")
    steady = speed.as_steady()
    speed_range = _relative_range(speed)
    if np.ptp(speed_range) > STEADY_RANGE:
        rows = angular_resample(rows, fs, speed)
        steady = replace(steady, relative_range=speed_range, tracked_by=speed.source)
    return rows, steady


def follow_signal(
    rows: np.ndarray, fs: float, steady: Speed, *, pooled: bool = False
) -> tuple[np.ndarray, Speed] | None:
    """The second half, which is tacholess. None if the signals show no change of speed."""
    if not steady.tolerance:  # a tachometer leaves nothing to find
        return None
    tracked = track_speed(rows, fs, steady.hz, pooled=pooled)
    if tracked is None:
        return None

    if steady.tracked_by is None:
        low, high = _relative_range(tracked)
        # The typed speed may be any that the shaft passed through.
        tolerance = NAMEPLATE_TOLERANCE / 3 + max(1 / low - 1, 1 - 1 / high)
        steady = replace(
            steady,
            tolerance=max(min(tolerance, WIDEST_TOLERANCE), steady.tolerance),
            relative_range=(low, high),
            tracked_by=tracked.source,
        )
    return angular_resample(rows, fs, tracked), steady


def _relative_range(speed: Speed) -> tuple[float, float]:
    low, high = speed.range_hz
    return low / speed.hz, high / speed.hz


def angular_resample(
    rows: np.ndarray, fs: float, speed: Speed, angles: np.ndarray | None = None
) -> np.ndarray:
    """Resample at even shaft angles, as if the shaft had held its mean speed.

    Args:
        rows: (channels, samples).
        fs: The sample rate in Hz.
        speed: A speed with its angles over the recording.
        angles: Where to sample, in turns from the start. By default they span the recording, and
            are as many as its samples.

    Returns:
        (channels, angles).
    """
    assert speed.seconds is not None and speed.turns is not None
    length = rows.shape[-1]
    kernels = _sinc_kernels()
    padded = np.pad(rows, ((0, 0), (TAPS // 2 - 1, TAPS // 2)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, TAPS, axis=1)
    if angles is None:
        angles = np.ptp(speed.turns) * np.arange(length) / (length - 1)
    even = np.empty((len(rows), len(angles)), np.result_type(rows, np.float32))
    for start in range(0, len(angles), SAMPLES_AT_ONCE):
        index = slice(start, start + SAMPLES_AT_ONCE)
        turns = speed.turns[0] + angles[index]
        place = np.interp(turns, speed.turns, speed.seconds * fs).clip(0, length - 1)
        whole, fraction = np.divmod(place, 1)
        weights = kernels[np.rint(fraction * PHASES).astype(int)]
        even[:, index] = np.einsum("rnt,nt->rn", windows[:, whole.astype(int)], weights)
    return even


def _sinc_kernels() -> np.ndarray:
    """(PHASES + 1, TAPS): a sinc under a Hann window, for each place between two samples."""
    taps = np.arange(TAPS) - (TAPS // 2 - 1)
    offsets = taps - np.arange(PHASES + 1)[:, None] / PHASES
    kernels = np.sinc(offsets) * np.cos(np.pi * offsets / TAPS) ** 2
    return kernels / kernels.sum(axis=1, keepdims=True)
