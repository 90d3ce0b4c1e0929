"""The `bearing-jax` command. Each command imports its work only when it runs."""

import gc
import sys

import typer

from bearing_jax.cli import (
    adapt,
    bearing,
    data,
    decompose,
    demo,
    denoise,
    diagnose,
    evaluate,
    experiment,
    inspect,
    predict,
    route,
    simulate,
    train,
    trend,
)
from bearing_jax.cli.console import show_error, take_over_streams
from bearing_jax.cli.runtime import join_hosts
from bearing_jax.core.errors import BearingError, InputError

MULTI_HOST_COMMANDS = ("denoise", "decompose", "diagnose", "predict", "trend", "experiment")

app = typer.Typer(
    help="Clean rolling-bearing vibration and say what is wrong with the machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    simulate.simulate,
    inspect.inspect,
    bearing.bearing,
    diagnose.diagnose,
    trend.trend,
    route.route,
    denoise.denoise,
    decompose.decompose,
    train.train,
    evaluate.evaluate,
    predict.predict,
    adapt.adapt,
    experiment.experiment,
):
    app.command()(command)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("bearing-jax"))
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    _: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
    distributed: bool = typer.Option(
        False, "--distributed", help="Share files and experiments among a cluster's processes."
    ),
    coordinator: str | None = typer.Option(
        None, help="The HOST:PORT of process 0, if there is no scheduler."
    ),
    processes: int | None = typer.Option(None, help="The number of processes."),
    process_id: int | None = typer.Option(None, help="This process's number, counted from 0."),
) -> None:
    placed = any(value is not None for value in (coordinator, processes, process_id))
    if distributed or placed:
        if context.invoked_subcommand not in MULTI_HOST_COMMANDS:
            raise InputError(f"only {', '.join(MULTI_HOST_COMMANDS)} run on several hosts")
        join_hosts(coordinator, processes, process_id)


def main() -> None:
    """Run the command, and turn an error that the user can mend into a message and status 1."""
    gc.set_threshold(100_000)  # importing JAX makes many objects, and frees none
    take_over_streams()
    try:
        app(prog_name="bearing-jax")
    except (BearingError, OSError, MemoryError) as error:
        show_error(error)
        sys.exit(1)
    except RuntimeError as error:
        if "RESOURCE_EXHAUSTED" not in str(error):  # how JAX reports a lack of memory
            raise
        show_error(f"out of memory; use smaller sizes ({str(error).splitlines()[0]})")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would comb through all of JAX's objects on the way out
