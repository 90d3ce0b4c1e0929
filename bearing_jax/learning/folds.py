"""Dividing labelled recordings into folds, by bearing or by rig."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.datasets.example import Example, Label, rig_of
from bearing_jax.learning.overlaps import place
from bearing_jax.learning.splits import Span, Split, groups_of, whole_spans, without_shared_samples


class Round(NamedTuple):
    """One training of a cross-validation.

    Attributes:
        trained_on: What to call its training data.
        split: Its spans.
        targets: The examples behind each of its scores, by that score's name.
    """

    trained_on: str
    split: Split
    targets: dict[str, list[int]]


def by_rig(examples: Sequence[Example], *, in_pairs: bool) -> Iterator[Round]:
    """Test on each rig after training on the others, or on all the others after each."""
    rigs = defaultdict(list)
    for index, example in enumerate(examples):
        rigs[rig_of(example)].append(index)
    if len(rigs) < 2:
        raise InputError("folds by rig need two rigs or more; name each file's in a `rig` column")
    places = place([example.samples for example in examples])
    for name, own in rigs.items():
        others = {rig: members for rig, members in rigs.items() if rig != name}
        rest = [index for members in others.values() for index in members]
        train, test = (own, rest) if in_pairs else (rest, own)
        split = Split("rig", whole_spans(examples, train), [], whole_spans(examples, test))
        yield Round(
            trained_on=name if in_pairs else "the other rigs",
            split=without_shared_samples(split, places),
            targets=others if in_pairs else {name: own},
        )


def by_bearing(
    examples: Sequence[Example], count: int, gap: Callable[[Example], int], seed: int
) -> Iterator[Round]:
    """Make `count` folds that test every sample once.

    A class with one bearing is divided by recording, and one with one recording in time. `gap`
    gives the samples to leave out beside a tested stretch, which are also the fewest to use.
    """
    places = place([example.samples for example in examples])
    rng = np.random.default_rng(seed)
    tests: list[list[Span]] = [[] for _ in range(count)]
    members = list(range(len(examples)))
    for kind in ("bearing", "recording"):
        if members:
            groups = groups_of(examples, places, kind, members)
            members = _deal(
                examples, [groups[i] for i in rng.permutation(len(groups))], kind, tests
            )
    by_class = defaultdict(list)
    for index in sorted(members, key=places.__getitem__):
        by_class[examples[index].label].append(index)
    for rows in by_class.values():
        for fold, test in enumerate(tests):
            if len(rows) >= count:
                test += whole_spans(examples, np.array_split(rows, count)[fold].tolist())
            else:
                lengths = {index: len(examples[index].samples) for index in rows}
                test += [
                    Span(i, n * fold // count, n * (fold + 1) // count) for i, n in lengths.items()
                ]
    if not all(tests):
        raise InputError(f"there are too few bearings or recordings for {count} folds")
    for fold, test in enumerate(tests, start=1):
        split = Split("time", list(_beside(examples, test, gap)), [], test)
        targets = {f"fold {fold}": [span.example for span in test]}
        yield Round("the other folds", without_shared_samples(split, places), targets)


def _deal(
    examples: Sequence[Example], groups: list[list[int]], kind: str, tests: list[list[Span]]
) -> list[int]:
    """Give each group to the fold with least of its classes. Returns the examples left over."""
    labels = [{examples[index].label for index in group} for group in groups]
    total = Counter(label for own in labels for label in own)
    nameless = {one.label for one in examples if one.bearing is None and kind == "bearing"}
    held: list[Counter[Label]] = [Counter() for _ in tests]
    left = []
    for group, own in zip(groups, labels, strict=True):
        if own & nameless or any(total[label] < 2 for label in own):
            left += group
            continue
        loads = [
            (sum(counts[label] for label in own), len(test))
            for counts, test in zip(held, tests, strict=True)
        ]
        fold = loads.index(min(loads))
        held[fold].update(own)
        tests[fold] += whole_spans(examples, group)
    return left


def _beside(
    examples: Sequence[Example], test: list[Span], gap: Callable[[Example], int]
) -> Iterator[Span]:
    """All that lies outside the tested spans, of which each example has at most one."""
    tested = {span.example: span for span in test}
    for index, example in enumerate(examples):
        length = len(example.samples)
        if index not in tested:
            yield Span(index, 0, length)
            continue
        _, start, stop = tested[index]
        sides = Span(index, 0, start - gap(example)), Span(index, stop + gap(example), length)
        yield from (side for side in sides if side.stop - side.start >= gap(example))
