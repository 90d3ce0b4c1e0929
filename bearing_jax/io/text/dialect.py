"""Where a text file's table starts and how it is written, judged from the file's first lines."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from bearing_jax.core.errors import FileError
from bearing_jax.core.numbers import as_number, number_pattern
from bearing_jax.io.stamps import STAMP

SPACES = r"\s+"
BODY_LINES = 60
BODY_CHARACTERS = 20_000  # fewer lines will do if they are long
MIXED = re.compile(r"\.\d+,\s*[-+\d]")  # a comma that can only be a separator
MISSING = ("", "nan", "na", "n/a", "null", "none", "-", "#n/a")
BAD_CELL = re.compile(r"(?i)nan|n/a|#[A-Z/0]+[!?]|#N/A")


class Dialect(NamedTuple):
    """The marks between a table's cells and before its decimals."""

    delimiter: str
    decimal: str

    def split(self, line: str) -> list[str]:
        """Split a line into its cells."""
        if self.delimiter == SPACES:
            return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"(?!\S)|(\S+)', line)]
        cells = line.split(self.delimiter) if line else []
        if '"' in line:
            cells = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def kinds(self, line: str) -> str:
        """Give each cell a letter: n for a number, t a time stamp, e empty and s a string.

        Empty cells at the line's end are dropped.
        """
        return "".join(_kind(cell, self.decimal) for cell in self.split(line)).rstrip("e")


class Table(NamedTuple):
    """How a file's table is laid out.

    Attributes:
        dialect: How it is written.
        kinds: The letters that `Dialect.kinds` gives a usual row.
        start: The first row's line, from 0.
    """

    dialect: Dialect
    kinds: str
    start: int


def _kind(cell: str, decimal: str) -> str:
    if number_pattern(decimal).fullmatch(cell) or as_number(cell, decimal) is not None:
        return "n"
    if cell.casefold() in MISSING:
        return "e"
    return "t" if ":" in cell and len(cell) < 50 and STAMP.fullmatch(cell) else "s"


