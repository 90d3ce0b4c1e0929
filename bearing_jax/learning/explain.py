"""A look inside a trained model: what it attended to, and its last hidden layer."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.recording import Recording
from bearing_jax.datasets.example import Label
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.inference import attention_weights
from bearing_jax.learning.inputs import cuts_of, graphs_of
from bearing_jax.machine.machine import Machine, machine_with


class Explanation(NamedTuple):
    """What a model made of each block of a recording, or of an array's rows.

    Attributes:
        labels: The classes, in the sequence of `probabilities`.
        probabilities: (blocks, classes).
        embeddings: (blocks, size) the last hidden layer, averaged over each graph's nodes.
        attention: (blocks, layers, heads, receiver, sender) weights that add up to 1 over the
            senders. None for a model that does not attend along edges.
        nodes: Each node's name: a window's times within its block, or a band's frequencies.
        rows: (blocks,) the row that each block came from. All 0 for one recording.
    """

    labels: tuple[Label, ...]
    probabilities: np.ndarray
    embeddings: np.ndarray
    attention: np.ndarray | None
    nodes: tuple[str, ...]
    rows: np.ndarray


def explain(
    model: Classifier,
    recording: str | os.PathLike | Recording | ArrayLike | Mapping[str, ArrayLike],
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
) -> Explanation:
    """Return a model's attention weights and embeddings for a recording, or for an array's rows.

    Args:
        model: From `train` or `load_model`.
        recording: Anything that `predict` takes.
        machine, fs, channel, rpm, orders, bearing: What is known of it, as in `predict`.

    Returns:
        The weights and embeddings of each block, for `plot_attention` or your own analysis.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model = bj.train(rig, denoiser="none", width=16, epochs=10).model
        >>> seen = bj.explain(model, rig[0].samples, fs=12000)
        >>> seen.attention.shape, seen.embeddings.shape
        ((1, 2, 4, 10, 10), (1, 64))
    """
    machine = machine_with(machine, fs=fs, channel=channel, rpm=rpm, orders=orders, bearing=bearing)
    cuts = cuts_of(model, recording, machine)
    graphs = graphs_of(model, cuts)
    by_node, hidden = model.apply(graphs)
    pipeline = model.pipeline
    names = pipeline.extractor.node_names(len(cuts[0].blocks[0]), cuts[0].point.fs)
    names = [f"{sensor}: {name}" for sensor in pipeline.sensors for name in names] or names
    return Explanation(
        labels=model.labels,
        probabilities=by_node.mean(axis=1),
        embeddings=hidden.mean(axis=1),
        attention=attention_weights(model.module, model.variables, model.scaling.apply(graphs)),
        nodes=tuple(names),
        rows=np.repeat(np.arange(len(cuts)), [len(cut.blocks) for cut in cuts]),
    )
