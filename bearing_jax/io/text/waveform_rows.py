"""Tables with a waveform in each row, spread over the columns or listed in one cell."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from bearing_jax.core.errors import FileError
from bearing_jax.io.clocks import is_even, only_rises
from bearing_jax.io.contents import Contents
from bearing_jax.io.formats.variables import Arrays, contents_of
from bearing_jax.io.limits import MAX_CHANNELS
from bearing_jax.io.names import read_name
from bearing_jax.io.tabular import one_recording_a_row, waveform_in

FEWEST_IN_ROW = 64  # samples. With fewer columns, they are channels.
SURELY_A_WAVEFORM = 256  # columns, however many rows there are
CELL = r'"[^"]*"|\[[^\]]*\]|[^{0}]*'
LONG_LIST = re.compile(r"(?:\d\s*([,;| ])\s*[-+.\d][-+.\deE]*)(?:\s*\1\s*[-+.\deE]+){30}")


def is_wide(names: Sequence[str], rows: float) -> bool:
    """Say whether a table's rows are waveforms, and not its columns."""
    width = len(_numbered_run(names))
    if width >= SURELY_A_WAVEFORM and not read_name(names[0])[0]:
        return True
    return width >= FEWEST_IN_ROW and (width > rows or width > MAX_CHANNELS)


def wide_rows(
    names: Sequence[str], columns: Sequence[np.ndarray], settings: Mapping[str, Any]
) -> list[Contents]:
    """Take the numbered columns for samples, and those around them for each row's settings."""
    run = _numbered_run(names)
    is_signal = [columns[index].dtype.kind in "fiu" for index in run]
    if names[run[0]].startswith("column "):  # unnamed, so a label shows only by its whole values
        whole = [
            not number or _is_whole(columns[i]) for i, number in zip(run, is_signal, strict=True)
        ]
        if np.mean(whole) < 0.1 and (len(columns[0]) > 2 or not all(is_signal)):
            run = run[whole.index(False) : len(run) - whole[::-1].index(False)]
    samples = [index for index in run if columns[index].dtype.kind in "fiu"]
    matrix = np.column_stack([columns[index] for index in samples]).astype(float)
    others = sorted(set(range(len(names))) - set(samples))
    shared = {name: np.asarray(value) for name, value in settings.items()}
    if len(matrix) > 1 and only_rises(matrix[0]) and is_even(matrix[0]):  # a table on its side
        labels = (
            columns[0]
            if 0 in others
            else ["time", *(f"row {i + 2}" for i in range(len(matrix) - 1))]
        )
        return [contents_of(shared | dict(zip(map(str, labels), matrix, strict=True)))]
    rows = [
        shared
        | {names[i]: np.asarray(columns[i][row]) for i in others}
        | {"signal": _trimmed(values)}
        for row, values in enumerate(matrix)
    ]
    return one_recording_a_row(rows)


def listed_rows(lines: list[str]) -> list[Contents] | None:
    """Read a table in which a cell of each row lists a waveform, or return None if none does."""
    delimiter = list_delimiter(lines)
    if delimiter is None:
        return None
    rows = [_cells(line, delimiter) for line in lines if line.strip()]
    start = next(i for i, row in enumerate(rows) if _has_list(row))
    names = rows[start - 1] if start and len(rows[start - 1]) == len(rows[start]) else []
    names = names or [f"column {index + 1}" for index in range(len(rows[start]))]
    found: list[Arrays] = []
    for number, row in enumerate(rows[start:], start=1):
        if len(row) != len(names):
            raise FileError(f"row {number} has {len(row)} cells, where the first has {len(names)}")
        listed = ((name, cell, waveform_in(cell)) for name, cell in zip(names, row, strict=True))
        found.append({n: np.asarray(cell) if wave is None else wave for n, cell, wave in listed})
    return one_recording_a_row(found)


def list_delimiter(lines: list[str]) -> str | None:
    """Return the mark between cells, if the last of these lines has a waveform in one cell."""
    last = next((line for line in reversed(lines) if line.strip()), "")
    if len(last) < 2 * FEWEST_IN_ROW or not LONG_LIST.search(last[:4096]):
        return None
    for delimiter in "\t,;":
        cells = _cells(last, delimiter)
        is_table = len(cells) > 1 or last.strip()[0] in '"['
        if is_table and len(cells) < FEWEST_IN_ROW and _has_list(cells):
            return delimiter
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    """The csv module refuses cells this long, and knows no brackets."""
    cell = CELL.format(delimiter)
    return [one.strip().strip('"') for one in re.findall(f"(?:^|{delimiter}) *({cell})", line)]


def _has_list(cells: list[str]) -> bool:
    return any(LONG_LIST.search(cell[:4096]) for cell in cells)


def _numbered_run(names: Sequence[str]) -> list[int]:
    """The longest run of columns whose names differ only in a number."""
    stems = (re.sub(r"[-+]?[\d.]+(e[-+]?\d+)?", "#", name) for name in names)
    runs = [[i for i, _ in run] for _, run in groupby(enumerate(stems), key=lambda pair: pair[1])]
    return max(runs, key=len, default=[])


def _is_whole(values: np.ndarray) -> bool:
    return bool(np.all(values % 1 == 0))


def _trimmed(values: np.ndarray) -> np.ndarray:
    return values[: np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1]
