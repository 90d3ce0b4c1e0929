"""From scikit-learn's `X` to examples and graphs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jraph
import numpy as np
from sklearn.utils.validation import validate_data

from bearing_jax.datasets.arrays import examples_from_rows
from bearing_jax.datasets.example import Example
from bearing_jax.learning.pipeline import SHORTEST_WINDOW, Pipeline
from bearing_jax.learning.sampling import cut_blocks
from bearing_jax.learning.splits import whole_spans
from bearing_jax.machine.machine import check_one_bearing_and_speed, machine_with

FLOATS = (np.float64, np.float32)
UNLABELLED = "unlabelled"


def checked(estimator: Any, X: Any, *, reset: bool) -> np.ndarray:
    """Check `X` as scikit-learn does. It may be (rows, sensors, samples)."""
    return validate_data(estimator, X, reset=reset, dtype=FLOATS, allow_nd=True)


def padded(X: np.ndarray) -> np.ndarray:
    """Fill rows that are shorter than the shortest window with zeros."""
    missing = max(SHORTEST_WINDOW - X.shape[-1], 0)
    return np.pad(X, [(0, 0)] * (X.ndim - 1) + [(0, missing)]) if missing else X


def examples_of(
    estimator: Any, X: np.ndarray, labels: Sequence | None = None, rpm: Any = None
) -> list[Example]:
    """Make an example of each row, with the estimator's rate, speed and bearing."""
    known = {name: getattr(estimator, name) for name in ("fs", "rpm", "orders", "bearing")}
    machine = machine_with(None, **known)
    check_one_bearing_and_speed(machine)
    labels = [UNLABELLED] * len(X) if labels is None else labels
    speeds = machine.rpm if rpm is None else rpm
    speeds = None if speeds is None else np.broadcast_to(speeds, len(X))
    examples = examples_from_rows(padded(X), labels, rpm=speeds)
    return [replace(example, fs=machine.fs, orders=machine.orders) for example in examples]


def row_graphs(
    pipeline: Pipeline, examples: Sequence[Example]
) -> tuple[jraph.GraphsTuple, np.ndarray]:
    """Return the graphs of unlabelled examples, and the row that each came from."""
    pipeline.check_sensors(len(examples[0].sensors))
    spans = whole_spans(examples, range(len(examples)))
    blocks = cut_blocks(examples, spans, [UNLABELLED], pipeline)
    return pipeline.graphs(blocks.samples, points=blocks.points), blocks.examples
