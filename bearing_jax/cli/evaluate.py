"""The `evaluate` command."""

from typing import Annotated

import typer

from bearing_jax.cli import console, options, reading, scores
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.score_text import describe_evaluation, evaluation_fields


def evaluate(
    model: options.ModelFile,
    data: Annotated[str, typer.Argument(help=options.DATA_HELP)],
    rpm: options.Rpm = None,
    bearing: options.Bearing = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    fs: options.Fs = None,
    channel: options.Channel = None,
    model_code: options.ModelCode = None,
    report: options.Report = None,
    csv: scores.Csv = None,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Score a model on labelled recordings, leaving out whatever it was trained on."""
    import bearing_jax as bj

    machine = options.machine_from(
        bearing=bearing,
        orders=orders,
        geometry=geometry,
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
        rpm=rpm,
        fs=fs,
        channel=channel,
        encoding=encoding,
        skip_rows=skip_rows,
        columns=columns,
        time_column=time_column,
    )
    scores.check_files(report, csv, [data])
    keep_compiled_code()
    loaded = bj.load_model(model, module=model_code)
    with shown_progress() as progress:
        result = bj.evaluate(loaded, data, machine=machine, progress=progress)
    written = scores.write_files(result, loaded, report, csv)
    text = "\n".join([describe_evaluation(result), *(f"Wrote {path}" for path in written)])
    console.show(evaluation_fields(loaded.name, result), text, json)
