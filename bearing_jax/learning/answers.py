"""What `predict` returns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, overload

import numpy as np

from bearing_jax.datasets.example import Label


class Prediction(NamedTuple):
    """A model's answer for one recording.

    Attributes:
        label: The likeliest class.
        probabilities: Each class's calibrated probability, averaged over the recording.
        unfamiliar: Whether the label should not be trusted. `doubts` says why.
        novelty: Its distance from the training data, where 1 is the limit.
        windows: How many windows were judged, or with order features how many blocks.
        problems: What is wrong with the measurement, such as clipping or a gap that was bridged.
        doubts: The reasons for `unfamiliar`, in words.
    """

    label: Label
    probabilities: dict[Label, float]
    unfamiliar: bool
    novelty: float
    windows: int
    problems: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


class PredictionBatch(Sequence[Prediction]):
    """The answers for the rows of an array: a sequence of `Prediction`, with arrays over all."""

    def __init__(self, predictions: Iterable[Prediction]) -> None:
        self._each = list(predictions)

    @overload
    def __getitem__(self, index: int) -> Prediction: ...
    @overload
    def __getitem__(self, index: slice) -> "PredictionBatch": ...
    def __getitem__(self, index: int | slice) -> "Prediction | PredictionBatch":
        return PredictionBatch(self._each[index]) if isinstance(index, slice) else self._each[index]

    def __len__(self) -> int:
        return len(self._each)

    def __repr__(self) -> str:
        return f"PredictionBatch({len(self)} rows, {self.unfamiliar.sum()} unfamiliar)"

    @property
    def label(self) -> np.ndarray:
        """Each row's likeliest class, of shape (rows,)."""
        return np.array([one.label for one in self._each])

    @property
    def probabilities(self) -> np.ndarray:
        """The probabilities as (rows, classes), in the sequence of the model's `labels`."""
        return np.array([list(one.probabilities.values()) for one in self._each])

    @property
    def unfamiliar(self) -> np.ndarray:
        """Whether each row's label should not be trusted, of shape (rows,)."""
        return np.array([one.unfamiliar for one in self._each], bool)

    @property
    def novelty(self) -> np.ndarray:
        """Each row's distance from the training data, of shape (rows,)."""
        return np.array([one.novelty for one in self._each])
