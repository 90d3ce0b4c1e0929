"""JAX settings that suit a short-lived process. The library itself changes none."""

import contextlib
import os

import platformdirs


def keep_compiled_code() -> None:
    """Cache compiled code in a private folder, unless the user has set JAX's own cache."""
    import jax

    if "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS" not in os.environ:
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    if "JAX_COMPILATION_CACHE_DIR" in os.environ:
        return
    folder = platformdirs.user_cache_path("bearing-jax")
    with contextlib.suppress(OSError):  # without a cache it only runs slower
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)  # whoever can write here can run code as this user
        jax.config.update("jax_compilation_cache_dir", str(folder))
