"""A proof names each theorem that it takes as known, with its source, in every format."""

from inspect import isabstract

import pytest

import exactpart as ep
from exactpart.candidates.candidate import Candidate

LEE, DUALITY, KINGMAN = "Trippa (2013)", "Pitman (1999)", "Kingman (1978)"
BERTOIN, EWENS, STICKS, GEM = "Bertoin (2006)", "Ewens (1972)", "Pitman (1995)", "Sethuraman (1994)"
SOURCES = LEE, DUALITY, KINGMAN, BERTOIN, EWENS, STICKS, GEM

SPLIT = "fragment(pitman_yor(sigma=a*b, theta=t), pitman_yor(sigma=a, theta=-a*b))"
MERGED = "coagulate(pitman_yor(sigma=1/2, theta=1), pitman_yor(sigma=1/2, theta=2))"
BROKEN = "size_biased_sticks(a=1/2, b=1 + j/2)"


def sources_in(text):
    return {source for source in SOURCES if source in text}


def assert_cites(result, sources):
    assert sources_in(result.to_text()) == sources_in(result.to_latex()) == sources
    known = result.to_dict()["known"]
    assert sources_in(" ".join(x["source"] for x in known)) == sources
    assert all(x["name"] and x["statement"] for x in known)


@pytest.mark.parametrize(
    ("model", "sources"),
    [
        ("weights(n_j, 2)", {LEE}),
        ("paintbox([1/2, 1/3])", {KINGMAN}),
        ("fragment(crp(1), crp(2))", {LEE, BERTOIN}),
        (MERGED, {LEE, BERTOIN, DUALITY}),
        (BROKEN, {LEE, STICKS}),
        (f"mixture([(1/2, {BROKEN}), (1/2, paintbox([1/2]))])", {LEE, STICKS, KINGMAN}),
        (f"with_dust({BROKEN}, 1/3)", {LEE, STICKS}),
    ],
)
def test_a_check_cites_what_it_rests_on_and_nothing_else(model, sources):
    verdict = ep.check(model)
    assert verdict.status == "proved"
    assert_cites(verdict, sources)


@pytest.mark.parametrize(
    ("first", "second", "sources"),
    [
        (SPLIT, "pitman_yor(sigma=a, theta=t)", {DUALITY}),
        ("pitman_yor(sigma=1/4, theta=1)", MERGED, {DUALITY}),
        (f"mixture([(1, {MERGED})])", "pitman_yor(sigma=1/4, theta=1)", {DUALITY}),
        (BROKEN, "pitman_yor(sigma=1/2, theta=1)", {STICKS}),
        ("iid_sticks(Beta(a=1, b=2))", "crp(2)", {GEM}),
        ("product_partition(2*(n_j - 1)!)", "crp(2)", {EWENS}),
        ("weights(2*n_j, 4)", "crp(2)", set()),
    ],
)
def test_a_comparison_says_in_its_headline_which_identity_it_assumes(first, second, sources):
    verdict = ep.same_law(first, second)
    assert verdict.status == "proved"
    assert_cites(verdict, sources | {LEE})
    assert_cites(verdict.proof, sources | {LEE})
    assert ("as known" in verdict.to_text().splitlines()[0]) == bool(sources)


def test_the_paper_s_proof_of_an_eppf_needs_no_lemma_on_rules():
    verdict = ep.check("product_partition(2*(n_j - 1)!)")
    assert sources_in(verdict.to_text()) == {EWENS, LEE}
    assert sources_in(verdict.to_latex()) == {EWENS}


def test_a_counterexample_needs_no_theorem():
    verdict = ep.same_law(MERGED, "crp(1)")
    assert verdict.status == "refuted"
    assert "known" not in verdict.to_dict() and not sources_in(verdict.to_text())


def test_solve_cites_what_it_rests_on():
    assert_cites(ep.solve("weights(n_j - s, a + b*k)"), {LEE, KINGMAN})


def test_each_class_that_declares_an_equivalent_states_the_theorem():
    def descendants(cls):
        return [x for child in cls.__subclasses__() for x in (child, *descendants(child))]

    for name in ep.__all__:
        getattr(ep, name)  # so that every family is loaded
    ours = (x for x in descendants(Candidate) if x.__module__.startswith("exactpart."))
    declaring = [x for x in ours if x.equivalent is not Candidate.equivalent and not isabstract(x)]
    assert len(declaring) >= 6
    assert all(x.identity.statement for x in declaring)
