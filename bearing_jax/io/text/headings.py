"""What the lines above a table call its columns, and the units that they give them."""

import re
from typing import NamedTuple

from bearing_jax.io.names import COUNTER_NAME, FULL_WIDTH, is_unit, read_name, split_heading
from bearing_jax.io.text.dialect import SPACES, Table
from bearing_jax.io.text.facts import Facts, stated_facts, states_a_value

HEADER_LABEL = re.compile(r"(?i)(column[ _]?)?(headers?|columns?|fields|names|labels|format):?")
LEADING_LABEL = re.compile(rf"{HEADER_LABEL.pattern}\s*[:=]\s*")
NAMES_LABEL = re.compile(r"(?i)((trace|channel|signal) ?)?names?:?|legend")
STATISTIC = re.compile(
    r"(?i)[#%\s\"]*(max(imum)?|min(imum)?|mean|average|avg|median|rms|sum|total|count|peak|p-?p"
    r"|peak[ -]to[ -]peak|std?[ .]*(dev)?|standard deviation|variance|kurtosis|crest( factor)?"
    r"|mittelwert|summe|最大值|最小值|平均值)\.?( value)?( ?[(\[][^)\]]*[)\]])?"
    r"[\s:,;|\"]+[-+.]*\d[-+.\de\s,;|\"]*"
)
ROW_NUMBERS = "Sequence"  # in an oscilloscope's row of units
SETTINGS_BESIDE = 30  # rows


class Headings(NamedTuple):
    """Each column's name and unit, and whatever else the lines above a table state."""

    names: list[str]
    units: list[str | None]
    facts: Facts
    notices: tuple[str, ...] = ()


def title_lines(lines: list[str], table: Table) -> list[str]:
    """Return the lines above the table that say anything."""
    said = (line for line in lines[: table.start] if re.search(r"[^\s,;|=*#\"-]", line))
    return [line.translate(FULL_WIDTH) for line in said]


def read_headings(lines: list[str], table: Table) -> Headings:
    """Read the lines above the table. A column without a name gets its number."""
    above = [line for line in title_lines(lines, table) if not STATISTIC.fullmatch(line)]
    beside = _settings_beside(lines, table)
    facts = stated_facts(above + beside, table.dialect.delimiter)
    width = len(table.kinds)
    rows = [_cells(line, table) for line in above[-3:]]
    if len(rows) > 1 and not rows[-1] and any(read_name(split_heading(c)[0])[0] for c in rows[-2]):
        rows.pop()  # a remark under the names
    units: list[str | None] = [None] * width
    if len(rows) > 1 and all(rows[-2:]) and _are_units(rows[-1]):
        units = [cell.strip("()[]-") or None for cell in rows.pop()]
        units = [None if unit == ROW_NUMBERS else unit for unit in units]
    names = [f"column {index + 1}" for index in range(width)]
    for index, cell in enumerate(rows[-1] if rows else []):
        name, unit = (cell, None) if units[index] else split_heading(cell)
        names[index], units[index] = name or names[index], units[index] or unit
    if width > 1 and NAMES_LABEL.fullmatch(names[0]) and table.kinds[0] == "n":
        names[0] = "column 1"  # it labels the row, not the column
    if not any(rows[-1:]) or table.kinds.startswith("en"):
        names, units = _named_by_a_row(above, table) or (names, units)
    if beside:
        names = _named_by_settings(names, beside, table)
    return Headings(names, _with_stated_units(names, units, facts, table), facts)


def _settings_beside(lines: list[str], table: Table) -> list[str]:
    """Oscilloscopes put settings in columns to the left of the first rows."""
    count = len(table.kinds) - len(table.kinds.lstrip("e"))
    if count < 2:
        return []
    rows = (table.dialect.split(line)[:count] for line in lines[table.start :][:SETTINGS_BESIDE])
    return [f"{row[0]}: {' '.join(row[1:]).strip()}" for row in rows if row and row[0]]


