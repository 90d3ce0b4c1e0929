"""A training set of order features that carries over to other rigs.

Every class and every rig counts alike, blocks whose labelled fault does not show are left out, and
simulated machines add the look-alikes that a few rigs lack.
"""

import logging
import math
from collections.abc import Hashable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from bearing_jax.learning.features.comb_columns import OF_BAND, Signs, columns_of_fault, signs_of
from bearing_jax.learning.features.combs import FAULTS
from bearing_jax.learning.places import SOUND, are_distinct
from bearing_jax.machine.signatures import RACES

log = logging.getLogger(__name__)

SIMULATED_FILE = "simulated_machines.npz"  # `experiments/simulated_machines.py` writes it
STEP = 1 / 32  # between the values in it
SIMULATED_SHARE = 0.8  # of each class
SOUND_DRAWS = 3  # the sound class has the most variety to cover, so it gets more of the draws
FEWEST_SHOWING = 0.25  # where less of a class shows its fault, its label means something else
DOMINANCE = 1.5  # how much deeper a fault is than any that it is set among
DRAWN = 6144  # the training set has a multiple of this many graphs, so that few sizes compile


@cache
def simulated_machines() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features of simulated machines, each one's place, and its weight."""
    with (files(__package__) / SIMULATED_FILE).open("rb") as file, np.load(file) as stored:
        of_bands, of_block = stored["of_bands"], stored["of_block"]
        repeated = np.repeat(of_block[:, None], of_bands.shape[1], axis=1)
        features = np.concatenate([of_bands, repeated], axis=2) * np.float32(STEP)
        return features, stored["places"], stored["weights"]


def packed(features: np.ndarray) -> dict[str, np.ndarray]:
    """Round (graphs, bands, columns) features to the bytes that `simulated_machines` reads."""
    rounded = np.rint(features / STEP).clip(-127, 127).astype(np.int8)
    return {"of_bands": rounded[..., :OF_BAND], "of_block": rounded[:, 0, OF_BAND:]}


def balanced(
    features: np.ndarray,
    targets: np.ndarray,
    rigs: Sequence[Hashable],
    places: Sequence[str | None],
    simulate: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Draw a training set from real blocks and simulated ones.

    Args:
        features: (graphs, nodes, columns) of the real blocks.
        targets: Each one's class.
        rigs: Each one's rig.
        places: Each class's place, from `places_of`.
        simulate: Whether to add simulated machines to the classes that have a place.

    Returns:
        The features and classes. Blocks repeat in proportion to their weights.
    """
    numbers = {rig: number for number, rig in enumerate(dict.fromkeys(rigs))}
    rig_of = np.array([numbers[rig] for rig in rigs])
    is_used = _showing(signs_of(features), targets, places)
    if hidden := np.count_nonzero(~is_used):
        log.info("Not training on %d of %d blocks: their fault does not show.", hidden, len(rigs))
    weights = np.zeros(len(targets))
    for target in np.unique(targets):
        own = is_used & (targets == target)
        blocks_of_rig = np.bincount(rig_of[own])
        weights[own] = 1 / blocks_of_rig[rig_of[own]] / np.count_nonzero(blocks_of_rig)
    count = DRAWN * math.ceil(2 * len(targets) / DRAWN)

    if simulate and are_distinct(places):
        made, made_places, made_weights = simulated_machines()
        sensors = features.shape[1] // made.shape[1]
        for target, place in enumerate(places):
            own = made_places == str(place)
            if own.any():
                weights[targets == target] *= 1 - SIMULATED_SHARE
                shares = made_weights[own] / made_weights[own].sum()
                weights = np.append(weights, SIMULATED_SHARE * shares)
                targets = np.append(targets, np.full(len(shares), target, targets.dtype))
                features = np.concatenate([features, np.tile(made[own], (1, sensors, 1))])
    weights *= np.array([SOUND_DRAWS if place == SOUND else 1 for place in places])[targets]
    # Even steps through the summed weights draw each block as often as it deserves.
    drawn = np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(count) + 0.5) / count)
    features, targets = features[drawn], targets[drawn]
    for target, place in enumerate(places):
        if simulate and place in RACES:
            _vary_surroundings(features, np.flatnonzero(targets == target)[::2], place)
    return features, targets


def _vary_surroundings(features: np.ndarray, rows: np.ndarray, race: str) -> None:
    """Set these blocks' race fault among other blocks' features, wherever it stays the strongest.

    A severe fault brings impacts and other lines with it, which must not outvote it.
    """
    others = np.random.default_rng(0).integers(len(features), size=len(rows))
    own, other = signs_of(features[rows]), signs_of(features[others])
    index = FAULTS.index(race)
    is_deepest = own.depths[:, index] > DOMINANCE * other.depths.max(axis=1)
    mixed, columns = features[others], columns_of_fault(race)
    mixed[..., columns] = features[rows][..., columns]
    chosen = is_deepest & own.is_clear[:, index]
    features[rows[chosen]] = mixed[chosen]


def _showing(signs: Signs, targets: np.ndarray, places: Sequence[str | None]) -> np.ndarray:
    """Mark the blocks to learn from. The others would teach that a quiet bearing is faulty."""
    is_used = np.ones(len(targets), bool)
    for target, place in enumerate(places):
        own = targets == target
        if place in FAULTS and own.any():
            shows = signs.shows(place)[own]
            if shows.mean() >= FEWEST_SHOWING:
                is_used[own] = shows
    return is_used
