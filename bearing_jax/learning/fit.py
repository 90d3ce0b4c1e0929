"""The one training loop: data stays on the device, steps are scanned, seeds are mapped."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax.traverse_util import flatten_dict, unflatten_dict

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_choice, check_count, check_positive
from bearing_jax.learning.graphs import Array, Labelled, knn_graphs, take_graphs
from bearing_jax.runtime.devices import devices_for, memory_bytes, over_devices, vmap_rows

OPTIMIZERS = ("adamw", "adam", "sgd")
REPORTS = 10  # how often a run comes back to the host to report progress, at most
WARMUP_PARTS = 10  # AdamW warms up over the first of this many parts of its steps
WEIGHT_DECAY = 0.05
# Of the weights: themselves, their gradients and updates, the new weights, and Adam's two moments.
COPIES_HELD = {"adamw": 6, "adam": 6, "sgd": 4}


@dataclass(frozen=True)
class TrainConfig:
    """How a network is fitted.

    Attributes:
        optimizer: "adamw" (Loshchilov and Hutter, 2019), whose rate warms up and then decays along
            a cosine, or "adam" (Kingma and Ba, 2015) or "sgd", which hold theirs.
        learning_rate: The rate, or for AdamW its peak.
        epochs: The passes over the training data.
        batch_size: The most graphs in one step.
    """

    optimizer: str = "adamw"
    learning_rate: float = 3e-3
    epochs: int = 30
    batch_size: int = 32

    def __post_init__(self) -> None:
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_positive("learning_rate", self.learning_rate)
        check_count("epochs", self.epochs, 1, 1_000_000)
        check_count("batch_size", self.batch_size, 1)

    def transformation(self, steps: int) -> optax.GradientTransformation:
        """Return the Optax optimizer for a run of this many steps."""
        if self.optimizer == "adam":
            return optax.adam(self.learning_rate)
        if self.optimizer == "sgd":
            return optax.sgd(self.learning_rate)
        warmup = steps // WARMUP_PARTS
        start = self.learning_rate / (warmup + 1)
        rate = optax.warmup_cosine_decay_schedule(start, self.learning_rate, warmup, steps)
        return optax.adamw(rate, weight_decay=WEIGHT_DECAY)


class Curves(NamedTuple):
    """The course of training. Each curve has the shape (epochs,).

    Attributes:
        loss: The mean cross-entropy of the epoch's batches, with every class weighted alike.
        accuracy: The share of their nodes classed correctly.
        validation_loss: The validation data's loss after the epoch, or None without such data.
        validation_accuracy: Its accuracy, likewise.
    """

    loss: Array
    accuracy: Array
    validation_loss: Array | None
    validation_accuracy: Array | None


class _State(NamedTuple):
    """What one seed's training carries from epoch to epoch."""

    variables: dict
    moments: optax.OptState
    key: jax.Array


def fit(
    model: nn.Module,
    data: Labelled,
    *,
    validation: Labelled | None = None,
    config: TrainConfig = TrainConfig(),
    seeds: Sequence[int] = (0,),
    start: dict | None = None,
    on_epochs: Callable[[int], None] = lambda _done: None,
) -> list[tuple[dict, Curves]]:
    """Train a Flax module on graphs, from each seed at once. `train` calls this.

    Args:
        model: A module with a field `classes`. It is called as `model(graphs, train=...)`, and
            returns scores of shape (nodes, classes).
        data: The training graphs, such as `prepare(...).train`. They are not rescaled here.
        validation: Graphs to score after each epoch. They only draw curves, and steer nothing.
        config: The optimizer and its schedule.
        seeds: Each draws one model's first weights, batches and dropout.
        start: Variables to go on from. Any whose shape does not fit this model start afresh.
        on_epochs: Called up to ten times, with the number of epochs done.

    Returns:
        For each seed, the variables after the last epoch, and the curves.
    """
    for seed in seeds:
        check_count("seed", seed, 0)
    stride = _epochs_between_reports(config.epochs)
    data, validation = jax.device_put((data, validation))
    devices = devices_for(len(seeds))
    states = _start(model, config, np.array(seeds, np.int32), data)
    if start is not None:
        states = states._replace(variables=_taken_over(states.variables, start))
    pieces = []
    for done in range(stride, config.epochs + 1, stride):
        states, curves = _run_epochs(model, config, stride, devices, states, data, validation)
        pieces.append(jax.device_get(curves))
        on_epochs(done)
    curves = jax.tree.map(lambda *parts: np.concatenate(parts, axis=1), *pieces)
    if not np.isfinite(curves.loss).all():
        raise InputError("training diverged; lower the learning rate")
    variables = jax.device_get(states.variables) if devices else states.variables  # off the mesh
    return [
        (_of_seed(variables, index), jax.tree.map(itemgetter(index), curves))
        for index in range(len(seeds))
    ]


def variable_shapes(model: nn.Module, nodes: int, features: int) -> dict:
    """Return the shapes and types of the model's variables for such graphs. Nothing is compiled."""

    def initialise() -> Any:
        graphs = knn_graphs(jnp.zeros((1, nodes, features), jnp.float32), nodes - 1)
        return model.init(jax.random.key(0), graphs, train=False)

    return jax.eval_shape(initialise)


