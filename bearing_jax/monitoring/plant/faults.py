"""A machine's faults, each counted once however many of its points show it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from bearing_jax.core.priorities import most_urgent, urgency_of
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.monitoring.plant.changes import is_alarm
from bearing_jax.monitoring.plant.results import MachineFault, PointCondition
from bearing_jax.monitoring.results import Trend

SAME_RATE = 0.015  # one defect's rate differs by this much between recordings, through slip
SAME_SHAFT = 0.1
CLEARLY_WEAKER = 0.7  # a point that has less of a fault than this only hears it
RECENT = 3  # snapshots, in one of which a standing defect has shown its rate
SHAFT_KINDS = {"unbalance", "misalignment", "looseness"}

T = TypeVar("T")


class Shared(NamedTuple):
    """A fault, and the points that only hear it.

    Attributes:
        fault: The fault.
        hearers: Those of its `also_at` at which it is clearly weaker.
    """

    fault: MachineFault
    hearers: list[str]


class _Shown(NamedTuple):
    """A finding, as one point shows it."""

    point: str
    finding: Finding
    size: float


class _Defect(NamedTuple):
    """A bearing defect, as one point shows it."""

    point: PointCondition
    kind: str
    evidence: str
    hz: float | None
    rpm: float
    level: float | None  # of what repeats at its rate
    high_frequency: float


def defects_of(points: Sequence[PointCondition]) -> list[Shared]:
    """Gather the bearing defects. Points that show one rate show one defect."""
    groups = _grouped((defect for point in points for defect in _defects_at(point)), _is_same)
    named = [group for group in groups if any(one.kind in ALARMS for one in group)]
    return sorted(map(_one_defect, named), key=lambda one: -urgency_of(one.fault.priority))


def findings_of(points: Sequence[PointCondition]) -> list[Shared]:
    """Gather the other faults, one of each kind, the most urgent first."""
    shown = [_Shown(one.point, found, _size_of(found)) for one in points for found in one.findings]
    shown.sort(key=lambda one: (-urgency_of(one.finding.priority), -one.size))
    groups = _grouped(shown, _is_part_of)
    return [_one_finding(group) for group in groups]


def _grouped(items: Iterable[T], belongs: Callable[[T, T], bool]) -> list[list[T]]:
    """Put each item with the first earlier one that heads a group, and to which it belongs."""
    groups: list[list[T]] = []
    for item in items:
        group = next((one for one in groups if belongs(item, one[0])), None)
        if group is None:
            groups.append([item])
        else:
            group.append(item)
    return groups


def _is_part_of(one: _Shown, source: _Shown) -> bool:
    """Far from a shaft's fault its higher orders sink, and what is left may pass for another."""
    kinds = {one.finding.kind, source.finding.kind}
    is_faint = one.finding.priority == "watch" and one.size < CLEARLY_WEAKER * source.size
    return len(kinds) == 1 or (kinds <= SHAFT_KINDS and is_faint and one.point != source.point)


def _one_finding(group: Sequence[_Shown]) -> Shared:
    source = group[0]
    others = {one.point: one for one in reversed(group) if one.point != source.point}
    fault = MachineFault(
        kind=source.finding.kind,
        point=source.point,
        also_at=list(reversed(others)),
        priority=source.finding.priority,
        evidence=source.finding.evidence,
    )
    weaker = [one.point for one in others.values() if one.size < CLEARLY_WEAKER * source.size]
    return Shared(fault, weaker)


def _defects_at(point: PointCondition) -> list[_Defect]:
    """List what a point shows, with any unclear impacts, which may be a neighbour's defect."""
    trend = point.trend
    if trend is None or not is_alarm(point.priority):
        return []
    sensors = filter(None, trend.snapshots[-1].indicators.values())
    kinds = dict.fromkeys([point.verdict, *(one.second for one in sensors if one.second)])
    defects = [_defect(point, trend, kind) for kind in kinds]
    return [one for one in defects if one.kind in ALARMS or one.hz]


def _defect(point: PointCondition, trend: Trend, kind: str) -> _Defect:
    recent = [
        (sensor, snapshot.rpm)
        for snapshot in reversed(trend.snapshots[-RECENT:])
        for sensor in snapshot.indicators.values()
        if sensor and sensor.verdict == kind and sensor.defect_hz
    ]
    naming, rpm = recent[0] if recent else (None, None)
    last = [sensor.levels for sensor in trend.snapshots[-1].indicators.values() if sensor]
    return _Defect(
        point=point,
        kind=kind,
        evidence=naming.reason if naming else point.reason,
        hz=naming.defect_hz if naming else None,
        rpm=rpm or trend.steps[-1].rpm,
        level=max((levels[kind] for levels in last if levels.get(kind)), default=None),
        high_frequency=max((levels.get("high_frequency") or 0 for levels in last), default=0),
    )


def _is_same(one: _Defect, other: _Defect) -> bool:
    if one.point is other.point:
        return False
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

    # Unclear impacts do not fit their own point's bearing, so they come from another.
    source = max(group, key=lambda one: (one.kind in ALARMS, size(one)))
    others = [one for one in group if one is not source]
    fault = MachineFault(
        kind=source.kind,
        point=source.point.point,
        also_at=[one.point.point for one in others],
        priority=most_urgent(one.point.priority for one in group),
        evidence=source.evidence,
    )
    weaker = [one for one in others if size(one) < CLEARLY_WEAKER * size(source)]
    return Shared(fault, [one.point.point for one in weaker])


def _size_of(finding: Finding) -> float:
    return max(
        (peak.velocity_mm_s or peak.acceleration_g or 0 for peak in finding.peaks), default=0
    )
