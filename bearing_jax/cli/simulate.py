from pathlib import Path
from typing import Annotated, Any

import typer

from bearing_jax.cli import options
from bearing_jax.errors import InputError


def simulate(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A .mat, .npy, .csv or .wav file; or a folder, for a whole rig."
        ),
    ],
    fault: Annotated[
        list[str] | None,
        typer.Option(
            help="healthy, outer, inner, ball, cage, or a compound such as outer+ball. Repeat it "
            "for a rig's classes. [default: outer; for a rig, the five]"
        ),
    ] = None,
    seconds: Annotated[float, typer.Option(help="Each recording's length.")] = 4.0,
    fs: Annotated[float, typer.Option("--fs", help="Sample rate in Hz.")] = 12_000.0,
    rpm: Annotated[float, typer.Option(help="Shaft speed.")] = 1_797.0,
    orders: Annotated[
        str | None, typer.Option(help="BPFO,BPFI,BSF,FTF as shaft orders. [default: a 6205's]")
    ] = None,
    snr_db: Annotated[float, typer.Option(help="The fault's power over the noise's.")] = 0.0,
    bearings: Annotated[int, typer.Option(help="Bearings a class, for a rig.")] = 8,
    seed: options.Seed = 0,
) -> None:
    """Simulate one recording, or a labelled rig with its manifest."""
    import bearing_jax as bj
    from bearing_jax.datasets.simulator import FAULTS

    settings: dict[str, Any] = {"seconds": seconds, "fs": fs, "rpm": rpm, "snr_db": snr_db}
    if orders:
        try:
            settings["orders"] = [float(order) for order in orders.split(",")]
        except ValueError as error:
            raise InputError(f"--orders must be four numbers, got {orders!r}") from error
    if output.is_dir() or not output.suffix:
        rig = bj.simulate_rig(fault or FAULTS, bearings=bearings, seed=seed, **settings)
        print(f"Wrote {len(rig)} recordings and {bj.write_rig(output, rig)}")
    else:
        made = bj.simulate("+".join(fault or ["outer"]), seed=seed, **settings)
        bj.write_signal(output, made.signal, fs=made.fs, rpm=made.rpm)
        print(f"Wrote {output}")
