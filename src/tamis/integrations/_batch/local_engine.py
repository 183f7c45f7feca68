"""The tasks on local processes, a few at a time, so that memory does not grow with the corpus."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

from tamis._errors import TamisError
from tamis.integrations._batch.shard import Part, Task, work


def on_processes(tasks: Iterator[Task], workers: int | None) -> Iterator[Part]:
    workers = workers or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    if workers == 1:
        yield from map(work, tasks)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    running: set[Future[Part]] = set()
    try:
        while running := running | {pool.submit(work, task) for task in islice(tasks, 2 * workers - len(running))}:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in finished)
    except BrokenProcessPool:
        raise TamisError("a worker died, perhaps for lack of memory; run the same command again to resume") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """The parent handles Ctrl-C, and a worker must not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
