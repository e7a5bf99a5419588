"""Each answer's certificate is rechecked by counting, with no code of the package's."""

import json
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, factorial, inf, prod
from random import Random

import pytest
from click.testing import CliRunner

import exactpart as ep
from exactpart.cli.main import commands


def shapes(n, largest=None):
    if n == 0:
        yield ()
    for first in range(min(n, largest or n), 0, -1):
        yield from ((first, *rest) for rest in shapes(n - first, first))


def set_partitions_of(shape):
    symmetries = prod(factorial(m) * factorial(r) ** m for r, m in Counter(shape).items())
    return factorial(sum(shape)) // symmetries


def as_shape(sizes):
    return tuple(sorted(filter(None, sizes), reverse=True))


@cache
def subsets(urn, n):
    """Count the sets of n balls by their shape: take some of the first colour, then go on."""
    if not urn:
        return Counter({(): 1} if n == 0 else {})
    found = Counter()
    for taken in range(min(n, urn[0]) + 1):
        for shape, ways in subsets(urn[1:], n - taken).items():
            found[as_shape((taken, *shape))] += ways * comb(urn[0], taken)
    return found


def margin(law, n):
    found = Counter()
    for urn, weight in law.items():
        for shape, ways in subsets(urn, n).items():
            found[shape] += weight * Fraction(ways, comb(sum(urn), n))
    return dict(found)


def painted(atoms, n):
    """Paint the items one by one. A state has the count of each colour, and then of the dust."""
    chances, states = (*atoms, 1 - sum(atoms)), {(0,) * (len(atoms) + 1): Fraction(1)}
    for _ in range(n):
        before, states = states, Counter()
        for (state, p), (j, w) in product(before.items(), enumerate(chances)):
            counts = [x + (i == j) for i, x in enumerate(state)]
            if len(set(atoms)) == 1:  # equal atoms need not be told apart
                counts[:-1] = sorted(counts[:-1])
            states[tuple(counts)] += p * w
    found = Counter()
    for (*colours, dust), p in states.items():
        found[as_shape(colours + [1] * dust)] += p
    return found


def recheck(found, law):
    law, n = dict(law), found.n
    assert found.law or found.inequality
    if found.law:
        assert {sum(urn) for urn in found.law} == {found.reached}
        assert min(found.law.values()) > 0
        assert margin(found.law, n) == law
    if found.inequality:

        def left_side(masses):
            terms = found.inequality.items()
            return sum(Fraction(c * masses.get(x, 0), set_partitions_of(x)) for x, c in terms)

        assert left_side(law) < 0
        assert all(left_side(subsets(urn, n)) >= 0 for urn in shapes(found.greatest + 1))
    if found.paintboxes:
        mixed = Counter()
        for atoms, weight in found.paintboxes.items():
            assert sum(atoms) <= 1
            mixed += {shape: weight * p for shape, p in painted(atoms, n).items()}
        assert mixed == law


UNIFORM, BY_SIZE = "product_partition(1)", "product_partition(n_j)"
AT_MOST_PAIRS, THREES = "product_partition(if(n_j <= 2, 1, 0))", "from_compositions({(3, 3, 3): 1})"


@pytest.mark.parametrize(
    ("model", "greatest"),
    [
        (UNIFORM, {1: inf, 4: inf, 6: inf, 8: inf}),
        (BY_SIZE, {3: inf, 4: 12, 5: 16, 6: 11, 8: 13}),
        (AT_MOST_PAIRS, {3: 4, 4: 4, 6: 6}),
        (THREES, {3: 9, 4: 9}),
        ("weights(1, 1)", {2: inf}),
    ],
)
def test_the_known_laws_extend_as_far_as_is_known(model, greatest):
    for n, expected in greatest.items():
        found = ep.extend(model, n)
        assert found.greatest == expected
        assert bool(found) == bool(found.paintboxes) == (expected == inf)
        recheck(found, ep.shape_law(model, n))


def test_a_law_near_the_paintboxes_extends_far():
    law = ep.Law({(3,): "163/1000", (2, 1): "711/1000", (1, 1, 1): "126/1000"})
    found = ep.extend(law)
    assert found.greatest == 57
    assert margin(found.law, 3) == dict(law)


