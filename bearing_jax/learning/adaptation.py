"""Adapting a trained model to a new machine, from recordings that have no labels.

Another sensor or mounting adds much the same offset to every class's log spectrum. Taking away the
new recordings' mean would remove their faults with it, so the offset is measured from the mean of
the class that each one is given, and the two are refined in turn. The weights do not change, so no
class is forgotten. `experiments/adaptation.py` compares it with other methods.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import jraph
import numpy as np
from numpy.typing import ArrayLike

from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import Recording
from bearing_jax.io.folders import expand
from bearing_jax.learning.classifier import Classifier
from bearing_jax.learning.graphs import nodes_by_graph
from bearing_jax.learning.inputs import cuts_of, graphs_of
from bearing_jax.machine.machine import Machine, machine_with

ROUNDS = 5
OFFSET_COST = 0.1  # recordings of one class fit any class equally well, so the nearest must win


def adapt(
    model: Classifier,
    recordings: str | os.PathLike | Sequence[str | os.PathLike | Recording] | ArrayLike,
    *,
    machine: Machine | None = None,
    fs: float | None = None,
    channel: str | int | None = None,
    rpm: ArrayLike | None = None,
    orders: Sequence[float] | None = None,
    bearing: str | None = None,
) -> Classifier:
    """Adapt a model to another sensor, mounting or load, without labels.

    Args:
        model: From `train` or `load_model`. It is not changed.
        recordings: Files or folders of the new machine, `Recording`s, or an array of rows.
        machine, fs, channel, rpm, orders, bearing: What is known of them, as in `predict`.

    Returns:
        A model for that machine. It still flags what is unlike its training data.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> model = bj.train(rig, denoiser="none", width=16, epochs=10).model
        >>> other_sensor = np.diff([one.samples for one in rig])
        >>> bj.adapt(model, other_sensor, fs=12000).labels
        ('healthy', 'outer')
    """
    if model.class_means is None:
        raise InputError("this model's file is too old to adapt; train it again")
    if model.pipeline.features == "time":
        raise InputError("raw samples have no offset to adapt; train on spectra or orders")
    machine = machine_with(machine, fs=fs, channel=channel, rpm=rpm, orders=orders, bearing=bearing)
    cuts = [cut for given in _each(recordings) for cut in cuts_of(model, given, machine)]
    if not cuts:
        raise InputError("there are no recordings to adapt to")
    adapted = without_offset(model, graphs_of(model, cuts))
    return replace(adapted, provenance=model.provenance | {"adapted_to_recordings": len(cuts)})


def without_offset(model: Classifier, graphs: jraph.GraphsTuple) -> Classifier:
    """Move the model's scaling by these graphs' offset from their own classes."""
    assert model.class_means is not None
    means = model.class_means
    by_graph = np.asarray(nodes_by_graph(graphs)).mean(axis=1, dtype=float)
    mean = by_graph.mean(axis=0)

    def moved(offset: np.ndarray) -> Classifier:
        offset = offset.astype(np.float32)
        scaling = model.scaling._replace(mean=model.scaling.mean + offset)
        return replace(model, scaling=scaling, class_means=means + offset)

    def refined(offset: np.ndarray) -> tuple[float, np.ndarray]:
        for _ in range(ROUNDS):
            expected = moved(offset).apply(graphs)[0].mean(axis=1) @ means
            offset = mean - expected.mean(axis=0)
        misfit = np.mean(((by_graph - offset - expected) / model.scaling.spread) ** 2)
        return misfit + OFFSET_COST * np.mean((offset / model.scaling.spread) ** 2), offset

    # A large offset spoils the first labels, so one try starts as if every class were there.
    tries = [refined(start) for start in (np.zeros_like(mean), mean - means.mean(axis=0))]
    _, offset = min(tries, key=itemgetter(0))
    return moved(offset)


def _each(recordings: Any) -> Iterable[Any]:
    """List files and recordings one by one. An array stays whole."""
    listed = recordings if isinstance(recordings, list | tuple) else [recordings]
    if all(isinstance(one, str | os.PathLike) for one in listed):
        return expand([Path(one) for one in listed])
    return listed if all(isinstance(one, Recording) for one in listed) else [recordings]
