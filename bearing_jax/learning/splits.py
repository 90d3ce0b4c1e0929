"""Dividing labelled recordings so that no raw sample lies on two sides."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_choice
from bearing_jax.datasets.example import Example, Label, labels_of
from bearing_jax.learning.overlaps import Placement, place

log = logging.getLogger(__name__)

MEANING = {
    "rig": "The test rig was never trained on, so this shows how the model does on a new rig.",
    "bearing": "The test bearings were never trained on, so this shows how the model does on new "
    "bearings of this rig. It does not show how it does on another rig.",
    "recording": "The test recordings were never trained on, but their bearings may have been. "
    "This shows that the model knows these bearings again, not that it can judge new ones.",
    "time": "The test windows come from later in the training recordings, after a gap. This shows "
    "that the model tells these recordings apart, not that it can judge a new bearing or load.",
    "random": "The test windows lie between training windows of the same recordings. This is the "
    "papers' protocol and the easiest: it does not show that the model can judge anything new.",
}
KINDS = tuple(MEANING)  # strictest first
PARTS = ("train", "validation", "test")
CHOICES = ("auto", *KINDS[1:])  # only `cross_validate` splits by rig
NO_SPLIT = "none"  # the kind of a split that holds nothing out
WINDOWS_IN_TIME = 5  # one for each part, and one for each gap
RANDOM_CHUNKS = 20
GROUPS_FOR_VALIDATION = 4  # a class with fewer cannot spare one


class Span(NamedTuple):
    """A stretch of one example.

    Attributes:
        example: The example's index.
        start: The first sample, at the example's own rate.
        stop: The sample after the last.
    """

    example: int
    start: int
    stop: int


class Split(NamedTuple):
    """A data set in three parts.

    Attributes:
        kind: "bearing", "recording", "time" or "random": the weakest that any class got. It is
            "none" if nothing is held out.
        train: The spans to train on.
        validation: The spans to choose settings by. There may be none.
        test: The spans to score on.
    """

    kind: str
    train: list[Span]
    validation: list[Span]
    test: list[Span]

    @classmethod
    def empty(cls, kind: str) -> "Split":
        """Return a split of this kind with no spans yet."""
        return cls(kind=kind, train=[], validation=[], test=[])


def split_examples(
    examples: Sequence[Example],
    kind: str,
    *,
    lengths: Callable[[Example], tuple[int, int]],
    held_out: float = 0.2,
    seed: int = 0,
) -> Split:
    """Hold out a share `held_out` for validation and as much again for the test.

    "auto" gives each class the strictest kind that leaves it in both training and test. `lengths`
    gives the fewest of an example's samples that make a graph, and those of a whole block.
    """
    check_choice("split", kind, CHOICES)
    if not held_out:
        return Split(NO_SPLIT, whole_spans(examples, range(len(examples))), [], [])
    places = place([example.samples for example in examples])
    if overlapping := len(places) - len({one.track for one in places}):
        log.info("%d recordings overlap others; no sample is used on two sides.", overlapping)
    split = Split.empty(kind)
    members, unsplit = list(range(len(examples))), set(labels_of(examples))
    for stage in ("bearing", "recording"):
        if unsplit and kind in ("auto", stage):
            split = split._replace(kind=stage)
            groups = groups_of(examples, places, stage, members)
            members, unsplit = _by_group(examples, groups, unsplit, split, held_out, seed)
            if unsplit and kind == stage:
                raise InputError(_why_not(examples, stage, min(unsplit, key=str)))
    if unsplit:
        split = split._replace(kind="random" if kind == "random" else "time")
        pieces = _within_recordings(examples, places, members, split.kind, lengths, held_out, seed)
        for part, span in pieces:
            if part == "train" or examples[span.example].label in unsplit:
                getattr(split, part).append(span)
    split = without_shared_samples(split, places)
    if lost := set(labels_of(examples)) - {examples[span.example].label for span in split.train}:
        raise InputError(
            f"the recordings of {min(lost, key=str)!r} overlap too much to hold any out; give "
            "more of them, or train on everything with a `held_out` of 0"
        )
    return split


def whole_spans(examples: Sequence[Example], members: Iterable[int]) -> list[Span]:
    """Return a span over all of each of these examples."""
    return [Span(index, 0, len(examples[index].samples)) for index in members]


def kinds_by_class(examples: Sequence[Example], split: Split) -> dict[Label, str]:
    """Say what kind of split each tested class really has, which may be stricter than `kind`."""
    places = place([example.samples for example in examples])
    used = {span.example for span in split.train + split.validation}
    kinds: dict[Label, str] = {}
    everyone = range(len(examples))
    apart = {
        stage: {
            index
            for group in groups_of(examples, places, stage, everyone)
            if used.isdisjoint(group)
            for index in group
        }
        for stage in ("bearing", "recording")
    }
    named = set(labels_of(examples)) - {one.label for one in examples if one.bearing is None}
    for index, _, _ in split.test:
        label, kind = examples[index].label, split.kind
        if index in apart["recording"]:
            kind = "bearing" if label in named and index in apart["bearing"] else "recording"
        kinds[label] = max(kind, kinds.get(label, kind), key=KINDS.index)
    return kinds


def _why_not(examples: Sequence[Example], kind: str, label: Label) -> str:
    nameless = [one for one in examples if one.label == label and one.bearing is None]
    if kind == "bearing" and nameless:
        return f"a split by bearing needs a bearing_id for {nameless[0].source}"
    return f"a split by {kind} needs another {kind} of the class {label!r}"


def _within_recordings(
    examples: Sequence[Example],
    places: Sequence[Placement],
    members: Sequence[int],
    kind: str,
    lengths: Callable[[Example], tuple[int, int]],
    held_out: float,
    seed: int,
) -> Iterator[tuple[str, Span]]:
    """Cut each recording in three. Rows, which are short or overlap, are dealt out whole."""
    by_class = defaultdict(list)
    for index in members:
        by_class[examples[index].label].append(index)
    sharing = Counter(one.track for one in places)

    def is_row(index: int) -> bool:
        window, block = lengths(examples[index])
        fewest = WINDOWS_IN_TIME * window if kind == "time" else len(PARTS) * block
        return len(examples[index].samples) < fewest or sharing[places[index].track] > 1

    dealt: dict[int, str] = {}
    for indices in by_class.values():
        rows = sorted(filter(is_row, indices), key=places.__getitem__)
        if kind == "random" and all(sharing[places[row].track] == 1 for row in rows):
            rows = np.random.default_rng(seed).permutation(rows).tolist()
        if len(rows) >= len(PARTS):
            dealt |= dict(zip(rows, _parts_in_turn(len(rows), held_out), strict=True))
    for index in members:
        example = examples[index]
        window, block = lengths(example)
        if index in dealt:
            pieces = [(dealt[index], 0, len(example.samples))]
        elif kind == "time":
            pieces = _in_time(example, window, held_out)
        else:
            pieces = _at_random(example, block, held_out, seed)
        yield from ((part, Span(index, start, stop)) for part, start, stop in pieces)


def _parts_in_turn(count: int, held_out: float) -> list[str]:
    held = min(max(round(count * held_out), 1), (count - 1) // 2)
    return ["train"] * (count - 2 * held) + ["validation"] * held + ["test"] * held


def without_shared_samples(split: Split, places: Sequence[Placement]) -> Split:
    """Drop what overlaps the test from the other parts, and what overlaps validation too."""
    taken: dict[int, list[tuple[int, int]]] = defaultdict(list)
    kept: dict[str, list[Span]] = {}
    for part in reversed(PARTS):
        stretches = {track: np.array(listed) for track, listed in taken.items()}
        kept[part] = []
        for span in getattr(split, part):
            track, offset = places[span.example]
            start, stop = span.start + offset, span.stop + offset
            others = stretches.get(track, np.zeros((0, 2)))
            if not np.any((others[:, 0] < stop) & (others[:, 1] > start)):
                kept[part].append(span)
                taken[track].append((start, stop))
    return Split(kind=split.kind, **kept)


def _in_time(example: Example, window: int, held_out: float) -> list[tuple[str, int, int]]:
    """Train, validation, test, with a window's gap between them."""
    length = len(example.samples)
    held = max(int((length - 2 * window) * held_out), window)
    train = length - 2 * (held + window)
    if train < window:
        raise InputError(
            f"{example.source}: a split in time needs {WINDOWS_IN_TIME * window} samples and it "
            f"has {length}; use shorter windows or fewer turns, or give two or more recordings "
            "of each class"
        )
    validation = train + window
    return [
        ("train", 0, train),
        ("validation", validation, validation + held),
        ("test", length - held, length),
    ]


