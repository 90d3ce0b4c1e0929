"""The `trend` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import console, options, reading, scheduled
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.display import Display

Snapshots = Annotated[
    list[Path], typer.Argument(help="A folder of one machine's snapshots, or the files themselves.")
]
Baseline = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE|FOLDER|DATE",
        help="The sound state, in place of the first snapshots. Repeat it for several.",
    ),
]
Replaced = Annotated[
    list[str] | None,
    typer.Option(
        metavar="DATE",
        help="When it was repaired, such as 2025-06-15. The baseline starts again there. "
        "Repeat it for each repair.",
    ),
]
DateOrder = Annotated[
    str | None,
    typer.Option(metavar="dmy|mdy|ymd", help="How to read a date such as 01.02.2025."),
]
Finished = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FOLDER",
        help="A like machine's history that ended in failure, to calibrate the time left. "
        "Give three or more.",
    ),
]
DiagnoseAll = Annotated[
    bool,
    typer.Option(
        "--diagnose-all",
        help="Diagnose every snapshot of a long history, not only those that show a change.",
    ),
]


def trend(
    folder: Snapshots,
    rpm: options.RpmOrRange = None,
    bearing: options.Bearings = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    mains: options.Mains = None,
    vanes: options.Vanes = None,
    teeth: options.Teeth = None,
    tach: options.Tach = None,
    pulses_per_turn: options.Pulses = 1,
    unit: options.Unit = None,
    sensitivity: options.Sensitivity = None,
    power_kw: options.PowerKw = None,
    foundation: options.Foundation = None,
    velocity_limits: options.VelocityLimits = None,
    high_frequency_limits: options.HighFrequencyLimits = None,
    peak_limits: options.PeakLimits = None,
    baseline: Baseline = None,
    replaced: Replaced = None,
    date_order: DateOrder = None,
    finished: Finished = None,
    diagnose_all: DiagnoseAll = False,
    report: options.Report = None,
    csv: scheduled.Csv = None,
    fail_on: scheduled.FailOn = None,
    velocity_unit: options.VelocityUnit = "mm/s",
    frequency_unit: options.FrequencyUnit = "Hz",
    fs: options.Fs = None,
    channel: options.Channel = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Say whether a machine is getting worse, and how urgent it is. Reruns read only new files."""
    import bearing_jax as bj
    from bearing_jax.reports.csv_table import check_csv, write_rows
    from bearing_jax.reports.trend_fields import trend_fields, trend_rows
    from bearing_jax.reports.trend_text import describe_trend
    from bearing_jax.runtime.hosts import is_leader

    machine = options.machine_from(
        bearing=bearing,
        orders=orders,
        geometry=geometry,
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
        mains=mains,
        vanes=vanes,
        teeth=teeth,
        rpm=rpm,
        tach=tach,
        pulses_per_turn=pulses_per_turn,
        unit=unit,
        fs=fs,
        channel=channel,
        sensitivity=sensitivity,
        power_kw=power_kw,
        foundation=foundation,
        velocity_limits=velocity_limits,
        high_frequency_limits=high_frequency_limits,
        peak_limits=peak_limits,
        encoding=encoding,
        skip_rows=skip_rows,
        columns=columns,
        time_column=time_column,
    )
    display = Display(velocity_unit, frequency_unit)
    options.check_report(report)
    check_csv(csv, folder)
    keep_compiled_code()
    with shown_progress() as progress:
        found = bj.trend(
            folder[0] if len(folder) == 1 else folder,
            machine=machine,
            baseline=baseline or None,
            replaced=replaced,
            date_order=date_order,
            finished=finished or (),
            diagnose_all=diagnose_all,
            resume=not fresh,
            progress=progress,
        )
    if is_leader():
        console.show(trend_fields(found, with_series=json), describe_trend(found, display), json)
        if csv:
            inputs = [snapshot.file for snapshot in found.snapshots if snapshot.file]
            write_rows(csv, trend_rows(found), inputs=inputs)
            console.log.info("Wrote %s", csv)
        if report:
            bj.write_report(report, found, display=display)
            console.log.info("Wrote %s", report)
    scheduled.exit_if_reached(fail_on, [found.priority])
