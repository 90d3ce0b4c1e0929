"""A diagnosis, and the evidence that an analyst can check it by."""

from typing import Literal, NamedTuple

import numpy as np

from bearing_jax.core.priorities import Priority
from bearing_jax.core.recording import Recording
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.machine.bearings import Orders
from bearing_jax.machine.limits import Limits, Zone
from bearing_jax.machine.machine import Machine
from bearing_jax.machine.signatures import FAULTS, Fault
from bearing_jax.signal.line_spectra import LineSpectrum

Verdict = Literal[Fault, "bearing", "no_fault", "unclear"]
ALARMS = (*FAULTS, "bearing")  # the verdicts that say a bearing is damaged


class Line(NamedTuple):
    """One peak of an envelope spectrum.

    Attributes:
        harmonic: Which multiple of its family's frequency it is, from 1.
        sideband: -1 or 1 for the sideband below or above that harmonic, and 0 for the harmonic.
        hz: Its frequency.
        margin_db: Its height over the noise floor.
    """

    harmonic: int
    sideband: int
    hz: float
    margin_db: float


class Evidence(NamedTuple):
    """One family of harmonics and sidebands, in the band where it shows best.

    Attributes:
        fault: The fault whose rate it has, or None if it has no fault's.
        expected_hz: Where the geometry and the speed put that fault's rate.
        found_hz: The family's fundamental frequency.
        order: `found_hz` as a multiple of the running speed.
        band_hz: The lower and upper edge of the band that was demodulated.
        band_kind: How that band was prepared: "filter bank" or "tones kept".
        lines: Its lines that stand at least 8 dB over the floor.
        depth: The depth of the modulation. Pure impacts come near 1.
        amplitude: The RMS of the modulated part, in the channel's unit.
        clarity: 1 or more if the lines are no accident, however shallow they are.
        in_bursts: Whether it was found from the spacing of impacts in bursts, which leave no
            sharp line.
        source: "shaft", "mains", "motor", "vanes", "gear" or "recorder" if that could explain it.
        bearing: The designation of the bearing whose rate it has, if one was given by name.
    """

    fault: Fault | None
    expected_hz: float | None
    found_hz: float
    order: float
    band_hz: tuple[float, float]
    band_kind: str
    lines: list[Line]
    depth: float
    amplitude: float
    clarity: float
    in_bursts: bool
    source: str | None
    bearing: str | None


class EnvelopeSpectrum(NamedTuple):
    """The spectrum of one band's envelope.

    Attributes:
        hz: The frequencies, of shape (points,).
        depth: The depth of modulation at each frequency.
        floor: The noise floor at each frequency, on the scale of `depth`.
        band_hz: The lower and upper edge of the band that was demodulated.
    """

    hz: np.ndarray
    depth: np.ndarray
    floor: np.ndarray
    band_hz: tuple[float, float]


class ChannelDiagnosis(NamedTuple):
    """What one sensor shows.

    A channel that could not be judged is "unclear", and its levels and envelope are None.

    Attributes:
        name: The channel's name.
        verdict: "outer", "inner", "ball", "cage", "bearing", "no_fault" or "unclear".
        reason: Why, in words.
        second: A second fault, if one shows too.
        scores: How clearly each fault shows, by name. A score of 1 or more names it.
        evidence: The best family of lines at each fault's rate, with the verdict's first.
        families: Clear families that are at no fault's rate and are not the shaft's.
        unit: The samples' unit, if it is known.
        rms: The RMS of the samples about their mean, in `unit`.
        noise: The RMS of the broadband noise floor, in `unit`.
        velocity_mm_s: The velocity's RMS from 10 to 1000 Hz, or from 2 Hz at 600 rpm or less, if
            the unit is known.
        envelope: The envelope spectrum of the band that shows the most.
        p_value: The share of sound machines that would show lines as strong as its strongest.
        problems: What is wrong with it as a measurement, in words.
        zone: The zone of that velocity, from "A" to "D".
        peak_g: The peak acceleration, if the unit is known and is an acceleration.
        high_frequency_g: The RMS acceleration from 1 to 20 kHz, likewise.
        retake: The first of its problems that could hide a fault, if any could.
        is_suspect: Whether it holds impacts that are sharp, or that clearly repeat.
        readings: Its levels and its order table.
        spectrum: The spectrum that those were read from.
    """

    name: str
    verdict: Verdict
    reason: str
    second: Fault | None
    scores: dict[str, float]
    evidence: list[Evidence]
    families: list[Evidence]
    unit: str | None
    rms: float | None
    noise: float | None
    velocity_mm_s: float | None
    envelope: EnvelopeSpectrum | None
    p_value: float
    problems: list[str]
    zone: Zone | None = None
    peak_g: float | None = None
    high_frequency_g: float | None = None
    retake: str | None = None
    is_suspect: bool = False
    readings: Readings | None = None
    spectrum: LineSpectrum | None = None


