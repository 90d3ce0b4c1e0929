"""Tables of numbers in text: CSV, TSV, instrument exports, printouts and LabVIEW's .lvm."""

import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from bearing_jax.core.errors import FileError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.recording import Channel
from bearing_jax.io.choices import index_of
from bearing_jax.io.clocks import only_rises
from bearing_jax.io.contents import Contents, text_column
from bearing_jax.io.dates import date_text
from bearing_jax.io.limits import check_channels, check_recordings, check_samples
from bearing_jax.io.names import COUNTER_NAME, read_name
from bearing_jax.io.stamps import clock_column, timestamp_in
from bearing_jax.io.tabular import by_source
from bearing_jax.io.text import labview, printouts, waveform_rows
from bearing_jax.io.text.dialect import Table, find_table
from bearing_jax.io.text.headings import Headings, read_headings
from bearing_jax.io.text.rows import FOOTER_LINES, read_rows
from bearing_jax.io.text.source import Source

OPTIONS = "If its layout is unusual, see --skip-rows, --columns, --time-column and --encoding"
# Another alphabet read as Western European gives whole words of accented letters.
GARBLED = re.compile("[\xa1-\xff]{4}")


def read_text(path: Path, options: ReadingOptions) -> Contents | list[Contents]:
    """Read a table with samples in rows and channels in columns, or with a waveform a row."""
    return read_source(Source.of_file(path, options), options)


def read_source(source: Source, options: ReadingOptions) -> Contents | list[Contents]:
    """Like `read_text`, for text from anywhere."""
    lines = source.head()
    if lines[0].lstrip().lower().startswith(("<!doctype", "<html", "<table", "<?xml")):
        raise FileError("it is a web page or XML, not a table; save it as CSV")
    check_samples(source.size / (sum(map(len, lines)) + len(lines)) * len(lines))
    try:
        if labview.is_labview(lines):
            return _read_labview(source, lines)
        if waveform_rows.list_delimiter(lines):
            check_recordings(_count_long_rows(source))
            if rows := waveform_rows.listed_rows(source.lines()):
                return rows
        if printouts.is_printout(lines):
            text, notices = printouts.as_table(source.lines())
            source = Source.of_text(text)
            return _read_table(source, source.head(), options, notices)
        return _read_table(source, lines, options, [])
    except FileError as error:
        if re.search("the limit is|not a waveform", str(error)):
            raise
        raise FileError(f"{error}. {OPTIONS}") from error


def _read_table(
    source: Source, lines: list[str], options: ReadingOptions, notices: list[str]
) -> Contents | list[Contents]:
    table = find_table(lines, source.skipped)
    headings = read_headings(lines, table)
    rows = source.size / (sum(map(len, lines)) + len(lines)) * len(lines) - table.start
    is_wide = not options.columns and waveform_rows.is_wide(headings.names, rows)
    if is_wide:
        check_recordings(_count_long_rows(source, table.start))
    else:
        check_channels(len(table.kinds))
    table = _with_chosen_columns(table, headings, options)
    frame = read_rows(source, table, lines, notices)
    if is_wide:
        facts = {"fs": headings.facts.fs, "rpm": headings.facts.rpm}
        settings = {name: fact.value for name, fact in facts.items() if fact}
        columns = [frame[index].to_numpy() for index in range(len(table.kinds))]
        found = waveform_rows.wide_rows(headings.names, columns, settings)
        return [contents.noting(*notices) for contents in found]
    if table.start == 0 and re.fullmatch(r"0(\W1)?", lines[0]):
        notices.append(f"line 1, {lines[0]!r}, was read as data, but may be pandas's column names")
    if not options.encoding and GARBLED.search(" ".join(lines[: table.start])):
        notices.append("its header looks garbled; give its encoding with --encoding")
    return contents_of_frame(frame, table, headings, notices)


def _count_long_rows(source: Source, start: int = 0) -> int:
    """Count the lines that are long enough for a waveform, without keeping or parsing them."""
    with source.open() as lines:
        return sum(len(line) > waveform_rows.FEWEST_IN_ROW for line in islice(lines, start, None))


def _read_labview(source: Source, lines: list[str]) -> Contents:
    has_one_header = any(re.match(r"Multi_Headings\WNo", line) for line in lines[:30])
    parts = [source]
    if not has_one_header:
        parts = list(map(Source.of_text, labview.segment_texts("\n".join(source.lines()))))
    segments = []
    for part in parts:
        head = part.head()
        notices: list[str] = []
        below = next((i + 1 for i, one in enumerate(head) if one.startswith(labview.TIME)), 0)
        table = find_table(head[below:])
        table = table._replace(start=table.start + below)
        headings, start = labview.labview_headings(head, table)
        frame = read_rows(part, table, head, notices)
        segments.append(labview.Segment(contents_of_frame(frame, table, headings, notices), start))
    return labview.joined(segments)


