"""From whatever names a data set to its examples."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import ArrayLike

from bearing_jax.core.errors import BearingError, FileError, InputError, error_context
from bearing_jax.core.recording import Recording
from bearing_jax.core.samples import as_one_live_signal
from bearing_jax.core.validation import check_positive
from bearing_jax.datasets.arrays import examples_from_rows, is_one_a_row
from bearing_jax.datasets.example import Example, from_recording
from bearing_jax.datasets.manifest import Row, read_manifest
from bearing_jax.datasets.simulation.rig import simulate_rig
from bearing_jax.io.folders import list_folder, name_left_out, recordings_in
from bearing_jax.io.formats import READERS
from bearing_jax.io.formats.cwru import catalogue
from bearing_jax.io.outputs import real_path
from bearing_jax.io.reading import file_and_number, read
from bearing_jax.machine.catalogue import Catalogue
from bearing_jax.machine.machine import Machine, check_one_bearing_and_speed, machine_with
from bearing_jax.signal.quality import with_losses_filled

log = logging.getLogger(__name__)

Data = str | os.PathLike | Sequence[Example] | ArrayLike | None
Loader = Callable[[], Example]  # put off, so that one file's problem does not hide the next's

# Healthy, then inner, ball and outer faults of three sizes, all at the drive end and 0 hp.
CWRU_TEN = (97, 105, 118, 130, 169, 185, 197, 209, 222, 234)
TABLES = ("text", "workbook")  # the formats that a manifest may be in
MANIFEST_NAMES = ("manifest.csv", "manifest.xlsx")
PROBLEMS_SHOWN = 20
CHANNELS_SHOWN = 5
PART_NAME = re.compile(r"(?i)train(ing)?|test(ing)?|val(id(ation)?)?")


def data_folder() -> Path:
    """Return the folder where public data sets are kept, one subfolder each."""
    return Path(os.environ.get("BEARING_JAX_DATA") or platformdirs.user_data_dir("bearing-jax"))


def load_dataset(
    data: Data,
    *,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    sensors: Sequence[str] | None = None,
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    usual_channel: str | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
) -> list[Example]:
    """Read and check labelled recordings. All problems are reported together.

    Args:
        data: A manifest, a folder that holds `manifest.csv`, a folder with one subfolder a class,
            a folder of CWRU files, "cwru" for its ten classes at 0 hp, `Example`s, an array with
            `labels`, or None for the simulated rig. An array is (rows, samples) or (rows, sensors,
            samples), or a list of signals of any lengths.
        labels: Each row's class, as text or a number.
        groups: Each row's bearing, or whatever else must stay on one side of a split.
        sensors: Several channels' names, to read each file's as one example.
        machine: What is known of the machine. It overrides a file, and a manifest's cell
            overrides it. Its `rpm` must be one number, and its `tach` a channel's name or index.
            `fs`, `channel`, `rpm` and `orders` change it.
        fs: The files' sample rate in Hz.
        channel: The vibration channel: a name, part of one, or an index from 0.
        usual_channel: The channel to use in files of several, where none is asked for.
        rpm: The shaft's speed, or for an array each row's.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed.

    Returns:
        One example for each recording, without exact copies.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=2, seconds=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     for number, made in enumerate(rig):
        ...         bj.write_signal(f"{folder}/{made.label}/{number}.mat", made.samples, fs=made.fs)
        ...     examples = bj.load_dataset(folder, machine=bj.Machine(rpm=1800, bearing="6205"))
        >>> [example.label for example in examples]
        ['healthy', 'healthy', 'outer', 'outer']
    """
    by_row = rpm if labels is not None and is_one_a_row(rpm) else None
    rpm = rpm if by_row is None else None
    machine = machine_with(machine, fs=fs, channel=channel, rpm=rpm, orders=orders)
    _check_suits_data_set(machine)
    if labels is not None:
        data = examples_from_rows(data, labels, groups=groups, rpm=by_row)
    elif groups is not None:
        raise InputError("`groups` go with an array and its `labels`")
    if data is None:
        log.info("No data given: using the simulated rig.")
        data = simulate_rig()
    if isinstance(data, str | os.PathLike):
        reader = _Reader(machine, usual_channel, _sensor_names(sensors))
        examples = _load_all(_loaders(data, reader))
        reader.log_channels()
    else:
        examples = _load_all([partial(_completed, one, machine) for one in _as_examples(data)])
    _check_spellings(examples)
    _check_sensors(examples, sensors)
    return _without_copies(examples)


def load_cwru(
    records: Iterable[int] = CWRU_TEN, *, channel: str | int | None = None
) -> list[Example]:
    """Load records of the Case Western Reserve University data set, which `fetch_cwru` downloads.

    Args:
        records: The records' numbers. The default is the usual ten classes at 0 hp.
        channel: The sensor, such as "DE" or "FE". The default is the one at the faulty bearing.

    Returns:
        One example for each record, labelled from the catalogue.
    """

    def load(path: Path) -> Example:
        return _cwru_example(read(path, channel=channel), Machine())

    return _load_all([partial(load, path) for path in _cwru_paths(records)])


def manifest_of(path: Path) -> Path:
    """Return a folder's manifest, in any letter case, or failing that `path` itself."""
    inside = path.iterdir() if path.is_dir() else ()
    return min((file for file in inside if file.name.lower() in MANIFEST_NAMES), default=path)


