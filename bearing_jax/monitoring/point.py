"""One measuring point's history: its sensors followed together, snapshot by snapshot."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from bearing_jax.core.errors import InputError
from bearing_jax.core.priorities import most_urgent, urgency_of
from bearing_jax.diagnosis.condition.findings import findings_of
from bearing_jax.diagnosis.condition.results import Finding
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.baseline import Observation
from bearing_jax.monitoring.channels import Follower
from bearing_jax.monitoring.chronology import find_copies, seconds_at
from bearing_jax.monitoring.indicators import ConditionIndicators
from bearing_jax.monitoring.neighbours import source_of
from bearing_jax.monitoring.remaining import Ratios
from bearing_jax.monitoring.results import ChannelTrend, Status, Step
from bearing_jax.monitoring.series import Series
from bearing_jax.monitoring.snapshots import Snapshot
from bearing_jax.monitoring.standstill import find_silences

STATUSES: tuple[Status, ...] = ("too_few", "steady", "worsening")
STUCK_COPIES = 3  # a recorder that repeats itself so often has stopped measuring
STANDSTILL = "standstill"

T = TypeVar("T")


class PointHistory(NamedTuple):
    """What one series of snapshots shows. `Trend` describes the attributes."""

    channels: list[ChannelTrend]
    snapshots: list[Snapshot]
    skipped: dict[str, str]
    steps: list[Step]
    findings: list[Finding]
    retake: str | None


def follow_point(
    series: Series,
    machine: Machine,
    ratios: Ratios,
    replaced: Sequence[float] = (),
    sound: Sequence[Snapshot] = (),
) -> PointHistory:
    """Judge each snapshot of a series by those before it.

    Args:
        series: The snapshots, in order.
        machine: What is known of the machine.
        ratios: What makes an interval of a forecast.
        replaced: The times of known repairs in seconds, in order.
        sound: The snapshots that the user named as the baseline.
    """
    matched = _match_channels([*series.snapshots, *sound])
    snapshots, sound = matched[: len(series.snapshots)], matched[len(series.snapshots) :]
    copies = find_copies(snapshots)
    names = list(dict.fromkeys(name for one in snapshots for name in one.indicators))
    if sound and not any(one.indicators.get(name) for one in sound for name in names):
        raise InputError("the baseline has no usable signal in any channel of the snapshots")
    # The baseline that the user named holds from the last repair before it.
    sound_from = max((seconds_at(one.time) for one in sound if one.time), default=-math.inf)
    periods = [_period(one, replaced) for one in snapshots]
    silences = {name: _silences(name, snapshots, periods) for name in names}
    labels = {name: _label(series.name, name, len(names)) for name in names}
    followers = {
        name: Follower(labels[name], machine, ratios, _observations(name, sound)) for name in names
    }

    used, steps, skipped = [], [], {}
    findings: list[Finding] = []
    latest_period: dict[str, int] = {}
    for index, snapshot in enumerate(snapshots):
        live = {name: one for name, one in followers.items() if index not in silences[name]}
        if snapshot.error or index in copies or not live:
            copy = f"a copy of {copies[index]}" if index in copies else None
            skipped[snapshot.name] = snapshot.error or copy or STANDSTILL
            continue
        assert snapshot.rpm
        seconds = math.nan if snapshot.time is None else seconds_at(snapshot.time)
        limits = machine.limits_at(snapshot.rpm)
        for name, follower in followers.items():
            follower.is_lost = name not in live and bool(follower.steps)
            follower.missed += follower.is_lost
            if name in live:
                period = periods[index]
                is_replaced = period > latest_period.get(name, period)
                keeps_baseline = is_replaced and replaced[period - 1] <= sound_from
                latest_period[name] = period
                seen = _observation(snapshot.indicators[name], snapshot.rpm)
                follower.monitor.observe(seen, seconds, limits, is_replaced, keeps_baseline)
        monitors = {one.name: one.monitor for one in live.values()}
        for follower in live.values():
            follower.answer(snapshot, source_of(follower.name, monitors))
        findings = _findings(list(live.values()), machine)
        steps.append(_joint_step(snapshot, list(followers.values()), findings))
        used.append(snapshot)

    return PointHistory(
        channels=[follower.result() for follower in followers.values()],
        snapshots=used,
        skipped=skipped | {one.name: "undated" for one in series.undated},
        steps=steps,
        findings=findings,
        retake=_why_retake(snapshots, skipped, copies, list(followers.values())),
    )


def least(values: Iterable[T | None]) -> T | None:
    """Return the least of the values that are known."""
    return min((value for value in values if value is not None), default=None)  # type: ignore[type-var]


def greatest(values: Iterable[T | None]) -> T | None:
    """Return the greatest of the values that are known."""
    return max((value for value in values if value is not None), default=None)  # type: ignore[type-var]


def _match_channels(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Match channels by name, or by place where a file has as many under other names."""
    known: dict[str, None] = {}
    matched = []
    for snapshot in snapshots:
        indicators = snapshot.indicators
        if len(indicators) == len(known) and known.keys().isdisjoint(indicators):
            indicators = dict(zip(known, indicators.values(), strict=True))
        known |= dict.fromkeys(indicators)
        matched.append(snapshot._replace(indicators=indicators))
    return matched


