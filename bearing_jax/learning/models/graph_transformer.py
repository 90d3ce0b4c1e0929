"""Dot-product attention along a graph's edges (Shi et al., 2021)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import jraph

from bearing_jax.learning.graphs import adjacency
from bearing_jax.learning.models.network import Network, attend, head_width


class NeighbourAttention(nn.Module):
    """h_i = R h_i + concat over heads of sum_j softmax_j(Q h_i . K h_j / sqrt(d)) V h_j."""

    width: int
    heads: int
    graph_size: int | None = None

    @nn.compact
    def __call__(self, graphs: jraph.GraphsTuple) -> jax.Array:
        """Return the nodes' new features, as (nodes, width)."""
        size = head_width(self.width, self.heads)
        linked = adjacency(graphs, self.graph_size, 1.0) > 0
        own, *rest = jnp.split(nn.Dense(4 * self.width)(graphs.nodes), 4, axis=1)
        queries, keys, values = (part.reshape(*linked.shape[:2], self.heads, size) for part in rest)
        scores = jnp.einsum("brhd,bshd->bhrs", queries, keys) * size**-0.5
        return own + attend(self, scores, linked, values)


class GraphTransformer(Network):
    """A network in which each node attends to its neighbours."""

    width: int = 96
    heads: int = 3

    def layer(self, graphs: jraph.GraphsTuple) -> jax.Array:
        """Apply one layer of attention along the edges."""
        return NeighbourAttention(self.width, self.heads, self.block)(graphs)
