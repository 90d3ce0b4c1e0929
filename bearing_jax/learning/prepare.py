"""From labelled recordings to the graphs for training, validation and the test."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError, error_context
from bearing_jax.core.progress import Progress, silent
from bearing_jax.datasets.example import Example, Label, labels_of, rig_of
from bearing_jax.learning import transfer
from bearing_jax.learning.augmentation import augment
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.evaluate import unseen_spans
from bearing_jax.learning.evaluation import Origins
from bearing_jax.learning.familiarity import Familiarity, learn_familiarity
from bearing_jax.learning.features.comb_columns import signs_of
from bearing_jax.learning.graphs import Labelled, nodes_by_graph
from bearing_jax.learning.memory import Seen, merged, remember
from bearing_jax.learning.overlaps import Landmarks
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.learning.places import places_of
from bearing_jax.learning.recipes import Recipe
from bearing_jax.learning.sampling import Blocks, cut_blocks, origins_of
from bearing_jax.learning.splits import Span, Split, kinds_by_class, split_examples
from bearing_jax.learning.trust import Trust, knows_noise
from bearing_jax.speed.speed import NAMEPLATE_TOLERANCE, OperatingPoint


class Prepared(NamedTuple):
    """Graphs that any model can be trained on.

    Attributes:
        pipeline: The recipe's pipeline, with the data's rate or bearing filled in.
        labels: The classes' names, in the order of their indices.
        channel: The channel that was asked of every file, if one was.
        split: "bearing", "recording", "time", "random" or "none".
        seen: The recordings that training or validation draws on.
        familiarity: What the training data looks like, to recognise input that is unlike it.
        train: The training graphs. With order features they are drawn by weight, and some are
            simulated.
        validation: The validation graphs, or None if the data could spare none.
        test: The test graphs, or None if nothing is held out.
        calibration: The graphs that probabilities are calibrated on: the validation graphs, or
            else the training data's own.
        origins: Where the graphs of "validation" and "test" came from.
        splits: Each tested class's own kind of split.
        landmarks: Patterns in the recordings of `seen`.
        trust: What the model's flags need.
    """

    pipeline: Pipeline
    labels: tuple[Label, ...]
    channel: str | None
    split: str
    seen: tuple[Seen, ...]
    familiarity: Familiarity
    train: Labelled
    validation: Labelled | None
    test: Labelled | None
    calibration: Labelled
    origins: dict[str, Origins]
    splits: dict[Label, str]
    landmarks: Landmarks
    trust: Trust


class SplitBlocks(NamedTuple):
    """A data set that has been split and cut into blocks, but has no features yet."""

    labels: tuple[Label, ...]
    pipeline: Pipeline
    split: Split
    train: Blocks
    validation: Blocks
    test: Blocks


def prepare(
    examples: Sequence[Example],
    recipe: Recipe,
    *,
    seed: int = 0,
    split: Split | None = None,
    earlier: Classifier | None = None,
    progress: Progress = silent,
) -> Prepared:
    """Split labelled recordings and build their graphs, for `train_seeds` or `fit`.

    Args:
        examples: The recordings, as `load_dataset` returns them.
        recipe: The settings, from `recipe_for`.
        seed: Draws the split and the augmentation.
        split: A split of your own, in place of the recipe's.
        earlier: A model that training will go on from. What it was trained on is not tested.
        progress: Called with the stage, the blocks done and their total.

    Returns:
        The graphs of the three parts, and what a model must remember of the data.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1)
        >>> data = bj.prepare(rig, bj.recipe_for("gat", denoiser="none"))
        >>> data.labels, data.split
        (('healthy', 'outer'), 'bearing')
    """
    parts = split_and_cut(examples, recipe, seed, split, earlier)
    pipeline = parts.pipeline

    def graphs_of(blocks: Blocks, part: str) -> Labelled:
        def report(stage: str, done: int, total: int) -> None:
            progress(f"{stage} the {part} data", done, total)

        graphs = pipeline.graphs(blocks.samples, report, blocks.points)
        return Labelled(graphs=graphs, targets=blocks.targets)

    own = graphs_of(_augmented(parts.train, seed) if recipe.augment else parts.train, "training")
    train, trust = own, Trust(knows_noise=knows_noise(parts.train.samples))
    if pipeline.extractor.TRANSFERS:
        features = np.asarray(nodes_by_graph(own.graphs))
        places = places_of(parts.labels, signs_of(features), own.targets)
        rigs = [rig_of(examples[index]) for index in parts.train.examples]
        features, targets = transfer.balanced(features, own.targets, rigs, places, recipe.simulated)
        train = Labelled(graphs=pipeline.linked(features), targets=targets)
        trust = trust._replace(places=places)
    shapes = pipeline.extractor.shapes(parts.train.samples, train.graphs)

    held = {"validation": parts.validation, "test": parts.test}
    held = {part: blocks for part, blocks in held.items() if blocks.samples}
    graphs = {part: graphs_of(blocks, part) for part, blocks in held.items()}
    channels = {example.channel for example in examples}
    seen, landmarks = remember(examples, parts.split)
    if earlier:
        seen, landmarks = merged((earlier.seen, earlier.landmarks), (seen, landmarks))
    return Prepared(
        pipeline=pipeline,
        labels=parts.labels,
        channel=channels.pop() if len(channels) == 1 else None,
        split=parts.split.kind,
        seen=seen,
        familiarity=learn_familiarity(shapes, train.targets),
        train=train,
        validation=graphs.get("validation"),
        test=graphs.get("test"),
        calibration=graphs.get("validation", own),
        origins={part: origins_of(blocks, examples, pipeline) for part, blocks in held.items()},
        splits=splits_of(examples, parts.split, by_class=split is None and recipe.split == "auto"),
        landmarks=landmarks,
        trust=trust,
    )


def splits_of(examples: Sequence[Example], split: Split, by_class: bool) -> dict[Label, str]:
    """Give each tested class the split's kind, or with `by_class` the one that it really got."""
    if by_class and split.kind != "bearing" and split.test:
        return kinds_by_class(examples, split)
    return {examples[span.example].label: split.kind for span in split.test}


