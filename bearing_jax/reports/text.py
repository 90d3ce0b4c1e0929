"""The results of denoising, inspecting and classifying as text."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from bearing_jax.core.escaping import on_one_line

if TYPE_CHECKING:
    from bearing_jax.denoising.denoise import Denoised
    from bearing_jax.learning.answers import Prediction
    from bearing_jax.signal.inspection import ChannelSummary, Inspection

UNLIMITED_WIDTH = 1_000_000  # in columns, so that nothing is wrapped or cut


def table_lines(rows: Iterable[Sequence[str]], justify: Literal["left", "right"]) -> list[str]:
    """Align cells in columns, as plain text that is the same on a terminal and in a pipe."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*(Text(on_one_line(cell), justify=justify) for cell in row))
    page = io.StringIO()
    Console(file=page, width=UNLIMITED_WIDTH, color_system=None, force_jupyter=False).print(table)
    return [line.rstrip() for line in page.getvalue().splitlines()]


def describe_modes(result: Denoised, fs: float | None) -> str:
    """Say how much was removed, and list the modes."""
    headline = f"Removed {100 * result.removed:.1f} % of the power; K = {result.k}"
    if result.alpha:
        headline += f", alpha = {result.alpha:g}"
    unit, decimals = _frequency_unit(fs)
    rows = [("mode", f"centre ({unit})", "correlation", "power removed")]
    modes = zip(result.centers, result.correlations, result.removed_by_mode, strict=True)
    for number, (center, correlation, removed) in enumerate(modes, start=1):
        percent = f"{100 * removed:.1f} %"
        rows.append((str(number), f"{center:.{decimals}f}", f"{correlation:.3f}", percent))
    return "\n".join([headline, *table_lines(rows, "right")])


def describe_decomposition(fields: dict) -> str:
    """List the modes of `decomposition_fields`, with their shares of the power."""
    heading = f"{fields['file']} ({', '.join(fields['channels'])}) -> {fields['output']}"
    if fields["method"] == "svmd":
        ending = "found by svmd" if fields["converged"] else "and more are left; raise --modes"
    else:
        state = "settled" if fields["converged"] else "still moving"
        ending = f"{state} after {fields['iterations']} sweeps"
    unit, decimals = _frequency_unit(fields["fs"])
    rows = [("mode", f"centre ({unit})", "power")]
    modes = zip(fields["centers"], fields["shares"], strict=True)
    for number, (center, share) in enumerate(modes, start=1):
        rows.append((str(number), f"{center:.{decimals}f}", f"{100 * share:.1f} %"))
    rows.append(("residual", "", f"{100 * fields['residual_share']:.1f} %"))
    return "\n".join([heading, f"K = {fields['k']}, {ending}", *table_lines(rows, "right")])


def _frequency_unit(fs: float | None) -> tuple[str, int]:
    """The unit of a mode's centre, and its decimals."""
    return ("Hz", 1) if fs else ("cycles/sample", 4)


def describe_prediction(file: object, result: Prediction) -> str:
    """Give a file's class and its probability on one line, and a line for each problem."""
    line = f"{file}: {result.label} ({100 * result.probabilities[result.label]:.1f} %)"
    if result.unfamiliar:
        line += f"; UNFAMILIAR: {' and '.join(result.doubts)}, so do not trust this"
    return "\n".join([line, *(f"  ! {problem}" for problem in result.problems)])


def describe_inspection(result: Inspection) -> str:
    """List what was read from a file, where each fact came from, and each channel's levels."""
    recording = result.recording
    lines = [recording.source]
    if recording.rpm:
        lines.append(f"  speed: {recording.rpm:g} rpm, from {recording.sources['rpm']}")
    if recording.timestamp:
        lines.append(f"  recorded: {recording.timestamp}, from {recording.sources['timestamp']}")
    lines += [f"  ! {notice}" for notice in recording.notices]
    for index, channel in enumerate(result.channels):
        heading = f"  {index} {channel.name}, {channel.unit or 'unit unknown'}"
        if index == recording.selected and len(result.channels) > 1:
            heading += " (used by other commands)"
        lines.append(heading)
        lines += [f"      {line}" for line in _describe_channel(channel)]
    return "\n".join(lines)


def _describe_channel(channel: ChannelSummary) -> list[str]:
    if channel.fs:
        seconds = channel.samples / channel.fs
        rate = f"{seconds:.4g} s at {channel.fs:.10g} Hz, from {channel.fs_source}"
    else:
        rate = "rate unknown; give it with --fs"
    levels = {
        "RMS": channel.rms,
        "mean": channel.mean,
        "peak": channel.peak,
        "crest factor": channel.crest_factor,
        "kurtosis": channel.kurtosis,
    }
    return [
        f"{channel.samples:,} samples, {rate}",
        ", ".join(f"{name} {_figure(value)}" for name, value in levels.items()),
        *(f"! {notice}" for notice in channel.notices),
    ]


def _figure(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.4g}"
