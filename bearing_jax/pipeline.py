"""The one path from samples to graphs, for training and prediction alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jax
import jraph
import numpy as np

from bearing_jax.denoising.denoise import denoise_rows
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.errors import InputError, check_choice, check_count, check_positive
from bearing_jax.graphs import knn_graphs
from bearing_jax.progress import Progress, silent

FEATURES = ("spectrum", "spectrum+envelope", "time")
# Above this share of the Nyquist frequency lies the recorder's or the resampler's filter, which
# would give away a file's origin.
USABLE_BAND = 0.8
ENVELOPE_BAND = 0.125
BLOCKS_AT_ONCE = 512


@dataclass(frozen=True)
class Pipeline:
    """A recording is cut into blocks. Each is denoised alone and becomes one graph of windows."""

    window: int = 1024
    hop: int = 1024
    nodes: int = 10
    neighbours: int = 5
    features: str = "spectrum+envelope"
    denoiser: Denoiser | None = field(default_factory=Denoiser)
    fs: float | None = None  # None: the lowest rate in the training data

    def __post_init__(self) -> None:
        check_count("window", self.window, 32, 2**20)
        check_count("hop", self.hop, 1, 2**20)
        check_count("nodes", self.nodes, 1, 1024)
        check_count("neighbours", self.neighbours, 0, self.nodes - 1)
        check_choice("features", self.features, FEATURES)
        if self.fs is not None:
            check_positive("fs", self.fs)

    @property
    def block(self) -> int:
        """The samples behind one graph."""
        return self.window + (self.nodes - 1) * self.hop

    def cut(
        self, samples: np.ndarray, count: int = 1, *, exactly: bool = False
    ) -> list[np.ndarray]:
        """As many blocks as fit, spread evenly, or overlapping ones to reach `count`.

        Fewer samples than a block make one short block, whose windows overlap more.
        """
        if len(samples) < self.window:
            raise InputError(
                f"{len(samples)} samples at the model's rate are fewer than a window of "
                f"{self.window}"
            )
        spare = max(len(samples) - self.block, 0)
        if not exactly:
            count = max(round(len(samples) / self.block), count, 1)
        starts = np.linspace(0, spare, min(count, spare + 1)).astype(int)
        return [samples[start : start + self.block] for start in starts]

    def graphs(
        self, blocks: Sequence[np.ndarray], progress: Progress = silent
    ) -> jraph.GraphsTuple:
        """One graph a block, each independent of the others."""
        by_length = defaultdict(list)
        for index, block in enumerate(blocks):
            by_length[len(block)].append(index)
        done = 0

        def count(rows: int) -> None:
            nonlocal done
            done += rows
            progress("denoising", done, len(blocks))

        features: list[Any] = [None] * len(blocks)
        for same_length in by_length.values():
            for start in range(0, len(same_length), BLOCKS_AT_ONCE):
                indices = same_length[start : start + BLOCKS_AT_ONCE]
                rows = _standard(np.stack([blocks[i] for i in indices]))
                if self.denoiser:
                    rows = denoise_rows(rows, self.denoiser, 0, count).signal
                for index, values in zip(indices, self._features(rows), strict=True):
                    features[index] = values
        return _knn_graphs(np.stack(features), self.neighbours)

    def _features(self, rows: np.ndarray) -> np.ndarray:
        """(blocks, samples) -> (blocks, nodes, size). NumPy, so that no shape compiles."""
        starts = np.linspace(0, rows.shape[1] - self.window, self.nodes).round().astype(int)
        windows = rows[:, starts[:, None] + np.arange(self.window)]
        if self.features == "time":
            return windows
        taper = np.hanning(self.window + 2)[1:-1].astype(np.float32)
        taper /= np.linalg.norm(taper)

        def log_spectrum(values: np.ndarray, band: float) -> np.ndarray:
            values = (values - values.mean(axis=-1, keepdims=True)) * taper
            return np.log1p(np.abs(np.fft.rfft(values)[..., 1 : int(band * self.window / 2) + 1]))

        parts = [log_spectrum(windows, USABLE_BAND)]
        if self.features == "spectrum+envelope":
            envelope = np.abs(np.fft.ifft(np.fft.rfft(windows), self.window))
            envelope /= envelope.mean(axis=-1, keepdims=True) + 1e-6
            parts.append(log_spectrum(envelope, ENVELOPE_BAND))
        return np.concatenate(parts, axis=-1)


_knn_graphs = jax.jit(knn_graphs, static_argnums=1)


def _standard(rows: np.ndarray) -> np.ndarray:
    """No offset and unit power, so that neither the unit nor the gain can name the class."""
    rows = rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)
    size = rows.std(axis=1, keepdims=True)
    return (rows / np.where(size > 0, size, 1)).astype(np.float32)
