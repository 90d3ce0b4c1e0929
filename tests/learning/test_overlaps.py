import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.learning.folds import by_bearing
from bearing_jax.learning.overlaps import place
from bearing_jax.learning.splits import split_examples

NOISE = np.random.default_rng(0).standard_normal(60_000)


@given(starts=st.lists(st.integers(0, 10), min_size=2, max_size=8, unique=True))
def test_rows_are_laid_where_they_were_cut_whatever_their_gain(starts):
    rows = [(1 + start) * NOISE[600 * start :][:1024] - start for start in starts]
    places = dict(zip(starts, place(rows), strict=True))
    for start in places:
        if start + 1 in places:
            assert places[start + 1] == (places[start].track, places[start].start + 600)
        elif later := [other for other in places if other > start]:
            assert places[min(later)].track != places[start].track


def test_recordings_that_share_only_their_tones_are_apart():
    tones = np.sin(0.7 * np.arange(5000)) + np.sin(1.9 * np.arange(5000))
    rows = tones + 0.03 * NOISE[:50_000].reshape(10, -1)
    assert len({one.track for one in place(rows)}) == 10


def overlapping_rows(seed):
    rng = np.random.default_rng(seed)
    starts = rng.permutation(np.arange(0, 58_000, 256))
    return starts, [bj.Example(NOISE[start:][:1024], int(start // 3000 % 2)) for start in starts]


def samples_of(spans, starts):
    return {n for index, start, stop in spans for n in range(*starts[index] + [start, stop])}


@pytest.mark.parametrize("kind", ["auto", "time", "random"])
def test_a_split_puts_no_sample_of_overlapping_rows_on_two_sides(kind):
    starts, rows = overlapping_rows(0)
    _, *parts = split_examples(rows, kind, lengths=lambda _: (1024, 1024))
    samples = [samples_of(spans, starts) for spans in parts]
    assert all(samples) and len(set.union(*samples)) == sum(map(len, samples))


def test_folds_test_every_row_once_and_train_on_none_of_its_samples():
    starts, rows = overlapping_rows(1)
    splits = [one.split for one in by_bearing(rows, 4, lambda _: 1024, seed=0)]
    assert sorted(span.example for one in splits for span in one.test) == list(range(len(rows)))
    for split in splits:
        assert split.train
        assert samples_of(split.train, starts).isdisjoint(samples_of(split.test, starts))
