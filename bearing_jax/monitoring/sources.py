"""Snapshots from files, recordings or an array. Only their indicators stay in memory."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import BearingError, InputError
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.recording import Recording
from bearing_jax.io.batch import run_job
from bearing_jax.io.dates import as_written, settle_dates
from bearing_jax.io.folders import expand
from bearing_jax.io.inputs import as_recording, recordings_of
from bearing_jax.machine.machine import Machine
from bearing_jax.monitoring.snapshots import Moment, Snapshot, measure_snapshot
from bearing_jax.runtime.outcomes import Outcome, attempt_once
from bearing_jax.runtime.threads import in_threads

AT_ONCE = 16  # snapshots that are taken from a generator, and held, at a time

Measured = Iterator[tuple[int, list[Snapshot]]]  # each item's position, and what it holds


def snapshots_in(file: Path, machine: Machine, resume: bool = True) -> list[Snapshot]:
    """Measure one file, or take it from the cache. A bad one gives a snapshot with an `error`."""
    work = partial(_measure_file, machine=machine)
    return _as_snapshots(attempt_once(work, _job(machine, resume), _no_outputs, file))


def read_snapshots(
    files: Sequence[Path], machine: Machine, resume: bool = True, progress: Progress = silent
) -> list[Snapshot]:
    """Do as `snapshots_in` for many files, on every core and host."""
    return Source(files, machine, resume, progress).measure()


class Source:
    """Whatever `trend` takes as its first argument.

    Attributes:
        items: The files' paths, the recordings or the signals.
        count: Their number, or 0 if they come from a generator and can be taken only once.
    """

    def __init__(
        self, given: Any, machine: Machine, resume: bool, progress: Progress = silent
    ) -> None:
        if is_path(given) or isinstance(given, Recording | Mapping):
            given = [given]
        if not isinstance(given, Iterable) or len(getattr(given, "shape", (0, 0))) not in (2, 3):
            raise InputError(
                "give a folder, a list of recordings, or an array of shape "
                "(snapshot, channel, sample)"
            )
        self._are_files = isinstance(given, Sequence) and all(map(is_path, given))
        self.items: Any = expand(map(Path, given)) if self._are_files else given
        if hasattr(given, "to_numpy"):  # a table's own iteration is over its columns' names
            self.items = given.to_numpy()
        self.count = len(self.items) if hasattr(self.items, "__getitem__") else 0
        self._machine, self._resume, self._progress = machine, resume, progress

    def measure(self, levels_only: bool = False) -> list[Snapshot]:
        """Measure every item, in the order given."""
        snapshots = list(self._measured(enumerate(self.items), self.count, "snapshot", levels_only))
        if not snapshots:
            raise InputError("there are no snapshots")
        return snapshots

    def diagnose(self, screened: Sequence[Snapshot]) -> list[Snapshot]:
        """Measure some snapshots again, in full. They keep their names and times."""
        if not self.count:  # a generator's are all measured in full at once
            return list(screened)
        positions = sorted({one.position for one in screened})
        numbered = ((position, self.items[position]) for position in positions)
        found = self._measured(numbered, len(positions), "diagnosis", levels_only=False)
        by_place = {(one.position, one.name): one for one in found}
        again = (by_place.get((one.position, Path(one.name).name), one) for one in screened)
        return [
            full._replace(name=one.name, time=one.time)
            for full, one in zip(again, screened, strict=True)
        ]

    def alongside(self, given: Any) -> "Source":
        """Take other snapshots of the same machine."""
        return Source(given, self._machine, self._resume)

    def _measured(
        self, numbered: Iterable[tuple[int, Any]], total: int, stage: str, levels_only: bool
    ) -> Iterator[Snapshot]:
        each = self._read_files if self._are_files else self._take_signals
        for done, (position, snapshots) in enumerate(each(iter(numbered), levels_only), start=1):
            self._progress(stage, done, max(total, done))
            yield from (one._replace(position=position) for one in snapshots)

    def _read_files(self, numbered: Iterator[tuple[int, Path]], levels_only: bool) -> Measured:
        files = dict(numbered)
        work = partial(_measure_file, machine=self._machine, levels_only=levels_only)
        job = _job(self._machine, self._resume, levels_only)
        outcomes = run_job(work, list(files.values()), job, _no_outputs)
        return zip(files, map(_as_snapshots, outcomes), strict=True)

    def _take_signals(self, numbered: Iterator[tuple[int, Any]], levels_only: bool) -> Measured:
        def measure(entry: tuple[int, Any]) -> tuple[int, list[Snapshot]]:
            position, item = entry
            if is_path(item):
                return position, snapshots_in(Path(item), self._machine, self._resume)
            return position, [_measure_signal(item, position, self._machine, levels_only)]

        yield from map(measure, islice(numbered, 1))  # alone, so that one thread compiles
        while batch := list(islice(numbered, AT_ONCE)):
            yield from in_threads(measure, batch)


def is_path(given: object) -> bool:
    """Whether it names a file or a folder."""
    return isinstance(given, str | os.PathLike)


def check_times(times: Any, count: int) -> None:
    """Refuse `times` unless it holds one for each snapshot."""
    if np.shape(times) != (count,):
        raise InputError(f"times must hold one time for each of the {count} snapshots")


def with_times(snapshots: Sequence[Snapshot], times: Any, date_order: str | None) -> list[Snapshot]:
    """Give snapshots a user's `times`: seconds, time spans, dates or datetimes."""
    check_times(times, len(snapshots))
    moments = _as_moments(np.asarray(times), date_order)
    return [one._replace(time=time) for one, time in zip(snapshots, moments, strict=True)]


