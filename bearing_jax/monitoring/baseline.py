"""What a sensor shows when the machine is sound, and how far a snapshot lies over that."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bearing_jax.diagnosis.condition.readings import Readings
from bearing_jax.machine.limits import Limits
from bearing_jax.monitoring.indicators import (
    BANDS_HZ,
    COLUMNS,
    LIKE_SPEED,
    LINES,
    NAMES,
    VELOCITIES,
    ConditionIndicators,
    among,
)

FEWEST_MEMBERS, MOST_MEMBERS = 3, 20  # at one speed
# A limit lies three standard deviations over the baseline, within these margins in dB.
DEVIATIONS = 3.0
LEVEL_MARGIN_DB = (6.0, 9.0)
LINE_MARGIN_DB = (2.0, 6.0)
MAD_TO_DEVIATION = 1.48
CLIMBING = 0.7  # the rank correlation with time from which a baseline holds a rise
LOAD_DB = 4.1  # load may make every band this much louder: 1.6 times
LEAST_BAND_SHARE = 0.15  # of the baseline's whole acceleration; a fainter band is of no account
LEAST_VELOCITY_SHARE = 0.5  # without a unit, a velocity must grow by this share of the overall one

IS_BAND, IS_LINE, IS_VELOCITY = among(*BANDS_HZ), among(*LINES), among(*VELOCITIES)
IS_SHAPE = among("impulsiveness")
# The most that levels grow with speed, as powers of it. Unbalance's velocity follows the cube.
SPEED_EXPONENTS = np.where(IS_VELOCITY, 3.0, np.where(IS_SHAPE, 0.0, 2.0))
LEAST_MARGINS_DB, MOST_MARGINS_DB = np.where(IS_LINE[:, None], LINE_MARGIN_DB, LEVEL_MARGIN_DB).T
# The highest frequency that each indicator takes in.
TOPS_HZ = np.array(
    [BANDS_HZ.get(name, (0, 1e3 if name in VELOCITIES else 2e4))[1] for name in NAMES]
)


def in_db(ratio: float) -> float:
    """Express a ratio of amplitudes in decibels."""
    return 20 * math.log10(ratio)


LIKE_SPEED_DB = in_db(LIKE_SPEED)


class Observation(NamedTuple):
    """One channel's indicators in one snapshot, as rows with a column for each of `NAMES`.

    Attributes:
        indicators: What was measured.
        speed_db: The shaft's speed, in dB over 1 rpm.
        levels_db: The levels. NaN marks one that was not measured.
        masks_db: The same, with each band's mask in place of its level.
        named: Which fault the verdict names.
        clear: Which faults' lines are no accident.
    """

    indicators: ConditionIndicators
    speed_db: float
    levels_db: np.ndarray
    masks_db: np.ndarray
    named: np.ndarray
    clear: np.ndarray

    @classmethod
    def of(cls, indicators: ConditionIndicators, rpm: float) -> "Observation":
        """Lay out a channel's indicators."""
        tables = (indicators.levels, indicators.levels | indicators.masks)
        rows = 20 * np.log10([[table.get(name, np.nan) for name in NAMES] for table in tables])
        named = np.array([name in (indicators.verdict, indicators.second) for name in NAMES])
        # Sound bearings swell at the cage rate too, so only the verdict counts there.
        clear = np.array([name in indicators.clear and name != "cage" for name in NAMES])
        return cls(indicators, in_db(rpm), rows[0], rows[1], named, clear | named)


class Comparison(NamedTuple):
    """One observation against the baseline, with a column for each indicator.

    Attributes:
        baseline_db: The baseline, with an allowance for the difference in speed.
        limit_db: The level over which an indicator is raised, with an allowance for load.
        rise_db: How far it lies over the baseline. NaN if the two cannot be compared.
        residue_db: The same, were the machine as fast and as loud as in the baseline. It tells
            a repair from a quiet day.
        stirring: Whether it is near its limit. An alarm is dated from the start of such a run.
        raised: Whether it is over its limit. A line must also stand clear of the noise.
        load_db: The median rise of the bands.
        spread_db: The baseline's standard deviation.
        members: The number of snapshots that the baseline rests on.
        readings: Those of a typical one at a like speed, if there is any.
    """

    baseline_db: np.ndarray
    limit_db: np.ndarray
    rise_db: np.ndarray
    residue_db: np.ndarray
    stirring: np.ndarray
    raised: np.ndarray
    load_db: float
    spread_db: np.ndarray
    members: int
    readings: Readings | None