def _at_random(
    example: Example, block: int, held_out: float, seed: int
) -> list[tuple[str, int, int]]:
    length = len(example.samples)
    chunk = max(length // RANDOM_CHUNKS, block)
    count = length // chunk
    if count < len(PARTS):
        raise InputError(
            f"{example.source}: a random split needs {len(PARTS) * block} samples and it has "
            f"{length}; use shorter windows or fewer turns"
        )
    # Seeded by the recording, so that its channels are cut alike.
    rng = np.random.default_rng([seed, *(example.session or example.recording_id).encode()])
    parts = rng.permutation(_parts_in_turn(count, held_out)[::-1])
    pieces, start = [], 0
    for part, run in groupby(parts):
        stop = start + chunk * len(list(run))
        pieces.append((str(part), start, stop))
        start = stop
    return pieces


def _by_group(
    examples: Sequence[Example],
    groups: list[list[int]],
    wanted: set[Label],
    split: Split,
    held_out: float,
    seed: int,
) -> tuple[list[int], set[Label]]:
    """Add whole groups to `split`. Returns the examples and the classes that are still to split."""
    labels = [{examples[i].label for i in group} for group in groups]
    total = Counter(label for group in labels for label in group)
    left = total.copy()
    part_of = ["train"] * len(groups)
    shuffled = np.random.default_rng(seed).permutation(len(groups))
    nameless = {one.label for one in examples if one.bearing is None and split.kind == "bearing"}
    rarest_first = sorted(wanted - nameless, key=lambda label: (total[label], str(label)))

    def can_spare(group: int) -> bool:
        # A group may hold several classes, as a bearing run to failure does.
        is_free = part_of[group] == "train" and nameless.isdisjoint(labels[group])
        return is_free and all(left[label] > 1 for label in labels[group])

    unsplit = set(wanted)
    for part, fewest in (("test", 1), ("validation", GROUPS_FOR_VALIDATION)):
        taken: Counter[Label] = Counter()
        for label in rarest_first:
            count = max(round(total[label] * held_out), 1) if total[label] >= fewest else 0
            for group in shuffled:
                if label in labels[group] and taken[label] < count and can_spare(group):
                    part_of[group] = part
                    taken.update(labels[group])
                    left.subtract(labels[group])
        if part == "test":
            unsplit -= set(taken)
    later = []
    for members, own, part in zip(groups, labels, part_of, strict=True):
        if part == "train" and own & unsplit:
            later += members
        else:
            # A class that a stricter stage split is tested only on what that stage held out.
            used = [i for i in members if part == "train" or examples[i].label in wanted]
            getattr(split, part).extend(whole_spans(examples, used))
    return sorted(later), unsplit


def groups_of(
    examples: Sequence[Example], places: Sequence[Placement], kind: str, members: Sequence[int]
) -> list[list[int]]:
    """Group the `members` that must stay together, as a recording's or as a bearing's."""
    from scipy.sparse import coo_array, csgraph

    # Link each example to the first that shares a key with it, then follow the links.
    first_with: dict[tuple[str, object], int] = {}
    links = []
    for index in members:
        example = examples[index]
        keys = {
            "recording": example.recording_id,
            "track": places[index].track,
            "session": example.session,
            "bearing": example.bearing if kind == "bearing" else None,
        }
        known = [key for key in keys.items() if key[1] is not None]
        links += [(index, first_with.setdefault(key, index)) for key in known]
    count = len(examples)
    matrix = coo_array((np.ones(len(links)), np.transpose(links)), shape=(count, count))
    _, group_of = csgraph.connected_components(matrix, directed=False)
    groups = defaultdict(list)
    for index in members:
        groups[group_of[index]].append(index)
    return list(groups.values())
