import itertools
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

import pytest

from hrg.errors import HrgError, ModelError, UsageError
from hrgkit.runtime.parallel import ITEMS_PER_WORKER, Workers, ordered_map

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def jobs():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(HERE)
        yield import_module("parallel_jobs")


@pytest.fixture(scope="module")
def cluster(jobs):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    ) as running:
        yield running


@pytest.fixture(params=["here", "processes", "dask"])
def workers(request):
    if request.param == "dask":
        return Workers(scheduler=request.getfixturevalue("cluster").scheduler_address)
    return Workers(jobs=1 if request.param == "here" else 2)


apart = pytest.mark.parametrize("workers", ["processes", "dask"], indirect=True)


def echoes(values):
    return [("echo", value) for value in values]


def test_results_keep_their_order_and_setup_runs_once_a_worker(jobs, workers):
    items = [("sleep", 0.2), *echoes(range(20)), *[("identify", None)] * 20]
    results = list(ordered_map(jobs.start, items, workers))
    assert results[:21] == [0.2, *range(20)]
    assert len(set(results[21:])) == len({pid for pid, _ in results[21:]}) <= 2


def test_a_result_does_not_wait_for_the_next_item(jobs, workers):
    answered = threading.Event()

    def typed():
        yield "echo", "first"
        yield "echo", answered.wait(20)

    results = ordered_map(jobs.start, typed(), workers)
    assert next(results) == "first"
    answered.set()
    assert list(results) == [True]


def test_an_endless_source_is_read_a_bounded_distance_ahead(jobs, workers):
    before = set(multiprocessing.active_children())
    numbers = itertools.count()
    results = ordered_map(jobs.start, (("echo", number) for number in numbers), workers)
    assert next(results) == 0
    time.sleep(0.1)
    results.close()
    assert next(numbers) <= 2 * ITEMS_PER_WORKER + 2
    assert set(multiprocessing.active_children()) <= before


def test_errors_arrive_in_order_with_their_own_type(jobs, workers):
    def broken():
        yield "sleep", 0.1
        raise UsageError("from the source")

    for items, error in [(broken(), UsageError), ([("sleep", 0.1), ("raise", "from a worker")], ModelError)]:
        results = ordered_map(jobs.start, items, workers)
        assert next(results) == 0.1
        with pytest.raises(error, match="from"):
            next(results)
    with pytest.raises(ModelError, match="no such model"):
        list(ordered_map(jobs.fail_to_start, echoes([1]), workers))


@apart
def test_a_killed_worker_loses_nothing(jobs, workers, tmp_path):
    marker = tmp_path / "died"
    items = [*echoes(range(10)), ("die once", marker), *echoes(range(10))]
    assert list(ordered_map(jobs.start, items, workers)) == [*range(10), marker, *range(10)]


@apart
def test_an_item_that_always_kills_is_named(jobs, workers):
    results = ordered_map(jobs.start, [*echoes("ab"), ("die", None), *echoes("c")], workers)
    assert [next(results), next(results)] == ["a", "b"]
    with pytest.raises(HrgError, match="item 3 killed its worker"):
        next(results)


def test_workers_have_one_thread_and_the_caller_keeps_its_own(jobs, monkeypatch):
    name = "RAYON_NUM_THREADS"  # Not OMP_NUM_THREADS, which the other tests' Dask cluster may set at any time.
    monkeypatch.setenv(name, "7")
    assert list(ordered_map(jobs.start, [("getenv", name)], Workers(2))) == ["1"]
    assert os.environ[name] == "7"


def test_an_unreachable_scheduler_is_named(jobs, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("hrgkit.runtime.parallel.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(HrgError, match=f"cannot reach a Dask scheduler at {address}"):
            list(ordered_map(jobs.start, echoes([1]), Workers(scheduler=address)))


def test_no_jobs_is_refused():
    with pytest.raises(UsageError, match="--jobs"):
        Workers(0)


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
def test_ctrl_c_is_quiet_while_input_is_awaited():
    script = """
import sys, parallel_jobs
from hrgkit.runtime.parallel import Workers, ordered_map
try:
    for line in ordered_map(parallel_jobs.start, (("echo", line) for line in sys.stdin), Workers(2)):
        print(line, end="", flush=True)
except KeyboardInterrupt:
    sys.exit(130)
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=HERE, text=True, start_new_session=True, **pipes) as run:
        print("hello", file=run.stdin, flush=True)
        assert run.stdout.readline() == "hello\n"
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(20) == 130
        assert run.stderr.read() == ""
