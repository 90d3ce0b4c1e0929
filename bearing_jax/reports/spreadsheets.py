"""Any result as the table that its command writes with `--csv`."""

import os
from collections.abc import Iterable

from bearing_jax.diagnosis.batch import DiagnosisBatch
from bearing_jax.diagnosis.results import Diagnosis
from bearing_jax.monitoring.plant.results import Route
from bearing_jax.monitoring.results import Trend
from bearing_jax.reports.csv_table import write_rows
from bearing_jax.reports.diagnosis_rows import diagnosis_row
from bearing_jax.reports.json_fields import diagnosis_fields
from bearing_jax.reports.route_fields import COLUMNS, route_rows
from bearing_jax.reports.trend_fields import trend_rows


def write_csv(
    path: str | os.PathLike, found: Diagnosis | DiagnosisBatch | Iterable[Diagnosis] | Trend | Route
) -> None:
    """Write results as a flat table that is safe to open in a spreadsheet, as `--csv` does.

    Args:
        path: The .csv file to write. Only an earlier table of results is replaced.
        found: What `diagnose`, `trend` or `route` returned, or several diagnoses.

    Raises:
        FileError: Another file has that name, or writing failed.

    Example:
        >>> import pathlib, tempfile
        >>> import bearing_jax as bj
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "results.csv")
        ...     bj.write_csv(path, bj.route(bj.write_plant(folder, machines=1, months=1)))
        ...     path.read_text(encoding="utf-8").splitlines()[1].split(",")[:5]
        ['P-101 Feed pump', 'motor DE', '2026-01-12 00:00:00', 'True', 'act']
    """
    if isinstance(found, Route):
        write_rows(path, route_rows(found), columns=COLUMNS, inputs=[found.table])
    elif isinstance(found, Trend):
        write_rows(path, trend_rows(found))
    else:
        diagnoses = [found] if isinstance(found, Diagnosis) else found
        write_rows(path, (diagnosis_row(diagnosis_fields(one)) for one in diagnoses))
