"""The protocol of Vieira et al. (arXiv 2509.22267) on CWRU: no bearing is on both sides.

A signal gets three yes-or-no labels for the bearing at its sensor's own end, so the far sensor of
a faulty record is a healthy example. A seed draws one fault size for each end and fault to test
on, and is run twice: once with each end's healthy signals in training and the other's in the test.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bearing_jax.core.errors import import_extra
from bearing_jax.datasets.example import Example
from bearing_jax.datasets.loading import data_folder, load_cwru
from bearing_jax.io.formats.cwru import CwruRecord, catalogue
from bearing_jax.learning.classifier import Scaling
from bearing_jax.learning.fit import fit
from bearing_jax.learning.graphs import Labelled, take_graphs
from bearing_jax.learning.inference import infer
from bearing_jax.learning.models import registry
from bearing_jax.learning.recipes import Recipe
from bearing_jax.machine.bearings import BEARINGS
from bearing_jax.studies import baselines
from bearing_jax.studies.classification import recipe_of
from bearing_jax.studies.job import Job, Outcome

ENDS = {"DE": BEARINGS["6205"], "FE": BEARINGS["6203"]}
FAULTS = ("inner", "outer", "ball")
SIZES = (7, 14, 21)  # in thousandths of an inch
CLOCK_PREFERENCE: dict[int | None, int] = {6: 2, 3: 1}
FS = 12_000
SECONDS = 10  # one decision each

Signal = tuple[CwruRecord, str]  # a record, and the end whose sensor it is heard by
# From masks of the training and test signals and a seed, to the latter's (signals, faults) scores.
Scorer = Callable[[np.ndarray, np.ndarray, int], np.ndarray]


def records() -> list[CwruRecord]:
    """Return the 72 records. An outer-race fault is at 6 o'clock where that exists, else at 3."""
    usable = [r for r in catalogue().values() if r.fs == FS and r.size_mils in SIZES]
    best_last = sorted(usable, key=lambda record: CLOCK_PREFERENCE.get(record.clock, 0))
    chosen = {(record.bearing_id, record.load_hp): record for record in best_last}
    return sorted(chosen.values())


def sides(seed: int, signals: Sequence[Signal]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return masks of the training and test signals, with each end as training's healthy one."""
    rng = np.random.default_rng(seed)
    tested = {(end, fault): rng.choice(SIZES) for end in ENDS for fault in FAULTS}
    held_out = np.array(
        [record.size_mils == tested[record.end, record.fault] for record, _ in signals]
    )
    faulty = np.array([record.end == sensor for record, sensor in signals])
    at_end = [np.array([sensor == end for _, sensor in signals]) for end in ENDS]
    return [(~held_out & (faulty | here), held_out & (faulty | ~here)) for here in at_end]


@cache
def _examples(_folder: Path) -> list[Example]:
    numbers = [record.record for record in records()]
    return [
        replace(example, orders=orders)
        for end, orders in ENDS.items()
        for example in load_cwru(numbers, channel=end)
    ]


class UnseenBearings(Job):
    """Scores a model by its area under the ROC curve. Other settings are those of `train`."""

    def __init__(self, *, model: str = "gat", preset: str = "default", **changes: Any) -> None:
        self.model = model
        self.has_own_features = baselines.has_own_features(model, changes)
        self.recipe = recipe_of(model, preset, changes)

    @property
    def resolved(self) -> Recipe:
        """Its recipe."""
        return self.recipe

    def inputs(self) -> list[Example]:
        """Load the records' drive-end signals, and then their fan-end signals."""
        return _examples(data_folder())

    def run(self, seeds: list[int], figures: Sequence[str]) -> Outcome:
        """Train and score both ways round from each seed."""
        auroc = import_extra("sklearn.metrics", "experiments").roc_auc_score
        signals = [(record, end) for end in ENDS for record in records() for _ in range(SECONDS)]
        truth = np.array([_faults_at(record, end) for record, end in signals])
        score = self._scorer(truth)
        areas = np.array(
            [
                auroc(truth[test], score(train, test, seed), average=None)
                for seed in seeds
                for train, test in sides(seed, signals)
            ]
        )
        measures = {"auroc": areas.mean(axis=1).tolist()}
        for index, fault in enumerate(FAULTS):
            measures[f"auroc {fault}"] = areas[:, index].tolist()
        return Outcome(measures=measures, details={})

    def _scorer(self, truth: np.ndarray) -> Scorer:
        """Make every second's features once, for all the folds."""
        examples = self.inputs()
        pipeline = self.recipe.pipeline.extractor.adapted_to(examples)
        blocks, owners = [], []
        for example in examples:
            blocks += list(example.samples[: SECONDS * FS].reshape(-1, FS))
            owners += [example] * SECONDS

        if self.has_own_features:
            speeds = [example.rpm for example in owners]
            orders = [example.orders for example in owners if example.orders]
            rows = baselines.features(self.model, blocks, pipeline, speeds, orders)
            return self._baseline_scorer(rows, truth)
        graphs = pipeline.graphs(blocks, points=[example.operating_point() for example in owners])
        if self.model in baselines.MODELS:
            return self._baseline_scorer(pipeline.pooled(graphs), truth)
        module = self.recipe.module(registry.find(self.model), len(FAULTS))

        def by_network(train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
            known = take_graphs(graphs, np.flatnonzero(train))
            unknown = take_graphs(graphs, np.flatnonzero(test))
            scaling = Scaling.of(known)
            data = Labelled(graphs=scaling.apply(known), targets=truth[train])
            [(variables, _)] = fit(module, data, config=self.recipe.config, seeds=[seed])
            scores, _ = infer(module, variables, scaling.apply(unknown))
            return scores.mean(axis=1)

        return by_network

    def _baseline_scorer(self, rows: np.ndarray, truth: np.ndarray) -> Scorer:
        def by_estimator(train: np.ndarray, test: np.ndarray, seed: int) -> np.ndarray:
            estimator = baselines.estimator(self.model, seed)
            if self.model == "logistic":  # which gives one label at a time
                several = import_extra("sklearn.multioutput", "experiments")
                estimator = several.MultiOutputClassifier(estimator)
            by_fault = estimator.fit(rows[train], truth[train]).predict_proba(rows[test])
            return np.stack([votes[:, 1] for votes in by_fault], axis=1)

        return by_estimator


def _faults_at(record: CwruRecord, end: str) -> list[bool]:
    return [record.end == end and record.fault == fault for fault in FAULTS]
