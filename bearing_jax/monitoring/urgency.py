"""A sensor's priority, from its level, the stage of its rise and the rate of that."""

import math
from collections.abc import Iterable

import numpy as np

from bearing_jax.core.priorities import Priority, most_urgent
from bearing_jax.diagnosis.condition.actions import action_for
from bearing_jax.diagnosis.condition.assessment import assess
from bearing_jax.diagnosis.condition.point import priority_of_rise
from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.diagnosis.condition.results import Assessment
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.baseline import FEWEST_MEMBERS, IS_SHAPE, LOAD_DB
from bearing_jax.monitoring.growth import DOUBLING_DB
from bearing_jax.monitoring.monitor import IS_OVERALL, STEEP_DB, Monitor

FAST_DOUBLING = 7 * 86_400.0  # seconds; such a fault will not wait for the next round
SOONER: dict[Priority, Priority] = {"watch": "plan", "plan": "act", "act": "act"}


def assess_level(name: str, monitor: Monitor, machine: Machine, is_heard: bool) -> Assessment:
    """Judge the latest snapshot as `diagnose` would, given the baseline and the alarm's defect."""
    seen = monitor.history[-1].indicators
    # A snapshot is not diagnosed only if it sounds like the last one that was.
    diagnosed = monitor.history[monitor.diagnosed[-1]].indicators if monitor.diagnosed else seen
    readings = seen.readings._replace(knocks_at_1x=diagnosed.readings.knocks_at_1x)
    verdict: str = diagnosed.verdict or "no_fault"
    if is_heard:
        verdict = "no_fault"
    elif monitor.alarm and monitor.alarm.defect:
        verdict = monitor.alarm.defect
    before = _held_against(monitor)
    found = assess(
        {name: readings},
        machine,
        verdict=verdict,
        is_suspect=diagnosed.is_suspect,
        retake=seen.retake or _why_unjudged(monitor),
        baseline={name: before} if before else None,
    )
    # Without a unit all rests on a rise, which must last before it stops a machine.
    is_unproven = not (seen.readings.calibrated or monitor.alarm or verdict in ALARMS)
    if is_unproven and found.priority in ("plan", "act"):
        return found._replace(priority="watch", action=action_for("watch", verdict, found.findings))
    return found


def _why_unjudged(monitor: Monitor) -> str | None:
    compared = monitor.comparisons[-1]
    is_diagnosed = monitor.diagnosed and not monitor.history[-1].indicators.is_short
    if is_diagnosed or (compared and compared.members >= FEWEST_MEMBERS):
        return None
    return "it is too short to show a bearing defect, and there is no baseline yet to compare with"


def _held_against(monitor: Monitor) -> Readings | None:
    """Choose the readings from which a pattern must have grown to be named at a low level."""
    seen, compared = monitor.history[-1].indicators, monitor.comparisons[-1]
    if compared is None:
        return None
    is_sure = compared.members >= FEWEST_MEMBERS and not seen.has_lone_knock
    is_load = compared.load_db > LOAD_DB and not compared.raised.any()
    if compared.readings is None or is_load or not (is_sure or monitor.alarm):
        return seen.readings  # so that nothing has grown
    # The speeds are alike, though a short snapshot may misplace 1X.
    table = compared.readings.table._replace(shaft_hz=seen.readings.table.shaft_hz)
    return compared.readings._replace(table=table)


def alarm_priority(monitor: Monitor, by_level: Priority, doubling_time: float | None) -> Priority:
    """Give an alarm's priority. It never falls, as a worn spall grows quieter for a time."""
    alarm = monitor.alarm
    assert alarm
    if alarm.priority == "act":
        return alarm.priority
    risen = np.flatnonzero(alarm.indicators & ~IS_SHAPE).tolist()
    rises_db = {column: monitor.rise_db(column) for column in risen}
    signs: list[Priority] = ["watch", by_level]
    if max(rises_db.values(), default=0) >= STEEP_DB:
        signs.append("plan")
    # With no unit, or no lines to say what a high level is, the rise says how far it has gone.
    is_unexplained = by_level == "plan" and not alarm.defect
    if is_unexplained or not monitor.history[-1].indicators.readings.calibrated:
        overall = [rise for column, rise in rises_db.items() if IS_OVERALL[column]]
        signs.append(priority_of_rise(10 ** (max(overall, default=0) / 20)))
    priority = most_urgent(signs)
    if (doubling_time or math.inf) <= FAST_DOUBLING or _came_fast(monitor, rises_db.values()):
        priority = SOONER[priority]
    return most_urgent([priority, alarm.priority])


def _came_fast(monitor: Monitor, rises_db: Iterable[float]) -> bool:
    """Whether the rise as a whole was fast. A step fits no exponential, but is no less urgent."""
    assert monitor.alarm
    elapsed = monitor.seconds[-1] - monitor.seconds[max(monitor.alarm.onset - 1, 0)]
    doublings = max(rises_db, default=0) / DOUBLING_DB
    return doublings >= 1 and 0 < elapsed <= doublings * FAST_DOUBLING