@pytest.mark.parametrize("seed", range(25))
def test_draws_from_random_urns_extend_at_least_to_the_urns(seed):
    rng = Random(seed)
    n = rng.randint(3, 6)
    balls = n + rng.randint(0, 5)
    urns = rng.sample(list(shapes(balls))[1:-1], 1 if balls < 5 else rng.randint(1, 3))
    law = margin(dict.fromkeys(urns, Fraction(1, len(urns))), n)
    to = balls + rng.randint(0, 8)
    found = ep.extend(ep.Law(law), to=to)
    assert found.reached >= balls
    assert bool(found) == (found.reached == to) == (found.law is not None)
    recheck(found, law)


@pytest.mark.parametrize("model", [UNIFORM, "coupon(3)"])
def test_eight_items_extend_to_fifty(model):
    found = ep.extend(model, 8, to=50)
    assert found and found.reached == 50
    recheck(found, ep.shape_law(model, 8))


def test_a_chance_too_small_for_a_float_still_decides():
    tiny = Fraction(1, 10**400)
    law = {(2, 2): tiny, (4,): 1 - tiny}
    found = ep.extend(ep.Law(law))
    assert found.greatest == 4
    recheck(found, law)


def test_the_inequality_is_in_small_integers_and_is_printed():
    found = ep.extend(BY_SIZE, 4)
    assert max(map(abs, found.inequality.values())) <= 12
    assert "law of 13 items has 11 p(3, 1) − 9 p(2, 2) + p(2, 1, 1) ≥ 0" in str(found)


def test_a_proved_model_has_no_end_at_any_n_or_value():
    assert ep.extend("pitman_yor()", 1000).greatest == inf


def test_a_paintbox_off_the_grid_is_undecided():
    law = ep.shape_law("paintbox([1/7, 6/7])", 4)
    found = ep.extend(law)
    assert (found.greatest, found.reached) == (None, 60)
    recheck(found, law)
    with pytest.raises(ep.UndecidedError, match="extends to 60 items"):
        bool(found)


def test_a_law_of_set_partitions_is_judged_by_its_shapes():
    assert ep.extend(ep.partition_law(BY_SIZE, 4)).greatest == 12


@pytest.mark.parametrize(
    ("ask", "error"),
    [
        (lambda: ep.extend("weights(1, 1)", 3), ep.RefutedError),
        (lambda: ep.extend("eppf(1/2)", 3), ep.RefutedError),
        (lambda: ep.extend(ep.partition_law("weights(1, 1)", 3)), ep.RefutedError),
        (lambda: ep.extend(ep.shape_law("weights(1, 1)", 3)), ep.InputError),
        (lambda: ep.extend(ep.shape_law("crp(1)", 4, given=(2,))), ep.InputError),
        (lambda: ep.extend(ep.shape_law("crp(1)", 2, digits=5)), ep.InputError),
        (lambda: ep.extend(ep.Law({(2,): 1 / 3, (1, 1): 2 / 3})), ep.InputError),
        (lambda: ep.extend(ep.block_count_law("crp(1)", 3)), ep.InputError),
        (lambda: ep.extend("product_partition(n_j + a)", 3), ep.InputError),
        (lambda: ep.extend(BY_SIZE), ep.InputError),
        (lambda: ep.extend(BY_SIZE, 4, to=3), ep.InputError),
        (lambda: ep.extend(BY_SIZE, 4, to=61), ep.LimitError),
        (lambda: ep.extend(BY_SIZE, 13), ep.LimitError),
    ],
)
def test_what_cannot_be_asked_is_refused(ask, error):
    with pytest.raises(error):
        ask()


@pytest.mark.parametrize(
    ("arguments", "status", "greatest"),
    [
        ([BY_SIZE, "-n", "4"], 0, 12),
        ([BY_SIZE, "-n", "4", "--to", "12"], 0, None),
        ([BY_SIZE, "-n", "4", "--to", "13"], 1, 12),
        ([UNIFORM, "-n", "4"], 0, "inf"),
        (["from_compositions({(2, 1): 1/10^6, (1, 1, 1): 1 - 1/10^6})"], 3, None),
    ],
)
def test_the_command_gives_its_answer_in_json_and_in_its_status(arguments, status, greatest):
    result = CliRunner().invoke(commands, ["extend", *arguments, "--format", "json"])
    written = json.loads(result.stdout)
    assert result.exit_code == status
    assert (written["law"] is None) == (status == 1)
    assert (written["inequality"] is not None) == (greatest == 12)
    assert written["greatest"] == greatest
