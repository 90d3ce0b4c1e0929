"""Running a trained network over any number of graphs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import flax.linen as nn
import jax
import jraph
import numpy as np
from flax.traverse_util import flatten_dict

from bearing_jax.learning.graphs import take_graphs
from bearing_jax.runtime.devices import on_cpu

GRAPHS_AT_ONCE = 32  # fixed, so that the model compiles once

_take = jax.jit(take_graphs)


def infer(
    model: nn.Module, variables: dict, graphs: jraph.GraphsTuple
) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's scores and its last hidden layer, both as (graphs, nodes, size).

    A model that does not show its hidden layer gives its scores twice.
    """
    return _in_batches(partial(_infer, model), variables, graphs)


def attention_weights(
    model: nn.Module, variables: dict, graphs: jraph.GraphsTuple
) -> np.ndarray | None:
    """Return (graphs, layers, heads, receiver, sender), or None if the model shows no weights."""
    layers = _in_batches(partial(_attention, model), variables, graphs)
    return np.stack(layers, axis=1) if layers else None


def _in_batches(function: Callable, variables: dict, graphs: jraph.GraphsTuple) -> Any:
    count = len(graphs.n_node)
    shape = math.ceil(count / GRAPHS_AT_ONCE), GRAPHS_AT_ONCE
    batches = np.resize(np.arange(count, dtype=np.int32), shape)  # repeats fill the last one
    variables, graphs = jax.device_put((variables, graphs))
    results = [function(variables, _take(graphs, batch)) for batch in batches]
    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *jax.device_get(results))


@partial(jax.jit, static_argnums=0)
def _attention(model: nn.Module, variables: dict, graphs: jraph.GraphsTuple) -> list:
    _, shown = model.apply(variables, graphs, train=False, mutable="intermediates")
    by_layer = flatten_dict(shown.get("intermediates", {}))
    return [weights for name, sown in by_layer.items() if name[-1] == "weights" for weights in sown]


@partial(jax.jit, static_argnums=0)
def _infer(model: nn.Module, variables: dict, graphs: jraph.GraphsTuple) -> tuple:
    # Full precision, so that a model answers alike on every device.
    with jax.default_matmul_precision(None if on_cpu() else "highest"):
        logits, shown = model.apply(variables, graphs, train=False, mutable="intermediates")
    (hidden,) = shown.get("intermediates", {}).get("embedding", (logits,))
    return tuple(part.reshape(len(graphs.n_node), -1, part.shape[-1]) for part in (logits, hidden))
