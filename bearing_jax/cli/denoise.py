"""The `denoise` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import each_file, options, reading
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.json_fields import denoising_fields
from bearing_jax.reports.text import describe_modes

HARDLY_ANY_SHARE = 0.005  # of the power
LITTLE_NOISE = (
    "Hardly any of it is evidently white noise. To remove more, give --noise a recording of the "
    "noise alone, or --noise coloured."
)


def denoise(
    files: options.Files,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The .mat, .npy, .csv or .wav file, or the folder, to write to. "
            "[default: ./NAME_denoised.mat, if unused]",
        ),
    ] = None,
    noise: Annotated[
        str | None,
        typer.Option(
            help="The noise to remove: white, coloured (which takes the spectrum's slope for "
            "noise), or a recording of the noise alone. [default: white]"
        ),
    ] = None,
    joint: Annotated[
        bool,
        typer.Option("--joint", help="Denoise all of a sensor's axes together, with shared modes."),
    ] = False,
    preset: Annotated[
        str, typer.Option(help="The settings to start from: default or paper.")
    ] = "default",
    method: Annotated[
        str,
        typer.Option(
            help="The method: woa-vmd, pso-vmd, gwo-vmd, ga-vmd, random-vmd, grid-vmd, wiener, "
            "wavelet, emd, eemd or ceemd."
        ),
    ] = "woa-vmd",
    objective: Annotated[
        str | None,
        typer.Option(help="What the search optimises: risk, envelope-entropy or kurtosis."),
    ] = None,
    k_range: Annotated[
        tuple[int, int] | None, typer.Option(help="The lowest and highest number of modes, K.")
    ] = None,
    alpha_range: Annotated[
        tuple[float, float] | None,
        typer.Option(help="The lowest and highest bandwidth penalty, alpha."),
    ] = None,
    population: Annotated[
        int | None, typer.Option(help="The number of candidates in the search.")
    ] = None,
    iterations: Annotated[
        int | None, typer.Option(help="The number of iterations of the search.")
    ] = None,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
    seed: options.Seed = 0,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Remove noise from recordings."""
    from bearing_jax.core.channels import joint_channels
    from bearing_jax.core.reading_options import ReadingOptions
    from bearing_jax.core.recording import Recording
    from bearing_jax.denoising.denoise import Denoised, channel_of
    from bearing_jax.denoising.files import KIND, denoise_file, noise_recording
    from bearing_jax.denoising.settings import denoiser
    from bearing_jax.io.folders import expand
    from bearing_jax.io.outputs import (
        OUTPUT_MARK,
        check_outputs,
        note_written,
        origin_of,
        output_paths,
        real_path,
        without_own_results,
    )
    from bearing_jax.io.reading import read
    from bearing_jax.io.writing import SIGNAL_FORMATS
    from bearing_jax.runtime.outcomes import stamp
    from bearing_jax.signal.quality import with_losses_filled

    settings = denoiser(
        preset,
        method=method,
        objective=objective,
        k_range=k_range,
        alpha_range=alpha_range,
        population=population,
        iterations=iterations,
    )
    layout = ReadingOptions(
        encoding=encoding, skip_rows=skip_rows, columns=columns, time_column=time_column
    )
    target = output or Path()
    files = without_own_results(expand(files), target, channel)
    known_noise = noise_recording(noise, fs, layout)
    noise_files = [Path(known_noise.source)] if isinstance(known_noise, Recording) else []
    if len(files) > 1:  # the noise is often kept in the recordings' folder
        files = [file for file in files if real_path(file) not in map(real_path, noise_files)]
    # Without -o nobody asked for these names, so earlier results keep them.
    outputs = output_paths(
        files, target, SIGNAL_FORMATS, channel=channel, replace=output is not None
    )
    check_outputs(outputs.values(), files + noise_files, KIND)
    plots = options.plot_paths(files, plot, channel, mark=OUTPUT_MARK)
    keep_compiled_code()

    def work(file: Path) -> list[each_file.Result]:
        recording = read(file, fs=fs, channel=channel, reading=layout)
        (each_file.warn if joint else each_file.announce)(recording)
        result = denoise_file(
            recording, outputs[file], noise=known_noise, preset=settings, seed=seed, joint=joint
        )
        if not joint:
            return [shown(file, recording, result, is_plotted=bool(plot))]
        return [
            shown(
                file,
                replace(recording, selected=recording.channels.index(one)),
                channel_of(result, index),
                is_plotted=bool(plot) and one is recording.channel,
            )
            for index, one in enumerate(joint_channels(recording))
        ]

    def shown(
        file: Path, recording: Recording, result: Denoised, is_plotted: bool
    ) -> each_file.Result:
        wrote = [str(outputs[file])]
        if is_plotted:
            from bearing_jax.reports.denoising_plots import plot_denoised

            noisy = with_losses_filled(recording).samples
            plot_denoised(noisy, result, plots[file], fs=recording.fs, title=file.name)
            note_written(plots[file], "plot", origin_of(file, channel))
            wrote.append(str(plots[file]))
        fields = denoising_fields(file, recording, result, outputs[file])
        heading = f"{file} ({recording.channel.name}) -> {outputs[file]}"
        text = f"{heading}\n{describe_modes(result, recording.fs)}"
        if noise is None and settings.needs_floor and result.removed < HARDLY_ANY_SHARE:
            text += f"\n{LITTLE_NOISE}"
        return each_file.Result(fields=fields, text=text, wrote=wrote)

    targets = real_path(target), real_path(plot) if plot else None
    noise_used = noise, list(map(stamp, noise_files))
    source = fs, channel, joint, layout
    job = None if fresh else ("denoise", settings, noise_used, source, seed, targets)
    each_file.for_each(files, work, json, job=job)
