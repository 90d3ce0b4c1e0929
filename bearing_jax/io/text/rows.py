"""Parsing a table's rows with pandas, and accounting for every line that is not one."""

import re
from collections.abc import Iterable
from functools import partial

import pandas as pd

from bearing_jax.core.errors import FileError
from bearing_jax.core.numbers import as_number
from bearing_jax.io.stamps import STAMP
from bearing_jax.io.text.dialect import MISSING, Table
from bearing_jax.io.text.source import Source

SMALL_BYTES = 2**20  # under this, more cores gain nothing
FOOTER_LINES = 30
FOOTER = re.compile(r"\s*[^\d\s(+.-]|\s*--")  # starts as no number does
NA_SPELLINGS = ["NaN", *(spell(word) for word in MISSING for spell in (str, str.upper, str.title))]


def read_rows(source: Source, table: Table, head: list[str], notices: list[str]) -> pd.DataFrame:
    """Return the table without blank lines or a footer, indexed by line number.

    What is left out is added to `notices`.
    """
    nearby = head[max(table.start - 1, 0) : table.start + 50] + head[-50:]
    width = max(len(table.kinds), *(len(table.dialect.split(line)) for line in nearby))
    kinds = table.kinds.ljust(width, "e")
    numeric = [index for index, kind in enumerate(kinds) if kind == "n"]
    try:
        frame = _parse(source, table, kinds, float)
    except ValueError:  # some cell is no number, and only the slow way shows which
        text = _parse(source, table, kinds, object)
        text = _without_cut_row(text, source, table, head, notices)
        frame = _convert(_without_remarks(text, table, head, notices), table, numeric, notices)
    else:
        frame = _without_cut_row(frame, source, table, head, notices)
    if frame[numeric[0]].hasnans:
        with source._replace(skipped=0).open() as lines:
            frame = _without_empty_rows(frame, lines, notices)
    if "t" in kinds:
        stamps = frame[kinds.index("t")].iloc[-FOOTER_LINES:]
        stamped = stamps.map(lambda cell: bool(STAMP.fullmatch(str(cell).strip())))
        if stamped.any() and not stamped.iloc[-1]:
            frame = _up_to(frame, stamped[::-1].idxmax() + 1, notices)
    beside = len(kinds) - len(kinds.lstrip("e")) if kinds.startswith("ee") else 0  # settings
    for index in (index for index, kind in enumerate(kinds) if kind == "e" and index >= beside):
        cells = frame[index].dropna().unique()
        numbers = (cell for cell in cells if as_number(cell, table.dialect.decimal) is not None)
        if stray := next(numbers, None):
            line = (frame[index] == stray).idxmax()
            problem = f"line {line} has a number, {stray}, outside the table's columns"
            only_in_first = (
                frame[index].iloc[1:].isna().all() and kinds[index + 1 : index + 2] == "e"
            )
            if index and kinds[index - 1] == "n" and not only_in_first:  # cells may have shifted
                raise FileError(problem)
            notices.append(problem)
            if only_in_first:
                break
    return frame


def _parse(source: Source, table: Table, kinds: str, numbers_as: type) -> pd.DataFrame:
    types = {"n": numbers_as, "t": object, "s": "category", "e": object, "x": object}
    above = source.skipped + table.start
    with source._replace(skipped=0).open() as file:
        title = [file.readline() for _ in range(above)]
        # Only from a path does pandas use every core. But there a title's quote could run on into
        # the rows, and a lone carriage return miscounts the lines to skip.
        is_safe = all(line.count('"') % 2 == 0 for line in title) and file.newlines != "\r"
        path = source.path if is_safe and source.size > SMALL_BYTES else None
        if not above and not path and file.read(1) != "\ufeff":
            file.seek(0)
        try:
            frame = pd.read_csv(
                path.resolve() if path else file,
                skiprows=above if path else 0,
                encoding=source.encoding if path else None,
                encoding_errors="replace",
                compression=None,
                sep=table.dialect.delimiter,
                decimal=table.dialect.decimal,
                header=None,
                names=range(len(kinds)),
                dtype={index: types[kind] for index, kind in enumerate(kinds)},
                na_values=NA_SPELLINGS,
                skipinitialspace=True,
                skip_blank_lines=False,
            )
        except pd.errors.ParserError as error:
            found = re.search(r"in line (\d+), saw (\d+)", str(error))
            if not found:
                raise FileError("its rows differ in layout, or a quote is never closed") from error
            line = int(found[1]) + (0 if path else above)
            raise FileError(
                f"line {line} has {found[2]} cells, where the table has {len(table.kinds)}"
            ) from error
    frame.index += above + 1
    return frame


