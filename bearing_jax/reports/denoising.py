"""One page that shows what a denoiser did."""

import os

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from bearing_jax.denoising.denoise import Denoised, History
from bearing_jax.reports.canvas import literal, new_figure, save

NOISY, CLEAN, DROPPED = "0.7", "tab:blue", "tab:gray"
SAMPLES_SHOWN = 2048
SEGMENT = 2048


def plot_denoised(
    signal: np.ndarray,
    result: Denoised,
    *paths: str | os.PathLike,
    fs: float | None = None,
    title: str = "",
) -> None:
    """Draw the signal, its spectrum, each mode and the search, to .png, .pdf or .svg files.

    `result` must come from `denoise(signal, fs=fs)`.
    """
    heights = [2.6, 0.75 * result.k + 0.7] + [2.0] * (result.history is not None)
    figure = new_figure(11, sum(heights))
    figure.suptitle(literal(title))
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    waveform, spectrum = panels[0].subplots(1, 2)
    for values, colour, label in ((signal, NOISY, "input"), (result.signal, CLEAN, "denoised")):
        _draw_pair(waveform, spectrum, values, fs, colour, label)
    _name_axes(waveform, spectrum, fs)
    spectrum.set_ylabel("Power density (dB)")
    spectrum.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    top = spectrum.get_ylim()[1]
    spectrum.set_ylim(max(spectrum.get_ylim()[0], top - 90), top)

    grid = panels[1].subplots(result.k, 2, sharex="col", sharey="col", squeeze=False)
    for index, (left, right) in enumerate(grid):
        kept = result.kept[index]
        _draw_pair(left, right, result.modes[index], fs, CLEAN if kept else DROPPED)
        left.set_ylabel(f"Mode {index + 1}", fontsize=9)
        right.set_ylim(top - 70, top)
        right.axvline(result.centers[index], color="tab:red", linewidth=0.8)
        fate = f"r = {result.correlations[index]:.2f}\n{'kept' if kept else 'dropped'}"
        right.text(1.01, 0.5, fate, transform=right.transAxes, va="center", fontsize=9)
    _name_axes(grid[-1][0], grid[-1][1], fs)
    if result.history is not None:
        _draw_search(panels[2], result.history)
    save(figure, paths)


def _draw_pair(
    waveform: Axes,
    spectrum: Axes,
    values: np.ndarray,
    fs: float | None,
    colour: str,
    label: str = "",
) -> None:
    rate, shown = fs or 1, values[:SAMPLES_SHOWN]
    waveform.plot(np.arange(len(shown)) / rate, shown, color=colour, linewidth=0.6)
    size = min(SEGMENT, len(values))
    segments = (values - values.mean())[: len(values) // size * size].reshape(-1, size)
    taper = np.hanning(size)
    power = np.mean(np.abs(np.fft.rfft(segments * taper)) ** 2, axis=0) * 2 / (rate * taper @ taper)
    level = 10 * np.log10(power + 1e-300)
    spectrum.plot(np.fft.rfftfreq(size, 1 / rate), level, color=colour, linewidth=0.8, label=label)
    for axes in (waveform, spectrum):
        axes.margins(x=0)


def _name_axes(waveform: Axes, spectrum: Axes, fs: float | None) -> None:
    waveform.set_xlabel("Time (s)" if fs else "Sample")
    spectrum.set_xlabel("Frequency (Hz)" if fs else "Frequency (cycles per sample)")


def _draw_search(panel: SubFigure, history: History) -> None:
    for axes, name, values in zip(
        panel.subplots(1, 3), ("Best K", "Best alpha", "Best fitness"), history, strict=True
    ):
        axes.plot(values, marker=".", drawstyle="steps-post", color=CLEAN)
        axes.set(xlabel="Iteration", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.ticklabel_format(axis="y", useOffset=False)
        if name == "Best K":
            axes.set_yticks(np.unique(values))
