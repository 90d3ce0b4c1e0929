"""Whether input resembles the training data. A classifier is confident either way.

Blocks are compared by the broad shape of their spectra. A change of speed or load moves lines
within the bands, and another machine's resonances move whole bands. A model on order features
is meant for other machines, so there the features themselves are compared.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import jraph
import numpy as np

from bearing_jax.learning.graphs import nodes_by_graph
from bearing_jax.signal.spectra import log_spectrum

FRAME = 256  # samples
BANDS, BINS_PER_BAND = 25, 4  # up to 0.78 of the Nyquist frequency
EXAMPLES_PER_CLASS = 128
# On public data, other loads of one rig lie within about 0.14 and other rigs beyond about 0.2.
LIMITS = (0.12, 0.18)
ORDER_SCALE = 0.3  # brings order features to those limits
SCATTER_MARGIN = 1.5  # the limit is at least this many times the training blocks' own scatter


class Familiarity(NamedTuple):
    """What a model remembers of its training data, to tell when input is unlike it.

    Attributes:
        prototypes: (blocks, bands), the shapes of some training blocks.
        limit: The distance from the nearest prototype past which a block is unfamiliar.
    """

    prototypes: np.ndarray
    limit: np.ndarray

    def novelty(self, shapes: np.ndarray) -> float:
        """Measure the blocks' median distance from the training data, where 1 is the limit."""
        nearest = _distances(shapes, self.prototypes).min(axis=1)
        return float(np.median(nearest) / self.limit)


def learn_familiarity(shapes: np.ndarray, targets: np.ndarray) -> Familiarity:
    """Choose prototypes and a limit from the training blocks' shapes and class numbers."""
    members = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    chosen = np.concatenate([_evenly_spread(rows) for rows in members])
    prototypes = shapes[chosen]
    distances = _distances(prototypes, prototypes)

    # Noise flattens every spectrum, and draws the classes and other machines in alike.
    classes_differ = targets[chosen, None] != targets[chosen]
    limit = np.clip(np.median(distances[classes_differ]), *LIMITS)

    # Short blocks scatter more. Each class needs two blocks to show by how much.
    if all(len(rows) > 1 for rows in members):
        np.fill_diagonal(distances, np.inf)
        scatter = np.median(distances.min(axis=1))
        limit = max(limit, SCATTER_MARGIN * scatter)
    return Familiarity(prototypes=prototypes, limit=np.array(limit))


def spectral_shapes(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """Describe each block by the broad shape of its spectrum, as one row."""
    by_sensor = (block.reshape(len(block), -1).T for block in blocks)
    return np.array([np.mean([_spectral_shape(one) for one in rows], axis=0) for rows in by_sensor])


def feature_shapes(graphs: jraph.GraphsTuple) -> np.ndarray:
    """Describe each graph by the mean of its nodes' order features, as one row."""
    return ORDER_SCALE * np.asarray(nodes_by_graph(graphs)).mean(axis=1, dtype=float)


def _evenly_spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / EXAMPLES_PER_CLASS)]


def _spectral_shape(block: np.ndarray) -> np.ndarray:
    """The mean logarithmic level in each of `BANDS`, at unit power."""
    standard = (block - block.mean(dtype=float)) / (block.std(dtype=float) or 1)
    # A block shorter than a frame is repeated to fill one.
    frames = np.resize(standard, (max(len(standard) // FRAME, 1), FRAME))
    levels = log_spectrum(frames, np.hanning(FRAME)).mean(axis=0)
    return levels[1 : BANDS * BINS_PER_BAND + 1].reshape(BANDS, -1).mean(axis=1)


def _distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The root-mean-square difference between each pair of rows."""
    squared = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    return np.sqrt(np.maximum(squared, 0) / some.shape[1])
