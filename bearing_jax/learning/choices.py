"""The settings that are left to the data: which features, and how long a window."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import flax.linen as nn

from bearing_jax.datasets.example import Example, labels_of, rig_of
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.features.orders import OrderFeatures
from bearing_jax.learning.fit import check_memory
from bearing_jax.learning.models import registry
from bearing_jax.learning.pipeline import SHORTEST_WINDOW, Pipeline
from bearing_jax.learning.places import SOUND, are_distinct, named_place
from bearing_jax.learning.recipes import Recipe, checked_recipe, recipe_for, refitted, unused_by

log = logging.getLogger(__name__)

TUNING_RATE = 1e-3  # a third of the usual, so that what was learnt is not thrown away
ROW_HOPS = 4  # a row's windows are at least a window over this apart


class Choice(NamedTuple):
    """What to train, how, and from which model if it is to be fine-tuned."""

    kind: type[nn.Module]
    recipe: Recipe
    start: Classifier | None = None


def choose(
    examples: Sequence[Example], kind: type[nn.Module], preset: str, settings: Mapping[str, Any]
) -> Choice:
    """Complete the settings from the data, and refuse a model that memory cannot hold."""
    settings = dict(settings)
    if registry.name_of(kind) != "wdcnn" and _suits_order_features(examples, preset, settings):
        settings["features"] = "orders"
    sensors = tuple(examples[0].sensors)
    if sensors and "pool" in registry.adjustable(kind):
        settings.setdefault("pool", True)  # so that one decision weighs all the sensors
    pipeline = checked_recipe(kind, preset, settings).pipeline
    if not pipeline.extractor.NEEDS_BEARING:
        settings = _for_short_rows(examples, pipeline, settings) | settings
    recipe = checked_recipe(kind, preset, settings)
    pipeline = replace(recipe.pipeline, sensors=sensors)
    recipe = replace(recipe, pipeline=pipeline)
    check_memory(recipe.module(kind), recipe.config, pipeline.graph_size, pipeline.feature_size)
    return Choice(kind, recipe)


def choose_to_go_on(
    examples: Sequence[Example], start: Classifier, settings: Mapping[str, Any]
) -> Choice:
    """Settle how a trained model is trained further."""
    start.pipeline.check_sensors(len(examples[0].sensors))
    if lost := [str(label) for label in start.labels if label not in labels_of(examples)]:
        log.warning("The new model has no class %s, since the data has none.", ", ".join(lost))
    usual = recipe_for("gat", features=start.pipeline.features, learning_rate=TUNING_RATE)
    base = replace(usual, pipeline=start.pipeline, sizes=registry.sizes_of(start.module))
    return Choice(type(start.module), refitted(base, settings), start)


def _suits_order_features(
    examples: Sequence[Example], preset: str, settings: Mapping[str, Any]
) -> bool:
    """Decide whether to default to order features, and log why if a bearing was stated."""
    if settings.get("features") or not any(example.orders for example in examples):
        return False
    for_windows = unused_by(OrderFeatures, settings)
    if preset != "default":
        for_windows.append("preset")
    if for_windows:
        log.warning("Not using the bearing: the %s is for windows.", for_windows[0])
        return False
    extractor = Pipeline(features="orders").extractor
    for example in examples:
        point = example.operating_point()
        if not (point.fs and point.speed and point.orders):
            flaw = "lacks a rate, speed or bearing"
        elif len(example.samples) < extractor.lengths(point)[0]:
            flaw = "holds too few turns"
        else:
            continue
        log.warning("Not using order features: %s %s.", example.source, flaw)
        return False
    if reason := _why_windows_do_better(examples, settings):
        log.info("Using spectra, since %s. For other machines, give --features orders.", reason)
        return False
    log.info("The speed and the bearing are known, so the features are by order.")
    return True


def _why_windows_do_better(examples: Sequence[Example], settings: Mapping[str, Any]) -> str | None:
    """Order features tell only where a fault is. That wins only on bearings never seen."""
    labels = labels_of(examples)
    places = [named_place(label) for label in labels]
    if not are_distinct(places):
        return "order features cannot tell two faults of one part apart"
    if len({rig_of(example) for example in examples}) > 1:
        return None
    if None in places:
        return f"the class {labels[places.index(None)]!r} names no part of a bearing"
    bearings: dict[object, set] = {label: set() for label in labels}
    for example in examples:
        bearings[example.label] |= {example.bearing} - {None}
    faulty = [label for label, place in zip(labels, places, strict=True) if place != SOUND]
    by_bearing = settings.get("split", "auto") in ("auto", "bearing")
    if by_bearing and all(len(bearings[label]) > 1 for label in faulty):
        return None
    return "they know the same bearings again best, and no others can be held out"


def _for_short_rows(
    examples: Sequence[Example], pipeline: Pipeline, settings: Mapping[str, Any]
) -> dict[str, int]:
    """Fit a graph's windows into rows that are shorter than a block."""
    fs = pipeline.fs or min((example.fs for example in examples if example.fs), default=None)
    lengths = [int(len(e.samples) * (fs / e.fs if fs and e.fs else 1)) for e in examples]
    if max(lengths) >= pipeline.block or settings.keys() & {"hop", "nodes"}:
        return {}
    window = settings.get("window") or max(min(pipeline.window, *lengths), SHORTEST_WINDOW)
    spare = max(max(lengths) - window, 0)
    nodes = min(1 + ROW_HOPS * spare // window, pipeline.nodes)
    return {"window": window, "nodes": nodes, "hop": spare // (nodes - 1) if nodes > 1 else window}
