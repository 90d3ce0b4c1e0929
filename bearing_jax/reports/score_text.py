"""A model's scores as text, JSON and rows of a table."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from bearing_jax.reports.text import table_lines

if TYPE_CHECKING:
    from bearing_jax.learning.cross_validation import CrossValidation, Spread
    from bearing_jax.learning.evaluation import Evaluation
    from bearing_jax.learning.train import Trained

CLASS_HEADER = ("class", "right", "precision", "recall", "F1", "AUROC")
NOT_SCORED = "Trained on all the data, so there is no score. --folds gives one."


def share(value: float | None) -> str:
    """Write a share from 0 to 1, or a dash where there is none."""
    return "-" if value is None else f"{value:.3f}"


def class_rows(result: Evaluation) -> list[tuple[str, ...]]:
    """Return `CLASS_HEADER`, and then a row for each class that occurs or was predicted."""
    rows: list[tuple[str, ...]] = [CLASS_HEADER]
    for index, (label, one) in enumerate(result.by_class.items()):
        if one.windows or result.confusion[:, index].any():
            right = f"{result.confusion[index, index]}/{one.windows}"
            rows.append((str(label), right, *map(share, one[:-1])))
    return rows


def spread_rows(found: CrossValidation) -> list[tuple[str, ...]]:
    """Return a header, and each measure's mean with its standard deviations."""

    def row(name: str, spread: Spread) -> tuple[str, ...]:
        return {"f1": "F1", "auroc": "AUROC"}.get(name, name), *map(share, spread)

    header = "", "mean", "sd over folds", "sd over seeds"
    return [header, *(row(name, spread) for name, spread in found.summary.items())]


def fold_rows(found: CrossValidation) -> list[tuple[str, ...]]:
    """Return the accuracy with what was trained on down, and what was tested on across."""
    table = found.table
    names = dict.fromkeys([*table, *(target for row in table.values() for target in row)])
    targets = [name for name in names if any(name in row for row in table.values())]
    rows = [(source, *(share(row.get(one)) for one in targets)) for source, row in table.items()]
    return [("trained on \\ tested on", *targets), *rows]


def describe_evaluation(result: Evaluation) -> str:
    """Give the accuracy, each class's scores, and what the split means."""
    lines = [f"Accuracy: {100 * result.accuracy:.2f} % of {len(result.truth)} held-out windows"]
    lines += [f"  {line}" for line in table_lines(class_rows(result), "left")]
    lines.append(f"Split: {result.split}. {result.meaning}")
    return "\n".join(lines)


def describe_cross_validation(found: CrossValidation) -> str:
    """Give each fold's accuracy, the means with their spreads, and the pooled scores."""
    tables = ("\n".join(table_lines(rows(found), "left")) for rows in (fold_rows, spread_rows))
    return "\n\n".join(
        [*tables, f"All folds of the first seed. {describe_evaluation(found.pooled)}"]
    )


def evaluation_fields(model: str, result: Evaluation) -> dict[str, Any]:
    """Return what `evaluate --json` prints."""
    return {
        "model": model,
        "split": result.split,
        "accuracy": result.accuracy,
        "graph_accuracy": result.graph_accuracy,
        "f1": result.f1,
        "auroc": result.auroc,
        "calibration_error": result.calibration_error,
        "labels": result.labels,
        "confusion": result.confusion.tolist(),
        "classes": [
            {"label": label, "split": result.splits.get(label), **one._asdict()}
            for label, one in result.by_class.items()
        ],
        "meaning": result.meaning,
        "predictions": [answer._asdict() for answer in result.predictions],
    }


def training_fields(
    trained: Trained, output: Path, crossed: CrossValidation | None = None
) -> dict[str, Any]:
    """Return what `train --json` prints."""
    model, result = trained.model, crossed.pooled if crossed else trained.test
    fields: dict[str, Any] = {"model": model.name, "split": model.split, "labels": model.labels}
    fields |= evaluation_fields(model.name, result) if result else {"accuracy": None}
    if crossed:
        fields["summary"] = {name: one._asdict() for name, one in crossed.summary.items()}
        fields["folds"] = [
            {"trained_on": source, "tested_on": target, "seed": seed}
            | {"accuracy": one.accuracy, "f1": one.f1, "confusion": one.confusion.tolist()}
            for source, target, seed, one in crossed.folds
        ]
    return fields | {
        "validation_accuracy": trained.validation.accuracy if trained.validation else None,
        "features": model.pipeline.features,
        "fs": model.fs,
        "output": str(output),
    }


def prediction_rows(result: Evaluation) -> list[dict[str, object]]:
    """Return a row of `--csv` for each held-out recording."""
    return [
        {"source": answer.source, "label": answer.label, "predicted": answer.predicted}
        | {f"probability {label}": value for label, value in answer.probabilities.items()}
        for answer in result.predictions
    ]


def fold_prediction_rows(found: CrossValidation) -> list[dict[str, object]]:
    """Return those rows for every fold and seed."""
    return [
        {"trained_on": source, "tested_on": target, "seed": seed} | row
        for source, target, seed, result in found.folds
        for row in prediction_rows(result)
    ]