class _Reference(NamedTuple):
    """The baseline at one speed and sample rate. `highest_db` allows the most for the speed."""

    highest_db: np.ndarray
    lowest_db: np.ndarray
    spread_db: np.ndarray
    margin_db: np.ndarray
    ever_named: np.ndarray
    often_clear: np.ndarray
    whole_db: float
    members: int
    alike: int
    readings: Readings | None


class Baseline:
    """A channel's sound snapshots. Each new one is held against those nearest to it in speed.

    Args:
        members: The snapshots to begin with.
        is_fixed: Whether the user named them, so that no other may join.
    """

    def __init__(self, members: Iterable[Observation] = (), is_fixed: bool = False) -> None:
        self.members = list(members)
        self.is_fixed = is_fixed
        self._references: dict[tuple, _Reference | None] = {}

    def offer(self, seen: Observation) -> None:
        """Take in a snapshot that showed no rise, unless there are enough like it."""
        reference = self._reference(seen)
        if not self.is_fixed and (reference is None or reference.alike < MOST_MEMBERS):
            self.members.append(seen)
            self._references.clear()

    def compare(self, seen: Observation, limits: Limits) -> Comparison | None:
        """Hold a snapshot against the baseline. None if that has nothing to compare it with."""
        reference = self._reference(seen)
        if reference is None:
            return None
        rise_db = seen.levels_db - reference.highest_db
        bands = sorted(rise for rise in rise_db[IS_BAND].tolist() if not math.isnan(rise))
        load_db = bands[(len(bands) - 1) // 2] if bands else 0.0
        # A fault's line stands on the noise, and so follows it however far it rises.
        allowance_db = np.where(IS_LINE, max(load_db, 0), min(max(load_db, 0), LOAD_DB)) * ~IS_SHAPE
        # A new line has been tested against the noise already, so the least margin will do.
        new_lines = seen.clear & ~reference.often_clear
        margin_db = np.where(new_lines, LEAST_MARGINS_DB, reference.margin_db)
        limit_db = reference.highest_db + margin_db + allowance_db
        readings = seen.indicators.readings
        limit_db = np.maximum(limit_db, _least_levels(reference, readings, limits))
        lines_show = np.where(IS_LINE, seen.named | new_lines, True)
        lines_show[COLUMNS["one_x"]] = readings.table.is_line[0]
        # A fault named where the baseline had no lines is a rise, however much noise covers it.
        appeared = seen.named & ~reference.ever_named & ~reference.often_clear
        quieter_db = min(load_db + LOAD_DB, 0) * ~IS_SHAPE
        return Comparison(
            baseline_db=reference.highest_db,
            limit_db=limit_db,
            rise_db=rise_db,
            residue_db=seen.levels_db - reference.lowest_db - quieter_db,
            stirring=(seen.levels_db > limit_db - margin_db / 2) | new_lines | appeared,
            raised=((seen.levels_db > limit_db) & lines_show) | appeared,
            load_db=load_db,
            spread_db=reference.spread_db,
            members=max(reference.members, FEWEST_MEMBERS * self.is_fixed),
            readings=reference.readings,
        )

    def _reference(self, seen: Observation) -> _Reference | None:
        one = seen.indicators
        setting = round(seen.speed_db, 1), round(in_db(one.top_hz), 1), one.readings.calibrated
        if setting not in self._references:
            self._references[setting] = _reference_at(self.members, *setting)
        return self._references[setting]


def _reference_at(
    members: list[Observation], speed_db: float, top_db: float, calibrated: bool
) -> _Reference | None:
    def distance(one: Observation) -> float:
        return max(abs(one.speed_db - speed_db), abs(in_db(one.indicators.top_hz) - top_db))

    usable = [one for one in members if one.indicators.readings.calibrated == calibrated]
    if not usable:
        return None
    alike = [one for one in usable if distance(one) <= LIKE_SPEED_DB]  # oldest first
    chosen = (
        alike if len(alike) >= FEWEST_MEMBERS else sorted(usable, key=distance)[:FEWEST_MEMBERS]
    )

    levels_db = np.array([one.masks_db for one in chosen])
    faster_db = speed_db - np.array([[one.speed_db] for one in chosen])
    tops_hz = np.array([[one.indicators.top_hz] for one in chosen])
    # Lines move from band to band with the speed, and a higher sample rate hears more.
    unlike = IS_BAND & (np.abs(faster_db) > LIKE_SPEED_DB)
    unlike |= np.minimum(TOPS_HZ, 10 ** (top_db / 20)) > LIKE_SPEED * tops_hz
    levels_db[unlike] = np.nan

    # At a lower speed, the same acceleration is a higher velocity.
    highest = levels_db + np.maximum(SPEED_EXPONENTS * faster_db, -faster_db * IS_VELOCITY)
    highest_db, spread_db = _level_and_spread(highest)
    typical = sorted((one.indicators.readings for one in alike), key=lambda one: one.velocity)
    diagnosed = sum(one.indicators.verdict is not None for one in chosen)
    return _Reference(
        highest_db=highest_db,
        lowest_db=_median(levels_db + SPEED_EXPONENTS * np.minimum(faster_db, 0)),
        spread_db=spread_db,
        margin_db=np.clip(DEVIATIONS * spread_db, LEAST_MARGINS_DB, MOST_MARGINS_DB),
        ever_named=np.any([one.named for one in chosen], axis=0),
        often_clear=3 * np.sum([one.clear for one in chosen], axis=0) >= max(diagnosed, 1),
        whole_db=10 * math.log10(np.nansum(10 ** (highest_db[IS_BAND] / 10)) or 1e-300),
        members=len(chosen),
        alike=len(alike),
        readings=typical[len(typical) // 2] if typical else None,
    )


def _level_and_spread(rows_db: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each column's sound level and standard deviation, from rows that are oldest first.

    A level that climbs from the start would carry its own baseline up with it. There the first
    rows give the level, and the steps from one row to the next give the spread.
    """
    level_db = _median(rows_db)
    spread_db = MAD_TO_DEVIATION * _median(np.abs(rows_db - level_db))
    if len(rows_db) > FEWEST_MEMBERS and (is_climbing := _climbs(rows_db)).any():
        steps_db = np.diff(rows_db, axis=0)
        scatter_db = MAD_TO_DEVIATION * _median(np.abs(steps_db - _median(steps_db))) / 2**0.5
        level_db = np.where(is_climbing, _median(rows_db[:FEWEST_MEMBERS]), level_db)
        spread_db = np.where(is_climbing, scatter_db, spread_db)
    return level_db, np.nan_to_num(spread_db)


def _climbs(rows_db: np.ndarray) -> np.ndarray:
    """Mark the columns that rise steadily, by Kendall's rank correlation with time."""
    earlier, later = np.triu_indices(len(rows_db), 1)
    return np.sign(rows_db[later] - rows_db[earlier]).mean(axis=0) >= CLIMBING


def _median(rows: np.ndarray) -> np.ndarray:
    """Do as `np.nanmedian` down the columns, ten times faster at these sizes."""
    ordered = np.sort(rows, axis=0)
    counts = np.count_nonzero(ordered == ordered, axis=0)
    columns = np.arange(rows.shape[1])
    return (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2


def _least_levels(reference: _Reference, readings: Readings, limits: Limits) -> np.ndarray:
    """A faint band, or a small velocity, may double without meaning anything."""
    least_db = np.where(IS_BAND, reference.whole_db + in_db(LEAST_BAND_SHARE), -np.inf)
    velocities = 10 ** (reference.highest_db[IS_VELOCITY] / 20)  # the overall one comes first
    change = (
        limits.significant_mm_s if readings.calibrated else LEAST_VELOCITY_SHARE * velocities[0]
    )
    least_db[IS_VELOCITY] = 20 * np.log10(velocities + change)
    return least_db
