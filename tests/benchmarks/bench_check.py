"""Verdicts, against Lemma 8 as written, and start-up, against importing SymPy."""

import subprocess
import sys
from fractions import Fraction
from functools import partial

import exactpart as ep

from . import baselines
from .timing import Job

GNEDIN = "weights((n_j + 1)*(n - k + gamma), k^2 - gamma*k + zeta)"
PRINTED = "eppf(prod(theta + i*sigma, i=1..k-1)*prod(rf(1-sigma, n_j-1))/rf(theta+1, n-1))"
PITMAN_YOR = "0 <= sigma < 1, theta > -sigma"
TWO_TERMS = "eppf(prod((n_j-1)!)*(1/(2*n!) + 2^k/(2*(n+1)!)))"
LATE = "weights(n_j + binomial(n_j, 20), 1)"


def _load():
    baselines.lemma8_gnedin(3)
    ep.check("weights(n_j, 1)", 3)


def _check(model, where=None, n=None, **options):
    return lambda: ep.check(ep.parse(model, where), n, **options).to_json()


def _gnedin(name, ours, baseline_n, target):
    return Job(name, ours, partial(baselines.lemma8_gnedin, baseline_n), target, _load)


def _integers(sizes):
    return [3 * size - 1 for size in sizes] + [3 + len(sizes)]


def _fractions(sizes):
    return [size - Fraction(613, 1000) for size in sizes] + [
        1000 + len(sizes) * Fraction(613, 1000)
    ]


def _floats(sizes):
    return [size - 0.613 for size in sizes] + [1000 + len(sizes) * 0.613]


def _function(name, rule, n, target, **baseline):
    ours = partial(ep.check, ep.weights(rule), n)
    return Job(name, ours, partial(baselines.lemma8, rule, n, **baseline), target, _load)


def _two_workers(name, rule):
    serial = partial(ep.check, ep.weights(rule), 22)
    ours = partial(serial, workers=2)
    return Job(f"{name}, n = 22, two workers against one", ours, serial, 1.6, _load, wall=True)


def _command(*arguments):
    return partial(subprocess.run, [sys.executable, *arguments], stdout=subprocess.DEVNULL)


def _start(name, target, *arguments):
    ours = _command("-m", "exactpart", *arguments)
    return Job(name, ours, _command("-c", "import sympy"), target, wall=True)


_listed = partial(_check, GNEDIN, method="enumerate")
JOBS = [
    _gnedin("Gnedin, two symbols, listed to n = 12", _listed(n=12), 12, 100),
    _gnedin("The same with 0 < γ < 1, ζ ≥ 0", _listed("0 < gamma < 1, zeta >= 0", 12), 12, 100),
    _gnedin("The same to n = 30, against n = 12", _listed(n=30), 12, 1),
    _gnedin("Gnedin proved for all n, against n = 10", _check(GNEDIN), 10, 5),
    _gnedin("min(n_j, 500) refuted, against the same", _check("weights(min(n_j, 500), 1)"), 10, 1),
    _gnedin("Pitman-Yor as printed, against the same", _check(PRINTED, PITMAN_YOR), 10, 1),
    _gnedin("A sum of two EPPFs proved, against the same", _check(TWO_TERMS), 10, 1),
    _gnedin("A late binomial refuted, against the same", _check(LATE), 10, 1),
    _function("A function of ints, n = 16", _integers, 16, 20),
    _function("A function of Fractions, n = 16", _fractions, 16, 2),
    _function(
        "A function of floats, n = 16",
        _floats,
        16,
        2,
        same=lambda x, y: abs(x - y) <= 1e-9 * y,
        one=1.0,
    ),
    _two_workers("A function of ints", _integers),
    _two_workers("A function of floats", _floats),
    _start("`--help`, against importing SymPy", 1, "--help"),
    _start("A small check, against importing SymPy", 0.5, "check", "weights(n_j^2, alpha)"),
    _start("A proof that needs z3, against importing SymPy", 0.5, "check", "pitman_yor()"),
]
