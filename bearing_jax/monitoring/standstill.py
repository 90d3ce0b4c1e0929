"""Which snapshots were taken while the machine stood still, or a sensor was off it."""

from collections.abc import Sequence
from statistics import median

from bearing_jax.monitoring.indicators import BANDS_HZ, ConditionIndicators

QUIETER = 5.0  # how many times, in most bands, than the running machine
START_UP = 10.0  # in every band; a sudden fault is not believed to lift them all so far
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
            if one.shows_rotation and not has_turned and min(ratios) > START_UP:
                silent.update(running)
                running = {}
        has_turned = has_turned or one.shows_rotation
        running[index] = one
        if len(running) <= REFERENCE_SNAPSHOTS:
            reference = _usual_levels(list(running.values()))
    return silent


def _usual_levels(running: Sequence[ConditionIndicators]) -> dict[str, float]:
    """The lower quartile of each band, which an early fault does not lift."""
    levels = {
        band: [one.levels[band] for one in running if band in one.levels] for band in BANDS_HZ
    }
    return {band: sorted(found)[len(found) // 4] for band, found in levels.items() if found}
