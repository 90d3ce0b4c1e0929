"""From spans of labelled recordings to labelled graphs."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bearing_jax.datasets.example import Example
from bearing_jax.errors import InputError, about
from bearing_jax.pipeline import Pipeline
from bearing_jax.progress import Progress, silent
from bearing_jax.signal.resampling import resample
from bearing_jax.splits import Span
from bearing_jax.training import Labelled

log = logging.getLogger(__name__)


def at_common_rate(pipeline: Pipeline, examples: Sequence[Example]) -> Pipeline:
    """Settle the pipeline's rate: the lowest in the data, so that none has a band others lack."""
    rates = {example.fs for example in examples if example.fs}
    if not rates and pipeline.fs is None:
        log.warning("No file states a sample rate: all are taken to share one.")
        return pipeline
    pipeline = replace(pipeline, fs=pipeline.fs or min(rates))
    check_rates(pipeline, {example.source: example.fs for example in examples})
    return pipeline


def check_rates(pipeline: Pipeline, rates: dict[str, float | None]) -> None:
    """Say which rates will be changed, and refuse unknown ones."""
    if pipeline.fs is None:
        return
    for source, rate in rates.items():
        if rate is None:
            raise InputError(
                f"{source}: no sample rate, and the model works at {pipeline.fs:g} Hz; "
                "give it with --fs or in the manifest"
            )
    if others := sorted({rate for rate in rates.values() if rate and rate != pipeline.fs}):
        listing = " and ".join(f"{rate:g}" for rate in others)
        log.info("Resampling %s Hz to %g Hz.", listing, pipeline.fs)


class Blocks(NamedTuple):
    samples: list[np.ndarray]  # at the pipeline's rate
    targets: np.ndarray  # each block's class
    examples: np.ndarray  # the example that each came from

    def graphs(self, pipeline: Pipeline, progress: Progress = silent) -> Labelled:
        return Labelled(pipeline.graphs(self.samples, progress), self.targets)


def cut_blocks(
    examples: Sequence[Example],
    spans: Sequence[Span],
    labels: Sequence[str],
    pipeline: Pipeline,
    per_class: int = 1,
    *,
    exactly: bool = False,
) -> Blocks:
    """Blocks overlap where a class would otherwise have fewer than `per_class`, or `exactly` that.

    Spans are cut out before resampling and denoising, so no sample outside one affects it.
    """
    pieces = [
        resample(examples[i].samples[start:stop], examples[i].fs, pipeline.fs)
        for i, start, stop in spans
    ]
    targets = np.array([labels.index(examples[span.example].label) for span in spans], np.int32)
    totals: Counter[int] = Counter()
    for target, piece in zip(targets, pieces, strict=True):
        totals[target] += len(piece)
    blocks, owners, so_far = [], [], Counter[int]()
    for index, (target, piece) in enumerate(zip(targets, pieces, strict=True)):
        before = round(per_class * so_far[target] / totals[target])
        so_far[target] += len(piece)
        share = round(per_class * so_far[target] / totals[target]) - before
        with about(examples[spans[index].example].source):
            cut = pipeline.cut(piece, share, exactly=exactly)
        blocks += cut
        owners += [index] * len(cut)
    windows = len(blocks) * pipeline.nodes
    if per_class > 1 and (overlap := 1 - totals.total() / (windows * pipeline.window)) > 0.01:
        log.info("The %d windows overlap by %.0f %% on average.", windows, 100 * overlap)
    return Blocks(blocks, targets[owners], np.array([spans[i].example for i in owners]))
