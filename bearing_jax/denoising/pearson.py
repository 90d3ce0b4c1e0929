"""The paper's selection of modes by their correlation with the signal (equations 12 to 16)."""

from typing import Any


def correlations(modes: Any, signal: Any) -> Any:
    """Pearson's r of each row with `signal`; zero for a constant. All must have no mean.

    Waveforms and DCT coefficients give the same answer, since the transform is orthogonal.
    """
    norms = (modes**2).sum(axis=-1) ** 0.5 * (signal**2).sum() ** 0.5
    return (modes * signal[None]).sum(axis=-1) / norms.clip(min=1e-30)


def select(correlation: Any, lowest: float) -> Any:
    """Keep the modes that reach `lowest`, or the best one when none does."""
    xp = correlation.__array_namespace__()
    return (correlation >= lowest) | (xp.arange(len(correlation)) == correlation.argmax())
