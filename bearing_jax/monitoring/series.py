"""The measuring points of one folder, told apart by their files' names, each in order of time."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple

from bearing_jax.core.errors import InputError
from bearing_jax.io.dates import find_date
from bearing_jax.io.folders import natural_key
from bearing_jax.monitoring.chronology import seconds_at
from bearing_jax.monitoring.snapshots import Snapshot

ENDING = re.compile(r"\.[A-Za-z]\w*( #\d+)?$")
COPY_MARK = re.compile(r"(?i)^copy of |[-_ ]*(copy|kopie|copie|copia)\b( \d+)?| ?\(\d+\)$")
GAPS = re.compile(r"[-_. /]+")
NUMBER = re.compile(r"(?i)(?<!\d)(?<!^ch)(?<![^a-z]ch)\d+")  # ch2 is a sensor, and not a time
POSITION = re.compile(r"(?i)(?<![a-z0-9])(?:[mpf]?(?:n|o)?de[hva]?|[mpf]?[io]b[hva]?)(?![a-z0-9])")


class Series(NamedTuple):
    """One measuring point's snapshots.

    Attributes:
        name: What its files' names have in common. Empty if the folder holds no other point.
        snapshots: Those that have a place in its history, oldest first.
        undated: Those that have none, since they lack the date that the others have.
    """

    name: str
    snapshots: list[Snapshot]
    undated: list[Snapshot]

    def holds(self, name: str) -> bool:
        """Whether a file is named as this point's."""
        return f"_{self.name}_" in f"_{_stem(name, -1)}_" or any(
            one.name == name for one in self.snapshots
        )


