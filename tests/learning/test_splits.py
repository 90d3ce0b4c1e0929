import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bearing_jax as bj
from bearing_jax.learning.sampling import cut_blocks
from bearing_jax.learning.splits import split_examples


def example(label, bearing=None, number=0, length=40_000, origin=None):
    """Every sample is unique, so a block shows where it came from."""
    return bj.Example(np.arange(length) + 1e5 * number, label, 1000, bearing, origin=origin)


def numbered(*pairs):
    return [example(label, bearing, number) for number, (label, bearing) in enumerate(pairs)]


def split(examples, kind="auto", seed=0):
    return split_examples(examples, kind, lengths=lambda _: (256, 2560), seed=seed)


@pytest.mark.parametrize(
    ("pairs", "kind"),
    [
        (["a1", "a2", "b3", "b4"], "bearing"),
        (["a1", "a2", "b1", "b2"], "bearing"),
        (["a1", "a2", "b3", "b3"], "recording"),
        (["ax", "aX", "b3", "b4"], "recording"),
        ([("a", None), "a2", "b3", "b4"], "recording"),
        (["a1", "a2", "b3"], "time"),
    ],
)
def test_auto_is_the_strictest_that_the_data_allows(pairs, kind):
    assert split(numbered(*pairs)).kind == kind


def test_a_split_that_the_data_cannot_give_is_refused():
    with pytest.raises(bj.InputError, match="another bearing of the class 'b'"):
        split(numbered("a1", "a2", "b3", "b3"), "bearing")
    with pytest.raises(bj.InputError, match="needs 1280 samples and it has 1000"):
        split([example("a", length=1000)], "time")


def test_two_channels_of_one_file_are_one_recording():
    examples = [example(label, None, i, origin=label) for i, label in enumerate("aabb")]
    assert split(examples).kind == "time"
    tested = [
        [span[1:] for span in split(examples, "random").test if span.example == i] for i in (0, 1)
    ]
    assert tested[0] == tested[1]


@given(
    pairs=st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("123456")), min_size=2, max_size=12
    ),
    kind=st.sampled_from(["auto", "time", "random"]),
    seed=st.integers(0, 100),
)
def test_no_sample_or_bearing_is_on_two_sides(pairs, kind, seed):
    examples, pipeline = numbered(*pairs), bj.Pipeline(window=256, hop=256, fs=1000)
    found = split(examples, kind, seed)
    parts = [cut_blocks(examples, spans, "abc", pipeline, 30) for spans in found[1:] if spans]
    samples = [np.unique(np.concatenate(part.samples)) for part in parts]
    assert len(np.unique(np.concatenate(samples))) == sum(map(len, samples))
    assert set(parts[0].targets) == set(parts[-1].targets) == {"abc".index(c) for c, _ in pairs}
    if found.kind == "bearing":
        bearings = [{examples[i].bearing_id for i in part.examples} for part in parts]
        assert len(set.union(*bearings)) == sum(map(len, bearings))
    if found.kind == "time":
        last = found.test[-1].example  # another class may have been split more strictly
        train, validation, test = ([s for s in spans if s.example == last] for spans in found[1:])
        assert validation[0].start - train[0].stop >= 256
        assert test[0].start - validation[0].stop >= 256
