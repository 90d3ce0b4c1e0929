"""Classing new recordings with a trained model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.recording import Recording
from bearing_jax.learning.answers import Prediction, PredictionBatch
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.features.comb_columns import signs_of
from bearing_jax.learning.graphs import nodes_by_graph
from bearing_jax.learning.inputs import Cut, cuts_of, graphs_of, is_batch
from bearing_jax.learning.trust import LEAST_PROBABILITY, doubts_from_signs, is_white_noise
from bearing_jax.machine.machine import Machine, machine_with

RECORDINGS_AT_ONCE = 1024  # which bounds the memory that their graphs take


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
) -> Any:
    """Class a recording, or each row of an array. Only some models need to be told the speed.

    Args:
        model: From `train` or `load_model`.
        recording: A file's path, a `Recording`, one signal, signals by name, or an array of
            (rows, samples). For a model of several sensors, (sensors, samples) is one recording,
            and rows are (rows, sensors, samples).
        machine: What is known of the machine. The other arguments change it.
        fs: The sample rate in Hz, in place of the file's.
        channel: The vibration channel. The default is the one that the model was trained on.
        rpm: The shaft's speed, or its speeds at even steps through the recording. For rows,
            one speed or one for each.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed. The default is the
            bearing that the model was trained on.
        bearing: One bearing's designation, such as "6309", in place of `orders`.
        tach: A tachometer's signal, or the name or index of its channel.
        pulses_per_turn: The tachometer's pulses in one turn. The default is 1.

    Returns:
        A `Prediction`: the likeliest class, the probability of each, and whether to trust them.
        For rows, a `PredictionBatch`.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model = bj.train(rig, denoiser="none", width=16, epochs=10).model
        >>> new = bj.simulate("outer", snr_db=6, seed=77)
        >>> bj.predict(model, new.signal, fs=new.fs).label
        'outer'
        >>> bj.predict(model, new.signal.reshape(2, -1), fs=new.fs).label.tolist()
        ['outer', 'outer']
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
    predictions = PredictionBatch(_judge(model, cuts_of(model, recording, machine)))
    return predictions if is_batch(model, recording) else predictions[0]


def _judge(model: Classifier, cuts: Sequence[Cut]) -> Iterator[Prediction]:
    """Give the answer for each recording, running many through the network at once."""
    for first in range(0, len(cuts), RECORDINGS_AT_ONCE):
        some = cuts[first : first + RECORDINGS_AT_ONCE]
        graphs = graphs_of(model, some)
        by_node, _ = model.apply(graphs)
        shapes = model.pipeline.extractor.shapes([b for cut in some for b in cut.blocks], graphs)
        ends = np.cumsum([len(cut.blocks) for cut in some])[:-1]
        by_block = by_node.mean(axis=1), shapes, np.asarray(nodes_by_graph(graphs))
        for cut, *own in zip(some, *(np.split(part, ends) for part in by_block), strict=True):
            yield _prediction(model, cut, *own)


def _prediction(
    model: Classifier, cut: Cut, by_block: np.ndarray, shapes: np.ndarray, features: np.ndarray
) -> Prediction:
    probabilities = by_block.mean(axis=0)
    best = int(probabilities.argmax())
    novelty = model.familiarity.novelty(shapes)
    doubts = []
    if any(problem.hides_faults or problem.fakes_faults for problem in cut.problems):
        doubts.append("the measurement is spoilt")
    if not model.trust.knows_noise and all(map(is_white_noise, cut.blocks)):
        doubts.append("it is white noise, in which no machine shows")
    if novelty > 1:
        doubts.append("it is unlike the training data")
    if probabilities[best] < LEAST_PROBABILITY:
        doubts.append("no class is clearly the likeliest")
    if model.trust.places:
        doubts += doubts_from_signs(signs_of(features), model.trust.places[best])
    return Prediction(
        label=model.labels[best],
        probabilities=dict(zip(model.labels, probabilities.tolist(), strict=True)),
        unfamiliar=bool(doubts),
        novelty=novelty,
        windows=len(model.pipeline.extractor.window_lengths(cut.blocks)),
        problems=tuple(problem.message for problem in cut.problems),
        doubts=tuple(doubts),
    )
