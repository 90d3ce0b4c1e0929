"""Putting samples back where they were taken, on an even grid, before they are analysed."""

from dataclasses import replace

import numpy as np
import scipy

from bearing_jax.core.recording import Channel, Losses, Recording
from bearing_jax.io.spacing import unevenness

LONGEST_FILLED = 4096  # samples. A longer gap is a pause, and is closed up.
PAUSE_SHARE = 0.1  # of the measured samples: a gap this long is a pause too
SHORTEST_PAUSE = 16  # samples
MOST_LOST = 0.5  # of the grid
FARTHEST = 1.0  # steps from a measured sample, for a value to be interpolated
NONE = np.empty(0, np.int64)


def on_even_grid(recording: Recording) -> Recording:
    """Return the recording with `channel_on_grid` applied to each channel."""
    if all(channel.positions is None for channel in recording.channels):
        return recording
    return replace(recording, channels=tuple(map(channel_on_grid, recording.channels)))


def channel_on_grid(channel: Channel) -> Channel:
    """Space the samples evenly, with straight lines where some were lost.

    The result's `losses` say where those are, for `check_quality` to fill them better. If more
    than `MOST_LOST` is missing, the samples stay as they are, and `losses` say so.
    """
    if channel.positions is None:
        return channel
    places, pauses = _without_pauses(channel.positions)
    is_uneven = places.dtype.kind == "f"
    spread = unevenness(places) if is_uneven else 0.0
    share = max(1 - len(places) / (places[-1] + 1), 0)
    if share > MOST_LOST:
        losses = Losses(filled=NONE, joins=NONE, share=share, unevenness=spread)
        return replace(channel, positions=None, losses=losses)
    grid = np.arange(int(places[-1]) + 1)
    samples = np.interp(grid, places, channel.samples)
    following = np.searchsorted(places, grid)
    distance = np.minimum(places[following] - grid, np.abs(grid - places[following - 1]))
    if is_uneven and np.isfinite(channel.samples).all() and np.diff(places).min() > 0:
        near = distance < FARTHEST
        samples[near] = scipy.interpolate.CubicSpline(places, channel.samples)(grid[near])
    filled = np.flatnonzero(distance >= FARTHEST)
    losses = Losses(
        filled=filled,
        joins=np.ceil(places[pauses + 1]).astype(np.int64),
        share=len(filled) / len(grid),
        unevenness=spread,
    )
    return replace(
        channel,
        samples=samples.astype(np.result_type(channel.samples.dtype, np.float32)),
        times=None if channel.times is None else np.interp(grid, places, channel.times),
        positions=None,
        losses=losses,
    )


def at_measured_places(on_grid: np.ndarray, channel: Channel) -> np.ndarray:
    """Take a signal on the channel's grid back to the places of the channel's own samples."""
    if channel.positions is None:
        return on_grid
    places, _ = _without_pauses(channel.positions)
    if places.dtype.kind != "f":
        return on_grid[places]
    return scipy.interpolate.CubicSpline(np.arange(len(on_grid)), on_grid)(places)


def _without_pauses(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions with each pause closed up, and the index of the sample before each."""
    steps = np.diff(positions)
    longest = min(LONGEST_FILLED, max(PAUSE_SHARE * len(steps), SHORTEST_PAUSE))
    pauses = np.flatnonzero(steps > longest + 1)
    steps[pauses] = 1
    return np.append(0, np.cumsum(steps)), pauses
