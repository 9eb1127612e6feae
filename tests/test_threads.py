import os
import signal
import threading
import time
from contextlib import closing

import pytest
import torch

import inarow
from inarow import threads
from inarow.game import batch


@pytest.mark.parametrize("count", [1, 2, 5])
def test_results_come_in_order_however_deeply_work_is_spread(count):
    def row(first):
        return threads.spread(lambda second: time.sleep(0.002 * second) or (first, second), [2, 0])

    with threads.using_threads(count):
        assert threads.spread(row, range(7)) == [[(first, 2), (first, 0)] for first in range(7)]


def test_a_thread_with_nothing_left_helps_another_with_its_part():
    together = threading.Barrier(2, timeout=10)
    with threads.using_threads(2):
        met = threads.spread(
            lambda inner: threads.spread(lambda _: together.wait(), inner), ["", "ab"]
        )
    assert sorted(met[1]) == [0, 1]


def test_work_that_is_not_safe_stays_on_the_callers_thread():
    with threads.using_threads(2):
        seen = threads.spread(lambda _: threading.get_ident(), range(9), if_safe=False)
    assert set(seen) == {threading.get_ident()}


def test_an_error_ends_the_other_parts_and_leaves_no_thread():
    begun, before = [], threading.active_count()

    def work(part):
        begun.append(part)
        while part:
            threads.check_abandoned()
        raise ValueError("the first")

    with pytest.raises(ValueError, match="the first"), threads.using_threads(2):
        threads.spread(work, range(100))
    assert len(begun) <= 3
    assert threading.active_count() == before


def test_closing_abandons_what_is_left():
    begun = []
    with threads.using_threads(2):
        results = threads.spread_lazily(lambda part: begun.append(time.sleep(0.01)), range(1000))
        with closing(results):
            next(results)
    assert len(begun) < 500


def test_ctrl_c_stops_kernels_on_other_threads():
    game = inarow.load_game("8x8k5")

    def solve(_):  # for years
        inarow.Solver(game, max_nodes=10**17).values(batch.empty_positions(1))

    inarow.Solver(game, max_nodes=1).values(batch.empty_positions(1))
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt), threads.using_threads(2):
        threads.spread(solve, range(3))


def test_torch_keeps_to_one_thread_on_each_and_gets_its_own_back():
    with threads.using_threads(1, in_torch=3):
        with threads.using_threads(2):
            assert threads.spread(lambda _: torch.get_num_threads(), range(4)) == [1] * 4
        assert torch.get_num_threads() == 3


@pytest.mark.parametrize(("limit", "count"), [(None, 8), ("3", 3), ("64", 8), ("", 8), ("0", 1)])
def test_by_default_it_takes_the_cores_that_it_may(limit, count, monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 8)
    monkeypatch.setattr(os, "environ", {} if limit is None else {"OMP_NUM_THREADS": limit})
    assert (threads.thread_count(None), threads.thread_count(12)) == (count, 12)
