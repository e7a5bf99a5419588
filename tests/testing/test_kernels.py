"""`assert_invariant` passes correct moves in each style, and catches planted faults."""

import math
import random
import threading
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import count

import numpy as np
import pytest

import exactpart as ep
from exactpart import testing
from exactpart.testing.frequencies import ChainsTest

pytestmark = pytest.mark.usefixtures("frozen_heap", "short_pilot")

assert_invariant = partial(testing.assert_invariant, runs=2000)  # a tenth, to save time

# These spare a second container, and after a failure the second try with labels from 1.
ONE_WAY = {"container": list, "first_label": 1}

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
    result = assert_invariant(kernel, "crp(1)", n=3, runs=600)
    assert result.method != "statistical"
    assert result.irreducible


def test_one_part_in_a_million_is_caught_at_two_items():
    error = failure(partial(one_site, alpha=1.000001), "crp(1)")
    assert (error.n, error.expected, error.found) == (2, Fraction(1, 2), Fraction(10**6, 2000001))


def test_a_last_block_skipped_when_a_count_is_zero_is_caught():
    kernel = partial(with_arrays, skip_last=True)
    assert (
        failure(
            lambda z, rng: kernel(z - 1, rng) + 1, "crp(1)", n=3, container=np.array, first_label=1
        ).n
        == 2
    )


def test_a_split_merge_move_needs_its_hastings_ratio():
    assert assert_invariant(split_merge, "crp(2)", **ONE_WAY).irreducible
    assert failure(partial(split_merge, hastings=False), "crp(2)", 3).n == 3


@pytest.mark.parametrize("likelihood", [evidence, lambda x: 1e-200 * float(evidence(x))])
def test_the_posterior_is_invariant_under_its_own_move_only(likelihood):
    kernel = partial(one_site, alpha=Fraction(1), data=DATA)
    result = assert_invariant(kernel, "crp(1)", 3, likelihood, **ONE_WAY)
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

    with pytest.raises(AssertionError, match=r"From the labels \[.*relabel=True.*IndexError"):
        assert_invariant(kernel, "crp(1)", n=3)


def test_labels_can_count_from_one_in_a_stated_container():
    def kernel(z, rng):
        return with_arrays(z - 1, rng) + 1

    assert (
        assert_invariant(kernel, "crp(1)", n=3, container=np.array, first_label=1).method
        == "partial"
    )


def test_a_move_that_cannot_be_followed_gets_a_statistical_test():
    def kernel(labels, rng, alpha=1):
        rng.gauss(0, 1)
        return one_site(labels, rng, alpha=alpha)

    result = assert_invariant(kernel, "crp(1)", 3, **ONE_WAY)
    assert (result.exact, result.irreducible, result.false_alarm) == (False, True, 1e-6)
    assert "statistical" in str(failure(partial(kernel, alpha=3), "crp(1)", 3, **ONE_WAY))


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


def test_a_kernel_that_changes_a_copy_of_a_list_is_given_an_array():
    def merge_everything(z, rng):
        np.asarray(z)[:] = 0

    assert failure(merge_everything, "crp(1)").found == 1


@pytest.mark.parametrize(
    "kernel",
    [
        lambda z, rng: z,
        lambda z, rng: [x + 1 for x in z],
        lambda z, rng: one_site(list(z), rng) and None,
        lambda z, rng: rng.gauss(0, 1) and z,
    ],
)
def test_a_kernel_that_never_moves_does_not_pass(kernel):
    assert "never moves" in str(failure(kernel, "crp(1)", n=3, runs=100, first_label=1))


def test_there_is_nowhere_to_move_in_a_law_of_one_partition():
    assert assert_invariant(lambda z, rng: z, "coupon(1)").exact


def test_a_kernel_is_confirmed_with_a_real_generator():
    def kernel(z, rng: np.random.Generator):
        return rng.integers(3 if type(rng) is np.random.Generator else 2, size=len(z))

    assert "real runs" in str(failure(kernel, "coupon(2)", n=2, runs=1000))
    assert not assert_invariant(kernel, "coupon(3)", n=2, runs=1000).exact


