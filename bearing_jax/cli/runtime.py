"""JAX settings that suit a short-lived process. The library itself changes none."""

import os
import sys
from pathlib import Path

from bearing_jax.cli.console import Escaping
from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_count

# XLA's older CPU emitters compile in half the time, and their code is as fast. Later versions of
# XLA lack them, and abort on a flag that they do not know.
QUICK_TO_COMPILE = (
    "--xla_cpu_use_fusion_emitters=false "
    "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling,xla_cpu_disable_slp_vectorizer"
)


def keep_compiled_code() -> None:
    """Cache compiled code in the user's cache, or in the folder that they chose for JAX's."""
    import jax

    from bearing_jax.runtime import compiled, exported
    from bearing_jax.runtime.cache import shared_cache, user_cache

    if jax.__version_info__ < (0, 11) and "XLA_FLAGS" not in os.environ:
        os.environ["XLA_FLAGS"] = QUICK_TO_COMPILE
    if "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS" not in os.environ:
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    chosen = os.environ.get("JAX_COMPILATION_CACHE_DIR")
    if chosen is None:
        cache = user_cache()
    elif chosen and "://" not in chosen:
        cache = shared_cache(Path(chosen))
    else:  # no folder, or a remote one, which is left to JAX
        cache = None
    if cache and jax.config.values["jax_enable_compilation_cache"]:
        jax.config.update("jax_compilation_cache_dir", str(cache.folder))
        compiled.keep_in(cache)
        exported.keep_in(cache)


def join_hosts(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    """Join the other processes. With no arguments, JAX asks Slurm, Open MPI or the TPU's host."""
    import jax

    given = [value is not None for value in (coordinator, processes, process_id)]
    if any(given) and not all(given):
        raise InputError("give all of --coordinator, --processes and --process-id, or none")
    if processes is not None:
        check_count("--processes", processes, 1)
        check_count("--process-id", process_id, 0, processes - 1)
    # The communication library greets on standard output, which is for results alone.
    results = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors=sys.stdout.errors)
    sys.stdout = Escaping(results)
    os.dup2(2, 1)
    try:
        jax.distributed.initialize(
            coordinator,
            processes,
            process_id,
            coordinator_bind_address=coordinator,  # JAX would listen on every interface
            cluster_detection_method="deactivate" if coordinator else None,
        )
    except (RuntimeError, ValueError) as error:
        raise InputError(f"cannot join the other hosts: {error}") from error
