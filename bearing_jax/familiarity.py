"""Whether input resembles the training data. A classifier is confident either way."""

from typing import NamedTuple

import jraph
import numpy as np

from bearing_jax.graphs import nodes_by_graph

EXAMPLES_PER_CLASS = 64
MARGIN = 2.0


class Familiarity(NamedTuple):
    prototypes: np.ndarray  # training graphs' mean features
    limit: np.ndarray  # the distance from the nearest prototype past which input is unfamiliar

    def novelty(self, summaries: np.ndarray) -> np.ndarray:
        """Each graph's distance from the training data, where 1 is the limit."""
        return _distances(summaries, self.prototypes).min(axis=1) / self.limit


def summarise(graphs: jraph.GraphsTuple) -> np.ndarray:
    return np.asarray(nodes_by_graph(graphs)).mean(axis=1)


def learn_familiarity(summaries: np.ndarray, targets: np.ndarray) -> Familiarity:
    members = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    chosen = [rows[:: -(-len(rows) // EXAMPLES_PER_CLASS)] for rows in members]
    prototypes, classes = summaries[np.concatenate(chosen)], targets[np.concatenate(chosen)]
    distances = _distances(prototypes, prototypes)
    same = classes[:, None] == classes[None]
    return Familiarity(prototypes, np.median(distances[~same]).clip(min=1e-6))


def _distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    squared = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    return np.sqrt(np.maximum(squared, 0) / some.shape[1])
