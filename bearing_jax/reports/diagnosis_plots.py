"""The plots behind a diagnosis. They hold none of the user's text."""

import os
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from bearing_jax.core.errors import InputError
from bearing_jax.diagnosis.batch import DiagnosisBatch
from bearing_jax.diagnosis.detector.families import HARMONICS
from bearing_jax.diagnosis.results import ChannelDiagnosis, Diagnosis, Evidence
from bearing_jax.diagnosis.weighing import SUSPECT
from bearing_jax.machine.signatures import DEFECTS
from bearing_jax.reports.canvas import INK, new_figure, save
from bearing_jax.reports.display import METRIC, Display
from bearing_jax.reports.headlines import headline_of
from bearing_jax.reports.json_fields import diagnosis_fields
from bearing_jax.reports.velocity_plots import draw_velocity

# Okabe and Ito's colours, with a marker each for print. The faults take them in turn.
PALETTE = (("#D55E00", "v"), ("#009E73", "s"), ("#CC79A7", "o"), ("#E69F00", "D"), ("#0072B2", "P"))
FIRST_POINT = 4  # the points nearer to 0 Hz would dwarf the lines
NARROW_INCHES = 6  # a narrower figure has its legend in two columns


class _Style(NamedTuple):
    colour: str
    marker: str
    label: str


def _styles() -> dict[str | None, _Style]:
    """Give each fault a style, and None one for a family at no fault's rate."""
    styles: dict[str | None, _Style] = {}
    for (fault, defect), (colour, marker) in zip(DEFECTS.items(), cycle(PALETTE)):
        part = defect.display_name.replace("-", " ").capitalize()
        styles[fault] = _Style(colour=colour, marker=marker, label=f"{part} ({defect.rate_name})")
    styles[None] = _Style(colour="#56B4E9", marker="^", label="Other family")
    return styles


STYLES = _styles()


def plot_diagnosis(
    diagnosis: Diagnosis, *paths: str | os.PathLike, display: Display = METRIC
) -> None:
    """Draw the velocity spectrum with order cursors, and the envelope spectrum with its marks.

    The first is of the sensor that shakes most, and the second of the one nearest the fault.

    Args:
        diagnosis: What `diagnose` returned, or one item of a batch.
        *paths: The .png, .pdf or .svg files to write.
        display: The units of the axes.
    """
    if isinstance(diagnosis, DiagnosisBatch):
        raise InputError("a plot shows one diagnosis; pick it from the batch by its index")
    channel = diagnosis.nearest
    assert channel.envelope
    figure = new_figure(9, 6.4)
    above, below = figure.subplots(2)
    draw_velocity(above, diagnosis, display)
    draw_envelope(below, channel, display)
    band = f"Envelope spectrum of {display.band(channel.envelope.band_hz)}"
    below.set_title(band, fontsize=10, pad=24)
    headline = headline_of(diagnosis_fields(diagnosis))
    figure.suptitle(f"{headline} at {diagnosis.rpm:,.0f} rpm; priority: {diagnosis.priority}")
    save(figure, paths)


def draw_envelope(axes: Axes, channel: ChannelDiagnosis, display: Display = METRIC) -> None:
    """Draw a channel's envelope spectrum, and mark each fault's and the clearest other family."""
    envelope = channel.envelope
    assert envelope
    hz, depth = envelope.hz[FIRST_POINT:] * display.per_hz, envelope.depth[FIRST_POINT:]
    axes.plot(hz, depth, color=INK, linewidth=0.7)
    axes.plot(hz, envelope.floor[FIRST_POINT:], color="0.65", linewidth=1, label="Noise floor")
    height = 1.15 * depth.max(initial=1e-9)
    end_hz = envelope.hz.max(initial=1)
    for evidence in channel.evidence + channel.families[:1]:
        present = evidence.fault is None or channel.scores[evidence.fault] >= SUSPECT
        _mark_family(axes, evidence, present, height, end_hz, display)
    axes.set(xlim=(0, end_hz * display.per_hz), ylim=(0, 1.06 * height))
    axes.set(xlabel=f"Frequency ({display.frequency_unit})", ylabel="Modulation depth")
    _legend(axes)


def _mark_family(
    axes: Axes, evidence: Evidence, present: bool, height: float, end_hz: float, display: Display
) -> None:
    """Fill in a family's harmonics and tick its sidebands, or outline where it would show."""
    colour, marker, label = STYLES[evidence.fault]
    if present:
        marks = evidence.found_hz * np.arange(1, HARMONICS + 1)
        sidebands = [line.hz for line in evidence.lines if line.sideband and line.hz < end_hz]
    else:
        marks = np.array([evidence.expected_hz])
        sidebands = []
    marks = marks[marks < end_hz] * display.per_hz
    fill = colour if present else "none"
    axes.vlines(marks, 0, height, colour, ":", linewidth=0.9, zorder=1)
    axes.plot(marks, [height] * len(marks), marker, color=colour, mfc=fill, label=label)
    axes.plot(np.multiply(sidebands, display.per_hz), [height] * len(sidebands), "|", color=colour)


def _legend(axes: Axes) -> None:
    narrow = axes.figure.get_figwidth() < NARROW_INCHES  # type: ignore[union-attr]
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2 if narrow else 6,
        frameon=False,
        fontsize=8.5,
        columnspacing=1.2,
        handletextpad=0.4,
    )