def unfollowed(z, rng, alpha, collide=False):
    """A lean one-site Gibbs step, whose float() the replay cannot follow."""
    n = len(z)
    i, u = int(rng.random() * n), float(rng.random()) * (n - 1 + alpha)
    z[i] = z[(i + 1 + int(u)) % n] if u < n - 1 else len(set(z)) if collide else max(z) + 1


def test_a_kernel_that_cannot_be_followed_is_fed_its_own_labels():
    kernel = partial(unfollowed, alpha=1.5, collide=True)
    assert failure(kernel, "crp(1.5)", runs=20_000, first_label=1, container=list).found > 0
    assert assert_invariant(kernel, "crp(1.5)", runs=2000, relabel=True)


def test_an_alpha_that_is_a_tenth_off_is_caught_in_the_long_run():
    options = {"runs": 20_000, "first_label": 1, "container": list}
    assert "long run" in str(failure(partial(unfollowed, alpha=1.65), "crp(1.5)", **options))


def test_labels_that_are_the_indices_of_sticks_are_given_time_to_settle():
    def step(z, rng, sticks=25):
        counts = np.bincount(z, minlength=sticks)
        v = np.append(rng.beta(1 + counts, 1.5 + len(z) - counts.cumsum())[:-1], 1)
        w = v * np.append(1, np.cumprod(1 - v[:-1]))
        return w.cumsum().searchsorted(rng.random(len(z)) * w.sum())

    assert not assert_invariant(step, "crp(1.5)", n=2, container=list).exact


def test_the_test_of_chains_keeps_its_false_alarm_rate_however_slowly_they_mix(monkeypatch):
    monkeypatch.setattr("exactpart.testing.frequencies.FALSE_ALARM", 0.1)
    rng, law = np.random.default_rng(0), {"a": 0.1, "b": 0.9}

    def alarm(p):
        test, stuck = ChainsTest(law, 1), (rng.random(100) < p).tolist()
        return any(test.differences_after(Counter({"ba"[x]: 50})) for x in stuck)

    assert sum(alarm(0.1) for _ in range(100)) <= 10
    assert all(alarm(0.4) for _ in range(20))


class Normals:
    """Collapsed Gibbs for unit normals whose means are N(0, 4). It keeps each cluster's sum."""

    def __init__(self, labels, x, stale=False):
        self.z, self.x, self.stale = list(labels), x, stale
        self.sums = {c: sum(x[i] for i, z in enumerate(labels) if z == c) for c in labels}

    def step(self, rng):
        z, i = self.z, rng.randrange(len(self.z))
        sizes, x = Counter(z[:i] + z[i + 1 :]), self.x[i]
        sums = {c: self.sums[c] - (c == z[i]) * x for c in sizes} | {max(z) + 1: 0}
        variances = {c: 1 / (0.25 + sizes[c]) for c in sums}
        weights = [
            (sizes[c] or 1.5) * math.exp(-((x - v * sums[c]) ** 2) / (2 + 2 * v)) / (1 + v) ** 0.5
            for c, v in variances.items()
        ]
        z[i] = rng.choices(list(sums), weights)[0]
        self.sums = sums | {z[i]: sums[z[i]] + x * (0.999 if self.stale else 1)}
        return z[i] in sizes  # a report, and no new state


def judge_normals(x, stale=False, **options):
    def log_likelihood(partition):
        blocks = [[float(x[i - 1]) for i in block] for block in partition.blocks]
        terms = (2 * sum(b) ** 2 / (1 + 4 * len(b)) - math.log(1 + 4 * len(b)) / 2 for b in blocks)
        return sum(terms) - 5000

    options |= {"init": partial(Normals, x=x, stale=stale), "labels_of": lambda state: state.z}
    options |= ONE_WAY
    return assert_invariant(Normals.step, "crp(1.5)", 3, log_likelihood=log_likelihood, **options)


