"""One channel's alarm, which a rise sets and only a repair clears. Nothing here looks ahead."""

import math
from collections import deque
from collections.abc import Iterable
from itertools import islice

import numpy as np

from bearing_jax.machine.limits import Limits
from bearing_jax.machine.signatures import FAULTS
from bearing_jax.monitoring.alarms import PERSISTENCE, Alarm
from bearing_jax.monitoring.baseline import (
    FEWEST_MEMBERS,
    IS_BAND,
    IS_LINE,
    IS_SHAPE,
    IS_VELOCITY,
    LEVEL_MARGIN_DB,
    Baseline,
    Comparison,
    Observation,
)
from bearing_jax.monitoring.growth import LONGEST_WINDOW, Growth, fit_growth, window_since
from bearing_jax.monitoring.indicators import COLUMNS, NAMES, OVERALL, among

STEEP_DB = 12.0  # a rise of an overall level that needs only two
JUMP_DB = 18.0  # and one that needs no second
FITFUL_WINDOW = 8  # snapshots, among which three steep ones need not be in a row
RUNNING_IN = 6  # snapshots after a sudden drop, in which a new bearing may settle
# A repair is believed at once after a drop of this size, with a gap of this length before it.
PLAIN_DROP_DB, STOP_SECONDS = 9.0, 6 * 3600.0
FALL_DB = 9.0  # under the baseline, when the history began with a fault

IS_OVERALL = among(*OVERALL)
IS_SPIKY = among("peak", "impulsiveness")
RUNS_NEEDED = np.where(IS_SPIKY, 2 * PERSISTENCE - 1, PERSISTENCE)
FEELS_A_KNOCK = IS_BAND | among("velocity", "high_frequency")


