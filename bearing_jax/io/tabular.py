"""What tables of every format share: sensors whose rows are mixed, and a waveform in each row."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError
from bearing_jax.core.recording import MIN_SAMPLES, Channel
from bearing_jax.io.contents import Contents, side_by_side, text_column
from bearing_jax.io.formats.settings import Settings
from bearing_jax.io.formats.variables import Arrays, contents_of
from bearing_jax.io.limits import check_channels, check_recordings
from bearing_jax.io.names import is_unit, last_part, read_name, seconds_in, split_heading
from bearing_jax.io.stamps import STAMP, clock_column, timestamp_in

SOURCE_NAME = re.compile(
    r"(?i)device|sensor|node|channel|^ch(an)?$|kanal|axis|mac\b|address|point|tag|设备|通道"
)
SOURCE_NUMBER = re.compile(
    r"(?i)(device|dev|sensor|node|channel|ch|axis)[ _]?(id|no|number)|device|node"
)
# A column of numbers with such a name may also be the signal itself.
SOURCE_OR_SIGNAL = re.compile(r"(?i)(ch|chan|channel|kanal|sensor|axis|point|id|通道)( ?#)?")
UNIT_COLUMN = re.compile(r"(?i)units?|eu")
MOST_SOURCES = 64
LIST_CELL = re.compile(
    r"[\[({]?\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?(?:\s*[,;|\s]\s*|(?=[\])}]|$))){16}"
)


def table_contents(columns: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> Contents:
    """Describe a table whose columns have types, as a Parquet file's or JSON records' do.

    Args:
        columns: Numbers, datetimes or text, by heading.
        settings: Single values that the file states, such as `fs` or `x.unit`.
    """
    check_channels(len(columns))
    stated = Settings(settings, columns)
    found, labels, timestamp = [], {}, None
    for heading, values in columns.items():
        name, unit = split_heading(heading)
        values = _numbers_if_written(values)
        if values.dtype.kind in "fiu":
            rate = stated.rate(heading)
            fs, source = rate or (None, None)
            unit = unit or stated.unit(heading, shared=True)
            found.append(Channel(name, values, fs=fs, unit=unit, fs_source=source))
        elif values.dtype.kind in "Mm" or STAMP.fullmatch(str(values[0])[:60]):
            found.append(clock_column(name, values))
            timestamp = timestamp or timestamp_in(str(values[0]), f"`{name}`")
        else:
            labels[len(found)] = values
            found.append(text_column(name))
    first = next(iter(columns), "")
    timestamp = timestamp or stated.timestamp(first)
    contents = Contents(found, rpm=stated.rpm(first), timestamp=timestamp, is_table=True)
    return by_source(contents, labels)


def by_source(contents: Contents, labels: Mapping[int, Any]) -> Contents:
    """Give each sensor its own columns, if a column says which sensor each row is from.

    Args:
        contents: A table.
        labels: The cells of its columns of text, by the column's index.
    """
    if _is_newest_first(contents.columns):
        turned = [replace(one, samples=one.samples[::-1].copy()) for one in contents.columns]
        notice = "its rows run from newest to oldest, and were put in the order of time"
        contents = contents._replace(columns=turned).noting(notice)
        labels = {index: cells[::-1] for index, cells in labels.items()}
    columns = list(contents.columns)
    numbered = {i: c.samples for i, c in enumerate(columns) if _numbers_sources(c)}
    keys = {}
    for index, cells in {**numbered, **labels}.items():
        is_named = bool(SOURCE_NAME.search(last_part(columns[index].name))) or index in numbered
        if _names_sources(cells, is_named) and not UNIT_COLUMN.fullmatch(columns[index].name):
            keys[index] = np.asarray(cells).astype(str)
    for index in numbered:
        columns[index] = text_column(columns[index].name)
    if not keys:
        return contents._replace(columns=_with_unit_cells(columns, labels, slice(None)))
    key, *others = keys.values()
    for other in others:
        key = np.char.add(np.char.add(key, " "), other)
    names, first_rows = np.unique(key, return_index=True)
    check_channels(len(names) * len(columns))
    parts = {}
    for name in names[np.argsort(first_rows)]:
        rows = np.flatnonzero(key == name)
        own = [_rows_of(column, rows) for column in _with_unit_cells(columns, labels, rows)]
        parts[re.sub(r"\.0\b", "", name)] = contents._replace(columns=own)
    by = " and ".join(f"`{columns[index].name}`" for index in keys)
    return side_by_side(parts).noting(f"its rows were split by {by}, into {', '.join(parts)}")


def _is_newest_first(columns: Sequence[Channel]) -> bool:
    """Whether every column of time falls, as in a database's export."""
    filled = [column for column in columns if len(column.samples)]
    clocks = [
        column.samples
        for column in filled
        if column.quantity == "time"
        # A bare `T` may be a temperature.
        or (read_name(column.name)[0] and (len(column.name) > 2 or seconds_in(column.unit)))
    ]
    if not clocks or len({len(column.samples) for column in filled}) > 1:
        return False
    return all(times[0] > times[-1] and np.all(times[1:] <= times[:-1]) for times in clocks)


