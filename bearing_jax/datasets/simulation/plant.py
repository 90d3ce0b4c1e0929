"""A simulated plant: machines measured once a month, some of which go wrong."""

import csv
import io
import os
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_count
from bearing_jax.datasets.simulation.rig import FIRST_DAY, KIND, check_room
from bearing_jax.datasets.simulation.simulator import FAULTS, Simulation, draw_seed, simulate
from bearing_jax.io.outputs import note_written
from bearing_jax.io.writing import write_signal
from bearing_jax.machine.lookup import find_bearing
from bearing_jax.runtime.writes import write_text

TABLE_NAME = "plant.csv"
POINTS = ("motor DE", "motor NDE", "driven DE", "driven NDE")
REACH = (1.0, 0.3, 0.1, 0.03)  # the share of a fault at the motor's drive end that each gets
SOUND_G = (0.02, 0.035)  # the range of a sound point's `level_g`
LOAD_SPREAD = 0.08  # the standard deviation of the logarithm of a month's level
SPEED_SPREAD = 0.004
FIRST_ROUND_DAY = 12
DAYS_A_ROUND = 5


class Story(NamedTuple):
    """A kind of machine, and what becomes of it.

    Attributes:
        tag: The letter that starts its number.
        name: What it does.
        rpm, bearing, power_kw, foundation: As in the plant table.
        fault: A bearing defect or a machine fault of `simulate`, if it gets one.
        sizes: That fault's size in the last months, in g or mm/s, ending with the last round's.
            Before those it has the first.
        is_repaired: Whether the table gives a repair just before the last round.
        is_missed: Whether the last round left it out.
    """

    tag: str
    name: str
    rpm: float
    bearing: str
    power_kw: float
    foundation: str
    fault: str | None = None
    sizes: tuple[float, ...] = (0,)
    is_repaired: bool = False
    is_missed: bool = False

    def size_at(self, months_left: int) -> float:
        """Give the fault's size this many months before the last round."""
        return self.sizes[max(len(self.sizes) - 1 - months_left, 0)]


STORIES = (
    Story("P", "Feed pump", 1480, "6309", 55, "rigid", "outer", (0, 0.15, 0.5, 1.2, 3.0)),
    Story("F", "Supply fan", 1470, "6208", 22, "flexible"),
    Story("F", "Exhaust fan", 985, "6312", 75, "flexible", "unbalance", (0, 2.6, 3.8, 5.8)),
    Story("P", "Cooling pump", 1485, "6310", 90, "rigid", "misalignment", (0, 3.6)),
    Story("C", "Compressor", 2960, "6310", 110, "rigid", "lubrication", (1.5,)),
    Story("P", "Boiler pump", 2950, "6308", 45, "rigid", "inner", (0, 0.3, 0.8, 1.5, 0), True),
    Story("P", "Standby pump", 1480, "6309", 55, "rigid", is_missed=True),
    Story("B", "Blower", 2940, "6207", 18.5, "rigid"),
)


