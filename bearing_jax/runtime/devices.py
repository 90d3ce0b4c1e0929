"""How work is batched on the device at hand."""

import contextlib
import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_batching import custom_vmap, sequential_vmap

from bearing_jax.runtime.threads import in_threads


def local_devices() -> list[Any]:
    """List this process's devices, or the one that `jax.default_device` has chosen."""
    chosen = jax.default_device.value
    return jax.local_devices(backend=chosen) if isinstance(chosen, str | None) else [chosen]


def default_device() -> Any:
    """Return the device on which this thread's work runs."""
    return local_devices()[0]


def on_cpu() -> bool:
    """Whether this thread's work runs on a CPU."""
    return default_device().platform == "cpu"


def memory_bytes() -> float:
    """Return the memory of the device at hand, or infinity where it is not known."""
    if limit := (default_device().memory_stats() or {}).get("bytes_limit"):
        return limit
    limits = [math.inf]
    with contextlib.suppress(AttributeError, ValueError):  # Windows has no `sysconf`
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with contextlib.suppress(OSError, ValueError):  # a container's share, unless it says "max"
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def exact_dot(a: Any, b: Any) -> jax.Array:
    """Multiply matrices at full precision.

    Accelerators must be asked for that. A CPU always gives it, and takes a slower route when asked.
    """
    return jnp.dot(a, b, precision=None if on_cpu() else "highest")


def in_turn_on_cpu(function: Callable) -> Callable:
    """Make `vmap(function)` take its rows one at a time on a CPU.

    One row's arrays stay in cache, it stops when it is done, and `batched_cond` skips it alone.
    Accelerators keep the lockstep batch that they need.
    """
    # The inner jit lets the batching rule reuse the first trace.
    return sequential_vmap(jax.jit(function)) if on_cpu() else function


def vmap_rows(function: Callable, rows: Any) -> Any:
    """Map over rows, in turn on a CPU. Unlike `in_turn_on_cpu`, this traces only once."""
    return jax.lax.map(function, rows) if on_cpu() else jax.vmap(function)(rows)


@custom_vmap
def largest_in_batch(values: jax.Array) -> jax.Array:
    """Return the largest count or flag among the rows of every `vmap` around this call."""
    return jnp.max(values)


@largest_in_batch.def_vmap
def _largest_over_rows(_size: int, _batched: Any, values: jax.Array) -> tuple[jax.Array, bool]:
    return largest_in_batch(values), False


def batched_cond(needed: jax.Array, costly: Callable[[], Any], cheap: Callable[[], Any]) -> Any:
    """Return `costly()` where `needed`, else `cheap()`.

    `lax.cond` under `vmap` always runs both branches. This runs `costly` only if a row needs it.
    """

    def merged() -> Any:
        return jax.tree.map(lambda yes, no: jnp.where(needed, yes, no), costly(), cheap())

    return jax.lax.cond(largest_in_batch(needed), merged, cheap)


def over_devices(function: Callable, rows: Any, devices: tuple) -> Any:
    """Like `vmap_rows`, with an equal share of the rows on each device."""
    if len(devices) < 2:
        return vmap_rows(function, rows)
    count = len(jax.tree.leaves(rows)[0])
    rows_each = math.ceil(count / len(devices))
    index = np.resize(np.arange(count), rows_each * len(devices))
    by_row = jax.P("rows")
    sharded = jax.shard_map(
        partial(vmap_rows, function),
        mesh=jax.sharding.Mesh(devices, ("rows",)),
        in_specs=by_row,
        out_specs=by_row,
        check_vma=False,  # rows never exchange anything
    )
    results = sharded(jax.tree.map(lambda leaf: leaf[index], rows))
    return jax.tree.map(lambda leaf: leaf[:count], results)


def devices_for(rows: int) -> tuple:
    """Return the devices to share this many rows among, or none if one is to take them all."""
    devices = tuple(local_devices()[:rows])
    return devices if len(devices) > 1 else ()


def map_rows(
    function: Callable,
    rows: np.ndarray,
    *,
    rows_at_once: int,
    on_rows: Callable[[int], None] = lambda _count: None,
) -> Any:
    """Apply a batched function to `rows` in chunks and join the results as NumPy arrays.

    A CPU takes one row a thread. Each accelerator takes up to `rows_at_once`, padded to a power of
    two so that few batch sizes compile.
    """
    devices = len(devices_for(len(rows))) or 1
    share = math.ceil(len(rows) / devices)
    padded_share = 1 << (share - 1).bit_length()
    rows_each = 1 if on_cpu() else min(max(rows_at_once, 1), padded_share)
    size = devices * rows_each

    def run(start: int) -> Any:
        chunk = rows[start : start + size]
        padded = chunk if len(chunk) == size else np.resize(chunk, (size, *rows.shape[1:]))
        result = jax.tree.map(lambda leaf: np.asarray(leaf)[: len(chunk)], function(padded))
        on_rows(len(chunk))
        return result

    results = [run(0)]  # alone, so that one thread compiles
    if len(rows) > size:
        threaded = on_cpu() and devices == 1
        starts = range(size, len(rows), size)
        results += in_threads(run, starts) if threaded else map(run, starts)
    return joined(results)


def joined(results: list) -> Any:
    """Join batches of results into one batch."""
    if len(results) == 1:
        return results[0]
    return jax.tree.map(lambda *leaves: np.concatenate(leaves), *results)
