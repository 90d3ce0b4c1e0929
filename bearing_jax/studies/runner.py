"""Running an experiment file, one resumable cell at a time."""

import itertools
import json
import os
import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_choice
from bearing_jax.reports import study_plots, study_tables
from bearing_jax.reports.csv_table import write_rows
from bearing_jax.reports.denoising_plots import plot_denoised
from bearing_jax.reports.study_results import CellResult, StudyResults, TableResult
from bearing_jax.runtime.cache import cache_key
from bearing_jax.runtime.devices import default_device
from bearing_jax.runtime.hosts import is_leader, shared_out
from bearing_jax.runtime.writes import write_text
from bearing_jax.studies.classification import Classification
from bearing_jax.studies.denoising import Denoising
from bearing_jax.studies.job import Job
from bearing_jax.studies.plan import Cell, Table, read_plan
from bearing_jax.studies.sources import forget_loaded
from bearing_jax.studies.unseen_bearings import UnseenBearings

KINDS: dict[str, type[Job]] = {
    "classification": Classification,
    "denoising": Denoising,
    "unseen-bearings": UnseenBearings,
}
RESULTS_VERSION = 1
NAME_DIGITS = 24  # of the digest that names a stored cell
LIBRARIES = ("bearing-jax", "jax", "jaxlib", "flax", "optax", "numpy", "scipy")


def run_experiment(
    path: str | os.PathLike,
    output: str | os.PathLike,
    *,
    quick: bool = False,
    only: list[str] | None = None,
    progress: Progress = silent,
) -> StudyResults:
    """Run an experiment file and write its tables and figures into the folder `output`.

    Every cell is checked before any runs. Finished cells are kept in `output`, and run again
    only if their settings, seeds, data, library versions or the package's code change.

    Args:
        path: The experiment's TOML file.
        output: The folder for the results. An earlier run's tables and figures are replaced.
        quick: Whether to run only each table's first cell at a small size, to check that it works.
        only: The names of the tables to run. The default is all.
        progress: Called with a table's name, its cells done and their total.

    Returns:
        The dictionary that is written to `results.json`.

    Example:
        >>> import pathlib, tempfile
        >>> import bearing_jax as bj
        >>> plan = '''
        ... [[tables]]
        ... name = "tones"
        ... kind = "denoising"
        ... settings = { snr_db = 0 }
        ... '''
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "plan.toml")
        ...     _ = file.write_text(plan)
        ...     results = bj.run_experiment(file, folder)
        >>> results["tables"][0]["cells"][0]["measures"]["snr_db"][0] > 10
        True
    """
    path, output = Path(path), Path(output)
    plan = read_plan(path, quick)
    forget_loaded()
    for name in only or []:
        check_choice("table", name, [table.name for table in plan.tables])
    chosen = [table for table in plan.tables if not only or table.name in only]
    with error_context(path):
        jobs = {table.name: jobs_of(table) for table in chosen}
        for job in itertools.chain(*jobs.values()):
            job.inputs()
    results = StudyResults(version=RESULTS_VERSION, title=plan.title, tables=[])
    for table in chosen:
        done = _run_table(table, jobs[table.name], output / "cells", progress)
        results["tables"].append(done)
        if is_leader():
            _draw(table, done, jobs[table.name][0], output)
            write_text(output / f"{table.name}.tex", study_tables.latex(done))
            write_rows(output / f"{table.name}.csv", study_tables.csv_rows(done))
    if is_leader():
        stem = "-".join(["results", *(only or [])])  # so that a part never replaces the whole
        write_text(output / f"{stem}.json", json.dumps(results))
        write_text(output / f"{stem}.md", study_tables.markdown_report(results))
    return results


def jobs_of(table: Table) -> list[Job]:
    """Make a job of each of a table's cells, which checks their settings."""
    with error_context(f"table {table.name}"):
        check_choice("kind", table.kind, KINDS)
        for figure in table.figures:
            check_choice("figure", figure, KINDS[table.kind].FIGURES)
        try:
            return [KINDS[table.kind](**cell.settings) for cell in table.cells]
        except TypeError as error:
            raise InputError(f"a setting has the wrong type or length ({error})") from error


def _run_table(table: Table, jobs: list[Job], folder: Path, progress: Progress) -> TableResult:
    def run_cells(pairs: Sequence[tuple[Cell, Job]]) -> Iterator[CellResult]:
        for cell, job in pairs:
            stored = _run_once(job, cell.settings, table, folder)
            yield cast(CellResult, {"row": cell.row, "published": cell.published} | stored)

    cells = []
    for result in shared_out(list(zip(table.cells, jobs, strict=True)), run_cells):
        cells.append(result)
        progress(f"{table.name}, cell", len(cells), len(table.cells))
    measures = {name.split()[0] for cell in cells for name in cell["measures"]}
    for name in table.show:
        check_choice(f"each entry of {table.name}'s `show`", name.split()[0], sorted(measures))
    return TableResult(
        name=table.name, title=table.title, show=table.show, pivot=table.pivot, cells=cells
    )


def _run_once(job: Job, settings: dict[str, Any], table: Table, folder: Path) -> dict[str, Any]:
    """A cell's stored results. They are made first if no earlier run left them."""
    examples = job.inputs()
    record = {
        "kind": table.kind,
        "settings": settings,
        "resolved": repr(job.resolved),
        "seeds": table.seeds,
        "data_sha256": {f"{e.source} {e.channel or ''}".strip(): e.digest for e in examples},
        "versions": {name: version(name) for name in LIBRARIES},
    }
    identity = json.dumps([record, [example.facts for example in examples]], sort_keys=True)
    digest = cache_key(identity, _model_code(settings))  # which covers the package's own code
    file = folder / f"{digest[:NAME_DIGITS]}.json"
    stored = json.loads(file.read_bytes()) if file.is_file() else None
    if stored and ("tsne" not in table.figures or "tsne" in stored["details"]):
        return stored
    host = {"device": default_device().device_kind, "python": platform.python_version()}
    text = json.dumps({**record, **host, **job.run(table.seeds, table.figures)})
    write_text(file, text)
    return json.loads(text)


def _model_code(settings: dict[str, Any]) -> bytes:
    """The file of a user's own model, since editing it must rerun the cell."""
    stem, _, _ = str(settings.get("model")).rpartition(".py:")
    return Path(f"{stem}.py").read_bytes() if stem else b""


def _draw(table: Table, done: TableResult, first_job: Job, output: Path) -> None:
    for figure in table.figures:
        stem = f"{table.name}-{figure}"
        paths = [output / f"{stem}.png", output / f"{stem}.pdf"]
        if figure == "modes":
            assert isinstance(first_job, Denoising)
            noisy, result, fs = first_job.first_draw(table.seeds[0])
            plot_denoised(noisy, result, *paths, fs=fs, title=table.title)
        else:
            study_plots.draw(figure, done, paths)
