"""One recording of a series, reduced to its condition indicators."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.core.channels import vibration_channels
from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.samples import as_signal
from bearing_jax.core.sensitivity import calibrated
from bearing_jax.core.units import GRAVITY, motion_of, volts_in
from bearing_jax.diagnosis.channels import FEWEST_SAMPLES
from bearing_jax.diagnosis.condition.readings import measure
from bearing_jax.diagnosis.detector.calibration import DEFAULT_FALSE_ALARM_RATE
from bearing_jax.diagnosis.recordings import diagnose_recording
from bearing_jax.diagnosis.results import ALARMS, ChannelDiagnosis, Verdict
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.indicators import ConditionIndicators, level_indicators, repetition_of
from bearing_jax.signal.quality.check import FEWEST_TURNS, check_quality
from bearing_jax.signal.quality.problem import Problem
from bearing_jax.speed.inputs import speed_of
from bearing_jax.speed.speed import Speed

Moment = datetime | float  # a date, or seconds from any start

FINGERPRINT_PARTS = 8
NO_SIGNAL = ("dead", "no_machine")


class Snapshot(NamedTuple):
    """One recording of a series.

    Attributes:
        name: Its file's name, or "snapshot 3" for the fourth of an array.
        file: Its path, if it was read from one.
        time: When it was taken, if that is known: a datetime, or seconds if those were given.
        indicators: What each channel shows, by name. A channel with no usable signal has None.
        rpm: The shaft's speed.
        verdict: The recording's verdict, as in `Diagnosis`. None if only levels were measured.
        error: Why it could not be used at all, if it could not.
        date_text: The date inside the file as it is written, which may need settling.
        fingerprint: Where its peaks lie, which a copy in any format shares.
        position: The index of its file or signal among those that were given.
    """

    name: str
    file: Path | None
    time: Moment | None
    indicators: dict[str, ConditionIndicators | None]
    rpm: float | None = None
    verdict: Verdict | None = None
    error: str | None = None
    date_text: str | None = None
    fingerprint: str = ""
    position: int = 0

    def as_fields(self) -> dict[str, Any]:
        """Give what was measured as values that JSON can hold."""
        return self._asdict() | {
            "file": None,
            "time": self.time.isoformat() if isinstance(self.time, datetime) else None,
            "indicators": {name: one and one.as_fields() for name, one in self.indicators.items()},
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], file: Path) -> "Snapshot":
        """Undo `as_fields`."""
        indicators = {
            name: one and ConditionIndicators.from_fields(one)
            for name, one in fields["indicators"].items()
        }
        time = fields["time"] and datetime.fromisoformat(fields["time"])
        return cls(**{**fields, "file": file, "time": time, "indicators": indicators})


def measure_snapshot(
    recording: Recording, machine: Machine, name: str, levels_only: bool = False
) -> Snapshot:
    """Measure a recording that `as_recording` has prepared.

    Args:
        recording: The recording.
        machine: What is known of the machine.
        name: What to call the snapshot.
        levels_only: Whether to leave out the diagnosis, which takes most of the time.
    """
    given = _in_volts(recording)
    recording = calibrated(given, machine.sensitivity)
    speed, speed_channel = speed_of(recording, machine)
    channels = vibration_channels(recording, speed_channel)
    if not channels:
        raise InputError("no channel holds vibration")
    is_named_by_file = recording.sources.get("timestamp") == "the file's name"
    snapshot = Snapshot(
        name=name,
        file=None,
        time=None if is_named_by_file else recording.timestamp,
        indicators=dict.fromkeys(channel.name for channel in channels),
        rpm=60 * speed.hz,
        date_text=recording.sources.get("date_text"),
        fingerprint=" ".join(map(_peak_places, channels)),
    )
    if all(channel.samples.min() == channel.samples.max() for channel in channels):
        return snapshot

    turns = max(len(one.samples) / (one.fs or np.inf) for one in channels) * speed.hz
    if levels_only or turns < FEWEST_TURNS:
        return snapshot._replace(indicators=_levels_of(channels, speed, machine))
    found = diagnose_recording(given, machine, DEFAULT_FALSE_ALARM_RATE)
    indicators = {
        channel.name: _diagnosed(channel, result, speed)
        for channel, result in zip(channels, found.channels, strict=True)
    }
    return snapshot._replace(indicators=indicators, rpm=found.rpm, verdict=found.verdict)


def _in_volts(recording: Recording) -> Recording:
    """Bring millivolts to volts, so that a change of header is no change of level."""

    def convert(channel: Channel) -> Channel:
        volts = volts_in(channel.unit)
        if volts in (None, 1):
            return channel
        return replace(channel, samples=channel.samples * volts, unit="V")

    return replace(recording, channels=tuple(map(convert, recording.channels)))


def _peak_places(channel: Channel) -> str:
    length = len(channel.samples) // FINGERPRINT_PARTS
    if not length:
        return ""
    parts = channel.samples[: length * FINGERPRINT_PARTS].reshape(FINGERPRINT_PARTS, length)
    return ",".join(map(str, parts.argmax(axis=1).tolist()))


def _levels_of(
    channels: list[Channel], speed: Speed, machine: Machine
) -> dict[str, ConditionIndicators | None]:
    """Measure each channel that can be, and raise the first one's error if none can."""
    indicators: dict[str, ConditionIndicators | None] = {}
    errors = []
    for channel in channels:
        try:
            indicators[channel.name] = _levels(channel, speed, machine)
        except InputError as error:
            indicators[channel.name] = None
            errors.append(error)
    if len(errors) == len(channels):
        raise errors[0]
    return indicators


