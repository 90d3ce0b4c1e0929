"""One recording's diagnosis, from those of its sensors."""

import logging
from collections.abc import Sequence

import numpy as np

from bearing_jax.core.channels import vibration_channels
from bearing_jax.core.recording import Channel, Recording
from bearing_jax.core.sensitivity import calibrated
from bearing_jax.diagnosis.channels import diagnose_channels
from bearing_jax.diagnosis.condition.assessment import assess
from bearing_jax.diagnosis.condition.directions import is_axis
from bearing_jax.diagnosis.nearest import nearest
from bearing_jax.diagnosis.results import ChannelDiagnosis, Diagnosis
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import FAULTS, SLIP
from bearing_jax.speed.inputs import speed_of
from bearing_jax.speed.speed import Speed

log = logging.getLogger(__name__)


def diagnose_recording(
    recording: Recording,
    machine: Machine,
    false_alarm_rate: float,
    baseline: Diagnosis | None = None,
) -> Diagnosis:
    """Diagnose a recording that `as_recording` has prepared."""
    recording = calibrated(recording, machine.sensitivity)
    stated_speed, speed_channel = speed_of(recording, machine)
    channels = vibration_channels(recording, speed_channel)
    _warn_of_unused_channels(recording, used=[*channels, speed_channel])

    results, speed = diagnose_channels(channels, stated_speed, machine, false_alarm_rate)
    for result in results:
        for problem in result.problems:
            log.warning("%s, %s: %s.", recording.source, result.name, problem)
    chosen = _overall_result(channels, results)
    retake = _why_retake(channels, results)
    assessment = assess(
        {one.name: one.readings for one in results if one.readings},
        machine,
        verdict=chosen.verdict,
        is_suspect=any(one.is_suspect and one.verdict == "unclear" for one in results),
        retake=retake,
        baseline=baseline.readings if baseline else None,
    )
    dead = [f"{one.name} is not judged, as {one.reason}" for one in results if not one.readings]
    assessment = assessment._replace(missing=assessment.missing + dead)
    shaft_hz, speed_source = _best_speed(speed, chosen)
    slowest, fastest = speed.relative_range
    rpm = 60 * shaft_hz
    return Diagnosis(
        verdict=chosen.verdict,
        reason=chosen.reason,
        second=chosen.second,
        scores=chosen.scores,
        evidence=chosen.evidence,
        channel=chosen.name,
        channels=results,
        rpm=rpm,
        rpm_source=speed_source,
        rpm_range=(rpm * slowest, rpm * fastest),
        tracked_by=speed.tracked_by,
        orders=machine.orders,
        recording=recording,
        p_value=chosen.p_value,
        retake=retake,
        machine=machine,
        **assessment._asdict(),
    )


def _warn_of_unused_channels(recording: Recording, used: Sequence[Channel | None]) -> None:
    unused = [channel.name for channel in recording.channels if channel not in used]
    if unused and recording.asked_for is None:
        log.warning("%s: not taken for vibration: %s.", recording.source, ", ".join(unused))


def _overall_result(
    channels: Sequence[Channel], results: Sequence[ChannelDiagnosis]
) -> ChannelDiagnosis:
    """Take the nearest sensor's result, but clear no machine that was only partly judged."""
    chosen = nearest([result for result in results if result.envelope])
    if chosen.verdict != "no_fault":
        return chosen
    for channel, result in zip(channels, results, strict=True):
        if _is_lost(channel, result):
            reason = f"{result.name} could not be judged: {result.reason}"
            return chosen._replace(verdict="unclear", reason=reason)
    return chosen


def _is_lost(channel: Channel, result: ChannelDiagnosis) -> bool:
    """A spare input is constant. Any other channel that could not be judged may hold the fault."""
    return not result.envelope and np.ptp(channel.samples) != 0


def _why_retake(channels: Sequence[Channel], results: Sequence[ChannelDiagnosis]) -> str | None:
    names = [result.name for result in results]
    for channel, result in zip(channels, results, strict=True):
        is_dead_axis = not result.envelope and is_axis(result.name, names)
        if reason := result.reason if is_dead_axis or _is_lost(channel, result) else result.retake:
            return f"in {result.name}, {reason}" if len(channels) > 1 else reason
    return None


def _best_speed(speed: Speed, chosen: ChannelDiagnosis) -> tuple[float, str]:
    """Return the shaft's mean speed in Hz, and where it comes from."""
    if speed.confirmed:
        return speed.hz, speed.source
    if chosen.verdict in FAULTS:
        lines = chosen.evidence[0]
        # Lines that are farther off than slip explains show that the given speed is.
        if lines.expected_hz and abs(lines.found_hz / lines.expected_hz - 1) > SLIP:
            return speed.hz * lines.found_hz / lines.expected_hz, "fault lines"
    return speed.hz, "given"