def _numbers_sources(column: Channel) -> bool:
    """Whether a column numbers the sensors, whose rows take turns or come in one block each."""
    if SOURCE_NUMBER.fullmatch(column.name):
        return True
    if column.unit or not SOURCE_OR_SIGNAL.fullmatch(column.name):
        return False
    numbers = column.samples
    if np.any(numbers % 1 != 0):
        return False
    count = len(np.unique(numbers))
    if not 1 < count <= min(MOST_SOURCES, len(numbers) / MIN_SAMPLES):
        return False
    turns = numbers[np.flatnonzero(np.diff(numbers, prepend=np.nan))]
    if len(turns) == count:
        return True
    # A slow signal of two levels alternates too, but not after equally many rows each time.
    lengths = np.diff(np.flatnonzero(np.diff(numbers)))
    is_regular = np.mean(lengths == np.median(lengths)) > 0.8
    return bool(is_regular and np.mean(turns[count:] == turns[:-count]) > 0.8)


def _names_sources(cells: Any, is_named: bool) -> bool:
    """Sensors take turns, while a label such as a machine's state lasts."""
    head = np.asarray(cells[:2000]).astype(str)
    if is_named:
        everywhere = np.asarray(cells[:: len(cells) // 2000 + 1]).astype(str)
        count = len({*head, *everywhere})
        return 1 < count <= min(MOST_SOURCES, len(cells) / 4)
    takes_turns = np.mean(head[1:] != head[:-1]) > 0.9 if len(head) > 1 else False
    return bool(takes_turns and len({*head}) <= min(MOST_SOURCES, len(head) / MIN_SAMPLES))


def _rows_of(column: Channel, rows: np.ndarray) -> Channel:
    samples = column.samples[rows[rows < len(column.samples)]]
    is_there = len(samples) > 1 and not np.isnan(samples).all()
    return replace(column, samples=samples if is_there else samples[:0])


def _with_unit_cells(columns: list[Channel], labels: Mapping[int, Any], rows: Any) -> list[Channel]:
    """A unit may stand in a column of its own, to the right of its numbers."""
    columns = list(columns)
    for index, cells in labels.items():
        before = columns[index - 1]
        if not index or not len(before.samples) or before.unit:
            continue
        if is_unit(
            unit := str(
                np.asarray(cells[:1] if isinstance(rows, slice) else cells)[rows][0]
            ).strip()
        ):
            if len({*map(str, np.asarray(cells)[rows])}) > 1:
                raise FileError(f"the unit of `{before.name}` changes from row to row")
            columns[index - 1] = replace(before, unit=unit.strip("-") or None)
    return columns


def _numbers_if_written(values: np.ndarray) -> np.ndarray:
    try:
        return values.astype(float) if values.dtype.kind in "OU" else values
    except (ValueError, TypeError):
        return values


def waveform_in(cell: str) -> np.ndarray | None:
    """Read a cell that lists a whole waveform, such as "0.1;0.4;..." or "[0.1, 0.4, ...]"."""
    if not LIST_CELL.match(cell.strip()):
        return None
    cell = cell.strip("[](){};,| \t")
    if ";" in cell or "|" in cell:
        cell = cell.replace(",", ".")
    try:
        return np.array(re.split(r"\s*[,;|]\s*|\s+", cell), float)
    except ValueError:
        raise FileError(f"a waveform is cut short or holds text: ...{cell[-30:]!r}") from None


def one_recording_a_row(rows: Sequence[Arrays]) -> list[Contents]:
    """Make a recording of each row's waveforms, with the row's other cells as its settings."""
    check_recordings(len(rows))
    found = []
    for number, row in enumerate(rows, start=1):
        try:
            found.append(contents_of(row))
        except FileError:
            raise FileError(f"row {number} of {len(rows)} holds no waveform") from None
    return found
