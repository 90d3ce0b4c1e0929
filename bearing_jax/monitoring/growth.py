"""How fast an indicator grows: an exponential, fitted to its recent levels."""

import math
from typing import NamedTuple

import numpy as np

DOUBLING_DB = 20 * math.log10(2)
FEWEST_POINTS = 3
SHORTEST_WINDOW, LONGEST_WINDOW = 6, 60  # in snapshots
ESTABLISHED = 3.0  # standard errors, by which the slope must exceed zero
LEAST_SCATTER_DB = 0.5
STEP_MISFIT = 0.5  # of the line's; levels that one step fits so well have jumped, and not grown
STILL_RISING = 2.0  # standard errors of the slope on either side of such a step


class Growth(NamedTuple):
    """A straight line through levels in dB.

    Attributes:
        level_db: Its value at the last snapshot.
        db_per_second: Its slope, which is positive.
    """

    level_db: float
    db_per_second: float

    @property
    def doubling_time(self) -> float:
        """The seconds in which the level doubles."""
        return DOUBLING_DB / self.db_per_second


def window_since(onset: int, count: int) -> slice:
    """Choose the later half of a rise. While it is young, start at the snapshot before it."""
    length = min(max((count - onset) // 2, SHORTEST_WINDOW), LONGEST_WINDOW)
    start = max(count - length, onset - 1)
    return slice(max(min(start, count - FEWEST_POINTS), 0), count)


def fit_growth(seconds: np.ndarray, levels_db: np.ndarray) -> Growth | None:
    """Fit a line by least squares. None unless it rises beyond doubt, and not by one step.

    Args:
        seconds: The snapshots' times, oldest first.
        levels_db: Their levels. Those that are NaN, or have no time, are left out.
    """
    known = np.isfinite(seconds + levels_db)
    count = int(known.sum())
    if count < FEWEST_POINTS:
        return None
    seconds, levels_db = seconds[known], levels_db[known]
    times = seconds - seconds.sum() / count
    mean_db = float(levels_db.sum()) / count
    spread = float((times * times).sum())
    if not spread:
        return None
    slope = float((times * levels_db).sum()) / spread
    residuals = levels_db - mean_db - slope * times
    scatter_db = max(math.sqrt((residuals * residuals).sum() / (count - 2)), LEAST_SCATTER_DB)
    if slope * math.sqrt(spread) < ESTABLISHED * scatter_db:
        return None
    if _is_one_step(times, levels_db - mean_db, float(residuals @ residuals)):
        return None
    return Growth(level_db=mean_db + slope * float(times[-1]), db_per_second=slope)


def _is_one_step(times: np.ndarray, centred_db: np.ndarray, line_misfit: float) -> bool:
    """Whether two constant levels fit far better than the line, with no rise within them."""
    count = len(centred_db)
    before = np.arange(1, count)
    explained = centred_db.cumsum()[:-1] ** 2 * count / (before * (count - before))
    misfit = float((centred_db * centred_db).sum() - explained.max())
    if misfit >= STEP_MISFIT * line_misfit:
        return False
    parts = np.split(times, [explained.argmax() + 1])
    within = np.concatenate([part - part.mean() for part in parts])
    moment, spread = float(within @ centred_db), float(within @ within)
    if moment <= 0 or not spread:
        return True
    rise_db = moment / math.sqrt(spread)  # the slope within them, over its standard error per dB
    scatter_db = math.sqrt(max(misfit - rise_db**2, 0) / max(count - 3, 1))
    return rise_db < STILL_RISING * max(scatter_db, LEAST_SCATTER_DB)
