"""Whatever the prover assumes is true at each real state, or its proofs would prove nothing."""

from itertools import permutations
from math import inf

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.arithmetic.conditions import both, integer, nonnegative, nonzero, positive, zero
from exactpart.arithmetic.regions import Region
from exactpart.arithmetic.substitution import at, condition_at
from exactpart.arithmetic.values import product, total
from exactpart.candidates.generic import N_I, N_J, N_U, J, K, N
from exactpart.combinatorics import shapes
from exactpart.formulas.evaluation import Formula
from exactpart.formulas.reading import read_formula
from exactpart.models.model import candidate_of
from exactpart.verification.prover.obligations import GenericRule
from exactpart.verification.prover.probes import failure_at, shapes_like
from exactpart.verification.prover.states import Obligation, least
from exactpart.verification.prover.tabulation import Tables

SHAPES = [shape for n in range(1, 7) for shape in shapes(n)]


def points(generic, shape, two_blocks=False, **parameters):
    """Give the symbols their values at a real state, for each choice of the blocks they name."""
    state = {"n": fmpq(sum(shape)), "k": fmpq(len(shape)), **parameters}
    blocks = [{"n_u": fmpq(size), "j": fmpq(j)} for j, size in enumerate(shape, 1)]
    symbols = generic.state.symbols
    for known, combine in ((symbols.sums, total), (symbols.products, product)):
        for term, name in known.items():
            state[name.atoms[0].name] = combine(at(term, state | u) for u in blocks)
    for sizes in sorted(set(permutations(shape, 1 + two_blocks))):
        for block in (blocks[0], blocks[-1]):
            yield state | block | dict(zip(("n_j", "n_i"), map(fmpq, sizes)))


def about_every_symbol(generic):
    """Give a condition that is always true, but makes the prover say all that it knows."""
    symbols = generic.state.symbols
    names = [N_U, J, *symbols.sums.values(), *symbols.products.values()]
    return positive(1 + total(x**2 for x in names))


@pytest.mark.parametrize("two_blocks", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "most_blocks", "largest"),
    [
        ("n_j + 1", "3 - k", 3, 9),
        ("n_j + 1", "m - k", 3, 9),
        ("n_j + 1", "1 - k", 1, 9),
        ("0", "1", 9, 1),
        ("n_j*sum(j)", "sum(j)", 9, 9),
        ("n_j*(6 - n)", "6 - n", 9, 9),  # the last item that has a seat is the sixth
        ("(n_j + 1)*(6 - n)", "(2 - k)*(6 - n)", 2, 9),
        ("n_j*prod(n_j + 1)", "prod(n_j + 1)", 9, 9),
        ("n_j*(1 + count(2))", "1 + count(2)", 9, 9),
        ("n_j*(9 + sum(n_j^2 - 2))", "9 + sum(n_j^2 - 2)", 9, 9),
        ("n_j*(1 + sum((n_j - 2)^2))", "1 + sum((n_j - 2)^2)", 9, 9),
    ],
)
def test_each_state_that_an_exchangeable_rule_reaches_meets_the_hypotheses(
    old, new, most_blocks, largest, two_blocks
):
    model = ep.weights(old, new, where="m integer, m >= 1" if "m - k" in new else None)
    generic = GenericRule(candidate_of(model))
    known = generic.states.region(
        Obligation("sign", about_every_symbol(generic), two_blocks)
    ).condition
    for shape in SHAPES:
        reached = len(shape) <= most_blocks and shape[0] <= largest
        for point in points(generic, shape, two_blocks, m=fmpq(3)):
            assert condition_at(known, point) is reached, point


@pytest.mark.parametrize(
    ("old", "new", "shape"),
    [
        ("n_j", "n - 1", (2, 1)),
        ("n_j", "sum(n_j) - 1", (2, 1)),
        ("k - 1", "1", (2, 1)),
        ("sum(1) - 1", "1", (2, 1)),
        ("3 - n_j", "1", (3, 3)),
    ],
)
def test_without_exchangeability_a_state_is_not_ruled_out_by_its_parts(old, new, shape):
    generic = GenericRule(candidate_of(ep.weights(old, new)), exchangeable=False)
    known = generic.states.region(Obligation("sign", True)).condition
    assert all(condition_at(known, point) is True for point in points(generic, shape))


def test_a_flaw_of_form_is_looked_for_at_states_that_are_not_reached():
    states = GenericRule(candidate_of(ep.weights("n_j + 1", "2 - k"))).states
    four_blocks = Obligation("form", zero(K - 4))
    assert states.least_n([four_blocks], 1, inf).n == inf
    assert states.least_n([four_blocks._replace(reachable_only=False)], 1, inf).n == 4 + 1


@pytest.mark.parametrize(
    ("condition", "two_blocks", "n"),
    [
        (zero(N - 1), False, 1),
        (positive(N), False, 1),
        (positive(N - K - N_J + 1), False, 3),
        (zero(N_J - 5), False, 5),
        (zero(N_J - 5), True, 6),
        (zero(N_J * N_I - 6), True, 5),
        (both(zero(N_J - 5), zero(K - 3)), False, 7),
        (both(zero(K - 1), nonzero(N - N_J)), False, inf),
        (both(zero(N_U - 4), zero(K - 3)), False, 6),
        (zero(J - 4), False, 4),
        (positive(1 - N_U), False, inf),
        (positive(1 - J), False, inf),
        (zero(2 * N_U - 3), False, inf),
        (zero(2 * J - 3), False, inf),
        (zero(N - K - N_J + 1), False, 1),
    ],
    ids=str,
)
def test_the_least_n_of_a_condition_is_that_of_a_real_state(condition, two_blocks, n):
    states = GenericRule(candidate_of(ep.weights("n_j", "1"))).states
    flaw = Obligation("sign", condition, two_blocks)
    assert states.least_n([flaw], 1, inf).n == n + flaw.lag
    assert states.may_meet(flaw) == (n < inf)


