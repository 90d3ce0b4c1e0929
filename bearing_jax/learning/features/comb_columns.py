"""The columns of order features. Stored models depend on every one, and on their sequence."""

from typing import NamedTuple

import numpy as np

from bearing_jax.learning.features.combs import FAULTS, Measured
from bearing_jax.machine.signatures import RACES
from bearing_jax.signal.envelope_spectra import KEEPS_TONES
from bearing_jax.signal.mains import is_mains

FOUND = 5  # the rows of `Measured.combs` that hold the strongest families
LEFT, WHOLE, AT_1X = FOUND, FOUND + len(FAULTS), -1  # where the other rows start
OF_BAND, OF_FAULT, OF_BLOCK = 14, 16, 9  # how many columns describe each
COLUMNS = OF_BAND + len(FAULTS) * OF_FAULT + OF_BLOCK
SLOWEST_ELEMENT = 1.5  # orders; of a bearing's parts, only the cage is slower
SHALLOWER = 0.6  # the depth of a ball's or a cage's lines, over a race's
ALONE_PROMINENCE, ALONE_LIKENESS = 2.5, 0.5
CLEAR_SCORE = 15.0  # in nats. What is measured of a fainter family is mostly noise.


# These only guide training and flags, so no stored model's labels depend on them.
LINES_SCORE = 20.0
CLEAR_DEPTHS = np.array([0.25, 0.25, 0.125, 0.125])  # sound bearings' lines are shallower
IMPULSIVE_KURTOSIS = 7.0


class Signs(NamedTuple):
    """What blocks show, in plain units. With several sensors, each is the highest among them.

    Attributes:
        scores: (blocks, faults) the evidence at each fault's rate, in nats.
        depths: (blocks, faults) the depth of that modulation.
        unexplained: (blocks,) the evidence of the strongest family at no fault's rate.
        kurtosis: (blocks,) that of the most impulsive band.
    """

    scores: np.ndarray
    depths: np.ndarray
    unexplained: np.ndarray
    kurtosis: np.ndarray

    @property
    def has_lines(self) -> np.ndarray:
        """(blocks, faults) whether there is a family at the fault's rate, however shallow."""
        return self.scores >= LINES_SCORE

    @property
    def is_clear(self) -> np.ndarray:
        """(blocks, faults) whether that family is also too deep for a sound bearing."""
        return self.has_lines & (self.depths >= CLEAR_DEPTHS)

    @property
    def is_impulsive(self) -> np.ndarray:
        """(blocks,) whether there are impacts, at any rate or none."""
        return self.kurtosis >= IMPULSIVE_KURTOSIS

    def shows(self, fault: str) -> np.ndarray:
        """Say for each block whether there is any sign of this fault."""
        lines = self.has_lines[:, FAULTS.index(fault)]
        return lines | self.is_impulsive if fault == "ball" else lines  # balls often keep no time


def signs_of(features: np.ndarray) -> Signs:
    """Read the signs back from (blocks, nodes, columns) features."""
    plain = np.expm1(features[..., OF_BAND:COLUMNS].max(axis=1))
    of_faults = plain[:, :-OF_BLOCK].reshape(len(plain), len(FAULTS), OF_FAULT)
    of_block = plain[:, -OF_BLOCK:]
    return Signs(
        scores=10 * of_faults[..., 0],
        depths=of_faults[..., 3] / 5,
        unexplained=10 * of_block[:, 0],
        kurtosis=2 * of_block[:, 4],
    )


def columns_of(measured: Measured) -> np.ndarray:
    """Return (bands, columns) for one block. None depends on the signal's unit or gain.

    A band's own columns come first. The rest are the same in every band.
    """
    rows, others = _assign(measured)
    columns = _band_columns(measured, rows)
    for fault, row in enumerate(rows):
        columns += _fault_columns(measured, fault, row)
    columns += _block_columns(measured, others)
    return np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.float32)


def columns_of_fault(fault: str) -> np.ndarray:
    """Return the indices of each band's lines at a fault's rate, and of that fault's family."""
    index = FAULTS.index(fault)
    of_band, of_family = 4 + 2 * index, OF_BAND + OF_FAULT * index
    return np.r_[of_band : of_band + 2, of_family : of_family + OF_FAULT]


