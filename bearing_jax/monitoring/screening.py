"""Which snapshots of a long history get a full diagnosis.

A diagnosis takes ten times as long as the levels, and a machine that sounds as it did has the
verdict that it had. Each choice rests on earlier snapshots alone, so it never changes later.
"""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from bearing_jax.monitoring.alarms import PERSISTENCE
from bearing_jax.monitoring.snapshots import Snapshot

DIAGNOSED_IN_FULL = 64  # the first snapshots of every history
ROUTINE = 24  # after those, one in this many is diagnosed whatever it shows
CHANGE = 1.4  # the factor by which a figure must leave the range of the last ones diagnosed
WATCHED = ("velocity", "high_frequency", "peak", "impulsiveness")
SPEED_WEIGHT = 8  # as an exponent, which makes 4 % of speed such a change

Diagnose = Callable[[Sequence[Snapshot]], list[Snapshot]]


def with_diagnoses(history: Sequence[Snapshot], diagnose: Diagnose) -> list[Snapshot]:
    """Diagnose the snapshots that may show something new.

    Args:
        history: One point's snapshots with their levels alone, oldest first.
        diagnose: Measures some of them again, in full.

    Returns:
        The same history, with those replaced.
    """

    def diagnosed(indices: Sequence[int]) -> dict[int, Snapshot]:
        return dict(zip(indices, diagnose([history[index] for index in indices]), strict=True))

    found = diagnosed(_chosen_by_levels(history))
    # A new verdict is confirmed or refuted at once, and not at the next routine diagnoses.
    changed = [
        now for before, now in pairwise(found) if _shown(found[before]) != _shown(found[now])
    ]
    following = {index + step for index in changed for step in range(1, PERSISTENCE)}
    found |= diagnosed(sorted(following.intersection(range(len(history))).difference(found)))

    merged, slip = [], 1.0
    for index, screened in enumerate(history):
        full = found.get(index)
        if full and full.rpm and screened.rpm:
            slip = full.rpm / screened.rpm
        merged.append(full or screened._replace(rpm=screened.rpm and slip * screened.rpm))
    return merged


def _chosen_by_levels(history: Sequence[Snapshot]) -> list[int]:
    chosen: list[int] = []
    latest: deque[np.ndarray] = deque(maxlen=PERSISTENCE)
    due_until = DIAGNOSED_IN_FULL
    for index, snapshot in enumerate(history):
        if not any(snapshot.indicators.values()):
            continue
        figures = _figures(snapshot)
        if index >= due_until and _has_changed(figures, latest):
            due_until = index + PERSISTENCE
        if index < due_until or index >= chosen[-1] + ROUTINE:
            chosen.append(index)
            latest.append(figures)
    return chosen


def _figures(snapshot: Snapshot) -> np.ndarray:
    figures = [(snapshot.rpm or 1) ** SPEED_WEIGHT]
    for one in filter(None, snapshot.indicators.values()):
        figures += [one.repetition, *(one.levels.get(name, 0) for name in WATCHED)]
    return np.array(figures)


def _has_changed(figures: np.ndarray, latest: Sequence[np.ndarray]) -> bool:
    alike = [one for one in latest if one.shape == figures.shape]
    if not alike:
        return True
    is_over = figures > CHANGE * np.max(alike, axis=0)
    return bool((is_over | (CHANGE * figures < np.min(alike, axis=0))).any())


def _shown(snapshot: Snapshot) -> list[tuple]:
    return [(one.verdict, one.second) for one in snapshot.indicators.values() if one]
