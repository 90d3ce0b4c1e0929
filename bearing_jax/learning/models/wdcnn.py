"""The convolutional network with a wide first kernel, on raw windows (Zhang et al., 2017)."""

import flax.linen as nn
import jax
import jraph

from bearing_jax.learning.models.network import Network, add_pool, batch_norm

FIRST_KERNEL, FIRST_STRIDE = 64, 16
MOST_DOUBLINGS = 2  # of the channels, which run 16, 32, 64, 64, 64


class WDCNN(Network):
    """Each layer convolves, normalises and halves the length by pooling. `width` is channels."""

    width: int = 16
    depth: int = 5
    dense_width: int = 100

    def encode(self, graphs: jraph.GraphsTuple, train: bool) -> jax.Array:
        """Convolve along each window, and flatten the channels."""
        values = graphs.nodes[..., None]
        for index in range(self.depth):
            kernel, stride = (FIRST_KERNEL, FIRST_STRIDE) if index == 0 else (3, 1)
            channels = self.width * 2 ** min(index, MOST_DOUBLINGS)
            values = nn.Conv(channels, (kernel,), stride, use_bias=False)(values)
            values = nn.max_pool(nn.relu(batch_norm(values, train)), (2,), (2,), "SAME")
        values = values.reshape(len(values), -1)
        return add_pool(graphs._replace(nodes=values)) if self.pool else values
