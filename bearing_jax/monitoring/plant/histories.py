"""Each point's snapshots, put in order and trended. What is wrong with them stops no other."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.errors import BearingError
from bearing_jax.core.priorities import urgency_of
from bearing_jax.diagnosis.results import ALARMS
from bearing_jax.io.dates import find_date, seconds_of
from bearing_jax.monitoring.chronology import with_dates
from bearing_jax.monitoring.history import trend_of
from bearing_jax.monitoring.plant.changes import date_of, has_grown, is_alarm
from bearing_jax.monitoring.plant.newest import step_that_counts, unusable, why_not_current
from bearing_jax.monitoring.plant.results import BadFile
from bearing_jax.monitoring.plant.table import PlantRow, in_table_terms
from bearing_jax.monitoring.results import Trend
from bearing_jax.monitoring.series import split_series
from bearing_jax.monitoring.snapshots import Snapshot


class History(NamedTuple):
    """A point's recordings, judged.

    Attributes:
        row: Its row of the table.
        snapshots: All its snapshots, with their dates.
        trend: Its trend, if any snapshot can be used.
        flaw: Why its present state is not known, if it is not.
        remark: Why only one of its recordings counts, if so.
    """

    row: PlantRow
    snapshots: Sequence[Snapshot]
    trend: Trend | None
    flaw: str | None
    remark: str | None = None

    @property
    def times(self) -> list[datetime]:
        """When its usable recordings were taken, oldest first, as far as they say."""
        return list(filter(None, map(date_of, self.trend.steps))) if self.trend else []

    @property
    def bad_files(self) -> list[BadFile]:
        """Its files that could not be judged."""
        return [
            BadFile(
                file=one.file or Path(one.name), time=date_of(one), error=in_table_terms(one.error)
            )
            for one in self.snapshots
            if one.error
        ]

    @property
    def unchecked_repair(self) -> datetime | None:
        """The date of a repair since its last recording. One that is only planned is none."""
        since = [day for day in self.row.replaced if _is_after(day, self.times)]
        done = [day for day in since if self.times and seconds_of(day) <= time.time()]
        return max(done, key=seconds_of, default=None)


def histories_of(
    row: PlantRow, snapshots: Sequence[Snapshot], date_order: str | None
) -> list[History]:
    """Judge a row's snapshots. They give several histories if their names are of several points."""
    if not snapshots:
        flaw = row.no_files or "its files hold no recording"
        return [History(row=row, snapshots=[], trend=None, flaw=flaw)]
    try:
        snapshots, date_order = with_dates(snapshots, date_order)
        all_series = split_series(snapshots)
    except BearingError as error:
        return [_in_no_order(row, snapshots, str(error))]
    if len(all_series) == 1:
        return [_history(row, snapshots, date_order)]
    return [
        _history(
            row._replace(point=f"{row.point} ({one.name})"),
            [*one.snapshots, *one.undated],
            date_order,
        )
        for one in all_series
    ]


def with_shared_repairs(histories: Sequence[History]) -> list[History]:
    """Let a repair at one point of a machine count at the others whose alarm it quietened."""
    repairs = {day for history in histories for day in history.row.replaced}
    shared = []
    for history in histories:
        row = history.row
        heard = [day for day in repairs.difference(row.replaced) if _is_quietened(history, day)]
        if heard:
            row = row._replace(replaced=[*row.replaced, *heard])
            history = _history(row, history.snapshots, date_order=None)
        shared.append(history)
    return shared


def _history(row: PlantRow, snapshots: Sequence[Snapshot], date_order: str | None) -> History:
    usable = [one for one in snapshots if not one.error]
    if not usable:
        return History(row=row, snapshots=snapshots, trend=None, flaw=unusable(snapshots[-1]))
    times = sorted(filter(None, map(date_of, usable)), key=seconds_of)
    follow = partial(
        trend_of,
        machine=row.machine,
        replaced=[day for day in row.replaced if not _is_after(day, times)],
        date_order=date_order,
        source=f"{row.machine_name}, {row.point}",
    )
    try:
        trend = follow(snapshots)
    except BearingError as error:
        return _in_no_order(row, snapshots, str(error))
    if not trend.steps:
        return History(row=row, snapshots=snapshots, trend=None, flaw=trend.retake or trend.reason)
    flaw = why_not_current(trend, snapshots)
    counted = step_that_counts(trend.steps, row.replaced)
    if counted == len(trend.steps) - 1:
        return History(row=row, snapshots=snapshots, trend=trend, flaw=flaw)
    remark = f"{trend.steps[counted].name} counts, as it is graver than {trend.steps[-1].name}"
    trend = follow(trend.snapshots[: counted + 1], as_given=True)
    return History(row=row, snapshots=snapshots, trend=trend, flaw=flaw, remark=remark)


def _in_no_order(row: PlantRow, snapshots: Sequence[Snapshot], why: str) -> History:
    """Take the gravest of snapshots that cannot be put in order, since it may be the newest."""
    alone = []
    for snapshot in snapshots:
        with suppress(BearingError):
            alone.append(trend_of([snapshot], row.machine))
    judged = [trend for trend in alone if trend.steps]
    gravest = max(judged, key=lambda trend: urgency_of(trend.priority), default=None)
    has_dates = any(one.time or one.date_text or find_date(one.name) for one in snapshots)
    if gravest and len(judged) == len(snapshots) and not has_dates:
        # Whichever is the newest has been judged, and none says that it is overdue.
        remark = f"{gravest.steps[-1].name} counts, as none is graver and {why}"
        return History(row=row, snapshots=snapshots, trend=gravest, flaw=None, remark=remark)
    return History(row=row, snapshots=snapshots, trend=gravest, flaw=why)


def _is_after(day: datetime, times: Sequence[datetime]) -> bool:
    """Say whether no recording is known to follow a date, by the recordings' own clock."""
    return not times or day.replace(tzinfo=None) > times[-1].replace(tzinfo=None)


def _is_quietened(history: History, repair: datetime) -> bool:
    trend = history.trend
    if not (trend and trend.limits and history.times):
        return False
    for before, after in pairwise(trend.steps):
        start, end = date_of(before), date_of(after)
        if start and end and _is_after(repair, [start]) and not _is_after(repair, [end]):
            has_cleared = before.verdict in ALARMS and after.verdict == "no_fault"
            has_dropped = has_cleared or after.repaired or has_grown(after, before, trend.limits)
            return is_alarm(before.priority) and has_dropped
    return False
