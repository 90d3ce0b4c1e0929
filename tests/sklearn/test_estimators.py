import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import bearing_jax as bj
from bearing_jax.sklearn import BearingClassifier, FeatureExtractor, SignalDenoiser

TINY = {"denoiser": "none", "width": 4, "depth": 1, "dense_width": 4, "epochs": 1}


@parametrize_with_checks(
    [BearingClassifier("mlp", **TINY), FeatureExtractor(denoiser="none"), SignalDenoiser()]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def rows(rig):
    X = np.concatenate([one.samples[:16_384].reshape(8, -1) for one in rig])
    return X, np.repeat([one.label for one in rig], 8), np.arange(96) // 8 % 4


def test_cross_val_score_by_bearing(rows):
    X, y, groups = rows
    quick = BearingClassifier(model="gat", fs=12_000, denoiser="none", width=16, epochs=10)
    assert cross_val_score(quick, X, y, groups=groups, cv=GroupKFold(2)).min() > 0.85


def test_the_transformers_feed_any_estimator(rows):
    X, y, groups = rows
    steps = FeatureExtractor(fs=12_000, denoiser="none"), RandomForestClassifier(random_state=0)
    assert (
        cross_val_score(make_pipeline(*steps), X, y, groups=groups, cv=GroupKFold(2)).min() > 0.85
    )
    np.testing.assert_allclose(SignalDenoiser().fit_transform(X[:2]), bj.denoise(X[:2]).signal)
