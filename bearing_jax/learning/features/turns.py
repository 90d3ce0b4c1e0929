"""What both versions of order features share: a block is some turns of the shaft."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from bearing_jax.datasets.example import Example
from bearing_jax.learning.features.extractor import Extractor
from bearing_jax.machine.bearings import Orders
from bearing_jax.runtime.threads import in_threads
from bearing_jax.speed.speed import OperatingPoint, Speed

if TYPE_CHECKING:
    from bearing_jax.learning.pipeline import Pipeline

BANDS = 32
FEWEST_TURNS = 10
FEWEST_SAMPLES = 256


class TurnFeatures(Extractor):
    """A block is some turns of the shaft, and each of its frequency bands is a node."""

    NAME = "order features"
    STAGE = "demodulating"
    SHORTEST = f"{FEWEST_TURNS} turns, or"
    FIXED: ClassVar = {"nodes": BANDS, "denoiser": None, "track_speed": True}
    UNUSED = ("denoiser", "window", "hop", "nodes")
    DEFAULTS: ClassVar[dict[str, object]] = {"pool": True, "augment": False}
    NEEDS_BEARING = True

    @abstractmethod
    def of_block(self, block: np.ndarray, fs: float, speed: Speed, orders: Orders) -> np.ndarray:
        """Return (bands, size) features. None depends on the signal's unit or gain."""

    def adapted_to(self, examples: Sequence[Example]) -> Pipeline:
        """Take the data's bearing, if it has only one."""
        pipeline = self.pipeline
        bearings = {example.operating_point().orders or pipeline.orders for example in examples}
        return replace(pipeline, orders=bearings.pop() if len(bearings) == 1 else None)

    def lengths(self, point: OperatingPoint) -> tuple[int, int]:
        """Return the samples in the fewest turns allowed, and in a whole block's turns."""
        assert point.fs and point.speed
        samples_per_turn = point.fs / point.speed.hz
        shortest = round(FEWEST_TURNS * samples_per_turn)
        whole = round(self.pipeline.turns * samples_per_turn)
        return max(shortest, FEWEST_SAMPLES), max(whole, FEWEST_SAMPLES)

    def extract(
        self,
        blocks: Sequence[np.ndarray],
        points: Sequence[OperatingPoint],
        on_blocks: Callable[[int], None],
    ) -> list[np.ndarray]:
        """Describe each block's bands, on every core."""

        def of_pair(pair: tuple[np.ndarray, OperatingPoint]) -> np.ndarray:
            block, point = pair
            orders = point.orders or self.pipeline.orders
            assert point.fs and point.speed and orders
            features = self.of_block(block, point.fs, point.speed, orders)
            on_blocks(1)
            return features

        return in_threads(of_pair, zip(blocks, points, strict=True))

    def pooled(self, features: np.ndarray) -> np.ndarray:
        """Take each column's mean and its highest over the bands, since a fault shows in a few."""
        return np.concatenate([features.mean(axis=1), features.max(axis=1)], axis=1)

    def window_lengths(self, blocks: Sequence[np.ndarray]) -> list[int]:
        """Return the blocks' own lengths, since all of a block's bands cover the same time."""
        return [len(block) for block in blocks]

    def by_window(self, probabilities: np.ndarray) -> np.ndarray:
        """Average each graph's bands into one answer."""
        return probabilities.mean(axis=1, keepdims=True)
