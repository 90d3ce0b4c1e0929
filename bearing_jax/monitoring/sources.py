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


def snapshots_in(file: Path, machine: Machine, resume: bool = True) -> list[Snapshot]:
    """Measure one file, or take it from the cache. A bad one gives a snapshot with an `error`."""
    work = partial(_measure_file, machine=machine)
    return _as_snapshots(attempt_once(work, _job(machine, resume), _no_outputs, file))


def read_snapshots(
    files: Sequence[Path], machine: Machine, resume: bool = True, progress: Progress = silent
) -> list[Snapshot]:
    """Do as `snapshots_in` for many files, on every core and host."""
    work = partial(_measure_file, machine=machine)
    snapshots = []
    for done, outcome in enumerate(run_job(work, files, _job(machine, resume), _no_outputs), 1):
        progress("snapshot", done, len(files))
        snapshots += _as_snapshots(outcome)
    return snapshots


def gather_snapshots(
    given: Any, machine: Machine, resume: bool, progress: Progress = silent
) -> list[Snapshot]:
    """Measure whatever `trend` takes as its first argument, in the order given."""
    if is_path(given):
        given = [given]
    if isinstance(given, Sequence) and given and all(map(is_path, given)):
        return read_snapshots(expand(map(Path, given)), machine, resume, progress)
    if isinstance(given, Recording | Mapping):
        given = [given]
    axes = len(getattr(given, "shape", (0, 0)))
    if not isinstance(given, Iterable) or axes not in (2, 3):
        raise InputError(
            "give a folder, a list of recordings, or an array of shape (snapshot, channel, sample)"
        )
    if snapshots := list(_measure_each(given, machine, resume, progress)):
        return snapshots
    raise InputError("there are no snapshots")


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


def _job(machine: Machine, resume: bool) -> str | None:
    return f"trend {machine!r}" if resume else None


def _no_outputs(_result: object) -> tuple[str, ...]:
    return ()


def _measure_file(file: Path, machine: Machine) -> str:
    """Return its snapshots as one text, which the cache gives back fastest."""
    recordings = recordings_of(file, machine)
    names = [f"{file.name} #{number}" for number in range(1, len(recordings) + 1)]
    if len(recordings) == 1:
        names = [file.name]
    snapshots = map(partial(_measure_or_fail, machine=machine), recordings, names)
    return json.dumps([one.as_fields() for one in snapshots], default=np.generic.item)


def _measure_or_fail(recording: Recording, name: str, machine: Machine) -> Snapshot:
    try:
        return measure_snapshot(recording, machine, name)
    except BearingError as error:
        return _failed(name, None, str(error))._replace(time=recording.timestamp)


def _as_snapshots(outcome: Outcome) -> list[Snapshot]:
    file = Path(outcome.file)
    if outcome.error:
        return [_failed(file.name, file, outcome.error.removeprefix(f"{outcome.file}: "))]
    return [Snapshot.from_fields(fields, file) for fields in json.loads(outcome.result)]


def _failed(name: str, file: Path | None, error: str) -> Snapshot:
    return Snapshot(name=name, file=file, time=None, indicators={}, error=error)


def _measure_each(
    items: Iterable[Any], machine: Machine, resume: bool, progress: Progress
) -> Iterator[Snapshot]:
    def measure(numbered: tuple[int, Any]) -> list[Snapshot]:
        index, item = numbered
        if is_path(item):
            return snapshots_in(Path(item), machine, resume)
        file = Path(item.source) if isinstance(item, Recording) else None
        file = file if file and file.is_file() else None
        name = file.name if file else f"snapshot {index}"
        try:
            recording = as_recording(_by_sensor(item), machine)
        except BearingError as error:
            return [_failed(name, None, str(error))]
        snapshot = _measure_or_fail(recording, name, machine)
        return [snapshot._replace(file=file, time=snapshot.time if file else recording.timestamp)]

    total = len(items) if hasattr(items, "__len__") else 0  # type: ignore[arg-type]
    numbered = enumerate(items)
    count = 1  # the first goes alone, so that one thread compiles
    while batch := list(islice(numbered, count)):
        for (index, _), snapshots in zip(batch, in_threads(measure, batch), strict=True):
            progress("snapshot", index + 1, max(total, index + 1))
            yield from snapshots
        count = AT_ONCE


def _by_sensor(item: Any) -> Any:
    if isinstance(item, Recording | Mapping) or np.ndim(item) != 2:
        return item
    rows, samples = np.shape(item)
    if rows > samples:
        raise InputError(f"a snapshot's shape must be (channel, sample), got ({rows}, {samples})")
    return {f"channel {index}": row for index, row in enumerate(np.asanyarray(item))}
