"""A user's iterables and mappings, which may be huge, slow or endless."""

import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import oddly
from oddly import d


class Faces:
    """Has items as a mapping does, but no end."""

    def __init__(self, ways=1):
        self.ways = ways

    def __iter__(self):
        return itertools.count()

    def items(self):
        return zip(self, itertools.repeat(self.ways))


def slowly(item):
    while True:
        time.sleep(0.01)
        yield item


ENDLESS = [
    lambda: oddly.die(itertools.repeat(1)),
    lambda: oddly.die(slowly(1)),
    lambda: oddly.die(Faces(ways=0)),
    lambda: d(6).reroll(itertools.count(2)),
    lambda: d(6).explode(slowly(6)),
    lambda: oddly.Report(slowly(d(6))),
    lambda: oddly.evaluate("d6+n", set={"n": slowly(1)}),
]


@pytest.mark.parametrize("call", [*ENDLESS, lambda: oddly.die(range(30_000_000))])
def test_the_time_limit_holds(call):
    with pytest.raises(oddly.LimitError, match="time limit"), oddly.options(timeout=0.05):
        call()


def test_a_timeout_keyword_covers_the_intake():
    for call in [
        lambda: oddly.die(slowly(1), timeout=0.05),
        lambda: oddly.evaluate("d6+n", set={"n": slowly(1)}, timeout=0.05),
    ]:
        with pytest.raises(oddly.LimitError, match="time limit"):
            call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: oddly.die(range(3_000_000)),
        lambda: oddly.die(range(0, 10**18, 1000)),
        lambda: oddly.die(Faces()),
        lambda: oddly.die(Faces(ways=10**100_000)),
        lambda: oddly.Report(itertools.repeat(d(6))),
        lambda: d(150_000).map(abs),
    ],
)
def test_the_memory_limit_holds(call):
    with pytest.raises(oddly.LimitError) as caught, oddly.options(max_memory="8M"):
        call()
    assert caught.value.code == "memory-limit"


def test_faces_that_repeat_take_no_memory():
    assert oddly.die(itertools.islice(itertools.cycle([1, 2]), 200_000), max_memory="1M") == d(2)


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_is_heard(call):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call()


def test_the_error_of_an_iterable_passes_through():
    with pytest.raises(ZeroDivisionError):
        oddly.die(1 // (face - 10_000) for face in itertools.count())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may not enforce the limit")
def test_the_interpreter_survives_the_systems_memory_limit():
    program = "import oddly, resource; resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20)); "
    run = subprocess.run([sys.executable, "-c", program + "oddly.die(range(10**9))"], capture_output=True, text=True)
    assert run.returncode == 1 and "oddly.LimitError" in run.stderr
