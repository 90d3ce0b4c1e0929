"""Compiled programs kept whole between processes.

JAX's own cache spares the compiler, but still traces and lowers a function to find its entry,
which takes a short command longer than its work.
"""

import contextlib
import inspect
import os
import pickle
import platform
import threading
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import jax
from jax.experimental import serialize_executable

from bearing_jax.cache import cache_key
from bearing_jax.devices import local_devices
from bearing_jax.errors import BearingError
from bearing_jax.io.writing import atomically

_folder: Path | None = None


def keep_in(folder: Path) -> None:
    """Whoever can write to `folder` can run code as this user, as with JAX's own cache."""
    global _folder
    _folder = folder


def kept_jit(function: Callable) -> Callable:
    """`jax.jit` with static keywords, for a function of NumPy arrays that a command waits for."""
    jitted = jax.jit(function, static_argnames=inspect.getfullargspec(function).kwonlyargs)
    loaded: dict[Any, Callable] = {}
    lock = threading.Lock()

    @wraps(function)
    def run(*args: Any, **static: Any) -> Any:
        if _folder is None or jax.device_count() > 1:
            return jitted(*args, **static)
        shapes = str(jax.tree.map(jax.typeof, args))
        with lock:
            if (signature := (shapes, *static.items())) not in loaded:
                machine = platform.node(), local_devices()[0].device_kind, _jax_environment()
                path = _folder / f"{function.__name__}-{cache_key(signature, machine)}.pickle"
                loaded[signature] = _load(path) or _save(
                    jitted.lower(*args, **static).compile(), path
                )
        return loaded[signature](*args)

    return run


def _jax_environment() -> list[tuple[str, str]]:
    return sorted(item for item in os.environ.items() if item[0].startswith(("JAX_", "XLA_")))


def _load(path: Path) -> Callable | None:
    with contextlib.suppress(OSError, EOFError, pickle.PickleError, jax.errors.JaxRuntimeError):
        return serialize_executable.deserialize_and_load(*pickle.loads(path.read_bytes()))
    return None


def _save(compiled: Any, path: Path) -> Callable:
    with contextlib.suppress(BearingError, ValueError, jax.errors.JaxRuntimeError):
        stored = pickle.dumps(serialize_executable.serialize(compiled))
        with atomically(path) as file:
            file.write(stored)
    return compiled
