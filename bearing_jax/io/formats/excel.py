"""Excel and OpenDocument workbooks, whose sheets are understood as tables in text are."""

from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_jax.core.errors import FileError, error_context
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import MIN_SAMPLES
from bearing_jax.core.workbooks import Rows, as_text, sheets_of
from bearing_jax.io.contents import Contents, side_by_side
from bearing_jax.io.limits import MAX_WORKBOOK_BYTES
from bearing_jax.io.text.dialect import Table, find_table
from bearing_jax.io.text.facts import stated_facts
from bearing_jax.io.text.headings import read_headings
from bearing_jax.io.text.source import Source
from bearing_jax.io.text.table import contents_of_frame, read_source
from bearing_jax.io.text.waveform_rows import FEWEST_IN_ROW

HEAD_ROWS = 1000


def read_excel(path: Path, options: ReadingOptions) -> Contents | list[Contents]:
    """Read each sheet that holds a table. The others may state the rate or the speed."""
    sheets = {name: rows for name, rows in sheets_of(path, MAX_WORKBOOK_BYTES) if rows}
    sizes = {name: _count_numbers(rows) for name, rows in sheets.items()}
    if not sheets:
        raise FileError("it holds no numbers")
    largest = max(sizes, key=sizes.__getitem__)
    tables = [
        n for n in sheets if n == largest or sizes[n] >= max(4 * MIN_SAMPLES, sizes[largest] / 10)
    ]
    others = [name for name in sheets if name not in tables]
    parts: dict[str, Contents] = {}
    batch: list[Contents] = []
    for name in tables:
        with error_context(f"sheet {name!r}"):
            found = _read_sheet(sheets[name], options)
        if isinstance(found, list):
            batch += found
        else:
            parts[name] = found
    found = [*batch, side_by_side(parts)] if parts else batch
    notes = [line for name in others for line in as_text(sheets[name][:HEAD_ROWS]).splitlines()]
    left_out = [f"the sheet {name!r} holds no signal, and was left out" for name in others]
    return [_with_notes(contents, notes).noting(*left_out) for contents in found]


def _count_numbers(rows: Rows) -> int:
    cells = (cell for row in rows[-HEAD_ROWS:] for cell in row)
    return sum(len(str(cell)) // 8 + 1 for cell in cells if any(map(str.isdigit, str(cell))))


def _read_sheet(rows: Rows, options: ReadingOptions) -> Contents | list[Contents]:
    skipped = options.skip_rows or 0
    is_plain = options.columns is None and len(rows[0]) < FEWEST_IN_ROW
    if is_plain and len(rows) > skipped + HEAD_ROWS and _ends_in_numbers(rows):
        lines = as_text(rows[skipped : skipped + HEAD_ROWS]).splitlines()
        table = find_table(lines)
        if (frame := _typed_frame(rows[skipped + table.start :], table)) is not None:
            return contents_of_frame(frame, table, read_headings(lines, table), [])
    # A sheet of one column may hold whole lines that Excel did not split.
    text = "\n".join(map(str, map(itemgetter(0), rows))) if len(rows[0]) == 1 else as_text(rows)
    return read_source(Source.of_text(text, skipped), options)


def _ends_in_numbers(rows: Rows) -> bool:
    return any(isinstance(cell, float) for cell in rows[-1])


def _typed_frame(rows: Rows, table: Table) -> pd.DataFrame | None:
    """Take the cells as they are stored, which is quicker than text, if none is out of place."""
    if len(table.kinds) != len(rows[0]):
        return None
    columns = {}
    for index, kind in enumerate(table.kinds):
        cells = list(map(itemgetter(index), rows))
        if kind == "n" and set(map(type, cells)) <= {float, int}:
            columns[index] = np.fromiter(cells, float, len(cells))
        elif kind == "s" or (kind == "t" and len(set(map(type, cells))) == 1):
            columns[index] = pd.Series(cells)
        else:
            return None
    return pd.DataFrame(columns, copy=False)


def _with_notes(contents: Contents, notes: list[str]) -> Contents:
    facts = stated_facts(notes, "\t")
    columns = [
        replace(column, fs=facts.fs.value, fs_source=facts.fs.source)
        if facts.fs and not column.fs
        else column
        for column in contents.columns
    ]
    return contents._replace(columns=columns, rpm=contents.rpm or facts.rpm)
