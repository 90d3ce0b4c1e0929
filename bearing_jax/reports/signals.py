"""Waveforms beside their spectra."""

import os
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from bearing_jax.recording import Recording
from bearing_jax.reports.canvas import literal, new_figure, save

SAMPLES_SHOWN = 2048
SEGMENT = 2048
CHANNELS_SHOWN = 16
OVERVIEW_POINTS = 1000


def plot_recording(recording: Recording, *paths: str | os.PathLike) -> None:
    """Draw each channel whole, its start, and its spectrum, to .png, .pdf or .svg files."""
    channels = recording.channels[:CHANNELS_SHOWN]
    figure = new_figure(12, 0.6 + 1.9 * len(channels))
    figure.suptitle(literal(Path(recording.source).name))
    grid = figure.subplots(len(channels), 3, squeeze=False)
    for (whole, start, spectrum), channel in zip(grid, channels, strict=True):
        samples = np.where(np.isfinite(channel.samples), channel.samples, 0.0)
        edges = np.arange(0, len(samples), -(-len(samples) // OVERVIEW_POINTS))
        low, high = (extreme.reduceat(samples, edges) for extreme in (np.minimum, np.maximum))
        whole.fill_between(edges / (channel.fs or 1), low, high, color="tab:blue", linewidth=0.6)
        whole.margins(x=0)
        whole.set_ylabel(literal(channel.name + (f" ({channel.unit})" if channel.unit else "")))
        draw_pair(start, spectrum, samples, channel.fs, "tab:blue")
        for waveform in (whole, start):
            name_axes(waveform, spectrum, channel.fs)
    for axes, title in zip(grid[0], ("Whole", "Start", "Power density (dB)"), strict=True):
        axes.set_title(title, fontsize=10)
    save(figure, paths)


def draw_pair(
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
    taper = np.hanning(size + 2)[1:-1]
    power = np.mean(np.abs(np.fft.rfft(segments * taper)) ** 2, axis=0) * 2 / (rate * taper @ taper)
    level = 10 * np.log10(power + 1e-300)
    spectrum.plot(np.fft.rfftfreq(size, 1 / rate), level, color=colour, linewidth=0.8, label=label)
    for axes in (waveform, spectrum):
        axes.margins(x=0)


def name_axes(waveform: Axes, spectrum: Axes, fs: float | None) -> None:
    waveform.set_xlabel("Time (s)" if fs else "Sample")
    spectrum.set_xlabel("Frequency (Hz)" if fs else "Frequency (cycles per sample)")