def _as_examples(data: object) -> list[Example]:
    examples: list = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(example, Example) for example in examples):
        raise InputError(
            "data must be a path, a list of bearing_jax.Example, or an array with `labels=`"
        )
    return examples


def _sensor_names(sensors: Sequence[str] | None) -> list[str]:
    if sensors is not None and (isinstance(sensors, str) or len(sensors) == 1):
        raise InputError("`sensors` is a list of two channels or more; name one with `channel`")
    return [str(name) for name in sensors or ()]


def _check_sensors(examples: list[Example], wanted: Sequence[str] | None) -> None:
    count = len(wanted or examples[0].sensors)
    for example in examples:
        if len(example.sensors) != count:
            raise InputError(
                f"{example.source} has {len(example.sensors) or 1} sensor(s), "
                f"where {count or 1} are needed"
            )


def _check_suits_data_set(machine: Machine) -> None:
    """Refuse what can describe only one recording."""
    check_one_bearing_and_speed(machine)
    if np.ndim(machine.rpm):
        raise InputError(
            "a speed profile belongs to one recording; for a data set give one rpm, or each "
            "file's in the manifest"
        )
    if machine.tach is not None and not isinstance(machine.tach, str | int):
        raise InputError(
            "a tachometer's signal belongs to one recording; for a data set give the name or "
            "index of its channel"
        )


class _Reader:
    """Reads a data set's files as examples, and counts which channels it used."""

    def __init__(self, machine: Machine, usual_channel: str | None, sensors: list[str]) -> None:
        self.machine = machine
        self.sensors = sensors
        self.catalogue = Catalogue(machine.catalogue) if machine.catalogue else None
        self.usual_channel = usual_channel
        self.channels_used: Counter[str] = Counter()

    def from_row(self, manifest: Path, row: Row) -> Example:
        with error_context(f"{manifest.name} line {row.line}"):
            file, label = row.text("file"), row.text("label")
            machine = machine_with(
                self.machine,
                fs=row.rate(),
                channel=row.cells.get("channel"),
                rpm=row.number("rpm") or None,
                pulses_per_turn=row.number("pulses_per_turn") or None,
                orders=row.orders(self.catalogue),
            )
            recording = self._read(_file_at(manifest.parent, file), machine)
            example = _labelled(
                recording, label, row.cells.get("bearing_id"), machine, self.sensors
            )
            example = replace(example, rig=row.cells.get("rig") or row.cells.get("dataset"))
            if together := row.cells.get("recording_id"):
                return replace(example, session=f"{row.cells.get('dataset', '')}/{together}")
            return example

    def from_class_folder(self, file: Path, label: str) -> Example:
        recording = self._read(file, self.machine)
        number = recording.cwru_record
        record = None if number is None else catalogue().get(number)
        bearing_id = record.bearing_id if record else None
        return _labelled(recording, label, bearing_id, self.machine, self.sensors)

    def from_cwru(self, file: Path) -> Example:
        return _cwru_example(self._read(file, self.machine), self.machine, self.sensors)

    def log_channels(self) -> None:
        if used := self.channels_used.most_common(CHANNELS_SHOWN):
            listing = ", ".join(f"{name} in {count}" for name, count in used)
            log.info("Of the files with several channels, using %s.", listing)

    def _read(self, path: Path, machine: Machine) -> Recording:
        recording = read(path, fs=machine.fs, channel=machine.channel, reading=machine.reading)
        recording = recording.prefer(self.usual_channel)
        if len(recording.channels) > 1 and not self.sensors:
            name = re.sub(r"^X\d+_", "", recording.channel.name)  # CWRU numbers each
            self.channels_used[name] += 1
        for notice in recording.notices:
            log.warning("%s: %s.", path, notice)
        return recording


def _loaders(data: str | os.PathLike, reader: _Reader) -> list[Loader]:
    path = Path(data)
    if data == "cwru" and not path.exists():
        return [partial(reader.from_cwru, file) for file in _cwru_paths(CWRU_TEN)]
    if not path.exists():
        raise FileError(f"{path}: no such file or folder")
    if path.is_file() and READERS.get(path.suffix.lower(), ("text",))[0] not in TABLES:
        raise InputError(f"{path} is one recording; give a manifest or a folder of labelled ones")
    manifest = manifest_of(path)
    if not manifest.is_file():
        return _folder_loaders(path, reader)
    reading = reader.machine.reading
    rows = read_manifest(manifest, reading.encoding if reading else None)
    if path.is_dir():
        _name_unlisted(path, rows)
    return [partial(reader.from_row, manifest, row) for row in rows]