def _label(point: str, channel: str, channels: int) -> str:
    if not point:
        return channel
    return point if channels == 1 else f"{point} {channel}"


def _period(snapshot: Snapshot, replaced: Sequence[float]) -> int:
    """Count the known repairs before a snapshot."""
    return 0 if snapshot.time is None else bisect_right(replaced, seconds_at(snapshot.time))


def _silences(name: str, snapshots: Sequence[Snapshot], periods: Sequence[int]) -> set[int]:
    """A new bearing may be far quieter than the old one, so each period is judged on its own."""
    silent = set()
    for period in set(periods):
        indices = [index for index, own in enumerate(periods) if own == period]
        history = [snapshots[index].indicators.get(name) for index in indices]
        silent |= {indices[place] for place in find_silences(history)}
    return silent


def _observation(indicators: ConditionIndicators | None, rpm: float | None) -> Observation:
    assert indicators and rpm
    return Observation.of(indicators, rpm)


def _observations(name: str, sound: Sequence[Snapshot]) -> list[Observation]:
    return [
        _observation(one.indicators[name], one.rpm) for one in sound if one.indicators.get(name)
    ]


def _findings(live: Sequence[Follower], machine: Machine) -> list[Finding]:
    """Name the faults by all the sensors together, as one axis may show only part of a pattern."""
    own = [finding for one in live if one.level for finding in one.level.findings]
    if len(live) == 1 or not own:
        return own
    readings = {one.name: one.monitor.history[-1].indicators.readings for one in live}
    latest = {one.name: one.monitor.comparisons[-1] for one in live}
    before = {name: one.readings for name, one in latest.items() if one and one.readings}
    is_defect = any(one.steps[-1].fault or one.steps[-1].verdict in ALARMS for one in live)
    return findings_of(readings, machine, before, is_defect=is_defect) or own[:1]


def _joint_step(snapshot: Snapshot, followers: Sequence[Follower], findings: list[Finding]) -> Step:
    """A sensor that has gone silent keeps its last answer, so that its alarm is not lost."""
    steps = [one.steps[-1] for one in followers if one.steps]
    current = [one.steps[-1] for one in followers if one.steps and not one.is_lost]
    urgent_first = sorted(steps, key=lambda step: -urgency_of(step.priority))
    is_partial = len(current) < len(steps)
    return current[0]._replace(
        priority=most_urgent([urgent_first[0].priority, "retake" if is_partial else "ok"]),
        status=max((step.status for step in steps), key=STATUSES.index),
        verdict=snapshot.verdict,
        fault=next((step.fault for step in urgent_first if step.fault), None),
        findings=[finding.kind for finding in findings],
        zone=greatest(step.zone for step in current),
        velocity_mm_s=greatest(step.velocity_mm_s for step in current),
        peak_g=greatest(step.peak_g for step in current),
        high_frequency_g=greatest(step.high_frequency_g for step in current),
        repaired=any(step.repaired for step in current),
        doubling_time=least(step.doubling_time for step in current),
        forecast=least(step.forecast for step in current),
        remaining=least(step.remaining for step in current),
    )


def _why_retake(
    snapshots: Sequence[Snapshot],
    skipped: dict[str, str],
    copies: dict[int, str],
    followers: Sequence[Follower],
) -> str | None:
    """Say why the newest snapshot cannot be judged, if it cannot."""
    newest = max((index for index in range(len(snapshots)) if index not in copies), default=0)
    name = snapshots[newest].name
    later_times = {one.time for one in snapshots[newest + 1 :]} - {snapshots[newest].time}
    if len(later_times) >= STUCK_COPIES:
        return f"every snapshot since {name} is a copy; check the recorder"
    if skipped.get(name) == STANDSTILL:
        return f"in {name} the machine stood still or the sensor was dead"
    if name in skipped:
        return f"{name} could not be used: {skipped[name]}"
    if lost := [one.name for one in followers if one.is_lost]:
        return f"in {name}, {lost[0]} had no signal; check the sensor and its cable"
    seen = (one.monitor.history[-1].indicators for one in followers if one.steps)
    return next((one.retake for one in seen if one.retake), None)
