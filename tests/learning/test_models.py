"""Each graph layer against its formula in dense NumPy."""

import jax
import jraph
import numpy as np
import pytest
from scipy.special import softmax

import bearing_jax as bj
from bearing_jax.learning.graphs import knn_graphs
from bearing_jax.learning.inference import attention_weights
from bearing_jax.learning.models.gat import GraphAttention
from bearing_jax.learning.models.gcn import GraphConvolution
from bearing_jax.learning.models.graph_transformer import NeighbourAttention
from bearing_jax.learning.models.registry import MODELS
from bearing_jax.learning.models.tagcn import TopologyAdaptiveConvolution

FEATURES = np.random.default_rng(0).standard_normal((2, 6, 16)).astype("f4")


@pytest.fixture(autouse=True)
def _full_precision():
    with jax.default_matmul_precision("highest"):
        yield


def normalised(weights):
    scale = np.diag(weights.sum(axis=1) ** -0.5)
    return scale @ weights @ scale


def gat(x, weights, params, weighted=False):
    links = (weights if weighted else weights > 0) + np.eye(len(x))
    heads = []
    for head, values in enumerate(np.split(x @ params["Dense_0"]["kernel"], 2, axis=1)):
        vector = params["attention"][:, head].ravel()
        scores = np.array([[vector @ np.r_[own, other] for other in values] for own in values])
        attention = links * np.exp(np.where(scores > 0, scores, 0.2 * scores))
        heads.append(attention / attention.sum(axis=1, keepdims=True) @ values)
    return np.hstack(heads)


def gcn(x, weights, params):
    matrix = normalised(np.maximum(weights, weights.T) + np.eye(len(x)))
    return matrix @ x @ params["Dense_0"]["kernel"]


def tagcn(x, weights, params):
    matrix = normalised(np.maximum(weights, weights.T))
    kernels = np.split(params["Dense_0"]["kernel"], 4, axis=1)
    hops = (np.linalg.matrix_power(matrix, k) @ x @ kernel for k, kernel in enumerate(kernels))
    return sum(hops) + params["bias"]


def transformer(x, weights, params):
    own, *rest = np.split(x @ params["Dense_0"]["kernel"] + params["Dense_0"]["bias"], 4, axis=1)
    by_head = zip(*(np.split(part, 2, axis=1) for part in rest), strict=True)
    heads = [
        softmax(np.where(weights > 0, q @ k.T / 2, -np.inf), axis=1) @ v for q, k, v in by_head
    ]
    return own + np.hstack(heads)


@pytest.mark.parametrize("graph_size", [6, None])
@pytest.mark.parametrize(
    ("layer", "formula"),
    [
        (GraphAttention(8, 2), gat),
        (GraphAttention(8, 2, weighted=True), lambda *given: gat(*given, weighted=True)),
        (GraphConvolution(8), gcn),
        (TopologyAdaptiveConvolution(8, 3), tagcn),
        (NeighbourAttention(8, 2), transformer),
    ],
)
def test_a_layer_follows_its_formula(layer, formula, graph_size, rng):
    graphs, layer = knn_graphs(FEATURES, 2), layer.clone(graph_size=graph_size)
    shapes = jax.eval_shape(layer.init, jax.random.key(0), graphs)
    variables = jax.tree.map(lambda leaf: rng.normal(0, 0.3, leaf.shape).astype("f4"), shapes)
    weights = np.zeros((12, 12))
    weights[graphs.receivers, graphs.senders] = graphs.edges
    expected = formula(FEATURES.reshape(12, -1), weights, variables["params"])
    np.testing.assert_allclose(jax.jit(layer.apply)(variables, graphs), expected, atol=2e-5)


@pytest.mark.parametrize("name", MODELS)
def test_node_order_and_padding_change_nothing(name, rng):
    graphs, model = knn_graphs(FEATURES, 2), MODELS[name](classes=3, width=12)
    apply = jax.jit(model.apply)
    variables = jax.jit(model.init)(jax.random.key(0), graphs)
    expected = np.asarray(apply(variables, graphs))
    assert expected.shape == (12, 3)
    assert np.abs(expected[0] - expected[-1]).max() > 1e-3

    order = rng.permutation(6)
    shuffled = apply(variables, knn_graphs(FEATURES[:, order], 2))
    np.testing.assert_allclose(shuffled, expected[np.r_[order, order + 6]], atol=1e-4)
    padded = apply(variables, jraph.pad_with_graphs(graphs, n_node=17, n_edge=40, n_graph=4))
    np.testing.assert_allclose(padded[:12], expected, atol=1e-4)
    assert np.isfinite(padded).all()


def test_the_first_papers_gat_is_undirected_and_has_two_dense_layers(rng):
    module = bj.recipe_for("gat", "paper", width=8, dense_width=6).module(bj.GAT)
    graphs = bj.Pipeline().linked(rng.standard_normal((1, 10, 4), np.float32))
    variables = module.init(jax.random.key(0), graphs)
    shapes = [variables["params"][f"Dense_{n}"]["kernel"].shape for n in range(3)]
    assert shapes == [(8, 6), (6, 6), (6, 2)]
    linked = attention_weights(module, variables, graphs) > 0
    assert np.array_equal(linked, linked.swapaxes(-1, -2))
