"""The `train` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import console, options, reading
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.reports.json_fields import training_fields
from bearing_jax.reports.text import describe_evaluation


def train(
    data: Annotated[
        str | None, typer.Argument(help=f"{options.DATA_HELP} [default: the simulated rig]")
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            help="The network: gat, tagcn-transformer, tagcn, gcn, graph-transformer, mlp, cnn, "
            "attention, or your own as FILE.py:CLASS."
        ),
    ] = "gat",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The model file to write. [default: ./model.npz, if unused]"
        ),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            help="How to hold data out: auto, bearing, recording, time or random. [default: auto]"
        ),
    ] = None,
    preset: Annotated[
        str,
        typer.Option(
            help="The settings to start from: default, or paper for the paper's sizes and random "
            "split."
        ),
    ] = "default",
    denoiser: Annotated[
        str | None, typer.Option(help="The denoiser to apply first: default, paper or none.")
    ] = None,
    features: Annotated[
        str | None,
        typer.Option(
            help="What the network sees: orders, spectrum+envelope, spectrum or time. "
            "[default: orders if the speed and bearing are known]"
        ),
    ] = None,
    augment: Annotated[
        bool,
        typer.Option(
            "--augment", help="Vary the training data's speed and colour, for use at other loads."
        ),
    ] = False,
    window: Annotated[int | None, typer.Option(help="The number of samples in a window.")] = None,
    nodes: Annotated[int | None, typer.Option(help="The number of windows in a graph.")] = None,
    epochs: Annotated[
        int | None, typer.Option(help="The number of passes over the training data.")
    ] = None,
    width: Annotated[int | None, typer.Option(help="The width of each layer.")] = None,
    depth: Annotated[int | None, typer.Option(help="The number of layers.")] = None,
    track_speed: Annotated[
        bool, typer.Option("--track-speed", help="Resample at even shaft angles first.")
    ] = False,
    rpm: options.Rpm = None,
    bearing: options.Bearing = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    fs: options.Fs = None,
    channel: options.Channel = None,
    seed: options.Seed = 0,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Train a classifier on labelled recordings, and score it on what was held out."""
    import bearing_jax as bj
    from bearing_jax.datasets.loading import manifest_of
    from bearing_jax.io.outputs import check_outputs, unused_path

    output = output or unused_path(Path("model.npz"))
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
    keep_compiled_code()
    examples = bj.load_dataset(data, machine=machine)
    code_file, _, _ = model.rpartition(":")
    inputs = [Path(data), manifest_of(Path(data))] if data else []
    sources = [example.source for example in examples]
    check_outputs([output], [*inputs, code_file, *sources], "model")
    with shown_progress() as progress:
        trained = bj.train(
            examples,
            model=model,
            preset=preset,
            seed=seed,
            progress=progress,
            split=split,
            denoiser=denoiser,
            features=features,
            augment=augment,
            track_speed=track_speed,
            window=window,
            nodes=nodes,
            epochs=epochs,
            width=width,
            depth=depth,
        )
    bj.save_model(trained.model, output)
    text = f"{describe_evaluation(trained.test)}\nWrote {output}"
    console.show(training_fields(trained, output), text, json)
