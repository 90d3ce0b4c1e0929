"""LabVIEW's .lvm text: segments, each under a header with a row of values for each property."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import FileError
from bearing_jax.io.clocks import rate_from_written_step
from bearing_jax.io.contents import Contents, Fact, side_by_side
from bearing_jax.io.limits import check_channels
from bearing_jax.io.names import bare_unit
from bearing_jax.io.stamps import timestamp_in
from bearing_jax.io.text.dialect import Table
from bearing_jax.io.text.facts import Facts
from bearing_jax.io.text.headings import Headings

TIME = "X_Value"
SEGMENT_START = re.compile(r"^Channels[\t,]", re.MULTILINE)
DOUBTFUL = 0.005  # of a rate


class Segment(NamedTuple):
    """One segment, and when it starts, in seconds, if its header says."""

    contents: Contents
    start: float | None


def is_labview(lines: list[str]) -> bool:
    """Say whether these are the first lines of an .lvm file, with or without its own header."""
    return any(line.startswith((TIME, "***End_of_Header***")) for line in lines[:100])


def segment_texts(text: str) -> list[str]:
    """Cut the file where each segment's header begins. The file's own stays with the first."""
    starts = [0, *(match.start() for match in SEGMENT_START.finditer(text))][2:]
    return [text[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]


def labview_headings(lines: list[str], table: Table) -> tuple[Headings, float | None]:
    """Read a segment's header, and return its headings and its start."""
    above = [table.dialect.split(line) for line in lines[: table.start] if line.strip()]
    rows = {row[0]: row[1:] for row in above if row}
    width = len(table.kinds)
    names = [TIME, *rows.get(TIME, []), *[""] * width][:width]
    names = [name or f"column {index + 1}" for index, name in enumerate(names)]
    if any(cell.startswith("Freq") for cell in rows.get("X_Dimension", [])):
        raise FileError("not a waveform: it holds a spectrum")
    # Each property stands over its channel, one cell to the right of the row's name.
    labels = ["", *rows.get("Y_Unit_Label", []), *[""] * width]
    units = ["s" if name == TIME else bare_unit(labels[i]) or None for i, name in enumerate(names)]
    steps = {cell.replace(",", ".") for cell in rows.get("Delta_X", []) if cell}
    fs, notices = None, []
    if len(steps) == 1 and 0 < float(step := min(steps)) != 1:  # 1 is written when there is none
        rate, doubt = rate_from_written_step(step)
        fs = Fact(float(f"{rate:.7g}"), "`Delta_X`")
        if doubt > DOUBTFUL and table.kinds[0] != "n":
            notices.append(f"`Delta_X` is {step}, which gives the rate only within {doubt:.1%}")
    elif len(steps) > 1 and table.kinds[0] != "n":
        notices.append("its channels differ in `Delta_X`, so give the rate with --fs")
    when = f"{rows.get('Date', [''])[0]} {rows.get('Time', [''])[0]}"
    facts = Facts(fs=fs, timestamp=timestamp_in(when, "the header"))
    return Headings(names, units, facts, tuple(notices)), _start_of(when, rows)


def _start_of(when: str, rows: dict[str, list[str]]) -> float | None:
    with suppress(ValueError, KeyError, IndexError):
        whole, _, fraction = when.replace(",", ".").partition(".")
        since = datetime.strptime(whole, "%Y/%m/%d %H:%M:%S") - datetime(2000, 1, 1)
        offset = float(rows.get("X0", ["0"])[0].replace(",", "."))
        return since.total_seconds() + float(f"0.{fraction}") + offset
    return None


def joined(segments: list[Segment]) -> Contents:
    """Join the segments that continue one another, and keep the others apart."""
    runs = [[segments[0]]]
    for segment in segments[1:]:
        run = next((run for run in runs[-8:] if _continues(run[-1], segment)), None)
        if run:
            run.append(segment)
        else:
            runs.append([segment])
    check_channels(sum(len(run[0].contents.columns) for run in runs))
    parts = {f"segment {number}": _end_to_end(run) for number, run in enumerate(runs, start=1)}
    notice = f"its {len(runs)} segments differ in channels, rate or start, and were kept apart"
    return side_by_side(parts).noting(*[notice] * (len(runs) > 1))


def _continues(before: Segment, after: Segment) -> bool:
    def layout(segment: Segment) -> list[tuple]:
        return [(one.name, one.unit, one.fs) for one in segment.contents.columns]

    if layout(before) != layout(after):
        return False
    times, *_, last = before.contents.columns
    later_times = after.contents.columns[0].samples
    if not last.fs:
        return True
    if len(times.samples) and len(later_times) and later_times[0] > times.samples[-1]:
        return bool(later_times[0] - times.samples[-1] < 2 / last.fs)
    if before.start is None or after.start is None:
        return True
    seconds = len(last.samples) / last.fs
    return abs(after.start - before.start - seconds) <= 1 / last.fs + DOUBTFUL * seconds


def _end_to_end(run: list[Segment]) -> Contents:
    parts = [segment.contents for segment in run]
    columns = [
        replace(same[0], samples=np.concatenate([one.samples for one in same]))
        for same in zip(*(part.columns for part in parts), strict=True)
    ]
    notices = [notice for part in parts for notice in part.notices]
    return parts[0]._replace(columns=columns, notices=notices)
