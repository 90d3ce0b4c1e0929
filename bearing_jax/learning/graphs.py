"""Batches of nearest-neighbour graphs. No label has a part in building one."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import jraph
import numpy as np

Array = jax.Array | np.ndarray


class Labelled(NamedTuple):
    """Graphs with their classes.

    Attributes:
        graphs: Graphs that are all of one size.
        targets: Each graph's class as an index, of shape (graphs,). Where a graph may have several
            classes, yes or no for each, of shape (graphs, classes).
    """

    graphs: jraph.GraphsTuple
    targets: np.ndarray


def knn_graphs(features: jax.Array, neighbours: int) -> jraph.GraphsTuple:
    """Link each node to its nearest others in its own graph (the WOA-VMD paper's equations 17, 18).

    `features` is (graphs, nodes, size). An edge runs from the neighbour to the node and carries
    exp(-d^2 / 2 xi), where xi is the mean d^2 over that graph's edges.
    """
    count, nodes, _ = features.shape
    squared = jnp.sum((features[:, :, None] - features[:, None]) ** 2, axis=-1)
    is_self = jnp.eye(nodes, dtype=bool)[None]
    nearness, senders = jax.lax.top_k(jnp.where(is_self, -jnp.inf, -squared), neighbours)
    bandwidth = -nearness.sum(axis=(1, 2), keepdims=True) / max(nodes * neighbours, 1)
    weights = jnp.exp(nearness / jnp.maximum(2 * bandwidth, 1e-20))
    receivers = jnp.broadcast_to(jnp.arange(nodes, dtype=jnp.int32)[None, :, None], senders.shape)
    return _join(
        nodes=features,
        edges=weights.reshape(count, -1),
        senders=senders.reshape(count, -1),
        receivers=receivers.reshape(count, -1),
    )


def sensor_graphs(features: jax.Array, neighbours: int, sensors: int) -> jraph.GraphsTuple:
    """Make one graph of several sensors' nodes, which follow one another along axis 1.

    Each sensor's nodes are linked as by `knn_graphs`, and each node to the same one of every other
    sensor, with a weight of 1.
    """
    count, total, size = features.shape
    nodes = total // sensors
    apart = knn_graphs(features.reshape(count * sensors, nodes, size), neighbours)
    if sensors == 1:
        return apart
    receivers = np.repeat(np.arange(total, dtype=np.int32), sensors - 1)
    steps = np.tile(np.arange(1, sensors, dtype=np.int32), total)
    senders = (receivers + nodes * steps) % total

    def joined(within: jax.Array, across: np.ndarray) -> jax.Array:
        return jnp.concatenate([within.reshape(count, -1), np.tile(across, (count, 1))], axis=1)

    return _join(
        nodes=features,
        edges=joined(apart.edges, np.ones(len(senders), features.dtype)),
        senders=joined(apart.senders % total, senders),
        receivers=joined(apart.receivers % total, receivers),
    )


def _join(nodes: Array, edges: Array, senders: Array, receivers: Array) -> jraph.GraphsTuple:
    """Equal-sized graphs, each numbering its own nodes from zero, as one `GraphsTuple`."""
    count, size, _ = nodes.shape
    first = jnp.arange(count, dtype=jnp.int32)[:, None] * size
    return jraph.GraphsTuple(
        nodes=nodes.reshape(count * size, -1),
        edges=edges.ravel(),
        senders=(senders + first).ravel(),
        receivers=(receivers + first).ravel(),
        globals=None,
        n_node=jnp.full(count, size, jnp.int32),
        n_edge=jnp.full(count, edges.shape[1], jnp.int32),
    )


def nodes_by_graph(graphs: jraph.GraphsTuple) -> Array:
    """Return the nodes of equal-sized graphs as (graphs, nodes, size)."""
    return graphs.nodes.reshape(len(graphs.n_node), -1, graphs.nodes.shape[-1])


def take_graphs(graphs: jraph.GraphsTuple, indices: Array) -> jraph.GraphsTuple:
    """Take some graphs from a batch. It works under `jit`.

    Args:
        graphs: Graphs that are all of one size, as `Pipeline.graphs` and `prepare` make them.
        indices: Which to take, as integers of shape (count,). They may repeat.

    Returns:
        Those graphs, in that order.
    """
    nodes = nodes_by_graph(graphs)
    count, size, _ = nodes.shape
    edges, senders, receivers = (
        values.reshape(count, len(values) // count)[indices]
        for values in (graphs.edges, graphs.senders, graphs.receivers)
    )
    return _join(nodes[indices], edges, senders % size, receivers % size)


def adjacency(
    graphs: jraph.GraphsTuple, graph_size: int | None, weight: float | None = None
) -> jax.Array:
    """Return the edge weights, or one `weight` for all, as (graphs, receiver, sender) matrices.

    Dense products beat scatters on graphs this small. `graph_size` is the number of nodes in every
    graph; None makes one matrix of the whole batch, which suits graphs of any sizes.
    """
    total = len(graphs.nodes)
    size = graph_size or total
    dense = jnp.zeros((total, size), graphs.nodes.dtype)
    values = graphs.edges if weight is None else weight
    return dense.at[graphs.receivers, graphs.senders % size].max(values).reshape(-1, size, size)


def graph_of_nodes(graphs: jraph.GraphsTuple) -> jax.Array:
    """Return the index of the graph that each node belongs to."""
    ids = jnp.arange(len(graphs.n_node), dtype=jnp.int32)
    return jnp.repeat(ids, graphs.n_node, total_repeat_length=len(graphs.nodes))
