"""The columns that a user picks, names or declares to be time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bearing_jax.core.errors import InputError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel
from bearing_jax.io.names import last_part, seconds_in, split_heading

NAMES_SHOWN = 30
NO_TIME = "none"


class Choice(NamedTuple):
    """The columns as the user's options leave them.

    Attributes:
        columns: All of them, with any new names and the time's unit.
        signals: The indices of those that were picked, or None for all.
        time: The index of the one that was declared to be time.
    """

    columns: list[Channel]
    signals: list[int] | None = None
    time: int | None = None


def choose(columns: Sequence[Channel], options: ReadingOptions) -> Choice:
    """Apply `columns` and `time_column`, or refuse them with a list of what there is."""
    choice = Choice(list(columns))
    if options.columns:
        choice = _picked_or_named(choice.columns, list(map(str, options.columns)))
    wanted = str(options.time_column or NO_TIME)
    if wanted.casefold() == NO_TIME:
        return choice
    names = [column.name for column in choice.columns]
    name, colon, unit = wanted.rpartition(":")
    if not colon or index_of(wanted, names) is not None:
        name, unit = wanted, ""
    if unit and not seconds_in(unit):
        raise InputError(f"--time-column's unit must be s, ms, us, ns, min, h or day; got {unit!r}")
    time = _numeric_index(name, choice.columns, "--time-column")
    if unit:
        choice.columns[time] = replace(choice.columns[time], unit=unit)
    return choice._replace(time=time)


def index_of(wanted: str, names: Sequence[str]) -> int | None:
    """Find one column by its name, with or without its unit and group, or by its index."""
    if wanted in names:
        return names.index(wanted)
    if wanted.isdecimal():
        return int(wanted) if int(wanted) < len(names) else None
    spellings = {wanted.casefold(), split_heading(wanted)[0].casefold()}
    found = [
        index
        for index, name in enumerate(names)
        if spellings & {name.casefold(), last_part(name).casefold()}
    ]
    return found[0] if len(found) == 1 else None


def _picked_or_named(columns: list[Channel], wanted: list[str]) -> Choice:
    names = [column.name for column in columns]
    numeric = [index for index, column in enumerate(columns) if len(column.samples)]
    are_new = any(index_of(name, names) is None for name in wanted)
    unnamed = all(names[index].startswith(("column ", "channel ", "signal")) for index in numeric)
    if not (are_new and unnamed and len(wanted) in (len(columns), len(numeric))):
        return Choice(columns, [_numeric_index(name, columns, "--columns") for name in wanted])
    places = numeric if len(wanted) == len(numeric) else range(len(columns))
    for index, heading in zip(places, wanted, strict=True):
        name, unit = split_heading(heading)
        columns[index] = replace(columns[index], name=name, unit=unit or columns[index].unit)
    return Choice(columns)


def _numeric_index(wanted: str, columns: Sequence[Channel], option: str) -> int:
    index = index_of(wanted, [column.name for column in columns])
    if index is None or not len(columns[index].samples):
        known = [f"{i} {column.name}" for i, column in enumerate(columns) if len(column.samples)]
        raise InputError(
            f"{option}: {wanted!r} is not one of its columns of numbers, which are "
            f"{', '.join(known[:NAMES_SHOWN])}"
        )
    return index
