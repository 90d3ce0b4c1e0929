"""The `predict` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import each_file, options, reading
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.json_fields import prediction_fields
from bearing_jax.reports.text import describe_prediction


def predict(
    model: options.ModelFile,
    files: options.Files,
    rpm: options.Rpm = None,
    bearing: options.Bearing = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    tach: options.Tach = None,
    pulses_per_turn: options.Pulses = 1,
    fs: options.Fs = None,
    channel: options.Channel = None,
    model_code: options.ModelCode = None,
    plot: Annotated[
        Path | None,
        typer.Option(help="A .png, .pdf or .svg file, or a folder, to plot the attention to."),
    ] = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Classify recordings with a trained model."""
    import bearing_jax as bj
    from bearing_jax.io.folders import expand
    from bearing_jax.machine.machine import check_one_bearing_and_speed
    from bearing_jax.runtime.outcomes import stamp

    machine = options.machine_from(
        bearing=bearing,
        orders=orders,
        geometry=geometry,
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
        rpm=rpm,
        tach=tach,
        pulses_per_turn=pulses_per_turn,
        fs=fs,
        channel=channel,
        encoding=encoding,
        skip_rows=skip_rows,
        columns=columns,
        time_column=time_column,
    )
    check_one_bearing_and_speed(machine)
    files = expand(files)
    plots = options.plot_paths(files, plot, channel)
    keep_compiled_code()
    loaded = bj.load_model(model, module=model_code)

    def result_of(recording: bj.Recording, drawing: Path | None) -> each_file.Result:
        recording = recording.prefer(loaded.channel)
        each_file.announce(recording)
        result = bj.predict(loaded, recording, machine=machine)
        if drawing:
            seen = bj.explain(loaded, recording, machine=machine)
            bj.plot_attention(seen, drawing, title=Path(recording.source).name)
        return each_file.Result(
            fields=prediction_fields(Path(recording.source), recording, result),
            text=describe_prediction(Path(recording.source), result),
        )

    def work(file: Path) -> list[each_file.Result]:
        recordings = bj.read_all(file, fs=fs, channel=channel, reading=machine.reading)
        # Of a file's several recordings, the first is plotted.
        return [result_of(one, None if n else plots.get(file)) for n, one in enumerate(recordings)]

    model_stamps = [stamp(model)]
    if model_code:
        code_file, _, _ = model_code.rpartition(":")
        model_stamps.append(stamp(code_file))
    job = None if fresh or plot else ("predict", model_stamps, machine)
    each_file.for_each(files, work, json, job=job)
