"""Which snapshots were taken while the machine stood still, or a sensor was off it."""

from collections.abc import Sequence
from math import hypot
from statistics import median

from bearing_jax.monitoring.indicators import BANDS_HZ, LINES, ConditionIndicators

QUIETER = 5.0  # how many times, in most bands, than the running machine
START_UP = 10.0  # in every band; a sudden fault is not believed to lift them all so far
LOUDEST_STANDSTILL_G = 0.02  # RMS
MOST_IDLE = 5  # without a unit, more snapshots than this before a defect were of a running machine
REFERENCE_SNAPSHOTS = 9


def find_silences(history: Sequence[ConditionIndicators | None]) -> set[int]:
    """Find where a channel is dead, or far quieter than at first with no sign of rotation.

    A history may also begin at a standstill. That is known only once the machine starts.

    Args:
        history: One channel's indicators, oldest first.

    Returns:
        Their indices.
    """
    silent = set()
    running: dict[int, ConditionIndicators] = {}
    reference: dict[str, float] = {}
    has_turned = False
    for index, one in enumerate(history):
        if one is None:
            silent.add(index)
            continue
        first = next(iter(running.values()), one)
        is_comparable = one.readings.calibrated == first.readings.calibrated
        ratios = [one.levels[band] / reference[band] for band in reference if band in one.levels]
        if ratios and is_comparable:
            if not one.shows_rotation and median(ratios) < 1 / QUIETER:
                silent.add(index)
                continue
            has_leapt = not has_turned and min(ratios) > START_UP
            if has_leapt and _is_start_up(one, reference, len(running)):
                silent.update(running)
                running = {}
        has_turned = has_turned or one.shows_rotation
        running[index] = one
        if len(running) <= REFERENCE_SNAPSHOTS:
            reference = _usual_levels(list(running.values()))
    return silent


def _is_start_up(one: ConditionIndicators, before: dict[str, float], count: int) -> bool:
    """A sudden defect lifts every band too, and must not cost the machine its sound snapshots."""
    if one.readings.calibrated:
        return one.shows_rotation and hypot(*before.values()) <= LOUDEST_STANDSTILL_G
    return one.shows_rotation and (one.verdict not in LINES or count <= MOST_IDLE)


def _usual_levels(running: Sequence[ConditionIndicators]) -> dict[str, float]:
    """The lower quartile of each band, which an early fault does not lift."""
    levels = {
        band: [one.levels[band] for one in running if band in one.levels] for band in BANDS_HZ
    }
    return {band: sorted(found)[len(found) // 4] for band, found in levels.items() if found}
