"""A trained model with all that it needs to judge a recording."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import flax.linen as nn
import jraph
import numpy as np
import scipy.special

from bearing_jax.datasets.example import Label
from bearing_jax.learning.familiarity import Familiarity
from bearing_jax.learning.fit import Curves
from bearing_jax.learning.inference import infer
from bearing_jax.learning.memory import Seen
from bearing_jax.learning.overlaps import Landmarks
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.learning.trust import Trust


class Scaling(NamedTuple):
    """Standardises node features by the training data's statistics."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, graphs: jraph.GraphsTuple) -> "Scaling":
        """Measure each feature's mean and spread over these graphs' nodes."""
        nodes = np.asarray(graphs.nodes)
        spread = nodes.std(axis=0, dtype=np.float64)
        # A feature that barely moved in training must not be blown up when it does.
        spread = np.maximum(spread, 0.5 * spread.mean() + 1e-6)
        mean = nodes.mean(axis=0, dtype=np.float64)
        return cls(mean=mean.astype(np.float32), spread=spread.astype(np.float32))

    def apply(self, graphs: jraph.GraphsTuple) -> jraph.GraphsTuple:
        """Return the graphs with their features standardised."""
        return graphs._replace(nodes=(np.asarray(graphs.nodes) - self.mean) / self.spread)


@dataclass(frozen=True, eq=False)
class Classifier:
    """A trained model, as `train` and `load_model` return it.

    Attributes:
        name: A built-in model's name, or "custom:Class".
        module: The Flax module.
        variables: Its weights and batch statistics.
        pipeline: How it makes graphs of a recording.
        labels: The classes' names, in the order of its scores.
        scaling: The mean and spread of each feature in the training data.
        familiarity: What the training data looks like, to recognise input that is unlike it.
        channel: The channel that training asked of every file, which later files default to.
        split: How its test data was held out: "bearing", "recording", "time", "random" or "none".
        seen: The recordings that training drew on, which `evaluate` leaves out.
        curves: The loss and accuracy at each epoch.
        provenance: The version, seed and optimizer's settings. It is only for people to read.
        landmarks: Patterns in the recordings of `seen`, to know their excerpts and exports.
        trust: What calibrates its probabilities, and what its flags need.
        class_means: (classes, features) each class's mean in training, which `adapt` needs.
    """

    name: str
    module: nn.Module
    variables: dict
    pipeline: Pipeline
    labels: tuple[Label, ...]
    scaling: Scaling
    familiarity: Familiarity
    channel: str | None
    split: str
    seen: tuple[Seen, ...]
    curves: Curves
    provenance: dict[str, Any]
    landmarks: Landmarks = field(default_factory=lambda: Landmarks.of([]))
    trust: Trust = field(default_factory=Trust)
    class_means: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"Classifier({self.name!r}, {self.pipeline.features!r}, labels={self.labels})"

    @property
    def fs(self) -> float | None:
        """The sample rate in Hz that it works at, or None if it keeps each recording's own."""
        return self.pipeline.fs

    def apply(self, graphs: jraph.GraphsTuple) -> tuple[np.ndarray, np.ndarray]:
        """Run the network.

        Args:
            graphs: Unscaled graphs, as `pipeline.graphs` makes them.

        Returns:
            The calibrated probabilities as (graphs, nodes, classes), and the last hidden layer as
            (graphs, nodes, size).
        """
        logits, hidden = infer(self.module, self.variables, self.scaling.apply(graphs))
        return scipy.special.softmax(logits.astype(float) / self.trust.temperature, -1), hidden
