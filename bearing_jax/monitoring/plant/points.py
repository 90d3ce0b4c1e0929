"""One measuring point's state, from its history and from what went wrong in measuring it."""

from datetime import datetime

from bearing_jax.core.priorities import most_urgent
from bearing_jax.diagnosis.condition.actions import NO_UNIT, action_for
from bearing_jax.diagnosis.results import ALARMS, Verdict
from bearing_jax.monitoring.plant.changes import change_in, date_of, is_alarm
from bearing_jax.monitoring.plant.histories import History
from bearing_jax.monitoring.plant.results import PointCondition
from bearing_jax.monitoring.plant.rounds import LastRound
from bearing_jax.monitoring.plant.table import in_table_terms
from bearing_jax.monitoring.results import Trend


def condition_of(history: History, last_round: LastRound) -> PointCondition:
    """Give a point its priority and its change. What was not measured is never "ok"."""
    point = _measured(history, last_round) if history.trend else _never_measured(history)
    return point._replace(action=in_table_terms(point.action), reason=in_table_terms(point.reason))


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


def _measured(history: History, last_round: LastRound) -> PointCondition:
    trend = history.trend
    assert trend
    assert trend.limits
    point = PointCondition(
        point=history.row.point,
        priority=trend.priority,
        action=trend.action,
        change=change_in(trend.steps, trend.limits),
        date=date_of(trend.steps[-1]),
        verdict=_present_verdict(trend),
        status=trend.status,
        reason="; ".join(filter(None, [_reason(trend), history.remark])),
        zone=trend.zone,
        findings=trend.findings,
        velocity_mm_s=trend.velocity_mm_s,
        high_frequency_g=trend.high_frequency_g,
        peak_g=trend.peak_g,
        heard_from=None,
        bad_files=history.bad_files,
        trend=trend,
    )
    if point.priority == "retake" and _has_unit(trend):
        point = point._replace(change="not_measured")
    if point.priority == "ok" and not _has_unit(trend):
        # A machine that has always shaken shows no rise, so a steady history proves nothing.
        point = point._replace(
            priority="retake",
            action=action_for("retake", "unclear", [], NO_UNIT),
            reason=f"its level cannot be judged without a unit; {point.reason}",
        )
    if gap := _why_not_measured(history, last_round):
        return point._replace(
            priority=most_urgent([point.priority, "retake"]),
            action=point.action if is_alarm(point.priority) else f"Measure again: {gap}.",
            change="not_measured",
            reason=f"{gap}; in {trend.steps[-1].name}, {point.reason}",
        )
    return point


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


def _has_unit(trend: Trend) -> bool:
    sensors = filter(None, trend.snapshots[-1].indicators.values())
    return any(sensor.readings.calibrated for sensor in sensors)


def _why_not_measured(history: History, last_round: LastRound) -> str | None:
    if history.flaw:
        return history.flaw
    assert history.trend
    last = history.trend.snapshots[-1]
    is_short = any(sensor.is_short for sensor in last.indicators.values() if sensor)
    if is_short and history.trend.status == "too_few" and history.trend.priority == "ok":
        return f"{last.name} is too short to show a bearing defect, and there is no trend yet"
    if last_round.since and not history.times:
        return f"no date shows that it was measured since {last_round.since:%Y-%m-%d}"
    if last_round.has_missed(history.times):
        return f"it has no recording since {history.times[-1]:%Y-%m-%d}"
    return None


def _reason(trend: Trend) -> str:
    """With no trend to speak of, give the last recording's own reason."""
    sensors = filter(None, trend.snapshots[-1].indicators.values())
    own = next((one.reason for one in sensors if one.verdict == trend.steps[-1].verdict), None)
    if trend.status != "too_few" or not own:
        return trend.reason
    return f"{own}; there are too few recordings for a trend"


def _present_verdict(trend: Trend) -> Verdict:
    """Take the last recording's own, as rounds are far apart, unless a known defect hides in it."""
    last = trend.steps[-1]
    if last.verdict in ALARMS and last.verdict != "bearing":
        return last.verdict
    return last.fault or last.verdict or "unclear"
