"""The layout of the small SVG charts."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bearing_jax.reports.charts import BOTTOM, HEADROOM, LEFT, RIGHT, TOP, Mark, chart


def points_of(path):
    return np.array(re.findall(r"-?\d+", path), int).reshape(-1, 2).cumsum(axis=0)


@given(st.integers(2, 50_000), st.floats(0, 1))
def test_a_lone_peak_survives_thinning_and_stands_under_its_cursor(length, place):
    levels = np.zeros(length)
    index = round(place * (length - 1))
    levels[index] = 7
    curve = (np.arange(length), levels)
    drawn = chart("", [curve], x_range=(0, length - 1), cursors=[Mark(index, "1X")])
    points = points_of(drawn.curves[0])
    x, y = points[points[:, 1].argmin()]
    assert y == round(BOTTOM - (BOTTOM - TOP) / HEADROOM)
    assert abs(x - drawn.cursors[0].at) <= 1
    assert len(points) <= RIGHT - LEFT + 2


def test_crowded_labels_give_way_to_the_first_and_unknown_levels_are_left_out():
    cursors = [Mark(50 + step, f"{step}X") for step in range(3)] + [Mark(101, "beyond")]
    drawn = chart("", [([0, 50, 100], [1, np.nan, 1])], x_range=(0, 100), cursors=cursors)
    assert [mark.label for mark in drawn.cursors] == ["0X", "1X", ""]
    assert points_of(drawn.curves[0])[:, 0].tolist() == [LEFT, RIGHT]
