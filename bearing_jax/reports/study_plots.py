"""An experiment's figures, each drawn from one table's results."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bearing_jax.reports.canvas import literal, new_figure, save
from bearing_jax.reports.score_plots import draw_confusion
from bearing_jax.reports.study_results import CellResult, TableResult
from bearing_jax.reports.study_tables import spell


def draw(kind: str, table: TableResult, paths: Sequence[Path]) -> None:
    """Save a figure to each path, without cells that lack its data, as a forest lacks curves."""
    drawer, needs = _DRAWERS[kind]
    if cells := [cell for cell in table["cells"] if needs in cell["details"]]:
        save(drawer(cells), paths)


def _name(row: dict) -> str:
    parts = (
        value if isinstance(value, str) else f"{key} {spell(value)}" for key, value in row.items()
    )
    return literal(", ".join(parts))


def _curves(cells: list[CellResult]) -> Figure:
    figure = new_figure(10, 3.8)
    for axes, name in zip(figure.subplots(1, 2), ("accuracy", "loss"), strict=True):
        for index, cell in enumerate(cells):
            curves, colour = cell["details"]["curves"], f"C{index}"
            epochs = np.arange(len(curves[name])) + 1
            label = _name(cell["row"]) if name == "loss" else None
            axes.plot(epochs, curves[name], color=colour, label=label or None)
            if held_out := curves.get(f"validation_{name}"):
                axes.plot(epochs, held_out, color=colour, linestyle="--", linewidth=1)
        axes.set(xlabel="Epoch", ylabel=name.capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.plot([], [], "k-", label="training")
    axes.plot([], [], "k--", linewidth=1, label="validation")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def _confusion(cells: list[CellResult]) -> Figure:
    columns = min(len(cells), 3)
    rows = math.ceil(len(cells) / columns)
    figure = new_figure(5 * columns, 4.8 * rows)
    for index, cell in enumerate(cells):
        axes = figure.add_subplot(rows, columns, index + 1)
        draw_confusion(axes, np.array(cell["details"]["confusion"]), cell["details"]["labels"])
        axes.set(title=_name(cell["row"]))
    return figure


def _tsne(cells: list[CellResult]) -> Figure:
    figure = new_figure(10, 4.2 * len(cells))
    for pair, cell in zip(figure.subplots(len(cells), 2, squeeze=False), cells, strict=True):
        tsne, labels = cell["details"]["tsne"], cell["details"]["labels"]
        colours = colormaps["tab10" if len(labels) <= 10 else "tab20"]
        for axes, stage, title in zip(
            pair, ("before", "after"), ("input", "last hidden layer"), strict=True
        ):
            for index, label in enumerate(labels):
                x, y = np.array(tsne[stage])[np.array(tsne["classes"]) == index].T
                axes.scatter(x, y, s=10, color=colours(index % 20), label=literal(label))
            axes.set(title=f"{_name(cell['row'])}: {title}".lstrip(": "), xticks=[], yticks=[])
        pair[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _trend(cells: list[CellResult]) -> Figure:
    """Accuracy against the grid's last setting, a line for each combination of the others."""
    figure = new_figure(7, 4)
    axes = figure.subplots()
    lines = defaultdict(list)
    across = ""
    for cell in cells:
        others = dict(cell["row"])
        across, x = others.popitem() if others else ("", "")
        values = cell["measures"]["accuracy"]
        spread = np.std(values, ddof=1) if len(values) > 1 else 0
        lines[_name(others)].append((literal(spell(x)), np.mean(values), spread))
    for name, points in lines.items():
        x, mean, spread = zip(*points, strict=True)
        axes.errorbar(x, mean, spread, marker="o", capsize=3, label=name or "accuracy")
    axes.set(xlabel=literal(across), ylabel="Accuracy (%)")
    axes.set_ylim(top=min(axes.get_ylim()[1], 100.5))
    axes.legend(frameon=False)
    return figure


def _convergence(cells: list[CellResult]) -> Figure:
    figure = new_figure(7, 4)
    axes = figure.subplots()
    for cell in cells:
        axes.plot(cell["details"]["fitness"], marker=".", label=_name(cell["row"]) or "search")
    axes.set(xlabel="Iteration", ylabel="Mean best fitness")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.legend(frameon=False)
    return figure


# Each figure's function, and the key of a cell's `details` that it needs.
_DRAWERS = {
    "curves": (_curves, "curves"),
    "confusion": (_confusion, "confusion"),
    "tsne": (_tsne, "tsne"),
    "trend": (_trend, "confusion"),
    "convergence": (_convergence, "fitness"),
}
