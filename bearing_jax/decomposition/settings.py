"""The settings of `vmd` and `mvmd`, checked and cast. Traced values cannot be checked."""

from dataclasses import dataclass, field
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.samples import as_array
from bearing_jax.core.validation import check_choice, check_count, check_positive
from bearing_jax.decomposition import initial_centers
from bearing_jax.decomposition.sweeps import Controls

MAX_MODES = 64
MAX_TAU = 4  # from here on the multiplier overshoots by more than it corrects
DEFAULT_ALPHA = 2000.0
DEFAULT_MODES = 6
DEFAULT_TOL = 1e-7
DEFAULT_MAX_ITER = 500


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Settings:
    """The checked settings. The first two are compiled in, and the others may be traced."""

    rule: str = field(metadata={"static": True})  # for the starting centres
    modes: int = field(metadata={"static": True})
    seed_or_centers: Any  # whichever the rule needs
    controls: Controls
    fs: Any


def checked_settings(
    dtype: np.dtype,
    *,
    modes: int,
    alpha: Any,
    tau: Any,
    init: Any,
    dc: bool,
    tol: Any,
    max_iter: Any,
    fs: Any,
    seed: Any,
) -> Settings:
    """Check the arguments of `vmd`, and cast their numbers to `dtype`."""
    check_count("modes", modes, 1, MAX_MODES)
    controls = Controls(
        modes=np.int32(modes),
        alpha=_alpha(alpha, modes, dtype),
        tol=_unless_zero("tol", tol, dtype),
        max_iter=_count("max_iter", max_iter, 1),
        tau=_unless_zero("tau", tau, dtype),
        first_free=np.int32(bool(dc)),
    )
    if isinstance(controls.tau, np.floating) and controls.tau >= MAX_TAU:
        raise InputError(f"tau must be below {MAX_TAU}, or the sweeps diverge; got {tau}")
    rate = _number("fs", 1 if fs is None else fs, dtype)
    rule, seed_or_centers = _start(init, modes, rate, seed, dtype)
    return Settings(
        rule=rule, modes=modes, seed_or_centers=seed_or_centers, controls=controls, fs=rate
    )


def _alpha(alpha: Any, modes: int, dtype: np.dtype) -> Any:
    is_sequence = isinstance(alpha, list | tuple)
    if not is_sequence and not np.ndim(alpha):
        return _number("alpha", alpha, dtype)
    if len(alpha) != modes:
        raise InputError(
            f"alpha must be one number, or one for each of the {modes} modes; got {len(alpha)}. "
            "Use jax.vmap to try several"
        )
    if not is_sequence and not isinstance(alpha, jax.core.Tracer):
        alpha = np.asarray(alpha)
    return tuple(_number("alpha", value, dtype) for value in alpha)


def _number(name: str, value: Any, dtype: np.dtype, *, or_zero: bool = False) -> Any:
    if np.ndim(value):
        raise InputError(f"{name} must be one number; use jax.vmap for several")
    if isinstance(value, jax.core.Tracer):
        return jnp.asarray(value).astype(dtype)
    check_positive(name, np.asarray(value).item(), or_zero=or_zero)
    return dtype.type(value)


def _count(name: str, value: Any, lowest: int) -> Any:
    if isinstance(value, jax.core.Tracer):
        return jnp.asarray(value).astype(np.int32)
    check_count(name, np.asarray(value).tolist(), lowest)
    return np.int32(value)


def _unless_zero(name: str, value: Any, dtype: np.dtype) -> Any:
    number = _number(name, value, dtype, or_zero=True)
    if isinstance(number, jax.core.Tracer):
        return number
    return None if number == 0 else number


def _start(init: Any, modes: int, rate: Any, seed: Any, dtype: np.dtype) -> tuple[str, Any]:
    """The rule's name and what it needs: a seed, or the centres themselves."""
    if isinstance(init, str):
        check_choice("init", init, initial_centers.RULES)
        return init, _count("seed", seed, 0)
    centers = as_array(init).astype(dtype) / rate
    if centers.shape != (modes,):
        raise InputError(f"init must hold {modes} centres, got shape {centers.shape}")
    if not isinstance(centers, jax.core.Tracer) and not np.all((centers >= 0) & (centers <= 0.5)):
        raise InputError(f"init must lie between 0 and half the sample rate, got {init!r}")
    return "given", centers
