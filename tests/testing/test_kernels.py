"""`assert_invariant` passes correct moves in each style, and catches planted faults."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import count

import numpy as np
import pytest

import exactpart as ep
from exactpart import testing
from exactpart.testing import assert_invariant

DATA = [1, 1, 0, 1]


def evidence(partition):
    """The Beta(1, 1)-Bernoulli marginal likelihood."""
    result = Fraction(1)
    for block in partition.blocks:
        ones = sum(DATA[i - 1] for i in block)
        result /= (len(block) + 1) * math.comb(len(block), ones)
    return result


def reseat(labels, i, rng, alpha=1, data=None, new=None):
    others = [j for j in range(len(labels)) if j != i]
    sizes = Counter(labels[j] for j in others)
    weights = [*sizes.values(), alpha]
    if data:
        alike = Counter(labels[j] for j in others if data[j] == data[i])
        weights = [m * Fraction(alike[z] + 1, m + 2) for z, m in sizes.items()] + [alpha / 2]
    fresh = new(sizes) if new else max(labels) + 1
    labels[i] = rng.choices([*sizes, fresh], weights)[0]
    return labels


def one_site(labels, rng, **options):
    return reseat(labels, rng.randrange(len(labels)), rng, **options)


def sweep(labels, rng, **options):
    for i in range(len(labels)):
        reseat(labels, i, rng, **options)  # in place, and None is returned


def with_arrays(z, rng, skip_last=False):
    z = z.copy()
    i = rng.integers(len(z))
    z[i] = -1
    counts = [np.sum(z == k) for k in range(max(z) + 1)]
    if skip_last and 0 in counts:
        counts[-1] = 0
    weights = np.array([*counts, 1])
    z[i] = rng.choice(len(weights), p=weights / weights.sum())
    return z


def with_tuples(labels, rng):
    moved = one_site(list(labels), rng)
    return labels[:0] + tuple(moved)


def split_merge(labels, rng, hastings=True):
    i, j = rng.sample(range(len(labels)), 2)
    members = [x for x, z in enumerate(labels) if z in (labels[i], labels[j])]
    proposal, splitting = list(labels), labels[i] == labels[j]
    for x in members:
        if not splitting:
            proposal[x] = labels[i]
        elif x == j or (x != i and rng.random() < 0.5):
            proposal[x] = max(labels) + 1

    def weight(z):
        return math.prod(2 * math.factorial(m - 1) for m in Counter(z).values())

    ways = 2 ** (len(members) - 2) if hastings else 1
    ratio = weight(proposal) / weight(labels) * (ways if splitting else 1 / ways)
    return proposal if np.log(rng.random()) < np.log(ratio) else labels


def failure(*arguments, **options):
    with pytest.raises(testing.Mismatch) as caught:
        assert_invariant(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    "kernel",
    [
        one_site,
        sweep,
        with_arrays,
        with_tuples,
        lambda labels, rng: ep.SetPartition.from_labels(one_site(labels, rng)).blocks,
        partial(one_site, new=lambda sizes, ids=count(100): next(ids)),  # noqa: B008
    ],
)
def test_a_gibbs_move_is_invariant_and_irreducible_in_each_style(kernel):
    result = assert_invariant(kernel, "crp(1)", n=3)
    assert (result.exact, result.irreducible) == (True, True)


def test_one_part_in_a_million_is_caught_at_two_items():
    error = failure(partial(one_site, alpha=1.000001), "crp(1)")
    assert (error.n, error.expected, error.found) == (2, Fraction(1, 2), Fraction(10**6, 2000001))


def test_a_last_block_skipped_when_a_count_is_zero_is_caught():
    assert failure(partial(with_arrays, skip_last=True), "crp(1)", n=3).n == 2


def test_a_split_merge_move_needs_its_hastings_ratio():
    assert assert_invariant(split_merge, "crp(2)").irreducible
    assert failure(partial(split_merge, hastings=False), "crp(2)", 3).n == 3


@pytest.mark.parametrize("likelihood", [evidence, lambda x: 1e-200 * float(evidence(x))])
def test_the_posterior_is_invariant_under_its_own_move_only(likelihood):
    kernel = partial(one_site, alpha=Fraction(1), data=DATA)
    result = assert_invariant(kernel, "crp(1)", 3, likelihood)
    assert (result.tolerance is None) == (likelihood is evidence)
    assert "posterior" in str(failure(one_site, "crp(1)", 3, likelihood))
    assert failure(kernel, "crp(1)", 2).n == 2


def test_a_move_of_one_item_is_invariant_but_not_irreducible():
    assert assert_invariant(lambda z, rng: reseat(z, 0, rng), "crp(1)").irreducible is False


def test_an_ambiguous_randint_passes_only_what_holds_for_both_libraries():
    def kernel(labels, rng, alpha=1):
        i = rng.randint(0, len(labels) - 1)  # NumPy would never move the last item
        labels[i] = (
            9 if rng.random() * (alpha + 2) < alpha else labels[i - 1 - int(2 * rng.random())]
        )

    assert "both libraries" in str(assert_invariant(kernel, "crp(1)", n=3, relabel=True))
    with pytest.raises(testing.Mismatch, match="other library"):
        assert_invariant(partial(kernel, alpha=2), "crp(1)", n=3, relabel=True)


def recolour(labels, rng, steps=(-1, 1)):
    """Move one item round a circle of four colours. How it moves depends on the labels."""
    i = rng.randrange(len(labels))
    labels[i] = (labels[i] + rng.choice(steps)) % 4
    return labels


def test_irreducibility_is_judged_on_the_support():
    def kernel(labels, rng):
        labels[rng.randrange(len(labels))] = rng.randrange(2)

    assert assert_invariant(kernel, "coupon(2)").irreducible
    assert failure(one_site, "coupon(2)", n=3).n == 3


def test_a_move_that_depends_on_the_labels_is_judged_in_the_long_run():
    assert assert_invariant(recolour, "coupon(4)", n=3).irreducible
    assert failure(recolour, "coupon(3)", n=3).n == 2
    assert failure(recolour, "coupon(4)", n=3, relabel=True).n == 2


def test_a_move_that_is_right_only_without_gaps_must_not_be_fed_its_own_gaps():
    def kernel(labels, rng):
        return one_site(labels, rng, new=lambda sizes: len(set(labels)))

    assert assert_invariant(kernel, "crp(1)", n=3, relabel=True).exact
    assert "moves differently from" in str(failure(kernel, "crp(1)", n=3))


def test_a_crash_shows_the_labels_that_cause_it():
    def kernel(labels, rng):
        return [[1, 2, 3][z] for z in labels]

    with pytest.raises(AssertionError, match=r"From the labels \[.*IndexError") as caught:
        assert_invariant(kernel, "crp(1)", n=3)
    assert "relabel=True" in caught.value.__notes__[0]


def test_labels_can_count_from_one_in_a_stated_container():
    def kernel(z, rng):
        return with_arrays(z - 1, rng) + 1

    assert assert_invariant(kernel, "crp(1)", n=3, container=np.array, first_label=1).exact


def test_a_move_that_cannot_be_followed_gets_a_statistical_test():
    def kernel(labels, rng, alpha=1):
        rng.gauss(0, 1)
        return one_site(labels, rng, alpha=alpha)

    result = assert_invariant(kernel, "crp(1)", runs=4000)
    assert (result.exact, result.irreducible, result.false_alarm) == (False, True, 1e-6)
    assert "statistical" in str(failure(partial(kernel, alpha=3), "crp(1)", runs=4000))


@pytest.mark.parametrize(
    ("likelihood", "words"),
    [
        (lambda x: math.log(evidence(x)), "not a logarithm"),
        (lambda x: math.nan, "finite"),
        (lambda x: 0.0, "underflows"),
        (lambda x: DATA[x.blocks[-1][-1]], "count the items from 1"),
    ],
)
def test_a_senseless_likelihood_is_refused(likelihood, words):
    with pytest.raises(ep.InputError, match=words):
        assert_invariant(one_site, "crp(1)", likelihood=likelihood)


def test_a_kernel_for_labels_from_one_is_told_how_to_ask():
    def kernel(labels, rng):
        labels[rng.randrange(len(labels))] = rng.randrange(1, 3)

    with pytest.raises(testing.Mismatch, match="pass first_label=1"):
        assert_invariant(kernel, "coupon(2)", n=3)
    assert assert_invariant(kernel, "coupon(2)", n=3, first_label=1).irreducible
