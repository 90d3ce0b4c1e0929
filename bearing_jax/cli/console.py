"""Results go to standard output; progress and warnings go to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import typer

from bearing_jax.errors import BearingError
from bearing_jax.recording import Recording

log = logging.getLogger(__name__)

LOGGED_STEPS = 5  # progress lines a stage, where a line cannot be redrawn


def show_error(error: Exception) -> None:
    print(f"error: {str(error) or type(error).__name__}", file=sys.stderr)


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result) if as_json else text, flush=True)


class ProgressLines:
    def __init__(self) -> None:
        self._last = ("", 0)

    def __call__(self, stage: str, done: int, total: int) -> None:
        line, step = f"{stage} {done}/{total}", done * LOGGED_STEPS // total
        if sys.stderr.isatty():
            sys.stderr.write(f"\r{line}" + "\n" * (done == total))
        elif step and (stage, step) != self._last:
            sys.stderr.write(f"{line}\n")
        sys.stderr.flush()
        self._last = stage, step


def for_each(files: Sequence[Path], work: Callable[[Path], None]) -> None:
    """A bad file is reported and sets the exit status, but does not stop the rest."""
    failed = False
    for file in files:
        try:
            work(file)
        except BearingError as error:
            show_error(error)
            failed = True
    if failed:
        raise typer.Exit(1)


def announce(recording: Recording) -> None:
    for notice in recording.notices:
        log.warning("%s: %s.", recording.source, notice)
    if len(recording.channels) > 1:
        names = ", ".join(recording.names)
        log.info("%s: using %s, of %s.", recording.source, recording.channel.name, names)
