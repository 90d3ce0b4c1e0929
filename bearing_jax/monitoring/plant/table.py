"""The plant table: a spreadsheet with a row for each measuring point."""

import difflib
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from bearing_jax.core.errors import BearingError, FileError, InputError, error_context
from bearing_jax.core.tables import Layout, TableRow, read_table
from bearing_jax.io.dates import DATE_ORDERS, find_date, parse_dates
from bearing_jax.machine.machine import Machine, machine_with
from bearing_jax.monitoring.plant.cells import READERS, Keywords
from bearing_jax.monitoring.plant.files import files_named_by

LAYOUT = Layout(
    kind="plant table",
    required=("machine", "point", "files"),
    aliases={
        "machine": ("machine_name", "machine_id", "asset", "equipment"),
        "point": ("point_name", "measuring_point", "measurement_point", "position", "location"),
        "files": ("file", "folder", "path", "recordings"),
        "rpm": ("speed_rpm", "speed_cpm", "speed"),
        "bearing": ("bearings",),
        "power_kw": ("powerkw", "kw"),
        "power_hp": ("hp",),
        "vanes": ("blades",),
        "mains": ("mains_hz",),
        "unit": ("units",),
        "sensitivity": ("sensitivity_mv_g",),
        "fs": ("fs_hz", "sample_rate", "sample_rate_hz", "sampling_rate"),
        "replaced": ("replaced_dates", "replaced_on", "repaired"),
    },
)
COLUMNS = (*LAYOUT.required, *READERS, "replaced")
MOST_POINTS = 100_000
LIKENESS = 0.75  # from which another column's name is taken for a slip

log = logging.getLogger(__name__)


class PlantRow(NamedTuple):
    """One measuring point.

    Attributes:
        line: Its line in the table, from 1.
        machine_name: The machine's name, as its first row spells it.
        point: The point's name.
        files: Its recordings.
        no_files: Why it has none, if so.
        machine: What is known of the machine at this point.
        replaced: When it was repaired.
    """

    line: int
    machine_name: str
    point: str
    files: list[Path]
    no_files: str | None
    machine: Machine
    replaced: list[datetime]


class _Problems:
    """What is wrong with a table, gathered so that it can all be mended in one sitting."""

    def __init__(self) -> None:
        self.found: list[tuple[int, str]] = []

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Note an error, and carry on."""
        try:
            yield
        except BearingError as error:
            self.found.append((line, str(error)))


def read_plant(
    table: Path, defaults: Machine | None = None, date_order: str | None = None
) -> list[PlantRow]:
    """Read and check a plant table, and list each point's files without opening them.

    Args:
        table: The spreadsheet.
        defaults: What holds wherever a cell is empty.
        date_order: "dmy", "mdy" or "ymd", if the table's own dates do not settle it.

    Raises:
        InputError: Cells are wrong. The message has a line for each. A point that has no
            recordings yet is no error, unless none has any.
        FileError: The file is no plant table.
    """
    rows = _rows_of(table, defaults)
    # One program wrote the whole column, so its clear dates settle the others.
    date_order = date_order or date_order_of(
        text for row in rows for text in _dates_written_in(row)
    )
    problems = _Problems()
    spellings: dict[str, str] = {}
    lines: dict[tuple[str, str], int] = {}
    points = []
    for row in rows:
        machine_name, point = (_name_in(row, column, problems) for column in ("machine", "point"))
        machine_name = spellings.setdefault(machine_name.casefold(), machine_name)
        first = lines.setdefault((machine_name, point.casefold()), row.line)
        if first != row.line and machine_name and point:
            problems.found.append((row.line, f"{machine_name} has {point} on line {first} too"))
        if row.overflow:  # its cells are in the wrong columns, so there is no more to say
            continue
        files, no_files = _files_in(row, table)
        points.append(
            PlantRow(
                line=row.line,
                machine_name=machine_name,
                point=point,
                files=files,
                no_files=no_files,
                machine=_machine_in(row, defaults, problems),
                replaced=_repairs_in(row, date_order, problems),
            )
        )
    unmeasured = [(one.line, one.no_files) for one in points if one.no_files]
    if problems.found or len(unmeasured) == len(points):
        raise InputError(_listed(table, [*problems.found, *unmeasured]))
    for line, reason in unmeasured:
        log.warning("%s, line %d: %s.", table, line, reason)
    return points


def in_table_terms(message: str) -> str:
    """Point to the table's column wherever a message advises the option of that name."""

    def column_for(option: re.Match) -> str:
        name = option["name"].replace("-", "_")
        return f"the table's `{name}`" if name in COLUMNS else option[0]

    return re.sub(r"(?<!\S)--(?P<name>[a-z-]+)(?: \(`\w+=` in Python\))?", column_for, message)


