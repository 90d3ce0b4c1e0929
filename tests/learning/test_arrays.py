import numpy as np
import pytest

import bearing_jax as bj

QUICK = {"fs": 12_000, "denoiser": "none", "width": 16, "epochs": 10}


def rows_of(rig, length=2048):
    """Each recording's first rows, with its class as a number and its bearing."""
    numbers = {"healthy": 0, "outer": 7, "inner": 10}
    X = np.concatenate([one.samples[: 8 * length].reshape(8, -1) for one in rig])
    y = np.repeat([numbers[one.label] for one in rig], 8)
    return X, y, np.repeat([one.bearing_id for one in rig], 8)


@pytest.fixture(scope="module")
def on_rows(rig):
    X, y, groups = rows_of(rig)
    return bj.train(X, labels=y, groups=groups, augment=False, **QUICK)


def test_groups_stay_whole_and_each_row_counts_once(rig, on_rows):
    model, test, _ = on_rows
    _, _, groups = rows_of(rig)
    assert (test.split, test.labels, test.confusion.sum()) == ("bearing", (0, 7, 10), 24)
    assert test.accuracy > 0.9
    tested = {groups[int(answer.source.split()[1])].lower() for answer in test.predictions}
    assert tested.isdisjoint(seen.bearing_id for seen in model.seen)


def test_numbers_as_labels_survive_the_file_and_a_batch_equals_its_rows(rig, on_rows, tmp_path):
    X, y, _ = rows_of(rig)
    bj.save_model(on_rows.model, tmp_path / "model.npz")
    model = bj.load_model(tmp_path / "model.npz")
    batch = bj.predict(model, X, fs=12_000)
    assert batch.label.dtype.kind == "i" and np.mean(batch.label == y) > 0.9
    assert batch.probabilities.shape == (96, 3) and batch.unfamiliar.mean() < 0.15
    alone = bj.predict(model, X[40], fs=12_000)
    assert batch[40].probabilities == pytest.approx(alone.probabilities, abs=1e-5)
    as_text = bj.evaluate(model, list(X), labels=y.astype(str), fs=12_000)
    assert np.array_equal(as_text.confusion, on_rows.test.confusion)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": None}, "`labels=`"),
        ({"labels": [0, 1]}, "each of the 4 rows"),
        ({"labels": np.eye(4)}, "argmax"),
        ({"labels": [0, 1, np.nan, 1]}, "row 2: the label"),
        ({"groups": [1]}, "`groups` must hold"),
        ({"rpm": [1800, 1800, -1, 1800]}, "row 2: rpm"),
        ({"data": np.ones(100)}, r"\(rows, samples\)"),
        ({"data": np.ones((4, 100, 3))}, "last axis"),
        ({"data": "cwru"}, "go with an array"),
    ],
)
def test_a_bad_array_is_named(rng, change, message):
    given = {"data": rng.standard_normal((4, 100)), "labels": [0, 1, 0, 1]} | change
    with pytest.raises(bj.InputError, match=message):
        bj.train(**given)


def test_overlapping_rows_with_arbitrary_labels_score_by_chance(rng):
    recording = bj.simulate("healthy", seconds=6).signal
    X = np.lib.stride_tricks.sliding_window_view(recording, 1024)[::128]
    X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
    y = np.arange(len(X)) // 20 % 2
    shuffled = rng.permutation(len(X))
    model, test, _ = bj.train(X[shuffled], labels=y[shuffled], **QUICK)
    assert test.split == "time" and test.accuracy < 0.7
    assert test.confusion.sum() == len(test.predictions)
    # Rows that are cut between the training rows are no new data either.
    with pytest.raises(bj.InputError, match="none is held out"):
        bj.evaluate(model, recording[50:4146].reshape(4, -1), labels=[0, 0, 0, 0], fs=12_000)


def test_an_export_with_six_decimals_is_recognised(rig, trained):
    X = np.round([0.05 * one.samples for one in rig], 6)
    exported = bj.evaluate(trained.model, X, labels=[one.label for one in rig], fs=12_000)
    assert np.array_equal(exported.confusion, trained.test.confusion)


def test_several_sensors_make_one_graph(rig, tmp_path):
    """Each fault shows at one sensor only, so neither alone could tell the classes apart."""
    sound = [bj.simulate("healthy", seconds=2, snr_db=6, seed=50 + n).signal for n in range(12)]
    for one, other in zip(rig, sound, strict=True):
        near, far = (one.samples, other) if one.label == "outer" else (other, one.samples)
        (tmp_path / one.label).mkdir(exist_ok=True)
        np.savez(tmp_path / one.label / f"{one.source}.npz", fs=12_000, near=near, far=far)
    model, test, _ = bj.train(tmp_path, sensors=["near", "far"], **QUICK)
    assert test.accuracy > 0.9
    bj.save_model(model, tmp_path.parent / "sensors.npz")
    model = bj.load_model(tmp_path.parent / "sensors.npz")
    assert np.array_equal(bj.evaluate(model, tmp_path).confusion, test.confusion)
    assert bj.predict(model, tmp_path / "inner/inner_1.npz").label == "inner"
    pair = np.stack([rig[4].samples, sound[0]])
    assert bj.predict(model, pair, fs=12_000).label == "outer"
    assert bj.predict(model, pair[None], fs=12_000).label.tolist() == ["outer"]
    seen = bj.explain(model, pair, fs=12_000)
    assert seen.nodes[10] == "far: 0 ms" and seen.attention[:, :, :, 0, 10].min() > 0
    with pytest.raises(bj.InputError, match="the sensors near, far"):
        bj.predict(model, sound[0], fs=12_000)