class Monitor:
    """Takes one channel's snapshots in order, and keeps its baseline and its alarm.

    Attributes:
        baseline: What the snapshots are held against.
        history: Every snapshot so far.
        diagnosed: The indices of those that have a verdict.
        seconds: When each was taken, or NaN.
        comparisons: Each against the baseline of its day, if there was one.
        alarm: The alarm that stands, if any.
        suspended: An alarm that seems to be repaired, until the next snapshot confirms it.
        repairs: The index of the first snapshot after each repair.
        repaired: Whether the latest snapshot made a repair known.
    """

    def __init__(self, sound: Iterable[Observation] = ()) -> None:
        members = list(sound)
        self.baseline = Baseline(members, is_fixed=bool(members))
        self.history: list[Observation] = []
        self.diagnosed: list[int] = []
        self.seconds: list[float] = []
        self.comparisons: list[Comparison | None] = []
        self.alarm: Alarm | None = None
        self.suspended: Alarm | None = None
        self.repairs: list[int] = []
        self.repaired = False
        self._reset_runs()

    def _reset_runs(self) -> None:
        self._raised_run = np.zeros(len(NAMES), int)
        self._steep_run = np.zeros(len(NAMES), int)
        self._lately_steep: deque[np.ndarray] = deque(maxlen=FITFUL_WINDOW)
        self._stirring_since = np.full(len(NAMES), len(self.history))
        self._sound_run: list[int] = []

    def observe(
        self,
        seen: Observation,
        seconds: float,
        limits: Limits,
        is_replaced: bool = False,
        keeps_baseline: bool = False,
    ) -> None:
        """Judge the next snapshot.

        Args:
            seen: What the channel shows.
            seconds: When, or NaN if that is not known.
            limits: The machine's limits at the snapshot's speed.
            is_replaced: Whether the user says that a repair came just before it.
            keeps_baseline: Whether the baseline is from after that repair already.
        """
        self.repaired = False
        if is_replaced:
            self._start_again(len(self.history), self.baseline if keeps_baseline else Baseline())
        compared = self.baseline.compare(seen, limits)
        if seen.indicators.verdict:
            self.diagnosed.append(len(self.history))
        self.history.append(seen)
        self.seconds.append(seconds)
        self.comparisons.append(compared)

        is_trusted = not (seen.indicators.is_flawed or seen.indicators.has_lone_knock)
        if compared:
            self._look_for_rise(seen, compared, limits, is_trusted)
        else:
            self._reset_runs()
        if compared and not seen.indicators.is_flawed:
            self._look_for_repair(compared)
        is_settled = not (self.alarm or self.suspended or self.repaired) or is_replaced
        # A machine whose every snapshot is flawed still needs a baseline.
        is_needed = not compared or compared.members < FEWEST_MEMBERS
        if is_settled and (is_trusted or is_needed) and _is_ordinary(compared):
            self.baseline.offer(seen)

    def leader(self) -> int | None:
        """Give the column of the alarm's indicator that has lately risen most, if one stands."""
        if not self.alarm:
            return None
        columns = np.flatnonzero(self.alarm.indicators & ~IS_SHAPE).tolist()
        overall = [column for column in columns if IS_OVERALL[column] or NAMES[column] == "one_x"]
        named = [column for column in columns if NAMES[column] == self.alarm.fault]
        return max(named or overall or columns or [COLUMNS["impulsiveness"]], key=self.rise_db)

    def rise_db(self, column: int) -> float:
        """Give an indicator's median rise in its last few snapshots since the onset."""
        since = max(self.alarm.onset if self.alarm else 0, len(self.history) - LONGEST_WINDOW)
        rises = (float(one.rise_db[column]) for one in reversed(self.comparisons[since:]) if one)
        recent = sorted(islice(filter(math.isfinite, rises), PERSISTENCE))
        return recent[len(recent) // 2] if recent else 0.0

    def growth(self, column: int) -> Growth | None:
        """Fit an indicator's recent rise over the baseline, so that speed plays no part in it."""
        latest = self.comparisons[-1]
        if not (self.alarm and latest):
            return None
        if self.alarm.onset == len(self.history) - 1:
            return None  # one reading shows a jump, and no rate
        window = window_since(self.alarm.onset, len(self.history))
        rises = [one.rise_db[column] if one else np.nan for one in self.comparisons[window]]
        levels_db = np.array(rises) + latest.baseline_db[column]
        return fit_growth(np.array(self.seconds[window]), levels_db)

    def _look_for_rise(
        self, seen: Observation, compared: Comparison, limits: Limits, is_trusted: bool
    ) -> None:
        index = len(self.history) - 1
        # What was not measured, or may be a knock's doing, neither adds to a run nor ends it.
        counts = ~IS_LINE | (seen.indicators.verdict is not None)
        if seen.indicators.has_lone_knock:
            counts &= ~FEELS_A_KNOCK
        raised = compared.raised & counts
        over_alert, over_danger = _over_fixed_limits(seen, limits)
        steep = raised & ((compared.rise_db >= STEEP_DB) | over_alert) & ~IS_SHAPE
        self._raised_run = np.where(counts, (self._raised_run + 1) * raised, self._raised_run)
        self._steep_run = np.where(counts, (self._steep_run + 1) * steep, self._steep_run)
        is_low = (counts & ~compared.stirring) | (~counts & (self._stirring_since == index))
        self._stirring_since[is_low] = index + 1

        lasting = self._raised_run >= RUNS_NEEDED
        # A few stray knocks lift the peak alone, so a short rise must hold some energy too.
        if (steep & ~IS_SPIKY).any():
            lasting |= (self._steep_run >= 2) & IS_OVERALL
            lasting |= steep & ((compared.rise_db >= JUMP_DB) | over_danger) & is_trusted
        self._lately_steep.append(steep & IS_OVERALL & ~IS_SPIKY & is_trusted)
        fitful = self._lately_steep[-1] & (sum(self._lately_steep) >= PERSISTENCE)
        self._keep_alarm((lasting | fitful) & raised, raised)
        if self.alarm and (fitful & (self._raised_run == 1)).any():
            self.alarm.is_fitful = True

    def _keep_alarm(self, lasting: np.ndarray, raised: np.ndarray) -> None:
        index = len(self.history) - 1
        if self.suspended and (raised & self.suspended.indicators).any():
            verdict = self.history[-1].indicators.verdict
            if verdict not in FAULTS or self.suspended.fault in (None, verdict):
                self.alarm, self.suspended = self.suspended, None
                self.alarm.is_fitful = True
                self.repairs.pop()
        may_alarm = index >= FEWEST_MEMBERS or self.baseline.is_fixed
        if lasting.any() and may_alarm and not self.alarm:
            self.suspended = None  # what rises now is another fault
            onset = min(int(self._stirring_since[lasting].min()), index)
            self.alarm = Alarm(onset=onset, indicators=lasting, last_raised=index)
            for earlier in range(onset, index):
                self._count_votes(self.alarm, earlier)
        if self.alarm:
            self.alarm.indicators = self.alarm.indicators | lasting
            self._count_votes(self.alarm, index)
            # An indicator that was not measured this time is taken to be as it was.
            if ((self._raised_run > 0) & self.alarm.indicators).any():
                self.alarm.last_raised = index

    def _count_votes(self, alarm: Alarm, index: int) -> None:
        """A verdict names a fault at once. Lines that are only clear take three snapshots."""
        compared, seen = self.comparisons[index], self.history[index].indicators
        if named := [name for name in (seen.verdict, seen.second) if name in COLUMNS]:
            alarm.votes.update(dict.fromkeys(map(str, named), PERSISTENCE))
        elif compared:
            alarm.votes.update(
                NAMES[column] for column in np.flatnonzero(compared.raised & IS_LINE)
            )

    def _look_for_repair(self, compared: Comparison) -> None:
        index = len(self.history) - 1
        alarm = self.alarm or self.suspended
        drop_db = alarm.note_drop(self.history, compared) if alarm else 0.0
        if not (alarm.has_recovered(self.history, compared) if alarm else _has_fallen(compared)):
            self._sound_run = []
            return
        # A level that fades away was not repaired: a spall's edges wear smooth.
        if self.alarm and not self._sound_run and index > self.alarm.dropped + RUNNING_IN:
            return
        self._sound_run.append(index)
        was_known = self.suspended is not None
        is_fitful = bool(self.alarm and self.alarm.is_fitful)
        if was_known or len(self._sound_run) >= (FITFUL_WINDOW if is_fitful else PERSISTENCE):
            first = self.repairs.pop() if was_known else self._sound_run[0]
            # The old baseline makes up the number, so that no new fault can enter meanwhile.
            members = [self.history[one] for one in self._sound_run] + self.baseline.members
            self._start_again(first, Baseline(members[:FEWEST_MEMBERS]))
            self.repaired = not was_known
        elif self.alarm and not is_fitful and drop_db >= PLAIN_DROP_DB and self._may_have_stopped():
            self.alarm, self.suspended = None, self.alarm
            self.repairs.append(self._sound_run[0])
            self.repaired = True

    def _may_have_stopped(self) -> bool:
        """A repair takes a stop. Without dates, a second sound snapshot stands in for one."""
        gap = self.seconds[-1] - self.seconds[-2]
        return len(self._sound_run) > 1 if math.isnan(gap) else gap >= STOP_SECONDS

    def _start_again(self, first: int, baseline: Baseline) -> None:
        self.alarm = self.suspended = None
        self.repairs.append(first)
        self.baseline = baseline
        self.repaired = True
        self._reset_runs()


def _over_fixed_limits(seen: Observation, limits: Limits) -> np.ndarray:
    """Mark the overall levels past their alert level, and past their danger level, in two rows.

    The levels of a snapshot that is too short to diagnose scatter too widely to count.
    """
    bounds = np.full((2, len(NAMES)), np.inf)
    if seen.indicators.readings.calibrated and seen.indicators.verdict:
        pairs = limits.velocity_mm_s[1:], limits.high_frequency_g, limits.peak_g
        bounds[:, IS_OVERALL] = np.transpose(pairs)
    return 10 ** (seen.levels_db / 20) >= bounds


def _is_ordinary(compared: Comparison | None) -> bool:
    """Whether a snapshot may join the baseline. A young one is less sure what is ordinary."""
    if compared is None:
        return True
    if compared.members < FEWEST_MEMBERS:
        least_db = np.where(IS_LINE, LEVEL_MARGIN_DB[0], STEEP_DB)
        return not (compared.raised & (compared.rise_db >= least_db)).any()
    return not compared.raised.any() and compared.load_db < LEVEL_MARGIN_DB[0]


def _has_fallen(compared: Comparison) -> bool:
    """Whether a level lies far under the baseline while others do not, as after a repair."""
    if compared.raised.any():
        return False
    others = np.nan_to_num(compared.residue_db[IS_BAND | IS_VELOCITY], nan=-np.inf)
    return bool((compared.residue_db[IS_OVERALL] <= min(others.max(), 0) - FALL_DB).any())
