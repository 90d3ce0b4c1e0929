"""When each snapshot was taken, and which are copies."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from bearing_jax.io.dates import (
    DateOrder,
    WrittenDate,
    find_date,
    find_dates,
    seconds_of,
    settle_dates,
)
from bearing_jax.monitoring.snapshots import Moment, Snapshot

COPY_TOLERANCE = 1e-3  # what rounding to 16 bits or to a few decimals does to a level


def seconds_at(time: Moment) -> float:
    """Count a moment in seconds."""
    return seconds_of(time) if isinstance(time, datetime) else time


def with_dates(
    snapshots: Sequence[Snapshot], date_order: str | None
) -> tuple[list[Snapshot], str | None]:
    """Date each snapshot by what is inside its file, or else by its name.

    Returns:
        The snapshots in the same sequence, and the order of day and month if that mattered.

    Raises:
        InputError: The dates can be read in two ways that give different sequences.
    """
    named = find_dates([one.name for one in snapshots])
    inside = [one.time or one.date_text for one in snapshots]
    # A date that files of different days share is a template's, or that of their export.
    pairs = {(own, name.text) for own, name in zip(inside, named, strict=True) if own and name}
    days_sharing = Counter(own for own, _ in pairs)

    dated = list(snapshots)
    from_names: dict[int, WrittenDate] = {}
    from_headers: dict[int, WrittenDate] = {}
    for index, (one, own, name) in enumerate(zip(snapshots, inside, named, strict=True)):
        header = find_date(one.date_text or "")
        is_settled_by_name = name and not one.time and len(set(name.readings.values())) == 1
        if name and (not own or days_sharing[own] > 1 or is_settled_by_name):
            from_names[index] = name
            dated[index] = one._replace(time=None)
        elif header:  # one that is clear already helps to settle the others
            from_headers[index] = header

    settled: DateOrder | None = None
    for written in (from_headers, from_names):  # a program's habit and a person's may differ
        times, order = settle_dates(list(written.values()), date_order)
        settled = order or settled
        for index, time in zip(written, times, strict=True):
            dated[index] = dated[index]._replace(time=dated[index].time or time)
    return dated, date_order or settled


def find_copies(snapshots: Sequence[Snapshot]) -> dict[int, str]:
    """Find the snapshots that repeat an earlier one. Return the original's name by their index."""
    originals: dict[str, list[Snapshot]] = defaultdict(list)
    copies = {}
    for index, snapshot in enumerate(snapshots):
        if not any(snapshot.indicators.values()):
            continue
        alike = originals[snapshot.fingerprint]
        if original := next((one for one in alike if _has_same_levels(one, snapshot)), None):
            copies[index] = original.name
        else:
            alike.append(snapshot)
    return copies


def _has_same_levels(first: Snapshot, second: Snapshot) -> bool:
    pairs = zip(first.indicators.values(), second.indicators.values(), strict=True)
    return all(
        math.isclose(one.levels.get(name, 0), other.levels.get(name, 0), rel_tol=COPY_TOLERANCE)
        for one, other in pairs
        if one and other
        for name in ("peak", "high_frequency", "impulsiveness", "velocity")
    )
