"""A sensor's status and its action, in words."""

import numpy as np

from bearing_jax.core.priorities import Priority
from bearing_jax.diagnosis.condition.actions import action_for
from bearing_jax.diagnosis.condition.results import Assessment
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.machine.signatures import DISPLAY_NAMES, FAULTS
from bearing_jax.monitoring.baseline import IS_VELOCITY, LEVEL_MARGIN_DB
from bearing_jax.monitoring.indicators import LABELS, NAMES
from bearing_jax.monitoring.monitor import Monitor
from bearing_jax.monitoring.results import Step

LOST = "the sensor had no signal; check it, its cable and its power"
CONFIRM = "Measure again within two weeks to confirm the repair, or give its date with --replaced."


def reason_for_alarm(monitor: Monitor, onset: str) -> str:
    """Say what has risen, since when and by how much."""
    leader = monitor.leader()
    assert monitor.alarm and leader is not None
    reason = f"the {LABELS[NAMES[leader]]} has been up since {onset}"
    if NAMES[leader] == "bearing":
        return f"a bearing defect, whose part cannot be told, has shown since {onset}"
    if monitor.alarm.last_raised < len(monitor.history) - 1:
        return f"{reason}; it is under its limit now, but no repair is known"
    return f"{reason}, lately by {monitor.rise_db(leader):.0f} dB"


def caveat_of(monitor: Monitor, last: Step, verdict: Verdict | None, missed: int) -> str | None:
    """Say why a channel without an alarm is not simply well."""
    compared = monitor.comparisons[-1]
    if monitor.suspended:
        return "the drop that looks like a repair is still to be confirmed"
    if verdict in FAULTS:
        return f"a fault shows at the {DISPLAY_NAMES[verdict]} rate"
    if last.verdict in FAULTS:
        return f"the last snapshot shows a fault at the {DISPLAY_NAMES[last.verdict]} rate"
    if "bearing" in (verdict, last.verdict):
        return "a bearing defect shows, whose part cannot be told"
    if compared and compared.raised.any():
        column = int(np.nan_to_num(np.where(compared.raised, compared.rise_db, -99)).argmax())
        return f"the {LABELS[NAMES[column]]} is over its limit in the last snapshot"
    if last.priority not in ("ok", "retake"):
        return (
            f"the velocity is in zone {last.zone}"
            if last.zone in ("C", "D")
            else "its level is high"
        )
    if compared and compared.load_db >= LEVEL_MARGIN_DB[0]:
        return f"it is {compared.load_db:.0f} dB louder throughout, which load may explain"
    if verdict == "unclear":
        history = (seen.indicators for seen in reversed(monitor.history))
        reason = next(one.reason for one in history if one.verdict == "unclear")
        return f"the last snapshots are unclear: {reason}"
    return f"it has no usable signal in {missed} snapshot(s)" if missed else None


def action_of(
    monitor: Monitor, priority: Priority, level: Assessment, is_worsening: bool, is_lost: bool
) -> str:
    """Say in one sentence what to do, and when."""
    if is_lost and priority == "retake":
        return action_for(priority, "unclear", [], LOST)
    if not is_worsening:
        return level.action if priority == level.priority else CONFIRM
    alarm, leader = monitor.alarm, monitor.leader()
    assert alarm and leader is not None
    is_shafts = IS_VELOCITY[leader]
    is_explained = alarm.defect or any(one.kind != "lubrication" for one in level.findings)
    cause = f"the rise in the {LABELS[NAMES[leader]]}"
    if not (is_shafts or level.findings):
        cause += ", starting with the bearing"
    return action_for(
        priority, alarm.defect or "no_fault", level.findings, None if is_explained else cause
    )
