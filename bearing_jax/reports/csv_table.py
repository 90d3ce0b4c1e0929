"""Results as a flat CSV table that is safe to open in a spreadsheet."""

import csv
import io
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from numbers import Integral, Real
from pathlib import Path

from bearing_jax.core.escaping import on_one_line
from bearing_jax.io.outputs import RESULTS_KIND, check_outputs, note_written
from bearing_jax.io.writing import check_format
from bearing_jax.runtime.writes import write_text

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 in the system's code page
FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # also at full width
OTHER_DELIMITER = ";"  # where a spreadsheet in a decimal-comma locale splits a line
SIGNIFICANT_DIGITS = 6


def check_csv(path: str | os.PathLike | None, inputs: Iterable[str | os.PathLike] = ()) -> None:
    """Refuse, before any work, a path that holds anything but an earlier table of results."""
    if path is not None:
        check_format(Path(path), (".csv",))
        check_outputs([Path(path)], inputs, RESULTS_KIND)


def write_rows(
    path: str | os.PathLike,
    rows: Iterable[Mapping[str, object]],
    *,
    columns: Sequence[str] = (),
    inputs: Iterable[str | os.PathLike] = (),
) -> None:
    """Write rows as UTF-8 CSV, whole or not at all, and never over a file of the user's.

    Args:
        path: The .csv file.
        rows: Values by column. None and NaN become empty cells, a datetime is written as
            2026-03-01 14:05:00, and a list's items are joined by commas.
        columns: The first columns, which are there even with no rows. Any others follow in the
            order in which they first appear.
        inputs: The files that were read, which are never replaced.
    """
    check_csv(path, inputs)
    cells = [{name: _cell(value) for name, value in row.items()} for row in rows]
    names = dict.fromkeys([*columns, *(name for row in cells for name in row)])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, names))
    writer.writerows([row.get(name, "") for name in names] for row in cells)
    write_text(path, BYTE_ORDER_MARK + text.getvalue())
    note_written(path, RESULTS_KIND)


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool() | Integral():
            return str(value)
        case Real() if not math.isfinite(value):
            return ""
        case Real():
            rounded = float(f"{float(value):.{SIGNIFICANT_DIGITS}g}")
            return str(round(float(value)) if abs(rounded) >= 10**SIGNIFICANT_DIGITS else rounded)
        case datetime():
            return value.isoformat(sep=" ", timespec="seconds")
        case list() | tuple():
            return _as_text(", ".join(map(str, value)))
        case _:
            return _as_text(str(value))


def _as_text(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet could take for a formula."""
    parts = on_one_line(text).split(OTHER_DELIMITER)
    return OTHER_DELIMITER.join(
        f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in parts
    )
