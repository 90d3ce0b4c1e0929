"""What every kind of features provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar

import jraph
import numpy as np

from bearing_jax.datasets.example import Example
from bearing_jax.speed.speed import OperatingPoint

if TYPE_CHECKING:
    from bearing_jax.learning.pipeline import Pipeline


class Extractor(ABC):
    """Makes one kind of node features, with the settings of a `Pipeline`.

    Attributes:
        NAME: What messages call these features.
        STAGE: What progress reports call making them.
        SHORTEST: Words for the shortest block, which a message follows with its length.
        FIXED: The fields of `Pipeline` that these features set for themselves.
        UNUSED: The settings that mean nothing for them, and are refused.
        DEFAULTS: The settings that the default preset takes with them.
        NEEDS_BEARING: Whether they need the fault orders, and with them the speed.
        TRANSFERS: Whether they have the columns that `transfer` and `trust` read.
    """

    NAME: ClassVar[str]
    STAGE: ClassVar[str]
    SHORTEST: ClassVar[str]
    FIXED: ClassVar[dict[str, object]] = {}
    UNUSED: ClassVar[tuple[str, ...]] = ()
    DEFAULTS: ClassVar[dict[str, object]] = {}
    NEEDS_BEARING: ClassVar[bool] = False
    TRANSFERS: ClassVar[bool] = False

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    @property
    @abstractmethod
    def size(self) -> int:
        """The length of a node's vector."""

    @property
    @abstractmethod
    def shape_size(self) -> int:
        """The length of a row of `shapes`."""

    @abstractmethod
    def adapted_to(self, examples: Sequence[Example]) -> Pipeline:
        """Return the pipeline, with what it takes from the training data filled in."""

    @abstractmethod
    def lengths(self, point: OperatingPoint) -> tuple[int, int]:
        """Return the samples in the shortest block and in a whole one, at `point.fs`."""

    @abstractmethod
    def extract(
        self,
        blocks: Sequence[np.ndarray],
        points: Sequence[OperatingPoint],
        on_blocks: Callable[[int], None],
    ) -> list[np.ndarray]:
        """Return (nodes, size) features for each block, telling `on_blocks` of each few done."""

    @abstractmethod
    def shapes(self, blocks: Sequence[np.ndarray], graphs: jraph.GraphsTuple) -> np.ndarray:
        """Return a row for each block, by which unfamiliar input is told from training data."""

    @abstractmethod
    def window_lengths(self, blocks: Sequence[np.ndarray]) -> list[int]:
        """Return the length of every window in these blocks. Accuracy counts windows."""

    @abstractmethod
    def by_window(self, probabilities: np.ndarray) -> np.ndarray:
        """Turn (graphs, nodes, classes) probabilities into (graphs, windows, classes)."""

    def pooled(self, features: np.ndarray) -> np.ndarray:
        """Turn (graphs, nodes, size) features into a vector a graph, for a model without graphs."""
        by_sensor = features.reshape(len(features), -1, self.pipeline.nodes, features.shape[-1])
        return by_sensor.mean(axis=2).reshape(len(features), -1)

    def node_names(self, block: int, fs: float | None) -> list[str]:
        """Name the nodes of a block of this many samples, for plots."""
        return [f"node {number + 1}" for number in range(self.pipeline.nodes)]
