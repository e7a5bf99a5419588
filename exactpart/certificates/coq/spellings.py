"""How Coq is to apply the lemmas that the evidence names.

A step gives a lemma's name and its arguments. Mostly Coq takes them in that order, with nothing
between. The exceptions are listed here, with {} for each argument in turn, and

    _               for an argument that Coq works out from the others;
    ltac:(from H)   for a premise that follows from the facts H by linear arithmetic;
    ltac:(from I)   for one that needs no facts, such as a polynomial identity.

A name that is listed need not be the library's own: it may stand for a short piece of a proof.
"""

#: The states and the seat that ../evidence/places.py names. Any other name is written as it is.
PLACES = {
    "()": "[]",
    "(1)": "[1%nat]",
    "c + j": "(grow c i)",
    "c + new": "(grow c (length c))",
    "new": "(length c)",
}

SPELLINGS = {
    # Statements and objects
    ">": "0 < {}",
    ">=": "0 <= {}",
    "==": "{} = 0",
    "!=": "{} <> 0",
    "linear": "{} * {} + {}",
    "vanishes": "forall {} : R, {} = 0",
    "of_index": "fun {} : number => {}%formula",
    "at_index": "forall {0}, named {1} (real {0}) -> computes {2} {3} {4} {5} {6}",
    "at_blocks": "forall {0} {1} {2}, block {3} {0} {1} {2} -> {4}",
    # Signs
    "false_of_numbers": "{}",
    "times_zero": "times_zero {} _ {}",
    "factor_is_nonzero": "proj1 (Rmult_neq_0_reg {} {} ltac:(from {}))",
    "whole_gap": "whole_gap {} ltac:(from {})",
    "whole_as": "whole_as {} {} ltac:(from I)",
    # What a range says
    "compared_gap": "proj2 {} _ _ {}",
    "whole_quotient": "whole_quotient {} (divisor_is_nonzero {})",
    "positive_quotient": "positive_quotient {1} {3} {4} ltac:(from {0}) ltac:(from {2})",
    # A formula's value: Evaluation.v
    "cancelled": "cancelled {} {} {} {} ltac:(from I) ltac:(from I)",
    "by_literal": "by_literal ({}) {}",
    "both_defined": "conj {} (conj {} I)",
    "takes": "takes {} {} {} {} {} {} {} ltac:(from {})",
    "taken": "proj1 (proj1 {}) {}",
    "sole_block": "sole_block {} ltac:(from {})",
    "by_sole_block": "by_sole_block {} ltac:(from {}) {}",
    "is_one": "is_one {} ltac:(from {})",
    "by_floor": "{1} _ _ _ {0}",
    "a_root": "a_root {} ltac:(from {})",
    "by_root": "by_name ({1} _ {0})",
    "no_factors": "no_factors _ _",
    "up": "up {} {} {} {} {} {} ltac:(from {})",
    "down": "down {} {} {} {} {} {} ltac:(from {}) ltac:(from {})",
    "first_divisor": "first_divisor {} {} {} {} ltac:(from I)",
    "by_reciprocal": "by_reciprocal {} ltac:(from {}) {} {}",
    "a_positive_product": "a_positive_product {} {} {} ltac:(from I) {} {} {}",
    "positive_by": "positive_by {} ltac:(from {})",
    "by_positive": "proj2 {} _",
    # Gamma.v
    "a_gamma": "a_gamma {} ltac:(from {})",
    "by_gamma": "by_gamma {} {} {} ltac:(from {}) ltac:(from {})",
    # The hypotheses of Lemma 8: Rules.v
    "Defined": "Defined eq_refl",
    "blocks_stop": "proj1 Invariant {} {} ltac:(from {}) ltac:(intros m; from ({} m))",
    "singletons_stay": "proj2 Invariant ltac:(intros m; from ({} m))",
    "only_block": "{} ltac:(from {})",
    # An EPPF's factors: Eppfs.v
    "changes": "becomes {0} {0} {1} {2} {3} {4} {5} {6}",
    "by_no_factor": "by_no_factor _ {0} {1} {2} {4} ltac:(from {3})",
    "by_one_factor": "by_one_factor {} {} {} {} ltac:(from {}) {}",
    "changes_cancelled": "changes_cancelled {} {} {} {} ltac:(from I) ltac:(from I)",
    "changes_values": "changes_values {} {} {} {} {} ltac:(from I)",
    "changes_reversed": "changes_reversed {0} {1} {2} {3} {4} {5} {8} {6} {7} ltac:(from I)",
    "changes_joined": "changes_joined {} {} ltac:(repeat split)",
    "changes_opened": "changes_opened {} ltac:(repeat split)",
    "changes_no_factor": (
        "changes_no_factor {} {} {} {} {} (fun _ => conj eq_refl (fun same => same)) ltac:(from I)"
    ),
    "changes_one_factor": (
        "changes_one_factor {} {} {} {} {} (fun _ => conj eq_refl (fun same => same)) ltac:(from I)"
        " ltac:(from {}) {}"
    ),
    # Mixtures.v
    "by_ratios": "by_ratios {} ltac:(from {})",
    "mass_by_ratios": "mass_by_ratios {} ltac:(from {})",
    "mass_cancelled": "mass_cancelled {} {} {} {} ltac:(from I) ltac:(from I)",
    "of_mass_1": "of_mass_1 {} ltac:(from {})",
    "splits_written_out": "splits_written_out {} {} eq_refl {}",
}
