"""Streaming work through several processes, in order and in bounded memory."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 2000
_work: Callable[[Any], Any]


def map_chunks(
    function: Callable[[list[Item]], Result], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    """`function` of each chunk of `items`. Workers are forked, so it may be a closure."""
    stream = iter(items)
    chunks = iter(lambda: list(islice(stream, _CHUNK)), [])
    if processes <= 1:
        yield from map(function, chunks)
        return
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(processes, fork, _set_work, (function,)) as pool:
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            pending.append(pool.submit(_run, chunk))
            if len(pending) > 2 * processes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _set_work(function: Callable[[Any], Any]) -> None:
    global _work
    _work = function


def _run(chunk: list[Any]) -> Any:
    return _work(chunk)
