"""A decomposition's modes, each beside its spectrum."""

import os

import numpy as np
from matplotlib.figure import Figure

from bearing_jax.core.errors import InputError
from bearing_jax.decomposition.batches import Decomposition
from bearing_jax.reports.canvas import literal, new_figure, save
from bearing_jax.reports.signal_plots import draw_pair, name_axes

RANGE_DB = 80


def plot_modes(
    result: Decomposition, *paths: str | os.PathLike, fs: float | None = None, title: str = ""
) -> Figure:
    """Draw the start and the power density of each mode and of the residual.

    Args:
        result: What `vmd`, `svmd` or `mvmd` returned for one signal. Each channel has a colour.
        *paths: The .png, .pdf or .svg files to write, if any.
        fs: The sample rate in Hz, as given to the decomposition.
        title: A heading for the page.

    Returns:
        The Matplotlib figure.
    """
    if result.centers.ndim > 1:
        batch = result.centers.shape[:-1]
        raise InputError(f"a plot shows one signal, not a batch of shape {batch}")
    parts = [*np.asarray(result.modes), np.asarray(result.residual)]
    names = [f"Mode {number}" for number in range(1, len(parts))] + ["Residual"]
    figure = new_figure(11, 0.9 * len(parts) + 1)
    figure.suptitle(literal(title))
    grid = figure.subplots(len(parts), 2, sharex="col", sharey="col", squeeze=False)
    for (waveform, spectrum), part, name in zip(grid, parts, names, strict=True):
        for index, channel in enumerate(np.atleast_2d(part)):
            draw_pair(waveform, spectrum, channel, fs, f"C{index}")
        waveform.set_ylabel(name, fontsize=9)
    for spectrum, center in zip(grid[:-1, 1], np.asarray(result.centers), strict=True):
        spectrum.axvline(center, color="tab:red", linewidth=0.8)
    top = max(spectrum.dataLim.y1 for spectrum in grid[:, 1]) + 5
    grid[0, 1].set(ylim=(top - RANGE_DB, top), title="Power density (dB)")
    name_axes(grid[-1, 0], grid[-1, 1], fs)
    save(figure, paths)
    return figure
