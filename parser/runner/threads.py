"""An ordered map over a thread pool. Kernels release the GIL, so the threads share one model."""

import collections
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from parser.errors import InputError

MAX_THREADS = 1024


class Future[Result](Protocol):
    """The methods common to the futures of a thread pool and of a cluster."""

    def done(self) -> bool: ...

    def result(self) -> Result: ...


def map_in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item | None], threads: int | None
) -> Iterator[Result]:
    """Yield `function(item)` for each item but None. `threads` defaults to the CPU count."""
    if threads is None:
        threads = min(os.process_cpu_count() or 1, MAX_THREADS)
    if not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads must be an integer from 1 to {MAX_THREADS}, got {threads!r}")
    if threads == 1:
        yield from (function(item) for item in items if item is not None)
        return
    pool = ThreadPoolExecutor(threads, "cubeparse")
    try:
        yield from submit_in_order(
            lambda item: pool.submit(function, item), items, lambda: 2 * threads
        )
    finally:
        pool.shutdown(cancel_futures=True)


def submit_in_order[Item, Result](
    submit: Callable[[Item], Future[Result]],
    items: Iterable[Item | None],
    get_max_pending: Callable[[], int],
) -> Iterator[Result]:
    """Unlike `Executor.map`, yield all pending results at each None in `items`."""
    pending: collections.deque[Future[Result]] = collections.deque()
    for item in items:
        if item is not None:
            pending.append(submit(item))
        while pending and (item is None or len(pending) > get_max_pending() or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
