"""One priority for a measuring point, from its levels, its bearing's verdict and its findings."""

import math
from collections.abc import Iterator, Mapping

from bearing_jax.core.priorities import Priority, most_urgent, urgency_of
from bearing_jax.diagnosis.condition.actions import NO_UNIT, action_for
from bearing_jax.diagnosis.condition.findings import findings_at
from bearing_jax.diagnosis.condition.point import Point, priority_of_rise
from bearing_jax.diagnosis.condition.readings import Readings, Tone
from bearing_jax.diagnosis.condition.results import Assessment, Finding
from bearing_jax.diagnosis.condition.severity import (
    TONE_ALLOWANCE,
    acceleration_has_risen,
    acceleration_priority,
    velocity_has_risen,
    velocity_priority,
)
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.line_spectra import VELOCITY_BAND_HZ

LONE_KNOCK = "one knock passes the peak's alert level; check the sensor's mounting and its cable"
SKI_SLOPE = (
    "most of the velocity is a drift at the bottom of its band, as from a sensor that is still "
    "settling; let it settle, and check its cable"
)
WHOLE_ORDER = 0.05
IN_ACCELERATION = ("lubrication", "gear", "looseness")  # the findings that explain a high one


def assess(
    readings: Mapping[str, Readings],
    machine: Machine,
    *,
    verdict: str = "no_fault",
    is_suspect: bool = False,
    retake: str | None = None,
    baseline: Mapping[str, Readings] | None = None,
) -> Assessment:
    """Judge one measuring point. The most urgent sign decides, so that none hides another.

    Args:
        readings: Each sensor's readings, by name. There is at least one.
        machine: What is known of the machine.
        verdict: The bearing's verdict.
        is_suspect: Whether an "unclear" verdict rests on impacts that clearly repeat.
        retake: What is wrong with the measurement, if it could hide a fault.
        baseline: The same sensors' readings in a sound state, at a like speed.
    """
    point = Point(readings, machine, baseline)
    is_defect = verdict not in ("no_fault", "unclear")
    findings = findings_at(point, is_defect)
    by_velocity = _by_velocity(point)
    by_acceleration = _by_acceleration(point, is_defect, verdict == "unclear", is_suspect)
    retake = retake or _why_not_judged(point)
    signs = [by_velocity, by_acceleration, *(finding.priority for finding in findings)]
    priority = most_urgent([*signs, "retake" if retake else "ok"])

    cause = retake
    if priority != "retake":
        cause = _unexplained(point, priority, by_velocity, by_acceleration, is_defect, findings)
    velocity, channel = point.worst(lambda one: one.velocity)
    known = point.calibrated
    return Assessment(
        priority=priority,
        action=action_for(priority, verdict, findings, cause),
        zone=point.limits.zone(velocity) if known else None,
        findings=findings,
        velocity_mm_s=velocity if known else None,
        velocity_channel=channel if known else None,
        velocity_band_hz=point.readings[channel].band_hz if known else None,
        peak_g=(point.worst(lambda one: one.peak).value or None) if known else None,
        high_frequency_g=(point.worst(_high_frequency).value or None) if known else None,
        limits=point.limits,
        missing=list(_missing(point, readings)),
    )


def _high_frequency(one: Readings) -> float | None:
    return one.high_frequency


def _by_velocity(point: Point) -> Priority:
    if not point.calibrated:
        return priority_of_rise(point.rise(_own_velocity))
    is_odd = velocity_has_risen(point, _own_velocity) or _high_below_band(point)
    by_level = velocity_priority(point.worst(_own_velocity).value, point.limits)
    return most_urgent([by_level, "watch" if is_odd else "ok"])


def _own_velocity(one: Readings) -> float:
    """The velocity without what a settling sensor adds."""
    return math.sqrt(max(one.velocity**2 - one.ski_slope**2, 0))


def _high_below_band(point: Point) -> Tone | None:
    """A line under the band that would pass the alarm level. The zones leave it out."""
    tone = point.readings[point.worst(_below_band).channel].below_band
    return tone if point.calibrated and tone and tone.velocity >= point.limits.alarm_mm_s else None


def _below_band(one: Readings) -> float | None:
    return one.below_band.velocity if one.below_band else None


