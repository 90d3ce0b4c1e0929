"""Which part of a bearing each class stands for, by its name or else by what its records show."""

import re
from collections.abc import Sequence

import numpy as np

from bearing_jax.datasets.example import Label
from bearing_jax.learning.features.comb_columns import Signs
from bearing_jax.learning.features.combs import FAULTS

SOUND = "healthy"
WORDS = {
    SOUND: r"healthy|health|normal|sound|good|baseline|ok|intact|undamaged|nofault|nor|no|n|h",
    "outer": r"outer(race|ring)?(fault)?|orf?|of|bpfo|ob|o",
    "inner": r"inner(race|ring)?(fault)?|irf?|if|bpfi|ib|i",
    "ball": r"ball(fault)?|roller|rolling|element|ref?|bf|bsf|b",
    "cage": r"cage|ftf",
}
SHORT_WORD = 2  # letters. One this short counts only if it is the label's only word.
LEAST_SHARE = 0.3  # of a class's blocks, that must show a fault for the class to stand for it


def named_place(label: Label) -> str | None:
    """Read "healthy" or a fault's place from a label such as "IR007" or "Outer race"."""
    words = re.findall(r"[a-z]+", str(label).lower().replace("no_fault", "nofault"))
    words = [word for word in words if len(word) > SHORT_WORD or len(words) == 1]
    found = {place for place in WORDS for word in words if re.fullmatch(WORDS[place], word)}
    is_negated = "not" in words or "non" in words
    return found.pop() if len(found) == 1 and not is_negated else None


def are_distinct(places: Sequence[str | None]) -> bool:
    """Say whether no two classes stand for one place, as the sizes of one fault do."""
    known = [place for place in places if place]
    return len(set(known)) == len(known)


def places_of(labels: Sequence[Label], signs: Signs, targets: np.ndarray) -> tuple[str | None, ...]:
    """Give each class its place. One that has none, such as unbalance, gets None."""
    places = [named_place(label) for label in labels]
    unrest = {}
    for target in np.unique(targets).tolist():
        own = targets == target
        if places[target] is None:
            shares = signs.is_clear[own].mean(axis=0)
            if shares.max() >= LEAST_SHARE:
                places[target] = FAULTS[shares.argmax()]
            else:
                unrest[target] = signs.is_impulsive[own].mean() + shares.sum()
    # Of the classes without lines, the quietest is the sound one. Balls often leave only impacts.
    for target in sorted(unrest, key=unrest.__getitem__):
        if SOUND not in places:
            places[target] = SOUND
        elif "ball" not in places and unrest[target] >= LEAST_SHARE:
            places[target] = "ball"
    return tuple(places)