def find_table(lines: list[str], skipped: int = 0) -> Table:
    """Find the table in a file's first lines. The last, past any titles, give its dialect.

    Messages count the `skipped` lines above these too.
    """
    with_digits = (line for line in reversed(lines) if re.search(r"\d", line))
    body = list(islice(with_digits, BODY_LINES))[::-1]
    body = body[-max(BODY_CHARACTERS // max(map(len, body), default=1), 3) :]
    if not body:
        raise FileError("it holds no numbers")
    # A comma or a space may lie inside a cell. These others never do.
    sure = [mark for mark in "\t;|" if 2 * sum(mark in line for line in body) > len(body)]
    delimiters = sure[:1] or [",", SPACES]
    dialects = [Dialect(mark, decimal) for mark in delimiters for decimal in ".,"]
    if len(sure) > 1 or (sure and 2 * sum(bool(MIXED.search(line)) for line in body) > len(body)):
        dialects += [Dialect(mark, ".") for mark in [*sure[1:], ","]]
    if not sure:
        dialects.append(Dialect(";", ","))  # one column with decimal commas
    usual_kinds, readable = {}, {}
    for dialect in dialects:
        usual_kinds[dialect], readable[dialect] = _usual_row(dialect, body)
        if readable[dialect] == 1:
            break
    dialect = max(readable, key=lambda dialect: readable[dialect])
    kinds = usual_kinds[dialect]
    if "n" not in kinds:
        raise FileError(f"it holds no column of numbers; its last line is {body[-1][:80]!r}")
    table = Table(dialect, kinds, _first_row(lines, dialect, kinds))
    table = _settle_commas(table, lines, skipped)
    _check_grouping(table, lines)
    return table


def _usual_row(dialect: Dialect, body: list[str]) -> tuple[str, float]:
    """The kinds of a usual row, and the share of the rows' digits that lie in readable cells."""
    rows = [dialect.kinds(line) for line in body]
    if len(set(rows)) == 1 and "s" not in rows[0] and "n" in rows[0]:  # as most tables are
        return rows[0], 1
    digits = [
        (sum(map(str.isdigit, cell)), kind)
        for line, row in zip(body, rows, strict=True)
        for cell, kind in zip(dialect.split(line), row, strict=False)
    ]
    readable = sum(n for n, kind in digits if kind in "nt") / max(sum(n for n, _ in digits), 1)
    # A short file's title block is among these lines.
    rows = [row for row in rows if re.match("e*[nt]", row)] or rows
    columns = [Counter(row[i : i + 1] for row in rows) for i in range(max(map(len, rows)))]

    def kind_of(column: Counter) -> str:
        if 2 * column["t"] > len(rows):
            return "t"
        # Even a few numbers make a column numeric, so that its other cells are refused, not lost.
        if 2 * column["n"] >= len(rows) or column["n"] > max(2, column["s"] / 10):
            return "n"
        return "s" if 2 * column["s"] > len(rows) else "e"

    return "".join(map(kind_of, columns)).rstrip("e"), readable


def _first_row(lines: list[str], dialect: Dialect, kinds: str) -> int:
    def fits(line: str) -> bool:
        pairs = list(zip(kinds, dialect.kinds(line).ljust(len(kinds), "e"), strict=False))
        data = [(usual, cell) for usual, cell in pairs if usual in "nt"]
        # Oscilloscopes put settings in columns to the left of the first rows.
        beside = 0 if not kinds.startswith("ee") else len(kinds) - len(kinds.lstrip("e"))
        unlike = any(cell not in (usual, "e") for usual, cell in pairs[beside:] if usual != "s")
        return not unlike and 2 * sum(usual == cell for usual, cell in data) >= len(data)

    def damaged(line: str, above: str) -> bool:
        """A row with a bad cell must not pass for a title."""
        cells = dialect.split(line)
        if len(kinds) == 1:
            return bool(cells and BAD_CELL.fullmatch(cells[0]))
        row = dialect.kinds(line)
        if len(row) != len(kinds) or not {"n", "t"} & set(row):
            return False
        others = cells[1 : len(kinds)]
        measured = len({*others}) > 1 and any(re.search(r"\d[.,]\d", cell) for cell in others)
        if measured and row[1:] == kinds[1:] and dialect.kinds(above) == "s" * len(kinds):
            return True
        return (
            bool(re.search(r"\d\.\d", cells[0]) or BAD_CELL.fullmatch(cells[0])) or row[0] in "nt"
        )

    start = next((i for i, line in enumerate(lines) if fits(line)), None)
    if start is None:
        raise FileError("its rows do not share one layout")
    widths = [len(dialect.split(line)) for line in lines[:6]]
    if not start and len(widths) > 5 and widths[0] < len(kinds) <= min(widths[1:]):
        return 1  # a capture that began in the middle of a line
    start = _past_settings(lines, dialect, kinds, start)
    above = [cell for cell in dialect.split(lines[start - 1]) if cell] if start else []
    named_already = len(above) == len(kinds) > 1
    if not named_already and _numbers_the_columns(dialect, lines[start : start + 20]):
        return start + 1
    while start and damaged(lines[start - 1], lines[start - 2] if start > 1 else ""):
        start -= 1
    return start


def _past_settings(lines: list[str], dialect: Dialect, kinds: str, start: int) -> int:
    """One row of numbers above the header is the values of some settings."""
    following = [i for i in range(start + 1, min(start + 8, len(lines))) if dialect.kinds(lines[i])]
    for index in following:
        row = dialect.kinds(lines[index])
        if "s" not in row or row.startswith(("n", "t")):
            break
        is_header = row == "s" * len(kinds) and (len(kinds) > 1 or index > start + 1)
        if is_header and start and lines[index] != lines[start - 1]:
            return _first_row(lines[index:], dialect, kinds) + index
    return start


def _numbers_the_columns(dialect: Dialect, lines: list[str]) -> bool:
    """Whether the first line is a header such as 0,1,2, which pandas gives unnamed columns."""
    cells, below = dialect.split(lines[0]), " ".join(lines[1:])
    names = [cell for cell in cells if cell]
    from_zero = [str(i) for i in range(len(names))]
    from_one = [str(i + 1) for i in range(len(names))]
    if names not in (from_zero, from_one):
        return False
    if len(names) > 2 or (not cells[0] and all(dialect.split(line)[0] for line in lines[1:3])):
        return True
    if len(names) == 2:
        return dialect.decimal in below
    # A signal may start at 0 too. But pandas would write 0.0, and only it writes 16 digits.
    in_pandas_style = bool(re.search(r"[.,](0(?!\d)|\d{16})", below))
    return names == ["0"] and in_pandas_style


def _settle_commas(table: Table, lines: list[str], skipped: int) -> Table:
    """`12,5` is one number or two. Anything but bare digits on both sides would have told."""
    if table.dialect != (",", ".") or len(table.kinds) < 2:
        return table
    rows = [line.strip() for line in lines[table.start :][:500] if line.strip()]
    if 10 * sum("." in row for row in rows) > len(rows):
        return table
    bare = [row for row in rows if re.fullmatch(r"[+-]?\d+(,[+-]?\d+([eE][+-]?\d+)?)*", row)]
    if 10 * len(bare) < 9 * len(rows):
        return table
    header = next((line for line in reversed(lines[: table.start]) if line.strip()), "")
    fractions = any(re.search(r",0\d|(^|,)-0,", row) for row in bare)
    signed = any(re.search(r",[+-]", row) for row in bare)
    small = all(len(row.split(",")[0]) < 4 for row in bare)  # as no converter's counts are
    named = len(table.dialect.split(header)) >= len(table.kinds)
    if len(table.kinds) == 2 and not signed and (fractions or (header and not named and small)):
        one_column = Dialect(";", ",")
        return Table(one_column, "n", _first_row(lines, one_column, "n"))
    counts = all(
        row.startswith(f"{int(bare[0].split(',')[0]) + i},") for i, row in enumerate(bare[:50])
    )
    if named or counts or (not fractions and (signed or len(table.kinds) > 2)):
        return table
    raise FileError(
        f"line {skipped + table.start + 1}, {rows[0][:40]!r}: a comma here may be a decimal mark "
        "or a separator; name every column in a header row, or save it with decimal points"
    )


def _check_grouping(table: Table, lines: list[str]) -> None:
    """In a column such as 987 and 1,234, the mark may group thousands."""
    rows = [table.dialect.split(line) for line in lines[table.start :][-BODY_LINES:]]
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}{re.escape(table.dialect.decimal)}\d{{3}}")
    for index in (i for i, kind in enumerate(table.kinds) if kind == "n"):
        cells = [row[index] for row in rows if len(row) > index]
        marked = [cell for cell in cells if table.dialect.decimal in cell]
        whole = [cell for cell in cells if re.fullmatch(r"-?\d{3}", cell)]
        if marked and len(whole) > 2 and all(map(grouped.fullmatch, marked)):
            raise FileError(
                f"column {index + 1} has both {whole[0]} and {marked[0]}, whose mark may be "
                "for decimals or thousands; save it without thousands separators"
            )
