"""From whatever a user hands over to a recording."""

import os
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.channels import is_vibration
from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.samples import as_signal
from bearing_jax.io.grid import on_even_grid
from bearing_jax.io.reading import read, read_all
from bearing_jax.machine.machine import Machine

RecordingLike = str | os.PathLike | Recording | ArrayLike | Mapping[str, ArrayLike]


def as_recording(given: RecordingLike, machine: Machine) -> Recording:
    """Make a recording of a public function's first argument.

    Args:
        given: A file's path, a `Recording`, one signal, or sensors' signals by name.
        machine: Its sample rate, channel and unit replace the recording's, where it has them.

    Returns:
        The recording, with its samples evenly spaced.
    """
    if isinstance(given, Recording):
        recording = given
    elif isinstance(given, str | os.PathLike):
        recording = read(given, reading=getattr(machine, "reading", None))
    else:
        recording = _from_signals(given if isinstance(given, Mapping) else {"signal": given})
    if machine.fs is not None:
        recording = recording.with_rate(machine.fs)
    if machine.channel is not None:
        recording = recording.select(machine.channel)
    return _with_unit(on_even_grid(recording), machine.unit)


def recordings_of(path: str | os.PathLike, machine: Machine) -> list[Recording]:
    """Like `as_recording`, for a file that may hold several, such as a waveform in each row."""
    found = read_all(path, reading=getattr(machine, "reading", None))
    return [as_recording(recording, machine) for recording in found]


def as_signal_with_gaps(values: ArrayLike) -> np.ndarray:
    """Check signals as `as_signal` does, but keep NaN and infinity for `check_quality`."""
    signal = None
    with suppress(ValueError):  # `as_signal` says what is wrong with it
        signal = np.asarray(values)
    if signal is None or signal.dtype.kind != "f" or np.ma.is_masked(values):
        return np.asarray(as_signal(values))
    finite = np.isfinite(signal)
    as_signal(signal if finite.all() else np.where(finite, signal, 0))
    return signal


def _from_signals(signals: Mapping[str, ArrayLike]) -> Recording:
    several = len(signals) > 1
    channels = tuple(_channel(str(name), samples, several) for name, samples in signals.items())
    if not channels or any(channel.samples.ndim > 1 for channel in channels):
        raise InputError("give one signal a sensor, not an array of several")
    return Recording(source="the signal", channels=channels)


def _channel(name: str, samples: ArrayLike, one_of_several: bool) -> Channel:
    with error_context(name) if one_of_several else nullcontext():
        return Channel(name, as_signal_with_gaps(samples))


def _with_unit(recording: Recording, unit: str | None) -> Recording:
    if unit is None:
        return recording
    channels = (
        replace(c, unit=unit) if is_vibration(c) or c is recording.channel else c
        for c in recording.channels
    )
    return replace(recording, channels=tuple(channels))
