"""Results as text and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearing_jax.denoising.denoise import Denoised
    from bearing_jax.evaluation import Evaluation, Prediction


def describe_modes(result: Denoised, fs: float | None) -> str:
    lines = [f"K = {result.k}" + (f", alpha = {result.alpha:g}" if result.alpha else "")]
    unit, decimals = ("Hz", 1) if fs else ("cycles/sample", 4)
    heading = f"centre ({unit})"
    lines.append(f"mode  {heading}  correlation  fate")
    for index, (center, r, kept) in enumerate(
        zip(result.centers, result.correlations, result.kept, strict=True), start=1
    ):
        fate = "kept" if kept else "dropped"
        lines.append(f"{index:4}  {center:{len(heading)}.{decimals}f}  {r:11.3f}  {fate}")
    return "\n".join(lines)


def describe_evaluation(result: Evaluation) -> str:
    right, counts = result.confusion.diagonal(), result.confusion.sum(axis=1)
    width = max(map(len, result.labels))
    by_class = [
        f"  {label:{width}}  {hits}/{count}"
        for label, hits, count in zip(result.labels, right, counts, strict=True)
        if count
    ]
    headline = f"Accuracy: {100 * result.accuracy:.2f} % of {counts.sum()} held-out windows"
    return "\n".join([headline, *by_class, f"Split: {result.split}. {result.meaning}"])


def evaluation_fields(model: str, result: Evaluation) -> dict[str, Any]:
    return {
        "model": model,
        "split": result.split,
        "accuracy": result.accuracy,
        "graph_accuracy": result.graph_accuracy,
        "labels": result.labels,
        "confusion": result.confusion.tolist(),
        "meaning": result.meaning,
    }


def describe_prediction(file: object, result: Prediction) -> str:
    doubt = "; UNFAMILIAR: unlike the training data, so do not trust this" * result.unfamiliar
    return f"{file}: {result.label} ({100 * result.probabilities[result.label]:.1f} %){doubt}"
