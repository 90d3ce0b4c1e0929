"""An alarm: what has risen, which fault that is, and whether it has gone."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bearing_jax.core.priorities import Priority
from bearing_jax.machine.signatures import FAULTS, Fault
from bearing_jax.monitoring.baseline import (
    IS_LINE,
    LEVEL_MARGIN_DB,
    Comparison,
    Observation,
)
from bearing_jax.monitoring.indicators import NAMES

PERSISTENCE = 3  # snapshots in a row, for a small rise and for a repair
RESIDUE_DB = 3.0  # what a repair may leave of any rise
SECOND_FAULT_SHARE = 0.3  # of the votes for the first


@dataclass
class Alarm:
    """A rise that has lasted.

    Attributes:
        onset: The index, in the channel's history, of the snapshot in which it began.
        indicators: Which of them have risen.
        last_raised: The latest snapshot in which one was over its limit.
        votes: How strongly the snapshots since the onset point to each fault.
        priority: The most urgent that it has been.
        heard: The defects that are louder at another sensor.
        highest_db: Each indicator's greatest residue so far. See `Comparison`.
        latest_db: Its latest.
        dropped: The latest snapshot in which one of them fell suddenly.
        is_fitful: Whether it has come and gone, so that one quiet snapshot says nothing.
    """

    onset: int
    indicators: np.ndarray
    last_raised: int
    votes: Counter[str] = field(default_factory=Counter)
    priority: Priority = "watch"
    heard: set[str | None] = field(default_factory=set)
    highest_db: np.ndarray = field(default_factory=lambda: np.full(len(NAMES), np.nan))
    latest_db: np.ndarray = field(default_factory=lambda: np.full(len(NAMES), np.nan))
    dropped: float = -math.inf
    is_fitful: bool = False

    @property
    def defects(self) -> list[str]:
        """The faults that its snapshots name often, with "bearing" for one of an unknown part."""
        least = max(PERSISTENCE, SECOND_FAULT_SHARE * max(self.votes.values(), default=0))
        return [name for name, votes in self.votes.most_common() if votes >= least]

    @property
    def defect(self) -> str | None:
        """The foremost of those, with its own bearing's before a neighbour's."""
        return min(
            self.defects, key=lambda one: (one == "bearing", one in self.heard), default=None
        )

    @property
    def fault(self) -> Fault | None:
        """The part that is damaged, if that is known."""
        return next((fault for fault in FAULTS if fault == self.defect), None)

    def note_drop(self, history: Sequence[Observation], compared: Comparison) -> float:
        """Note a sudden drop, and return the most by which a level is under its highest."""
        now_db = compared.residue_db
        self.highest_db = np.fmax(self.highest_db, now_db)
        before_db = self.latest_db
        self.latest_db = np.where(np.isnan(now_db), before_db, now_db)
        heights_db = np.where(self.indicators, np.nan_to_num(self.highest_db), -np.inf)
        lead = int(heights_db.argmax())
        sudden_db = max(RESIDUE_DB, heights_db[lead] / 3)
        has_dropped = before_db[lead] - now_db[lead] >= sudden_db
        # A line that has faded into the noise loses its name too.
        has_faded = heights_db[lead] - before_db[lead] > max(sudden_db, LEVEL_MARGIN_DB[0])
        is_gone = history[max(len(history) - 2, 0)].named & ~history[-1].clear
        if has_dropped or ((is_gone & self.indicators).any() and not has_faded):
            self.dropped = len(history) - 1
        return float(np.fmax.reduce((self.highest_db - now_db)[self.indicators], initial=0))

    def has_recovered(self, history: Sequence[Observation], compared: Comparison) -> bool:
        """A new bearing need not be as quiet as the old one was, but it is within the limits."""
        is_raised = self.last_raised == len(history) - 1 or compared.raised.any()
        lines_show = (history[-1].clear & compared.stirring & self.indicators).any()
        if is_raised or lines_show:
            return False
        risen = self.indicators & ~IS_LINE
        residue_db = compared.residue_db[risen]
        allowed_db = np.clip(self.highest_db[risen] / 2, RESIDUE_DB, LEVEL_MARGIN_DB[1])
        is_unknown = np.isnan(residue_db)  # as a band is at a new speed
        is_told = not (risen.any() and is_unknown.all())
        return bool(is_told and (is_unknown | (residue_db <= allowed_db)).all())
