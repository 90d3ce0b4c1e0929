"""The graph attention network (Velickovic et al., 2018)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import jraph

from bearing_jax.learning.graphs import adjacency
from bearing_jax.learning.models.network import Network, attend, head_width


class GraphAttention(nn.Module):
    """h_i = concat over heads of sum_j softmax_j(LeakyReLU(a . [W h_i, W h_j])) W h_j.

    These are equations 19 to 24 of the WOA-VMD paper, with j over i's neighbours and i itself.
    The paper never uses its edge weights; `weighted` multiplies the attention by them.
    """

    width: int
    heads: int
    graph_size: int | None = None
    weighted: bool = False
    undirected: bool = False

    @nn.compact
    def __call__(self, graphs: jraph.GraphsTuple) -> jax.Array:
        """Return the nodes' new features, as (nodes, width)."""
        shape = self.heads, head_width(self.width, self.heads)
        links = adjacency(graphs, self.graph_size, None if self.weighted else 1.0)
        if self.undirected:
            links = jnp.maximum(links, links.mT)
        links = jnp.maximum(links, jnp.eye(links.shape[-1], dtype=links.dtype)[None])
        values = nn.Dense(self.width, use_bias=False)(graphs.nodes)
        values = values.reshape(*links.shape[:2], *shape)
        vectors = self.param(
            "attention", nn.initializers.normal(shape[1] ** -0.5), (2, *shape), jnp.float32
        )
        receiving, sending = jnp.einsum("bnhd,thd->tbhn", values, vectors)
        scores = nn.leaky_relu(receiving[..., None] + sending[..., None, :], 0.2)
        if self.weighted:
            scores += jnp.log(jnp.maximum(links, 1e-30))[:, None]
        return attend(self, scores, links > 0, values)


class GAT(Network):
    """The graph attention network (Velickovic et al., 2018), as a Flax Linen module.

    Called on a `jraph.GraphsTuple`, it returns class scores of shape (nodes, classes).

    Attributes:
        classes: The number of classes.
        block: The number of nodes in every graph. None allows graphs of any sizes, and is slower.
        width: The width of each attention layer, over all its heads.
        depth: The number of attention layers.
        dense_width: The width of the dense layer before the scores.
        dropout: The share of that layer that is dropped in training.
        pool: Whether to add up each graph's nodes, and decide once for all of them.
        dense_depth: The number of dense layers before the scores.
        heads: The number of attention heads. It must divide `width`.
        weighted: Whether to multiply the attention by the edges' weights.
        undirected: Whether every edge runs both ways, as in the first paper.
    """

    heads: int = 4
    weighted: bool = False
    undirected: bool = False

    def layer(self, graphs: jraph.GraphsTuple) -> jax.Array:
        """Apply one layer of graph attention."""
        layer = GraphAttention(self.width, self.heads, self.block, self.weighted, self.undirected)
        return layer(graphs)