def _with_chosen_columns(table: Table, headings: Headings, options: ReadingOptions) -> Table:
    """Treat the columns that the user did not ask for as text, so that their flaws stop nothing."""
    chosen = [index_of(str(name), headings.names) for name in options.columns or ()]
    if not chosen or None in chosen:
        return table
    time = str(options.time_column or "")
    chosen += [index_of(name, headings.names) for name in (time, time.rpartition(":")[0]) if name]

    def is_needed(index: int, name: str) -> bool:
        return index in (0, *chosen) or read_name(name)[0] or bool(COUNTER_NAME.fullmatch(name))

    described = enumerate(zip(table.kinds, headings.names, strict=True))
    kinds = [kind if kind == "t" or is_needed(i, name) else "x" for i, (kind, name) in described]
    return table._replace(kinds="".join(kinds))


def contents_of_frame(
    frame: pd.DataFrame, table: Table, headings: Headings, notices: list[str]
) -> Contents:
    """Describe a table's rows, whose columns are numbered from 0, by its headings."""
    if len(frame) < 2:
        raise FileError("it has one row of numbers; put samples in rows, channels in columns")
    if totals := _count_totals(frame, table, headings.names):
        frame = frame.iloc[:-totals]
        notices = [*notices, f"its last {totals} row(s) have no time, and were left out"]
    facts = headings.facts
    fs, fs_source = facts.fs or (None, None)
    columns, labels = [], {}
    timestamp, written_date = facts.timestamp, facts.date_text
    described = zip(table.kinds, headings.names, headings.units, strict=True)
    for index, (kind, name, unit) in enumerate(described):
        if kind == "t":
            first = str(frame[index].iloc[0])
            if own_date := date_text(first):  # a title may give the day of the export
                timestamp, written_date = timestamp_in(first, f"`{name}`"), own_date
            columns.append(clock_column(name, frame[index]))
        elif kind == "n" and len(samples := _without_padding(frame[index].to_numpy(float))) > 1:
            columns.append(Channel(name, samples, fs=fs, unit=unit, fs_source=fs_source))
        else:
            columns.append(text_column(name))
            if kind == "s":
                labels[index] = frame[index].array
                notices = notices + _numbers_in_text(name, frame[index])
    contents = Contents(
        _with_one_clock(columns),
        rpm=facts.rpm,
        timestamp=timestamp,
        date_text=written_date,
        notices=[*headings.notices, *notices],
        is_table=True,
    )
    return by_source(contents, labels)


def _count_totals(frame: pd.DataFrame, table: Table, names: list[str]) -> int:
    """Count the last rows that have numbers but no time, as a spreadsheet's totals do."""
    numeric = [index for index, kind in enumerate(table.kinds) if kind == "n"]
    clocks = [index for index in numeric if read_name(names[index])[0]]
    clock = (clocks or numeric)[0]
    times = frame[clock].to_numpy(float)
    count = len(times) - len(_without_padding(times))
    if not 0 < count <= min(FOOTER_LINES, len(times) / 4) or not only_rises(times[:-count]):
        return 0
    # Beside another clock, this one's channels may just be shorter.
    others = (frame[index].to_numpy(float)[:-count] for index in numeric if index > clock + 1)
    ends_with_signal = clock + 1 in numeric and frame[clock + 1].iloc[-count:].isna().all()
    return 0 if ends_with_signal and any(map(only_rises, others)) else count


def _numbers_in_text(name: str, cells: pd.Series) -> list[str]:
    """A column of labels is no loss, but one of numbers in a strange spelling is."""
    first = [str(cell) for cell in cells.iloc[:20]]
    if len(set(first)) > 10 and all(re.match(r"\W*\d+[.,]\d", cell) for cell in first):
        return [f"`{name}` holds text such as {first[0][:30]!r}, and was left out"]
    return []


def _without_padding(samples: np.ndarray) -> np.ndarray:
    """A channel that ends before the others is padded with empty cells."""
    if len(samples) and np.isnan(samples[-1]):
        return samples[: np.flatnonzero(~np.isnan(samples)).max(initial=-1) + 1]
    return samples


def _with_one_clock(columns: list[Channel]) -> list[Channel]:
    """Join a time of day that is spread over hour, minute, second and fraction, as FEMTO's."""
    parts = [column.samples for column in columns[:4]]
    if len(columns) < 5 or len({len(part) for part in parts}) > 1 or not len(parts[0]):
        return columns
    for part, limit in zip(parts, (24, 60, 60, 10**6 + 1), strict=True):
        if not np.all((part[:64] % 1 == 0) & (part[:64] >= 0) & (part[:64] < limit)):
            return columns
    fraction = parts[3] / (1e3 if np.nanmax(parts[3]) < 1000 else 1e6)
    seconds = np.unwrap(parts[0] * 3600 + parts[1] * 60 + parts[2] + fraction, period=86_400)
    if np.mean(np.diff(seconds) > 0) < 0.9:
        return columns
    used = [text_column(column.name) for column in columns[1:4]]
    return [Channel("time", seconds, unit="s"), *used, *columns[4:]]