def write_plant(
    folder: str | os.PathLike,
    *,
    machines: int = len(STORIES),
    points: int = 2,
    months: int = 9,
    seconds: float = 1.28,
    fs: float = 25_600.0,
    seed: int = 0,
    progress: Progress = silent,
) -> Path:
    """Simulate a plant for `route`: its table, and a MAT file for each point and month.

    Of every eight machines, one has an outer-race defect that grows, one a growing unbalance, one
    a misalignment that is new in the last round, and one poor lubrication that stays as it is.
    One has just had a bearing replaced, one was left out of the last round, and two are sound.
    Each fault is at the motor's drive end, and reaches the other points more weakly.

    Args:
        folder: Where to. Nothing there is replaced but an earlier simulation.
        machines: The number of machines.
        points: The number of measuring points on each, from 1 to 4.
        months: The number of monthly rounds, from January 2026.
        seconds: Each recording's length.
        fs: The sample rate in Hz.
        seed: Draws the machines, their loads and the noise.
        progress: Called after each machine with "machine", the number done and the total.

    Returns:
        The path of the plant table.

    Raises:
        InputError: A setting is out of range.
        FileError: A file that may not be replaced is in the way.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     table = bj.write_plant(folder, machines=1, months=2)
        ...     print(table.read_text().splitlines()[1])
        P-101 Feed pump,motor DE,P-101/motor-DE,1480,6309,55,rigid,
    """
    check_count("machines", machines, 1, 10_000)
    check_count("points", points, 1, len(POINTS))
    check_count("months", months, 1, 600)
    check_count("seed", seed, 0)
    table = Path(folder, TABLE_NAME)
    plant = [_Machine(number, table.parent, points, months) for number in range(machines)]
    check_room(table.parent, [table])
    for machine in plant:
        for point_folder in machine.folders:
            check_room(point_folder, [point_folder / f"{day}.mat" for day in machine.days])

    for number, machine in enumerate(plant):
        for path, signal in machine.recordings(seconds, fs, seed):
            write_signal(path, signal.astype(np.float32), fs=fs, signal_unit="g")
            note_written(path, KIND)
        progress("machine", number + 1, machines)
    write_text(table, _table_text([row for machine in plant for row in machine.rows()]))
    note_written(table, KIND)
    return table


class _Machine:
    """One machine of the plant, and the rounds on which it was measured."""

    def __init__(self, number: int, plant: Path, points: int, months: int) -> None:
        self.number, self.months = number, months
        self.story = STORIES[number % len(STORIES)]
        self.tag = f"{self.story.tag}-{101 + number}"
        self.folders = [plant / self.tag / point.replace(" ", "-") for point in POINTS[:points]]
        day = FIRST_ROUND_DAY + number // len(STORIES) % DAYS_A_ROUND
        self.days = [
            date(FIRST_DAY.year + month // 12, month % 12 + 1, day)
            for month in range(months - self.story.is_missed)
        ]

    def rows(self) -> Iterator[dict[str, Any]]:
        story = self.story
        for index, folder in enumerate(self.folders):
            is_repaired = story.is_repaired and index == 0
            yield {
                "machine": f"{self.tag} {story.name}",
                "point": POINTS[index],
                "files": f"{self.tag}/{folder.name}",
                "rpm": story.rpm,
                "bearing": story.bearing,
                "power_kw": story.power_kw,
                "foundation": story.foundation,
                "replaced": self.days[-1].replace(day=1) if is_repaired else None,
            }

    def recordings(self, seconds: float, fs: float, seed: int) -> Iterator[tuple[Path, np.ndarray]]:
        story = self.story
        rng = np.random.default_rng([5, seed, self.number])
        structures = [draw_seed(rng) for _ in self.folders]
        levels = rng.uniform(*SOUND_G, len(self.folders))
        orders = find_bearing(story.bearing).orders
        for month, day in enumerate(self.days):
            rpm = story.rpm * (1 + rng.uniform(-SPEED_SPREAD, SPEED_SPREAD))
            load = rng.lognormal(0, LOAD_SPREAD)
            size = story.size_at(self.months - 1 - month)
            for index, folder in enumerate(self.folders):
                structure = structures[index]
                record = partial(
                    simulate, seconds=seconds, fs=fs, rpm=rpm, orders=orders, machine=structure
                )
                signal = record("healthy", level_g=load * levels[index], seed=draw_seed(rng)).signal
                if story.fault and size:
                    # With one seed, a fault keeps its pattern from month to month.
                    fault = _fault_alone(story.fault, size, partial(record, seed=structure))
                    signal += REACH[index] * fault
                yield folder / f"{day}.mat", signal


def _fault_alone(fault: str, size: float, record: Callable[..., Simulation]) -> np.ndarray:
    if fault in FAULTS:
        return record(fault, level_g=size).impacts
    sound = partial(record, "healthy", level_g=1)
    return sound(**{fault: size}).clean - sound().clean


def _table_text(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
