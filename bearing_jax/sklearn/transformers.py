"""The denoiser and the networks' features, as steps of a scikit-learn pipeline."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from bearing_jax.denoising import settings as denoising
from bearing_jax.denoising.denoise import denoise
from bearing_jax.learning.choices import choose
from bearing_jax.learning.metrics import mean_by_group
from bearing_jax.learning.models.mlp import MLP
from bearing_jax.sklearn.rows import checked, examples_of, padded, row_graphs


class SignalDenoiser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Denoises each row by itself. It learns nothing, so it cannot leak between rows.

    Args:
        preset: "default", "paper" or a `bearing_jax.Denoiser`.

    Example:
        >>> import bearing_jax as bj
        >>> from bearing_jax.sklearn import SignalDenoiser
        >>> X = bj.simulate("outer").signal[:4096].reshape(2, -1)
        >>> SignalDenoiser().fit_transform(X).shape
        (2, 2048)
    """

    def __init__(self, preset: Any = "default") -> None:
        self.preset = preset

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Check the settings, and note the rows' length."""
        self.denoiser_ = denoising.denoiser(self.preset)
        checked(self, X, reset=True)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the denoised rows, in the shape of `X`."""
        check_is_fitted(self)
        signals = checked(self, X, reset=False)
        rows = padded(signals.reshape(-1, signals.shape[-1]))
        cleaned = np.array(denoise(rows, preset=self.denoiser_).signal, signals.dtype)
        return cleaned[:, : signals.shape[-1]].reshape(signals.shape)


class FeatureExtractor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Gives each row the features that the networks read, pooled into one vector.

    Args:
        features: "spectrum+envelope", "spectrum", or "orders", which needs the rate, the speed and
            the bearing.
        fs: The sample rate in Hz.
        rpm: The shaft's speed. `transform` also takes one for each row.
        bearing: The bearing's designation, such as "6205".
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed, in place of `bearing`.
        denoiser, window, turns: As in `bearing_jax.train`.

    Example:
        >>> import bearing_jax as bj
        >>> from bearing_jax.sklearn import FeatureExtractor
        >>> X = bj.simulate("outer").signal[:4096].reshape(4, -1)
        >>> FeatureExtractor("spectrum", fs=12000, denoiser="none").fit_transform(X).shape
        (4, 409)
    """

    def __init__(
        self,
        features: str = "spectrum+envelope",
        *,
        fs: float | None = None,
        rpm: float | None = None,
        bearing: str | None = None,
        orders: Sequence[float] | None = None,
        denoiser: Any = None,
        window: int | None = None,
        turns: int | None = None,
    ) -> None:
        self.features = features
        self.fs = fs
        self.rpm = rpm
        self.bearing = bearing
        self.orders = orders
        self.denoiser = denoiser
        self.window = window
        self.turns = turns

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit the windows to the rows' length. Nothing is learnt from their values."""
        examples = examples_of(self, checked(self, X, reset=True)[:1])
        own = {name: getattr(self, name) for name in ("features", "denoiser", "window", "turns")}
        given = {name: value for name, value in own.items() if value is not None}
        self.pipeline_ = pipeline = choose(examples, MLP, "default", given).recipe.pipeline
        one_graph = np.zeros((1, pipeline.graph_size, pipeline.feature_size))
        self._n_features_out = pipeline.extractor.pooled(one_graph).shape[1]
        return self

    def transform(self, X: ArrayLike, rpm: ArrayLike | None = None) -> np.ndarray:
        """Return the features, as (rows, features)."""
        check_is_fitted(self)
        examples = examples_of(self, checked(self, X, reset=False), rpm=rpm)
        graphs, rows = row_graphs(self.pipeline_, examples)
        return mean_by_group(self.pipeline_.pooled(graphs), rows)
