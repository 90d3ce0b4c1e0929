"""Any of the package's networks as a scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bearing_jax.core.errors import InputError
from bearing_jax.learning.choices import choose
from bearing_jax.learning.metrics import mean_by_group
from bearing_jax.learning.models import registry
from bearing_jax.learning.predict import predict
from bearing_jax.learning.recipes import SETTINGS
from bearing_jax.learning.train import train_chosen
from bearing_jax.sklearn.rows import FLOATS, checked, examples_of, padded, row_graphs


class BearingClassifier(ClassifierMixin, BaseEstimator):
    """Classes signals with one of the package's networks. `fit` trains on every row.

    `X` is (rows, samples), or (rows, sensors, samples) for one graph over several sensors.

    Args:
        model: A built-in model's name, a Flax module's class, or "file.py:Class".
        fs: The sample rate in Hz.
        rpm: The shaft's speed. The methods also take one for each row.
        bearing: The bearing's designation, such as "6205".
        orders: BPFO, BPFI, BSF and FTF as multiples of the shaft speed, in place of `bearing`.
        preset, features, denoiser, window, hop, nodes, neighbours, turns, width, depth,
            dense_width, dropout, pool, optimizer, learning_rate, epochs, batch_size, augment:
            As in `bearing_jax.train`. None takes the preset's value.
        settings: Any other settings of `train`, such as `{"heads": 8}`.
        random_state: Draws the first weights and the batches.

    Attributes:
        classes_: The labels, in the sequence of `predict_proba`'s columns.
        model_: The trained `Classifier`, for `save_model`, `predict` and `explain`.

    Example:
        >>> import numpy as np
        >>> import bearing_jax as bj
        >>> from bearing_jax.sklearn import BearingClassifier
        >>> rig = bj.simulate_rig(["healthy", "outer"], bearings=4, seconds=1, snr_db=6)
        >>> X, y = np.stack([one.samples for one in rig]), [one.label for one in rig]
        >>> quick = BearingClassifier(fs=12000, denoiser="none", width=16, epochs=10)
        >>> quick.fit(X[::2], y[::2]).predict(X[1::2]).tolist()
        ['healthy', 'healthy', 'outer', 'outer']
    """

    def __init__(
        self,
        model: Any = "gat",
        *,
        fs: float | None = None,
        rpm: float | None = None,
        bearing: str | None = None,
        orders: Sequence[float] | None = None,
        preset: str = "default",
        features: str | None = None,
        denoiser: Any = None,
        window: int | None = None,
        hop: int | None = None,
        nodes: int | None = None,
        neighbours: int | None = None,
        turns: int | None = None,
        width: int | None = None,
        depth: int | None = None,
        dense_width: int | None = None,
        dropout: float | None = None,
        pool: bool | None = None,
        optimizer: str | None = None,
        learning_rate: float | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        augment: bool | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.fs = fs
        self.rpm = rpm
        self.bearing = bearing
        self.orders = orders
        self.preset = preset
        self.features = features
        self.denoiser = denoiser
        self.window = window
        self.hop = hop
        self.nodes = nodes
        self.neighbours = neighbours
        self.turns = turns
        self.width = width
        self.depth = depth
        self.dense_width = dense_width
        self.dropout = dropout
        self.pool = pool
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.augment = augment
        self.settings = settings
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.classifier_tags.poor_score = True  # on the checks' tables, which are no signals
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, rpm: ArrayLike | None = None) -> Self:
        """Train on the rows of `X` and their labels `y`. `rpm` may give each row's speed."""
        signals, labels = validate_data(self, X, y, dtype=FLOATS, allow_nd=True)
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) < 2:
            raise InputError("training needs two classes or more, and `y` has one class")
        own = {name: getattr(self, name, None) for name in SETTINGS}
        given = {name: value for name, value in own.items() if value is not None}
        settings = {"held_out": 0} | given | dict(self.settings or {})
        examples = examples_of(self, signals, labels, rpm)
        choice = choose(examples, registry.find(self.model), self.preset, settings)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.model_ = train_chosen(examples, choice, seed=seed).model
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike, rpm: ArrayLike | None = None) -> np.ndarray:
        """Return each row's probabilities, as (rows, classes)."""
        check_is_fitted(self)
        examples = examples_of(self, checked(self, X, reset=False), rpm=rpm)
        graphs, rows = row_graphs(self.model_.pipeline, examples)
        by_node, _ = self.model_.apply(graphs)
        return mean_by_group(by_node.mean(axis=1), rows)

    def predict(self, X: ArrayLike, rpm: ArrayLike | None = None) -> np.ndarray:
        """Return each row's likeliest class."""
        likeliest = self.predict_proba(X, rpm).argmax(axis=1)
        return self.classes_[likeliest]

    def unfamiliar(self, X: ArrayLike, rpm: ArrayLike | None = None) -> np.ndarray:
        """Say for each row whether its label should not be trusted, as `bj.predict` does."""
        check_is_fitted(self)
        rows = padded(checked(self, X, reset=False))
        return predict(
            self.model_, rows, fs=self.fs, rpm=self.rpm if rpm is None else rpm
        ).unfamiliar