def check_memory(model: nn.Module, config: TrainConfig, nodes: int, features: int) -> None:
    """Refuse a model too large to train, since the system may kill a process that tries."""
    weights = jax.tree.leaves(variable_shapes(model, nodes, features))
    needed = COPIES_HELD[config.optimizer] * sum(w.size * w.dtype.itemsize for w in weights)
    if needed > (memory := memory_bytes()):
        raise InputError(
            f"training this model needs about {needed / 1e9:,.1f} GB of memory, and there are "
            f"{memory / 1e9:,.1f} GB; lower its width or depth, or the window"
        )


def _taken_over(fresh: dict, start: dict) -> dict:
    """Give every seed's variables the values of `start`, where the shapes agree."""
    known, variables = flatten_dict(start), flatten_dict(fresh)
    for name, leaf in variables.items():
        if name in known and known[name].shape == leaf.shape[1:]:
            variables[name] = jnp.asarray(np.broadcast_to(known[name], leaf.shape), leaf.dtype)
    return unflatten_dict(variables)


@jax.jit
def _of_seed(variables: dict, index: int) -> dict:
    return jax.tree.map(lambda leaf: leaf[index], variables)


def _epochs_between_reports(epochs: int) -> int:
    """It divides `epochs`, so that every stretch runs the same compiled code."""
    fewest = math.ceil(epochs / REPORTS)
    return next(stride for stride in range(fewest, epochs + 1) if epochs % stride == 0)


def _batches(data: Labelled, config: TrainConfig) -> tuple[int, int]:
    """Steps an epoch and graphs a step. Equal batches cover every graph, a few of them twice."""
    steps = math.ceil(len(data.targets) / config.batch_size)
    return steps, math.ceil(len(data.targets) / steps)


def _optimizer(data: Labelled, config: TrainConfig) -> optax.GradientTransformation:
    steps_per_epoch, _ = _batches(data, config)
    return config.transformation(config.epochs * steps_per_epoch)


@partial(jax.jit, static_argnums=(0, 1))
def _start(model: nn.Module, config: TrainConfig, seeds: jax.Array, data: Labelled) -> _State:
    def start(seed: jax.Array) -> _State:
        first, later = jax.random.split(jax.random.key(seed))
        sample = take_graphs(data.graphs, jnp.zeros(1, jnp.int32))
        scores, variables = model.init_with_output(first, sample, train=False)
        if scores.shape != (len(sample.nodes), model.classes):
            raise InputError(f"a model must return (nodes, classes) scores, got {scores.shape}")
        moments = _optimizer(data, config).init(variables["params"])
        return _State(variables=dict(variables), moments=moments, key=later)

    return vmap_rows(start, seeds)


def _loss_and_accuracy(logits: jax.Array, targets: Array, weights: jax.Array) -> tuple:
    logits = logits.reshape(len(targets), -1, logits.shape[-1])
    if targets.ndim == 2:
        answers = jnp.broadcast_to(targets[:, None], logits.shape)
        losses = optax.sigmoid_binary_cross_entropy(logits, answers.astype(logits.dtype))
        return losses.mean(), jnp.mean((logits > 0) == answers.astype(bool))
    answers = jnp.broadcast_to(targets[:, None], logits.shape[:2])
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, answers).mean(axis=1)
    return jnp.mean(losses * weights[targets]), jnp.mean(logits.argmax(axis=-1) == answers)


@partial(jax.jit, static_argnums=(0, 1, 2, 3), donate_argnums=4)
def _run_epochs(
    model: nn.Module,
    config: TrainConfig,
    epochs: int,
    devices: tuple,
    states: _State,
    data: Labelled,
    validation: Labelled | None,
) -> tuple[_State, Curves]:
    optimizer, count = _optimizer(data, config), len(data.targets)
    shape = _batches(data, config)
    # Every class counts alike, however many recordings it has.
    sizes = jnp.bincount(data.targets.ravel().astype(jnp.int32), length=model.classes)
    weights = count / model.classes / jnp.maximum(sizes, 1).astype(jnp.float32)

    def step(state: tuple, batch: tuple) -> tuple[tuple, tuple]:
        (variables, moments), (indices, key) = state, batch

        def loss(params: dict) -> tuple:
            logits, updated = model.apply(
                {**variables, "params": params},
                take_graphs(data.graphs, indices),
                train=True,
                rngs={"dropout": key},
                mutable=[name for name in variables if name != "params"],
            )
            scores = _loss_and_accuracy(logits, data.targets[indices], weights)
            return scores[0], (updated, scores)

        gradients, (updated, scores) = jax.grad(loss, has_aux=True)(variables["params"])
        changes, moments = optimizer.update(gradients, moments, variables["params"])
        params = optax.apply_updates(variables["params"], changes)
        return ({**updated, "params": params}, moments), scores

    def epoch(state: _State, _: None) -> tuple[_State, Curves]:
        key, shuffling, dropping = jax.random.split(state.key, 3)
        batches = jnp.resize(jax.random.permutation(shuffling, count), shape)
        keys = jax.random.split(dropping, len(batches))
        (variables, moments), (loss, accuracy) = jax.lax.scan(
            step, (state.variables, state.moments), (batches, keys)
        )
        validation_loss = validation_accuracy = None
        if validation is not None:
            logits: Any = model.apply(variables, validation.graphs, train=False)
            validation_loss, validation_accuracy = _loss_and_accuracy(
                logits, validation.targets, jnp.ones_like(weights)
            )
        curves = Curves(
            loss=loss.mean(),
            accuracy=accuracy.mean(),
            validation_loss=validation_loss,
            validation_accuracy=validation_accuracy,
        )
        return _State(variables=variables, moments=moments, key=key), curves

    return over_devices(lambda state: jax.lax.scan(epoch, state, length=epochs), states, devices)