def _levels(channel: Channel, speed: Speed, machine: Machine) -> ConditionIndicators | None:
    if channel.fs is None or len(channel.samples) < FEWEST_SAMPLES:
        raise InputError(f"a snapshot needs a sample rate and {FEWEST_SAMPLES} samples")
    quality = check_quality(channel, speed.hz)
    as_signal(quality.samples)  # gaps too long to bridge, or values too large to square
    if quality.samples.min() == quality.samples.max():
        return None
    readings, spectrum = measure(quality.samples, channel.fs, channel.unit, speed, machine)
    measured = level_indicators(quality.samples, readings, spectrum)
    screened = measured._replace(repetition=repetition_of(quality.samples, channel.fs))
    return _with_problems(screened, quality.problems)


def _diagnosed(
    channel: Channel, result: ChannelDiagnosis, speed: Speed
) -> ConditionIndicators | None:
    if result.readings is None or result.spectrum is None:
        return None
    samples = channel.samples
    problems: Sequence[Problem] = ()
    if result.problems:  # a diagnosis keeps only their wording
        samples, problems = check_quality(channel, speed.hz)
    measured = level_indicators(samples, result.readings, result.spectrum)

    motion = motion_of(channel.unit)
    to_g = motion.si / GRAVITY if motion else 1.0
    lines = {str(one.fault): one for one in result.evidence}
    if result.verdict == "bearing" and result.families:
        lines["bearing"] = result.families[0]
    named = lines.get(result.verdict) if result.verdict in ALARMS else None
    if result.verdict == "unclear" and result.families:  # it may be a neighbour's
        named = result.families[0]
    amplitudes = {name: float(one.amplitude * to_g) for name, one in lines.items()}
    diagnosed = measured._replace(
        verdict=result.verdict,
        reason=result.reason,
        levels=measured.levels | {name: size for name, size in amplitudes.items() if size > 0},
        clear=[name for name, one in lines.items() if one.clarity >= 1 and not one.source],
        second=result.second,
        defect_hz=float(named.found_hz) if named else None,
        is_suspect=bool(result.is_suspect),
    )
    return _with_problems(diagnosed, problems)


def _with_problems(
    indicators: ConditionIndicators, problems: Sequence[Problem]
) -> ConditionIndicators | None:
    """Note what spoils a snapshot. Being short does not, as levels can still be compared."""
    grave = [one for one in problems if one.hides_faults or one.fakes_faults]
    grave = [one for one in grave if one.kind != "too_short"]
    if any(one.kind in NO_SIGNAL for one in grave):
        return None
    return indicators._replace(
        retake=grave[0].message if grave else None,
        is_flawed=any(one.kind != "bandwidth" for one in grave),
        is_short=any(one.kind == "too_short" for one in problems),
    )
