"""FLINT's precision belongs to the process, and z3's objects have finalisers."""

import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import z3
from flint import ctx

import exactpart as ep
from exactpart.arithmetic.conditions import positive
from exactpart.arithmetic.precision import at_precision, working_bits
from exactpart.arithmetic.solver import Solver
from exactpart.arithmetic.values import symbol


def test_a_thread_keeps_its_precision_while_another_comes_and_goes():
    before, entered, left = ctx.prec, Event(), Event()

    def outlast():
        with at_precision(500):
            entered.set()
            left.wait(10)
            return ctx.prec, working_bits()

    with ThreadPoolExecutor(1) as pool:
        with at_precision(70):
            other = pool.submit(outlast)
            entered.wait(10)
            assert working_bits() == 70
        left.set()
    assert other.result() == (500, 500) and ctx.prec == before


def test_threads_get_the_digits_that_they_would_get_in_turn():
    def digits_of(i, digits):
        law = ep.block_count_law(f"weights(n_j, {i} + sqrt(k))", 25, digits=digits)
        return list(map(str, law.values()))

    before, tasks = ctx.prec, (range(1, 9), [5, 600, 20, 300, 8, 450, 50, 150])
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(digits_of, *tasks))
    assert together == list(map(digits_of, *tasks)) and ctx.prec == before


@pytest.mark.parametrize("kind", [z3.Context, z3.Tactic, z3.Solver, z3.ModelRef, z3.AstRef])
def test_ctrl_c_in_a_finaliser_of_z3_is_not_lost(kind, monkeypatch):
    finaliser, pressed = kind.__del__, []

    def interrupted(self):
        if not pressed:
            pressed.append(True)
            signal.raise_signal(signal.SIGINT)
        finaliser(self)

    monkeypatch.setattr(kind, "__del__", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            for _ in range(2):
                Solver().solve(positive(symbol("a") ** 2 - 2))
    finally:
        assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