def test_a_kernel_with_its_own_state_passes_and_a_slightly_stale_sum_shows():
    result = judge_normals([0.1, 0.5, 1.9])
    assert (result.method, result.irreducible, result.tolerance) == ("partial", True, 1e-9)
    with pytest.raises(testing.Mismatch, match=r"(?s)after 2 steps.*stale"):
        judge_normals([0.1, 0.5, 1.9], stale=True)


def test_single_precision_data_pass_and_a_tolerance_tightens_that():
    x = np.float32([0.1, 0.5, 1.9])
    result = judge_normals(x)
    assert result.method == "partial"
    assert 1e-9 < result.largest_error < 1e-6
    assert f"{result.largest_error:.2g}" in str(result)
    with pytest.raises(testing.Mismatch):
        judge_normals(x, tolerance=1e-10)


def test_a_state_that_knows_whose_turn_it_is_passes():
    def step(state, rng):
        z, i = state
        return reseat(z, i, rng, new=lambda sizes: min({0, 1, 2} - set(sizes))), (i + 1) % 3

    result = assert_invariant(step, "crp(1)", 3, init=lambda z: (z, 0), labels_of=lambda x: x[0])
    assert (result.exact, result.irreducible) == (True, True)


def test_a_state_that_cannot_be_copied_gets_a_statistical_test():
    def init(labels):
        return labels, threading.Lock()

    options = {"init": init, "labels_of": lambda state: state[0], "runs": 500, **ONE_WAY}
    result = assert_invariant(lambda state, rng: sweep(state[0], rng), "crp(1)", 3, **options)
    assert "cannot be copied" in str(result)


def test_a_state_that_seeds_its_own_generator_is_refused():
    options = {"init": lambda z: (z, random.Random(0)), "labels_of": lambda state: state[0]}
    with pytest.raises(ep.InputError, match="seeds its own generator"):
        assert_invariant(lambda state: sweep(*state), "crp(1)", **options)


def test_a_log_likelihood_may_rule_partitions_out():
    def kernel(labels, rng):
        return [0, 1, 1] if rng.randrange(3) else [0, 0, 0]

    allowed = {(0, 0, 0): 0, (0, 1, 1): math.log(4)}
    log_likelihood = lambda x: allowed.get(x.labels, -math.inf)  # noqa: E731
    assert assert_invariant(kernel, "crp(1)", 3, log_likelihood=log_likelihood).exact
    with pytest.raises(ep.InputError, match="not both"):
        assert_invariant(kernel, "crp(1)", 3, evidence, log_likelihood=log_likelihood)


def test_a_state_may_be_made_with_the_generator_and_keep_it():
    class Sampler:
        def __init__(self, labels, rng):
            self.labels, self.rng = list(labels), rng

        def step(self):
            one_site(self.labels, self.rng, alpha=2)

    judge = partial(assert_invariant, Sampler.step, n=3, init=Sampler, labels_of=lambda x: x.labels)
    assert judge("crp(2)").method == "partial"
    with pytest.raises(testing.Mismatch, match="after one step"):
        judge("crp(2.001)")


def test_a_step_may_change_a_dict_and_return_a_report():
    def step(state, rng):
        return {"blocks": len(set(one_site(state["z"], rng)))}

    options = {"init": lambda z: {"z": list(z)}, "labels_of": lambda state: state["z"]}
    assert assert_invariant(step, "crp(1)", 3, **options).method == "partial"


def test_a_fault_in_every_hundredth_step_shows():
    def step(state, rng):
        labels, time = list(state[0]), state[1] + 1
        if time % 100 == 0:
            return [0] * len(labels), time
        return one_site(labels, rng, alpha=9) if rng.random() < 0.2 else labels, time

    with pytest.raises(testing.Mismatch, match="long run"):
        assert_invariant(
            step, "crp(9)", 3, init=lambda z: (z, 0), labels_of=lambda x: x[0], **ONE_WAY
        )


def test_an_init_that_ignores_its_labels_is_refused():
    with pytest.raises(ep.InputError, match="must keep its partition"):
        assert_invariant(one_site, "crp(1)", init=lambda labels: [0] * len(labels))
