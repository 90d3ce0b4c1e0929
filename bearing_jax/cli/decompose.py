"""The `decompose` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bearing_jax.cli import each_file, options, reading
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.json_fields import decomposition_fields
from bearing_jax.reports.text import describe_decomposition


def decompose(
    files: options.Files,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The .mat, .npz, .npy, .csv or .wav file, or the folder, to write to. "
            "[default: ./NAME_modes.mat, if unused]",
        ),
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="vmd|mvmd|svmd",
            help="mvmd takes all of a sensor's axes together, and svmd finds the number of modes.",
        ),
    ] = "vmd",
    modes: Annotated[
        int | None,
        typer.Option(help="The number of modes, K. For svmd, the most. [default: 6; svmd 32]"),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(help="The bandwidth penalty; larger is narrower. [default: 2000; svmd 20000]"),
    ] = None,
    tau: Annotated[
        float | None, typer.Option(help="Above 0, the modes are pushed to add up to the signal.")
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="uniform|peak|zero|random", help="Where the centres start."),
    ] = None,
    tol: Annotated[
        float | None, typer.Option(help="The change at which to stop. [default: 1e-7]")
    ] = None,
    max_iter: Annotated[int | None, typer.Option(help="The most sweeps. [default: 500]")] = None,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Split recordings into band-limited modes."""
    from bearing_jax.core.errors import error_context
    from bearing_jax.core.reading_options import ReadingOptions
    from bearing_jax.io.folders import expand
    from bearing_jax.io.outputs import (
        MODES_MARK,
        check_outputs,
        note_written,
        origin_of,
        output_paths,
        real_path,
        without_own_results,
    )
    from bearing_jax.io.reading import read
    from bearing_jax.signal.mode_files import (
        FORMATS,
        KIND,
        channels_for,
        decompose_file,
        settings_for,
    )
    from bearing_jax.signal.quality import with_losses_filled

    settings: dict[str, Any] = {
        "modes": modes,
        "alpha": alpha,
        "tau": tau,
        "init": init,
        "tol": tol,
        "max_iter": max_iter,
    }
    settings_for(method, settings)  # so that a wrong one is named once, and not for each file
    layout = ReadingOptions(
        encoding=encoding, skip_rows=skip_rows, columns=columns, time_column=time_column
    )
    target = output or Path()
    files = without_own_results(expand(files), target, channel)
    outputs = output_paths(
        files, target, FORMATS, mark=MODES_MARK, channel=channel, replace=output is not None
    )
    check_outputs(outputs.values(), files, KIND)
    plots = options.plot_paths(files, plot, channel, mark=MODES_MARK)
    keep_compiled_code()

    def work(file: Path) -> each_file.Result:
        recording = read(file, fs=fs, channel=channel, reading=layout)
        (each_file.warn if method == "mvmd" else each_file.announce)(recording)
        with error_context(file):
            recording = with_losses_filled(recording)
        result = decompose_file(recording, outputs[file], method=method, **settings)
        wrote = [str(outputs[file])]
        if plot:
            from bearing_jax.reports.decomposition_plots import plot_modes

            plot_modes(result, plots[file], fs=recording.fs, title=file.name)
            note_written(plots[file], "plot", origin_of(file, channel))
            wrote.append(str(plots[file]))
        channels = channels_for(method, recording)
        fields = decomposition_fields(file, channels, method, result, outputs[file])
        return each_file.Result(fields=fields, text=describe_decomposition(fields), wrote=wrote)

    targets = real_path(target), real_path(plot) if plot else None
    job = None if fresh else ("decompose", method, settings, fs, channel, layout, targets)
    each_file.for_each(files, work, json, job=job)
