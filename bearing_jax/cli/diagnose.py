"""The `diagnose` command."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bearing_jax.cli import console, each_file, options, reading, scheduled
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.core.errors import error_context
from bearing_jax.reports.diagnosis_text import describe_diagnosis
from bearing_jax.reports.display import Display

if TYPE_CHECKING:
    from bearing_jax.core.recording import Recording
    from bearing_jax.machine.machine import Machine

Baseline = Annotated[
    Path | None,
    typer.Option(help="A recording of the same point in a sound state, at a like speed."),
]


def diagnose(
    files: options.Files,
    rpm: options.RpmOrRange = None,
    bearing: options.Bearings = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    mains: options.Mains = None,
    vanes: options.Vanes = None,
    teeth: options.Teeth = None,
    false_alarm_rate: options.FalseAlarmRate = 0.01,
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
    report: options.Report = None,
    plot: options.Plot = None,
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
    """Say what is wrong with a machine and how urgent it is, without labels or training."""
    import bearing_jax as bj
    from bearing_jax.io.folders import expand
    from bearing_jax.io.inputs import recordings_of
    from bearing_jax.io.outputs import check_outputs, note_written, origin_of, real_path
    from bearing_jax.reports.csv_table import check_csv, write_rows
    from bearing_jax.reports.diagnosis_rows import diagnosis_row, failure_row
    from bearing_jax.reports.json_fields import diagnosis_fields, urgency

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
    files = expand(files)
    inputs = [*files, baseline] if baseline else files
    check_csv(csv, inputs)
    plots = options.plot_paths(files, plot, channel)
    keep_compiled_code()
    with error_context("the baseline"):
        before = bj.diagnose(baseline, machine=machine) if baseline else None
    diagnosis_of = partial(
        bj.diagnose, machine=machine, false_alarm_rate=false_alarm_rate, baseline=before
    )

    def result_of(recording: Recording, file: Path, number: int | None) -> each_file.Result:
        each_file.warn(recording)
        found = diagnosis_of(recording)
        wrote = []
        if plot:
            path = plots[file].with_stem(f"{plots[file].stem}_{number}") if number else plots[file]
            check_outputs([path], [file], "plot")
            bj.plot_diagnosis(found, path, display=display)
            note_written(path, "plot", origin_of(file, channel))
            wrote.append(str(path))
        return each_file.Result(diagnosis_fields(found), describe_diagnosis(found, display), wrote)

    def work(file: Path) -> list[each_file.Result]:
        recordings = recordings_of(file, machine)
        return [
            result_of(recording, file, number if len(recordings) > 1 else None)
            for number, recording in enumerate(recordings, start=1)
        ]

    def finish(results: list[dict[str, Any]], failures: list[str]) -> None:
        if csv:
            rows = [diagnosis_row(fields) for fields in results]
            rows += [failure_row(_file_named(message, files), message) for message in failures]
            write_rows(csv, rows, inputs=inputs)
            console.log.info("Wrote %s", csv)
        if report:
            from bearing_jax.reports.html import MOST_DETAILED

            ranked = sorted(results, key=urgency)
            first, rest = ranked[:MOST_DETAILED], ranked[MOST_DETAILED:]
            detailed = (diagnosis_of(_read_again(one["file"], files, machine)) for one in first)
            bj.write_report(report, detailed, others=rest, failures=failures, display=display)
            console.log.info("Wrote %s", report)
        scheduled.exit_if_reached(fail_on, (one["priority"] for one in results))

    plot_target = real_path(plot) if plot else None
    readings_before = before.readings if before else None
    job = ("diagnose", machine, false_alarm_rate, plot_target, display, readings_before)
    then = finish if csv or report or fail_on else None
    each_file.for_each(files, work, json, job=None if fresh else job, then=then)


def _file_named(text: str, files: list[Path]) -> str | None:
    """Find the file whose path starts a recording's source, or an error's message."""
    return max((str(file) for file in files if text.startswith(str(file))), key=len, default=None)


def _read_again(source: str, files: list[Path], machine: Machine) -> Recording:
    """Find the recording that a result names."""
    from bearing_jax.io.inputs import recordings_of

    file = _file_named(source, files) or source
    return next(one for one in recordings_of(file, machine) if one.source == source)
