"""Scores over several folds and seeds, with their spread."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.progress import Progress, silent
from bearing_jax.core.validation import check_choice, check_count
from bearing_jax.datasets.example import Example
from bearing_jax.datasets.loading import Data, load_dataset
from bearing_jax.learning.choices import Choice, choose
from bearing_jax.learning.evaluate import score
from bearing_jax.learning.evaluation import Evaluation, Origins, pooled
from bearing_jax.learning.folds import Round, by_bearing, by_rig
from bearing_jax.learning.graphs import Labelled, take_graphs
from bearing_jax.learning.models import registry
from bearing_jax.learning.prepare import adapted, prepare, splits_of
from bearing_jax.learning.recipes import checked_recipe
from bearing_jax.learning.train import train_seeds
from bearing_jax.machine.machine import Machine, machine_with

BY_RIG = ("rigs", "pairs")
MOST_FOLDS = MOST_SEEDS = 1000


class Fold(NamedTuple):
    """One score of a cross-validation.

    Attributes:
        trained_on: The rig that the model was trained on, or "the other folds" or "the other rigs".
        tested_on: The rig that it was tested on, or "fold 1".
        seed: What drew its first weights and batches.
        evaluation: Its score.
    """

    trained_on: str
    tested_on: str
    seed: int
    evaluation: Evaluation


class Spread(NamedTuple):
    """A measure over folds and seeds.

    Attributes:
        mean: Its mean, with every fold counting alike.
        over_folds: The standard deviation of the folds' means, or None if there is one fold.
        over_seeds: That of the seeds' means, or None if there is one seed.
    """

    mean: float
    over_folds: float | None
    over_seeds: float | None


@dataclass(frozen=True)
class CrossValidation:
    """What `cross_validate` found.

    Attributes:
        folds: A score for each fold and seed.
    """

    folds: tuple[Fold, ...]

    @property
    def summary(self) -> dict[str, Spread]:
        """The accuracy, F1, AUROC and each class's recall, over the folds that have them."""
        measures: dict[str, Callable[[Any], Any]] = {
            "accuracy": lambda one: one.accuracy,
            "f1": lambda one: one.f1,
            "auroc": lambda one: one.auroc,
        }
        for label in self.folds[0].evaluation.labels:
            measures[f"recall {label}"] = lambda one, label=label: one.by_class[label].recall  # type: ignore[misc]
        spreads = {name: self._spread(measure) for name, measure in measures.items()}
        return {name: spread for name, spread in spreads.items() if spread}

    @property
    def table(self) -> dict[str, dict[str, float]]:
        """The mean accuracy by what was trained on, and then by what was tested on."""
        scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for fold in self.folds:
            scores[fold.trained_on][fold.tested_on].append(fold.evaluation.accuracy)
        return {
            source: {target: float(np.mean(values)) for target, values in row.items()}
            for source, row in scores.items()
        }

    @property
    def pooled(self) -> Evaluation:
        """The first seed's answers on all the folds, as one evaluation."""
        first = self.folds[0].seed
        return pooled([fold.evaluation for fold in self.folds if fold.seed == first])

    def _spread(self, measure: Callable[[Evaluation], float | None]) -> Spread | None:
        by_fold, by_seed = defaultdict(list), defaultdict(list)
        for fold in self.folds:
            if (value := measure(fold.evaluation)) is not None:
                by_fold[fold.trained_on, fold.tested_on].append(value)
                by_seed[fold.seed].append(value)
        if not by_fold:
            return None
        folds, seeds = ([np.mean(own) for own in one.values()] for one in (by_fold, by_seed))
        deviations = (
            float(np.std(one, ddof=1)) if len(one) > 1 else None for one in (folds, seeds)
        )
        return Spread(float(np.mean(folds)), *deviations)


