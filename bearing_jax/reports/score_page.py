"""A model's scores as one offline HTML file."""

import os
from functools import partial

from bearing_jax.core.errors import InputError
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.cross_validation import CrossValidation
from bearing_jax.learning.evaluation import Evaluation
from bearing_jax.reports.html import write_page
from bearing_jax.reports.pictures import NARROW, picture
from bearing_jax.reports.score_plots import draw_confusion, draw_curve, draw_reliability, draw_roc
from bearing_jax.reports.score_text import class_rows, fold_rows, share, spread_rows

MOST_MISTAKES = 100  # that are listed; `--csv` has every answer
MOST_INCHES = 14


def write_score_report(
    path: str | os.PathLike, found: Evaluation | CrossValidation, *, model: Classifier | None = None
) -> None:
    """Write a model's scores as one HTML file, with the confusion matrix and the curves.

    Args:
        path: The .html file to write.
        found: What `evaluate` or `cross_validate` returned, or the `test` of `train`.
        model: The model, to add its settings and the course of its training.

    Example:
        >>> import tempfile
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model, test, _ = bj.train(rig, denoiser="none", width=16, epochs=10)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     bj.write_score_report(f"{folder}/gat.html", test, model=model)
    """
    if not isinstance(found, Evaluation | CrossValidation):
        raise InputError("give an evaluation, such as the `test` of `train`, or a cross-validation")
    crossed = found if isinstance(found, CrossValidation) else None
    result = found.pooled if isinstance(found, CrossValidation) else found
    inches = min(3 + 0.3 * len(result.labels), MOST_INCHES)
    confusion = partial(draw_confusion, counts=result.confusion, labels=result.labels)
    plots = {
        "Confusion matrix, in windows": picture(confusion, (inches + 0.6, inches)),
        "ROC curves, each class against the rest": picture(
            partial(draw_roc, result=result), NARROW
        ),
        "Calibration": picture(partial(draw_reliability, result=result), NARROW),
    }
    for name in ("loss", "accuracy") if model else ():
        assert model
        curve = partial(draw_curve, curves=model.curves, name=name)
        plots[f"The model's {name} in training"] = picture(curve, NARROW)
    mistakes = [one for one in result.predictions if one.predicted != one.label]
    facts = {
        "result": result,
        "share": share,
        "classes": class_rows(result),
        "fold_tables": [fold_rows(crossed), spread_rows(crossed)] if crossed else [],
        "plots": plots,
        "mistakes": mistakes,
        "most_mistakes": MOST_MISTAKES,
        "model": model,
    }
    write_page(path, "scores.html", facts)
