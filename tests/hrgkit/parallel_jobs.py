"""Jobs for the tests of `ordered_map`, in a module that worker processes can import."""

import os
import time
from functools import partial
from uuid import uuid4

from hrg.errors import ModelError


def start():
    return partial(obey, uuid4().hex)


def fail_to_start():
    raise ModelError("no such model")


def obey(setup_id, item):
    order, value = item
    if order == "sleep":
        time.sleep(value)
    elif order == "raise":
        raise ModelError(value)
    elif order == "die":
        os._exit(9)
    elif order == "die once" and not value.exists():
        value.touch()
        os._exit(9)
    elif order == "identify":
        return os.getpid(), setup_id
    elif order == "getenv":
        return os.environ.get(value)
    return value