def cross_validate(
    data: Data = None,
    *,
    folds: int | str | None = 5,
    seeds: int = 1,
    labels: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    sensors: Sequence[str] | None = None,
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
    **settings: Any,
) -> CrossValidation:
    """Train and score a model on several folds, from several seeds.

    Args:
        data: The labelled recordings, in any form that `load_dataset` takes.
        folds: A number of folds by bearing; "rigs" to leave out each rig in turn; "pairs" to train
            on each rig and test on each other; or None for `train`'s own split.
        seeds: How many models to train on each fold. They share its graphs.
        labels, groups, sensors, model, preset: As in `train`.
        machine, fs, channel, rpm, orders, bearing: What is known of the data, as in `train`.
        seed: Draws the folds, and is the first of the seeds.
        progress: Called with the stage, how much of it is done, and its total.
        **settings: Any other settings of `train`.

    Returns:
        Every score, with their means and spreads.

    Example:
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> found = bj.cross_validate(rig, folds=2, denoiser="none", width=16, epochs=10)
        >>> found.pooled.split, found.summary["accuracy"].mean > 0.9
        ('bearing', True)
    """
    if isinstance(folds, str):
        check_choice("folds (unless a number)", folds, BY_RIG)
    elif folds is not None:
        check_count("folds", folds, 2, MOST_FOLDS)
    check_count("seeds", seeds, 1, MOST_SEEDS)
    check_count("seed", seed, 0)
    settings = {name: value for name, value in settings.items() if value is not None}
    kind = registry.find(model)
    checked_recipe(kind, preset, settings)  # before any file is read
    machine = machine_with(machine, fs=fs, channel=channel, orders=orders, bearing=bearing)
    examples = load_dataset(
        data, labels=labels, groups=groups, sensors=sensors, machine=machine, rpm=rpm
    )
    choice = choose(examples, kind, preset, settings)
    each_seed = range(seed, seed + seeds)
    if folds is None:
        return CrossValidation(tuple(_on_own_split(examples, choice, each_seed, progress)))
    rounds = _rounds(examples, choice, folds, seed)
    found: list[Fold] = []
    for number, one in enumerate(rounds, start=1):

        def report(stage: str, done: int, total: int, number: int = number) -> None:
            progress(f"fold {number} of {len(rounds)}: {stage}", done, total)

        found += _scores(examples, choice, one, each_seed, report)
    return CrossValidation(tuple(found))


def _rounds(
    examples: Sequence[Example], choice: Choice, folds: int | str, seed: int
) -> list[Round]:
    if isinstance(folds, str):
        return list(by_rig(examples, in_pairs=folds == "pairs"))
    extractor = adapted(examples, choice.recipe).extractor

    def gap(example: Example) -> int:
        return extractor.lengths(example.operating_point())[0]

    return list(by_bearing(examples, folds, gap, seed))


def _on_own_split(
    examples: Sequence[Example], choice: Choice, seeds: range, progress: Progress
) -> Iterator[Fold]:
    data = prepare(examples, choice.recipe, seed=seeds[0], progress=progress)
    if data.test is None:
        raise InputError("several seeds need held-out data to score; `held_out` is 0")
    trained = train_seeds(data, choice.kind, choice.recipe, seeds, progress)
    for seed, one in zip(seeds, trained, strict=True):
        assert one.test
        yield Fold("the training data", "the test data", seed, one.test)


def _scores(
    examples: Sequence[Example], choice: Choice, one: Round, seeds: range, progress: Progress
) -> Iterator[Fold]:
    data = prepare(examples, choice.recipe, seed=seeds[0], split=one.split, progress=progress)
    assert data.test
    origins = data.origins["test"]
    splits = splits_of(examples, one.split, by_class=one.split.kind != "rig")
    trained = train_seeds(data._replace(test=None), choice.kind, choice.recipe, seeds, progress)
    for name, members in one.targets.items():
        own = np.flatnonzero(np.isin(origins.examples, members))
        graphs = Labelled(take_graphs(data.test.graphs, own), data.test.targets[own])
        own_origins = Origins(origins.examples[own], origins.sources, origins.is_row[own])
        for seed, (model, _, _) in zip(seeds, trained, strict=True):
            yield Fold(one.trained_on, name, seed, score(model, graphs, own_origins, splits))
