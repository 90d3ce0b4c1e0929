"""One machine's state from its points', and its place in the list."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from bearing_jax.core.priorities import most_urgent, urgency_of
from bearing_jax.monitoring.plant.changes import is_alarm
from bearing_jax.monitoring.plant.faults import Shared, defects_of, findings_of
from bearing_jax.monitoring.plant.points import awaiting_check
from bearing_jax.monitoring.plant.results import CHANGES, Change, MachineCondition, PointCondition

MOST_ACTIONS = 3  # in one sentence; the points have the rest


def machine_condition(
    name: str, points: Sequence[PointCondition], repairs: Mapping[str, datetime]
) -> MachineCondition:
    """Judge a machine by its points.

    Args:
        name: The machine's name.
        points: Its points, each judged alone.
        repairs: By point, the date of a repair that no recording has checked yet.
    """
    faults = [*defects_of(points), *findings_of(points)]
    points = [_marked_as_hearing(point, faults, points) for point in points]
    points = [_after_repairs(point, repairs) for point in points]
    unrepaired = [point for point in points if not _is_set_aside(point)]
    defects, findings = defects_of(unrepaired), findings_of(unrepaired)
    leading = _leading_points(points, {one.fault.point for one in [*defects, *findings]})
    return MachineCondition(
        machine=name,
        priority=most_urgent(point.priority for point in points),
        action=_action(leading, len(points)),
        change=_change(leading),
        date=leading[0].date,
        zone=max((point.zone for point in points if point.zone), default=None),
        defects=[one.fault for one in defects],
        findings=[one.fault for one in findings],
        points=points,
    )


def place_in_list(machine: MachineCondition) -> tuple[int, int, float]:
    """Sort by priority, then by change, and then by how far a level is towards its limit."""
    if machine.priority == "ok":
        return 0, 0, 0.0
    nearness = max(map(nearness_to_limit, machine.points))
    return -urgency_of(machine.priority), CHANGES.index(machine.change), -nearness


def nearness_to_limit(point: PointCondition) -> float:
    """Give the highest of a point's levels as a share of its danger level."""
    if point.trend is None or point.trend.limits is None:
        return 0.0
    limits = point.trend.limits
    return max(
        (point.velocity_mm_s or 0) / limits.velocity_mm_s[-1],
        (point.high_frequency_g or 0) / limits.high_frequency_g[-1],
    )


def _marked_as_hearing(
    point: PointCondition, faults: Sequence[Shared], points: Sequence[PointCondition]
) -> PointCondition:
    """Send the work to the source, if all that a point shows is weaker than it is there."""
    shown = [one for one in faults if point.point in (one.fault.point, *one.fault.also_at)]
    if not shown or not all(point.point in one.hearers for one in shown):
        return point
    source = next(one for one in points if one.point == shown[0].fault.point)
    if _has_more_than(point, source):
        return point
    action = f"It hears the fault at {source.point}; check it again once that is repaired."
    return point._replace(heard_from=source.point, action=action)


def _has_more_than(point: PointCondition, source: PointCondition) -> bool:
    """Say whether a point is worse than the source's fault can explain."""
    is_shaking = point.zone in ("C", "D")
    shakes_more = is_shaking and (point.velocity_mm_s or 0) > (source.velocity_mm_s or 0)
    return shakes_more or urgency_of(point.priority) > urgency_of(source.priority)


def _after_repairs(point: PointCondition, repairs: Mapping[str, datetime]) -> PointCondition:
    repair = repairs.get(point.point) or repairs.get(point.heard_from or "")
    return awaiting_check(point, repair) if repair else point


def _is_set_aside(point: PointCondition) -> bool:
    return point.priority == "retake" and point.change == "repaired"


def _leading_points(points: Sequence[PointCondition], sources: set[str]) -> list[PointCondition]:
    """Choose the points that the work order names, the most urgent first."""
    ranked = sorted(
        points,
        key=lambda one: (
            -urgency_of(one.priority),
            one.heard_from is not None,
            one.point not in sources,
            -nearness_to_limit(one),
        ),
    )
    if ranked[0].priority == "ok":
        return ranked

    def needs_own_work(point: PointCondition) -> bool:
        if not is_alarm(point.priority):
            return point.priority == "retake"
        is_serious = point.priority in ("plan", "act", ranked[0].priority)
        return point.heard_from is None and (point.point in sources or is_serious)

    return [ranked[0], *filter(needs_own_work, ranked[1:])]


def _action(leading: Sequence[PointCondition], points: int) -> str:
    places: dict[str, list[str]] = {}
    for point in leading:
        places.setdefault(point.action, []).append(point.point)
    is_everywhere = len(places) == 1 and len(leading) == points
    if leading[0].priority == "ok" or (is_everywhere and leading[0].priority == "retake"):
        return leading[0].action
    jobs = list(places.items())
    parts = [
        f"at {', '.join(names)}: {action[:1].lower()}{action[1:].removesuffix('.')}"
        for action, names in jobs[:MOST_ACTIONS]
    ]
    if rest := [name for _, names in jobs[MOST_ACTIONS:] for name in names]:
        parts.append(f"see also {', '.join(rest)}")
    return f"At{'; '.join(parts).removeprefix('at')}."


def _change(leading: Sequence[PointCondition]) -> Change:
    changes = {point.change for point in leading}
    if leading[0].priority == "ok":
        return "repaired" if "repaired" in changes else "same" if "same" in changes else "new"
    if leading[0].priority == "retake":
        return "not_measured" if "not_measured" in changes else leading[0].change
    alarms = {point.change for point in leading if is_alarm(point.priority)}
    if leading[0].change == "same" and alarms & {"new", "worse"}:
        return "worse"
    return leading[0].change
