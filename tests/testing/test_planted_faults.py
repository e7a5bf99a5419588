"""One fault at a time is planted in right code of each idiom: each is caught, and the rest pass."""

import math
import random
from collections import Counter
from functools import partial

import pytest

from exactpart.testing import Mismatch, assert_invariant, assert_samples_from
from tests.testing.test_replay_idioms import PICKS, running_sum

pytestmark = pytest.mark.usefixtures("frozen_heap", "short_pilot")

ALPHAS = dict(zip(PICKS, random.Random(12).choices([0.3, 0.7, 1.5, 2.5, 4], k=len(PICKS))))
FAULTS = ["size off by one", "wrong alpha", "singleton twice", "stale count", "colliding label"]
# A sampler is tried in every idiom, and a kernel, which costs more, in three.
KERNEL_IDIOMS = ["choice with p", "bisect", "global random"]


def unfollowed(w, rng):
    return running_sum(w, float(rng.random()) * sum(w))


def weights(counts, alpha, fault):
    sizes = list(counts.values())
    if fault == "size off by one":
        sizes = [size + 1 for size in sizes]
    if fault == "singleton twice":
        sizes = [2 if size == 1 else size for size in sizes]
    return [*sizes, alpha * 1.1 if fault == "wrong alpha" else alpha]


def sampler(n, rng, pick, alpha, fault):
    labels, counts = [], Counter()
    for _ in range(n):
        new = min(len(counts), 1) if fault == "colliding label" else len(counts)
        labels.append([*counts, new][pick(weights(counts, alpha, fault), rng)])
        if fault != "stale count" or labels[-1] == new:
            counts[labels[-1]] += 1
    return labels


class Restaurant:
    """A Gibbs sampler that keeps its counts from step to step."""

    def __init__(self, labels, pick, alpha, fault):
        self.labels, self.counts = list(labels), Counter(labels)
        self.pick, self.alpha, self.fault = pick, alpha, fault

    def step(self, rng):
        i = math.floor(rng.random() * len(self.labels))
        old, fault = self.labels[i], self.fault
        new = len(self.counts) if fault == "colliding label" else max(self.labels) + 1
        self.counts[old] -= 1
        counts = {z: m for z, m in self.counts.items() if z in self.labels and m > 0}
        w = weights(counts, self.alpha, fault)
        self.labels[i] = z = [*counts, new][self.pick(w, rng)]
        self.counts = Counter({z: m for z, m in counts.items() if z in self.labels})
        if fault != "stale count" or z == new:
            self.counts[z] += 1


def judge_kernel(pick, alpha, fault, **options):
    init = partial(Restaurant, pick=pick, alpha=alpha, fault=fault)
    return assert_invariant(
        Restaurant.step, f"crp({alpha})", init=init, labels_of=lambda x: x.labels, **options
    )


@pytest.mark.parametrize("idiom", PICKS)
def test_a_sampler_passes_only_without_a_fault(idiom, monkeypatch):
    monkeypatch.setattr("exactpart.testing.samplers.CONFIRMING_RUNS", 100)
    pick, alpha = PICKS[idiom], ALPHAS[idiom]
    planted = partial(sampler, pick=pick, alpha=alpha)
    assert assert_samples_from(partial(planted, fault=None), f"crp({alpha})", 3, min_n=3).exact
    for fault in FAULTS:
        with pytest.raises(Mismatch):
            assert_samples_from(partial(planted, fault=fault), f"crp({alpha})", 3, min_n=3)


def test_an_unfollowed_sampler_passes_only_without_a_fault():
    planted = partial(sampler, pick=unfollowed, alpha=1.5)
    assert not assert_samples_from(partial(planted, fault=None), "crp(1.5)", 4, runs=20_000).exact
    for fault in FAULTS:
        with pytest.raises(Mismatch, match="statistical"):
            assert_samples_from(partial(planted, fault=fault), "crp(1.5)", 4, runs=20_000)


@pytest.mark.parametrize("idiom", KERNEL_IDIOMS)
def test_a_kernel_passes_only_without_a_fault(idiom):
    judge = partial(
        judge_kernel,
        pick=PICKS[idiom],
        alpha=ALPHAS[idiom],
        n=3,
        first_label=1,
        runs=600,
        container=list,
    )
    result = judge(fault=None)
    assert (result.method, result.irreducible) == ("partial", True)  # for its labels grow
    for fault in FAULTS:
        with pytest.raises(Mismatch):
            judge(fault=fault)


@pytest.mark.parametrize("fault", [None, "stale count", "colliding label"])
def test_an_unfollowed_kernel_passes_only_without_a_fault(fault):
    judge = partial(
        judge_kernel, pick=unfollowed, alpha=1.5, n=3, runs=2000, first_label=1, container=list
    )
    if fault is None:
        assert not judge(fault=None).exact
    else:
        with pytest.raises(Mismatch, match="statistical"):
            judge(fault=fault)
