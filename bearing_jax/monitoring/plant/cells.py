"""The cells of a plant table, as people type them, turned into keywords of `Machine`."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from bearing_jax.core.errors import InputError
from bearing_jax.core.tables import TableRow
from bearing_jax.machine.bearings import Orders

KW_IN_A_HORSEPOWER = 0.7457
LIST_SEPARATOR = r"\s*(?:[;,|&]|\band\b)\s*"
# These also set off a suffix or a sleeve, as in 6309/C3 + H309, so a designation must follow.
BETWEEN_BEARINGS = rf"{LIST_SEPARATOR}|\s*[/+]\s*(?=\d{{4}}|(?i:N[UJ]?|UC) ?\d{{3}})"
BETWEEN_SPEEDS = r"\s*(?::|\.\.|-|\u2013|\bto\b)\s*"
YES, NO = ("yes", "y", "true", "1", "x"), ("no", "n", "false", "0")

Keywords = dict[str, Any]


def _number_in(text: str, column: str, unit: str = "", small: bool = False) -> float | None:
    """Read part of a cell as the table reads a number, after dropping the column's own unit."""
    bare = re.sub(rf"(?i)\s*(?:{unit})$", "", text)
    return TableRow(line=0, cells={column: bare}, overflow=False).number(column, small)


def _number(row: TableRow, column: str, unit: str = "", small: bool = False) -> Keywords:
    return {column: _number_in(row.cells[column], column, unit, small)}


def _text(row: TableRow, column: str) -> Keywords:
    return {column: row.cells[column]}


def _word(row: TableRow, column: str) -> Keywords:
    return {column: row.cells[column].casefold()}


def _speed(row: TableRow, column: str) -> Keywords:
    cell = row.cells[column]
    ends = re.split(BETWEEN_SPEEDS, cell)
    if len(ends) > 2 or not all(ends):  # a spreadsheet takes 600:1500 for a time, 625:00:00
        raise InputError(f"`rpm` must be a positive number, or a range as 600-1500; got {cell!r}")
    speeds = [_number_in(end, column, "rpm|cpm|r/min|1/min") for end in ends]
    return {"rpm": speeds[0]} if len(speeds) == 1 else {"rpm_range": speeds}


def _horsepower(row: TableRow, column: str) -> Keywords:
    return {"power_kw": KW_IN_A_HORSEPOWER * (_number_in(row.cells[column], column, "hp") or 0)}


def _bearings(row: TableRow, column: str) -> Keywords:
    cell = re.sub(r"^(\d+),0{1,2}$", r"\1", row.cells[column])  # saved as a number: 6309,00
    return {column: [name for name in re.split(BETWEEN_BEARINGS, cell) if name]}


def _orders(row: TableRow, _column: str) -> Keywords:
    if missing := [name for name in Orders._fields if name not in row.cells]:
        raise InputError(f"`bpfo`, `bpfi`, `bsf` and `ftf` go together; `{missing[0]}` is empty")
    return {"orders": [row.number(name, small=True) for name in Orders._fields]}


def _counts(row: TableRow, column: str) -> Keywords:
    cell = row.cells[column]
    parts = re.split(rf"{LIST_SEPARATOR}|\s*[/+]\s*|\s+", re.sub(r"[.,]0+\b", "", cell))
    if not all(part.isdecimal() for part in parts):
        raise InputError(f"`{column}` must be a whole number, or several as 23; 61; got {cell!r}")
    return {column: [int(part) for part in parts]}


def _channel(row: TableRow, column: str) -> Keywords:
    """Undo what some programs make of an index in a column that has empty cells: 1.0."""
    return {column: re.sub(r"^(\d+)[.,]0+$", r"\1", row.cells[column])}


def _sensitivity(row: TableRow, column: str) -> Keywords:
    return {column: re.sub(r"^(\d+),(\d{1,2})(?!\d)", r"\1.\2", row.cells[column])}  # 10,2 mV/g


def _limits(row: TableRow, column: str) -> Keywords:
    cell = row.cells[column]
    parts = re.split(r"\s*[;/|]\s*|,?\s+", cell)
    if len(parts) == 1:  # then the commas are no decimal marks
        parts = cell.split(",")
    return {column: [_number_in(part, column, small=True) for part in parts]}


def _yes_or_no(row: TableRow, column: str) -> Keywords:
    answer = row.cells[column].casefold()
    if answer not in (*YES, *NO):
        raise InputError(f"`{column}` must be yes or no, got {row.cells[column]!r}")
    return {column: answer in YES}


# Each column's reader. It is called only for a cell that is filled.
READERS: dict[str, Callable[[TableRow, str], Keywords]] = {
    "rpm": _speed,
    "bearing": _bearings,
    **dict.fromkeys(Orders._fields, _orders),
    "outer_ring_turns": _yes_or_no,
    "power_hp": _horsepower,
    "power_kw": partial(_number, unit="kw"),
    "foundation": _word,
    "vanes": _counts,
    "teeth": _counts,
    "mains": partial(_number, unit="hz"),
    "unit": _text,
    "sensitivity": _sensitivity,
    "fs": partial(_number, unit="hz"),
    "channel": _channel,
    "tach": _channel,
    "pulses_per_turn": _number,
    "velocity_limits": _limits,
    "high_frequency_limits": _limits,
    "peak_limits": _limits,
}
