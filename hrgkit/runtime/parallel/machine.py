"""How many worker processes this machine has room for. The libraries load only when that is asked."""

from contextlib import suppress
from pathlib import Path

_LEAST_JOB = 500 << 20
"""The bytes that a job is taken to need, until this process shows that it needs more."""
_CGROUP_FILES = (("memory.max", "memory.stat", "anon"), ("memory/memory.limit_in_bytes", "memory/memory.stat", "rss"))
"""In each version of cgroups: the limit, and the file and key of what is in use, cached files aside."""
_CGROUP = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Return the cores that this process may use, by its affinity and its container's quota."""
    import joblib

    return int(joblib.cpu_count())


def jobs_in_memory() -> int:
    """Return how many more processes as large as this one fit in memory, with a quarter of it to spare."""
    import psutil

    free = psutil.virtual_memory().available
    for limit, statistics, key in _CGROUP_FILES:  # A container's limit, which psutil does not see.
        with suppress(OSError, ValueError, KeyError):
            used = dict(line.split() for line in (_CGROUP / statistics).read_text().splitlines())[key]
            free = min(free, int((_CGROUP / limit).read_text()) - int(used))
    return int(0.75 * free // max(psutil.Process().memory_info().rss, _LEAST_JOB))
