"""Write the simulated machines that training on order features adds. It takes a few minutes.

Run it again if the features' measurements ever change before a release.

Real sound bearings show faint lines at their fault rates, which the simulator's sound ones lack.
So each simulated fault is also turned down until its lines are as shallow as those, and that
recording counts as sound. The limits were chosen with one public rig left out at a time.
"""

from pathlib import Path

import numpy as np

import bearing_jax as bj
from bearing_jax.learning import transfer
from bearing_jax.learning.features.comb_columns import signs_of
from bearing_jax.learning.features.combs import FAULTS
from bearing_jax.learning.places import SOUND
from bearing_jax.speed.speed import OperatingPoint, Speed

FIRST_SEED, MACHINES = 50_000, 1600
KINDS = (SOUND, "outer", SOUND, "inner", SOUND, "ball", "outer", "inner", "ball", "cage")
SOUND_DEPTH, FAULTY_DEPTH = 0.17, 0.2  # of a race's lines; what lies between is left out
OTHERS_DEPTH = 0.65  # a ball's or a cage's limits, over a race's
SOUND_SCORE, FAULTY_SCORE = 18, 22
SURE_SCORE = 70  # no sound bearing has lines this clear, however shallow
LOOKALIKE_WEIGHT = 2
WITH_CAGE_EVERY = 4  # a race's defect can jolt the cage too
TURNS_DOWN = 5

PIPELINE = bj.Pipeline(features="orders")


def features_of(signal, made):
    point = OperatingPoint(made.fs, Speed(made.nameplate_rpm / 60), made.orders)
    samples, point = PIPELINE.condition(signal.astype(np.float32), point)
    [block] = PIPELINE.cut(samples, exactly=True, point=point)
    return PIPELINE.extractor.of_block(block, point.fs, point.speed, made.orders)


def lines_of(features, fault):
    """The fault's score, and its depth on the scale of a race's."""
    signs, index = signs_of(features[None]), FAULTS.index(fault)
    scale = 1 if fault in ("outer", "inner") else OTHERS_DEPTH
    return signs.scores[0, index], signs.depths[0, index] / scale


def recordings(number):
    """One machine's features, with its fault at its drawn size and then ever fainter."""
    seed, kind = FIRST_SEED + number, KINDS[number % len(KINDS)]
    sound = bj.random_machine(seed)
    background = sound.signal
    if kind == SOUND:
        yield kind, features_of(background, sound)
        return
    defect = bj.random_machine(seed, (kind,)).signal - background
    if kind in ("outer", "inner") and number // len(KINDS) % WITH_CAGE_EVERY == 0:
        defect += 0.5 * (bj.random_machine(seed, ("cage",)).signal - background)
    gain = 1.0
    for _ in range(1 + TURNS_DOWN):
        features = features_of(background + gain * defect, sound)
        yield kind, features
        _, depth = lines_of(features, kind)
        if depth < SOUND_DEPTH:
            return
        gain *= np.clip((0.85 * SOUND_DEPTH / depth) ** 0.7, 0.4, 0.85)


def labelled(kind, features):
    """The place that these features stand for, if any, and their weight."""
    if kind == SOUND:
        return SOUND, 1
    score, depth = lines_of(features, kind)
    if score < SOUND_SCORE:
        return SOUND, 1
    if depth < SOUND_DEPTH and score < SURE_SCORE:
        return SOUND, LOOKALIKE_WEIGHT
    return (kind if depth >= FAULTY_DEPTH and score >= FAULTY_SCORE else None), 1


def write(made):
    rows = [(features, *labelled(kind, features)) for kind, features in made]
    features, places, weights = map(np.array, zip(*(row for row in rows if row[1]), strict=True))
    path = Path(transfer.__file__).with_name(transfer.SIMULATED_FILE)
    np.savez_compressed(path, places=places, weights=weights, **transfer.packed(features))
    print(dict(zip(*np.unique(places, return_counts=True), strict=True)), path.stat().st_size)


if __name__ == "__main__":
    write([one for number in range(MACHINES) for one in recordings(number)])
