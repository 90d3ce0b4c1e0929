"""The papers' node features: one vector for each window of a block."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import jraph
import numpy as np

from bearing_jax.datasets.example import Example
from bearing_jax.denoising.batches import clean_rows
from bearing_jax.learning import familiarity
from bearing_jax.learning.features.extractor import Extractor
from bearing_jax.signal.envelopes import hilbert_envelope
from bearing_jax.signal.spectra import inner_hann, log_spectrum
from bearing_jax.speed.speed import OperatingPoint

if TYPE_CHECKING:
    from bearing_jax.learning.pipeline import Pipeline

log = logging.getLogger(__name__)

# Above this share of the Nyquist frequency lies the recorder's or the resampler's filter, which
# would give away a file's origin.
USABLE_BAND = 0.8
ENVELOPE_BAND = 0.125
BLOCKS_AT_ONCE = 512


class WindowFeatures(Extractor):
    """A block is denoised, and each of its windows is a node: its samples, or their spectra."""

    NAME = "window features"
    STAGE = "denoising"
    SHORTEST = "a window of"

    @property
    def size(self) -> int:
        """The length of a node's vector."""
        window = self.pipeline.window
        silence = np.zeros((1, window), np.float32)
        return window_features(silence, self.pipeline.features, window, nodes=1).shape[-1]

    @property
    def shape_size(self) -> int:
        """The number of bands in a broad spectrum."""
        return familiarity.BANDS

    def adapted_to(self, examples: Sequence[Example]) -> Pipeline:
        """Take the data's lowest rate, so that no recording has a band that others lack."""
        rates = {example.fs for example in examples if example.fs}
        if not rates and self.pipeline.fs is None:
            log.warning("No file states a sample rate: all are taken to share one.")
            return self.pipeline
        pipeline = replace(self.pipeline, fs=self.pipeline.fs or min(rates))
        pipeline.check_rates({example.source: example.fs for example in examples})
        return pipeline

    def lengths(self, point: OperatingPoint) -> tuple[int, int]:
        """Return the samples in one window and in a whole block, at `point.fs`."""
        pipeline = self.pipeline
        stretch = point.fs / pipeline.fs if point.fs and pipeline.fs else 1
        return int(np.ceil(pipeline.window * stretch)), int(np.ceil(pipeline.block * stretch))

    def extract(
        self,
        blocks: Sequence[np.ndarray],
        points: Sequence[OperatingPoint],
        on_blocks: Callable[[int], None],
    ) -> list[np.ndarray]:
        """Denoise the blocks, many of one length at a time, and describe their windows."""
        pipeline = self.pipeline
        by_length = defaultdict(list)
        for index, block in enumerate(blocks):
            by_length[len(block)].append(index)
        features: dict[int, np.ndarray] = {}
        for same_length in by_length.values():
            for start in range(0, len(same_length), BLOCKS_AT_ONCE):
                indices = same_length[start : start + BLOCKS_AT_ONCE]
                rows = _standardised(np.stack([blocks[index] for index in indices]))
                if pipeline.denoiser:
                    rows = clean_rows(rows, pipeline.denoiser, on_rows=on_blocks).signal
                found = window_features(rows, pipeline.features, pipeline.window, pipeline.nodes)
                features.update(zip(indices, found, strict=True))
        return [features[index] for index in range(len(blocks))]

    def shapes(self, blocks: Sequence[np.ndarray], graphs: jraph.GraphsTuple) -> np.ndarray:
        """Return the broad shape of each block's spectrum."""
        return familiarity.spectral_shapes(blocks)

    def window_lengths(self, blocks: Sequence[np.ndarray]) -> list[int]:
        """Return one length for each node."""
        return [self.pipeline.window] * (len(blocks) * self.pipeline.nodes)

    def by_window(self, probabilities: np.ndarray) -> np.ndarray:
        """Each node is a window. Several sensors' windows of one time count as one."""
        graphs, _, classes = probabilities.shape
        return probabilities.reshape(graphs, -1, self.pipeline.nodes, classes).mean(axis=1)

    def node_names(self, block: int, fs: float | None) -> list[str]:
        """Name each window by where it starts in its block."""
        starts = np.linspace(0, block - self.pipeline.window, self.pipeline.nodes)
        return [f"{1000 * start / fs:.0f} ms" if fs else f"sample {start:.0f}" for start in starts]


def _standardised(rows: np.ndarray) -> np.ndarray:
    """No offset and unit power, so that neither the unit nor the gain can name the class."""
    rows = rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)
    size = rows.std(axis=1, keepdims=True)
    return (rows / np.where(size > 0, size, 1)).astype(np.float32)


def window_features(rows: np.ndarray, kind: str, window: int, nodes: int) -> np.ndarray:
    """Describe evenly spread windows of (blocks, samples) rows, as (blocks, nodes, size)."""
    starts = np.linspace(0, rows.shape[1] - window, nodes).round().astype(int)
    windows = rows[:, starts[:, None] + np.arange(window)]
    if kind == "time":
        return windows
    # In single precision, a window's rounding would depend on how many go through the FFT at once.
    spectra = _window_spectra(windows.astype(float), with_envelope=kind == "spectrum+envelope")
    return spectra.astype(np.float32)


def _window_spectra(windows: np.ndarray, with_envelope: bool) -> np.ndarray:
    """Each window's log spectrum, then its envelope's. In NumPy, so that no shape compiles."""
    window = windows.shape[-1]
    taper = inner_hann(window).astype(np.float32)

    def low_end(values: np.ndarray, band: float) -> np.ndarray:
        varying = values - values.mean(axis=-1, keepdims=True)
        return log_spectrum(varying, taper)[..., 1 : int(band * window / 2) + 1]

    parts = [low_end(windows, USABLE_BAND)]
    if with_envelope:
        envelope = hilbert_envelope(windows)
        envelope /= envelope.mean(axis=-1, keepdims=True) + 1e-6
        parts.append(low_end(envelope, ENVELOPE_BAND))
    return np.concatenate(parts, axis=-1)
