"""What a trend finds, for each sensor, for each snapshot and as a whole."""

from typing import Any, Literal, NamedTuple

import numpy as np

from bearing_jax.core.priorities import Priority
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.machine.limits import Limits, Zone
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import Fault
from bearing_jax.monitoring.snapshots import Moment, Snapshot

Status = Literal["steady", "worsening", "too_few"]


class Remaining(NamedTuple):
    """A 90 % interval for the time from the last snapshot until the failure level.

    Attributes:
        low: Its lower end, in seconds. Plan by this one.
        median: Its middle, in seconds.
        high: Its upper end, in seconds.
    """

    low: float
    median: float
    high: float


class Step(NamedTuple):
    """The answer after one snapshot, which rests only on that one and those before it.

    Attributes:
        name: The snapshot's name.
        time: When it was taken, if that is known: a datetime, or seconds if those were given.
        priority: "ok", "watch", "plan", "act" or "retake".
        status: "worsening", "steady" or "too_few".
        verdict: The snapshot's own verdict. None if only its levels were measured.
        fault: The fault that was worsening.
        findings: The kinds of the other faults that it is consistent with.
        zone: The zone of its velocity. None without a unit, as are the three levels.
        velocity_mm_s: Its overall RMS velocity.
        peak_g: Its peak acceleration.
        high_frequency_g: Its RMS acceleration from 1 to 20 kHz.
        rpm: The shaft's speed.
        repaired: Whether it made a repair known.
        doubling_time: The seconds in which the rise was doubling, once growth was established.
        forecast: The seconds in which that growth would have reached the failure level.
        remaining: The interval around that forecast.
    """

    name: str
    time: Moment | None
    priority: Priority
    status: Status
    verdict: Verdict | None
    fault: Fault | None
    findings: list[str]
    zone: Zone | None
    velocity_mm_s: float | None
    peak_g: float | None
    high_frequency_g: float | None
    rpm: float
    repaired: bool
    doubling_time: float | None
    forecast: float | None
    remaining: Remaining | None


class ChannelTrend(NamedTuple):
    """How one sensor's condition indicators have changed.

    Attributes:
        name: The channel's name. In a folder of several points, it starts with the point's.
        status: "worsening" while an alarm of its own stands, or else "steady", or "too_few" if
            there are not enough snapshots to tell.
        reason: Why, in words.
        verdict: The commonest verdict among the last three snapshots that have one.
        velocity_mm_s: The last snapshot's overall RMS velocity, if the unit is known.
        files: The names of the snapshots in which this channel could be judged, in order.
        indicators: Each indicator's series, by name, with a value or NaN for each of `files`.
            Velocities are in mm/s, `impulsiveness` is a kurtosis, and the rest are in g.
        fault: The fault that is worsening, if its lines show.
        onset: The name of the snapshot in which the rise began.
        rise_db: How far `indicator` has lately been over its baseline.
        limit: The level that `indicator` must pass to count as raised.
        heard_from: The channel whose worsening defect reaches this one.
        needs_a_look: Whether it is steady but not plainly well. `reason` says why.
        priority: "ok", "watch", "plan", "act" or "retake".
        action: One sentence for the work order.
        zone: The zone of `velocity_mm_s`.
        findings: The faults other than bearing defects that its last snapshot is consistent with.
        indicator: The name of the indicator that leads the alarm.
        onset_time: When the rise began.
        doubling_time: The seconds in which that indicator doubles, once growth is established.
        remaining: The time left until the failure level, likewise.
        calibrated: Whether the unit is known. If not, the indicators are only relative.
        baselines: Each indicator's baseline at each snapshot, shaped as `indicators`.
        limits: Each indicator's limit at each snapshot, likewise.
        repairs: The name of the first snapshot after each repair.
        steps: This channel's answer after each of `files`.
        spectra: Each snapshot's RMS acceleration in g, in cells of 1/16 octave from 5 Hz up, for a
            waterfall. Its shape is (snapshots, 192), and it is NaN past half the sample rate.
    """

    name: str
    status: Status
    reason: str
    verdict: Verdict | None
    velocity_mm_s: float | None
    files: list[str]
    indicators: dict[str, np.ndarray]
    fault: Fault | None
    onset: str | None
    rise_db: float | None
    limit: float | None
    heard_from: str | None
    needs_a_look: bool
    priority: Priority
    action: str
    zone: Zone | None
    findings: list[Finding]
    indicator: str | None
    onset_time: Moment | None
    doubling_time: float | None
    remaining: Remaining | None
    calibrated: bool
    baselines: dict[str, np.ndarray]
    limits: dict[str, np.ndarray]
    repairs: list[str]
    steps: list[Step]
    spectra: np.ndarray

    @property
    def times(self) -> list[Moment | None]:
        """When each of `files` was taken."""
        return [step.time for step in self.steps]


class Trend(NamedTuple):
    """How a machine has changed over a series of snapshots.

    Attributes:
        channels: Each sensor's status and indicators.
        snapshots: The snapshots that were used, in order.
        skipped: Why each other one was left out, by its name: "standstill", "undated",
            "a copy of" another, or an error message.
        folder: What was read.
        settings: What was given, by the names of its keywords.
        machine: All that was known of the machine.
        priority: "ok", "watch", "plan" or "act", by the most urgent sensor. It is "retake" if the
            newest snapshot cannot be judged and nothing more urgent is known.
        action: One sentence for the work order.
        status: "worsening" if any sensor is, or else "steady" or "too_few".
        channel: The name of the most urgent sensor.
        reason: That sensor's reason.
        verdict: The commonest verdict among the last three snapshots that have one.
        fault: The fault that is worsening.
        zone: The zone of `velocity_mm_s`. None without a unit, as are the three levels.
        findings: The faults other than bearing defects that the last snapshot is consistent with.
        velocity_mm_s: The last snapshot's highest RMS velocity of any sensor.
        peak_g: Its highest peak acceleration.
        high_frequency_g: Its highest RMS acceleration from 1 to 20 kHz.
        limits: What those levels were held against.
        rpm: Its speed.
        doubling_time: The shortest of any sensor, in seconds.
        remaining: The least time left by any sensor.
        retake: Why the newest snapshot cannot be judged, if it cannot.
        steps: The answer after each of `snapshots`.
    """

    channels: list[ChannelTrend]
    snapshots: list[Snapshot]
    skipped: dict[str, str]
    folder: str
    settings: dict[str, Any]
    machine: Machine
    priority: Priority
    action: str
    status: Status
    channel: str | None
    reason: str
    verdict: Verdict | None
    fault: Fault | None
    zone: Zone | None
    findings: list[Finding]
    velocity_mm_s: float | None
    peak_g: float | None
    high_frequency_g: float | None
    limits: Limits | None
    rpm: float | None
    doubling_time: float | None
    remaining: Remaining | None
    retake: str | None
    steps: list[Step]