def in_order_of_name(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Sort files' snapshots with 2 before 10. Files in several folders are named with those."""
    folders = [one.file.absolute().parent for one in snapshots if one.file]
    if len(folders) == len(snapshots) and len(set(folders)) > 1:
        common = os.path.commonpath(folders)
        snapshots = [
            one._replace(name=(folder.relative_to(common) / one.name).as_posix())
            for one, folder in zip(snapshots, folders, strict=True)
        ]
    return sorted(snapshots, key=lambda one: natural_key(one.name))


def split_series(snapshots: Sequence[Snapshot]) -> list[Series]:
    """Part dated or numbered snapshots by measuring point, and put each point's in order.

    Raises:
        InputError: Neither dates nor numbers say in which order the files were taken.
    """
    groups: dict[str, list[Snapshot]] = defaultdict(list)
    counter = _counter_place([one.name for one in snapshots])
    for snapshot in snapshots:
        groups[_stem(snapshot.name, counter)].append(snapshot)
    # Files of one moment under different names are its axes or points.
    is_one_moment = len({one.time for one in snapshots}) == 1 and snapshots[0].time is not None
    if is_one_moment and len({NUMBER.sub("0", stem) for stem in groups}) == len(groups) > 1:
        return [one_series(group, stem or "unnamed") for stem, group in groups.items()]
    points = [stem for stem, group in groups.items() if len(group) > 1 or POSITION.search(stem)]
    pairs = combinations(points, 2)
    if not any(_are_apart(a, b, groups[a], groups[b]) for a, b in pairs):
        return [one_series(snapshots)]

    def point_of(stem: str) -> str:
        """A name with a remark, such as P101_DE_after_greasing, goes with the nearest point's."""
        kin = [one for one in points if len(groups[one]) > 1 and _place(one) == _place(stem)]
        if stem in kin or not kin:
            return stem
        return max(kin, key=lambda one: SequenceMatcher(a=one, b=stem).ratio())

    members: dict[str, list[Snapshot]] = defaultdict(list)
    for snapshot in snapshots:
        members[point_of(_stem(snapshot.name, counter))].append(snapshot)
    return [one_series(group, name or "unnamed") for name, group in members.items()]


def one_series(snapshots: Sequence[Snapshot], name: str = "", as_given: bool = False) -> Series:
    """Put one point's snapshots in order of time, or else of the number in their names.

    Args:
        snapshots: The snapshots, in the natural order of their names.
        name: The point's name.
        as_given: Whether the user has put undated ones in order already.
    """
    usable = [one for one in snapshots if not one.error]
    undated = [one for one in usable if one.time is None]
    if len(undated) == len(usable):
        if not as_given:
            _check_numbered(usable)
        return Series(name, [one._replace(time=None) for one in snapshots], [])
    if 2 * len(undated) > len(usable):
        dated = next(one for one in usable if one.time is not None)
        raise InputError(
            f"the order of the snapshots is ambiguous: {dated.name} has a date and "
            f"{undated[0].name} has none; put a date such as 2025-06-15 in each name"
        )

    # A file that could not be read has lost the date inside it, so it follows its neighbour.
    placed, seconds = [], -float("inf")
    for one in snapshots:
        seconds = seconds if one.time is None else seconds_at(one.time)
        if one.time is not None or one.error:
            placed.append((seconds, len(one.name) if COPY_MARK.search(_bare(one.name)) else 0, one))
    placed.sort(key=lambda entry: entry[:2])
    return Series(name, [one for *_, one in placed], undated)


def _check_numbered(snapshots: Sequence[Snapshot]) -> None:
    """Refuse undated names that differ in anything but one running number."""
    counter = _counter_place([one.name for one in snapshots])
    by_stem: dict[str, Snapshot] = {}
    for one in snapshots:
        by_stem.setdefault(_stem(one.name, counter), one)
    numbers = [NUMBER.findall(COPY_MARK.sub("", _bare(one.name)))[:1] for one in snapshots]
    firsts = [int(found[0]) for found in numbers if found]
    is_counted = len(firsts) == len(snapshots) and firsts == sorted(set(firsts))
    patterns = {NUMBER.sub("0", stem) for stem in by_stem}
    if len(patterns) > 1 and not is_counted:
        first, second = list(by_stem.values())[:2]
        raise InputError(
            f"the order of the snapshots is ambiguous: nothing says whether {first.name} or "
            f"{second.name} came first; put a date such as 2025-06-15, or a running number, "
            "in each name"
        )


def _bare(name: str) -> str:
    return ENDING.sub("", name)


def _counter_place(names: Sequence[str]) -> int:
    """Find which of the numbers in undated names varies most, counting back from the last."""
    values = defaultdict(set)
    for name in names:
        if not find_date(name):
            numbers = NUMBER.findall(COPY_MARK.sub("", _bare(name)))
            for place, number in enumerate(reversed(numbers), start=1):
                values[-place].add(number)
    return max(values, key=lambda place: len(values[place]), default=-1)


def _stem(name: str, counter: int) -> str:
    """Take the date, or else the running number, out of a name."""
    stem = COPY_MARK.sub("", _bare(name))
    numbers = list(NUMBER.finditer(stem))
    if date := find_date(stem):
        stem = stem.replace(date.text, "_")
    elif len(numbers) >= -counter:
        stem = f"{stem[: numbers[counter].start()]}_{stem[numbers[counter].end() :]}"
    return GAPS.sub("_", stem).strip("_")


def _place(stem: str) -> list[str]:
    return POSITION.findall(stem.casefold())


def _are_apart(a: str, b: str, first: Sequence[Snapshot], second: Sequence[Snapshot]) -> bool:
    """Whether two stems are two points, and not one whose files were named anew one day."""
    if a.casefold() == b.casefold():
        return False
    if _place(a) and _place(b) and _place(a) != _place(b):
        return True
    spans = [
        [seconds_at(one.time) for one in group if one.time is not None] for group in (first, second)
    ]
    if not all(spans):
        return not any(spans)
    return min(spans[0]) <= max(spans[1]) and min(spans[1]) <= max(spans[0])
