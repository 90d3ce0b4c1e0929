"""From unlabelled recordings to the blocks that a model reads."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import jraph
import numpy as np

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import MIN_SAMPLES, Channel, Recording
from bearing_jax.core.samples import as_one_live_signal
from bearing_jax.datasets.arrays import is_one_a_row, one_a_row, rows_of
from bearing_jax.datasets.example import sensors_of
from bearing_jax.io.inputs import as_recording
from bearing_jax.learning.classifier import Classifier
from bearing_jax.machine.machine import Machine, check_one_bearing_and_speed, machine_with
from bearing_jax.signal.quality import check_quality
from bearing_jax.signal.quality.content import check_rate
from bearing_jax.signal.quality.problem import Problem
from bearing_jax.speed.inputs import speed_of
from bearing_jax.speed.speed import OperatingPoint


class Cut(NamedTuple):
    """One recording, ready for a model's pipeline."""

    source: str
    blocks: list[np.ndarray]
    point: OperatingPoint
    problems: tuple[Problem, ...]


def is_batch(model: Classifier, given: Any) -> bool:
    """Tell the rows of an array from one recording."""
    if isinstance(given, str | os.PathLike | Recording | Mapping):
        return False
    first = given[0] if isinstance(given, list | tuple) and given else None
    axes = np.ndim(given) if first is None else 1 + np.ndim(first)
    is_column = axes == 2 and first is None and np.shape(given)[1] == 1
    return axes > (2 if model.pipeline.sensors else 1) and not is_column


def cuts_of(model: Classifier, given: Any, machine: Machine) -> list[Cut]:
    """Cut one recording, or each row of an array."""
    if is_batch(model, given):
        return _cut_rows(model, given, machine)
    return [cut_recording(model, given, machine)]


def _cut_rows(model: Classifier, data: Any, machine: Machine) -> list[Cut]:
    """Cut each row of an array. A speed for each row may stand in `machine.rpm`."""
    rows = rows_of(data)
    if machine.tach is not None:
        raise InputError("a tachometer belongs to one recording; give each row's rpm instead")
    if rows[0].shape[-1] < MIN_SAMPLES <= len(rows):
        raise InputError("each row must be one signal; transpose the array")
    machines = [machine] * len(rows)
    if is_one_a_row(machine.rpm):
        speeds = one_a_row("rpm", machine.rpm, len(rows))
        machines = [machine_with(machine, rpm=rpm) for rpm in speeds]
    return [
        cut_recording(model, row, own, f"row {index}")
        for index, (row, own) in enumerate(zip(rows, machines, strict=True))
    ]


def cut_recording(
    model: Classifier, given: Any, machine: Machine, source: str | None = None
) -> Cut:
    """Check a recording, follow its speed if the model does, and cut it into blocks."""
    check_one_bearing_and_speed(machine)
    pipeline = model.pipeline
    if not isinstance(given, str | os.PathLike | Recording | Mapping) and np.ndim(given) == 2:
        given = np.squeeze(given)
        pipeline.check_sensors(len(given) if given.ndim == 2 else 0)
        given = dict(zip(pipeline.sensors, given, strict=True)) if pipeline.sensors else given
    recording = as_recording(given, machine)
    source = source or recording.source
    with error_context(source):
        if len(recording.channels) == 1:
            pipeline.check_sensors(0)
        sensors_of(recording, pipeline.sensors)  # which checks that they belong together
        chosen = [recording.select(name) for name in pipeline.sensors]
        chosen = chosen or [recording.prefer(model.channel)]
        pipeline.check_rates({source: chosen[0].fs})
        repaired = [_without_gaps(one) for one in chosen]
        speed = speed_of(repaired[0], machine)[0] if pipeline.track_speed else None
        shaft_hz = speed.hz if speed else None
        problems = [p for one in chosen for p in check_quality(one.channel, shaft_hz).problems]
        signals = [as_one_live_signal(one.samples) for one in repaired]
        samples = np.stack(signals, axis=1) if pipeline.sensors else signals[0]
        point = OperatingPoint(fs=chosen[0].fs, speed=speed, orders=machine.orders)
        samples, point = pipeline.condition(samples, point)
        blocks = pipeline.cut(samples, point=point)
    if pipeline.fs and check_rate(pipeline.fs):  # it learnt its classes from no more bandwidth
        problems = [problem for problem in problems if problem.kind != "bandwidth"]
    if not pipeline.extractor.NEEDS_BEARING and len(samples) >= pipeline.window:
        problems = [problem for problem in problems if problem.kind != "too_short"]
    return Cut(source=source, blocks=blocks, point=point, problems=tuple(dict.fromkeys(problems)))


def graphs_of(model: Classifier, cuts: Sequence[Cut]) -> jraph.GraphsTuple:
    """Make the graphs of all these recordings' blocks, one recording after another."""
    blocks = [block for cut in cuts for block in cut.blocks]
    return model.pipeline.graphs(blocks, points=[cut.point for cut in cuts for _ in cut.blocks])


def _without_gaps(recording: Recording) -> Recording:
    """Repair the selected channel only if it has gaps: models learn from unrepaired ones."""
    finite = np.isfinite(recording.samples)
    if finite.all() and not recording.channel.losses:
        return recording
    if not finite.any():
        raise InputError("every sample is missing or infinite")
    channels: list[Channel] = list(recording.channels)
    repaired = check_quality(recording.channel).samples
    channels[recording.selected] = replace(recording.channel, samples=repaired)
    return replace(recording, channels=tuple(channels))