def _folder_loaders(path: Path, reader: _Reader) -> list[Loader]:
    """For a folder without a manifest, which holds one subfolder a class or else CWRU files."""
    loose, classes, left_out = list_folder(path)
    if parts := sorted(folder.name for folder in classes if PART_NAME.fullmatch(folder.name)):
        raise InputError(
            f"{path}: `{parts[0]}` is not a class. Train on the training folder, and give the "
            "test folder to `evaluate`"
        )
    by_class: list[Loader] = []
    for folder in classes:
        files = recordings_in(folder, deep=True)
        by_class += [partial(reader.from_class_folder, file, folder.name) for file in files]
        if not files:
            left_out["a folder without recordings"].append(folder)
    for reason, paths in left_out.items():
        name_left_out(path, paths, reason)
    if by_class and loose:
        raise InputError(f"{path} has both class folders and loose recordings, as {loose[0].name}")
    return by_class or [partial(reader.from_cwru, file) for file in loose]


def _cwru_paths(records: Iterable[int]) -> list[Path]:
    folder = data_folder() / "cwru"
    paths = [folder / f"{record}.mat" for record in records]
    if missing := [path.name for path in paths if not path.is_file()]:
        raise FileError(
            f"{folder} lacks {', '.join(missing)}. Run `bearing-jax data fetch "
            "cwru`, or set BEARING_JAX_DATA to the folder that holds cwru/"
        )
    return paths


def _name_unlisted(folder: Path, rows: Sequence[Row]) -> None:
    named = (_file_at(folder, row.cells.get("file", "")) for row in rows)
    listed = {real_path(file_and_number(path)[0]) for path in named}
    present = list_folder(folder, deep=True).recordings
    unlisted = [file for file in present if real_path(file) not in listed]
    name_left_out(folder, unlisted, "not in the manifest")


def _file_at(folder: Path, cell: str) -> Path:
    """An accent may be a sign of its own in the file's name, as macOS writes it."""
    name = cell.replace("\\", "/")
    paths = [folder / unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
    return next(filter(os.path.lexists, paths), paths[0])


def _cwru_example(recording: Recording, machine: Machine, sensors: Sequence[str] = ()) -> Example:
    if recording.cwru_record is None:
        raise InputError(
            f"{recording.source}: no label; list it in a manifest, or put it in a class's folder"
        )
    record = catalogue()[recording.cwru_record]
    return _labelled(recording, record.label, record.bearing_id, machine, sensors)


def _labelled(
    recording: Recording,
    label: str,
    bearing_id: str | None,
    machine: Machine,
    sensors: Sequence[str],
) -> Example:
    with error_context(recording.source):
        filled = with_losses_filled(recording)
        return _checked(from_recording(filled, label, bearing_id, machine, sensors))


def _completed(example: Example, machine: Machine) -> Example:
    """An example from the caller, with the machine's facts where it states none."""
    with error_context(example.source):
        if machine.tach is not None and example.speed is None:
            raise InputError(f"an Example is one signal, so it has no channel {machine.tach!r}")
        fs = machine.fs if example.fs is None else example.fs
        rpm, orders = example.rpm or machine.rpm, example.orders or machine.orders
        return _checked(replace(example, fs=fs, rpm=rpm, orders=orders))


def _checked(example: Example) -> Example:
    samples = as_one_live_signal(example.samples)
    if example.fs is not None:
        check_positive("fs", example.fs)
    sensors = {name: as_one_live_signal(values) for name, values in example.sensors.items()}
    if any(len(values) != len(samples) for values in sensors.values()):
        raise InputError("its sensors differ in length")
    return replace(example, samples=samples, sensors=sensors)


def _load_all(loaders: Sequence[Loader]) -> list[Example]:
    examples, problems = [], []
    for loader in loaders:
        try:
            examples.append(loader())
        except BearingError as error:
            problems.append(str(error))
    if len(problems) > PROBLEMS_SHOWN:
        problems[PROBLEMS_SHOWN:] = [f"and {len(problems) - PROBLEMS_SHOWN} more"]
    if problems or not examples:
        raise InputError("\n".join(problems) or "the data set holds no recordings")
    return examples


def _check_spellings(examples: list[Example]) -> None:
    """A slip of the keyboard must not become a class of its own."""
    spellings: dict[str, object] = {}
    for example in examples:
        plain = unicodedata.normalize("NFKC", str(example.label)).casefold().rstrip(". ")
        if (first := spellings.setdefault(plain, example.label)) != example.label:
            raise InputError(
                f"{example.source}: the label {example.label!r} is nearly {first!r}; "
                "spell them alike, or tell them apart by more than letter case"
            )


def _without_copies(examples: list[Example]) -> list[Example]:
    """A copy could land on the other side of a split from its original."""
    originals: dict[str, Example] = {}
    for example in examples:
        first = originals.setdefault(example.digest, example)
        if first is example:
            continue
        if (first.label, first.bearing_id) != (example.label, example.bearing_id):
            raise InputError(
                f"{example.source} has the samples of {first.source} but another label or bearing"
            )
        log.warning("Leaving out %s: it repeats %s.", example.source, first.source)
    return list(originals.values())
