"""Small line charts, laid out as plain data that `templates/chart.html` turns into SVG.

A plant's report holds hundreds. Each takes under a millisecond and a few kilobytes, where a
picture from Matplotlib takes a hundred times as long.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

# The drawing's size and its plot area, in SVG's units, in which y points down.
WIDTH, HEIGHT = 800, 330
LEFT, RIGHT, TOP, BOTTOM = 70, 790, 60, 290
COLUMN_WIDTH = 2  # a long curve keeps its lowest and highest point in each column this wide
LETTER_WIDTH = 13
LABEL_ROWS = (TOP - 8, TOP - 34)
MOST_DOTS = 40
HEADROOM = 1.08

Range = tuple[float, float]


class Mark(NamedTuple):
    """A cursor, a limit or a tick.

    Attributes:
        at: Its value on its axis.
        label: What it is called.
        style: Its class in the style sheet.
    """

    at: float
    label: str
    style: str = "cursor"


class Placed(NamedTuple):
    """A mark in the drawing. `label_at` is its label's position on the other axis."""

    at: int
    label: str
    style: str
    label_at: int = 0


class Chart(NamedTuple):
    """All that the template needs, in the drawing's units."""

    title: str
    curves: list[str]
    dots: list[tuple[int, int]]
    x_ticks: list[Placed]
    y_ticks: list[Placed]
    cursors: list[Placed]
    limits: list[Placed]


def chart(
    title: str,
    curves: Sequence[tuple[ArrayLike, ArrayLike]],
    *,
    x_range: Range,
    x_ticks: Iterable[Mark] | None = None,
    cursors: Iterable[Mark] = (),
    limits: Sequence[Mark] = (),
    least_top: float = 0.0,
    with_dots: bool = False,
) -> Chart:
    """Lay out curves over an axis that starts at zero.

    Args:
        title: The caption, with the units.
        curves: Each curve's rising x and its y. Points that are NaN are left out.
        x_range: The ends of the x axis.
        x_ticks: Its ticks. The default is round numbers.
        cursors: Upright lines. The first have the first claim to room for a label.
        limits: Level lines.
        least_top: The y axis reaches at least this high, so that noise looks as small as it is.
        with_dots: Whether to mark each point of a short curve.
    """
    points = [_finite(x, y) for x, y in curves]
    highest = max((y.max(initial=0) for _, y in points), default=0)
    y_top = HEADROOM * max(highest, least_top) or 1.0

    def across(x: ArrayLike) -> np.ndarray:
        return np.rint(np.interp(x, x_range, (LEFT, RIGHT))).astype(int)  # type: ignore[arg-type]

    def down(y: ArrayLike) -> np.ndarray:
        return np.rint(np.interp(y, (0, y_top), (BOTTOM, TOP))).astype(int)  # type: ignore[arg-type]

    def on_x(marks: Iterable[Mark]) -> list[Placed]:
        inside = (mark for mark in marks if x_range[0] <= mark.at <= x_range[1])
        return [Placed(int(across(mark.at)), mark.label, mark.style) for mark in inside]

    def on_y(marks: Iterable[Mark]) -> list[Placed]:
        inside = (mark for mark in marks if mark.at <= y_top)
        return [Placed(int(down(mark.at)), mark.label, mark.style) for mark in inside]

    drawn = [(across(x), down(y)) for x, y in points if len(x)]
    dotted = [curve for curve in drawn if with_dots and len(curve[0]) <= MOST_DOTS]
    ticks = on_x(_round_numbers(x_range, 6) if x_ticks is None else x_ticks)
    return Chart(
        title=title,
        curves=[_path(x, y) for x, y in drawn],
        dots=[dot for x, y in dotted for dot in zip(x.tolist(), y.tolist(), strict=True)],
        x_ticks=[tick for tick in _labelled(ticks, rows=(HEIGHT - 10,)) if tick.label],
        y_ticks=on_y(_round_numbers((0, y_top), 4)),
        cursors=_labelled(on_x(cursors), LABEL_ROWS),
        limits=on_y(limits),
    )


def _finite(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    across, up = np.asarray(x, float), np.asarray(y, float)
    return across[np.isfinite(up)], up[np.isfinite(up)]


def _round_numbers(ends: Range, most: int) -> list[Mark]:
    values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*ends)
    return [Mark(value, f"{value:g}") for value in values]


def _path(x: np.ndarray, y: np.ndarray) -> str:
    """Write a curve in relative steps, thinned so that no peak is lost."""
    if len(x) > 2 * (RIGHT - LEFT) // COLUMN_WIDTH:
        _, starts = np.unique(x // COLUMN_WIDTH, return_index=True)
        ends = [np.maximum.reduceat(y, starts), np.minimum.reduceat(y, starts)]
        x, y = np.repeat(x[starts], 2), np.column_stack(ends).ravel()
    steps = np.diff(np.column_stack([x, y]), axis=0, prepend=0).ravel()
    return "m" + " ".join(map(str, steps.tolist())).replace(" -", "-")


def _labelled(marks: Iterable[Placed], rows: Sequence[int]) -> list[Placed]:
    """Put each label in the first row that has room for it, and drop one that finds none."""
    placed: list[Placed] = []
    for mark in marks:
        taken = {other.label_at for other in placed if other.label and _overlap(mark, other)}
        free = [row for row in rows if row not in taken]
        placed.append(mark._replace(label_at=free[0]) if free else mark._replace(label=""))
    return placed


def _overlap(one: Placed, other: Placed) -> bool:
    return abs(one.at - other.at) < LETTER_WIDTH * (len(one.label) + len(other.label) + 1) / 2
