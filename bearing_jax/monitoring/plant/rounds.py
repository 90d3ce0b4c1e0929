"""Which points the last round left out, judged by the recordings' dates and not by today's."""

import statistics
import time
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from bearing_jax.io.dates import seconds_of

DAY = 86_400.0
USUAL_INTERVAL_DAYS = 30.0  # where no point has a history
DUE_SHARE = 0.8  # of a point's interval; rounds come a little early or late
SHORTEST_WAIT_DAYS = 2.0
FEW_VISITS = 3  # between so few, a long gap may be neglect and no schedule
QUARTER_DAYS = 92.0


class LastRound(NamedTuple):
    """The plant's latest round of measurements.

    Attributes:
        end: The time of its last recording, if any has one.
        interval_days: The usual time between the plant's rounds.
        since: When it began, if the user said.
    """

    end: datetime | None
    interval_days: float
    since: datetime | None

    def has_missed(self, times: Sequence[datetime]) -> bool:
        """Say whether a point with recordings of these times was due again, and not measured."""
        if not times or self.end is None:
            return False
        last = seconds_of(times[-1])
        if self.since:
            return last < seconds_of(self.since)
        interval = _interval_days(times) or self.interval_days
        if len({moment.date() for moment in times}) <= FEW_VISITS:
            interval = min(interval, max(self.interval_days, QUARTER_DAYS))
        return (seconds_of(self.end) - last) / DAY > max(DUE_SHARE * interval, SHORTEST_WAIT_DAYS)


def last_round(histories: Sequence[Sequence[datetime]], since: datetime | None) -> LastRound:
    """Find the last round from the times of each point's recordings, oldest first."""
    ends = [times[-1] for times in histories if times]
    past = [end for end in ends if seconds_of(end) < time.time() + DAY]
    # One mistyped year must not make every other machine overdue.
    end = max(past if 2 * len(past) >= len(ends) else ends, key=seconds_of, default=None)
    intervals = [days for times in histories if (days := _interval_days(times))]
    usual = statistics.median(intervals or [USUAL_INTERVAL_DAYS])
    return LastRound(end=end, interval_days=usual, since=since)


def _interval_days(times: Sequence[datetime]) -> float | None:
    """Give the usual time between visits. The recordings of one day are one visit."""
    days = sorted({moment.toordinal() for moment in times})
    gaps = [later - earlier for earlier, later in pairwise(days)]
    return statistics.median(gaps) if gaps else None
