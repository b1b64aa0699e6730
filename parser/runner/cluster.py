"""An ordered map over a Dask cluster."""

import concurrent.futures
import functools
import itertools
import logging
import pickle
import pkgutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import parser
from parser.errors import InputError, import_extra
from parser.runner.threads import submit_in_order

distributed: Any = import_extra("distributed", "cluster")
log = logging.getLogger("cubeparse")

_JOBS_PER_THREAD = 4
_THREAD_COUNT_TTL_SECONDS = 5
_MAX_ATTEMPTS = 10  # Bounds the retries of a job that itself kills its workers.


class _FunctionPlugin(distributed.WorkerPlugin):
    """Sends the function, with its model, once to each worker, including those that join later."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # Pickled separately, since a worker with another version may be unable to unpickle it.
        self.version, self._pickled_function = parser.__version__, pickle.dumps(function)

    def setup(self, worker: Any) -> None:
        if self.version == parser.__version__:
            self.function = pickle.loads(self._pickled_function)


class _CleanupPlugin(distributed.SchedulerPlugin):
    """Removes both plugins when their client disconnects, even if it was killed."""

    def __init__(self, name: str, client_id: str) -> None:
        self.name, self._client_id = name, client_id

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client_id:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


def _check_version(worker_address: str, worker_version: str, client_version: str) -> None:
    if worker_version != client_version:
        raise ImportError(
            f"worker {worker_address} has cubeparse {worker_version}, expected {client_version}"
        )


def _run_job(plugin_name: str, pickled_item: bytes) -> Any:
    worker = distributed.get_worker()
    plugin = worker.plugins[plugin_name]
    _check_version(worker.address, parser.__version__, plugin.version)
    return plugin.function(pickle.loads(pickled_item))


class _RetryingFuture:
    """Resubmits a job that Dask has abandoned after `allowed-failures` worker deaths.

    Dask counts a death against every job assigned to the worker, whatever its cause.
    """

    def __init__(self, submit: Callable[[], Any]) -> None:
        self._submit, self._future = submit, submit()

    def done(self) -> bool:
        return bool(self._future.done())

    def result(self) -> Any:
        for _ in range(_MAX_ATTEMPTS - 1):
            try:
                return self._future.result()
            except distributed.KilledWorker:
                self._future = self._submit()
        return self._future.result()


def _check_worker_versions(client: Any) -> None:
    """Use only the standard library on the workers, whose cubeparse may lack this module."""
    versions = client.run(pkgutil.resolve_name, "parser:__version__", on_error="return")
    for worker_address, version in versions.items():
        if isinstance(version, ImportError):
            raise ImportError(f"worker {worker_address} cannot import cubeparse: {version}")
        if isinstance(version, str):  # Not a worker that has just died.
            _check_version(worker_address, version, parser.__version__)


def _register_plugins(client: Any, name: str, function: Callable[..., Any]) -> None:
    try:
        client.register_plugin(_CleanupPlugin(name, client.id), name)
    except (ImportError, AttributeError) as error:
        raise ImportError(f"the scheduler needs cubeparse {parser.__version__}: {error}") from None
    plugin = _FunctionPlugin(function)
    for attempt in range(1, _MAX_ATTEMPTS + 1):
        try:
            client.register_plugin(plugin, name)
            return
        except OSError:  # A worker died during the broadcast.
            if attempt == _MAX_ATTEMPTS or client.status != "running":
                raise


def map_on_cluster[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item | None], address: str
) -> Iterator[Result]:
    """Like `map_in_order`, on the workers of the Dask scheduler at `address`."""
    name, job_indices = f"cubeparse-{uuid.uuid4().hex}", itertools.count()
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot connect to a Dask scheduler ({error})", address) from None

    def submit_job(item: Item) -> _RetryingFuture:
        priority = -next(job_indices)  # Earlier jobs run first, as they are written first.
        job = functools.partial(_run_job, name, pickle.dumps(item))
        return _RetryingFuture(
            lambda: client.submit(job, key=f"cubeparse-{uuid.uuid4().hex}", priority=priority)
        )

    @functools.lru_cache(1)
    def get_max_pending(_time_period: float) -> int:
        return _JOBS_PER_THREAD * max(1, sum(client.nthreads().values()))

    with client:
        if not client.nthreads():
            log.info("waiting for a worker to join %s", address)
        try:
            _check_worker_versions(client)
            _register_plugins(client, name, function)
            yield from submit_in_order(
                submit_job,
                items,
                lambda: get_max_pending(time.monotonic() // _THREAD_COUNT_TTL_SECONDS),
            )
        # Not an InputError, which would fail only the current file.
        except (distributed.KilledWorker, concurrent.futures.CancelledError, ImportError) as error:
            raise ConnectionError(f"{address}: the cluster failed: {error}") from None
