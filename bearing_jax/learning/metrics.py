"""Scores for classifiers."""

import numpy as np

CONFIDENCE_BINS = 10


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Count answers, with the true class down and the predicted one across."""
    pairs = (truth * classes + predicted).ravel()
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def accuracy(confusion: np.ndarray) -> float:
    """Return the share of answers that are right."""
    return float(np.trace(confusion) / confusion.sum())


def precision(confusion: np.ndarray) -> np.ndarray:
    """Return each class's precision, or zero for one that was never predicted."""
    return np.diag(confusion) / np.maximum(confusion.sum(axis=0), 1)


def f1(confusion: np.ndarray) -> np.ndarray:
    """Return each class's F1, the harmonic mean of its precision and recall."""
    return 2 * np.diag(confusion) / np.maximum(confusion.sum(axis=0) + confusion.sum(axis=1), 1)


def macro_f1(confusion: np.ndarray) -> float:
    """Return the mean F1 of the classes that occur."""
    return float(f1(confusion)[confusion.sum(axis=1) > 0].mean())


def roc_curve(is_positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the false and the true positive rate at each threshold. Both sides must occur."""
    _, rank = np.unique(-scores, return_inverse=True)
    false, true = (np.cumsum(np.bincount(rank, side)) for side in (~is_positive, is_positive))
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def auroc(is_positive: np.ndarray, scores: np.ndarray) -> float | None:
    """Return the area under the ROC curve, or None unless both sides occur."""
    if is_positive.all() or not is_positive.any():
        return None
    false, true = roc_curve(is_positive, scores)
    return float(np.trapezoid(true, false))


def reliability(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Bin answers by confidence. Returns (bins, 3): the mean confidence, accuracy and count."""
    confidence = probabilities.max(axis=1)
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    is_right = probabilities.argmax(axis=1) == truth
    means = mean_by_group(np.column_stack([confidence, is_right]), bins)
    return np.column_stack([means, np.unique(bins, return_counts=True)[1]])


def calibration_error(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the expected calibration error (Naeini et al., 2015)."""
    confidence, right, counts = reliability(truth, probabilities).T
    return float(np.average(np.abs(confidence - right), weights=counts))


def mean_by_group(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Average the rows of each group that occurs, in the sequence of the groups' numbers."""
    _, rank, counts = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(counts), rows.shape[1]))
    np.add.at(sums, rank, rows)
    return sums / counts[:, None]