def _rows_of(table: Path, defaults: Machine | None) -> list[TableRow]:
    if not table.is_file():
        raise FileError(f"{table}: {'it is a folder' if table.is_dir() else 'no such file'}")
    encoding = defaults.reading.encoding if defaults and defaults.reading else None
    rows = read_table(table, LAYOUT, encoding)
    others = dict.fromkeys(name for row in rows for name in row.cells if name not in COLUMNS)
    for name in others:
        for meant in difflib.get_close_matches(name, COLUMNS, n=1, cutoff=LIKENESS):
            if not any(meant in row.cells for row in rows):
                log.warning("%s: the column `%s` is not used; is it `%s`?", table, name, meant)
    for row in filter(_is_remark, rows):
        if text := row.cells.get("machine"):
            log.warning("%s, line %d: leaving out %r, which has no point.", table, row.line, text)
    rows = [row for row in rows if not _is_remark(row) and not _is_header(row)]
    if not 0 < len(rows) <= MOST_POINTS:
        raise InputError(f"{table}: it must list 1 to {MOST_POINTS:,} points, not {len(rows):,}")
    return rows


def _is_remark(row: TableRow) -> bool:
    """Say whether a row is only an area's heading or a note."""
    return row.cells.keys().isdisjoint(set(COLUMNS) - {"machine"})


def _is_header(row: TableRow) -> bool:
    return all(row.cells.get(name, "").casefold() == name for name in LAYOUT.required)


def _name_in(row: TableRow, column: str, problems: _Problems) -> str:
    with problems.at(row.line):
        return " ".join(row.text(column).split())
    return ""


def _files_in(row: TableRow, table: Path) -> tuple[list[Path], str | None]:
    try:
        return files_named_by(row.text("files"), table), None
    except BearingError as error:
        return [], str(error)
    except OSError as error:
        return [], f"{row.cells['files']!r} cannot be opened: {error.strerror}"


def _machine_in(row: TableRow, defaults: Machine | None, problems: _Problems) -> Machine:
    by_column: dict[str, Keywords] = {}
    for column in filter(row.cells.__contains__, READERS):
        with problems.at(row.line):
            by_column[column] = READERS[column](row, column)
    keywords = {name: value for given in by_column.values() for name, value in given.items()}
    try:
        return machine_with(defaults, **keywords)
    except BearingError as error:
        together = str(error)
    # A machine stops at its first wrong value, so each cell is tried alone.
    known = len(problems.found)
    for given in by_column.values():
        with problems.at(row.line):
            machine_with(defaults, **given)
    if len(problems.found) == known:
        problems.found.append((row.line, together))
    return Machine()


def _dates_written_in(row: TableRow) -> list[str]:
    """Split the `replaced` cell, whose dates may themselves hold commas and spaces."""
    dates = []
    for part in re.split(r"[;|]", row.cells.get("replaced", "")):
        for rest in re.split(r"(?<=\d{4})\s*,\s*|(?<=[-./]\d\d)\s*,\s*", part):
            while found := find_date(rest):
                dates.append(found.text)
                rest = rest.replace(found.text, " ", 1)
            if re.search(r"\d", rest) or (rest.strip() and not dates):
                dates.append(rest.strip())  # to be refused
    return dates


def date_order_of(texts: Iterable[str]) -> str | None:
    """Return the one order of day and month that suits the dates in all these texts, if any."""
    written = list(filter(None, map(find_date, texts)))
    suits = [order for order in DATE_ORDERS if all(order in one.readings for one in written)]
    return suits[0] if len(suits) == 1 else None


def _repairs_in(row: TableRow, date_order: str | None, problems: _Problems) -> list[datetime]:
    with problems.at(row.line), error_context("`replaced`"):
        return parse_dates(_dates_written_in(row), date_order)
    return []


def _listed(table: Path, problems: Sequence[tuple[int, str]]) -> str:
    in_order = sorted(dict.fromkeys(problems), key=lambda problem: problem[0])
    count = f"{len(in_order)} problems" if len(in_order) > 1 else "1 problem"
    lines = [f"line {line}: {message}" for line, message in in_order]
    return "\n".join([f"{table} has {count}, so nothing was analysed:", *lines])