class Diagnosis(NamedTuple):
    """What one recording shows. The first five attributes are those of the sensor `channel`.

    Attributes:
        verdict: "outer", "inner", "ball", "cage", "bearing", "no_fault" or "unclear".
        reason: Why, in words.
        second: A second fault, if one shows too.
        scores: How clearly each fault shows, by name. A score of 1 or more names it. It does not
            say how bad the fault is.
        evidence: The best family of lines at each fault's rate, with the verdict's first. It is
            empty if the bearing is not known.
        channel: The name of the sensor nearest the fault.
        channels: What each vibration sensor shows.
        rpm: The shaft's mean speed, as found.
        rpm_source: "tachometer", "shaft harmonics", "fault lines" or "given".
        rpm_range: The lowest and highest speed, in rpm.
        tracked_by: What order tracking followed: "tachometer", "speed profile" or "signal". It is
            None at a steady speed.
        orders: The bearing's fault frequencies, if they were given.
        recording: What was diagnosed.
        p_value: The share of sound machines that would show lines as strong as the strongest in
            `channel`. A fault is named when it is under the false alarm rate.
        priority: "ok", "watch", "plan" or "act", from the verdict, the levels and the findings.
            It is "retake" if the measurement cannot be judged and shows nothing more urgent.
        action: One sentence for the work order.
        zone: The zone of `velocity_mm_s`, from "A" to "D". None without a unit, as are the levels.
        findings: The faults other than bearing defects that the vibration is consistent with,
            the most urgent first.
        velocity_mm_s: The highest RMS velocity of any sensor.
        velocity_channel: The name of that sensor.
        velocity_band_hz: The band in which it was measured.
        peak_g: The highest peak acceleration of any sensor.
        high_frequency_g: The highest RMS acceleration from 1 to 20 kHz of any sensor.
        limits: What those levels were held against.
        missing: What could not be measured or compared, in words.
        retake: What is wrong with the measurement, if that could hide a fault.
        machine: All that was known of the machine.
    """

    verdict: Verdict
    reason: str
    second: Fault | None
    scores: dict[str, float]
    evidence: list[Evidence]
    channel: str
    channels: list[ChannelDiagnosis]
    rpm: float
    rpm_source: str
    rpm_range: tuple[float, float]
    tracked_by: str | None
    orders: Orders | None
    recording: Recording
    p_value: float
    priority: Priority
    action: str
    zone: Zone | None
    findings: list[Finding]
    velocity_mm_s: float | None
    velocity_channel: str | None
    velocity_band_hz: tuple[float, float] | None
    peak_g: float | None
    high_frequency_g: float | None
    limits: Limits
    missing: list[str]
    retake: str | None
    machine: Machine

    @property
    def readings(self) -> dict[str, Readings]:
        """The levels and order table of each sensor that could be measured, by its name."""
        return {one.name: one.readings for one in self.channels if one.readings}

    @property
    def nearest(self) -> ChannelDiagnosis:
        """All that the sensor nearest the fault shows."""
        return next(one for one in self.channels if one.name == self.channel and one.envelope)
