"""What counts as a usable signal."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.recording import MIN_SAMPLES


def working_dtype(signal: Any) -> np.dtype:
    """Choose float64 if JAX has it enabled and the signal is no narrower float, else float32."""
    narrow = jnp.issubdtype(signal.dtype, jnp.floating) and signal.dtype.itemsize < 8
    return np.dtype(jax.dtypes.canonicalize_dtype(np.float32 if narrow else np.float64))


def as_array(values: Any) -> Any:
    """Return a JAX array if the values are or hold JAX arrays, and otherwise a NumPy array."""
    first = values
    while isinstance(first, list | tuple) and first:
        first = first[0]
    if isinstance(first, jax.Array):
        return values if first is values else jnp.asarray(values)
    return np.asarray(values)


def as_signal(values: Any) -> Any:
    """Return `values` as an array of finite real signals. A tracer's values cannot be checked."""
    if np.ma.is_masked(values):
        raise InputError("the signal has masked samples; fill or cut them first")
    try:
        signal = as_array(values)
    except ValueError as error:
        raise InputError(f"the signal is not an array of numbers: {error}") from error
    if not any(jnp.issubdtype(signal.dtype, kind) for kind in (jnp.floating, jnp.integer)):
        raise InputError(f"the signal must hold real numbers, got {signal.dtype}")
    _check_shape(signal.shape)
    if not isinstance(signal, jax.core.Tracer):
        with jax.ensure_compile_time_eval():  # under jit, even work on constants is staged
            _check_values(signal)
    return signal


def as_known_signal(values: Any, caller: str) -> np.ndarray:
    """Return `values` as NumPy signals, for a function that cannot be traced."""
    signal = as_signal(values)
    if isinstance(signal, jax.core.Tracer):
        raise InputError(f"{caller} cannot run under jit, vmap or grad: pass it a batch instead")
    return np.asarray(signal)


def as_one_live_signal(values: Any) -> np.ndarray:
    """Return `values` as a single signal that is not constant, as a classifier needs."""
    signal = np.asarray(as_signal(values))
    if signal.ndim > 1:
        raise InputError(f"give one signal, not an array of shape {signal.shape}")
    if signal.min() == signal.max():
        raise InputError("the signal is constant")
    return signal


def _check_shape(shape: tuple[int, ...]) -> None:
    if not shape or shape[-1] < MIN_SAMPLES:
        hint = "; transpose it" if len(shape) > 1 and shape[-2] >= MIN_SAMPLES else ""
        raise InputError(
            f"a signal needs at least {MIN_SAMPLES} samples on its last axis, "
            f"got shape {shape}{hint}"
        )
    if 0 in shape:
        raise InputError(f"the batch is empty: shape {shape}")


def _check_values(signal: Any) -> None:
    limits = np.finfo(working_dtype(signal))
    peak = max(abs(float(signal.max())), abs(float(signal.min())))
    if not np.isfinite(peak):
        on_host = np.asarray(signal)
        index = tuple(int(i) for i in np.argwhere(~np.isfinite(on_host))[0])
        where = index[0] if len(index) == 1 else index
        raise InputError(f"the signal holds {on_host[index]} at index {where}")
    smallest, largest = float(limits.tiny / limits.eps), float(limits.max * limits.eps)
    if peak and not smallest < peak < largest:
        raise InputError(f"the signal's peak, {peak:g}, is beyond {limits.dtype}; rescale it")
