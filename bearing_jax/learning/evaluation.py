"""A model's answers on held-out data, and the scores that follow from them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.datasets.example import Label
from bearing_jax.learning import metrics
from bearing_jax.learning.splits import KINDS, MEANING


class ClassScore(NamedTuple):
    """How one class fared. The shares run from 0 to 1.

    Attributes:
        precision: The share of the windows given this class that have it.
        recall: The share of its windows that were given it. None if it has none.
        f1: Their harmonic mean. None likewise.
        auroc: The area under its ROC curve against the rest. None if either side is empty.
        windows: How many windows have it.
    """

    precision: float
    recall: float | None
    f1: float | None
    auroc: float | None
    windows: int


class Answer(NamedTuple):
    """The prediction for one held-out recording or row, averaged over its windows.

    Attributes:
        source: Its file, or "row 12".
        label: Its true class.
        predicted: The likeliest class.
        probabilities: Each class's probability.
    """

    source: str
    label: Label
    predicted: Label
    probabilities: dict[Label, float]


class Evaluation(NamedTuple):
    """A model's score on held-out data.

    Attributes:
        split: How that data relates to the training data: "bearing", "recording", "time" or
            "random". Where the classes differ in this, it is the weakest.
        labels: The classes' names, in the order of `confusion`.
        confusion: Counts of windows as (true class, predicted class). A row too short for
            separate windows counts once, and so does a block of order features.
        graph_accuracy: The share of graphs classed correctly, with each graph's nodes averaged
            into one decision.
        truth: (windows,) the index of each window's class.
        probabilities: (windows, classes) the model's answer for each.
        predictions: The answer for each recording or row.
        splits: Each class's own kind of split.
    """

    split: str
    labels: tuple[Label, ...]
    confusion: np.ndarray
    graph_accuracy: float
    truth: np.ndarray
    probabilities: np.ndarray
    predictions: tuple[Answer, ...]
    splits: Mapping[Label, str]

    def __repr__(self) -> str:
        scores = f"accuracy={self.accuracy:.4f}, f1={self.f1:.4f}, windows={len(self.truth)}"
        return f"Evaluation(split={self.split!r}, labels={self.labels}, {scores})"

    @property
    def accuracy(self) -> float:
        """The share of held-out windows classed correctly."""
        return metrics.accuracy(self.confusion)

    @property
    def f1(self) -> float:
        """The mean F1 of the classes that occur."""
        return metrics.macro_f1(self.confusion)

    @property
    def auroc(self) -> float | None:
        """The classes' mean area under the ROC curve. None if only one class occurs."""
        areas = [one.auroc for one in self.by_class.values() if one.auroc is not None]
        return float(np.mean(areas)) if areas else None

    @property
    def calibration_error(self) -> float:
        """How far the answers' probabilities lie from their accuracy, on average."""
        return metrics.calibration_error(self.truth, self.probabilities)

    @property
    def by_class(self) -> dict[Label, ClassScore]:
        """Each class's precision, recall, F1 and AUROC."""
        counts = self.confusion.sum(axis=1).tolist()
        precision = metrics.precision(self.confusion).tolist()
        recall, f1 = metrics.precision(self.confusion.T).tolist(), metrics.f1(self.confusion)
        return {
            label: ClassScore(
                precision=precision[index],
                recall=recall[index] if counts[index] else None,
                f1=float(f1[index]) if counts[index] else None,
                auroc=metrics.auroc(self.truth == index, self.probabilities[:, index]),
                windows=counts[index],
            )
            for index, label in enumerate(self.labels)
        }

    @property
    def meaning(self) -> str:
        """What a score on this kind of split does and does not show, in words."""
        kinds = [kind for kind in KINDS if kind in self.splits.values()]
        if len(kinds) < 2:
            return MEANING[self.split]
        sentences = []
        for kind in kinds:
            names = ", ".join(str(label) for label in self.labels if self.splits.get(label) == kind)
            sentences.append(f"Split by {kind}: {names}. {MEANING[kind]}")
        return " ".join(sentences)


class Origins(NamedTuple):
    """Where some graphs came from.

    Attributes:
        examples: (graphs,) the index of each one's example.
        sources: Every example's name.
        is_row: (graphs,) whether that example is too short for separate windows.
    """

    examples: np.ndarray
    sources: Sequence[str]
    is_row: np.ndarray


def evaluation_of(
    by_window: np.ndarray,
    targets: np.ndarray,
    origins: Origins,
    labels: tuple[Label, ...],
    splits: Mapping[Label, str],
) -> Evaluation:
    """Score (graphs, windows, classes) probabilities against each graph's class."""
    by_graph = by_window.mean(axis=1)
    # A row's windows hold the same samples, so they are one decision.
    averaged = np.where(origins.is_row[:, None, None], by_graph[:, None], by_window)
    counts = ~origins.is_row[:, None] | (np.arange(by_window.shape[1]) == 0)
    probabilities = averaged[counts]
    truth = np.repeat(targets, counts.sum(axis=1))

    indices, firsts = np.unique(origins.examples, return_index=True)
    by_example = metrics.mean_by_group(by_graph, origins.examples)
    predictions = tuple(
        Answer(
            source=origins.sources[index],
            label=labels[targets[first]],
            predicted=labels[mean.argmax()],
            probabilities=dict(zip(labels, mean.tolist(), strict=True)),
        )
        for index, first, mean in zip(indices, firsts, by_example, strict=True)
    )
    return Evaluation(
        split=max(splits.values(), key=KINDS.index),
        labels=labels,
        confusion=metrics.confusion_matrix(truth, probabilities.argmax(axis=1), len(labels)),
        graph_accuracy=float(np.mean(by_graph.argmax(axis=1) == targets)),
        truth=truth,
        probabilities=probabilities,
        predictions=predictions,
        splits=splits,
    )


def pooled(parts: Sequence[Evaluation]) -> Evaluation:
    """Join the folds' evaluations, which have the same labels, into one."""
    splits: dict[Label, str] = {}
    for label, kind in (item for part in parts for item in part.splits.items()):
        splits[label] = max(kind, splits.get(label, kind), key=KINDS.index)
    windows = [len(part.truth) for part in parts]
    return Evaluation(
        split=max(splits.values(), key=KINDS.index),
        labels=parts[0].labels,
        confusion=np.sum([part.confusion for part in parts], axis=0),
        graph_accuracy=float(np.average([part.graph_accuracy for part in parts], weights=windows)),
        truth=np.concatenate([part.truth for part in parts]),
        probabilities=np.concatenate([part.probabilities for part in parts]),
        predictions=tuple(answer for part in parts for answer in part.predictions),
        splits=splits,
    )
