"""From spans of labelled recordings to labelled blocks."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import error_context
from bearing_jax.datasets.example import Example, Label
from bearing_jax.learning.evaluation import Origins
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.learning.splits import Span
from bearing_jax.speed.speed import OperatingPoint, Speed
from bearing_jax.speed.tacholess import track_speed

log = logging.getLogger(__name__)

NOTABLE_OVERLAP = 0.01


class Blocks(NamedTuple):
    """Labelled blocks. Each field has one entry a block."""

    samples: list[np.ndarray]  # at the pipeline's rate
    targets: np.ndarray  # the index of its class
    examples: np.ndarray  # the index of the example that it came from
    points: list[OperatingPoint]


def cut_blocks(
    examples: Sequence[Example],
    spans: Sequence[Span],
    labels: Sequence[Label],
    pipeline: Pipeline,
    per_class: int = 1,
    *,
    exactly: bool = False,
) -> Blocks:
    """Cut spans into at least `per_class` blocks a class, or `exactly` that. They may overlap.

    Spans are cut out before resampling and denoising, so no sample outside one affects it,
    except through its mean speed where that is tracked over the whole recording.
    """
    pieces = _conditioned(examples, spans, pipeline)
    targets = np.array([labels.index(examples[span.example].label) for span in spans], np.int32)
    lengths = [len(samples) for samples, _ in pieces]
    shares = _shares(per_class, targets, lengths)
    blocks, owners, points = [], [], []
    for index, (samples, point) in enumerate(pieces):
        with error_context(examples[spans[index].example].source):
            cut = pipeline.cut(samples, shares[index], exactly=exactly, point=point)
        blocks += cut
        owners += [index] * len(cut)
        points += [point] * len(cut)
    windows = pipeline.extractor.window_lengths(blocks)
    if per_class > 1 and windows:
        overlap = 1 - sum(lengths) / sum(windows)
        if overlap > NOTABLE_OVERLAP:
            log.info("The %d windows overlap by %.0f %% on average.", len(windows), 100 * overlap)
    return Blocks(
        samples=blocks,
        targets=targets[owners],
        examples=np.array([spans[index].example for index in owners]),
        points=points,
    )


def origins_of(blocks: Blocks, examples: Sequence[Example], pipeline: Pipeline) -> Origins:
    """Say where each block came from."""

    def is_row(example: Example) -> bool:
        window, _ = pipeline.extractor.lengths(example.operating_point())
        return len(example.samples) < window * pipeline.nodes

    return Origins(
        examples=blocks.examples,
        sources=[example.source for example in examples],
        is_row=np.array([is_row(examples[index]) for index in blocks.examples]),
    )


def _conditioned(
    examples: Sequence[Example], spans: Sequence[Span], pipeline: Pipeline
) -> list[tuple[np.ndarray, OperatingPoint]]:
    """Each span's samples after `Pipeline.condition`, with their operating point."""

    @cache
    def track_of(index: int) -> Speed | None:
        example = examples[index]
        assert example.fs and example.rpm
        return track_speed(example.samples[None], example.fs, example.rpm / 60)

    pieces = []
    for index, start, stop in spans:
        example = examples[index]
        with error_context(example.source):
            point = example.operating_point(start, stop)
            pipeline.check(point)
            is_part = stop - start < len(example.samples)
            needs_track = pipeline.track_speed and is_part and example.speed is None
            if needs_track and (track := track_of(index)):
                # The stated speed is the whole recording's. The part takes only its own mean.
                own = replace(example, speed=track).operating_point(start, stop).speed
                assert own
                point = point._replace(speed=Speed(own.hz))
            pieces.append(pipeline.condition(example.signals[start:stop], point))
    return pieces


def _shares(per_class: int, targets: np.ndarray, lengths: Sequence[int]) -> list[int]:
    """Divide each class's blocks among its spans by their lengths, so that they add up exactly."""
    totals: Counter[int] = Counter()
    for target, length in zip(targets, lengths, strict=True):
        totals[target] += length
    shares = []
    so_far: Counter[int] = Counter()
    for target, length in zip(targets, lengths, strict=True):
        before = round(per_class * so_far[target] / totals[target])
        so_far[target] += length
        shares.append(round(per_class * so_far[target] / totals[target]) - before)
    return shares
