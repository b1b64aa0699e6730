"""Every cluster here is started by its test, and listens only on loopback."""

import concurrent.futures
import socket
import subprocess
import sys
import threading
import time

import dask
import distributed
import pytest

import parser
from parser.runner import cluster as cluster_module
from parser.runner.cluster import map_on_cluster
from parser.runner.resumable_output import ResumableOutput

JOBS_MAY_FINISH = threading.Event()


def negate_when_allowed(value):
    JOBS_MAY_FINISH.wait(60)
    return -value


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def cluster():
    """A scheduler and one worker in this process. Dask abandons a job at its first worker death."""
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as local_cluster,
    ):
        yield local_cluster


@pytest.mark.parametrize("max_attempts", [1, 2])
def test_abandoned_jobs_are_resubmitted_up_to_a_limit(cluster, monkeypatch, max_attempts):
    monkeypatch.setattr(cluster_module, "_MAX_ATTEMPTS", max_attempts)
    JOBS_MAY_FINISH.clear()
    ((worker_address, worker),) = cluster.scheduler.workers.items()
    results = map_on_cluster(negate_when_allowed, range(3), cluster.scheduler_address)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(list, results)
        wait_until(lambda: worker.processing or future.done())
        cluster.sync(cluster.scheduler.remove_worker, worker_address, stimulus_id="test")
        JOBS_MAY_FINISH.set()
        cluster.scale(2)
        if max_attempts == 1:
            with pytest.raises(ConnectionError, match="the cluster failed"):
                future.result(60)
        else:
            assert future.result(60) == [0, -1, -2]


def test_plugins_are_removed_when_the_client_connection_drops(cluster):
    scheduler, (worker,) = cluster.scheduler, cluster.workers.values()

    def count_plugins():
        names = [*scheduler.plugins, *scheduler.worker_plugins, *worker.plugins]
        return sum(name.startswith("cubeparse") for name in names)

    results = map_on_cluster(abs, [-1, -2], cluster.scheduler_address)
    assert (next(results), count_plugins()) == (1, 3)
    for connection in list(scheduler.client_comms.values()):
        scheduler.loop.add_callback(connection.comm.abort)
    wait_until(lambda: count_plugins() == 0)
    results.close()


def test_worker_with_another_version_is_rejected_at_the_start(cluster, monkeypatch):
    monkeypatch.setattr(distributed.Client, "run", lambda *_, **__: {"worker-1": "0.0.9"})
    with pytest.raises(ConnectionError, match=r"worker-1 has cubeparse 0\.0\.9, expected"):
        list(map_on_cluster(abs, [-1], cluster.scheduler_address))


def test_worker_version_is_checked_for_every_job(cluster, monkeypatch):
    results = map_on_cluster(abs, [-1, None, -2], cluster.scheduler_address)
    assert next(results) == 1
    monkeypatch.setattr(parser, "__version__", "0.0.9")
    with pytest.raises(ConnectionError, match=r"has cubeparse 0\.0\.9, expected"):
        next(results)


@pytest.fixture
def process_cluster(tmp_path):
    """A scheduler and two workers, each in its own process."""

    def start_dask(*arguments):
        options = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *options]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    processes = [start_dask("scheduler", "--port", str(port))]
    try:
        processes += [start_dask("worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_output_is_identical_on_a_cluster_that_loses_a_worker(
    nlp, corpus, tmp_path, monkeypatch, small_chunks, read_outputs, process_cluster
):
    (address, workers), write_results = process_cluster, ResumableOutput.write_results
    nlp.parse_files(corpus, output_dir=tmp_path / "local", threads=1)

    def kill_worker_and_write(self, results):
        workers[0].kill()
        workers[0].wait()
        write_results(self, results)

    monkeypatch.setattr(ResumableOutput, "write_results", kill_worker_and_write)
    nlp.parse_files(corpus, output_dir=tmp_path / "dask", scheduler=address)
    assert workers[0].poll() is not None
    assert read_outputs(tmp_path / "dask") == read_outputs(tmp_path / "local")