def _named_by_a_row(above: list[str], table: Table) -> tuple[list[str], list[str | None]] | None:
    """Recorders list each setting in a labelled row, and the channels' names among them."""
    numeric = [index for index, kind in enumerate(table.kinds) if kind == "n"]
    for line in above:
        label, *cells = [cell for cell in table.dialect.split(line) if cell] or [""]
        if NAMES_LABEL.fullmatch(label) and len(cells) == len(numeric):
            named = dict(zip(numeric, cells, strict=True))
            names = [named.get(i, f"column {i + 1}") for i in range(len(table.kinds))]
            return names, [None] * len(names)
    return None


def _named_by_settings(names: list[str], beside: list[str], table: Table) -> list[str]:
    sources = [line.removeprefix("Source: ") for line in beside if line.startswith("Source: ")]
    first = table.kinds.find("nn")
    if first < 0 or not sources:
        return names
    return [*names[:first], "time", sources[0], *names[first + 2 :]]


def _with_stated_units(
    names: list[str], units: list[str | None], facts: Facts, table: Table
) -> list[str | None]:
    """Fill in the units that a title line gives for time, for each signal or for them all."""
    units = list(units)
    numeric = [index for index, kind in enumerate(table.kinds) if kind == "n"]
    for index in numeric:
        if read_name(names[index])[0]:
            units[index] = units[index] or read_name(names[index])[1] or facts.time_unit
    signals = [
        i for i in numeric if not read_name(names[i])[0] and not COUNTER_NAME.fullmatch(names[i])
    ]
    stated = list(facts.units)
    if len(stated) == len(numeric):
        signals = numeric
    elif len(stated) != len(signals):
        stated = [unit for unit in stated if unit]
        stated = stated[:1] * len(signals) if len(set(stated)) == 1 else stated
    if len(stated) == len(signals):
        for index, unit in zip(signals, stated, strict=True):
            units[index] = units[index] or unit or None
    return units


def _cells(line: str, table: Table) -> list[str]:
    """A line's cells if they could head the table's columns, else none."""
    width = len(table.kinds)
    line = line.lstrip("#% " if table.dialect.delimiter == ";" else "#%; ")
    if label := LEADING_LABEL.match(line):
        line = line[label.end() :]
    cells = table.dialect.split(line)
    if width == 1 and re.search(r"\w: +\d", line):  # a setting
        return []
    if table.dialect.delimiter == SPACES and len(cells) != width:
        wide = re.split(r"\s{2,}|\s*,\s*", line.strip())
        cells = wide if len(wide) == width else re.findall(r"\S+(?:\s+[(\[].*?[)\]])?", line)
        if len(cells) != width:
            return []
    if sum(map(bool, cells)) == width + 1 and _starts_with_a_label(cells):
        cells = cells[1:]
    # A header row may state the speed or the step in cells of their own, past the last column.
    if states_a_value(" ".join(cells[: max(width, 2 if len(cells) < 4 else 0)])) and (
        width > 1 or not states_a_value(" ".join(cells[1:]))
    ):
        return []
    needed = [index for index, kind in enumerate(table.kinds) if kind in "nt"]
    cells += [""] * (width - len(cells)) if len(cells) > needed[-1] else []
    filled = sum(bool(cells[index]) for index in needed if index < len(cells))
    fits = len(cells) >= width and filled >= max(len(needed) - 1, 1)
    return cells[:width] if fits else []


def _starts_with_a_label(cells: list[str]) -> bool:
    """Whether a header's one cell too many is its first, as in "Headers, time, x"."""
    first, second = (split_heading(cell)[0] for cell in cells[:2])
    is_axis = read_name(first)[0] or COUNTER_NAME.fullmatch(first)
    return bool(HEADER_LABEL.fullmatch(first) or (read_name(second)[0] and not is_axis))


def _are_units(cells: list[str]) -> bool:
    count = sum(bool(cell) and is_unit(cell) for cell in cells)
    return 2 * count + (cells[0] == ROW_NUMBERS) > sum(map(bool, cells))
