"""Small tables that people keep in a spreadsheet, with a header that names the columns."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.decoding import decoded
from bearing_jax.core.errors import FileError, InputError, error_context
from bearing_jax.core.numbers import as_number
from bearing_jax.core.workbooks import as_text, is_workbook, sheets_of

MAX_BYTES = 50_000_000
DELIMITERS = ",;\t|"
UNKNOWN = ("unknown", "none", "nan", "na", "n/a", "-")  # in any column that is not required


class Layout(NamedTuple):
    """The columns of one kind of table.

    Attributes:
        kind: What messages call such a table.
        required: The columns by which its header is found.
        aliases: Other names for its columns, best first.
    """

    kind: str
    required: Sequence[str]
    aliases: Mapping[str, Sequence[str]]


class TableRow(NamedTuple):
    """One row of a table.

    Attributes:
        line: Its line in the file, from 1.
        cells: Its text by lower-case column name. Empty cells are absent.
        overflow: Whether it has more cells than the header.
    """

    line: int
    cells: dict[str, str]
    overflow: bool

    def text(self, column: str) -> str:
        """Read a cell that must be filled."""
        if self.overflow:
            raise InputError("it has more cells than the header; quote cells with a separator")
        if column not in self.cells:
            raise InputError(f"`{column}` is empty")
        return self.cells[column]

    def number(self, column: str, small: bool = False) -> float | None:
        """Read a number, if the cell is filled. Only a `small` one may be written like 3.585."""
        if column not in self.cells:
            return None
        cell = unicodedata.normalize("NFKC", self.cells[column])
        if not small and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise InputError(
                f"`{column}` is {cell}, which may be thousands or decimals; "
                "write it without a thousands separator"
            )
        if re.fullmatch(r"[1-9]\d{0,2}([ ']\d{3})+", cell):
            cell = re.sub("[ ']", "", cell)
        readings = (as_number(re.sub("^,", "0,", cell), decimal) for decimal in ".,")
        value = next((one for one in readings if one is not None), -1)
        if not 0 <= value < math.inf:
            raise InputError(f"`{column}` must be a plain positive number, got {cell!r}")
        return value


def read_table(path: Path, layout: Layout, encoding: str | None = None) -> list[TableRow]:
    """Read the rows under the first line that names the required columns."""
    if path.stat().st_size > MAX_BYTES:
        raise FileError(f"{path}: too large for a {layout.kind} (over {MAX_BYTES:,} bytes)")
    with error_context(path):
        for text, delimiter in product(_texts_of(path, encoding), DELIMITERS):
            try:
                rows = _rows(text, delimiter, layout)
            except csv.Error as error:
                raise FileError("not a readable table; check that its quotes are closed") from error
            if rows is not None:
                return rows
        columns = "columns" if len(layout.required) > 1 else "column"
        names = " and ".join(f"`{name}`" for name in layout.required)
        raise FileError(f"not a {layout.kind}; no line names the {columns} {names}")


def _texts_of(path: Path, encoding: str | None) -> list[str]:
    """A workbook's sheets, or the one table that a file of text holds."""
    content = path.read_bytes()
    if is_workbook(content):
        return [as_text(rows) for _, rows in sheets_of(path, MAX_BYTES)]
    return [decoded(content, encoding)]


def _rows(text: str, delimiter: str, layout: Layout) -> list[TableRow] | None:
    text = unicodedata.normalize("NFC", text)  # macOS writes an accent as a sign of its own
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        header = _column_names(cells, layout)
        is_title = sum(map(bool, header)) < 2
        if set(layout.required) <= set(header) and not is_title:
            break
    else:
        return None
    for name in header:
        if name and header.count(name) > 1:
            raise FileError(f"the column `{name}` appears twice")
    rows = []
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        named = {
            name: cell
            for name, cell in zip(header, cells, strict=False)
            if cell and (name in layout.required or cell.casefold() not in UNKNOWN)
        }
        if named:
            overflow = any(cells[len(header) :])
            rows.append(TableRow(line=reader.line_num, cells=named, overflow=overflow))
    return rows


def _column_names(cells: list[str], layout: Layout) -> list[str]:
    """Spell a header's cells as our columns, in lower case and with aliases replaced."""
    header = [re.sub(r"\W+", "_", cell.casefold()).strip("_") for cell in cells]
    for name, aliases in layout.aliases.items():
        if present := [alias for alias in (name, *aliases) if alias in header]:
            header[header.index(present[0])] = name
    return header
