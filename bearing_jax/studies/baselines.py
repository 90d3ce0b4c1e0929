"""Baselines without a network: nearest neighbour, a forest and a logistic regression."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bearing_jax.core.errors import import_extra
from bearing_jax.learning.pipeline import Pipeline
from bearing_jax.machine.bearings import Orders
from bearing_jax.signal.envelopes import envelope_spectrum
from bearing_jax.signal.fault_lines import line_height

MODELS = ("nearest-neighbour", "forest", "logistic")
HARMONICS = 5
BAND_HZ = (500, 6000)
TREES = 200
ITERATIONS = 2000


def has_own_features(model: str, settings: Collection[str]) -> bool:
    """Say whether it reads its classic features, and not the ones that a network would."""
    return model in MODELS and model != "logistic" and "features" not in settings


def features(
    model: str,
    blocks: Sequence[np.ndarray],
    pipeline: Pipeline,
    speeds_rpm: Sequence[float | None],
    orders: Sequence[Orders],
) -> np.ndarray:
    """Return the baseline's own features, with one row a block."""
    if model == "nearest-neighbour":
        graphs = replace(pipeline, features="spectrum", denoiser=None).graphs(blocks)
        return pipeline.pooled(graphs)
    rows = zip(blocks, speeds_rpm, orders, strict=True)
    return np.array([_classic(block, pipeline.fs, rpm, bearing) for block, rpm, bearing in rows])


def _classic(block: np.ndarray, fs: float | None, rpm: float | None, orders: Orders) -> list[float]:
    """Those of Vieira et al. (2025). Without a rate and a speed, the lines' heights are zero."""
    rms = np.sqrt(np.mean(block**2))
    standard = (block - block.mean()) / block.std()
    kurtosis, skewness = np.mean(standard**4), np.mean(standard**3)
    crest_factor = np.abs(block).max() / rms
    statistics = [rms, np.ptp(block), kurtosis, skewness, crest_factor]
    defect_orders = [orders.bpfo, orders.bpfi, 2 * orders.bsf]
    lines = np.outer(defect_orders, np.arange(1, HARMONICS + 1)).ravel()
    if not fs or not rpm:
        return statistics + [0.0] * len(lines)
    hz, spectrum = envelope_spectrum(block, fs=fs, band_hz=BAND_HZ)
    return statistics + [line_height(hz, spectrum, order * rpm / 60) for order in lines]


def estimator(model: str, seed: int) -> Any:
    """Return the baseline as an unfitted scikit-learn classifier."""
    if model == "forest":
        ensemble = import_extra("sklearn.ensemble", "experiments")
        return ensemble.RandomForestClassifier(TREES, random_state=seed)
    if model == "logistic":
        scaler = import_extra("sklearn.preprocessing", "experiments").StandardScaler()
        linear = import_extra("sklearn.linear_model", "experiments")
        regression = linear.LogisticRegression(class_weight="balanced", max_iter=ITERATIONS)
        return import_extra("sklearn.pipeline", "experiments").make_pipeline(scaler, regression)
    return import_extra("sklearn.neighbors", "experiments").KNeighborsClassifier(1)
