"""One sensor's answer after each snapshot, and after the last one in full."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from bearing_jax.core.priorities import most_urgent
from bearing_jax.diagnosis.condition.results import Assessment
from bearing_jax.diagnosis.results import Verdict
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.alarms import PERSISTENCE
from bearing_jax.monitoring.baseline import FEWEST_MEMBERS, Observation
from bearing_jax.monitoring.indicators import COLUMNS, NAMES, spectra_of
from bearing_jax.monitoring.monitor import Monitor
from bearing_jax.monitoring.reasons import action_of, caveat_of, reason_for_alarm
from bearing_jax.monitoring.remaining import Ratios, forecast
from bearing_jax.monitoring.results import ChannelTrend, Status, Step
from bearing_jax.monitoring.snapshots import Snapshot
from bearing_jax.monitoring.urgency import alarm_priority, assess_level

FEWEST_SNAPSHOTS = FEWEST_MEMBERS + PERSISTENCE


class Follower:
    """Turns what one sensor's `Monitor` knows into answers.

    Attributes:
        name: The sensor's name.
        monitor: Its baseline and its alarm.
        steps: Its answer after each snapshot so far.
        level: The latest snapshot's assessment by level.
        heard_from: The sensor whose defect it hears now.
        missed: The number of the running machine's snapshots in which it had no signal.
        is_lost: Whether the latest is one of those, though it has had a signal.
    """

    def __init__(
        self, name: str, machine: Machine, ratios: Ratios, sound: Iterable[Observation]
    ) -> None:
        self.name = name
        self.monitor = Monitor(sound)
        self.steps: list[Step] = []
        self.level: Assessment | None = None
        self.heard_from: str | None = None
        self.missed = 0
        self.is_lost = False
        self._machine = machine
        self._ratios = ratios

    def answer(self, snapshot: Snapshot, heard_from: str | None) -> Step:
        """Judge the snapshot that the monitor has just observed."""
        monitor = self.monitor
        self.heard_from = heard_from
        self.level = level = assess_level(self.name, monitor, self._machine, bool(heard_from))
        alarm = None if heard_from else monitor.alarm
        priority = most_urgent([level.priority, "watch" if monitor.suspended else "ok"])
        doubling_time = seconds_left = None
        if alarm and (leader := monitor.leader()) is not None:
            growth = monitor.growth(leader)
            doubling_time = growth.doubling_time if growth else None
            seconds_left = forecast(monitor, level.limits)
            priority = alarm.priority = alarm_priority(monitor, level.priority, doubling_time)
        assert snapshot.rpm
        step = Step(
            name=snapshot.name,
            time=snapshot.time,
            priority=priority,
            status="worsening" if alarm else self._quiet_status(),
            verdict=monitor.history[-1].indicators.verdict,
            fault=alarm.fault if alarm else None,
            findings=[finding.kind for finding in level.findings],
            zone=level.zone,
            velocity_mm_s=level.velocity_mm_s,
            peak_g=level.peak_g,
            high_frequency_g=level.high_frequency_g,
            rpm=snapshot.rpm,
            repaired=monitor.repaired,
            doubling_time=doubling_time,
            forecast=seconds_left,
            remaining=self._ratios.around(seconds_left) if seconds_left else None,
        )
        self.steps.append(step)
        return step

    def _quiet_status(self) -> Status:
        monitor = self.monitor
        is_enough = monitor.baseline.is_fixed or len(monitor.history) >= FEWEST_SNAPSHOTS
        is_judged = monitor.comparisons[-1] is not None and is_enough
        return "steady" if is_judged or self.heard_from else "too_few"

    def result(self) -> ChannelTrend:
        """Gather the latest answer, its grounds and the whole series."""
        monitor, steps = self.monitor, self.steps
        if self.level is None:
            return _without_signal(self.name)
        last = steps[-1]
        verdict = commonest_verdict(steps)
        alarm = monitor.alarm if last.status == "worsening" else None
        leader = monitor.leader() if alarm else None
        onset = steps[alarm.onset] if alarm else None
        caveat = (
            None if alarm or self.heard_from else caveat_of(monitor, last, verdict, self.missed)
        )
        priority = most_urgent([last.priority, "retake" if self.is_lost else "ok"])

        compared = monitor.comparisons
        unknown = np.full(len(NAMES), np.nan)
        indicators = _by_name([seen.levels_db for seen in monitor.history])
        baselines = _by_name([one.baseline_db if one else unknown for one in compared], indicators)
        limits = _by_name([one.limit_db if one else unknown for one in compared], indicators)
        indicator = None if leader is None else NAMES[leader]
        return ChannelTrend(
            name=self.name,
            status=last.status,
            reason=reason_for_alarm(monitor, onset.name) if onset else self._quiet_reason(caveat),
            verdict=verdict,
            velocity_mm_s=last.velocity_mm_s,
            files=[step.name for step in steps],
            indicators=indicators,
            fault=last.fault,
            onset=onset.name if onset else None,
            rise_db=None if leader is None else monitor.rise_db(leader),
            limit=_latest(limits.get(indicator or "", unknown)),
            heard_from=self.heard_from,
            needs_a_look=last.status == "steady" and bool(caveat),
            priority=priority,
            action=action_of(monitor, priority, self.level, bool(alarm), self.is_lost),
            zone=last.zone,
            findings=self.level.findings,
            indicator=indicator,
            onset_time=onset.time if onset else None,
            doubling_time=last.doubling_time,
            remaining=last.remaining,
            calibrated=monitor.history[-1].indicators.readings.calibrated,
            baselines=baselines,
            limits=limits,
            repairs=[steps[index].name for index in monitor.repairs],
            steps=steps,
            spectra=spectra_of([seen.indicators for seen in monitor.history]),
        )

    def _quiet_reason(self, caveat: str | None) -> str:
        if self.heard_from:
            return f"it hears the defect that is worsening at {self.heard_from}"
        if self.steps[-1].status == "steady":
            return f"no lasting rise, but {caveat}" if caveat else "no indicator has risen"
        reason = f"{len(self.steps)} running snapshot(s); a trend needs {FEWEST_SNAPSHOTS}"
        if len(self.steps) >= FEWEST_SNAPSHOTS:
            cause = "a repair" if self.monitor.repaired else "a change of unit"
            reason = f"the baseline starts again after {cause}"
        return f"{reason}; {caveat}" if caveat else reason


def commonest_verdict(steps: list[Step]) -> Verdict | None:
    """Choose among the last three verdicts since any repair. The newest wins a tie."""
    start = max((index for index, step in enumerate(steps) if step.repaired), default=0)
    verdicts = [step.verdict for step in reversed(steps[start:]) if step.verdict][:PERSISTENCE]
    return Counter(verdicts).most_common()[0][0] if verdicts else None


def _by_name(rows_db: list[np.ndarray], names: Iterable[str] = ()) -> dict[str, np.ndarray]:
    """Turn rows in dB into a series for each name, or for each indicator that was measured."""
    table = 10 ** (np.array(rows_db).T / 20)
    measured = (name for name, known in zip(NAMES, np.isfinite(table).any(1), strict=True) if known)
    return {name: table[COLUMNS[name]] for name in names or measured}


def _latest(series: np.ndarray) -> float | None:
    known = series[np.isfinite(series)]
    return float(known[-1]) if len(known) else None


def _without_signal(name: str) -> ChannelTrend:
    blank: dict = dict.fromkeys(ChannelTrend._fields)
    return ChannelTrend(**blank)._replace(
        name=name,
        status="too_few",
        reason="it has no usable signal in any snapshot",
        files=[],
        indicators={},
        needs_a_look=False,
        priority="retake",
        action="Check the sensor, its cable and its power, unless this input is a spare one.",
        findings=[],
        calibrated=False,
        baselines={},
        limits={},
        repairs=[],
        steps=[],
        spectra=spectra_of([]),
    )
