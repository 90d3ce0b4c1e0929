"""A machine's faults, each counted once however many of its points show it."""

from collections.abc import Sequence
from typing import NamedTuple

from bearing_jax.core.priorities import most_urgent, urgency_of
from bearing_jax.diagnosis.condition.results import KINDS, Finding
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.machine.signatures import FAULTS
from bearing_jax.monitoring.plant.changes import is_alarm
from bearing_jax.monitoring.plant.results import MachineFault, PointCondition

SAME_RATE = 0.015  # one defect's rate differs by this much between recordings, through slip
SAME_SHAFT = 0.1
CLEARLY_WEAKER = 0.7  # a point that has less of a fault than this only hears it
RECENT = 3  # snapshots, in one of which a standing defect has shown its rate


class Shared(NamedTuple):
    """A fault, and the points that only hear it.

    Attributes:
        fault: The fault.
        hearers: Those of its `also_at` at which it is clearly weaker.
    """

    fault: MachineFault
    hearers: list[str]


class _Defect(NamedTuple):
    """A bearing defect, as one point shows it."""

    point: PointCondition
    kind: str
    hz: float | None
    rpm: float
    level: float | None  # of what repeats at its rate
    high_frequency: float
    may_be_its_own: bool


def defects_of(points: Sequence[PointCondition]) -> list[Shared]:
    """Gather the bearing defects. Points that show one rate show one defect."""
    groups: list[list[_Defect]] = []
    for defect in filter(None, map(_defect_at, points)):
        group = next((one for one in groups if _is_same(defect, one[0])), None)
        if group is None:
            groups.append([defect])
        else:
            group.append(defect)
    return _urgent_first([_one_defect(group) for group in groups])


def findings_of(points: Sequence[PointCondition]) -> list[Shared]:
    """Gather the other faults, one of each kind."""
    shared = []
    for kind in KINDS:
        shown = {one.point: found for one in points for found in one.findings if found.kind == kind}
        if not shown:
            continue
        sizes = {point: _size_of(finding) for point, finding in shown.items()}
        source = max(shown, key=lambda point: (urgency_of(shown[point].priority), sizes[point]))
        fault = MachineFault(
            kind=kind,
            point=source,
            also_at=[point for point in shown if point != source],
            priority=shown[source].priority,
            evidence=shown[source].evidence,
        )
        hearers = [one for one in fault.also_at if sizes[one] < CLEARLY_WEAKER * sizes[source]]
        shared.append(Shared(fault, hearers))
    return _urgent_first(shared)


def _defect_at(point: PointCondition) -> _Defect | None:
    trend = point.trend
    if trend is None or point.verdict not in ALARMS or not is_alarm(point.priority):
        return None
    kind = point.verdict
    recent = [
        (sensor, snapshot.rpm)
        for snapshot in reversed(trend.snapshots[-RECENT:])
        for sensor in snapshot.indicators.values()
        if sensor
    ]
    hz, rpm = next(
        ((one.defect_hz, rpm) for one, rpm in recent if one.verdict == kind), (None, None)
    )
    last = [sensor.levels for sensor in trend.snapshots[-1].indicators.values() if sensor]
    return _Defect(
        point=point,
        kind=kind,
        hz=hz,
        rpm=rpm or trend.steps[-1].rpm,
        level=max((levels[kind] for levels in last if levels.get(kind)), default=None),
        high_frequency=max((levels.get("high_frequency") or 0 for levels in last), default=0),
        # A rate that does not fit a point's known bearing comes from another.
        may_be_its_own=kind in FAULTS or not trend.machine.bearings,
    )


def _is_same(one: _Defect, other: _Defect) -> bool:
    is_one_shaft = abs(one.rpm / other.rpm - 1) < SAME_SHAFT
    if not (one.hz and other.hz):
        return is_one_shaft and one.kind == other.kind
    ratios = [one.hz / other.hz]
    if is_one_shaft:  # its speed may have changed between the two recordings
        ratios.append(ratios[0] * other.rpm / one.rpm)
    return any(abs(ratio - 1) < SAME_RATE for ratio in ratios)


def _one_defect(group: Sequence[_Defect]) -> Shared:
    is_comparable = all(one.level and one.kind == group[0].kind for one in group)

    def size(defect: _Defect) -> float:
        return (defect.level or 0) if is_comparable else defect.high_frequency

    source = max(group, key=lambda one: (one.may_be_its_own, size(one)))
    others = [one for one in group if one is not source]
    fault = MachineFault(
        kind=source.kind,
        point=source.point.point,
        also_at=[one.point.point for one in others],
        priority=most_urgent(one.point.priority for one in group),
        evidence=source.point.reason,
    )
    weaker = [one for one in others if size(one) < CLEARLY_WEAKER * size(source)]
    return Shared(fault, [one.point.point for one in weaker])


def _size_of(finding: Finding) -> float:
    return max(
        (peak.velocity_mm_s or peak.acceleration_g or 0 for peak in finding.peaks), default=0
    )


def _urgent_first(faults: list[Shared]) -> list[Shared]:
    return sorted(faults, key=lambda one: -urgency_of(one.fault.priority))
