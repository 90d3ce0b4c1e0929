"""Which of a recording's channels measure vibration, and which measure speed."""

import re

import numpy as np

from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.units import motion_of

SPEED_NAME = re.compile(r"(?i)(x\d+|(shaft|motor)[ _]?)?(speed[ _]?)?rpm")
SPEED_UNITS = ("rpm", "cpm", "r/min", "rev/min", "1/min", "u/min", "tr/min", "min-1")
MOTIONS = (None, "acceleration", "velocity", "displacement")
TACH_NAME = re.compile(r"(?i)(?<![a-z])(tach|key[ _]?phasor|encoder)")
NOT_VIBRATION = re.compile(
    r"(?i)(?<![a-z])(tach|key[ _]?phasor|encoder|rpm|speed|temp|trig|torque|load|label|class|force"
    r"|curr|id\b|gyro|magnet|batt|rssi|humid)|温度|转速|电流|电量|角速度|角度|磁场|四元数"
)
VIBRATION = re.compile(r"(?i)vib|acc|beschl|加速度|振动|振動")
ALSO_PLACES = ("load", "speed", "id")  # as in "load side", "high-speed shaft" and "ID fan"
SHORTEST_SHARE = 0.1  # of the selected channel's length; anything less is some other variable
SAMPLES_TO_JUDGE = 4096
MOST_SAMPLES_PER_CROSSING = 100  # of its mean, for a vibration
LARGEST_OFFSET = 10  # of a vibration's mean, in standard deviations


def is_speed(channel: Channel) -> bool:
    """Whether its values are in rpm."""
    named = SPEED_NAME.fullmatch(channel.name.rpartition(".")[2])
    return bool(named) or (channel.unit or "").casefold() in SPEED_UNITS


def measures_motion(channel: Channel) -> bool:
    """Whether the file leaves it open that it does, and does not call it a force or the like."""
    return channel.quantity in MOTIONS


def is_vibration(channel: Channel) -> bool:
    """Whether it may be vibration, going by its name, its unit and, in doubt, its samples."""
    named_as_vibration = VIBRATION.search(channel.name)
    if is_speed(channel) or (TACH_NAME.search(channel.name) and not named_as_vibration):
        return False
    if not measures_motion(channel):
        return False
    if motion_of(channel.unit) or named_as_vibration:
        return True
    words = NOT_VIBRATION.findall(f"{channel.name} {channel.unit}")
    if not words:
        return True
    return all(word.lower() in ALSO_PLACES for word in words) and _oscillates(channel)


def _oscillates(channel: Channel) -> bool:
    """Whether it varies quickly, and widely beside its mean."""
    first = channel.samples[:SAMPLES_TO_JUDGE].astype(float)
    if not np.isfinite(first).all():
        return True
    crossings = np.count_nonzero(np.diff(first > first.mean()))
    quickly = crossings > len(first) / MOST_SAMPLES_PER_CROSSING
    return bool(quickly and abs(first.mean()) < LARGEST_OFFSET * first.std())


def vibration_channels(recording: Recording, apart_from: Channel | None = None) -> list[Channel]:
    """Return the channel that was asked for, or else all that may be vibration."""
    if recording.asked_for is not None:
        return [recording.channel]
    least = SHORTEST_SHARE * len(recording.samples)
    others = [channel for channel in recording.channels if channel is not apart_from]
    likely = [c for c in others if is_vibration(c) and len(c.samples) >= least]
    return likely or others[:1]


def joint_channels(recording: Recording) -> list[Channel]:
    """Return the selected channel and the vibration channels of its rate, length and unit."""

    def kind(channel: Channel) -> tuple:
        return channel.fs, len(channel.samples), channel.unit

    chosen = recording.channel
    others = [one for one in vibration_channels(recording) if kind(one) == kind(chosen)]
    return [one for one in recording.channels if one is chosen or one in others]


def speed_channel(recording: Recording) -> Channel | None:
    """Return a tachometer if a channel is named as one, or else a speed in rpm."""
    tachs = [c for c in recording.channels if TACH_NAME.search(c.name) and not is_vibration(c)]
    if tachs:
        return tachs[0]
    return next(filter(is_speed, recording.channels), None)
