"""The `adapt` command."""

from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.cli import console, options, reading
from bearing_jax.cli.runtime import keep_compiled_code


def adapt(
    model: options.ModelFile,
    files: options.Files,
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model file to write.")],
    rpm: options.Rpm = None,
    bearing: options.Bearing = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    fs: options.Fs = None,
    channel: options.Channel = None,
    model_code: options.ModelCode = None,
    json: options.Json = False,
    encoding: reading.Encoding = None,
    skip_rows: reading.SkipRows = None,
    columns: reading.Columns = None,
    time_column: reading.TimeColumn = None,
) -> None:
    """Adapt a trained model to unlabelled recordings from another sensor, mounting or load."""
    import bearing_jax as bj
    from bearing_jax.io.outputs import check_outputs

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
    check_outputs([output], [model, *files], "model")
    keep_compiled_code()
    adapted = bj.adapt(bj.load_model(model, module=model_code), files, machine=machine)
    bj.save_model(adapted, output)
    count = adapted.provenance["adapted_to_recordings"]
    text = f"Adapted to {count} recording(s).\nWrote {output}"
    console.show({"recordings": count, "output": str(output)}, text, json)