def _misses(measured: Measured, fault: int) -> np.ndarray:
    """Each comb's distance from a fault's rate, where 1 is the tolerance."""
    ratios = measured.combs.order / measured.orders[fault]
    misses = np.abs(ratios - 1)
    if FAULTS[fault] == "ball":  # its strikes on the two races may differ
        misses = np.minimum(misses, np.abs(2 * ratios - 1))
    return misses / measured.tolerance


def _assign(measured: Measured) -> tuple[list[int], list[int]]:
    """The row of each fault's best comb, and those of the families that no fault explains."""
    combs = measured.combs
    is_other = combs.order[:FOUND] > SLOWEST_ELEMENT
    # A fault beside a whole order can pull the measured speed until it lies on that order. Unlike
    # a knock's harmonic, it then stands alone.
    like_a_knock = np.maximum(combs.likeness_to_knock, combs.subharmonics)
    stands_alone = (combs.prominence > ALONE_PROMINENCE) & (like_a_knock < ALONE_LIKENESS)
    rows = []
    for fault in range(len(FAULTS)):
        fits = _misses(measured, fault) <= 1.001
        candidates = [*np.flatnonzero(fits[:FOUND]), LEFT + fault]
        if FAULTS[fault] in RACES and (fits & stands_alone)[WHOLE + fault]:
            candidates.append(WHOLE + fault)
        rows.append(max(candidates, key=lambda row: combs.score[row]))
        is_other &= ~fits[:FOUND]
    return rows, np.flatnonzero(is_other).tolist()


def _band_columns(measured: Measured, rows: list[int]) -> list:
    columns = [
        _squash(measured.kurtosis / 2),
        _squash(measured.lasting_kurtosis / 2),
        measured.over_noise.clip(0, 1),
        KEEPS_TONES.astype(float),
    ]
    for row in (*rows, AT_1X):
        columns += [_squash(measured.by_band[row] / 10), _squash(5 * measured.combs.depths[row])]
    return columns


def _fault_columns(measured: Measured, fault: int, row: int) -> list:
    combs, speed = measured.combs, measured.speed
    order, score = combs.order[row], combs.score[row]
    from_whole_order = abs(order - max(round(order), 1)) / order
    in_hum = is_mains(np.array(order * speed.hz), measured.resolution * speed.hz / 2)
    shape = [
        _squash(5 * combs.depth[row]),
        _squash(3 * combs.unmasked_depth[row]),
        _squash(combs.kurtosis[row] / 2),
        min(2 * combs.sharpness[row], 2),
        np.log(np.clip(combs.prominence[row], 1 / 4, 8)),
        np.log(np.clip(combs.over_far_sidebands[row], 1 / 4, 8)),
        min(combs.likeness_to_knock[row], 2),
        min(combs.subharmonics[row], 2),
        _squash(combs.shaft_sidebands[row] / 4),
        min(_misses(measured, fault)[row], 1),
        np.exp(-100 * from_whole_order),
        float(in_hum),
    ]
    clarity = np.clip(score / CLEAR_SCORE, 0, 1)
    # The last column is high only for lines that are both clear and deep, as a defect's are.
    relative_depth = combs.depth[row] / (1 if FAULTS[fault] in RACES else SHALLOWER)
    return [
        _squash(score / 10),
        _squash(combs.sidebands[row, fault] / 4) * clarity,
        _squash(combs.score[WHOLE + fault] / 10),
        *(clarity * value for value in shape),
        2 * np.clip((score - 10) / 30, 0, 1) * np.clip((relative_depth - 0.1) / 0.25, 0, 1),
    ]


def _block_columns(measured: Measured, others: list[int]) -> list:
    combs = measured.combs
    score, depth = max(((combs.score[row], combs.depth[row]) for row in others), default=(0, 0))
    return [
        _squash(score / 10),
        _squash(5 * depth) * np.clip(score / CLEAR_SCORE, 0, 1),
        _squash(combs.score[AT_1X] / 10),
        _squash(5 * combs.depth[AT_1X]),
        _squash(measured.kurtosis[~KEEPS_TONES].max() / 2),
        _squash(measured.lasting_kurtosis[~KEEPS_TONES].max() / 2),
        float(measured.speed.confirmed),
        np.log(30 * measured.resolution) / 2,
        np.log(measured.speed.hz * measured.orders[0] / 100) / 2,
    ]


def _squash(values: np.ndarray | float) -> np.ndarray:
    """Compress large values. Callers first scale a typical value to about 1."""
    return np.log1p(np.maximum(values, 0))
