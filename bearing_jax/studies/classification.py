"""A cell that trains and scores one model under one protocol."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import flax.linen as nn
import numpy as np

from bearing_jax.core.errors import InputError, import_extra
from bearing_jax.core.validation import check_choice, check_count
from bearing_jax.datasets.example import Example
from bearing_jax.learning import metrics
from bearing_jax.learning.choices import choose
from bearing_jax.learning.evaluation import Evaluation, evaluation_of
from bearing_jax.learning.fit import TrainConfig
from bearing_jax.learning.graphs import nodes_by_graph
from bearing_jax.learning.models import registry
from bearing_jax.learning.prepare import Prepared, SplitBlocks, prepare, split_and_cut, splits_of
from bearing_jax.learning.recipes import Recipe, checked_recipe
from bearing_jax.learning.sampling import Blocks, origins_of
from bearing_jax.learning.splits import Split
from bearing_jax.learning.train import Trained, train_seeds
from bearing_jax.machine.bearings import BEARINGS, Orders
from bearing_jax.studies import baselines, protocols
from bearing_jax.studies.job import Job, Outcome
from bearing_jax.studies.sources import Source, examples_of

PROTOCOLS = ("split", "denoise-first", "noise", "few-windows", "conditions")
TSNE_POINTS = 1500
TSNE_PERPLEXITY = 30
FOLDS_KEPT = 5
USUAL_BEARING = BEARINGS["6205"]  # CWRU's, for data that names none


def recipe_of(model: str, preset: str, changes: dict[str, Any]) -> Recipe:
    """Return the checked recipe for a network or a baseline."""
    return checked_recipe(_network(model), preset, changes)


def _network(model: str) -> type[nn.Module]:
    # A table's settings for its networks may reach its baselines too.
    return registry.find("mlp" if model in baselines.MODELS else model)


class Classification(Job):
    """Trains and scores a model. Settings that are not named here are those of `train`."""

    FIGURES = ("curves", "confusion", "tsne", "trend")

    def __init__(
        self,
        *,
        data: Source = "cwru",
        model: str = "gat",
        preset: str = "default",
        protocol: str = "split",
        snr_db: float = -6.0,
        noise_draws: int = 1,
        windows_per_class: int = 6,
        orders: Sequence[float] | None = None,
        **changes: Any,
    ) -> None:
        check_choice("protocol", protocol, PROTOCOLS)
        if protocol == "conditions" and not isinstance(data, list):
            raise InputError("the protocol `conditions` needs a list of data sets as its data")
        check_count("noise_draws", noise_draws, 1, 1000)
        check_count("windows_per_class", windows_per_class, 1)
        self.data: list[Source] = [data]
        if protocol == "conditions" and isinstance(data, list):
            self.data = data
        if changes.get("held_out") == 0:
            raise InputError("an experiment needs a `held_out` above 0 to score on")
        self.model = model
        self.protocol = protocol
        self.orders = None if orders is None else Orders(*orders)
        self.snr_db = snr_db + 0.0  # unlike `float`, this refuses text
        self.windows_per_class = windows_per_class
        self.noise_draws = noise_draws
        self.preset = preset
        self.has_own_features = baselines.has_own_features(model, changes)
        pipeline = recipe_of(model, preset, changes).pipeline
        self.denoiser = pipeline.denoiser
        self.needs_bearing = pipeline.extractor.NEEDS_BEARING
        self.changes = changes | {"denoiser": "none"} if protocol == "denoise-first" else changes

    @cached_property
    def recipe(self) -> Recipe:
        """The settings that `train` would take for this data."""
        if self.has_own_features:
            return recipe_of(self.model, self.preset, self.changes)
        return choose(self.inputs(), _network(self.model), self.preset, self.changes).recipe

    @property
    def resolved(self) -> Recipe:
        """Its recipe."""
        return self.recipe

    def inputs(self) -> list[Example]:
        """Load the recordings of all its data sets."""
        return [example for data in self.data for example in self._examples(data)]

    def _examples(self, data: Source) -> list[Example]:
        usual = self.orders or (USUAL_BEARING if self.needs_bearing else None)
        examples = examples_of(data)
        return [replace(e, orders=e.orders or usual) for e in examples] if usual else examples

    def _folds(self, seed: int) -> Iterator[protocols.Fold]:
        examples = self.inputs()
        if self.protocol == "denoise-first" and self.denoiser:
            return protocols.denoised_whole(examples, self.denoiser, seed)
        if self.protocol == "noise":
            return protocols.in_noise(examples, self.snr_db, self.noise_draws, seed)
        if self.protocol == "few-windows":
            block = self.recipe.pipeline.block
            return protocols.few_windows(examples, self.windows_per_class, block, seed)
        if self.protocol == "conditions":
            return protocols.across_conditions([self._examples(data) for data in self.data])
        return iter([(examples, None)])

    def run(self, seeds: list[int], figures: Sequence[str]) -> Outcome:
        """Train and score on every fold of the protocol, from each seed."""
        # Where the seed does not move the split, the seeds share graphs and train together.
        in_time = self.protocol == "split" and self.recipe.split == "time"
        same_split = in_time or self.protocol == "conditions"
        groups = [seeds] if same_split else [[seed] for seed in seeds]
        scores: dict[int, list[Evaluation]] = {seed: [] for seed in seeds}
        details: dict[str, Any] = {}
        seconds: list[float] = []
        for group in groups:
            for examples, split in self._folds(group[0]):
                if self.model in baselines.MODELS:
                    results = self._score_baseline(examples, split, group)
                else:
                    data = _prepared(examples, self.recipe, group[0], split)
                    start = time.perf_counter()
                    trained = train_seeds(data, registry.find(self.model), self.recipe, group)
                    seconds += [(time.perf_counter() - start) / len(group)]
                    results = [one.test for one in trained if one.test]
                    details = details or _details(trained[0], data, "tsne" in figures)
                for seed, result in zip(group, results, strict=True):
                    scores[seed].append(result)
        return _summary(list(scores.values()), seconds, details)

    def _score_baseline(
        self, examples: Sequence[Example], split: Split | None, seeds: list[int]
    ) -> list[Evaluation]:
        if self.has_own_features:
            parts = split_and_cut(examples, self.recipe, seeds[0], split)
            training, test = (self._own_rows(examples, b, parts) for b in (parts.train, parts.test))
            known, truth, labels = parts.train.targets, parts.test.targets, parts.labels
            origins = origins_of(parts.test, examples, parts.pipeline)
            splits = splits_of(examples, parts.split, by_class=False)
        else:
            data = _prepared(examples, self.recipe, seeds[0], split)
            assert data.test
            training, test = (data.pipeline.pooled(part.graphs) for part in (data.train, data.test))
            known, truth, labels = data.train.targets, data.test.targets, data.labels
            origins, splits = data.origins["test"], data.splits
        results = []
        for seed in seeds:
            fitted = baselines.estimator(self.model, seed).fit(training, known)
            probabilities = np.zeros((len(test), 1, len(labels)))
            probabilities[:, 0, fitted.classes_] = fitted.predict_proba(test)
            results.append(evaluation_of(probabilities, truth, origins, labels, splits))
        return results

    def _own_rows(
        self, examples: Sequence[Example], blocks: Blocks, parts: SplitBlocks
    ) -> np.ndarray:
        owners = [examples[index] for index in blocks.examples]
        speeds = [example.rpm for example in owners]
        orders = [Orders(*(example.orders or USUAL_BEARING)) for example in owners]
        return baselines.features(self.model, blocks.samples, parts.pipeline, speeds, orders)


_recent: dict[str, Prepared] = {}


def _prepared(
    examples: Sequence[Example], recipe: Recipe, seed: int, split: Split | None
) -> Prepared:
    """Cells that differ only in their model share graphs: denoising them is the slow part."""
    facts = [example.facts for example in examples]
    key = repr((facts, replace(recipe, sizes={}, config=TrainConfig()), seed, split))
    if key not in _recent:
        if len(_recent) == FOLDS_KEPT:
            del _recent[next(iter(_recent))]
        _recent[key] = prepare(examples, recipe, seed=seed, split=split)
    return _recent[key]


def _summary(by_seed: list[list[Evaluation]], seconds: list[float], details: dict) -> Outcome:
    def percent(measure: Callable[..., float]) -> list[float]:
        return [100 * float(np.mean([measure(fold) for fold in folds])) for folds in by_seed]

    first = by_seed[0][0]
    measures = {
        "accuracy": percent(lambda fold: fold.accuracy),
        "graph_accuracy": percent(lambda fold: fold.graph_accuracy),
        "f1": percent(lambda fold: metrics.macro_f1(fold.confusion)),
        "training_s": seconds[1:] or seconds,  # the first run compiles
    }
    for index, label in enumerate(first.labels):
        measures[f"precision {label}"] = percent(
            lambda fold, index=index: metrics.precision(fold.confusion)[index]
        )
        measures[f"recall {label}"] = percent(
            lambda fold, index=index: metrics.precision(fold.confusion.T)[index]
        )
    confusion = np.sum([fold.confusion for folds in by_seed for fold in folds], axis=0)
    shown = {"labels": first.labels, "split": first.split, "confusion": confusion.tolist()}
    return Outcome(measures=measures, details=details | shown)


def _details(trained: Trained, data: Prepared, with_tsne: bool) -> dict[str, Any]:
    curves = trained.model.curves._asdict()
    listed = {name: curve.tolist() for name, curve in curves.items() if curve is not None}
    details = {"curves": listed}
    if with_tsne:
        details["tsne"] = _tsne(trained, data)
    return details


def _tsne(trained: Trained, data: Prepared) -> dict[str, list]:
    """Some of the test's nodes in two dimensions, before the network and at its last layer."""
    assert data.test
    before = nodes_by_graph(data.test.graphs)
    _, after = trained.model.apply(data.test.graphs)
    classes = np.repeat(data.test.targets, before.shape[1])
    chosen = np.random.default_rng(0).permutation(len(classes))[:TSNE_POINTS]
    manifold = import_extra("sklearn.manifold", "experiments")
    tsne = manifold.TSNE(perplexity=min(TSNE_PERPLEXITY, len(chosen) / 4), random_state=0)
    points = {"classes": classes[chosen].tolist()}
    for stage, nodes in (("before", before), ("after", after)):
        rows = np.reshape(nodes, (len(classes), -1))
        points[stage] = tsne.fit_transform(rows[chosen]).tolist()
    return points