def _without_cut_row(
    frame: pd.DataFrame, source: Source, table: Table, head: list[str], notices: list[str]
) -> pd.DataFrame:
    """A recorder that stops in the middle of a line leaves too few cells, or too few digits."""
    last = source.unended_line().strip()
    if not re.match(r"[-+.\d]", last) or len(frame) < 3 or not table.kinds.endswith("n"):
        return frame
    cells, width = table.dialect.split(last), len(table.kinds)
    rows = [table.dialect.split(line) for line in head[table.start :][-51:-1]]
    if any(len(row) < width or not row[width - 1] for row in rows):  # so a short row is usual
        return frame

    def decimals(cell: str) -> int:
        return len(cell.partition(table.dialect.decimal)[2].replace("-", "").replace("+", ""))

    if len(cells) >= width and as_number(cells[width - 1], table.dialect.decimal) is not None:
        usual = {decimals(row[width - 1]) for row in rows}
        if len(rows) < 50 or len(usual) > 1 or decimals(cells[width - 1]) >= min(usual):
            return frame
    notices.append(f"its last line, {last[:40]!r}, is cut short, and was left out")
    return frame.iloc[:-1]


def _without_remarks(
    text: pd.DataFrame, table: Table, head: list[str], notices: list[str]
) -> pd.DataFrame:
    """Leave out comments among the rows, and the header where it is repeated."""
    titles = {(table.dialect.split(line) or [""])[0] for line in head[: table.start]}
    titles = {
        title for title in titles if title and as_number(title, table.dialect.decimal) is None
    }
    first = text[0].astype(object).where(text[0].notna(), "").astype(str).str.strip()
    is_comment = first.str.match(r"#(?![A-Z/0]+[!?]|N/A)|//|;[A-Za-z]")
    remarks = is_comment | (first.isin(titles) & (table.kinds[0] in "nt"))
    if remarks.any():
        count, line = remarks.sum(), remarks.idxmax()
        notices.append(f"{count} comment or header line(s) were left out, from line {line}")
    return text[~remarks]


def _convert(
    text: pd.DataFrame, table: Table, numeric: list[int], notices: list[str]
) -> pd.DataFrame:
    """Read the rarer spellings of numbers. Text may only form a footer."""
    frame, unread = text.copy(), pd.Series(False, text.index)
    read = partial(as_number, decimal=table.dialect.decimal)
    for index in numeric:
        frame[index] = text[index].map(read, na_action="ignore").astype(float)
        suspects = text[index][frame[index].isna()].dropna()
        with_text = [line for line, cell in suspects.items() if cell.strip() not in NA_SPELLINGS]
        unread[with_text] = True
    if not unread.any():
        return frame
    line = unread.idxmax()
    filled = text.loc[line:].notna().any(axis=1)
    worded = text.loc[line:, numeric[0]].map(lambda cell: bool(FOOTER.match(str(cell))))
    if (
        filled.sum() > FOOTER_LINES
        or not (worded & frame.loc[line:, numeric[0]].isna())[filled].all()
    ):
        cells = ", ".join(repr(cell[:30]) for cell in text.loc[line].dropna().astype(str)[:6])
        raise FileError(f"line {line} has text where numbers belong: {cells}")
    return _up_to(frame, line, notices)


def _up_to(frame: pd.DataFrame, line: int, notices: list[str]) -> pd.DataFrame:
    notices.append(f"the text from line {line} on was left out")
    return frame.loc[: line - 1]


def _without_empty_rows(
    frame: pd.DataFrame, lines: Iterable[str], notices: list[str]
) -> pd.DataFrame:
    """A blank row is layout, or in a single column perhaps a lost sample. A row of NaN stays."""
    empty = frame.isna().all(axis=1)
    last = empty[::-1].idxmin()
    blank = empty[empty].loc[:last].index
    if (
        len(blank)
        and last - blank[-1] < 4
        and frame.loc[blank[-1] :].iloc[:, 0].isna().all()
        and frame.iloc[:, 0].notna().any()
    ):
        return _without_empty_rows(_up_to(frame, blank[-1], notices), lines, notices)  # a summary
    if len(blank):
        wanted = set(blank)
        spelled = [n for n, line in enumerate(lines, 1) if n in wanted and re.search("[nN]", line)]
        empty[spelled] = False
        blank = blank.difference(spelled)
    if 0 < len(blank) < (~empty).sum() - 1:  # more than that is double spacing
        notices.append(f"{len(blank)} blank row(s) were left out, from line {blank[0]}")
    return frame[~empty]
