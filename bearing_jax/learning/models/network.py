"""The frame that every built-in model fills with its own layer."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import jraph

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_count
from bearing_jax.learning.graphs import adjacency, graph_of_nodes


class Network(nn.Module):
    """Layers with batch norm and ReLU, then a dense classifier with dropout."""

    classes: int
    block: int | None = None  # nodes in every graph, when known; see `graphs.adjacency`
    width: int = 128
    depth: int = 2
    dense_width: int = 64
    dropout: float = 0.2
    pool: bool = False  # add each graph's nodes up and decide once for all of them
    dense_depth: int = 1  # the dense layers before the scores

    def __post_init__(self) -> None:
        for name in ("depth", "dense_depth"):
            check_count(name, getattr(self, name), 1, 64)
        for name in ("width", "dense_width"):
            check_count(name, getattr(self, name), 1, 2**15)
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be from 0 to below 1, got {self.dropout}")
        super().__post_init__()

    def layer(self, graphs: jraph.GraphsTuple) -> jax.Array:
        """Return new (nodes, width) features. A model overrides this, or else `encode`."""
        raise NotImplementedError

    def encode(self, graphs: jraph.GraphsTuple, train: bool) -> jax.Array:
        """Return one vector a node, or a graph if `pool` is set."""
        for _ in range(self.depth):
            graphs = graphs._replace(nodes=nn.relu(batch_norm(self.layer(graphs), train)))
        return batch_norm(add_pool(graphs), train) if self.pool else graphs.nodes

    @nn.compact
    def __call__(self, graphs: jraph.GraphsTuple, *, train: bool = False) -> jax.Array:
        """Return class scores, as (nodes, classes). `train` turns on dropout."""
        hidden = nn.relu(nn.Dense(self.dense_width)(self.encode(graphs, train)))
        for _ in range(self.dense_depth - 1):
            hidden = nn.relu(batch_norm(nn.Dense(self.dense_width)(hidden), train))
        if self.pool:
            hidden = hidden[graph_of_nodes(graphs)]
        self.sow("intermediates", "embedding", hidden)
        return nn.Dense(self.classes)(nn.Dropout(self.dropout, deterministic=not train)(hidden))


def batch_norm(values: jax.Array, train: bool) -> jax.Array:
    """Apply batch normalisation (Ioffe and Szegedy, 2015)."""
    return nn.BatchNorm(use_running_average=not train, momentum=0.9)(values)


def add_pool(graphs: jraph.GraphsTuple) -> jax.Array:
    """Add up each graph's nodes, giving (graphs, size)."""
    return jraph.segment_sum(
        graphs.nodes, graph_of_nodes(graphs), len(graphs.n_node), indices_are_sorted=True
    )


def head_width(width: int, heads: int) -> int:
    """Return each head's share of the width, which must be whole."""
    check_count("heads", heads, 1)
    if width % heads:
        raise InputError(f"width must divide by the {heads} heads, got {width}")
    return width // heads


def attend(layer: nn.Module, scores: jax.Array, allowed: jax.Array, values: jax.Array) -> jax.Array:
    """Softmax over each node's allowed senders, then their weighted sum, heads side by side.

    `scores` is (graphs, heads, receiver, sender) and `values` (graphs, sender, heads, size).
    `layer` shows the weights to `explain`.
    """
    weights = jax.nn.softmax(scores, where=allowed[:, None])
    layer.sow("intermediates", "weights", weights)
    mixed = jnp.einsum("bhrs,bshd->brhd", weights, values)
    return mixed.reshape(-1, mixed.shape[2] * mixed.shape[3])


def normalised_adjacency(
    graphs: jraph.GraphsTuple, graph_size: int | None, loops: bool
) -> jax.Array:
    """Return D^-1/2 A D^-1/2 of the undirected weighted graph."""
    weights = adjacency(graphs, graph_size)
    weights = jnp.maximum(weights, weights.mT)
    if loops:
        weights += jnp.eye(weights.shape[-1], dtype=weights.dtype)[None]
    scale = jax.lax.rsqrt(jnp.maximum(weights.sum(axis=-1, keepdims=True), 1e-20))
    return scale * weights * scale.mT


def propagate(matrix: jax.Array, nodes: jax.Array) -> jax.Array:
    """Multiply each graph's nodes by its own (receiver, sender) matrix."""
    return (matrix @ nodes.reshape(*matrix.shape[:2], -1)).reshape(nodes.shape)