def _by_acceleration(point: Point, is_defect: bool, is_unclear: bool, is_suspect: bool) -> Priority:
    peak = point.worst(lambda one: one.lasting_peak).value
    high_frequency = point.worst(_high_frequency).value
    if not (is_defect or is_suspect):
        floor = point.worst(lambda one: one.floor).value
        high_frequency = max(floor, high_frequency / TONE_ALLOWANCE)
    signs: list[Priority] = []
    if acceleration_has_risen(point, _high_frequency):
        signs.append("plan" if is_defect else "watch")
    if point.calibrated and peak:
        is_raised = acceleration_priority(high_frequency, peak, point.limits) != "ok"
        # Impacts that are loud and unexplained are judged as the defect that they may be.
        as_defect = is_defect or (is_unclear and is_suspect and is_raised)
        signs.append(acceleration_priority(high_frequency, peak, point.limits, as_defect))
    elif is_defect:
        signs.append("plan")  # its size is not known, so it is not taken to be small
    if is_unclear and is_suspect:
        signs.append("watch")
    return most_urgent(signs)


def _why_not_judged(point: Point) -> str | None:
    if not point.calibrated:
        return None if point.baseline else NO_UNIT
    for one in point.readings.values():
        if one.ski_slope and one.velocity >= point.limits.alarm_mm_s:
            return SKI_SLOPE
        if (one.lasting_peak or 0) < point.limits.peak_g[0] <= (one.peak or 0):
            return LONE_KNOCK
    return None


def _unexplained(
    point: Point,
    priority: Priority,
    by_velocity: Priority,
    by_acceleration: Priority,
    is_defect: bool,
    findings: list[Finding],
) -> str | None:
    """Name the level that sets the priority, if no defect or finding accounts for it."""
    if by_velocity == priority and not any(one.kind != "lubrication" for one in findings):
        is_explained = urgency_of(by_acceleration) >= urgency_of(priority) and is_defect
        return None if is_explained else _high_velocity(point)
    is_explained = is_defect or any(one.kind in IN_ACCELERATION for one in findings)
    if by_acceleration == priority and not is_explained:
        return "the impacts or the high-frequency noise"
    return None


def _high_velocity(point: Point) -> str:
    """Say where an unexplained velocity lies."""
    worst = point.readings[point.worst(_own_velocity).channel]
    tone = worst.strongest
    if worst.velocity < point.limits.alarm_mm_s:
        tone = _high_below_band(point) or tone
    if tone is None:
        return "the high velocity"
    order = tone.hz / point.shaft_hz
    if round(order) in point.machine.vanes and abs(order - round(order)) < WHOLE_ORDER:
        return f"the high velocity at the vane-pass frequency ({round(order)}X)"
    return f"the high velocity at {round(order, 2 if order < 1 else 1):g}X"


def _missing(point: Point, readings: Mapping[str, Readings]) -> Iterator[str]:
    """Say what could not be measured or compared."""
    if point.unlike_baseline:
        yield f"the baseline is not used, as {point.unlike_baseline}"
    if not point.calibrated:
        yield NO_UNIT
        return
    if without_unit := [name for name, one in readings.items() if not one.calibrated]:
        yield f"the level of {', '.join(without_unit)} is not judged, for want of a unit"
    worst = point.readings[point.worst(lambda one: one.velocity).channel]
    if worst.band_hz[1] < VELOCITY_BAND_HZ[1]:
        yield "the sample rate is too low for the top of the velocity's band, so it may read low"
    if worst.band_hz[0] > point.shaft_hz:
        yield "the recording is too short to hold 1X, so the velocity may read low"
    if worst.ski_slope and worst.velocity >= point.limits.alarm_mm_s:
        yield SKI_SLOPE
    if tone := _high_below_band(point):
        yield (
            f"a high peak at {tone.hz / point.shaft_hz:.2f}X lies under the velocity's band, so "
            "the zone leaves it out; if it is a slower shaft's, diagnose at that shaft's speed"
        )
    if all(one.peak is None for one in point.readings.values()):
        yield "a velocity sensor gives no peak or high-frequency acceleration"
    elif all(one.high_frequency is None for one in point.readings.values()):
        yield "the sample rate is too low for the high-frequency acceleration"
