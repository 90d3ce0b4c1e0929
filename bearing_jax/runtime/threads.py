"""Work on all the cores that the process may use."""

import contextlib
import functools
import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    """Count the cores that the process may use, given its affinity and its container's quota."""
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min([cores, *_quotas(CGROUPS, OWN_CGROUPS)])


@functools.cache
def _quotas(root: Path, membership: Path) -> tuple[int, ...]:
    """Read each CPU quota that Linux puts on the process, rounded up to whole cores."""
    quotas = []
    for group in _cpu_groups(root, membership):
        with contextlib.suppress(OSError, ValueError):  # no quota is "max" or -1
            if (group / "cpu.max").exists():
                allowed, period = (group / "cpu.max").read_text().split()
            else:  # version 1 of control groups
                allowed = (group / "cpu.cfs_quota_us").read_text()
                period = (group / "cpu.cfs_period_us").read_text()
            if int(allowed) > 0:
                quotas.append(math.ceil(int(allowed) / int(period)))
    return tuple(quotas)


def _cpu_groups(root: Path, membership: Path) -> Iterator[Path]:
    """Yield the folders of the process's control groups, and of those that contain them."""
    with contextlib.suppress(OSError, ValueError):
        for line in membership.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = Path(name.lstrip("/"))
                yield from (root / controllers / group for group in (own, *own.parents))


def with_these_settings(function: Callable) -> Callable:
    """Carry this thread's device and precision into whichever thread calls `function`."""
    device, x64 = jax.default_device.value, jax.enable_x64.value

    def run(*args: Any) -> Any:
        with jax.default_device(device), jax.enable_x64(x64):
            return function(*args)

    return run


def in_threads(function: Callable, items: Iterable) -> list:
    """Like `map`, but on every usable core, for work that releases the interpreter's lock."""
    pool = ThreadPoolExecutor(usable_cores())
    try:
        return list(pool.map(with_these_settings(function), items))
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the queue


def each_row(function: Callable[[np.ndarray], np.ndarray], signals: np.ndarray) -> np.ndarray:
    """Apply a NumPy function of one signal to (..., samples), and keep the batch axes in front."""
    if signals.ndim == 1:
        return function(signals)
    results = np.stack(in_threads(function, signals.reshape(-1, signals.shape[-1])))
    return results.reshape(signals.shape[:-1] + results.shape[1:])
