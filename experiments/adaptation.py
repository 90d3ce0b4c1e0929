"""Ways to adapt a model without labels, on CWRU's nine faults. The model trains at 0 hp.

Each adapts on the first half of the target's recordings, either all classes or only one, and is
scored on the second half of all of them.
"""

import logging
from dataclasses import replace

import jax
import numpy as np
import pandas as pd

import bearing_jax as bj
from bearing_jax.learning.adaptation import without_offset
from bearing_jax.learning.classifier import Scaling

SOURCE = [105, 118, 130, 169, 185, 197, 209, 222, 234]
BLOCKS = 5  # of each half


def through_a_mounting(samples, seed):
    """A smooth filter of about 8 dB each way stands in for another sensor or mounting."""
    spectrum = np.fft.rfft(samples)
    gains = np.random.default_rng(seed).normal(0, 0.9, 8)
    gain = np.exp(np.interp(np.linspace(0, 7, len(spectrum)), range(8), gains))
    return np.fft.irfft(spectrum * gain, len(samples))


def targets():
    loaded = bj.load_cwru([record + 3 for record in SOURCE])
    yield "3 hp", [one.samples for one in loaded]
    for seed in range(4):
        yield "3 hp, filtered", [through_a_mounting(one.samples, seed) for one in loaded]
    yield "fan-end sensor", [one.samples for one in bj.load_cwru(SOURCE, channel="FE")]


def restandardised(model, graphs):
    return replace(model, scaling=Scaling.of(graphs))


def with_new_batch_statistics(model, graphs):
    """AdaBN (Li et al., 2017). One step of the running averages gives the batch's own values."""
    old = model.variables["batch_stats"]
    _, new = model.module.clone(dropout=0.0).apply(
        model.variables, model.scaling.apply(graphs), train=True, mutable=["batch_stats"]
    )
    own = jax.tree.map(lambda a, b: (b - 0.9 * a) / 0.1, old, new["batch_stats"])
    own = {name: {**one, "var": np.maximum(one["var"], 0)} for name, one in own.items()}
    return replace(model, variables={**model.variables, "batch_stats": own})


METHODS = {
    "none": lambda model, _: model,
    "restandardise": restandardised,
    "AdaBN": with_new_batch_statistics,
    "adapt": without_offset,
}


def scores():
    source = bj.load_cwru(SOURCE)
    model = bj.train(source, held_out=0, denoiser="none").model
    truth = np.repeat([model.labels.index(one.label) for one in source], BLOCKS)
    pipeline = model.pipeline
    for target, signals in targets():
        halves = zip(*(np.array_split(signal, 2) for signal in signals), strict=True)
        known, test = (
            pipeline.graphs([b for one in half for b in pipeline.cut(one, BLOCKS, exactly=True)])
            for half in halves
        )
        subsets = [("all classes", np.arange(len(truth)))]
        subsets += [("one class", np.flatnonzero(truth == label)) for label in range(9)]
        for given, chosen in subsets:
            for name, method in METHODS.items():
                probabilities, _ = method(model, bj.take_graphs(known, chosen)).apply(test)
                right = 100 * (probabilities.mean(axis=1).argmax(axis=1) == truth)
                row = {"target": target, "given": given, "method": name}
                yield row | {"accuracy": right.mean()}
                if given == "one class":
                    yield row | {"given": "one class, on itself", "accuracy": right[chosen].mean()}


if __name__ == "__main__":
    logging.disable(logging.INFO)
    print(pd.DataFrame(scores()).pivot_table("accuracy", ["target", "given"], "method").round(1))
