"""Verdicts that turn on one point: a single state, or a single parameter value."""

import pytest
from flint import fmpq

import exactpart as ep
from exactpart.candidates.rules import steps
from exactpart.certificates.counterexamples import unbalanced, unequal_seatings
from exactpart.models.model import candidate_of
from exactpart.verification.prover.attempt import has_probabilities, is_plainly_reached
from exactpart.verification.prover.probes import mass_is_not_one

EWENS = "prod((n_j - 1)!)/n!"
ONLY_AT_4_3_1 = "count(4)*count(3)*count(1) == 1"


def outcome(verdict):
    return verdict.status, verdict.n, verdict.condition


# Each n is worked out by hand.
@pytest.mark.parametrize(
    ("model", "where", "n", "condition"),
    [
        # undefined, or off, only in another order of the blocks
        ("weights(n_j + 0/(n_j*j - 4), 1)", None, 4, "probability"),
        ("weights(n_j + if(j == 2 and n_j == 2, 0/a, 0), 1)", "0 <= a <= 1", 4, "probability"),
        (f"eppf({EWENS} + if(n == 3 and k == 2, (sum(j*n_j) - 13/3)/100, 0))", None, 3, "symmetry"),
        (f"eppf({EWENS} + 0/(sum(j*n_j) - 5))", None, 3, "probability"),
        # undefined at one value, or negative at every value
        (f"eppf({EWENS}*a/a)", "0 <= a <= 1", 1, "probability"),
        ("eppf(if(n == 1, 1, if(k == 1, 2 + a^2, -1 - a^2)))", None, 2, "probability"),
        ("weights(n_j, if(n == 3, -1 - a^2, 1 + a^2))", "a > 0", 4, "probability"),
        ("weights(n_j, 1 + 0*log(if(n < 3, a, -a)))", None, 4, "probability"),
        ("eppf(if(n == 1, 1, if(k == 1, 2 - a + a^2, a - a^2 - 1)))", None, 2, "probability"),
        ("weights(n_j, b - a)", "a > b", 2, "probability"),
        ("ppf(2, -1)", None, 2, "probability"),
        ("weights(a*n_j + if(n == 2, 0/a, 0), 1)", "0 <= a <= 1", 3, "probability"),
        ("weights(n_j + 0/(n_j*j - 4), a)", None, 5, "probability"),  # a = 0 puts it off by one
        # a seat that is shut at one value only, and opens later
        ("weights(n_j*if(n == 1, a, 1), 1)", "a == 0", 3, "balance"),
        ("weights(n_j*if(n == 1, a, 1), 1)", "a*(a - 1) == 0", 3, "balance"),
        # just past the states that are listed first
        ("weights(n_j, if(n < 8, 1, 2))", None, 9, "balance"),
        ("weights(n_j, 1 + 0/(n - 8))", None, 9, "probability"),
        (f"weights(n_j, if(n < 8, 1, if({ONLY_AT_4_3_1}, -1, 2)))", None, 9, "probability"),
        # late failures
        ("weights(n_j, 1 + 0/(k - 20))", None, 21, "probability"),
        ("weights(n_j*(20 - n), if(n == 20, 1, 20 - n))", None, 21, "balance"),
        ("weights(n_j*if(n == 20, -1, 1), 1)", None, 21, "probability"),
        ("weights(n_j, if(n == 20, -1, 1))", None, 21, "probability"),
        ("weights(n_j*(30000 - n_j)/(30000 - n_j), 1)", None, 30001, "probability"),
        ("weights(n_j + if(n_j == 20 and a == 5/7, 1, 0), 1)", "0 < a < 1", 21, "balance"),
        ("weights(n_j, if(n == 20 and k == 7 and count(1) < 7, 2, 1))", None, 21, "balance"),
        ("eppf(ff(2, k) prod(n_j!)/rf(2, n)*(k - 20)/(k - 20))", None, 20, "probability"),
        ("eppf(ff(2, k) prod(n_j!)/rf(2, n)*Gamma(20 - k)/Gamma(20 - k))", None, 20, "probability"),
        (f"eppf({EWENS}*if(n < 20, 1, 1/2))", None, 20, "probability"),
    ],
)  # fmt: skip
def test_a_failure_at_one_point_is_found(model, where, n, condition):
    model = ep.parse(model, where)
    assert outcome(ep.check(model)) == ("refuted", n, condition)
    assert outcome(ep.check(model, n)) == ("refuted", n, condition)
    if n > 1:
        assert outcome(ep.check(model, n - 1)) == ("verified", n - 1, None)


