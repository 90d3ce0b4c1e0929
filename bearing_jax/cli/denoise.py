from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import console, options
from bearing_jax.cli.descriptions import describe_modes
from bearing_jax.cli.runtime import keep_compiled_code


def denoise(
    files: options.Files,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .mat, .npy, .csv or .wav file, or a folder. "
            "[default: ./NAME_denoised.mat, if unused]",
        ),
    ] = None,
    preset: Annotated[str, typer.Option(help="default or paper.")] = "default",
    method: Annotated[
        str, typer.Option(help="woa-vmd, ga-vmd, random-vmd, grid-vmd, emd, eemd, ceemd, wavelet.")
    ] = "woa-vmd",
    objective: Annotated[
        str | None, typer.Option(help="risk, envelope-entropy or kurtosis.")
    ] = None,
    k_range: Annotated[tuple[int, int] | None, typer.Option(help="Lowest and highest K.")] = None,
    alpha_range: Annotated[
        tuple[float, float] | None, typer.Option(help="Lowest and highest alpha.")
    ] = None,
    population: Annotated[int | None, typer.Option(help="The number of whales.")] = None,
    iterations: Annotated[int | None, typer.Option(help="The search's iterations.")] = None,
    plot: options.Plot = None,
    fs: options.Fs = None,
    channel: options.Channel = None,
    seed: options.Seed = 0,
    fresh: options.Fresh = False,
    json: options.Json = False,
) -> None:
    """Remove noise from recordings."""
    from bearing_jax.denoising.files import denoise_file
    from bearing_jax.denoising.settings import denoiser
    from bearing_jax.io.reading import expand, read
    from bearing_jax.io.writing import (
        PLOT_FORMATS,
        SIGNAL_FORMATS,
        check_outputs,
        output_paths,
        unused_path,
    )

    settings = denoiser(
        preset,
        method=method,
        objective=objective,
        k_range=k_range,
        alpha_range=alpha_range,
        population=population,
        iterations=iterations,
    )
    files = expand(files)
    outputs = output_paths(files, output or Path(), SIGNAL_FORMATS)
    if output is None:  # nobody asked for these names, so earlier results keep them
        outputs = {file: unused_path(path) for file, path in outputs.items()}
    plots = output_paths(files, plot, PLOT_FORMATS) if plot else {}
    check_outputs([*outputs.values(), *plots.values()], files)
    keep_compiled_code()

    def work(file: Path) -> console.Result:
        recording = read(file, fs=fs, channel=channel)
        console.announce(recording)
        result = denoise_file(recording, outputs[file], preset=settings, seed=seed)
        if plot:
            from bearing_jax.reports.denoising import plot_denoised

            plot_denoised(recording.samples, result, plots[file], fs=recording.fs, title=file.name)
        fields = {
            "file": str(file),
            "channel": recording.channel.name,
            "output": str(outputs[file]),
            "fs": recording.fs,
            "k": result.k,
            "alpha": result.alpha,
            "centers": result.centers.tolist(),
            "correlations": result.correlations.tolist(),
            "kept": result.kept.tolist(),
        }
        heading = f"{file} ({recording.channel.name}) -> {outputs[file]}"
        text = f"{heading}\n{describe_modes(result, recording.fs)}"
        return console.Result(
            fields, text, [str(paths[file]) for paths in (outputs, plots) if paths]
        )

    targets = (output or Path()).resolve(), plot and plot.resolve()
    job = None if fresh else ("denoise", settings, fs, channel, seed, targets)
    console.for_each(files, work, json, job=job)
