"""scikit-learn estimators and transformers. Each row of `X` is one signal."""

from bearing_jax.core.errors import import_extra

import_extra("sklearn", "sklearn")

from bearing_jax.sklearn.classifier import BearingClassifier  # noqa: E402
from bearing_jax.sklearn.transformers import FeatureExtractor, SignalDenoiser  # noqa: E402

__all__ = ["BearingClassifier", "FeatureExtractor", "SignalDenoiser"]
