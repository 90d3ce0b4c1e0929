"""The `simulate` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bearing_jax.cli import options
from bearing_jax.cli.progress import shown_progress
from bearing_jax.core.errors import InputError
from bearing_jax.machine.bearings import BEARINGS

Velocity = Annotated[float, typer.Option(help="Add this fault, at this many mm/s RMS.")]
Acceleration = Annotated[float, typer.Option(help="Add this fault, at this many g RMS.")]
PLANT_OPTIONS = ("machines", "months", "seconds", "fs", "seed")


def simulate(
    context: typer.Context,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="A .mat, .npy, .csv or .wav file; or a folder, for several."
        ),
    ],
    fault: Annotated[
        list[str] | None,
        typer.Option(
            help="The fault: healthy, outer, inner, ball, cage, or a compound such as outer+ball. "
            "One recording may also have unbalance, misalignment, looseness, electrical, "
            "lubrication or gear. "
            "Repeat it for a rig's classes. "
            "[default: outer, unless another is added; all five for a rig]"
        ),
    ] = None,
    seconds: Annotated[float, typer.Option(help="The length of each recording.")] = 4.0,
    fs: Annotated[float, typer.Option("--fs", help="The sample rate in Hz.")] = 12_000.0,
    rpm: Annotated[float, typer.Option(help="The shaft speed in rpm.")] = 1_797.0,
    end_rpm: Annotated[
        float | None,
        typer.Option(help="Run up or down to this speed. A MAT file then holds a tachometer too."),
    ] = None,
    bearing: options.Bearing = None,
    orders: options.Orders = None,
    geometry: options.Geometry = None,
    catalogue: options.Catalogue = None,
    outer_ring_turns: options.OuterRingTurns = False,
    plant: Annotated[
        bool, typer.Option("--plant", help="Write a small plant for `route`, with its table.")
    ] = False,
    machines: Annotated[int, typer.Option(help="The number of machines in a plant.")] = 8,
    months: Annotated[int, typer.Option(help="The number of a plant's monthly rounds.")] = 9,
    snapshots: Annotated[
        int | None, typer.Option(help="Write this many days of a machine whose fault grows.")
    ] = None,
    snr_db: Annotated[float, typer.Option(help="The fault's power over the noise's, in dB.")] = 0.0,
    bearings: Annotated[
        int, typer.Option(help="The number of bearings in each class of a rig.")
    ] = 8,
    level_g: Annotated[
        float | None,
        typer.Option(
            help="A bearing defect's RMS in g, which scales the machine's own vibration too. "
            "[default: 1, or 0.04 beside another fault]"
        ),
    ] = None,
    unbalance: Velocity = 0.0,
    misalignment: Velocity = 0.0,
    looseness: Velocity = 0.0,
    electrical: Velocity = 0.0,
    lubrication: Acceleration = 0.0,
    gear: Acceleration = 0.0,
    teeth: Annotated[int | None, typer.Option(help="The number of teeth of the gear.")] = None,
    mains: Annotated[
        float | None, typer.Option(help="The supply's frequency in Hz. [default: 50]")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Simulate one recording, a labelled rig, a machine's history or a plant."""
    import bearing_jax as bj
    from bearing_jax.datasets.simulation.machine_faults import MACHINE_FAULTS
    from bearing_jax.datasets.simulation.simulator import FAULTS, faults_in
    from bearing_jax.io.outputs import check_outputs, note_written
    from bearing_jax.machine.machine import check_one_bearing_and_speed

    if plant or {"machines", "months"} & _given(context).keys():
        _write_plant(output, _given(context))
        return
    machine = options.machine_from(
        bearing=bearing,
        orders=orders,
        geometry=geometry,
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
    )
    check_one_bearing_and_speed(machine)
    settings: dict[str, Any] = {
        "seconds": seconds,
        "fs": fs,
        "rpm": rpm,
        "snr_db": snr_db,
        "orders": machine.orders or BEARINGS["6205"],
    }
    sizes = {
        "unbalance": unbalance,
        "misalignment": misalignment,
        "looseness": looseness,
        "electrical": electrical,
        "lubrication": lubrication,
        "gear": gear,
    }
    sizes = {kind: size for kind, size in sizes.items() if size}
    others = {"level_g": level_g, "teeth": teeth, "mains": mains, **sizes}
    for_one: dict[str, Any] = {name: value for name, value in others.items() if value is not None}
    compound = "+".join(fault or ["healthy" if sizes else "outer"])
    if output.suffix and not output.is_dir() and snapshots is None:
        check_outputs([output], kind="simulation")
        settings["rpm"] = rpm if end_rpm is None else (rpm, end_rpm)
        made = bj.simulate(compound, seed=seed, **settings, **for_one)
        is_in_g = level_g or sizes or set(faults_in(compound)) & set(MACHINE_FAULTS)
        unit = "g" if is_in_g else None
        tach = None if end_rpm is None else made.tach
        bj.write_signal(output, made.signal, fs=made.fs, rpm=made.rpm, tach=tach, signal_unit=unit)
        note_written(output, "simulation")
        print(f"Wrote {output}")
    elif end_rpm is not None or for_one:
        option = next(iter(for_one), "end_rpm").replace("_", "-")
        raise InputError(f"--{option} is for one recording; give -o a file's name")
    elif snapshots is not None:
        bj.write_history(output, compound, days=snapshots, seed=seed, **settings)
        print(f"Wrote {snapshots} snapshots to {output}")
    else:
        rig = bj.simulate_rig(fault or FAULTS, bearings=bearings, seed=seed, **settings)
        manifest = bj.write_rig(output, rig, replaceable=True)
        print(f"Wrote {len(rig)} recordings and {manifest}")


def _given(context: typer.Context) -> dict[str, Any]:
    """Return the options that were typed, since a plant has defaults of its own."""
    sources = {name: context.get_parameter_source(name) for name in context.params}
    typed = (name for name, source in sources.items() if source and source.name != "DEFAULT")
    return {name: context.params[name] for name in typed if name not in ("output", "plant")}


def _write_plant(folder: Path, settings: dict[str, Any]) -> None:
    import bearing_jax as bj

    if unused := [name.replace("_", "-") for name in settings if name not in PLANT_OPTIONS]:
        raise InputError(f"a plant has its own machines and faults; leave out --{unused[0]}")
    if folder.suffix and not folder.is_dir():
        raise InputError(f"a plant is a folder of files; give -o a folder's name, not {folder}")
    with shown_progress() as progress:
        table = bj.write_plant(folder, progress=progress, **settings)
    print(f"Wrote a plant and its table. Try: bearing-jax route {table} --report plant.html")
