"""Running a command's work on each of its files, and showing the results."""

from __future__ import annotations

import json
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import typer

from bearing_jax.cli.console import log, show, show_note

if TYPE_CHECKING:
    from bearing_jax.core.recording import Recording
    from bearing_jax.runtime.outcomes import Outcome

# It takes the fields of every result, and the errors of the other files.
Summarise = Callable[[list[dict[str, Any]], list[str]], None]


class Result(NamedTuple):
    """What a command has to show for one file.

    Attributes:
        fields: The result for `--json`.
        text: The result for a reader.
        wrote: The paths of the files that it wrote.
        warnings: What was logged meanwhile, to show again with a remembered result.
    """

    fields: dict[str, Any]
    text: str
    wrote: Sequence[str] = ()
    warnings: Sequence[str] = ()


# A file that holds several recordings gives a list.
Work = Callable[[Path], Result | list[Result]]


class _Warnings(logging.Handler):
    """Keeps each thread's warnings with the result that it is working on."""

    def __init__(self, work: Work) -> None:
        super().__init__(logging.WARNING)
        self._work = work
        self._local = threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        getattr(self._local, "messages", []).append(record.getMessage())

    def work(self, file: Path) -> list:
        """Return the result in JSON's own types, which the cache and other hosts can take."""
        self._local.messages = []
        found = self._work(file)
        first, *rest = found if isinstance(found, list) else [found]
        return json.loads(json.dumps([first._replace(warnings=self._local.messages), *rest]))


def for_each(
    files: Sequence[Path],
    work: Work,
    as_json: bool,
    job: object,
    then: Summarise | None = None,
) -> None:
    """Do the work on every core and host, and show the results in order.

    Unless `job` is None, a run over several files skips those that an earlier one finished.
    """
    from bearing_jax.io.batch import run_job
    from bearing_jax.runtime.hosts import is_leader

    job = job if len(files) > 1 else None
    warnings = _Warnings(work)
    logging.getLogger("bearing_jax").addHandler(warnings)
    outcomes = run_job(warnings.work, files, job, wrote=_written)
    if is_leader():
        show_each(outcomes, as_json, then)
    else:
        for _ in outcomes:  # this does the process's share
            pass


def _written(results: Iterable[Sequence]) -> list[str]:
    return [path for result in results for path in Result._make(result).wrote]


def show_each(outcomes: Iterable[Outcome], as_json: bool, then: Summarise | None = None) -> None:
    """Show each file's results or error. A bad file sets the exit status, but stops nothing."""
    results: list[dict[str, Any]] = []
    failures: list[str] = []
    remembered = 0
    for outcome in outcomes:
        if outcome.error:
            show_note(f"error: {outcome.error}")
            failures.append(outcome.error)
            continue
        remembered += outcome.remembered
        for result in map(Result._make, outcome.result):
            if outcome.remembered:
                for warning in result.warnings:
                    show_note(warning)
            show(result.fields, result.text, as_json)
            if then:
                results.append(result.fields)
    if remembered:
        log.info("An earlier run had finished %d of these; --fresh does them again.", remembered)
    if then and results:
        then(results, failures)
    if failures:
        raise typer.Exit(1)


def warn(recording: Recording) -> None:
    """Log whatever was left out or unsettled in reading a recording."""
    for notice in recording.notices:
        log.warning("%s: %s.", recording.source, notice)


def announce(recording: Recording) -> None:
    """Like `warn`, and say which channel is used if there is a choice."""
    warn(recording)
    if len(recording.channels) > 1:
        names = ", ".join(recording.names)
        log.info("%s: using %s, of %s.", recording.source, recording.channel.name, names)
