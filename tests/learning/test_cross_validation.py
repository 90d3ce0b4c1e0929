from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import bearing_jax as bj
from bearing_jax.learning.evaluation import Origins, evaluation_of
from bearing_jax.learning.folds import by_bearing
from bearing_jax.learning.trust import fit_temperature

QUICK = {"denoiser": "none", "width": 16, "epochs": 10}


def test_scores_agree_with_scikit_learn(rng):
    truth = rng.integers(3, size=300)
    probabilities = rng.dirichlet([1, 1, 1], 300).round(1) + 0.3 * np.eye(3)[truth]  # with ties
    origins = Origins(np.arange(300), ["a row"] * 300, np.ones(300, bool))
    found = evaluation_of(probabilities[:, None], truth, origins, (0, 1, 2), {0: "time"})
    expected = metrics.precision_recall_fscore_support(truth, probabilities.argmax(axis=1))
    areas = metrics.roc_auc_score(np.eye(3)[truth], probabilities, average=None)
    columns = [*expected[:3], areas, expected[3]]
    np.testing.assert_allclose(list(found.by_class.values()), np.transpose(columns))


def test_calibration_undoes_overconfidence(rng):
    honest = rng.normal(0, 2, (4000, 1, 3))
    truth = (honest[:, 0] + rng.gumbel(size=(4000, 3))).argmax(axis=1)
    assert fit_temperature(4 * honest, truth, held_out=True) == pytest.approx(4, rel=0.1)
    assert fit_temperature(honest / 2, truth, held_out=False) == 1


def test_one_sound_bearing_does_not_stop_the_others_being_split_by_bearing(rig):
    model, test, _ = bj.train([rig[0], *rig[4:]], **QUICK)
    assert test.splits == {"healthy": "time", "inner": "bearing", "outer": "bearing"}
    assert test.split == "time" and "Split by time: healthy." in test.meaning
    trained_on = {seen.bearing_id for seen in model.seen}
    tested = {one.bearing for one in rig if one.source in [a.source for a in test.predictions]}
    assert trained_on & tested == {rig[0].bearing}


def test_folds_keep_bearings_whole_and_cut_a_lone_recording_in_time(rig):
    examples = [rig[0], *rig[4:]]
    splits = [one.split for one in by_bearing(examples, 4, lambda _: 1024, seed=0)]
    for fold, split in enumerate(splits):
        tested = sorted(examples[span.example].label for span in split.test)
        assert tested == ["healthy", "inner", "outer"]
        assert {s.example for s in split.train} & {s.example for s in split.test} == {0}
        assert bj.Span(0, 6000 * fold, 6000 * (fold + 1)) in split.test
    with pytest.raises(bj.InputError, match="too few"):
        list(by_bearing(rig, 13, lambda _: 1024, seed=0))


def test_folds_and_seeds_give_their_spread(rig, tmp_path):
    found = bj.cross_validate(rig, folds=2, seeds=2, **QUICK)
    assert [fold[1:3] for fold in found.folds] == [(f"fold {n}", s) for n in "12" for s in (0, 1)]
    scores = np.reshape([fold.evaluation.accuracy for fold in found.folds], (2, 2))
    spreads = (scores.mean(axis=axis).std(ddof=1) for axis in (1, 0))
    assert found.summary["accuracy"] == pytest.approx((scores.mean(), *spreads))
    assert sorted(a.source for a in found.pooled.predictions) == sorted(e.source for e in rig)
    assert found.pooled.split == "bearing"
    bj.write_score_report(tmp_path / "folds.html", found)
    assert "sd over seeds" in (tmp_path / "folds.html").read_text()


def test_rigs_are_left_out_in_turn_or_paired(rig):
    named = [replace(one, rig="<b>" if n % 2 else "a") for n, one in enumerate(rig)]
    pairs = bj.cross_validate(named, folds="pairs", **QUICK)
    assert {source: list(row) for source, row in pairs.table.items()} == {
        "a": ["<b>"],
        "<b>": ["a"],
    }
    left_out = bj.cross_validate(named, folds="rigs", **QUICK)
    assert left_out.pooled.split == "rig"
    assert left_out.table["the other rigs"]["a"] == pairs.table["<b>"]["a"]
    with pytest.raises(bj.InputError, match="two rigs"):
        bj.cross_validate(rig, folds="rigs", **QUICK)


def test_training_on_everything_leaves_nothing_to_score(rig):
    model, test, validation = bj.train(rig, held_out=0, **QUICK)
    assert (test, validation, model.split, len(model.seen)) == (None, None, "none", 12)
    with pytest.raises(bj.InputError, match="none is held out"):
        bj.evaluate(model, rig)


def test_fine_tuning_goes_on_from_the_weights_and_never_tests_what_they_saw(rig, trained):
    start = trained.model
    model, test, _ = bj.train(rig, start=start, epochs=1, learning_rate=1e-5, seed=3)
    assert model.curves.accuracy[0] > 0.9 > start.curves.accuracy[0]
    unseen = {answer.source for answer in trained.test.predictions}
    assert test is None or {answer.source for answer in test.predictions} <= unseen
    assert len(model.seen) > len(start.seen)
    assert bj.train(rig[:8], start=start, epochs=1).model.labels == ("healthy", "outer")
    with pytest.raises(bj.InputError, match="keeps its `width`"):
        bj.train(rig, start=start, width=8)


def test_attention_follows_the_edges_and_is_plotted(rig, trained, tmp_path):
    seen = bj.explain(trained.model, np.stack([rig[0].samples, rig[4].samples]), fs=12_000)
    assert seen.rows.tolist() == [0, 0, 1, 1] and seen.embeddings.shape == (4, 64)
    np.testing.assert_allclose(seen.attention.sum(axis=-1), 1, atol=1e-5)
    assert np.all(np.count_nonzero(seen.attention, axis=-1) == 6)  # five neighbours and itself
    bj.plot_attention(seen, tmp_path / "attention.png", title="$x")
    assert (tmp_path / "attention.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(bj.InputError, match="only gat"):
        bj.plot_attention(seen._replace(attention=None), tmp_path / "none.png")
