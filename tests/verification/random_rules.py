"""Seeded random rules, each written twice: in the formula language and in Python."""

from fractions import Fraction
from typing import NamedTuple


class Both(NamedTuple):
    formula: str
    python: str

    def __add__(self, other):
        return both("({} + {})", self, other)

    def __sub__(self, other):
        return both("({} - {})", self, other)

    def __mul__(self, other):
        return both("({} * {})", self, other)

    def __truediv__(self, other):
        return both("({} / {})", self, other)


def both(template, *parts, python=None):
    parts = [x if isinstance(x, Both) else Both(f"({x})", f"F('{x}')") for x in parts]
    return Both(
        template.format(*(x.formula for x in parts)),
        (python or template).format(*(x.python for x in parts)),
    )


def number(x):
    return both("{}", x)


def when(test, x, y):
    return both("if({}, {}, {})", test, x, y, python="({1} if {0} else {2})")


def block_sum(term):
    return both("sum({})", term, python="S(lambda n_j, j: {})")


def block_product(factor):
    return both("prod({})", factor, python="P(lambda n_j, j: {})")


N, K, SIZE, J, A = (Both(name, name) for name in ("n", "k", "n_j", "j", "a"))


def valid_rule(random):
    """A member of a known family. Some are negative at states that they never reach."""
    sigma, m = Fraction(random.randint(0, 3), 4), random.randint(1, 4)
    theta, gamma = Fraction(random.randint(1, 6), 2), Fraction(random.randint(1, 3), 4)
    return random.choice(
        [
            (SIZE - sigma, K * sigma + theta),
            (SIZE + gamma, (number(m) - K) * gamma),
            (number(1), number(m) - K),
            ((SIZE + 1) * (N - K + gamma), K * (K - gamma)),
            ((SIZE + 1) * (N - K + (2 * m + 1)), (K - m) * (K - (m + 1))),
            (SIZE - 1, K),
            (SIZE, number(0)),
        ]
    )


def random_test(random, far, block):
    variable = random.choice([N, K, N - K, *[SIZE] * (2 * block), block_sum(SIZE * SIZE)])
    test = both(f"{{}} {random.choice(['==', '>', '>='])} {{}}", variable, random.randint(2, far))
    return (
        both("({} and {})", test, random_test(random, far, block))
        if random.random() < 0.25
        else test
    )


def random_change(random, old, new, far):
    """Change a rule in a way that may or may not matter, and not before about `far` items."""
    c, amount = random.randint(2, far), Fraction(random.choice([-9, -1, 1, 1, 3]), 2)
    count = random.choice([N, K])
    factor = random.choice(
        [N + 1, number(c + Fraction(1, 2)) - count, number(1) / (count - c) / (count - c),
         block_sum(SIZE * SIZE), block_product(SIZE), both("max({}, 0)", number(c) - count),
         both("abs({})", count - c), both("count(1)") + 1, block_sum(J),
         number(1) / (both("count(1)") - c) / (both("count(1)") - c),
         both("abs({})", block_sum(SIZE * SIZE) - c * c), block_sum(number(1) / SIZE) - c]
    )  # fmt: skip
    changes = [
        lambda: (old * factor, new * factor),
        lambda: (when(random_test(random, far, True), old + amount, old), new),
        lambda: (old, when(random_test(random, far, False), new + amount, new)),
        lambda: (when(random_test(random, far, True), 0, old), new),
        lambda: (old, when(random_test(random, far, False), 0, new)),
        lambda: (both("min({}, {})", old, c), new),
        lambda: (old, both("max({}, 0)", new)),
        lambda: (old + both("floor({})", random.choice([SIZE, N, K]) / c), new),
        lambda: (old * (SIZE - c) / (SIZE - c), new),
        lambda: (old + both("count({})", c), new),
        lambda: (when(both("({} == 2 and {} >= {})", J, N, c), old + 1, old), new),
        lambda: (old + both("max({}, 0)", SIZE - c) * A, new),
        lambda: (old, new + when(random_test(random, far, False), A, 0)),
    ]
    return random.choice(changes)()


def random_rule(random, far):
    """Give the old-block weight, the new-block weight, and whether they claim to sum to 1."""
    old, new = valid_rule(random)
    total = block_sum(old) + new
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        old, new = random_change(random, old, new, far)
    if random.random() < 0.2:
        return old / total, new / total, True
    return old, new, False
