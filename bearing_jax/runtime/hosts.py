"""Sharing work among the processes of `jax.distributed`. Alone, a process does it all."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

LONGEST_WAIT_MS = 7 * 24 * 3600 * 1000  # a process that dies is noticed by its heartbeat instead

_meetings = itertools.count()


def is_leader() -> bool:
    """Whether this is the process that prints and writes summaries."""
    return jax.process_index() == 0


def shared_out(
    items: Sequence[Any], work: Callable[[Sequence[Any]], Iterable[Any]]
) -> Iterator[Any]:
    """Run `work` on this process's share, and yield everyone's results in the items' order.

    Every process must call it with the same items. Results travel as JSON.
    """
    count = jax.process_count()
    if count == 1:
        yield from work(items)
        return
    from jax.experimental.multihost_utils import process_allgather

    own = json.dumps(list(work(items[jax.process_index() :: count]))).encode()
    _wait_for_all()
    longest = int(process_allgather(np.int32(len(own))).max())
    gathered = process_allgather(np.frombuffer(own.ljust(longest), np.uint8))
    shares = [json.loads(row.tobytes()) for row in gathered]
    for index in range(len(items)):
        place, process = divmod(index, count)
        yield shares[process][place]


def _wait_for_all() -> None:
    """Meet at the coordinator, since a collective gives a slower process only 30 s to connect.

    JAX has no public barrier that is not itself a collective.
    """
    from jax._src.distributed import global_state

    assert global_state.client
    global_state.client.wait_at_barrier(f"bearing-jax-{next(_meetings)}", LONGEST_WAIT_MS)
