"""Scoring a trained model on labelled data."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.progress import Progress, silent
from bearing_jax.datasets.example import Example, Label
from bearing_jax.datasets.loading import Data, load_dataset
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.evaluation import Evaluation, Origins, evaluation_of
from bearing_jax.learning.graphs import Labelled
from bearing_jax.learning.memory import untouched
from bearing_jax.learning.sampling import cut_blocks, origins_of
from bearing_jax.learning.splits import KINDS, Span, whole_spans
from bearing_jax.machine.machine import Machine, machine_with

log = logging.getLogger(__name__)


def evaluate(
    model: Classifier,
    data: Data,
    *,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score a model on the part of `data` that its training never touched.

    The model recognises its training recordings by their samples, under any name, and also when
    they were cut, scaled or rounded.

    Args:
        model: From `train` or `load_model`.
        data: The labelled recordings, in any form that `load_dataset` takes.
        labels: For an array, each row's class.
        groups: For an array, each row's bearing.
        machine: What is known of the machine, where the manifest does not say. The next five
            arguments change it.
        fs: The sample rate in Hz.
        channel: The vibration channel. The default is the one that the model was trained on.
        rpm: The shaft's speed, or for an array each row's.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed.
        bearing: One bearing's designation, such as "6309", in place of `orders`.
        progress: Called with the stage, the blocks done and their total.

    Returns:
        The score, and the kind of split that it amounts to.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model, test, _ = bj.train(rig, denoiser="none", width=16, epochs=10)
        >>> bj.evaluate(model, rig).accuracy == test.accuracy
        True
    """
    machine = machine_with(machine, fs=fs, channel=channel, orders=orders, bearing=bearing)
    examples = load_dataset(
        data,
        labels=labels,
        groups=groups,
        sensors=model.pipeline.sensors or None,
        machine=machine,
        rpm=rpm,
        usual_channel=model.channel,
    )
    examples = _with_known_labels(examples, model.labels)
    pipeline = model.pipeline
    pipeline.check_sensors(len(examples[0].sensors))
    pipeline.check_rates({example.source: example.fs for example in examples})
    spans, known = unseen_spans(model, examples, whole_spans(examples, range(len(examples))))
    if not spans:
        raise InputError("the model was trained on all of these recordings; none is held out")
    blocks = cut_blocks(examples, spans, model.labels, pipeline)
    graphs = pipeline.graphs(blocks.samples, progress, blocks.points)
    splits = _kinds(model, examples, spans, known)
    origins = origins_of(blocks, examples, pipeline)
    return score(model, Labelled(graphs=graphs, targets=blocks.targets), origins, splits)


def score(
    model: Classifier, data: Labelled, origins: Origins, splits: Mapping[Label, str]
) -> Evaluation:
    """Score a model on held-out graphs, given each class's kind of split."""
    probabilities, _ = model.apply(data.graphs)
    by_window = model.pipeline.extractor.by_window(probabilities)
    return evaluation_of(by_window, data.targets, origins, model.labels, splits)


def unseen_spans(
    model: Classifier, examples: Sequence[Example], spans: Sequence[Span]
) -> tuple[list[Span], set[int]]:
    """Return what the model's training left of these spans, and the examples that it knows."""
    left, known = untouched(model.seen, model.landmarks, examples, spans)
    if known:
        log.info("Leaving out what training used of %d of the recordings.", len(known))

    def is_usable(span: Span) -> bool:
        point = examples[span.example].operating_point()
        model.pipeline.check(point)
        return span.stop - span.start >= model.pipeline.extractor.lengths(point)[0]

    return [span for span in left if span.example not in known or is_usable(span)], known


def _with_known_labels(examples: list[Example], labels: Sequence[Label]) -> list[Example]:
    """A manifest's labels are text, even for a model that was trained on numbers."""
    spelt = {str(label): label for label in labels}
    given = {example.label for example in examples} - set(labels)
    if unknown := sorted({str(label) for label in given} - set(spelt)):
        raise InputError(
            f"the model has no class {', '.join(unknown)}; it knows {', '.join(spelt)}"
        )
    return [
        replace(example, label=spelt[str(example.label)]) if example.label in given else example
        for example in examples
    ]


def _kinds(
    model: Classifier, examples: Sequence[Example], spans: Sequence[Span], known: set[int]
) -> dict[Label, str]:
    """The weakest kind of split that each class's spans amount to."""
    bearings = {seen.bearing_id for seen in model.seen}
    kinds: dict[Label, str] = {}
    for index, _, _ in spans:
        example = examples[index]
        if index in known:
            kind = "random" if model.split == "random" else "time"
        else:
            all_named = example.bearing is not None and None not in bearings
            kind = "bearing" if all_named and example.bearing not in bearings else "recording"
        kinds[example.label] = max(kind, kinds.get(example.label, kind), key=KINDS.index)
    return kinds
