"""`parallel` acts like a plain loop, even when calls nest, fail, are interrupted, or follow a fork."""

import gc
import multiprocessing
import subprocess
import sys
import threading
import weakref
from operator import call

import numpy as np
import pytest

from groupaudit.arrays.threads import CORES, parallel

PATIENCE_SECONDS = 60
needs_two_cores = pytest.mark.skipif(CORES < 2, reason="items never run side by side on one core")


def test_nested_calls_keep_their_order():
    def sum_below(number):
        return sum(parallel(abs, range(number)))

    assert parallel(sum_below, range(30)) == [sum(range(number)) for number in range(30)]


def test_the_first_failure_is_raised():
    known = {0: "a", 1: "b", 2: "c"}
    with pytest.raises(KeyError, match=r"^3$"):
        parallel(known.__getitem__, range(50))


@needs_two_cores
def test_the_first_failure_is_by_item_and_not_by_time():
    second_has_failed = threading.Event()

    def fail_late():
        assert second_has_failed.wait(PATIENCE_SECONDS)
        raise ValueError("first item")

    def fail_at_once():
        second_has_failed.set()
        raise ValueError("second item")

    with pytest.raises(ValueError, match="first item"):
        parallel(call, [fail_late, fail_at_once])


@needs_two_cores
def test_an_interrupt_waits_for_nothing_and_drops_the_other_items():
    caller = threading.current_thread()
    may_finish = threading.Event()
    started = []

    def work(item):
        started.append(item)
        if threading.current_thread() is caller:
            raise KeyboardInterrupt
        may_finish.wait(PATIENCE_SECONDS)

    with pytest.raises(KeyboardInterrupt):
        parallel(work, range(100))
    may_finish.set()

    assert parallel(abs, [-1, -2]) == [1, 2]
    assert len(started) <= CORES


def run_two_items_side_by_side():
    meeting = threading.Barrier(2, timeout=PATIENCE_SECONDS)
    assert sorted(parallel(call, [meeting.wait, meeting.wait])) == [0, 1]


@needs_two_cores
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gets_threads_of_its_own():
    child = multiprocessing.get_context("fork").Process(target=run_two_items_side_by_side)
    run_two_items_side_by_side()
    child.start()
    child.join()
    assert child.exitcode == 0


def test_items_and_results_are_freed_without_the_cycle_collector():
    """The command runs with the collector off, so a large array that anything held on to would stay in memory."""
    item_is_freed = threading.Event()
    result_is_freed = threading.Event()
    gc.disable()
    try:
        items = [np.zeros(10) for _ in range(20)]
        results = parallel(np.copy, items)
        weakref.finalize(items[-1], item_is_freed.set)
        weakref.finalize(results[-1], result_is_freed.set)
        del items, results
        assert item_is_freed.wait(PATIENCE_SECONDS)
        assert result_is_freed.wait(PATIENCE_SECONDS)
    finally:
        gc.enable()


def test_work_is_still_done_while_python_exits():
    script = """
import atexit
from groupaudit.arrays.threads import parallel
atexit.register(lambda: print(parallel(abs, [-1, -2])))
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert finished.stdout.strip() == "[1, 2]"
