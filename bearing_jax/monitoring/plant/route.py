"""A whole plant in one call: which machines to see to first, and why."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bearing_jax.core.errors import error_context
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_choice
from bearing_jax.io.batch import map_files
from bearing_jax.io.dates import DATE_ORDERS, DateLike, parse_dates
from bearing_jax.io.outputs import RESULTS_KIND, is_ours
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.chronology import find_copies
from bearing_jax.monitoring.plant.files import named_with_folders
from bearing_jax.monitoring.plant.histories import History, histories_of, with_shared_repairs
from bearing_jax.monitoring.plant.machines import machine_condition, place_in_list
from bearing_jax.monitoring.plant.points import condition_of
from bearing_jax.monitoring.plant.results import MachineCondition, Route
from bearing_jax.monitoring.plant.rounds import LastRound, last_round
from bearing_jax.monitoring.plant.table import PlantRow, date_order_of, read_plant
from bearing_jax.monitoring.snapshots import Snapshot
from bearing_jax.monitoring.sources import snapshots_in

log = logging.getLogger(__name__)


def route(
    table: str | os.PathLike,
    *,
    machine: Machine | None = None,
    since: DateLike | None = None,
    date_order: str | None = None,
    resume: bool = True,
    progress: Progress = silent,
) -> Route:
    """Judge every machine in a plant table, and list them with the most urgent first.

    Each point is diagnosed, and trended if it has a history. A fault that shows at several points
    of a machine is counted once. A bad file stops nothing else.

    Args:
        table: A spreadsheet with a row for each measuring point. Its columns are `machine`,
            `point` and `files`, and whatever is known of `rpm`, `bearing`, `power_kw`,
            `foundation`, `vanes`, `teeth`, `mains`, `unit`, `sensitivity`, `fs`, `channel` and
            `replaced`.
        machine: What holds wherever a cell is empty, such as `Machine(mains=50, unit="g")`.
        since: When the last round began. A point with no recording since then is not measured.
            By default, that is one which was due again by the plant's last recording.
        date_order: "dmy", "mdy" or "ymd", if the dates themselves do not settle it.
        resume: Keep each file's figures in the user's cache, and read only new files next time.
        progress: Called after each file with "file", the number done and the total.

    Returns:
        The machines, each with its priority, action, change and points.

    Raises:
        InputError: Cells of the table are wrong. The message has a line for each.
        FileError: The file is no plant table.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     plant = bj.route(bj.write_plant(folder, machines=2, months=2), resume=False)
        >>> [(one.machine, one.priority, one.change) for one in plant]
        [('P-101 Feed pump', 'act', 'worse'), ('F-102 Supply fan', 'ok', 'same')]
    """
    if date_order is not None:
        check_choice("date_order", date_order, DATE_ORDERS)
    with error_context("since"):
        start = None if since is None else parse_dates([since], date_order)[0]
    rows = read_plant(Path(table), machine, date_order)
    histories = _histories(rows, Path(table).parent, date_order, resume, progress)
    _warn_of_shared_recordings(histories)
    latest = last_round([history.times for history in histories], start)

    by_machine: dict[str, list[History]] = defaultdict(list)
    for history in histories:
        by_machine[history.row.machine_name].append(history)
    machines = [_judged(name, points, latest) for name, points in by_machine.items()]
    return Route(table=Path(table), date=latest.end, machines=sorted(machines, key=place_in_list))


def _histories(
    rows: Sequence[PlantRow], folder: Path, date_order: str | None, resume: bool, progress: Progress
) -> list[History]:
    by_line = _read_all(rows, resume, progress)
    series = [named_with_folders(by_line[row.line], folder) for row in rows]
    # One collector names a plant's files, so the names that are clear settle those that are not.
    in_names = date_order_of({one.name for snapshots in series for one in snapshots})
    histories = []
    for row, snapshots in zip(rows, series, strict=True):
        has_own_dates = any(one.date_text for one in snapshots)
        order = date_order or (None if has_own_dates else in_names)
        histories += histories_of(row, snapshots, order)
    return histories


def _read_all(
    rows: Sequence[PlantRow], resume: bool, progress: Progress
) -> dict[int, list[Snapshot]]:
    """Measure all files as one job, so that a round's few new ones also keep every core busy."""
    users: dict[Path, list[PlantRow]] = defaultdict(list)  # a file may hold several points
    for row in rows:
        for file in row.files:
            users[file].append(row)

    def measure(file: Path) -> list[list[Snapshot]]:
        return [snapshots_in(file, row.machine, resume) for row in users[file]]

    by_line: dict[int, list[Snapshot]] = defaultdict(list)
    for done, outcome in enumerate(map_files(measure, users), start=1):
        file = Path(outcome.file)
        failed = Snapshot(name=file.name, file=file, time=None, indicators={}, error=outcome.error)
        for index, row in enumerate(users[file]):
            snapshots = [failed] if outcome.error else outcome.result[index]
            if not (snapshots[0].error and is_ours(file, RESULTS_KIND)):  # an earlier --csv
                by_line[row.line] += snapshots
        progress("file", done, len(users))
    return by_line


def _warn_of_shared_recordings(histories: Sequence[History]) -> None:
    """A cell that was filled down, or a file that was saved twice, leaves a point unmeasured."""
    newest = [(one.row, one.trend.snapshots[-1]) for one in histories if one.trend]
    named = [last._replace(name=f"{row.machine_name}, {row.point}") for row, last in newest]
    pairs = [f"{named[index].name} and {first}" for index, first in find_copies(named).items()]
    if pairs:
        more = f" ({len(pairs) - 1} more points repeat another's)" if pairs[1:] else ""
        log.warning("%s have the same last recording; check their `files`%s.", pairs[0], more)


def _judged(name: str, histories: Sequence[History], latest: LastRound) -> MachineCondition:
    histories = with_shared_repairs(histories)
    points = [condition_of(history, latest) for history in histories]
    repairs = {one.row.point: day for one in histories if (day := one.unchecked_repair)}
    return machine_condition(name, points, repairs)
