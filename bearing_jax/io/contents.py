"""What a reader finds in a file, before time is told from signal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from bearing_jax.core.recording import Channel

Value = TypeVar("Value")


class Fact(NamedTuple, Generic[Value]):
    """Something that a file states.

    Attributes:
        value: What it states.
        source: Where it does, in words for the user, such as "the WAV header".
    """

    value: Value
    source: str


class Contents(NamedTuple):
    """One recording's columns and facts. Every reader returns this, or a list of them.

    Attributes:
        columns: Each with whatever rate and unit the file states for it. A table's column of text
            has no samples, so that the others keep their indices.
        groups: For each column, the struct, group or sheet that holds it, as "run.left.". A
            group's clock is not given to another. Empty if there are no groups.
        rpm: The shaft's speed, if the file states it. Otherwise a speed channel gives it.
        timestamp: When it was recorded, if the file states it.
        date_text: A date as it is written, if its day and month could be swapped.
        notices: What the reader left out or could not settle.
        only_if_named: Whether a column is time only if its name says so. This is for formats that
            keep time apart, where a ramp is a signal.
        is_table: Whether the columns share rows, so that a short one keeps a longer one's times.
        preferred: The name of the channel to select, if the reader knows best.
        cwru_record: The record's number, if it is one of Case Western Reserve University's.
    """

    columns: Sequence[Channel]
    groups: Sequence[str] = ()
    rpm: Fact[float] | None = None
    timestamp: Fact[datetime] | None = None
    date_text: str | None = None
    notices: Sequence[str] = ()
    only_if_named: bool = False
    is_table: bool = False
    preferred: str | None = None
    cwru_record: int | None = None

    def noting(self, *notices: str) -> "Contents":
        """Return a copy with more notices."""
        return self._replace(notices=[*self.notices, *notices])


def text_column(name: str) -> Channel:
    """Return the placeholder for a column that holds no numbers."""
    return Channel(name, np.empty(0))


def side_by_side(parts: Mapping[str, Contents]) -> Contents:
    """Make one recording of several sheets, segments or sensors, each with its own clock."""
    first, *others = parts.values()
    if not others:
        return first
    columns, groups = [], []
    for label, part in parts.items():
        columns += [replace(column, name=f"{label}.{column.name}") for column in part.columns]
        groups += [f"{label}.{group}" for group in part.groups or [""] * len(part.columns)]
    return first._replace(
        columns=columns,
        groups=groups,
        rpm=next((part.rpm for part in parts.values() if part.rpm), None),
        notices=[notice for part in parts.values() for notice in part.notices],
    )