@pytest.mark.parametrize(
    ("model", "where"),
    [
        ("weights(n_j + if(a == 0 and k > 1, 1, 0), a)", "a >= 0"),  # wrong where it never goes
        ("weights(n_j*if(a == 0 and k > 1, -1, 1), a)", "a >= 0"),
        ("weights(a*n_j + if(a == 0 and n_j > 1, 1, 0), 1)", "a >= 0"),
        ("weights(n_j, t - a)", "a > 0"),  # a free parameter must follow the other one
        ("weights(n_j, (t - a)*(2a - t))", "a > 0"),
        ("weights(n_j, (t - a - 1)*(a + 2 - t))", "a > 0"),
        ("weights(n_j, (t - 3a)*(4a - t))", "a > 0"),
        ("weights(0, 1)", None),
        ("weights(1, 0)", None),
        ("ppf(n_j/(n + a), 1/(n + 1))", "a^2 == 1, a > 0"),
    ],
)
def test_a_rule_that_is_right_wherever_it_goes_is_proved(model, where):
    model = ep.parse(model, where)
    assert outcome(ep.check(model)) == ("proved", None, None)
    assert outcome(ep.check(model, 5, method="enumerate")) == ("verified", 5, None)


def test_an_eppf_that_comes_back_from_zero_is_not_proved_by_its_ratios():
    model = ep.eppf("if(k < 3 or k >= 7, 2, 0) prod(n_j!)/rf(2, n)")
    assert outcome(ep.check(model)) == ("refuted", 7, "probability")


def test_an_eppf_with_a_symbol_is_compared_in_its_range():
    model = ep.eppf(f"{EWENS}*a^(n - 1)", where="a^2 == 1, a > 0")
    assert outcome(ep.check(model, 4, method="enumerate")) == ("verified", 4, None)


def test_two_seatings_that_are_equally_likely_are_no_witness():
    with pytest.raises(ep.UndecidedError):
        unbalanced(candidate_of(ep.weights("n_j", 1)), {}, (2, 1), 0, 1)


def test_two_seatings_of_different_shapes_are_no_witness():
    with pytest.raises(ep.UndecidedError):
        unequal_seatings("symmetry", candidate_of(ep.weights("n_j", 2)), {}, (1,), (0, 0), (0, 1))


@pytest.mark.parametrize(
    ("model", "most"),
    [("weights(n_j^2, 9 - n)", 10), ("ppf(1/(k + 1), if(n < 9, 1, 2)/(k + 1))", 9),
     ("weights(k - 1, if(n < 9, 1, -1))", 9),
     ("ppf((k - 1)/(k^2 - k + 1), if(n < 9 or k == n, 1, 2)/(k^2 - k + 1))", 9),
     ("weights(k - 1, if(n < 9 or k == n, a, -1))", 9)],
)  # fmt: skip
def test_a_rule_has_probabilities_only_up_to_its_first_bad_state(model, most):
    rule = candidate_of(ep.parse(model))
    assert has_probabilities(rule, most) and not has_probabilities(rule, most + 1)


@pytest.mark.parametrize(
    ("model", "sizes", "reached"),
    [("weights(n_j + 1, 3 - k)", (2, 1, 1), True), ("weights(n_j + 1, 3 - k)", (1,) * 4, False),
     ("weights(k - 1, 1)", (2,), False), ("weights(n_j*(j - 1), 1)", (2, 1), False)],
)  # fmt: skip
def test_a_state_behind_a_shut_seat_is_not_plainly_reached(model, sizes, reached):
    assert is_plainly_reached(candidate_of(ep.parse(model)), len(sizes)) == reached


def test_what_cannot_be_argued_is_not_taken_as_proved():
    assert not has_probabilities(candidate_of(ep.weights("j", "9 - n")), 20)
    assert ep.check("weights(n_j + 1, 1 - k)", method="enumerate").status == "verified"


def test_a_failure_that_no_probe_finds_is_not_passed_over(impatient_solver):
    at_one_state = "weights(n_j, if(n == {} and count(3) == 4 and count(5) == {}, -1, 1))".format
    assert outcome(ep.check(at_one_state(22, 2))) == ("refuted", 23, "probability")
    far = ep.check(at_one_state(62, 10))
    assert (far.status, far.n) in [("verified", 62), ("refuted", 63)]


