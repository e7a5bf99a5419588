"""What is asked of a model, and at which sizes.

A question is a function of the model and an `Occasion`, named after the public name that it asks.
It returns numbers and words, in any nesting of mappings and sequences.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, log

import exactpart as ep

# Numbers of items. Between them they lie on both sides of each size at which the code changes its
# method: 10, 12, 20, 30 to 32, 60, 64, 100, 128, 200, 300, 2,000 and 5,000.
TINY = 1, 2, 3, 4, 5
SMALL = *TINY, 6, 9, 11, 13
MEDIUM = *SMALL, 19, 21, 29, 31, 34, 40
LARGE = *MEDIUM, 59, 66, 99, 102, 130, 202, 299, 302
HUGE = *LARGE, 1999, 2002, 5002


@dataclass(frozen=True)
class Occasion:
    """The arguments of a question."""

    sizes: tuple[int, ...]  # of a state, or of a sample
    more: int  # items after a sample
    has_sample: bool
    digits: int | None

    @property
    def n(self):
        return sum(self.sizes)

    @property
    def law(self):
        """The arguments of a law: of n items, or of a few more than the sample has."""
        if self.has_sample:
            return {"n": self.n + self.more, "given": self.sizes, "digits": self.digits}
        return {"n": self.n, "given": None, "digits": self.digits}


def draw_occasion(rng, n, digits):
    """Split n items into many blocks or few: the number of blocks has thresholds of its own."""
    large = rng.choice([(), (n,), (n - n // 3, n // 3), (n // 2, n // 4), (2, 2), (3, 2)])
    large = tuple(size for size in large if size) if sum(large) <= n else ()
    sizes = large + (1,) * (n - sum(large))
    return Occasion(sizes, rng.choice((1, 2, 3)), rng.random() < 1 / 3, digits)


@dataclass(frozen=True)
class Question:
    ask: Callable
    items: tuple[int, ...]  # the values of n at which it is asked
    symbols: tuple[int, ...]  # how many parameters may be symbols
    seeks_parameters: bool  # so the named family has to keep its symbols too
    against_named: bool  # `ask` takes the named model too, and returns whether they agree


QUESTIONS = {}
OF_ONE_STATE = "eppf", "log_eppf", "predictive", "fit"  # so they are cheap at any size
FOR_ALL_N = "check", "solve", "same_law", "eppf_of", "ppf_of", "moments_of"  # and these are dear
FOR_ALL_N += "extend", "growth_of"


def question(items, symbols=(0, 1, 2), seeks_parameters=False, against_named=False):
    def register(ask):
        QUESTIONS[ask.__name__] = Question(ask, items, symbols, seeks_parameters, against_named)
        return ask

    return register


def rows(table):
    return [[cell for cell in row if cell is not None] for row in table.table().rows]


@question(HUGE)
def eppf(model, at):
    return model.eppf(at.sizes, digits=at.digits)


@question(HUGE, symbols=(0,))
def log_eppf(model, at):
    return model.log_eppf(at.sizes)


@question(LARGE)
def probability(model, at):
    labels = [j for j, size in enumerate(at.sizes) for _ in range(size)]
    interleaved = ep.SetPartition.from_labels(labels[::2] + labels[1::2])
    return model.probability(interleaved, digits=at.digits)


@question(HUGE)
def predictive(model, at):
    return model.predictive(at.sizes, digits=at.digits)


@question(LARGE)
def block_count_law(model, at):
    law = ep.block_count_law(model, **at.law)
    return law, law.mean()


@question(SMALL)
def shape_law(model, at):
    return ep.shape_law(model, **at.law)


@question(TINY[:4])
def partition_law(model, at):
    return ep.partition_law(model, **at.law)


@question(MEDIUM)
def first_block_law(model, at):
    law = ep.first_block_law(model, **at.law)
    return law, law.mean()


@question(MEDIUM)
def largest_block_law(model, at):
    return ep.largest_block_law(model, **at.law)


@question(MEDIUM)
def multiplicity_law(model, at):
    law = ep.multiplicity_law(model, r=min(at.more, at.n), **at.law)
    return law, law.mean()


@question(TINY[:4], symbols=(0,))
def predictive_table(model, at):
    return rows(ep.predictive_table(model, **at.law))


@question(LARGE)
def moment_table(model, at):
    law = at.law
    return rows(ep.moment_table(model, [law["n"]], law["digits"], given=law["given"]))


@question(LARGE)
def new_blocks_law(model, at):
    return ep.new_blocks_law(model, at.more, given=at.sizes, digits=at.digits)


@question(LARGE)
def discovery_probability(model, at):
    return ep.discovery_probability(model, at.more - 1, given=at.sizes, digits=at.digits)


@question(LARGE, symbols=(0,))
def predict(model, at):
    return rows(ep.predict(model, at.more, given=at.sizes))


@question(LARGE[2:], symbols=(1, 2), seeks_parameters=True)
def fit(model, at):
    found = ep.fit(model, at.sizes, digits=8)
    errors = {name: x for name, x in found.standard_errors.items() if x is not None}
    return dict(found), found.log_eppf, found.aic, errors


@question(MEDIUM[2:], symbols=(1,), seeks_parameters=True)
def calibrate(model, at):
    return ep.calibrate(model, at.n, mean=f"1 + {at.n}/{at.more + 2}", digits=8)


@question(TINY[1:])
def check(model, at):
    return bool(ep.check(model, None if at.has_sample else at.n))


@question(TINY[2:], symbols=(1, 2), seeks_parameters=True)
def solve(model, at):
    """Every value in the range works, so some solution leaves all the parameters free."""
    solutions = ep.solve(model, at.n)
    if not solutions and not solutions.complete:
        raise ep.UndecidedError("The search was not finished.")
    return bool(solutions)


@question(TINY[1:], seeks_parameters=True, against_named=True)
def same_law(model, named, at):
    return bool(ep.same_law(model, named, None if at.has_sample else at.n))


@question(TINY[1:4])
def check_counts(model, at):
    return bool(ep.check_counts(at.n, model))


@question(TINY[:1])
def franchise(model, at):
    within, across = (model, "crp(2)") if at.has_sample else ("crp(2)", model)
    return ep.franchise(within, across, [[1, 2], [3]])


@question(TINY[:4], symbols=(0,))
def partition_tree(model, at):
    tree = ep.partition_tree(at.n, model, merge=at.has_sample)
    return dict(tree.nodes(data="probability"))


@question(SMALL)
def eppf_of(model, at):
    return ep.eppf_of(model).eppf(at.sizes)


@question(SMALL)
def ppf_of(model, at):
    return ep.ppf_of(model).eppf(at.sizes)


@question(SMALL)
def moments_of(model, at):
    moments = ep.moments_of(model)
    formulas = moments.mean, moments.variance, moments.multiplicity
    return [x.subs({"n": at.n, "r": min(at.more, at.n)}) for x in formulas]


@question(TINY)
def growth_of(model, at):
    growth = ep.growth_of(model)
    return growth.mean.subs("n", at.n + 1), growth.dust, growth.species(at.more)


@question(TINY[1:], symbols=(0,))
def extend(model, at):
    """Extensions are not unique, but each gives the first n items the same law."""
    found = ep.extend(model, at.n, to=at.n + at.more)
    return bool(found), ep.shape_law(ep.from_compositions(found.law), at.n)


@question(SMALL)
def joint_of(model, at):
    return ep.joint_of(model).eppf(at.sizes)


@question(SMALL)
def stationary_law(model, at):
    return ep.stationary_law(model, at.n, digits=at.digits)


@question(SMALL)
def asymmetry(model, at):
    return ep.asymmetry(model, at.n, digits=at.digits)


@question(MEDIUM, symbols=(0,), against_named=True)
def sample(model, named, at):
    """Two spellings may use a seed differently, so the draws are held against the named law.

    By Chernoff's bound, a share q of the draws has an outcome of probability p with a chance
    below exp(-draws · KL(q, p)). So a right sampler passes each comparison but once in e^25.
    """
    draws = 20 if at.more == 1 else 200  # few rows are seated one by one, and many side by side
    n, given = at.law["n"], at.law["given"]
    law = ep.block_count_law(named, n, given=given, digits=8)
    seen = Counter(
        max(labels) + 1 for labels in ep.sample(model, n, given=given, size=draws, rng=n)
    )
    return all(draws * divergence(seen[k] / draws, float(law.pmf(k))) < 25 for k in {*seen, *law})


def divergence(q, p):
    """Give the Kullback-Leibler divergence of a coin with the bias q from one with the bias p."""
    return sum(x * log(x / y) if y else inf for x, y in ((q, p), (1 - q, 1 - p)) if x)


# The public names that are no question, form, family or place, each under the reason for it.
EXEMPT = {
    "It takes no model.": """
        Dirichlet DirichletProcess SetPartition compositions equal partition_of plot_frequencies
        read_sizes sequence_partition_law set_partitions shape_of shapes stirling_table strategies
    """,
    "It is a result, or draws one, and the question that returns it is asked.": """
        CountCheck Extension Fit Growth Law Solution Solutions Verdict plot_laws write_tree
    """,
    "It is an exception.": """
        ExactpartError FormulaError FunctionError InputError InternalError LimitError RefutedError
        UndecidedError WorkerError
    """,
    "Every cell is built with it.": "Model parse subs",
    "It gives the spelling back, so it has to depend on it.": "formulas_of parameters where",
    "It takes a function or a table, and no formula to respell.": "from_compositions history",
    "No formula in the state spells its law.": "generalized_gamma iid_sticks paintbox",
    "It judges users' code by the laws that are asked here.": "testing",
}
