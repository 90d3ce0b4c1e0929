"""JAX's compiled code, stored in the package's cache.

JAX's own store never rewrites a damaged entry, and its size bound lists the whole folder at each
write and evicts other programs' entries. JAX has no public way to give it another store, so this
module uses its private names. If they change, JAX goes back to its own store.
"""

import contextlib

from bearing_jax.runtime.cache import Cache


class _Store:
    """What JAX asks of a compilation cache."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._path = cache.folder  # JAX reads this

    def get(self, key: str) -> bytes | None:
        return self._cache.read("compiled", key) or self._written_by_jax(key)

    def put(self, key: str, value: bytes) -> None:
        self._cache.write("compiled", key, value)

    def _written_by_jax(self, key: str) -> bytes | None:
        """Return what another program compiled into the same folder, if that is sound."""
        from jax._src import compilation_cache

        try:
            stored = (self._path / f"{key}-cache").read_bytes()
            return stored if compilation_cache.decompress_executable(stored) else None
        except Exception:  # each compression library raises its own
            return None


def keep_in(cache: Cache) -> None:
    """Make JAX keep compiled code in `cache`. Call it before anything is compiled."""
    with contextlib.suppress(ImportError):
        from jax._src import compilation_cache

        store = _Store(cache)
        compilation_cache.get_file_cache = lambda path: (store, path)  # type: ignore[assignment,return-value]
