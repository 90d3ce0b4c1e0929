"""One measuring point's state, from its history and from what went wrong in measuring it."""

from datetime import datetime

from bearing_jax.core.priorities import most_urgent
from bearing_jax.diagnosis.results import ALARMS, Verdict
from bearing_jax.monitoring.plant.changes import change_in, date_of, is_alarm
from bearing_jax.monitoring.plant.histories import History
from bearing_jax.monitoring.plant.results import PointCondition
from bearing_jax.monitoring.plant.rounds import LastRound
from bearing_jax.monitoring.results import Trend


def condition_of(history: History, last_round: LastRound) -> PointCondition:
    """Give a point its priority and its change. What was not measured is never "ok"."""
    trend = history.trend
    if trend is None:
        return _never_measured(history)
    assert trend.limits
    point = PointCondition(
        point=history.row.point,
        priority=trend.priority,
        action=trend.action.replace("with --replaced", "in the table"),
        change=change_in(trend.steps, trend.limits),
        date=date_of(trend.steps[-1]),
        verdict=_present_verdict(trend),
        status=trend.status,
        reason=trend.reason,
        zone=trend.zone,
        findings=trend.findings,
        velocity_mm_s=trend.velocity_mm_s,
        high_frequency_g=trend.high_frequency_g,
        peak_g=trend.peak_g,
        heard_from=None,
        bad_files=history.bad_files,
        trend=trend,
    )
    if gap := _why_not_measured(history, last_round):
        return point._replace(
            priority=most_urgent([point.priority, "retake"]),
            action=point.action if is_alarm(point.priority) else f"Measure again: {gap}.",
            change="not_measured",
            reason=f"{gap}; in {trend.steps[-1].name}, {point.reason}",
        )
    return point


def awaiting_check(point: PointCondition, repair: datetime) -> PointCondition:
    """Set aside what a point showed before a repair."""
    return point._replace(
        priority="retake",
        action=f"Measure again, to check the repair of {repair:%Y-%m-%d}.",
        change="repaired",
        verdict="unclear",
        reason=f"it has not been measured since the repair; before that, {point.reason}",
        findings=[],
    )


def _never_measured(history: History) -> PointCondition:
    return PointCondition(
        point=history.row.point,
        priority="retake",
        action=f"Check the files, or measure again: {history.flaw}.",
        change="not_measured",
        date=None,
        verdict="unclear",
        status="too_few",
        reason=str(history.flaw),
        zone=None,
        findings=[],
        velocity_mm_s=None,
        high_frequency_g=None,
        peak_g=None,
        heard_from=None,
        bad_files=history.bad_files,
        trend=None,
    )


def _why_not_measured(history: History, last_round: LastRound) -> str | None:
    if not history.flaw and last_round.has_missed(history.times):
        return f"it has no recording since {history.times[-1]:%Y-%m-%d}"
    return history.flaw


def _present_verdict(trend: Trend) -> Verdict:
    """Take the last recording's own, as rounds are far apart, unless a known defect hides in it."""
    last = trend.steps[-1]
    if last.verdict in ALARMS and last.verdict != "bearing":
        return last.verdict
    return last.fault or last.verdict or "unclear"
