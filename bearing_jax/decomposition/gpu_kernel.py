"""The sweeps as one Pallas Mosaic GPU kernel: a thread block a signal, gains in registers."""

import logging
import os
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_batching import custom_vmap

from bearing_jax.decomposition.sweeps import Controls, Layout, Solution, run_sweeps
from bearing_jax.runtime.devices import default_device

log = logging.getLogger(__name__)

MAX_GAINS = 32_768  # modes x frequencies; beyond it spilled registers cost more than fusing saves


def supports(power: jax.Array, starts: jax.Array, controls: Controls) -> bool:
    """Tell whether the kernel runs here: on a Hopper GPU, with float32 gains that fit."""
    operands = jax.tree.map(
        lambda leaf: jax.ShapeDtypeStruct(jnp.shape(leaf), jnp.result_type(leaf)),
        (power, power, starts, controls),
    )
    return (
        on_hopper()
        and os.environ.get("BEARING_JAX_KERNEL") != "xla"
        and power.dtype == jnp.float32
        and power.size * starts.size <= MAX_GAINS
        and _compiles(*operands)
    )


def on_hopper() -> bool:
    """Tell whether the device is a Hopper GPU, under a JAX that has the kernel's interface."""
    capability = getattr(default_device(), "compute_capability", None)
    return capability == "9.0" and jax.__version_info__ >= (0, 11)


@cache
def _compiles(*operands: Any) -> bool:
    """Try the kernel alone, since a failure inside the caller's own `jit` could not be caught."""
    try:
        jax.jit(run_fused).lower(*operands).compile()
    except Exception as error:  # Pallas, MLIR and the CUDA tools each raise their own
        reason = f"{type(error).__name__}: {error}".splitlines()[0]
        log.warning("The Hopper kernel did not compile, so VMD runs in XLA (%s).", reason)
        return False
    return True


def run_fused(freq: jax.Array, power: jax.Array, starts: jax.Array, controls: Controls) -> Solution:
    """Do what `run_sweeps` does, with every `vmap` around it turned into the kernel's grid."""
    rows = jax.tree.map(lambda leaf: jnp.asarray(leaf)[None], (freq, power, starts, controls))
    return jax.tree.map(lambda leaf: leaf[0], _launch(*rows))


@custom_vmap
def _launch(freq: jax.Array, power: jax.Array, starts: jax.Array, controls: Controls) -> Solution:
    from jax.experimental.pallas import mosaic_gpu

    rows, slots = starts.shape
    in_registers = Layout(
        pack=tuple,
        each=lambda function, *tuples: tuple(map(function, *tuples)),
        dot=lambda a, b: jnp.sum(a * b),
    )

    def kernel(freq: Any, power: Any, starts: Any, controls: Any, *outputs: Any) -> None:
        row = jax.lax.axis_index("signal")
        solution = run_sweeps(
            freq[row],
            power[row],
            tuple(starts[row, k] for k in range(slots)),
            jax.tree.map(lambda ref: ref[row], controls),
            in_registers,
        )
        gains, centers, iterations, converged = outputs
        for k in range(slots):
            gains[row, k] = solution.gains[k]
            centers[row, k] = solution.centers[k]
        iterations[row] = solution.iterations
        converged[row] = solution.converged.astype(jnp.int32)

    count = jax.ShapeDtypeStruct((rows,), jnp.int32)
    shapes = (
        jax.ShapeDtypeStruct((rows, slots, power.shape[1]), power.dtype),
        jax.ShapeDtypeStruct(starts.shape, power.dtype),
        count,
        count,
    )
    launch = mosaic_gpu.kernel(kernel, out_type=shapes, grid=(rows,), grid_names=("signal",))
    gains, centers, iterations, converged = launch(freq, power, starts, controls)
    return Solution(gains=gains, centers=centers, iterations=iterations, converged=converged > 0)


@_launch.def_vmap
def _launch_more_rows(size: int, batched: Any, *operands: Any) -> tuple[Solution, Solution]:
    def merge(leaf: jax.Array, is_batched: bool) -> jax.Array:
        leaf = leaf if is_batched else jnp.broadcast_to(leaf, (size, *leaf.shape))
        return leaf.reshape(-1, *leaf.shape[2:])

    merged = _launch(*jax.tree.map(merge, operands, tuple(batched)))
    split = jax.tree.map(lambda leaf: leaf.reshape(size, -1, *leaf.shape[1:]), merged)
    is_batched = Solution(gains=True, centers=True, iterations=True, converged=True)
    return split, is_batched
