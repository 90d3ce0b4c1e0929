"""Plots of a model's scores, and of what it attended to."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bearing_jax.core.errors import InputError
from bearing_jax.io.outputs import check_outputs, note_written
from bearing_jax.learning import metrics
from bearing_jax.learning.evaluation import Evaluation
from bearing_jax.learning.explain import Explanation
from bearing_jax.learning.fit import Curves
from bearing_jax.reports.canvas import INK, literal, new_figure, save

MOST_IN_LEGEND = 12
MOST_NAMED_NODES = 48


def draw_confusion(axes: Axes, counts: np.ndarray, labels: Sequence[object]) -> None:
    """Draw a confusion matrix, shaded by each true class's shares."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (down, across), count in np.ndenumerate(counts):
        if count:
            colour = "white" if shares[down, across] > 0.5 else "black"
            axes.text(across, down, count, ha="center", va="center", color=colour, fontsize=8)
    names = [literal(label) for label in labels]
    axes.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="True")


def draw_roc(axes: Axes, result: Evaluation) -> None:
    """Draw each class's ROC curve against the rest."""
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
    for index, (label, one) in enumerate(result.by_class.items()):
        if one.auroc is not None:
            curve = metrics.roc_curve(result.truth == index, result.probabilities[:, index])
            axes.plot(*curve, label=f" {literal(label)}")  # a leading _ would hide it
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    if 1 < len(axes.lines) <= MOST_IN_LEGEND + 1:
        axes.legend(frameon=False, fontsize=8, loc="lower right")


def draw_reliability(axes: Axes, result: Evaluation) -> None:
    """Draw how often answers of each confidence were right. A mark's area shows their number."""
    confidence, right, counts = metrics.reliability(result.truth, result.probabilities).T
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
    axes.scatter(confidence, right, s=12 + 200 * counts / counts.sum(), color=INK, zorder=2)
    axes.set(xlabel="Probability of the answer", ylabel="Share right")


def draw_curve(axes: Axes, curves: Curves, name: str) -> None:
    """Draw the "loss" or the "accuracy" at each epoch."""
    for part, values in (("training", name), ("validation", f"validation_{name}")):
        if (curve := getattr(curves, values)) is not None:
            axes.plot(np.arange(len(curve)) + 1, curve, marker=".", label=part)
    axes.set(xlabel="Epoch", ylabel=name.capitalize())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


def plot_attention(found: Explanation, path: str | os.PathLike, *, title: str = "") -> None:
    """Plot which nodes a model attended to, as the mean over its heads and the blocks.

    Each layer gets its matrix of weights. Beside them is the share of all attention that each node
    received.

    Args:
        found: What `explain` returned.
        path: The .png, .pdf or .svg file to write.
        title: A heading, such as the recording's name.
    """
    if found.attention is None:
        raise InputError("only gat and graph-transformer attend along edges, so there is no plot")
    check_outputs([Path(path)], kind="plot")
    layers = found.attention.mean(axis=(0, 2))
    nodes = np.arange(len(found.nodes))
    named = nodes[:: -(-len(nodes) // MOST_NAMED_NODES)]
    figure = new_figure(4.5 + 3.6 * len(layers), max(3.8, 1.4 + 0.17 * len(named)))
    bars, *matrices = figure.subplots(1, 1 + len(layers), sharey=True)
    bars.barh(nodes, 100 * layers.mean(axis=(0, 1)), color=INK)
    bars.set_yticks(named, [literal(found.nodes[node]) for node in named], fontsize=8)
    bars.set(xlabel="Attention received (%)")
    for number, (axes, weights) in enumerate(zip(matrices, layers, strict=True), start=1):
        image = axes.imshow(weights.T, cmap="Blues", vmin=0, vmax=layers.max(), aspect="auto")
        axes.set(title=f"Layer {number}", xlabel="The node that attends, in the same sequence")
        axes.set_xticks([])
    figure.colorbar(image, label="Weight")
    probabilities = found.probabilities.mean(axis=0)
    answer = f"{found.labels[probabilities.argmax()]} ({100 * probabilities.max():.1f} %)"
    figure.suptitle(literal(f"{title}: {answer}" if title else answer))
    save(figure, [path])
    note_written(path, "plot")
