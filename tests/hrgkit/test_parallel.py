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
from hrgkit.runtime.parallel import ITEMS_PER_WORKER, Workers, growing, machine, ordered_map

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


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(machine, "usable_cores", lambda: 2)


@pytest.fixture(params=["here", "processes", "dask", "automatic"])
def workers(request):
    if request.param == "dask":
        return Workers(scheduler=request.getfixturevalue("cluster").scheduler_address)
    return Workers.of({"here": 1, "processes": 2, "automatic": None}[request.param])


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


def own_workers():
    """Other tests leave a Dask cluster running."""
    return [child for child in multiprocessing.active_children() if "Dask" not in child.name]


def test_automatic_workers_answer_a_short_input_in_this_process(jobs):
    results = ordered_map(jobs.start, [("identify", None)] * 3, Workers.of(None))
    assert (next(results)[0], own_workers()) == (os.getpid(), [])
    assert len(list(results)) == 2


@pytest.mark.parametrize(("cores", "room", "processes"), [(3, 9, 3), (1, 9, 1), (3, 1, 1)])
def test_automatic_workers_spread_over_the_cores_that_memory_allows(jobs, monkeypatch, cores, room, processes):
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    monkeypatch.setattr(machine, "usable_cores", lambda: cores)
    monkeypatch.setattr(machine, "jobs_in_memory", lambda: room)
    monkeypatch.setattr(growing, "_TRIAL_SECONDS", 0.05)
    seen = set()
    results = ordered_map(jobs.start, itertools.cycle([("sleep", 0.01), ("identify", None)]), Workers.of(None))
    for number, (_, (pid, _)) in enumerate(zip(results, results, strict=True)):
        seen.add(pid)
        if len(seen) >= processes and number > 30:
            break
    assert len(own_workers()) == processes - 1
    results.close()
    assert os.getpid() in seen
    assert not own_workers()


def test_a_container_limits_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    (tmp_path / "memory.stat").write_text(f"file 1\nanon {900 << 20}\n")
    (tmp_path / "memory.max").write_text(f"{1 << 30}\n")
    assert machine.jobs_in_memory() == 0
