"""The files of scores that `train` and `evaluate` write."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bearing_jax.cli import options

if TYPE_CHECKING:
    from bearing_jax.learning.classifier import Classifier
    from bearing_jax.learning.cross_validation import CrossValidation
    from bearing_jax.learning.evaluation import Evaluation

Csv = Annotated[
    Path | None, typer.Option(help="A .csv file to write each held-out recording's prediction to.")
]


def check_files(report: Path | None, csv: Path | None, inputs: Sequence[str | Path] = ()) -> None:
    """Check where `--report` and `--csv` write, before any work."""
    from bearing_jax.reports.csv_table import check_csv

    options.check_report(report)
    check_csv(csv, inputs)


def write_files(
    found: Evaluation | CrossValidation, model: Classifier, report: Path | None, csv: Path | None
) -> list[Path]:
    """Write the files that were asked for, and return them."""
    import bearing_jax as bj
    from bearing_jax.reports.csv_table import write_rows
    from bearing_jax.reports.score_text import fold_prediction_rows, prediction_rows

    if report:
        bj.write_score_report(report, found, model=model)
    if csv:
        is_one = isinstance(found, bj.Evaluation)
        write_rows(csv, prediction_rows(found) if is_one else fold_prediction_rows(found))  # type: ignore[arg-type]
    return [path for path in (report, csv) if path]
