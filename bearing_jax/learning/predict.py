"""Classing a new recording with a trained model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.recording import Recording
from bearing_jax.core.samples import as_one_live_signal
from bearing_jax.io.inputs import as_recording
from bearing_jax.learning.classifier import Classifier
from bearing_jax.machine.machine import Machine, check_one_bearing_and_speed, machine_with
from bearing_jax.signal.quality import check_quality
from bearing_jax.signal.quality.content import check_rate
from bearing_jax.speed.inputs import speed_of
from bearing_jax.speed.speed import OperatingPoint


class Prediction(NamedTuple):
    """A model's answer for one recording.

    Attributes:
        label: The likeliest class.
        probabilities: Each class's probability, averaged over the recording.
        unfamiliar: Whether the label should not be trusted, because the recording is so unlike
            the training data or so badly measured.
        novelty: Its distance from the training data, where 1 is the limit.
        windows: How many windows were judged, or with order features how many blocks.
        problems: What is wrong with the measurement, such as clipping or a gap that was bridged.
    """

    label: str
    probabilities: dict[str, float]
    unfamiliar: bool
    novelty: float
    windows: int
    problems: tuple[str, ...] = ()


def predict(
    model: Classifier,
    recording: str | os.PathLike | Recording | ArrayLike | Mapping[str, ArrayLike],
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
    tach: str | int | ArrayLike | None = None,
    pulses_per_turn: float | None = None,
) -> Prediction:
    """Class one recording. Only a model that tracks the speed needs to be told it.

    Args:
        model: From `train` or `load_model`.
        recording: A file's path, a `Recording`, one signal, or signals by name.
        machine: What is known of the machine. The other arguments change it.
        fs: The sample rate in Hz, in place of the file's.
        channel: The vibration channel. The default is the one that the model was trained on.
        rpm: The shaft's speed, or its speeds at even steps through the recording.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. The default is the
            bearing that the model was trained on.
        bearing: One bearing's designation, such as "6309", in place of `orders`.
        tach: A tachometer's signal, or the name or index of its channel.
        pulses_per_turn: The tachometer's pulses in one turn. The default is 1.

    Returns:
        The likeliest class, the probability of each, and whether to trust them.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model = bj.train(rig, denoiser="none", width=16, epochs=10).model
        >>> new = bj.simulate("outer", snr_db=6, seed=77)
        >>> bj.predict(model, new.signal, fs=new.fs).label
        'outer'
    """
    machine = machine_with(
        machine,
        fs=fs,
        channel=channel,
        rpm=rpm,
        orders=orders,
        bearing=bearing,
        tach=tach,
        pulses_per_turn=pulses_per_turn,
    )
    check_one_bearing_and_speed(machine)
    pipeline = model.pipeline
    recording = as_recording(recording, machine).prefer(model.channel)
    pipeline.check_rates({recording.source: recording.fs})
    with error_context(recording.source):
        measured = recording.channel
        recording = _without_gaps(recording)
        speed = speed_of(recording, machine)[0] if pipeline.track_speed else None
        problems = check_quality(measured, speed.hz if speed else None).problems
        point = OperatingPoint(fs=recording.fs, speed=speed, orders=machine.orders)
        samples, point = pipeline.condition(as_one_live_signal(recording.samples), point)
        blocks = pipeline.cut(samples, point=point)
    if pipeline.fs and check_rate(pipeline.fs):  # it learnt its classes from no more bandwidth
        problems = tuple(problem for problem in problems if problem.kind != "bandwidth")
    spoilt = any(problem.hides_faults or problem.fakes_faults for problem in problems)
    graphs = pipeline.graphs(blocks, points=[point] * len(blocks))
    by_node, _ = model.apply(graphs)
    probabilities = by_node.mean(axis=(0, 1))
    novelty = model.familiarity.novelty(pipeline.extractor.shapes(blocks, graphs))
    return Prediction(
        label=model.labels[probabilities.argmax()],
        probabilities=dict(zip(model.labels, probabilities.tolist(), strict=True)),
        unfamiliar=novelty > 1 or spoilt,
        novelty=novelty,
        windows=len(pipeline.extractor.window_lengths(blocks)),
        problems=tuple(problem.message for problem in problems),
    )


def _without_gaps(recording: Recording) -> Recording:
    """Repair the selected channel only if it has gaps: models learn from unrepaired ones."""
    finite = np.isfinite(recording.samples)
    if finite.all() and not recording.channel.losses:
        return recording
    if not finite.any():
        raise InputError("every sample is missing or infinite")
    channels = list(recording.channels)
    repaired = check_quality(recording.channel).samples
    channels[recording.selected] = replace(recording.channel, samples=repaired)
    return replace(recording, channels=tuple(channels))
