"""Finding the channels among a file's named arrays."""

import numpy as np

from bearing_jax.errors import FileError
from bearing_jax.recording import MIN_SAMPLES, Channel

MAX_CHANNELS = 1024


def channels_in(arrays: dict[str, np.ndarray], fs: float | None) -> tuple[Channel, ...]:
    """Vectors, and a matrix's columns or rows, whichever are longer. Time axes are left out."""
    vectors = {}
    for name, stored in arrays.items():
        array = stored.squeeze()
        if array.dtype.kind not in "fiu" or array.ndim not in (1, 2):
            continue
        if array.ndim == 1:
            vectors[name] = array
        elif min(array.shape) <= MAX_CHANNELS:
            rows = array.T if len(array) >= array.shape[1] else array
            vectors |= {f"{name}[{i}]": row for i, row in enumerate(rows)}
    # A short vector beside long ones is a list of settings.
    shortest = max(MIN_SAMPLES, max(map(len, vectors.values()), default=0) // 100)
    vectors = {name: vector for name, vector in vectors.items() if len(vector) >= shortest}
    signals = {name: vector for name, vector in vectors.items() if not _is_time(vector)}
    if not signals:
        found = ", ".join(f"{name} {array.dtype} {array.shape}" for name, array in arrays.items())
        problem = (
            "only a time axis" if vectors else f"no real signal of {MIN_SAMPLES} samples or more"
        )
        raise FileError(f"it holds {problem} (found: {found[:300] or 'nothing'})")
    return tuple(
        Channel(name, np.ascontiguousarray(vector, vector.dtype.newbyteorder("=")), fs)
        for name, vector in signals.items()
    )


def _is_time(vector: np.ndarray) -> bool:
    """A clock never runs backwards; vibration does at once."""
    start = vector[:64]
    if np.any(start[1:] < start[:-1]):
        return False
    rises = np.count_nonzero(vector[1:] > vector[:-1])
    return bool(rises > 2 and np.all(vector[1:] >= vector[:-1]))
