"""From labelled recordings to a trained, scored classifier."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any, NamedTuple

import flax.linen as nn
import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_count
from bearing_jax.datasets.example import Example
from bearing_jax.datasets.loading import Data, load_dataset
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.learning.choices import Choice, choose, choose_to_go_on
from bearing_jax.learning.classifier import Classifier, Scaling
from bearing_jax.learning.evaluate import score
from bearing_jax.learning.evaluation import Evaluation
from bearing_jax.learning.fit import fit
from bearing_jax.learning.graphs import Labelled, nodes_by_graph
from bearing_jax.learning.inference import infer
from bearing_jax.learning.metrics import mean_by_group
from bearing_jax.learning.models import registry
from bearing_jax.learning.prepare import Prepared, prepare
from bearing_jax.learning.recipes import Recipe, checked_recipe, given_settings
from bearing_jax.learning.splits import Split
from bearing_jax.learning.trust import fit_temperature
from bearing_jax.machine.machine import Machine, machine_with


class Trained(NamedTuple):
    """A trained model and its scores.

    Attributes:
        model: The model, for `predict`, `evaluate` and `save_model`.
        test: Its score on the test data, or None if nothing was held out.
        validation: Its score on the validation data, by which to choose settings. It is None if
            the data could spare none.
    """

    model: Classifier
    test: Evaluation | None
    validation: Evaluation | None


def train(
    data: Data = None,
    *,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    sensors: Sequence[str] | None = None,
    start: Classifier | None = None,
    model: str | type[nn.Module] = "gat",
    preset: str = "default",
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
    features: str | None = None,
    denoiser: str | Denoiser | None = None,
    window: int | None = None,
    hop: int | None = None,
    nodes: int | None = None,
    neighbours: int | None = None,
    turns: int | None = None,
    track_speed: bool | None = None,
    width: int | None = None,
    depth: int | None = None,
    dense_width: int | None = None,
    dropout: float | None = None,
    pool: bool | None = None,
    optimizer: str | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    split: str | None = None,
    held_out: float | None = None,
    augment: bool | None = None,
    graphs_per_class: int | None = None,
    total_graphs: int | None = None,
    simulated: bool | None = None,
    **model_fields: Any,
) -> Trained:
    """Split the data, build its graphs, train a model and score it on what was held out.

    A setting from `features` onwards that is left as None takes the preset's value.

    Args:
        data: The labelled recordings, in any form that `load_dataset` takes, such as an array
            of (rows, samples) or (rows, sensors, samples). None is the simulated rig.
        labels: For an array, each row's class, as text or a number.
        groups: For an array, each row's bearing. No group is on two sides of the split.
        sensors: Several channels' names, whose nodes then make one graph.
        start: A trained model to fine-tune. It settles the network, its sizes and its features.
        model: A built-in model's name, a Flax module's class, or "file.py:Class".
        preset: "default", "paper-1", "paper-2", or "paper" for the model's own paper.
        machine: What is known of the machine, where the manifest does not say. The next five
            arguments change it.
        fs: The sample rate in Hz.
        channel: The vibration channel: a name, part of one, or an index from 0.
        rpm: The shaft's speed, or for an array each row's.
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed.
        bearing: One bearing's designation, such as "6309", in place of `orders`.
        seed: Draws the split, the first weights and the batches.
        progress: Called with the stage, how much of it is done, and its total.
        features: "spectrum+envelope", "spectrum", "time" or "orders". The default is "orders"
            where the rates, speeds and bearings are known, the classes are not sizes of one fault,
            and the data has several rigs or can be split by bearing.
        denoiser: "default", "paper", "none" or a `Denoiser`.
        window: The samples in a window.
        hop: The samples between windows' starts. By default it keeps the preset's overlap.
        nodes: The windows in a graph.
        neighbours: How many of its nearest nodes each node is linked to.
        turns: The turns of the shaft in a block of order features.
        track_speed: Whether to apply order tracking before cutting windows.
        width: The width of the model's layers.
        depth: The number of those layers.
        dense_width: The width of the dense layer before the scores.
        dropout: The share of that layer that is dropped in training.
        pool: Whether to make one decision a graph, in place of one a node.
        optimizer: "adamw", "adam" or "sgd".
        learning_rate: The optimizer's rate, or for AdamW its peak.
        epochs: The passes over the training data.
        batch_size: The most graphs in one step.
        split: "auto", "bearing", "recording", "time" or "random".
        held_out: The share kept for validation, and as much again for the test. With 0, all the
            data is trained on.
        augment: Whether to vary each training block's speed and spectrum at random.
        graphs_per_class: The fewest training graphs of each class. Blocks overlap to reach it.
        total_graphs: The graphs in all three parts together, in place of `graphs_per_class`.
        simulated: Whether training on order features adds simulated machines.
        **model_fields: Other fields of the model: `heads`, `hops`, `weighted`, `undirected` and
            `dense_depth` for the built-in ones that have them, or any field of your own module.

    Returns:
        The model, with its scores on the test and validation data.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model, test, validation = bj.train(rig, denoiser="none", width=16, epochs=10)
        >>> test.split, test.accuracy > 0.9
        ('bearing', True)
    """
    settings = given_settings(locals())
    check_count("seed", seed, 0)
    kind = registry.find(model)
    if start is None:
        checked_recipe(kind, preset, settings)  # before any file is read
    machine = machine_with(machine, fs=fs, channel=channel, orders=orders, bearing=bearing)
    examples = load_dataset(
        data,
        labels=labels,
        groups=groups,
        sensors=sensors or (start.pipeline.sensors if start else None) or None,
        machine=machine,
        rpm=rpm,
        usual_channel=start.channel if start else None,
    )
    if start is None:
        choice = choose(examples, kind, preset, settings)
    else:
        choice = choose_to_go_on(examples, start, settings)
    return train_chosen(examples, choice, seed=seed, progress=progress)


def train_chosen(
    examples: Sequence[Example],
    choice: Choice,
    *,
    seed: int,
    split: Split | None = None,
    progress: Progress = silent,
) -> Trained:
    """Prepare loaded examples, and train one model on them."""
    kind, recipe, start = choice
    data = prepare(examples, recipe, seed=seed, split=split, earlier=start, progress=progress)
    [trained] = train_seeds(data, kind, recipe, [seed], progress, start=start)
    return trained


def train_seeds(
    data: Prepared,
    kind: type[nn.Module],
    recipe: Recipe,
    seeds: Sequence[int],
    progress: Progress = silent,
    *,
    start: Classifier | None = None,
) -> list[Trained]:
    """Train one model from each seed, all at once and on the same graphs.

    Args:
        data: The graphs, from `prepare`.
        kind: The model's class, such as `GAT`.
        recipe: The model's sizes and how to train it, from `recipe_for`.
        seeds: Each draws one model's first weights and batches.
        progress: Called with the stage, the epochs done and their total.
        start: A model of that class and those sizes, whose weights training goes on from.

    Returns:
        A model with its scores for each seed.
    """
    module = registry.build(kind, len(data.labels), data.pipeline.graph_size, recipe.sizes)
    scaling = start.scaling if start else Scaling.of(data.train.graphs)

    def scaled(part: Labelled) -> Labelled:
        return part._replace(graphs=scaling.apply(part.graphs))

    results = fit(
        module,
        scaled(data.train),
        validation=scaled(data.validation) if data.validation else None,
        config=recipe.config,
        seeds=seeds,
        start=start.variables if start else None,
        on_epochs=lambda done: progress("training, epoch", done, recipe.config.epochs),
    )
    class_means = _class_means(data.train, len(data.labels))
    trained = []
    for seed, (variables, curves) in zip(seeds, results, strict=True):
        provenance = {"bearing-jax": version("bearing-jax"), "seed": seed} | asdict(recipe.config)
        logits, _ = infer(module, variables, scaling.apply(data.calibration.graphs))
        temperature = fit_temperature(
            logits, data.calibration.targets, held_out=data.validation is not None
        )
        model = Classifier(
            name=registry.name_of(kind),
            module=module,
            variables=variables,
            pipeline=data.pipeline,
            labels=data.labels,
            scaling=scaling,
            familiarity=data.familiarity,
            channel=data.channel,
            split=data.split,
            seen=data.seen,
            curves=curves,
            provenance=provenance,
            class_means=class_means,
            landmarks=data.landmarks,
            trust=data.trust._replace(temperature=temperature),
        )
        test, validation = (_score(model, data, part) for part in ("test", "validation"))
        trained.append(Trained(model=model, test=test, validation=validation))
    return trained


def _class_means(data: Labelled, classes: int) -> np.ndarray:
    """A class that training lacks, as a fold may, gets zeros."""
    by_graph = np.asarray(nodes_by_graph(data.graphs)).mean(axis=1)
    means = np.zeros((classes, by_graph.shape[1]), np.float32)
    means[np.unique(data.targets)] = mean_by_group(by_graph, data.targets)
    return means


def _score(model: Classifier, data: Prepared, part: str) -> Evaluation | None:
    graphs = getattr(data, part)
    splits = data.splits or dict.fromkeys(data.labels, data.split)
    return score(model, graphs, data.origins[part], splits) if graphs else None
