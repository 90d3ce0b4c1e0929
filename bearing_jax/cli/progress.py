"""Progress as bars on a terminal. A pipe or a log gets none."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from typing import TextIO, cast

from bearing_jax.cli.console import Escaping, show_note
from bearing_jax.core.escaping import on_one_line
from bearing_jax.core.progress import Progress, silent

LINES_PER_STAGE = 5


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """Give a `progress` callback that shows on standard error until the block ends."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console
    from rich.file_proxy import FileProxy

    stream = getattr(sys.stderr, "unescaped", sys.stderr)
    terminal = Console(file=stream, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not terminal.is_interactive:  # it cannot redraw a line
        yield _Lines()
        return
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=terminal,
        transient=True,
        # Rich's own redirection would bypass the escaping, and send results to standard error.
        redirect_stdout=False,
        redirect_stderr=False,
    )
    tasks: dict[str, progress.TaskID] = {}

    def advance(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(on_one_line(stage), total=total, completed=done)
        bars.update(tasks[stage], completed=done, total=total)

    above_bars = Escaping(cast(TextIO, FileProxy(terminal, stream)))
    with bars, redirect_stderr(cast(TextIO, above_bars)):
        yield advance


class _Lines:
    """Prints a few lines for each stage."""

    def __init__(self) -> None:
        self._last = ("", 0)

    def __call__(self, stage: str, done: int, total: int) -> None:
        step = done * LINES_PER_STAGE // total
        if step and (stage, step) != self._last:
            show_note(f"{stage} {done}/{total}")
        self._last = stage, step
