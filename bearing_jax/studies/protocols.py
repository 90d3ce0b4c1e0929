"""Ways to divide data other than `train`'s own. Each yields (examples, split)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.datasets.example import Example, Label
from bearing_jax.denoising.denoise import denoise
from bearing_jax.denoising.settings import Denoiser
from bearing_jax.learning.splits import Span, Split
from bearing_jax.signal.resampling import resample

Fold = tuple[Sequence[Example], Split | None]


def _at_lowest_rate(examples: Sequence[Example]) -> list[Example]:
    fs = min((example.fs for example in examples if example.fs), default=None)
    return [
        replace(example, samples=resample(example.samples, example.fs, fs), fs=fs)
        if example.fs
        else example
        for example in examples
    ]


def in_noise(examples: Sequence[Example], snr_db: float, draws: int, seed: int) -> Iterator[Fold]:
    """Add white noise to every record; the first two thirds train and the last third tests.

    The published protocol draws noise for each window, so training sees `draws` noisy copies.
    """
    rng = np.random.default_rng(seed)
    noisy, split = [], Split.empty("time")
    for index, example in enumerate(_at_lowest_rate(examples) * draws):
        length = len(example.samples)
        noise = rng.standard_normal(length) * example.samples.std() * 10 ** (-snr_db / 20)
        noisy.append(replace(example, samples=example.samples + noise))
        split.train.append(Span(index, 0, 2 * length // 3))
        if index < len(examples):
            split.test.append(Span(index, 2 * length // 3, length))
    yield noisy, split


def denoised_whole(examples: Sequence[Example], settings: Denoiser, seed: int) -> Iterator[Fold]:
    """Denoise each whole record and only then split it, as the first paper does.

    This leaks: the filter that shapes a record's test windows was chosen on that whole record.
    """
    cleaned = [
        replace(example, samples=denoise(example.samples, preset=settings, seed=seed).signal)
        for example in _at_lowest_rate(examples)
    ]
    yield cleaned, None


def few_windows(examples: Sequence[Example], count: int, block: int, seed: int) -> Iterator[Fold]:
    """Train on `count` blocks a class from its records' first halves, and test on the second."""
    rng = np.random.default_rng(seed)
    examples, split = _at_lowest_rate(examples), Split.empty("time")
    available: dict[Label, list[Span]] = defaultdict(list)
    for index, example in enumerate(examples):
        length = len(example.samples)
        starts = range(0, length // 2 - block + 1, block)
        available[example.label] += [Span(index, start, start + block) for start in starts]
        split.test.append(Span(index, length // 2, length))
    for label, spans in available.items():
        if len(spans) < count:
            raise InputError(f"the first halves of {label} hold at most {len(spans)} blocks")
        split.train.extend(spans[i] for i in rng.choice(len(spans), count, replace=False))
    yield examples, split


def across_conditions(conditions: Sequence[Sequence[Example]]) -> Iterator[Fold]:
    """Train on each condition in turn, and test on all the others."""
    examples = [example for condition in conditions for example in condition]
    digests = [
        {digest for example in condition for digest in (example.digest, example.recording_id)}
        for condition in conditions
    ]
    any_shared = len(set().union(*digests)) < sum(map(len, digests))
    if len(conditions) < 2 or any_shared:
        raise InputError("give two or more conditions that share no recording")
    owners = [index for index, condition in enumerate(conditions) for _ in condition]
    spans = [Span(index, 0, len(example.samples)) for index, example in enumerate(examples)]
    for source in range(len(conditions)):
        train = [span for span in spans if owners[span.example] == source]
        test = [span for span in spans if owners[span.example] != source]
        yield examples, Split(kind="recording", train=train, validation=[], test=test)
