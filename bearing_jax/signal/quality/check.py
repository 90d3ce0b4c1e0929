"""Every check on one channel, in the sequence in which they depend on one another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearing_jax.core.channels import is_vibration
from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.io.clocks import MOST_UNEVEN
from bearing_jax.io.grid import MOST_LOST, channel_on_grid, on_even_grid
from bearing_jax.signal.quality.bridging import bridge, redraw
from bearing_jax.signal.quality.clipping import check_clipping
from bearing_jax.signal.quality.content import check_content, check_resolution
from bearing_jax.signal.quality.gaps import check_losses, find_gaps
from bearing_jax.signal.quality.problem import Problem

FEWEST_SAMPLES = 1024  # one window
ENOUGH_TURNS = 15
FEWEST_TURNS = 5  # in fewer, any few knocks fit some fault's rate


class Quality(NamedTuple):
    """A channel's samples, fit for use, and what was wrong with them.

    Attributes:
        samples: Finite floats at even times, one for each sample that the channel has or lost.
            Short gaps and dropouts are bridged, a long gap is a straight line, and lost samples
            are filled in. They may be the channel's own array.
        problems: Empty for a sound measurement.
    """

    samples: np.ndarray
    problems: tuple[Problem, ...]


def check_quality(
    channel: Channel, shaft_hz: float | None = None, highest_order: float | None = None
) -> Quality:
    """Find what is wrong with a measurement, and repair what can be repaired.

    Args:
        channel: A vibration signal. Without its rate, the checks that need one are left out.
        shaft_hz: The shaft's speed in turns a second, if it is known.
        highest_order: The highest fault frequency that must show, as a multiple of that speed.

    Returns:
        The repaired samples and the problems. Nothing is refused, however bad it is.
    """
    channel = channel_on_grid(channel)
    samples = np.asarray(channel.samples, np.result_type(channel.samples.dtype, np.float32))
    gaps = find_gaps(samples, channel.fs)
    samples = bridge(samples, gaps.short, gaps.long)
    lost = channel.losses.filled if channel.losses else gaps.long[:0]
    samples = redraw(samples, lost)
    whole = np.delete(samples, gaps.long) if len(gaps.long) else samples
    measured = np.delete(samples, np.append(gaps.long, lost)) if len(lost) else whole
    problems = (
        _check_length(len(samples)),
        _check_turns(len(whole), channel.fs, shaft_hz),
        *gaps.problems,
        *(check_losses(channel.losses, channel.fs) if channel.losses else ()),
        *_check_values(measured, whole, channel.fs, shaft_hz, highest_order),
    )
    return Quality(samples, tuple(problem for problem in problems if problem))


def with_losses_filled(recording: Recording) -> Recording:
    """Put a recording on its even grid, and fill in what its vibration channels lost.

    This is for work that gives no verdict, such as denoising and training.

    Raises:
        InputError: Too much is missing.
    """
    recording = on_even_grid(recording)
    if not (losses := recording.channel.losses):
        return recording
    if losses.share > MOST_LOST or losses.unevenness > MOST_UNEVEN:
        raise InputError(check_losses(losses, recording.fs)[-1].message)

    def filled(channel: Channel) -> Channel:
        is_signal = channel is recording.channel or is_vibration(channel)
        if not (channel.losses and is_signal and np.isfinite(channel.samples).all()):
            return channel
        return replace(channel, samples=redraw(channel.samples, channel.losses.filled))

    return replace(recording, channels=tuple(map(filled, recording.channels)))


def _check_length(count: int) -> Problem | None:
    if count >= FEWEST_SAMPLES:
        return None
    return Problem("too_short", f"it has {count} samples, where a window needs {FEWEST_SAMPLES:,}")


def _check_turns(count: int, fs: float | None, shaft_hz: float | None) -> Problem | None:
    if not (fs and shaft_hz) or (turns := count / fs * shaft_hz) >= ENOUGH_TURNS:
        return None
    message = (
        f"it holds only {np.floor(10 * turns) / 10:g} turns of the shaft; "
        f"record at least {ENOUGH_TURNS}, which is {ENOUGH_TURNS / shaft_hz:.3g} s"
    )
    return Problem("too_short", message, hides_faults=True, fakes_faults=bool(turns < FEWEST_TURNS))


def _check_values(
    samples: np.ndarray,
    whole: np.ndarray,
    fs: float | None,
    shaft_hz: float | None,
    highest_order: float | None,
) -> list[Problem | None]:
    """Levels are judged by the measured `samples`, and spectra by the `whole` filled signal."""
    if not len(samples):
        return []
    low, high = float(samples.min()), float(samples.max())
    if low == high:
        message = "it is constant; check the sensor, its cable and its power"
        return [Problem("dead", message, hides_faults=True, fakes_faults=True)]
    if flicker := check_resolution(samples):
        return [flicker]
    return [
        check_clipping(samples, low, high),
        *check_content(whole, fs, shaft_hz, highest_order),
    ]
