"""From what a user hands over to channels with a rate, and a speed."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bearing_jax.errors import InputError
from bearing_jax.evidence.speed import Speed, known_speed
from bearing_jax.io.reading import read
from bearing_jax.recording import Channel, Recording
from bearing_jax.sensors import is_speed, speed_channel
from bearing_jax.signal.checks import as_signal

log = logging.getLogger(__name__)


def as_recording(given: Any, fs: float | None, channel: str | int | None) -> Recording:
    """From a file's path, a `Recording`, one signal, or sensors' signals by name."""
    if isinstance(given, str | os.PathLike):
        given = read(given)
    if not isinstance(given, Recording):
        named = given if isinstance(given, Mapping) else {"signal": given}
        channels = tuple(Channel(str(name), np.asarray(as_signal(x))) for name, x in named.items())
        if not channels or any(channel.samples.ndim > 1 for channel in channels):
            raise InputError("give one signal for each sensor")
        given = Recording("the signal", channels)
    recording = given if fs is None else given.with_rate(fs)
    return recording if channel is None else recording.select(channel)


def with_unit(recording: Recording, unit: str | None) -> Recording:
    if unit is None:
        return recording
    channels = (c if is_speed(c) else replace(c, unit=unit) for c in recording.channels)
    return replace(recording, channels=tuple(channels))


def speed_of(
    recording: Recording, rpm: Any, tach: Any, pulses_per_turn: float
) -> tuple[Speed, Channel | None]:
    """The best that is known of the speed, and the channel that told it.

    `tach` is a signal, or a channel's name or index. Without it, a channel named as a tachometer
    or a speed is used if it agrees with `rpm`.
    """
    if recording.fs is None:
        raise InputError("no sample rate; give it with --fs (`fs=` in Python)")
    seconds = len(recording.samples) / recording.fs

    def by(channel: Channel) -> Speed:
        if not is_speed(channel):
            return known_speed(rpm, seconds, channel.samples, pulses_per_turn)
        if rpm is not None and tach is None:
            typed = 60 * known_speed(rpm, seconds).hz
            if not 0.9 * channel.samples.min() <= typed <= 1.1 * channel.samples.max():
                raise InputError(f"it never comes near {typed:g} rpm")
        return known_speed(channel.samples, seconds)

    if isinstance(tach, str | int):
        channel = recording.select(tach).channel
        return by(channel), channel
    if tach is None and (found := speed_channel(recording)):
        try:
            return by(found), found
        except InputError as error:
            log.warning("%s: not using `%s`: %s.", recording.source, found.name, error)
    stated = recording.rpm if rpm is None and tach is None else rpm
    return known_speed(stated, seconds, tach, pulses_per_turn), None