def test_a_refutation_does_not_guess_which_condition_fails_first():
    verdict = ep.check("weights(n_j, if(n < 100, 1, if(prod(n_j) == 1001, -1, 2)))")
    assert outcome(verdict) in [("undecided", 100, None), ("refuted", 101, "probability")]


def test_a_value_that_has_left_the_range_refutes_nothing():
    scale = "if(n == 9, -a, 1)"  # so a < 0 from the tenth item on
    assert (
        ep.check(ep.weights(f"n_j*{scale}", f"if(n == 11 and a > 0, 2, {scale})"), 13).status
        == "verified"
    )


def test_a_refutation_gives_a_free_parameter_a_value_that_lasts_until_then():
    verdict = ep.check(ep.weights("n_j + 0/(n + b - 4)", "t - 5", where="0 <= b <= 1"))
    assert (verdict.n, verdict.parameters["b"]) == (4, 1) and verdict.parameters["t"] >= 5


def test_a_state_with_no_weights_is_no_failure_if_a_free_parameter_can_avoid_it():
    verdict = ep.check("ppf(n_j/(n + a) + 0/(k - 2), a/(n + a))", 5, method="enumerate")
    assert outcome(verdict) == ("verified", 5, None)


def test_two_items_show_that_a_partition_is_degenerate_and_one_does_not():
    assert [bool(ep.check("weights(1, 0)", n).degenerate) for n in (1, 2)] == [False, True]


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (f"eppf({EWENS}*if(n < 20, 1, 1/2))", ["1/2 times its probability", "to less than 1"]),
        ("weights(if(n_j == 1 and n == 3, -1, n_j), 1)", ["block 2 has the weight"]),
    ],
)
def test_an_explanation_has_the_true_numbers(model, words):
    assert all(x in str(ep.check(model)) for x in words), str(ep.check(model))


def test_a_witness_asks_only_for_the_weights_of_blocks_that_are_there():
    rule = candidate_of(ep.weights("if(k == 1 and n_j < n, 1/0, n_j)", 1))
    assert tuple(steps(rule, (0, 0))) == (fmpq(1, 2), fmpq(2, 3))


def test_a_model_of_a_few_items_is_checked_to_all_of_them_and_no_further():
    model = ep.from_compositions({(3,): "1/2", (1, 1, 1): "1/2"})
    assert [ep.check(model, n).n for n in (None, 2, 3)] == [3, 2, 3]
    with pytest.raises(ep.InputError):
        ep.check(model, 4)


def test_laws_that_each_sum_to_one_but_do_not_fit_together_fail_consistency():
    switched = f"{EWENS}*if(n < 5, 1, 2^k/(n + 1))"  # from crp(1) to crp(2)
    assert outcome(ep.check(ep.eppf(switched), 5)) == ("refuted", 5, "consistency")


def test_mass_that_moves_to_a_state_of_probability_zero_fails_consistency():
    moved = "if(n == 5, if(k < 3, 1, if(k == 5, 360, 0)), if(k < 3, 2, 0)) prod(n_j!)/rf(2, n)"
    assert outcome(ep.check(ep.eppf(moved))) == ("refuted", 5, "consistency")


def test_the_mass_of_a_states_children_counts_each_block():
    assert mass_is_not_one(candidate_of(ep.eppf(EWENS)), {}, (2, 2, 1)) is None


def test_a_factor_that_moves_by_no_fixed_step_is_still_checked():
    assert ep.check(ep.eppf(f"{EWENS}*Gamma(n*k + 1)/(n*k)!*rf(n, k^2)/rf(n, k^2)"), 6)


def test_a_refutation_moves_a_free_parameter_with_the_one_that_it_follows():
    verdict = ep.check(ep.weights("n_j + 0/(n + b - 10)", "(t - 3b)*(4b - t)", where="1 <= b <= 7"))
    assert (verdict.n, verdict.parameters["b"]) == (4, 7) and 21 <= verdict.parameters["t"] <= 28


def test_balance_is_asked_only_at_the_values_that_reach_the_state():
    model = ep.weights("if(a == 0 and k > 1, n_j^2, n_j)", "a", where="a >= 0")
    assert outcome(ep.check(model, 6, method="enumerate")) == ("verified", 6, None)
