"""How soon a machine needs attention."""

from collections.abc import Iterable
from typing import Literal, get_args

# From the least urgent to the most. "retake" lies under "watch", so that a poor measurement never
# hides what it does show.
Priority = Literal["ok", "retake", "watch", "plan", "act"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)


def urgency_of(priority: str) -> int:
    """Rank a priority, from 0 for "ok" to 4 for "act"."""
    return PRIORITIES.index(priority)


def most_urgent(priorities: Iterable[Priority]) -> Priority:
    """Return the most urgent of some priorities, or "ok" if there are none."""
    return max(priorities, key=urgency_of, default="ok")
