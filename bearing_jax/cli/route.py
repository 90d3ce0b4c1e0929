"""The `route` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import console, options, reading, scheduled
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.cli.trend import DateOrder
from bearing_jax.reports.display import Display

Table = Annotated[
    Path,
    typer.Argument(
        help="A spreadsheet with a row for each measuring point: machine, point, files, rpm, "
        "bearing, and optionally power_kw, foundation, vanes, teeth, mains, unit, sensitivity, "
        "fs, channel and replaced."
    ),
]
Since = Annotated[
    str | None,
    typer.Option(
        metavar="DATE",
        help="When the last round began. Points with nothing newer are not measured. "
        "[default: from each point's usual interval]",
    ),
]
Unit = Annotated[
    str | None,
    typer.Option(help="The unit wherever that cell is empty, such as g, in place of the files'."),
]


def route(
    table: Table,
    report: options.Report = None,
    csv: scheduled.Csv = None,
    fail_on: scheduled.FailOn = None,
    since: Since = None,
    date_order: DateOrder = None,
    mains: options.Mains = None,
    unit: Unit = None,
    catalogue: options.Catalogue = None,
    velocity_unit: options.VelocityUnit = "mm/s",
    frequency_unit: options.FrequencyUnit = "Hz",
    fresh: options.Fresh = False,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """List a plant's machines, the most urgent first. A rerun reads only new files."""
    import bearing_jax as bj
    from bearing_jax.core.reading_options import ReadingOptions
    from bearing_jax.reports.csv_table import check_csv
    from bearing_jax.reports.route_fields import machine_fields
    from bearing_jax.reports.route_text import describe_route

    layout = ReadingOptions(
        encoding=encoding, skip_rows=skip_rows, columns=columns, time_column=time_column
    )
    defaults = bj.Machine(mains=mains, unit=unit, catalogue=catalogue, reading=layout)
    display = Display(velocity_unit, frequency_unit)
    options.check_report(report)
    check_csv(csv, [table])
    keep_compiled_code()
    with shown_progress() as progress:
        found = bj.route(
            table,
            machine=defaults,
            since=since,
            date_order=date_order,
            resume=not fresh,
            progress=progress,
        )
    if json:
        for machine in found:
            console.show(machine_fields(machine), "", as_json=True)
    else:
        print(describe_route(found, display), flush=True)
    for bad in found.bad_files:
        console.show_note(f"error: {bad.file}: {bad.error}")
    if csv:
        bj.write_csv(csv, found)
        console.log.info("Wrote %s", csv)
    if report:
        bj.write_report(report, found, display=display)
        console.log.info("Wrote %s", report)
    scheduled.exit_if_reached(fail_on, [found.priority])
    if found.bad_files:
        raise typer.Exit(1)