@pytest.mark.parametrize("smallest", [1, 2, 3, 4, 7, 8, 33])
@pytest.mark.parametrize("guess", [{}, {"n": fmpq(50)}, {"n": fmpq(35)}], ids=str)
def test_bisection_finds_the_least_value_whatever_the_first_guess(smallest, guess):
    region = Region(both(integer(N), nonnegative(N - smallest)))
    assert least(region, N, 1, 40, guess) == smallest
    assert least(region, N, 1, 3, guess) == min(smallest, 3)


@pytest.mark.parametrize(
    "text",
    [
        "floor(log(n_j))",
        "log(n_j) - 3",
        "2^n_j - 16",
        "min(n_j, sqrt(15 n_j))",
        "max(log(n_j), 1) - 3",
        "log(abs(n_j - 12)) + 1",
    ],
)
def test_a_tabulated_fact_is_true_at_every_count(text):
    x = Formula(read_formula(text.replace("n_j", "a"))).at()[0]
    facts = Tables(30).facts_about_functions([positive(at(x, {"a": N_J}))])
    for size in range(1, 35):
        assert all(condition_at(fact, {"n_j": fmpq(size)}) is True for fact in facts), size
    assert facts


@pytest.mark.parametrize(
    "term",
    ["n_j^2", "n_j^3", "min(n_j, 3)", "min(n_j, 4)^2", "max(n_j, 2)", "min(n_j, n - 2)",
     "min(n_j, sqrt(4 n_j))", "j^2", "min(j, 3)", "min(n_j, k + 2)"],
)  # fmt: skip
def test_a_fact_about_a_sum_is_true_at_every_state(term):
    generic = GenericRule(candidate_of(ep.weights("n_j", f"sum({term})")))
    facts = Tables(30).facts_about_sums(generic.states, [positive(generic.new)])
    for shape in SHAPES:
        point = next(points(generic, shape))
        assert all(condition_at(fact, point) is True for fact in facts), shape
    assert facts or "j" in term.replace("n_j", "")


@pytest.mark.parametrize(
    "hint", [{}, {"k": 3, "n_j": 4}, {"k": 2, "n_j": 4, "n_i": 3}, {"k": 9}, {"k": 1, "n_j": 2}]
)
def test_a_probe_has_as_many_items_as_asked(hint):
    found = list(shapes_like(7, {name: fmpq(x) for name, x in hint.items()}))
    assert {(7,), (1,) * 7, (6, 1), (4, 3)} <= set(found) <= set(shapes(7))


def test_a_bad_weight_at_a_state_that_is_not_reached_is_no_failure():
    rule = candidate_of(ep.weights("n_j + 1", "2 - k"))
    assert failure_at(rule, {}, (1, 1, 1), balance=False) is None
    assert failure_at(rule, {}, (1,) * 30_000, balance=False) is None
    rule = candidate_of(ep.weights("2 - n_j", "1"))
    assert failure_at(rule, {}, (30_000,), balance=False) is None


def test_an_invariant_speaks_only_of_whole_numbers_of_blocks():
    generic = GenericRule(
        candidate_of(ep.weights("n_j*(k - m)^2", "(k - m)^2", where="m integer or m > 1"))
    )
    known = generic.states.region(Obligation("sign", True)).condition
    assert all(condition_at(known, x) is True for x in points(generic, (1, 1, 1), m=fmpq(3, 2)))


def test_the_last_count_of_a_table_is_looked_at():
    x = Formula(read_formula("log(a) - 3")).at()[0]  # e^3 = 20.08...
    (fact,) = Tables(21).facts_about_functions([positive(at(x, {"a": N_J}))])
    assert condition_at(fact, {"n_j": fmpq(21)}) is True


def test_only_a_function_of_one_count_is_tabulated():
    x = Formula(read_formula("log(a)")).at()[0]
    assert not Tables(9).are_needed_for([positive(x), positive(at(x, {"a": N + K}))])


@pytest.mark.parametrize(
    ("old", "new", "shape"),
    [
        ("2 - n_j", "1", (30_000, 1)),
        ("(n_j - 2)^2*(29999.5 - n_j)", "1", (30_000,)),
        ("(n_j - 1)*(29999.5 - n_j)", "1", (30_000,)),
        ("29999.5 - n", "k - 1", (1,) * 30_000),
    ],
    ids=["two blocks", "shut at 2", "shut at 1", "no second block"],
)
def test_a_far_state_behind_one_shut_seat_is_not_reached(old, new, shape):
    assert failure_at(candidate_of(ep.weights(old, new)), {}, shape, balance=False) is None


@pytest.mark.parametrize(
    ("hint", "shape"),
    [
        ({"k": 3, "n_j": 4}, (4, 3, 3)),
        ({"k": 4, "n_j": 5}, (5, 3, 1, 1)),
        ({"k": 2, "n_j": 7, "n_i": 3}, (7, 3)),
    ],
)
def test_some_probe_fits_the_hint(hint, shape):
    assert shape in shapes_like(10, {name: fmpq(x) for name, x in hint.items()})


@pytest.mark.parametrize("scale", ["sum(n_j^2)", "sum(n_j^2 - 5 n_j + 7)", "prod(2 n_j - 5)^2"])
def test_a_sum_of_positive_terms_and_a_product_are_known_not_to_vanish(scale):
    generic = GenericRule(candidate_of(ep.weights(f"n_j*{scale}", scale)))
    assert not generic.states.may_meet(
        Obligation("sign", both(nonnegative(-generic.new), positive(N - 9)), reachable_only=False)
    )
