"""Diagnoses as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bearing_jax.reports.display import METRIC, Display
from bearing_jax.reports.headlines import HEADLINES, harmonic_name

if TYPE_CHECKING:  # the command line imports this module before it needs JAX
    from bearing_jax.diagnosis.condition.results import Peak
    from bearing_jax.diagnosis.results import ChannelDiagnosis, Diagnosis, Evidence

NO_DEFECT = HEADLINES["no_fault"].lower()
LEAST_SCORE_SHOWN = 0.5  # a fault's evidence is listed from this score


def describe_diagnosis(found: Diagnosis, display: Display = METRIC) -> str:
    """Return what `diagnose` prints for one recording."""
    nearest = found.nearest
    reason = found.reason.removeprefix(f"{NO_DEFECT}: ")
    lines = [_heading(found), f"  action: {found.action}", f"  verdict: {found.verdict}; {reason}"]
    for finding in found.findings:
        place = f", in {finding.channel}" if len(found.channels) > 1 else ""
        lines.append(f"  {finding.summary} ({finding.priority}){place}: {finding.evidence}")
        if levels := describe_peaks(finding.peaks, display):
            lines.append(f"    {levels}")
    lines += _describe_levels(found, display)
    lines += [f"  ! {missing}" for missing in found.missing]
    if found.retake and found.priority != "retake":
        lines.append(f"  ! measure again too: {found.retake}")
    lines.append(f"  speed: {_describe_speed(found)}")
    if found.scores:
        scores = ", ".join(f"{fault} {score:.2f}" for fault, score in found.scores.items())
        lines.append(f"  scores (1 names a fault): {scores}")
    lines.append(f"  p-value: {describe_p_value(found.p_value)}")
    for evidence in nearest.evidence + nearest.families:
        if evidence.fault is None or found.scores[evidence.fault] >= LEAST_SCORE_SHOWN:
            lines += _describe_evidence(evidence, display)
    if len(found.channels) > 1:
        channels = ", ".join(_describe_channel(channel, display) for channel in found.channels)
        lines.append(f"  channels: {channels}")
    return "\n".join(lines)


def describe_peaks(peaks: Sequence[Peak], display: Display) -> str:
    """List a finding's levels, as "1X (24.7 Hz) 18.00 mm/s". Without a unit there are none."""
    described = []
    for peak in peaks:
        levels = [] if peak.velocity_mm_s is None else [display.velocity(peak.velocity_mm_s)]
        levels += [] if peak.acceleration_g is None else [f"{peak.acceleration_g:.2f} g"]
        place = f" ({display.frequency(peak.hz)})" if peak.hz else ""
        if levels:
            described.append(f"{peak.label}{place} {' and '.join(levels)}")
    return ", ".join(described)


def describe_p_value(p_value: float) -> str:
    """Say no more than the calibration supports: its far tail is an extrapolation."""
    return "under 0.0001" if p_value < 1e-4 else f"{p_value:.2g}"


def _heading(found: Diagnosis) -> str:
    verdict = NO_DEFECT if found.verdict == "no_fault" else found.verdict
    if found.second:
        verdict += f" and {found.second}"
    names_a_fault = found.verdict in found.scores
    if names_a_fault and len(found.channels) > 1:
        verdict += f", nearest to {found.channel}"
    parts = [verdict, *(finding.summary for finding in found.findings)]
    return f"{found.recording.source}: {'; '.join(parts)}; priority: {found.priority}"


def _describe_levels(found: Diagnosis, display: Display) -> list[str]:
    if found.velocity_mm_s is None or found.velocity_band_hz is None:
        return []
    limits = found.limits
    place = f" in {found.velocity_channel}" if len(found.channels) > 1 else ""
    starts = ", ".join(map(display.velocity_number, limits.velocity_mm_s))
    lines = [
        f"  velocity, {display.band(found.velocity_band_hz)}: "
        f"{display.velocity(found.velocity_mm_s)} RMS{place}, zone {found.zone}",
        f"    zones B, C and D begin at {starts}: {limits.basis}",
    ]
    accelerations = [
        f"{level:.2f} g {name} (alert {alert:g}, danger {danger:g})"
        for name, level, (alert, danger) in (
            ("peak", found.peak_g, limits.peak_g),
            ("RMS above 1 kHz", found.high_frequency_g, limits.high_frequency_g),
        )
        if level is not None
    ]
    if accelerations:
        lines.append(f"  acceleration: {'; '.join(accelerations)}")
    return lines


def _describe_channel(channel: ChannelDiagnosis, display: Display) -> str:
    level = channel.velocity_mm_s
    velocity = "" if level is None else f" ({display.velocity(level)}, zone {channel.zone})"
    return f"{channel.name} {channel.verdict}{velocity}"


def _describe_speed(found: Diagnosis) -> str:
    source = "as given" if found.rpm_source == "given" else f"from the {found.rpm_source}"
    text = f"{found.rpm:.0f} rpm, {source}"
    if found.tracked_by:
        low, high = found.rpm_range
        text += f"; {low:.0f} to {high:.0f} rpm, followed by the {found.tracked_by}"
    return text


def _describe_evidence(found: Evidence, display: Display) -> list[str]:
    frequency = display.frequency(found.found_hz)
    if found.fault and found.expected_hz:
        part = f"{found.fault} of {found.bearing}" if found.bearing else found.fault
        expected = f"{harmonic_name(found.fault, 1)} at {display.frequency(found.expected_hz)}"
        rate = f"{part}: expected {expected}, found {frequency}"
    else:
        rate = f"other family: f = {frequency}, order {found.order:.3f}"
        if found.source:
            rate += f" (perhaps the {found.source})"
    summary = f"  {rate}, in {display.band(found.band_hz)}, depth {found.depth:.2f}"
    if found.in_bursts:
        return [summary, "    from the spacing of impacts in bursts"]

    harmonics = [line for line in found.lines if not line.sideband]
    if not harmonics:
        return [summary]
    margins = ", ".join(
        f"{harmonic_name(found.fault, line.harmonic)} {line.margin_db:.0f} dB" for line in harmonics
    )
    if sidebands := len(found.lines) - len(harmonics):
        margins += f"; {sidebands} sideband(s)"
    return [summary, f"    over the floor: {margins}"]