def adapted(examples: Sequence[Example], recipe: Recipe) -> Pipeline:
    """Return the recipe's pipeline, with the data's rate, bearing and sensors filled in."""
    for example in examples:
        with error_context(example.source):
            recipe.pipeline.check(example.operating_point())
    pipeline = recipe.pipeline.extractor.adapted_to(examples)
    return replace(pipeline, sensors=pipeline.sensors or tuple(examples[0].sensors))


def split_and_cut(
    examples: Sequence[Example],
    recipe: Recipe,
    seed: int,
    split: Split | None = None,
    earlier: Classifier | None = None,
) -> SplitBlocks:
    """Settle the classes, the rate and the split, and cut its three parts into blocks."""
    labels = labels_of(examples)
    if len(labels) < 2:
        raise InputError(f"training needs two classes or more; found only {labels[0]!r}")
    pipeline = adapted(examples, recipe)
    split = split or split_examples(
        examples,
        recipe.split,
        lengths=lambda example: pipeline.extractor.lengths(example.operating_point()),
        held_out=recipe.held_out,
        seed=seed,
    )
    if earlier:
        split = split._replace(test=unseen_spans(earlier, examples, split.test)[0])

    def cut(spans: Sequence[Span], share: float, fewest: int = 1) -> Blocks:
        if recipe.total_graphs is None:
            return cut_blocks(examples, spans, labels, pipeline, fewest)
        per_class = max(round(recipe.total_graphs * share / len(labels)), 1)
        return cut_blocks(examples, spans, labels, pipeline, per_class, exactly=True)

    return SplitBlocks(
        labels=labels,
        pipeline=pipeline,
        split=split,
        train=cut(split.train, 1 - 2 * recipe.held_out, recipe.graphs_per_class),
        validation=cut(split.validation, recipe.held_out),
        test=cut(split.test, recipe.held_out),
    )


def _augmented(blocks: Blocks, seed: int) -> Blocks:
    rng = np.random.default_rng(seed)
    return blocks._replace(
        samples=[augment(block, rng) for block in blocks.samples],
        points=[_with_nameplate_tolerance(point) for point in blocks.points],
    )


def _with_nameplate_tolerance(point: OperatingPoint) -> OperatingPoint:
    """Augmentation changes the speed, so even a tachometer's is no longer exact."""
    if point.speed is None:
        return point
    tolerance = max(point.speed.tolerance, NAMEPLATE_TOLERANCE)
    return point._replace(speed=replace(point.speed, tolerance=tolerance))
