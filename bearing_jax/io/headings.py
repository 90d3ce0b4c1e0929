"""What the lines above a table say: its columns' names and units, the rate, speed and time."""

import contextlib
import re
from datetime import datetime
from typing import NamedTuple

from bearing_jax.errors import FileError
from bearing_jax.io.assembly import Fact
from bearing_jax.io.dialect import SPACES, Table

UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|-|g|mg|[mµμ]?m/s(\^?2|²)?|in/s|[mµμun]?s|sec|[mµμ]m|m?v|volts?|pa|k?n|nm"
    r"|rpm|k?hz|°c|counts?|%"
)
NAME_AND_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]")
_THEN_NUMBER = (
    r"\"?\s*(?:[(\[](?P<before>[a-z/]+)[)\]])?[\s:=,;|\"]+"
    r"(?P<number>\d+(?:[.,'  ]\d+)*(?:e[+-]?\d+)?)[\s,;\"]*(?P<after>k?hz|ks/s|[mµu]?s\b)?"
)
RATE = re.compile(
    rf"(?i)\b(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|fs|abtastrate)(?:_hz)?{_THEN_NUMBER}"
)
STEP = re.compile(rf"(?i)\b(?:dt|delta[ _]?t|sampl(?:e|ing)[ _]?(?:interval|period)){_THEN_NUMBER}")
SPEED = re.compile(rf"(?i)\b(?:speed[ _(\[]*)?rpm[)\]]?{_THEN_NUMBER}")
SPEED_WITH_UNIT = re.compile(r"(?i)speed[\s:=,;]+(?P<number>[\d.,]+)[\s,;]*rpm")
DATE_AND_TIME = re.compile(
    r"((?:19|20)\d\d)[-./_]?(\d\d)[-./_]?(\d\d)[-._T ]?(\d\d)[-.:_]?(\d\d)[-.:_]?(\d\d)(?!\d)"
)
SCALES = {"khz": 1e3, "ks/s": 1e3, "ms": 1e-3, "us": 1e-6, "µs": 1e-6}


class Headings(NamedTuple):
    names: list[str]
    units: list[str | None]
    fs: Fact | None = None
    rpm: Fact | None = None
    timestamp: Fact | None = None


def timestamp_in(text: str, source: str) -> Fact | None:
    """Only dates that start with the year, since 01/02 may be either month."""
    if match := DATE_AND_TIME.search(text):
        with contextlib.suppress(ValueError):
            return Fact(datetime(*map(int, match.groups())), source)  # type: ignore[arg-type]
    return None


def read_headings(lines: list[str], table: Table) -> Headings:
    above = [line for line in lines[: table.start] if re.search(r"[^\s,;|=*#\"-]", line)]
    if above and above[0].startswith("LabVIEW Measurement"):
        return _labview(above, table)
    rows = [_cells(line, table) for line in above[-2:]]
    width = len(table.kinds)
    units: list[str | None] = [None] * width
    if len(rows) == 2 and all(rows) and all(UNIT.fullmatch(cell) for cell in rows[1] if cell):
        units = [cell.strip("()[]-") or None for cell in rows.pop()]
    names = [f"column {index + 1}" for index in range(width)]
    for index, cell in enumerate(rows[-1] if rows else []):
        if (match := NAME_AND_UNIT.fullmatch(cell)) and not units[index]:
            cell, units[index] = match[1], match[2]
        names[index] = cell or names[index]
    step = _stated(above, STEP)
    fs = _stated(above, RATE) or (step and Fact(float(f"{1 / step.value:.12g}"), step.source))
    rpm = _stated(above, SPEED) or _stated(above, SPEED_WITH_UNIT)
    return Headings(names, units, fs, rpm, timestamp_in("\n".join(above), "the title block"))


def _cells(line: str, table: Table) -> list[str]:
    """A line's cells if they could head the table's columns, else none."""
    line, width = line.lstrip("#% "), len(table.kinds)
    if RATE.search(line) or STEP.search(line) or SPEED.search(line):
        return []
    cells = table.dialect.split(line)
    if table.dialect.delimiter == SPACES and len(cells) != width:
        wide = re.split(r"\s{2,}", line.strip())
        cells = wide if len(wide) == width else re.findall(r"\S+(?:\s+[(\[].*?[)\]])?", line)
    fits = len(cells) >= width and sum(map(bool, cells[:width])) >= max(width - 1, 1)
    return (
        cells[:width] if fits and (table.dialect.delimiter != SPACES or len(cells) == width) else []
    )


def _stated(lines: list[str], pattern: re.Pattern) -> Fact | None:
    for line in lines:
        if match := pattern.search(line):
            parts = match.groupdict()
            scale = SCALES.get((parts.get("after") or parts.get("before") or "").lower(), 1)
            number = re.sub("['  ]", "", parts["number"])
            if scale == 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number):
                return None  # 25,600 may be thousands or decimals
            with contextlib.suppress(ValueError):
                if (value := float(number.replace(",", ".")) * scale) > 0:
                    return Fact(value, f"the title line {line.strip()[:60]!r}")
    return None


def _labview(above: list[str], table: Table) -> Headings:
    """An .lvm file's last header has a row of values for each property, then the names."""
    *properties, names = (table.dialect.split(line) for line in above)
    rows = {row[0]: row[1:] for row in properties}
    width = len(table.kinds)
    names = [*names, *[""] * width][:width]
    stated = iter([*rows.get("Y_Unit_Label", []), *[""] * width])
    if rows.get("X_Columns", [""])[0] == "Multi":
        stated = iter([*rows.get("Y_Unit_Label", [])[::2], *[""] * width])
    units = ["s" if name == "X_Value" else next(stated) or None for name in names]
    if "Frequency" in rows.get("X_Dimension", []):
        raise FileError("not a waveform: it holds a spectrum")
    steps = {float(cell.replace(",", ".")) for cell in rows.get("Delta_X", []) if cell}
    # LabVIEW writes 1 when it has no step.
    known = len(steps) == 1 and 0 < min(steps) != 1
    fs = Fact(float(f"{1 / min(steps):.7g}"), "`Delta_X`") if known else None
    when = f"{rows.get('Date', [''])[0]} {rows.get('Time', [''])[0]}"
    return Headings(names, units, fs, None, timestamp_in(when, "the header"))
