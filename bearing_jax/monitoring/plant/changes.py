"""How a point has changed since the round before."""

from collections.abc import Sequence
from datetime import datetime

from bearing_jax.core.priorities import urgency_of
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.machine.limits import Limits
from bearing_jax.monitoring.plant.results import Change
from bearing_jax.monitoring.results import Step
from bearing_jax.monitoring.snapshots import Snapshot

# At one priority, a level is worse once it has grown by this much in a round.
VELOCITY_RISE = 1.25
HIGH_FREQUENCY_RISE = 1.5  # it changes more with load and mounting
MOST_IN_A_VISIT = 9  # recordings; a day with more is a logger's, and is judged by its trend


def is_alarm(priority: str) -> bool:
    """Say whether a priority is about the machine, and not only about its measurement."""
    return urgency_of(priority) >= urgency_of("watch")


def date_of(one: Step | Snapshot) -> datetime | None:
    """Return when a recording was taken, if that is known."""
    return one.time if isinstance(one.time, datetime) else None


def visit_of(steps: Sequence[Step], last: int) -> range:
    """Give the indices of the steps that were taken on the day of this one, up to it."""
    first, day = last, date_of(steps[last])
    while first and day and (then := date_of(steps[first - 1])) and then.date() == day.date():
        first -= 1
    return range(first if last - first < MOST_IN_A_VISIT else last, last + 1)


def change_in(steps: Sequence[Step], limits: Limits) -> Change:
    """Compare a history's last step with the gravest of the round before."""
    index = _round_before(steps)
    if index is None:
        return "new"
    before, now = steps[index], steps[-1]
    was_repaired = any(step.repaired for step in steps[index + 1 :])
    has_fallen = urgency_of(now.priority) < urgency_of(before.priority)
    if not is_alarm(now.priority):
        has_cleared = is_alarm(before.priority) and now.priority == "ok"
        # A level that only wavers about its limit has not been repaired.
        has_gone = has_cleared and has_grown(now, before, limits)
        return "repaired" if was_repaired or has_gone else "same"
    if not is_alarm(before.priority):
        return "new"
    if has_fallen:
        return "repaired" if was_repaired else "same"
    if now.priority != before.priority or has_grown(before, now, limits):
        return "worse"
    known = {fault for step in steps[:-1] if is_alarm(step.priority) for fault in _faults(step)}
    return "worse" if _faults(now) - known else "same"


def _round_before(steps: Sequence[Step]) -> int | None:
    """Find the gravest step of the visit before, if there was one."""
    now = date_of(steps[-1])
    earlier = [
        index
        for index, step in enumerate(steps[:-1])
        if not (now and (then := date_of(step))) or then.date() != now.date()
    ]
    judged = [index for index in earlier if steps[index].priority != "retake"]
    if not earlier:  # a logger's first day has a past, and a first visit has none
        return 0 if len(steps) > MOST_IN_A_VISIT or steps[-1].repaired else None
    visit = visit_of(steps, max(judged or earlier))
    return max(reversed(visit), key=lambda index: urgency_of(steps[index].priority))


def has_grown(before: Step, now: Step, limits: Limits) -> bool:
    """Say whether a level has risen by more than a change of load would do."""

    def rose(then: float | None, level: float | None, factor: float, least: float) -> bool:
        return bool(then and level and level >= max(factor * then, then + least))

    # A defect's impacts are brief, so they can double while the RMS level is still small.
    is_defect = now.verdict in ALARMS
    least_g = 0.0 if is_defect else limits.high_frequency_g[0] / 4
    return rose(
        before.velocity_mm_s, now.velocity_mm_s, VELOCITY_RISE, limits.significant_mm_s
    ) or rose(before.high_frequency_g, now.high_frequency_g, HIGH_FREQUENCY_RISE, least_g)


def _faults(step: Step) -> set[str]:
    return {*step.findings, *(["bearing"] if step.verdict in ALARMS else [])}
