"""The `train` command."""

import inspect
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from bearing_jax.cli import console, options, reading, scores
from bearing_jax.cli.progress import shown_progress
from bearing_jax.cli.runtime import keep_compiled_code
from bearing_jax.core.errors import InputError
from bearing_jax.reports import score_text

SCORING, FEATURES, NETWORK, FITTING = "Scoring", "Features", "The network", "Fitting"


def _option(panel: str, help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False)


def train(
    data: Annotated[
        str | None, typer.Argument(help=f"{options.DATA_HELP} [default: the simulated rig]")
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            help="The network: gat, tagcn-transformer, tagcn, gcn, graph-transformer, mlp, cnn, "
            "attention, wdcnn, or your own as FILE.py:CLASS."
        ),
    ] = "gat",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The model file to write. [default: ./model.npz, if unused]"
        ),
    ] = None,
    preset: Annotated[
        str,
        typer.Option(
            help="The settings to start from: default, or paper for the paper's sizes and random "
            "split."
        ),
    ] = "default",
    start: Annotated[
        Path | None,
        typer.Option(help="A model file to fine-tune. It settles the network and its features."),
    ] = None,
    model_code: options.ModelCode = None,
    split: Annotated[
        str | None,
        _option(SCORING, "How to hold data out: auto, bearing, recording, time or random."),
    ] = None,
    held_out: Annotated[
        float | None,
        _option(SCORING, "The share for the test, and again for validation. 0 trains on all."),
    ] = None,
    folds: Annotated[
        str | None,
        _option(
            SCORING,
            "Score on this many folds by bearing, on each rig left out (rigs), or from each rig "
            "to each other (pairs). The model that is written is then trained on all the data.",
        ),
    ] = None,
    seeds: Annotated[int, _option(SCORING, "Score from this many seeds, with their spread.")] = 1,
    report: options.Report = None,
    csv: scores.Csv = None,
    features: Annotated[
        str | None,
        _option(
            FEATURES,
            "What the network sees: orders, spectrum+envelope, spectrum or time. The default is "
            "orders where the speed and bearing are known and they suit the classes.",
        ),
    ] = None,
    sensors: Annotated[
        str | None, _option(FEATURES, "Several channels to read as one graph, such as DE,FE.")
    ] = None,
    denoiser: Annotated[
        str | None, _option(FEATURES, "The denoiser to apply first: default, paper or none.")
    ] = None,
    window: Annotated[int | None, _option(FEATURES, "The number of samples in a window.")] = None,
    hop: Annotated[int | None, _option(FEATURES, "The samples between windows' starts.")] = None,
    nodes: Annotated[int | None, _option(FEATURES, "The number of windows in a graph.")] = None,
    neighbours: Annotated[int | None, _option(FEATURES, "The links from each node.")] = None,
    turns: Annotated[
        int | None, _option(FEATURES, "The shaft's turns in a block of order features.")
    ] = None,
    track_speed: Annotated[
        bool | None, _option(FEATURES, "Resample at even shaft angles first.", "--track-speed")
    ] = None,
    width: Annotated[int | None, _option(NETWORK, "The width of each layer.")] = None,
    depth: Annotated[int | None, _option(NETWORK, "The number of layers.")] = None,
    dense_width: Annotated[int | None, _option(NETWORK, "The width of the dense layer.")] = None,
    dropout: Annotated[float | None, _option(NETWORK, "The share of it to drop.")] = None,
    pool: Annotated[
        bool | None, _option(NETWORK, "Decide once for each graph.", "--pool/--no-pool")
    ] = None,
    heads: Annotated[int | None, _option(NETWORK, "The number of attention heads.")] = None,
    hops: Annotated[int | None, _option(NETWORK, "How many edges a TAGCN layer reaches.")] = None,
    others: Annotated[
        list[str] | None,
        _option(NETWORK, "Any other field, such as weighted=true. Repeat it for more.", "--set"),
    ] = None,
    optimizer: Annotated[str | None, _option(FITTING, "adamw, adam or sgd.")] = None,
    learning_rate: Annotated[float | None, _option(FITTING, "The optimizer's rate.")] = None,
    epochs: Annotated[int | None, _option(FITTING, "The passes over the training data.")] = None,
    batch_size: Annotated[int | None, _option(FITTING, "The most graphs in one step.")] = None,
    augment: Annotated[
        bool | None,
        _option(
            FITTING,
            "Vary the training data's speed and colour, for use at other loads.",
            "--augment/--no-augment",
        ),
    ] = None,
    simulated: Annotated[
        bool | None,
        _option(FITTING, "Add simulated machines to order features.", "--simulated/--no-simulated"),
    ] = None,
    graphs_per_class: Annotated[
        int | None, _option(FITTING, "The fewest training graphs of each class.")
    ] = None,
    total_graphs: Annotated[
        int | None, _option(FITTING, "The graphs in all, in place of --graphs-per-class.")
    ] = None,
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
    given = locals()
    import bearing_jax as bj
    from bearing_jax.datasets.loading import manifest_of
    from bearing_jax.io.outputs import check_outputs, unused_path
    from bearing_jax.learning.recipes import SETTINGS

    settings = {name: given[name] for name in [*SETTINGS, "heads", "hops"]} | _fields(others or [])
    settings = {name: value for name, value in settings.items() if value is not None}
    is_crossed = folds is not None or seeds != 1
    if start and is_crossed:
        raise InputError("--start fine-tunes one model, so it takes no --folds or --seeds")
    if held_out == 0 and not folds and (report or csv):
        raise InputError("with --held-out 0 there are no scores to write; add --folds")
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
    earlier = bj.load_model(start, module=model_code) if start else None
    names = [name.strip() for name in sensors.split(",")] if sensors else None
    examples = bj.load_dataset(
        data,
        machine=machine,
        sensors=names or (earlier.pipeline.sensors if earlier else None) or None,
        usual_channel=earlier.channel if earlier else None,
    )
    code_file, _, _ = model.rpartition(":")
    inputs = [Path(data), manifest_of(Path(data))] if data else []
    inputs += [Path(example.source) for example in examples]
    check_outputs([output], [*inputs, code_file, start or ""], "model")
    scores.check_files(report, csv, inputs)
    with shown_progress() as progress:
        settings |= {"model": model, "preset": preset, "seed": seed, "progress": progress}
        crossed = None
        if is_crossed:
            count = int(folds) if folds and folds.isdecimal() else folds
            crossed = bj.cross_validate(examples, folds=count, seeds=seeds, **settings)
        if folds:
            settings["held_out"] = 0
        trained = bj.train(examples, start=earlier, **settings)
    bj.save_model(trained.model, output)

    found, lines = crossed or trained.test, [score_text.NOT_SCORED]
    if crossed:
        lines = [score_text.describe_cross_validation(crossed)]
    elif trained.test:
        lines = [score_text.describe_evaluation(trained.test)]
    written = scores.write_files(found, trained.model, report, csv) if found else []
    lines += [f"Wrote {path}" for path in (output, *written)]
    console.show(score_text.training_fields(trained, output, crossed), "\n".join(lines), json)


def _fields(assignments: list[str]) -> dict[str, Any]:
    """Read each NAME=VALUE of `--set` as a line of TOML, as an experiment file would hold it."""
    try:
        fields = tomllib.loads("\n".join(assignments))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'--set takes NAME=VALUE, such as dense_depth=2, weighted=true or kind="text" ({error})'
        ) from error
    if taken := sorted(fields.keys() & inspect.signature(train).parameters.keys()):
        raise InputError(f"`{taken[0]}` has an option of its own, so it is not for --set")
    return fields
