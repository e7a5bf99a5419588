"""Seeded random rules and EPPFs that live at the edge of where their formulas are defined."""

from fractions import Fraction

from .random_rules import (
    SIZE,
    A,
    K,
    N,
    block_product,
    block_sum,
    both,
    number,
    random_test,
    valid_rule,
    when,
)


def call(function, *arguments):
    return both(f"{function}({', '.join(['{}'] * len(arguments))})", *arguments)


def compare(x, relation, y):
    return both(f"({{}} {relation} {{}})", x, y)


def partial_function(random, x):
    """A function of x that is positive for x >= 2, and may be 0 or undefined at 1, 0 or below."""
    return random.choice(
        [
            number(1) / x,
            number(1) / (x * x),
            x / (x + 1),
            call("sqrt", x),
            call("log", x),
            call("Gamma", x),
            call("factorial", x),
            both("(1/factorial({}))", x, python="over_factorial({})"),
            call("binomial", x, x),
            x / x,
            x,
        ]
    )


def guarded_over_blocks(random, far):
    """A sum or product with a pole at some size, under a guard that may or may not keep it off."""
    c = random.choice([1, 1, 2, 3, random.randint(2, far)])
    term = partial_function(random, random.choice([SIZE - c, SIZE - c, N - SIZE, number(c) - SIZE]))
    guard = random.choice(
        [
            both("({} and {})", compare(K, "==", 1), compare(N, ">", c + random.randint(0, 1))),
            compare(call("count", c), "==", 0),
            compare(K, ">", random.randint(1, 2)),
            compare(N - K, "<", c - 1),
            compare(N, "==", K),
        ]
    )
    over_blocks = random.choice([block_sum, block_sum, block_product])
    if random.random() < 0.2:
        return over_blocks(when(compare(SIZE, ">", c + random.randint(-1, 1)), term, 1))
    return when(guard, over_blocks(term), 1)


def cases_that_cancel(random, x):
    """Two cases whose difference cancels to 0, though the first has a pole where x = 0."""
    root = call("sqrt", x * x)
    first, second = random.choice(
        [(x * call("Gamma", x), call("factorial", x)), (x * x / root, root), (x / x, number(1))]
    )
    relation = random.choice([">", "!=", ">", ">="])
    return when(compare(x, relation, 0), first, second)


def edge_factor(random, far):
    c, count = random.randint(2, far), random.choice([N, K, N - K])
    distance = random.choice([number(c) - count, count - c, call("abs", count - c)])
    return random.choice(
        [
            lambda: guarded_over_blocks(random, far),
            lambda: guarded_over_blocks(random, far),
            lambda: partial_function(random, random.choice([number(c) - count, count + A])),
            lambda: when(
                compare(distance, ">", random.randint(-1, 1)), partial_function(random, distance), 1
            ),
            lambda: cases_that_cancel(random, random.choice([distance, A])) + random.randint(0, 1),
        ]
    )()


def late_change(random, old, new, far):
    test = random_test(random, far, False)
    if random.random() < 0.3:
        test = both("({} and {})", compare(K, "==", 1), compare(N, "==", random.randint(2, far)))
    c, amount = random.randint(2, far), random.choice([2, 2, 0, -1, Fraction(1, 2)])
    x = random.choice([N - c, A])
    return random.choice(
        [
            (old, new),
            (old, new * when(test, amount, 1)),
            (old, new * when(test, amount, 1)),
            (old * when(random_test(random, far, True), amount, 1), new),
            (old * (number(c) - N), new * (number(c) - N)),
            (old, new + when(compare(x, "==", 0), 1, 0) * cases_that_cancel(random, x)),
        ]
    )


def edge_rule(random, far):
    """A valid rule times a factor that cancels where it is defined, with one late change."""
    old, new = valid_rule(random)
    total, factor = block_sum(old) + new, edge_factor(random, far)
    if random.random() < 0.15:
        old, new = late_change(random, old * factor, new * factor, far)
        return old / (total * (factor + 0)), new / (total * (factor + 0)), True
    return *late_change(random, old * factor, new * factor, far), False


def edge_eppf(random, far):
    """A valid EPPF times a factor that is 1 until, perhaps, its ratios stop describing it."""
    c, x = random.randint(2, far), random.choice(["n", "k", "n_j", "(n - k)"])
    valid = random.choice(
        [
            "prod((n_j - 1)!)/n!",
            "(a + 1)^k prod(Gamma(n_j))/rf(a + 1, n)",
            f"ff({c}, k)/{c}^n",
            f"{c}!/({c} - k)!*prod(n_j!)/rf({c}, n)",
            "rf(3, k - 1)/2^(k - 1)*prod(rf(1/2, n_j - 1))/n!",
        ]
    )
    factor = random.choice(
        [
            "1",
            f"binomial({c} - {x}, {c} - {x})",
            f"binomial({x} - {c}, 0)",
            f"({c} - {x})/({c} - {x})",
            f"({c} - {x})! (1/({c} - {x})!)",
            f"(1/Gamma({c} - {x}))^2 Gamma({c} - {x})^2",
            f"rf({x} - {c}, 1)/({x} - {c})",
            f"ff({c}, {x}) ({c} - {x})!/{c}!",
            f"(min({x}, {c}))!/{x}!",
            f"0^max({x} - {c}, 0)",
            f"if({x} == {c}, 1 + a, 1)",
            f"if({x} != {c}, ({x} - {c})^2/sqrt(({x} - {c})^4), 1)",
            f"exp(log({c} - {x}))/({c} - {x})",
        ]
    )
    return f"{valid} * ({f'prod({factor})' if x == 'n_j' else factor})"
