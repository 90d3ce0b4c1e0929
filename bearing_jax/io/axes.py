"""Which columns are time, counters or frequency, and which of them belongs to each signal."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bearing_jax.core.channels import is_speed
from bearing_jax.core.recording import Channel
from bearing_jax.io import clocks
from bearing_jax.io.names import COUNTER_NAME, FREQUENCY_NAME, last_part, read_name, seconds_in

CALENDAR_NAME = re.compile(r"(?i)year|month|day|hour|minute")
WORD = re.compile(r"[^\W\d_]+|\d+")

Kind = Literal["time", "counter", "calendar", "frequency"]


class Axis(NamedTuple):
    """A column that is no signal, with its index among the columns and the group that holds it."""

    kind: Kind
    column: Channel
    place: int
    group: str


def axis_kind(column: Channel, first: bool, only_if_named: bool) -> Kind | None:
    """Say what kind of axis a column is, or None if it is a signal."""
    name, samples = last_part(column.name), column.samples
    named, unit = read_name(column.name)
    if column.quantity == "time":
        return "time"
    if CALENDAR_NAME.fullmatch(name) and not only_if_named:
        return "calendar"
    # A clock that restarts or runs backwards is still no signal, but `T` may be a temperature.
    surely_time = named and len(name) > 2 and not only_if_named
    if not surely_time and ((only_if_named and not named) or clocks.is_restless(samples)):
        return None
    if is_speed(column) or re.search(r"(?i)speed", name):  # a run-up rises evenly too
        return None
    if only_if_named:
        return "time" if clocks.only_rises(samples) else None
    if surely_time and not FREQUENCY_NAME.match(column.unit or ""):
        return "time"
    as_counter = bool(COUNTER_NAME.fullmatch(name))
    counts = clocks.counts_up(samples, as_counter)
    if not (surely_time or counts):
        timed = bool(named or unit or seconds_in(column.unit))
        if not _runs_like_a_clock(samples, expected=first or named, stated=timed or as_counter):
            return None
    if FREQUENCY_NAME.match(column.unit or name):
        return "frequency"
    in_time_units = named or seconds_in(column.unit or unit) or clocks.epoch_unit(samples)
    return "counter" if counts and not in_time_units else "time"


def _runs_like_a_clock(samples: np.ndarray, expected: bool, stated: bool) -> bool:
    if clocks.only_rises(samples):
        return expected or stated or clocks.is_even(samples)
    steps, usual = clocks.first_steps(samples)
    share_even = np.mean(np.abs(steps - usual) < 0.02 * abs(usual))
    return bool((expected and share_even > 0.9) or (stated and np.mean(steps > 0) > 0.98))


def ranked_axes(
    axes: Sequence[Axis], signal: Channel, place: int, group: str, is_table: bool
) -> list[Axis]:
    """Return the axes that may be a signal's, the likeliest first."""
    length = len(signal.samples)
    words = set(WORD.findall(signal.name.casefold()))

    def fits(axis: Axis) -> bool:
        return len(axis.column.samples) == length or (
            is_table and len(axis.column.samples) > length
        )

    def distance(axis: Axis) -> tuple[int, ...]:
        # Variables may be stored in any order, so `t1` goes with `x1` by its name.
        in_common = 0 if is_table else len(words & set(WORD.findall(axis.column.name.casefold())))
        return axis.group != group, -in_common, axis.place > place, abs(axis.place - place)

    return sorted(filter(fits, axes), key=distance)
