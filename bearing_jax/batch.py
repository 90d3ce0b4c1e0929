"""Many files: several at a time, each alone in its faults, and none twice."""

import contextlib
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import jax

from bearing_jax.cache import cache_folder, cache_key
from bearing_jax.devices import local_devices, with_these_settings
from bearing_jax.errors import BearingError
from bearing_jax.hosts import shared_out
from bearing_jax.io.reading import expand
from bearing_jax.io.writing import write_text

BYTES_AT_ONCE = 2**26  # of files in work together; a larger one goes alone
MOST_THREADS = 8


class Outcome(NamedTuple):
    file: Path
    result: Any  # None after an error
    error: str | None
    remembered: bool  # an earlier run finished it


def map_files(
    work: Callable[[Path], Any],
    files: Iterable[str | os.PathLike],
    *,
    job: object = None,
    wrote: Callable[[Any], Iterable[str]] = lambda _result: (),
) -> Iterator[Outcome]:
    """Apply `work` to recordings, or folders of them, on every core, device and host, in order.

    Args:
        work: Takes a path and returns anything that JSON can hold.
        job: Whatever decides the result apart from the file, such as the settings. With it, each
            result is kept in the user's cache, and stands until the file or the package changes.
        wrote: The files that a result names. It is worked out again if one has changed.
    """
    folder = None if job is None else cache_folder()

    def one(file: Path) -> tuple[Any, str | None, bool]:
        entry = folder and folder / "results" / f"{cache_key(job, str(file), stamp(file))}.json"
        if entry:
            with contextlib.suppress(OSError, ValueError):
                result, stamps = json.loads(entry.read_bytes())
                if stamps == list(map(stamp, wrote(result))):
                    return result, None, True
        try:
            result = work(file)
        except BearingError as error:
            return None, str(error), False
        except (OSError, MemoryError) as error:
            return None, f"{file}: {str(error) or 'out of memory'}", False
        if entry:
            with contextlib.suppress(BearingError):  # a full cache must not lose the result
                write_text(entry, json.dumps([result, list(map(stamp, wrote(result)))]))
        return result, None, False

    paths = expand(map(Path, files))
    outcomes = shared_out(paths, lambda share: _in_order(one, share))
    return (Outcome(path, *outcome) for path, outcome in zip(paths, outcomes, strict=True))


def stamp(file: str | Path) -> list | None:
    """Changes whenever the file does."""
    try:
        stat = Path(file).stat()
    except OSError:
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, str(Path(file).resolve())]


def _in_order(work: Callable[[Path], Any], files: Sequence[Path]) -> Iterator[Any]:
    yield from map(work, files[:1])  # alone, so that one thread compiles
    devices = local_devices()
    threads = max(min(os.cpu_count() or 1, MOST_THREADS), len(devices))

    @with_these_settings
    def on_device(index: int, file: Path) -> Any:
        with jax.default_device(
            devices[index % len(devices)] if len(devices) > 1 else jax.default_device.value
        ):
            return work(file)

    pool = ThreadPoolExecutor(threads)
    running: deque[tuple[Future, int]] = deque()
    try:
        for index, file in enumerate(files[1:]):
            size = (stamp(file) or [0])[0]
            while running and (
                len(running) >= 2 * threads or size + sum(s for _, s in running) > BYTES_AT_ONCE
            ):
                yield running.popleft()[0].result()
            running.append((pool.submit(on_device, index, file), size))
        while running:
            yield running.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)
