"""A simulated test rig: one machine, several bearings for each fault, or one over time."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import scipy.io

from bearing_jax.core.errors import FileError
from bearing_jax.core.validation import check_count, check_positive
from bearing_jax.datasets.example import Example
from bearing_jax.datasets.simulation.simulator import (
    DEFAULT_FS,
    DEFAULT_ORDERS,
    DEFAULT_RPM,
    DEFAULT_SECONDS,
    DEFAULT_SLIP,
    FAULTS,
    draw_seed,
    faults_in,
    simulate,
)
from bearing_jax.io.formats import READERS
from bearing_jax.io.outputs import is_ours, note_written
from bearing_jax.io.writing import write_signal
from bearing_jax.machine.bearings import Orders
from bearing_jax.runtime.writes import atomically, write_text

SPEED_SPREAD = 0.015
MAX_RIG_SAMPLES = 500_000_000  # over all its recordings, which are in memory together
FIRST_DAY = date(2026, 1, 1)  # of a history
FINAL_FAULT_SIZE = 3  # on a history's last day, over the amplitude that `simulate` gives a fault
FAN_END_ATTENUATION = 3
KIND = "simulated data set"  # see `check_outputs`


def simulate_rig(
    faults: Sequence[str] = FAULTS,
    *,
    bearings: int = 8,
    seconds: float = DEFAULT_SECONDS,
    fs: float = DEFAULT_FS,
    rpm: float = DEFAULT_RPM,
    orders: Sequence[float] = DEFAULT_ORDERS,
    snr_db: float = 0.0,
    slip: float = DEFAULT_SLIP,
    seed: int = 0,
    machine: int = 0,
) -> list[Example]:
    """Simulate a labelled data set: one machine, with several bearings for each fault.

    Args:
        faults: The labels. Each is a bearing's state, such as "healthy" or "outer+ball".
        bearings: How many bearings have each label. Each is recorded once.
        seconds: Each recording's length.
        fs: The sample rate in Hz.
        rpm: The shaft's nominal speed. Each recording's own is within 1.5 % of it.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. The default is a 6205's.
        snr_db: One fault's power over the random noise's.
        slip: The relative standard deviation of the time between impacts.
        seed: Draws the bearings, the speeds and the noise.
        machine: Draws the machine: its resonances and its own tones.

    Returns:
        One example for each bearing, label by label, for `train`, `evaluate` or `write_rig`.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=2, seconds=0.5)
        >>> [example.source for example in rig]
        ['healthy_1', 'healthy_2', 'outer_1', 'outer_2']
    """
    check_positive("rpm", rpm)
    check_count("bearings", bearings, 1, 10_000)
    check_count("seed", seed, 0)
    record = partial(
        simulate, seconds=seconds, fs=fs, orders=orders, snr_db=snr_db, slip=slip, machine=machine
    )
    labels = dict.fromkeys(faults)
    for fault in labels:
        faults_in(fault, others=())
    rng = np.random.default_rng([2, seed])
    examples = []
    for fault in labels:
        for number in range(1, bearings + 1):
            speed = round(rpm * (1 + rng.uniform(-SPEED_SPREAD, SPEED_SPREAD)), 1)
            made = record(fault, rpm=speed, seed=draw_seed(rng))
            total = len(made.signal) * bearings * len(labels)
            check_count("the samples in a rig", total, 1, MAX_RIG_SAMPLES)
            name = f"{fault}_{number}"
            example = Example(
                samples=made.signal,
                label=fault,
                fs=made.fs,
                bearing_id=f"{name}_seed{seed}",
                rpm=speed,
                source=name,
            )
            examples.append(example)
    return examples


def write_rig(
    folder: str | os.PathLike, examples: Sequence[Example], *, replaceable: bool = False
) -> Path:
    """Write labelled recordings as a data set: one MAT file each, and a manifest.

    Args:
        folder: Where to. Nothing there is replaced but an earlier, replaceable data set.
        examples: From `simulate_rig` or `load_dataset`, or your own arrays. Each file is named
            after its example's `source`, with a number where two would share a name.
        replaceable: Whether the data can be made again, so that a later set may take its place.

    Returns:
        The manifest's path, which `load_dataset` and `train` take.

    Raises:
        FileError: A file that may not be replaced is in the way.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=1, seconds=0.5)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     print(bj.write_rig(folder, rig).read_text().splitlines()[0])
        file,label,bearing_id,fs,rpm
    """
    manifest = Path(folder) / "manifest.csv"
    paths = [manifest.with_name(name) for name in _file_names(examples)]
    check_room(Path(folder), [manifest, *paths])
    for example, path in zip(examples, paths, strict=True):
        write_signal(path, example.samples, fs=example.fs, rpm=example.rpm)
        if replaceable:
            note_written(path, KIND)
    write_text(manifest, _manifest_text(examples, paths))
    if replaceable:
        note_written(manifest, KIND)
    return manifest


def _file_names(examples: Sequence[Example]) -> list[str]:
    names: dict[str, str] = {}  # by lower case, as some file systems ignore case
    last_number: Counter[str] = Counter()
    for example in examples:
        source = Path(example.source)
        stem = source.stem if source.suffix.lower() in READERS else source.name
        stem = stem.strip(". ") or "recording"
        name = f"{stem}.mat"
        while name.lower() in names:
            last_number[stem] += 1
            name = f"{stem}-{last_number[stem] + 1}.mat"
        names[name.lower()] = name
    return list(names.values())


def _manifest_text(examples: Sequence[Example], paths: Sequence[Path]) -> str:
    rows = []
    for example, path in zip(examples, paths, strict=True):
        row = {
            "file": path.name,
            "label": example.label,
            "bearing_id": example.bearing_id,
            "fs": _number(example.fs),
            "rpm": _number(example.rpm),
        }
        # Channels of one recording must stay on one side of a split.
        if together := example.session or example.origin:
            row["recording_id"] = together
        if example.orders:
            row.update(zip(Orders._fields, map(_number, example.orders), strict=True))
        rows.append(row)
    text = io.StringIO()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _number(value: float | None) -> str | None:
    if value is None:
        return None
    # Exactly three decimals would read as thousands.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{value:.15g}")


def write_history(
    folder: str | os.PathLike,
    fault: str = "outer",
    *,
    days: int = 30,
    seconds: float = DEFAULT_SECONDS,
    fs: float = DEFAULT_FS,
    rpm: float | Sequence[float] = DEFAULT_RPM,
    orders: Sequence[float] = DEFAULT_ORDERS,
    snr_db: float = 0.0,
    slip: float = DEFAULT_SLIP,
    seed: int = 0,
    machine: int = 0,
) -> list[Path]:
    """Simulate a machine's history for `trend`: one MAT file a day, from two sensors.

    Half way through, a fault starts to grow at the drive end. The fan end gets a third of its
    amplitude.

    Args:
        folder: Where to. Nothing there is replaced but an earlier simulation.
        fault: The fault that grows, as in `simulate`.
        days: How many snapshots to write. They are named by date, from 1 January 2026.
        seconds: Each snapshot's length.
        fs: The sample rate in Hz.
        rpm: The shaft speed, or speeds at even steps through each snapshot.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. The default is a 6205's.
        snr_db: The fault's power over the random noise's, at a third of its final amplitude.
        slip: The relative standard deviation of the time between impacts.
        seed: Draws the impacts and the noise.
        machine: Draws the machine: its resonances and its own tones.

    Returns:
        The files, oldest first. Each holds `drive_end`, `fan_end`, `fs` and `rpm`.

    Raises:
        FileError: A file that may not be replaced is in the way.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     [path.name for path in bj.write_history(folder, days=2, seconds=0.5)]
        ['2026-01-01_12-00-00.mat', '2026-01-02_12-00-00.mat']
    """
    faults_in(fault, others=())
    check_count("days", days, 1, 100_000)
    check_count("seed", seed, 0)
    paths = [Path(folder, f"{FIRST_DAY + timedelta(day)}_12-00-00.mat") for day in range(days)]
    check_room(Path(folder), paths)
    record = partial(
        simulate,
        seconds=seconds,
        fs=fs,
        rpm=rpm,
        orders=orders,
        snr_db=snr_db,
        slip=slip,
        machine=machine,
    )
    rng = np.random.default_rng([4, seed])
    for day, path in enumerate(paths):
        faulty = record(fault, seed=draw_seed(rng))
        sound = record("healthy", seed=draw_seed(rng))
        growth = max(2 * (day + 1) / days - 1, 0)  # 0 until half way, and 1 on the last day
        size = FINAL_FAULT_SIZE * growth
        variables = {
            "drive_end": faulty.signal + (size - 1) * faulty.impacts,  # it holds them once already
            "fan_end": sound.signal + size / FAN_END_ATTENUATION * faulty.impacts,
            "fs": faulty.fs,
            "rpm": faulty.rpm,
        }
        with atomically(path) as file:
            scipy.io.savemat(file, variables, oned_as="column")
        note_written(path, KIND)
    return paths


def check_room(folder: Path, paths: Sequence[Path]) -> None:
    """Refuse to replace what may be somebody's measurements, since the names are common ones."""
    present = [path for path in paths if os.path.lexists(path)]
    for path in present:
        if not is_ours(path, KIND):
            raise FileError(f"will not replace {path}; choose an empty folder")
    # What is left of a longer history would pass for the end of this one.
    others = set(folder.iterdir()).difference(paths) if present else set()
    if leftovers := sorted(path.name for path in others if is_ours(path, KIND)):
        raise FileError(
            f"will not replace only part of the simulation in {folder}, leaving {leftovers[0]}; "
            "choose an empty folder"
        )
