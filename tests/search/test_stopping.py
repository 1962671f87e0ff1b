"""Ctrl-C, sent by the code under test at a known point, so that no test depends on a clock."""

import signal
import threading

import numpy as np
import pytest
import torch
from numba.core import serialize

import lexmap
from lexmap.models.stepper import in_parts
from lexmap.search import product
from lexmap.search.grid import search as grid
from lexmap.search.lexmap import passes

SOURCE = "The old man sees the dog in the garden, and the woman reads a book in the house."
TERMS = lexmap.Constraints([first + second for first in "HKMW" for second in "aeiounrt"])


@pytest.fixture(autouse=True)
def hearing_ctrl_c():
    """A shell's background job inherits a SIGINT that is ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt_in(monkeypatch, module, name):
    """Ctrl-C comes as the kernel starts in a thread. Gives a semaphore, and what it returned."""
    kernel, results, returned = getattr(module, name), [], threading.Semaphore(0)
    once = threading.Lock()

    def interrupted(*arguments):
        if threading.current_thread() is threading.main_thread():
            return kernel(*arguments)
        if once.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(6000):
            if not arguments[-1][0]:
                threading.Event().wait(0.01)
        results.append(kernel(*arguments))
        returned.release()
        return results[-1]

    monkeypatch.setattr(module, name, interrupted)
    return returned, results


@pytest.mark.parametrize("sentences", [1, 2])
@pytest.mark.parametrize(
    ("model", "module", "kernel"), [("dat", passes, "search"), ("ar", grid, "_grow")]
)
def test_a_wide_search_gives_up(trained, monkeypatch, sentences, model, module, kernel):
    translator = lexmap.Translator.load(trained[model])
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    returned, results = interrupt_in(monkeypatch, module, kernel)
    with pytest.raises(KeyboardInterrupt):
        translator.translate([SOURCE] * sentences, [TERMS] * sentences, beam=1000)
    assert returned.acquire(timeout=60) and results[0][0].size == 0
    monkeypatch.undo()
    assert translator.translate([SOURCE])[0]


def test_an_exact_sum_gives_up(trained, monkeypatch):
    lattice = lexmap.Translator.load(trained["dat"]).lattice(SOURCE)
    monkeypatch.setattr("lexmap.stopping._LONG", 0)
    returned, results = interrupt_in(monkeypatch, product, "_backward")
    with pytest.raises(KeyboardInterrupt):
        lexmap.constraint_logprob(lattice, lexmap.Constraints(["Hund"]))
    assert returned.acquire(timeout=60) and (results[0][1] == -np.inf).all()


def test_ctrl_c_waits_until_numba_has_converted_a_result(trained, monkeypatch):
    """An exception in that conversion ends the process with a segmentation fault."""
    translator = lexmap.Translator.load(trained["dat"])
    expected, handler = translator.translate([SOURCE]), signal.getsignal(signal.SIGINT)

    class Interrupting(dict):
        def __getitem__(self, key):
            monkeypatch.undo()
            signal.raise_signal(signal.SIGINT)
            return super().__getitem__(key)

    monkeypatch.setattr(serialize, "_unpickled_memo", Interrupting(serialize._unpickled_memo))
    with pytest.raises(KeyboardInterrupt):
        translator.translate([SOURCE])
    assert signal.getsignal(signal.SIGINT) is handler
    assert translator.translate([SOURCE]) == expected


def test_a_wide_step_is_answered_in_parts():
    rows, parts = np.arange(80).reshape(40, 2), []
    tokens, values = in_parts(
        lambda part: parts.append(part) or (rows[part], -rows[part]), 40, 1000
    )
    assert len(parts) > 1 and (tokens == rows).all() and (values == -rows).all()