def _as_moments(values: np.ndarray, date_order: str | None) -> list[Moment]:
    if values.dtype.kind == "m" or hasattr(values[0], "total_seconds"):
        values = values.astype("timedelta64[us]") / np.timedelta64(1, "s")
    if not all(isinstance(value, Real) for value in values):
        return list(settle_dates([as_written(value) for value in values], date_order)[0])
    if not np.isfinite(values.astype(float)).all():
        raise InputError("times must be finite")
    return [float(value) for value in values]


def _job(machine: Machine, resume: bool, levels_only: bool = False) -> str | None:
    return f"{'levels' if levels_only else 'trend'} {machine!r}" if resume else None


def _no_outputs(_result: object) -> tuple[str, ...]:
    return ()


def _measure_file(file: Path, machine: Machine, levels_only: bool = False) -> str:
    """Return its snapshots as one text, which the cache gives back fastest."""
    recordings = recordings_of(file, machine)
    names = [f"{file.name} #{number}" for number in range(1, len(recordings) + 1)]
    if len(recordings) == 1:
        names = [file.name]
    snapshots = map(
        partial(_measure_or_fail, machine=machine, levels_only=levels_only), recordings, names
    )
    return json.dumps([one.as_fields() for one in snapshots], default=np.generic.item)


def _measure_or_fail(
    recording: Recording, name: str, machine: Machine, levels_only: bool
) -> Snapshot:
    try:
        return measure_snapshot(recording, machine, name, levels_only)
    except BearingError as error:
        return _failed(name, None, str(error))._replace(time=recording.timestamp)


def _as_snapshots(outcome: Outcome) -> list[Snapshot]:
    file = Path(outcome.file)
    if outcome.error:
        return [_failed(file.name, file, outcome.error.removeprefix(f"{outcome.file}: "))]
    return [Snapshot.from_fields(fields, file) for fields in json.loads(outcome.result)]


def _failed(name: str, file: Path | None, error: str) -> Snapshot:
    return Snapshot(name=name, file=file, time=None, indicators={}, error=error)


def _measure_signal(item: Any, position: int, machine: Machine, levels_only: bool) -> Snapshot:
    file = Path(item.source) if isinstance(item, Recording) else None
    file = file if file and file.is_file() else None
    name = file.name if file else f"snapshot {position}"
    try:
        recording = as_recording(_by_sensor(item), machine)
    except BearingError as error:
        return _failed(name, file, str(error))
    snapshot = _measure_or_fail(recording, name, machine, levels_only)
    return snapshot._replace(file=file, time=snapshot.time if file else recording.timestamp)


def _by_sensor(item: Any) -> Any:
    if isinstance(item, Recording | Mapping) or np.ndim(item) != 2:
        return item
    rows, samples = np.shape(item)
    if rows > samples:
        raise InputError(f"a snapshot's shape must be (channel, sample), got ({rows}, {samples})")
    return {f"channel {index}": row for index, row in enumerate(np.asanyarray(item))}
