"""Options that several commands share."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bearing_jax.core.errors import InputError
from bearing_jax.core.reading_options import ReadingOptions
from bearing_jax.core.validation import check_positive
from bearing_jax.machine.bearings import fault_orders

if TYPE_CHECKING:
    from bearing_jax.machine.machine import Machine

DATA_HELP = (
    "A manifest CSV, a folder with a subfolder for each class, a folder of CWRU files, or `cwru`."
)

Files = Annotated[list[Path], typer.Argument(help="Recordings, or folders of them.")]
ModelFile = Annotated[Path, typer.Argument(help="A model file written by `train`.")]
Fs = Annotated[
    float | None, typer.Option("--fs", help="The sample rate in Hz, in place of the file's.")
]
Channel = Annotated[
    str | None, typer.Option(help="The channel to use, by its name or its index from 0.")
]
Seed = Annotated[int, typer.Option(help="The seed for everything that is left to chance.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, with one object on each line.")]
ModelCode = Annotated[
    str | None,
    typer.Option(help="Your own module as FILE.py:CLASS, if the model was trained with one."),
]
Plot = Annotated[
    Path | None, typer.Option(help="A .png, .pdf or .svg file, or a folder, to plot to.")
]
Report = Annotated[Path | None, typer.Option(help="An .html file to write a report to.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Redo files that an earlier run finished.")]
Rpm = Annotated[
    float | None, typer.Option(help="The shaft speed in rpm, to within 6 %. [default: the file's]")
]
RpmOrRange = Annotated[
    str | None,
    typer.Option(
        metavar="RPM|LOW:HIGH",
        help="The shaft speed in rpm, to within 6 %, or a range such as 600:1500 that it lies in. "
        "[default: the file's]",
    ),
]
Bearing = Annotated[
    list[str] | None, typer.Option(help='The bearing\'s designation, such as 6309 or "NU 210 ECP".')
]
Bearings = Annotated[
    list[str] | None,
    typer.Option(
        help='The bearing\'s designation, such as 6309 or "NU 210 ECP". '
        "Repeat it for several at one point."
    ),
]
Catalogue = Annotated[
    Path | None,
    typer.Option(help="A CSV file of your own bearings, with names and orders or geometries."),
]
OuterRingTurns = Annotated[
    bool,
    typer.Option("--outer-ring-turns", help="The outer ring turns, as in a wheel or an idler."),
]
Mains = Annotated[
    float | None,
    typer.Option(metavar="50|60", help="The supply's frequency in Hz. [default: either]"),
]
Vanes = Annotated[
    list[int] | None,
    typer.Option(help="The number of vanes or blades on the shaft. Repeat it for several."),
]
Teeth = Annotated[
    list[int] | None,
    typer.Option(help="The number of teeth of a gear on the shaft. Repeat it for several."),
]
FalseAlarmRate = Annotated[
    float, typer.Option(help="The share of sound recordings that may raise an alarm.")
]
Orders = Annotated[
    str | None,
    typer.Option(help="The bearing's BPFO,BPFI,BSF,FTF as multiples of the shaft speed."),
]
Geometry = Annotated[
    str | None,
    typer.Option(help="The bearing's BALLS,BALL_DIAMETER,PITCH_DIAMETER[,CONTACT_ANGLE_DEG]."),
]
Tach = Annotated[
    str | None,
    typer.Option(help="The channel with a tachometer or a speed in rpm. [default: by its name]"),
]
Pulses = Annotated[float, typer.Option(help="The number of tachometer pulses in one turn.")]
Unit = Annotated[
    str | None,
    typer.Option(help="The vibration's unit, such as g or m/s2, in place of the file's."),
]
Sensitivity = Annotated[
    str | None,
    typer.Option(help="The sensor's sensitivity, such as 100mV/g, for a recording in volts."),
]
PowerKw = Annotated[
    float | None,
    typer.Option(help="The rated power in kW, which sets the zones. [default: 15 to 300]"),
]
Foundation = Annotated[
    str | None,
    typer.Option(metavar="rigid|flexible", help="How the machine stands. [default: rigid]"),
]
VelocityLimits = Annotated[
    str | None,
    typer.Option(metavar="B,C,D", help="Your own mm/s RMS at which zones B, C and D begin."),
]
HighFrequencyLimits = Annotated[
    str | None,
    typer.Option(metavar="ALERT,DANGER", help="Your own limits in g RMS above 1 kHz."),
]
PeakLimits = Annotated[
    str | None, typer.Option(metavar="ALERT,DANGER", help="Your own limits in g peak.")
]
VelocityUnit = Annotated[
    str, typer.Option(metavar="mm/s|in/s", help="The unit of velocity in text, plots and reports.")
]
FrequencyUnit = Annotated[
    str, typer.Option(metavar="Hz|CPM", help="The unit of frequency in text, plots and reports.")
]


def machine_from(
    *,
    bearing: list[str] | None,
    orders: str | None,
    geometry: str | None,
    catalogue: Path | None,
    outer_ring_turns: bool,
    rpm: str | float | None = None,
    mains: float | None = None,
    vanes: list[int] | None = None,
    teeth: list[int] | None = None,
    tach: str | None = None,
    pulses_per_turn: float = 1,
    unit: str | None = None,
    fs: float | None = None,
    channel: str | None = None,
    sensitivity: str | None = None,
    power_kw: float | None = None,
    foundation: str | None = None,
    velocity_limits: str | None = None,
    high_frequency_limits: str | None = None,
    peak_limits: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    columns: str | None = None,
    time_column: str | None = None,
) -> "Machine":
    """Build the machine that the shared options describe, and so check them before any work."""
    from bearing_jax.machine.machine import Machine

    if sum(given is not None for given in (bearing or None, orders, geometry)) > 1:
        raise InputError("give only one of --bearing, --orders and --geometry")
    speeds = [] if rpm is None else _speeds(str(rpm))
    return Machine(
        rpm=speeds[0] if len(speeds) == 1 else None,
        rpm_range=speeds if len(speeds) == 2 else None,
        bearing=bearing,
        orders=given_orders(orders, geometry),
        catalogue=catalogue,
        outer_ring_turns=outer_ring_turns,
        mains=mains,
        vanes=vanes,
        teeth=teeth,
        tach=tach,
        pulses_per_turn=pulses_per_turn,
        fs=fs,
        channel=channel,
        unit=unit,
        sensitivity=sensitivity,
        power_kw=power_kw,
        foundation=foundation,
        velocity_limits=_limits("--velocity-limits", velocity_limits, 3),
        high_frequency_limits=_limits("--high-frequency-limits", high_frequency_limits, 2),
        peak_limits=_limits("--peak-limits", peak_limits, 2),
        reading=ReadingOptions(
            encoding=encoding, skip_rows=skip_rows, columns=columns, time_column=time_column
        ),
    )


def _limits(option: str, text: str | None, count: int) -> list[float] | None:
    return None if text is None else _numbers(option, text, (count,))


def _speeds(text: str) -> list[float]:
    """Read `--rpm` as one speed, or as the two ends of a range."""
    try:
        speeds = [float(part) for part in text.split(":", maxsplit=1)]
    except ValueError:
        raise InputError(f"--rpm takes a number, or a range as 600:1500; got {text!r}") from None
    for speed in speeds:
        check_positive("--rpm", speed)
    return speeds


def given_orders(orders: str | None, geometry: str | None) -> Sequence[float] | None:
    """Read the orders from `--orders` or `--geometry`, if either was given."""
    if geometry is not None:
        balls, *sizes = _numbers("--geometry", geometry, (3, 4))
        count: Any = int(balls) if balls.is_integer() else balls  # `fault_orders` refuses a float
        return fault_orders(count, *sizes)
    if orders is not None:
        return _numbers("--orders", orders, (4,))
    return None


def _numbers(option: str, text: str, counts: tuple[int, ...]) -> list[float]:
    with contextlib.suppress(ValueError):
        numbers = [float(part) for part in text.split(",")]
        if len(numbers) in counts:
            return numbers
    wanted = " or ".join(map(str, counts))
    raise InputError(f"{option} takes {wanted} numbers with commas between them, got {text!r}")


def plot_paths(
    files: list[Path], plot: Path | None, channel: str | None, mark: str = ""
) -> dict[Path, Path]:
    """Say where `--plot` puts each file's plot, and check those paths before any work."""
    from bearing_jax.io.outputs import check_outputs, output_paths
    from bearing_jax.io.writing import PLOT_FORMATS

    if plot is None:
        return {}
    plots = output_paths(files, plot, PLOT_FORMATS, mark=mark, channel=channel)
    check_outputs(plots.values(), files, "plot")
    return plots


def check_report(report: Path | None) -> None:
    """Check where `--report` writes, before any file is read."""
    from bearing_jax.io.outputs import check_outputs
    from bearing_jax.io.writing import REPORT_FORMATS, check_format

    if report:
        check_format(report, REPORT_FORMATS)
        check_outputs([report], kind="report")
