"""The options with which `diagnose`, `trend` and `route` serve spreadsheets and scheduled jobs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from bearing_jax.core.priorities import PRIORITIES, urgency_of

FAIL_ON_STATUS = 3  # 1 is an error, and 2 a mistake in the command line
THRESHOLDS = PRIORITIES[1:]


def _checked_threshold(given: str | None) -> str | None:
    if given is not None and given.lower() not in THRESHOLDS:
        raise typer.BadParameter(f"choose one of {', '.join(THRESHOLDS)}; got {given!r}")
    return given and given.lower()


Csv = Annotated[
    Path | None,
    typer.Option("--csv", help="A .csv file to write, with a row for each point and date."),
]
FailOn = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(THRESHOLDS),
        callback=_checked_threshold,
        help=f"Exit with status {FAIL_ON_STATUS} if a priority is this urgent, or more so.",
    ),
]


def exit_if_reached(fail_on: str | None, priorities: Iterable[str]) -> None:
    """End the command with `FAIL_ON_STATUS` if a priority is as urgent as `--fail-on`.

    Call it once everything is printed and written, and before exiting for a bad file.
    """
    if fail_on is None:
        return
    # Whoever wants to hear of the first sign of trouble must also hear that none could be seen.
    threshold = urgency_of("retake" if fail_on == "watch" else fail_on)
    if any(urgency_of(priority) >= threshold for priority in priorities):
        raise typer.Exit(FAIL_ON_STATUS)
