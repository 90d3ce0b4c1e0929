"""Plots of the analysis tools' results, for one signal each."""

import math
import os
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_positive
from bearing_jax.reports.canvas import INK, literal, new_figure, save
from bearing_jax.signal.coherence import SpectralCoherence
from bearing_jax.signal.envelopes import AmplitudeSpectrum
from bearing_jax.signal.kurtogram import Kurtogram
from bearing_jax.speed.angle_domain import OrderTracked

HARMONICS_MARKED = 5
USUAL_TOP_HZ, USUAL_TOP_ORDER = 1000.0, 40.0
MAP_COLUMNS = 500  # fewer than the pixels, so that no line falls between two
FIRST_CYCLIC_LINE = 3  # at 0 Hz the coherence is 1 by definition


def plot_envelope_spectrum(
    result: AmplitudeSpectrum,
    *paths: str | os.PathLike,
    marks: Mapping[str, float] | None = None,
    max_hz: float = USUAL_TOP_HZ,
) -> Figure:
    """Draw an envelope spectrum.

    Args:
        result: What `envelope_spectrum` returned for one signal.
        *paths: The .png, .pdf or .svg files to write, if any.
        marks: Frequencies in Hz by name, such as {"BPFO": 107.4}. Five harmonics of each are shown.
        max_hz: The highest frequency to show.

    Returns:
        The Matplotlib figure.
    """
    check_positive("max_hz", max_hz)
    _check_one(result.amplitude, axes=1)
    figure = new_figure(10, 3.5)
    axes = figure.subplots()
    _draw_lines(axes, result.hz, np.asarray(result.amplitude), max_hz, marks)
    axes.set(xlabel="Frequency (Hz)", ylabel="Envelope amplitude")
    save(figure, paths)
    return figure


def plot_order_spectrum(
    result: OrderTracked,
    *paths: str | os.PathLike,
    marks: Mapping[str, float] | None = None,
    max_order: float = USUAL_TOP_ORDER,
) -> Figure:
    """Draw the spectrum of an order-tracked signal.

    Args:
        result: What `order_track` returned for one signal.
        *paths: The .png, .pdf or .svg files to write, if any.
        marks: Orders by name, such as {"Vanes": 5}. Five harmonics of each are shown.
        max_order: The highest order to show.

    Returns:
        The Matplotlib figure.
    """
    check_positive("max_order", max_order)
    _check_one(result.amplitude, axes=1)
    figure = new_figure(10, 3.5)
    axes = figure.subplots()
    _draw_lines(axes, result.orders, result.amplitude, max_order, marks)
    low, high = result.rpm_range
    axes.set(xlabel="Order", ylabel="Amplitude", title=f"{low:.0f} to {high:.0f} rpm")
    save(figure, paths)
    return figure


def plot_kurtogram(result: Kurtogram, *paths: str | os.PathLike) -> Figure:
    """Draw a kurtogram, with its best band outlined.

    Args:
        result: What `kurtogram` returned for one signal.
        *paths: The .png, .pdf or .svg files to write, if any.

    Returns:
        The Matplotlib figure.
    """
    _check_one(result.kurtosis, axes=1)
    figure = new_figure(10, 4.5)
    axes = figure.subplots()
    levels, rows = np.unique(result.levels, return_inverse=True)
    best = result.kurtosis.argmax()
    top = max(result.kurtosis[best], 1)
    for row in range(len(levels)):
        edges = np.append(0, result.bands_hz[rows == row, 1])
        values = result.kurtosis[None, rows == row]
        cells = axes.pcolormesh(edges, [row - 0.5, row + 0.5], values, vmin=0, vmax=top)
    low, high = result.band_hz
    axes.add_patch(Rectangle((low, rows[best] - 0.5), high - low, 1, fill=False, color="tab:red"))
    axes.set_yticks(range(len(levels)), [f"{level:.2g}" for level in levels])
    axes.invert_yaxis()
    title = f"Highest kurtosis {result.kurtosis[best]:.1f}, from {low:.4g} to {high:.4g} Hz"
    axes.set(xlabel="Frequency (Hz)", ylabel="Level", title=title)
    figure.colorbar(cells, label="Kurtosis")
    save(figure, paths)
    return figure


def plot_spectral_coherence(
    result: SpectralCoherence, *paths: str | os.PathLike, marks: Mapping[str, float] | None = None
) -> Figure:
    """Draw a spectral coherence above its enhanced envelope spectrum.

    Args:
        result: What `spectral_coherence` returned for one signal.
        *paths: The .png, .pdf or .svg files to write, if any.
        marks: Cyclic frequencies in Hz by name. Five harmonics of each are shown.

    Returns:
        The Matplotlib figure.
    """
    _check_one(result.coherence, axes=2)
    figure = new_figure(10, 6)
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    shown = slice(min(FIRST_CYCLIC_LINE, len(result.cyclic_hz) - 1), None)
    cyclic_hz = result.cyclic_hz[shown]
    starts = np.arange(0, len(cyclic_hz), math.ceil(len(cyclic_hz) / MAP_COLUMNS))
    peaks = np.maximum.reduceat(result.coherence[:, shown], starts, axis=1)
    cells = above.pcolormesh(cyclic_hz[starts], result.hz, peaks, vmin=0, rasterized=True)
    above.set_ylabel("Frequency (Hz)")
    figure.colorbar(cells, ax=above, label="Coherence")
    _draw_lines(below, cyclic_hz, result.enhanced_envelope[shown], math.inf, marks)
    below.set(xlabel="Cyclic frequency (Hz)", ylabel="Enhanced envelope")
    save(figure, paths)
    return figure


def _check_one(values: np.ndarray, axes: int) -> None:
    if values.ndim > axes:
        raise InputError(f"a plot shows one signal, not a batch of shape {values.shape[:-axes]}")


def _draw_lines(
    axes: Axes,
    places: np.ndarray,
    heights: np.ndarray,
    top: float,
    marks: Mapping[str, float] | None,
) -> None:
    shown = places <= top
    axes.plot(places[shown], heights[shown], color=INK, linewidth=0.7)
    for index, (name, place) in enumerate((marks or {}).items(), start=1):
        check_positive(f"the mark {name!r}", place)
        harmonics = place * np.arange(1, HARMONICS_MARKED + 1)
        axes.vlines(
            harmonics[harmonics <= places[shown][-1]],
            ymin=0,
            ymax=1,
            transform=axes.get_xaxis_transform(),
            colors=f"C{index}",
            linestyles=":",
            label=literal(name),
            zorder=1,
        )
    if marks:
        axes.legend(loc="upper right")
    axes.margins(x=0)
    axes.set_ylim(bottom=0)
