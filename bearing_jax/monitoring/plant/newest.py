"""Which of a point's recordings shows its present state, and when none is sure to."""

import time
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from bearing_jax.core.priorities import urgency_of
from bearing_jax.io.dates import seconds_of
from bearing_jax.monitoring.chronology import find_copies
from bearing_jax.monitoring.plant.changes import date_of, is_alarm, visit_of
from bearing_jax.monitoring.plant.rounds import DAY
from bearing_jax.monitoring.results import Step, Trend
from bearing_jax.monitoring.snapshots import Snapshot

MISDATED_DAYS = 300  # a leap into the future this long is a wrong year or a wrong clock
MOST_CHANNELS = 4  # of a data collector, which may save each in a file of its own


def step_that_counts(steps: Sequence[Step], replaced: Sequence[datetime]) -> int:
    """Find the gravest recording of the last visit, as the others may be of quieter axes."""
    last = len(steps) - 1
    misdated = _first_misdated(steps)
    rivals = visit_of(steps, last) if misdated is None else range(misdated - 1, last + 1)
    if not (date_of(steps[last]) or replaced) and len(steps) <= MOST_CHANNELS:
        rivals = range(len(steps))  # ch1, ch2 and ch3 are numbered as rounds would be
    start, end = date_of(steps[rivals[0]]), date_of(steps[last])
    if start and end and start != end and any(day.date() == end.date() for day in replaced):
        return last  # measured before the repair and after it
    gravest = max(reversed(rivals), key=lambda index: urgency_of(steps[index].priority))
    return gravest if is_alarm(steps[gravest].priority) else last


def why_not_current(trend: Trend, snapshots: Sequence[Snapshot]) -> str | None:
    """Say why the last usable snapshot may not be the newest."""
    last = date_of(trend.steps[-1])
    for one in reversed(snapshots):
        taken = date_of(one)
        is_older = taken and last and seconds_of(taken) < seconds_of(last)
        if one.error and not is_older:
            return unusable(one)
    if trend.retake and any(name in trend.retake for name in trend.skipped):
        return trend.retake
    if (misdated := _first_misdated(trend.steps)) is not None:
        return f"{trend.steps[misdated].name} is dated in the future; correct its date"
    return _copy_for_a_later_day(trend, snapshots)


def unusable(snapshot: Snapshot) -> str:
    """Name a bad file, and what is wrong with it."""
    return f"{snapshot.name} could not be used: {snapshot.error}"


def _first_misdated(steps: Sequence[Step]) -> int | None:
    for index, (before, after) in enumerate(pairwise(map(date_of, steps)), start=1):
        if before and after:
            is_leap = seconds_of(after) - seconds_of(before) > MISDATED_DAYS * DAY
            if is_leap and seconds_of(after) > time.time() + DAY:
                return index
    return None


def _copy_for_a_later_day(trend: Trend, snapshots: Sequence[Snapshot]) -> str | None:
    """A collector that exports its last waveform again has not measured."""
    last = date_of(trend.steps[-1])
    later = [
        one for one in snapshots if last and (day := date_of(one)) and day.date() > last.date()
    ]
    if not later:
        return None
    original = find_copies([*trend.snapshots, later[-1]]).get(len(trend.snapshots))
    return original and f"{later[-1].name} is a copy of {original}"
