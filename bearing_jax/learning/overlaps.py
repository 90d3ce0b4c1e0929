"""Recognising the same stretch of vibration in two recordings, whatever its gain or rounding.

A landmark is the pattern of rises and falls over 64 samples. Patterns are picked by their own
value, so two copies of a stretch pick the same ones wherever they were cut.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SPAN = 64  # the steps in a pattern, which are the bits of its key
MIXER = np.uint64(0x9E3779B97F4A7C15)
ONE_IN = 16  # of the patterns are landmarks
FEWEST_TURNS = 8  # from rise to fall or back. Smoother patterns match by chance.
SAME_CORRELATION = 0.9999
KEPT_EVERY, FEWEST_KEPT, MOST_KEPT = 512, 16, 256  # the landmarks that a model remembers
FEWEST_MATCHES = 3


class Landmarks(NamedTuple):
    """Landmarks of some signals. Each field is (landmarks,).

    Attributes:
        keys: The patterns.
        owners: The index of the signal that has each.
        positions: The sample at which each starts.
    """

    keys: np.ndarray
    owners: np.ndarray
    positions: np.ndarray

    @classmethod
    def of(cls, signals: Sequence[np.ndarray], *, thinned: bool = False) -> "Landmarks":
        """Find the signals' landmarks, sorted by key. `thinned` keeps only a few of each."""
        parts = [(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros(0, np.int64))]
        for owner, signal in enumerate(signals):
            keys, positions = _landmarks(signal)
            if thinned:
                count = min(np.clip(len(signal) // KEPT_EVERY, FEWEST_KEPT, MOST_KEPT), len(keys))
                kept = np.linspace(0, len(keys) - 1, count).astype(int)
                keys, positions = keys[kept], positions[kept]
            parts.append((keys, np.full(len(keys), owner), positions))
        return cls._make(map(np.concatenate, zip(*parts, strict=True))).sorted()

    def sorted(self) -> "Landmarks":
        """Return them in the sequence of their keys."""
        order = np.argsort(self.keys, kind="stable")
        return Landmarks(*(column[order] for column in self))

    def shared_with(self, signal: np.ndarray) -> list[tuple[int, int]]:
        """List the owners that share samples with a signal, each with where in it they start."""
        keys, positions = _landmarks(signal)
        firsts, stops = (np.searchsorted(self.keys, keys, side) for side in ("left", "right"))
        votes: Counter[tuple[int, int]] = Counter()
        for index in np.flatnonzero(stops > firsts):
            same = slice(firsts[index], stops[index])
            starts = positions[index] - self.positions[same]
            votes.update(zip(self.owners[same].tolist(), starts.tolist(), strict=True))
        return [match for match, count in votes.items() if count >= FEWEST_MATCHES]


class Placement(NamedTuple):
    """Where a signal lies in the longer recording that it was cut from."""

    track: int  # the same for all the signals that overlap one another, directly or in a chain
    start: int


def place(signals: Sequence[np.ndarray]) -> list[Placement]:
    """Lay signals that share samples along one track. The others get a track each."""
    keys, owners, positions = Landmarks.of(signals)
    pairs = np.flatnonzero(keys[1:] == keys[:-1])
    links = np.stack([owners[pairs], owners[pairs + 1], positions[pairs] - positions[pairs + 1]], 1)
    neighbours: list[list[tuple[int, int]]] = [[] for _ in signals]
    for first, second, shift in np.unique(links, axis=0).tolist():
        neighbours[first].append((second, shift))
        neighbours[second].append((first, -shift))

    placed: dict[int, Placement] = {}
    for root in range(len(signals)):
        waiting = [] if root in placed else [root]
        placed.setdefault(root, Placement(root, 0))
        while waiting:
            index = waiting.pop()
            for other, shift in neighbours[index]:
                if other not in placed and _agree(signals[index], signals[other], shift):
                    placed[other] = Placement(root, placed[index].start + shift)
                    waiting.append(other)
    return [placed[index] for index in range(len(signals))]


def _landmarks(signal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The keys and positions of one signal's landmarks, from first to last."""
    patterns = (signal[1:] > signal[:-1]).astype(np.uint64)
    for doubling in range(SPAN.bit_length() - 1):
        width = 1 << doubling
        patterns = patterns[:-width] << np.uint64(width) | patterns[width:]
    positions = np.flatnonzero(patterns * MIXER < np.uint64(2**64 // ONE_IN))
    keys = patterns[positions]
    # A pattern that repeats is a tone's, and says nothing of which recording it is.
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    kept = np.sort(first[counts == 1])
    kept = kept[np.bitwise_count(keys[kept] ^ (keys[kept] >> np.uint64(1))) >= FEWEST_TURNS]
    return keys[kept], positions[kept]


def _agree(first: np.ndarray, second: np.ndarray, shift: int) -> bool:
    """Whether the two are one signal where they meet, if `second` starts `shift` samples later."""
    first, second = first[max(shift, 0) :], second[max(-shift, 0) :]
    shared = min(len(first), len(second))
    return bool(np.corrcoef(first[:shared], second[:shared])[0, 1] > SAME_CORRELATION)
