"""One priority for a measuring point, from its levels, its bearing's verdict and its findings."""

from collections.abc import Mapping

from bearing_jax.core.priorities import Priority, most_urgent, urgency_of
from bearing_jax.diagnosis.condition.actions import action_for
from bearing_jax.diagnosis.condition.doubts import missing_at, why_not_judged
from bearing_jax.diagnosis.condition.findings import findings_at
from bearing_jax.diagnosis.condition.point import Point, priority_of_rise
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.condition.results import Assessment, Finding
from bearing_jax.diagnosis.condition.severity import (
    TONE_ALLOWANCE,
    acceleration_has_risen,
    acceleration_priority,
    velocity_has_risen,
    velocity_priority,
)
from bearing_jax.machine.machine import Machine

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
    is_spoilt = bool(retake)
    retake = retake or why_not_judged(point)
    signs = [by_velocity, by_acceleration, *(finding.priority for finding in findings)]
    priority = most_urgent([*signs, "retake" if retake else "ok"])

    cause = retake
    if priority != "retake":
        cause = _unexplained(point, priority, by_velocity, by_acceleration, is_defect, findings)
    is_outranked = any(urgency_of(one.priority) > urgency_of(by_acceleration) for one in findings)
    action = action_for(
        priority, verdict, findings, cause, is_bearing_first=not is_outranked, is_spoilt=is_spoilt
    )
    velocity, channel = point.worst(lambda one: one.velocity)
    known = point.calibrated
    return Assessment(
        priority=priority,
        action=action,
        zone=point.limits.zone(velocity) if known else None,
        findings=findings,
        velocity_mm_s=velocity if known else None,
        velocity_channel=channel if known else None,
        velocity_band_hz=point.readings[channel].band_hz if known else None,
        peak_g=(point.worst(lambda one: one.peak).value or None) if known else None,
        high_frequency_g=(point.worst(_high_frequency).value or None) if known else None,
        limits=point.limits,
        missing=list(missing_at(point)),
    )


def _high_frequency(one: Readings) -> float | None:
    return one.high_frequency


def _own_velocity(one: Readings) -> float:
    return one.lasting_velocity


def _by_velocity(point: Point) -> Priority:
    if not point.calibrated:
        return priority_of_rise(point.rise(_own_velocity))
    is_odd = _risen_sensors(point) or point.high_below_band
    by_level = velocity_priority(point.worst(_own_velocity).value, point.limits)
    return most_urgent([by_level, "watch" if is_odd else "ok"])


def _risen_sensors(point: Point) -> list[str]:
    """Name the sensors whose velocity has grown. A rougher one must not hide another's growth."""
    sensors = point.each_sensor().items()
    return [name for name, sensor in sensors if velocity_has_risen(sensor, _own_velocity)]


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
    if point.calibrated and worst.lasting_velocity < point.limits.alarm_mm_s:
        tone = point.high_below_band
        if tone is None:
            where = f" in {', '.join(_risen_sensors(point))}" if len(point.readings) > 1 else ""
            return f"the velocity's growth{where}"
    if tone is None:
        return "the high velocity"
    order = tone.hz / point.shaft_hz
    if round(order) in point.machine.vanes and abs(order - round(order)) < WHOLE_ORDER:
        return f"the high velocity at the vane-pass frequency ({round(order)}X)"
    return f"the high velocity at {round(order, 2 if order < 1 else 1):g}X"
