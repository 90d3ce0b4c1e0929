"""Which samples a model was trained on, so that no score counts them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.datasets.example import Example
from bearing_jax.learning.overlaps import Landmarks
from bearing_jax.learning.splits import Span, Split


class Seen(NamedTuple):
    """A recording that training or validation drew on."""

    digests: list[str]  # of the channel, and of the whole recording
    bearing_id: str | None
    test_spans: list[tuple[int, int]]  # the samples that they left alone
    length: int | None = None  # unknown in files before version 3, which have no landmarks


def remember(examples: Sequence[Example], split: Split) -> tuple[tuple[Seen, ...], Landmarks]:
    """List the recordings that a split draws on, with landmarks whose owners index that list."""
    used = sorted({span.example for span in split.train + split.validation})
    test_spans = defaultdict(list)
    for index, start, stop in split.test:
        test_spans[index].append((start, stop))
    seen = tuple(
        Seen(
            digests=[examples[index].digest, examples[index].recording_id],
            bearing_id=examples[index].bearing,
            test_spans=test_spans[index],
            length=len(examples[index].samples),
        )
        for index in used
    )
    return seen, Landmarks.of([examples[index].samples for index in used], thinned=True)


def merged(
    earlier: tuple[tuple[Seen, ...], Landmarks], later: tuple[tuple[Seen, ...], Landmarks]
) -> tuple[tuple[Seen, ...], Landmarks]:
    """Join what two rounds of training remember."""
    shifted = later[1]._replace(owners=later[1].owners + len(earlier[0]))
    joined = Landmarks._make(map(np.concatenate, zip(earlier[1], shifted, strict=True)))
    return earlier[0] + later[0], joined.sorted()


def untouched(
    seen: Sequence[Seen], landmarks: Landmarks, examples: Sequence[Example], spans: Sequence[Span]
) -> tuple[list[Span], set[int]]:
    """Cut out of `spans` whatever training used.

    Returns:
        What is left of them, and the indices of the examples that were recognised.
    """
    by_digest = defaultdict(list)
    for owner, one in enumerate(seen):
        for digest in one.digests:
            by_digest[digest].append((owner, 0))
    left, known = [], set()
    for span in spans:
        example = examples[span.example]
        matches = {*by_digest[example.digest], *by_digest[example.recording_id]}
        matches.update(landmarks.shared_with(example.samples))
        if not matches:
            left.append(span)
            continue
        known.add(span.example)
        is_free = np.zeros(len(example.samples), bool)
        is_free[span.start : span.stop] = True
        for owner, shift in matches:
            is_free &= _left_alone(seen[owner], shift, len(is_free))
        edges = np.flatnonzero(np.diff(is_free, prepend=False, append=False))
        left += [Span(span.example, start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
    return left, known


def _left_alone(seen: Seen, shift: int, length: int) -> np.ndarray:
    """Mark the samples of a signal that training did not use, if `seen` starts at `shift` in it."""

    def stretch(start: int, stop: int) -> slice:
        return slice(max(start + shift, 0), max(stop + shift, 0))

    is_free = np.ones(length, bool)
    is_free[stretch(0, seen.length or length)] = False
    for start, stop in seen.test_spans:
        is_free[stretch(start, stop)] = True
    return is_free
