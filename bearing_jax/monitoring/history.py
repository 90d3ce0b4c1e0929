"""From measured snapshots to a trend. No file is read here."""

import logging
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from numbers import Real
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError, InputError
from bearing_jax.core.priorities import most_urgent, urgency_of
from bearing_jax.diagnosis.condition.actions import action_for
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.io.dates import DateLike, parse_dates, seconds_of
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.channels import commonest_verdict
from bearing_jax.monitoring.chronology import seconds_at, with_dates
from bearing_jax.monitoring.point import STATUSES, PointHistory, follow_point, greatest, least
from bearing_jax.monitoring.remaining import SIMULATED, Ratios
from bearing_jax.monitoring.results import ChannelTrend, Trend
from bearing_jax.monitoring.screening import Diagnose, with_diagnoses
from bearing_jax.monitoring.series import Series, in_order_of_name, one_series, split_series
from bearing_jax.monitoring.snapshots import Snapshot

Replaced = DateLike | float | Iterable[DateLike | float] | None

log = logging.getLogger(__name__)


def trend_of(
    snapshots: Sequence[Snapshot],
    machine: Machine,
    *,
    replaced: Replaced = (),
    date_order: str | None = None,
    source: str = "",
    sound: Sequence[Snapshot] = (),
    ratios: Ratios = SIMULATED,
    as_given: bool = False,
    diagnose: Diagnose | None = None,
) -> Trend:
    """Put snapshots in order, and judge each by those before it.

    Args:
        snapshots: One or more.
        machine: What is known of the machine.
        replaced: When it was repaired.
        date_order: "dmy", "mdy" or "ymd", if the user knows.
        source: What to call the history.
        sound: The snapshots that the user named as the baseline.
        ratios: What makes an interval of a forecast.
        as_given: Whether they are one point's, dated already, and in order if they have no dates.
        diagnose: If only their levels are measured, what measures some of them in full.

    Raises:
        InputError: Their order is ambiguous.
        FileError: None of them can be used.
    """
    if all(one.error for one in snapshots):
        first = snapshots[0]
        kind = FileError if first.file else InputError
        raise kind(f"{first.file or first.name}: {first.error}")
    if as_given:
        all_series = [one_series(snapshots, as_given=True)]
    else:
        snapshots, date_order = with_dates(in_order_of_name(snapshots), date_order)
        all_series = split_series(snapshots)
    repairs = _repair_times(replaced, snapshots, date_order)
    if diagnose:
        all_series = [
            one._replace(snapshots=with_diagnoses(one.snapshots, diagnose)) for one in all_series
        ]
    points = [
        follow_point(series, machine, ratios, repairs, _own(sound, series, len(all_series)))
        for series in all_series
    ]
    for series, point in zip(all_series, points, strict=True):
        _check_undated(series, point, machine)
    return _gathered(points, machine, source)


def rank(channel: ChannelTrend) -> tuple[int, int, bool, float]:
    """Sort channels from the least urgent to the most. One that never had a signal is first."""
    urgency = urgency_of(channel.priority) if channel.files else -1
    return urgency, STATUSES.index(channel.status), channel.needs_a_look, channel.rise_db or 0


def _repair_times(
    replaced: Replaced, snapshots: Sequence[Snapshot], date_order: str | None
) -> list[float]:
    is_one = isinstance(replaced, str | date | np.datetime64 | Real)
    given: list[Any] = [] if replaced is None else [replaced] if is_one else list(replaced)  # type: ignore[arg-type]
    if not given:
        return []
    times = [one.time for one in snapshots if one.time is not None]
    if not times:
        raise InputError("a repair's date has no place among snapshots that have no dates")
    if isinstance(times[0], datetime):
        zone = times[0].tzinfo  # a repair's date is meant by the clock of the snapshots
        dates = parse_dates(given, date_order)
        seconds = [seconds_of(one.replace(tzinfo=one.tzinfo or zone)) for one in dates]
    elif all(isinstance(one, Real) for one in given):
        seconds = [float(one) for one in given]
    else:
        raise InputError("the times are in seconds, so `replaced` must be too")
    if max(seconds) > max(map(seconds_at, times)):
        log.warning("No snapshot follows the last repair, so the answer is for the time before it.")
    return sorted(seconds)


def _own(sound: Sequence[Snapshot], series: Series, series_count: int) -> Sequence[Snapshot]:
    """Pick one point's baseline from those of several, by its files' names."""
    if series_count == 1:
        return sound
    return [one for one in sound if series.holds(one.name)]


def _gathered(points: Sequence[PointHistory], machine: Machine, source: str) -> Trend:
    channels = [channel for point in points for channel in point.channels]
    worst = max(channels, key=rank)
    point = next(one for one in points if any(own is worst for own in one.channels))
    latest = [one.steps[-1] for one in points if one.steps]
    retake = next((one.retake for one in points if one.retake), None)
    priority = most_urgent([worst.priority, "retake" if retake else "ok"])
    is_retake = retake and priority == "retake"
    rpm = point.steps[-1].rpm if point.steps else None
    return Trend(
        channels=channels,
        snapshots=[snapshot for one in points for snapshot in one.snapshots],
        skipped={name: why for one in points for name, why in one.skipped.items()},
        folder=source,
        settings={},
        machine=machine,
        priority=priority,
        action=action_for(priority, "unclear", [], retake) if is_retake else worst.action,
        status=max((channel.status for channel in channels), key=STATUSES.index),
        channel=worst.name,
        reason=worst.reason,
        verdict=commonest_verdict(point.steps),
        fault=point.steps[-1].fault if point.steps else None,
        zone=greatest(step.zone for step in latest),
        findings=_most_urgent_of_each_kind(points),
        velocity_mm_s=greatest(step.velocity_mm_s for step in latest),
        peak_g=greatest(step.peak_g for step in latest),
        high_frequency_g=greatest(step.high_frequency_g for step in latest),
        limits=machine.limits_at(rpm) if rpm else None,
        rpm=rpm,
        doubling_time=least(step.doubling_time for step in latest),
        remaining=least(step.remaining for step in latest),
        retake=retake,
        steps=[step for one in points for step in one.steps],
    )


def _most_urgent_of_each_kind(points: Sequence[PointHistory]) -> list[Finding]:
    findings = (finding for point in points for finding in point.findings)
    by_kind: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda one: -urgency_of(one.priority)):
        by_kind.setdefault(finding.kind, finding)
    return list(by_kind.values())


def _check_undated(series: Series, point: PointHistory, machine: Machine) -> None:
    """Leave an undated file out only if the answer would be no graver were it the newest."""
    known = most_urgent(["retake", *(step.priority for step in point.steps[-1:])])
    for snapshot in series.undated:
        as_newest = Series(series.name, [*point.snapshots, snapshot], [])
        steps = follow_point(as_newest, machine, SIMULATED).steps
        if (
            steps
            and steps[-1].name == snapshot.name
            and most_urgent([known, steps[-1].priority]) != known
        ):
            raise InputError(
                f"the order of the snapshots is ambiguous: {snapshot.name} has no date, and if it "
                f"is the newest the priority is {steps[-1].priority}; put a date such as "
                "2025-06-15 in its name"
            )
        log.warning("Leaving out %s, which has no date while the others have.", snapshot.name)
