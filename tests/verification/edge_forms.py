"""Seeded random models in the forms that the prover rewrites, at the edge of where it may."""

RESTAURANT = "prod((n_j - 1)!)/n!"


def indexed_one(random, c, x):
    """A formula with an index that is 1 until, perhaps, x comes to c."""
    return random.choice(
        [
            f"prod(if(i == {c}, 1 + a, 1), i=1..{x})",
            f"prod((i - {c})/(i - {c}), i=1..{x})",
            f"prod(2, i={c}..{x})",
            f"prod(2, i={x}..0)",
            f"prod({c} - i, i=1..{x})/ff({c} - 1, {x})",
            f"prod(i + a, i=1..{x})/rf(1 + a, {x})",
            f"prod(i + a, i=2..{x})/rf(2 + a, {x} - 1)",
            f"prod(1 + a*i, i=1..{x} + 1)/prod(1 + a*i, i=1..{x})/(1 + a + a*{x})",
            f"prod({c} - a*i, i=1..{x} + 1)/prod({c} - a*i, i=1..{x})/({c} - a - a*{x})",
            f"prod({x} + 1 - i, i=1..{x})/{x}!",
            f"prod(i, i=1..{c} - {x})/({c} - {x})!",
            f"(sum(1, i=1..{c} - {x}) + {x})/{c}",
            f"(sum(2*i - 1, i=1..{x}) + 1)/({x}^2 + 1)",
            f"(1 + 0*sum(1/({c} - i), i=1..{x}))",
            f"sum(1/({c} - 2*i + 1/2), i=0..{x})/abs(sum(1/({c} - 2*i + 1/2), i=0..{x}))",
            f"(1 + sum(count(i), i={c}..n))",
            f"sum(i*count(i), i=1..{random.choice(['n', c, f'{c} + k', f'n - {x} + {c}'])})/n",
            f"(sum(1, i={x}..{c}) + {x} - 1)/{c}",
            f"(1 + 0*sum(1/(i - 2), i={x} + {random.randint(-1, 2)}..{c}))",
            f"2^sum((n_j - {c})/(n_j - {c}))/2^k",
            f"sum(count(i)*(i - {c})/(i - {c}), i=1..n)/k",
            f"prod(if(i == {c}, 2, 1)^count(i), i=1..n)",
            f"prod(2^count(i), i={random.randint(0, 2)}..n)/2^k",
        ]
    )


def rewritten_one(random, c, x):
    """The same, with logarithms, with rf and its kin, or by cases."""
    edge = random.choice(
        ["k == 1", "k == n", "n == 1", "n <= 2", "k != 1", f"{x} == 1", f"{x} > 1"]
    )
    return random.choice(
        [
            f"exp(lgamma({x} + a + 1) - lgamma({x} + a + 2))*({x} + a + 1)",
            f"exp(lgamma({c} + 1/2 - {x}))/Gamma({c} + 1/2 - {x})",
            f"exp(2*log({c} - {x}) - log(({c} - {x})^2))",
            f"exp({x}*log(a + 1))/(a + 1)^{x}",
            f"exp(log(({c} - {x})^2)/2)/({c} - {x})",
            f"exp(sum(log({c} - i), i=1..{x}))/ff({c} - 1, {x})",
            f"exp(sum(log({c} + a - n_j)))/prod({c} + a - n_j)",
            f"rf(a + 1, {x} + 1)/rf(a + 1, {x})/(a + 1 + {x})",
            f"rf(-{c}, {x} + 1)/rf(-{c}, {x})/({x} - {c})",
            f"rf(a, {c} - {x})/rf(a, {c} - {x})",
            f"(1 + 0*rf(1, {c} - {x}))",
            f"ff({c} + a, {x} + 1)/ff({c} + a, {x})/({c} + a - {x})",
            f"(a^({x} + 1) + 1)/(a*a^{x} + 1)",
            f"binomial({x} + 1, {x})/({x} + 1)",
            f"(1 + binomial({x} + {9 - c}, 9))",
            f"(1 + a*ff({x} + {9 - c}, 9))",
            f"(1 + 1/({x} - {c})!)",
            f"min({x}, {c})!/{x}!",
            f"({x} + floor({x}/{c}))!/{x}!",
            f"rf(1 + a, max({x}, {c}) - {c})",
            f"2^(min({x}, {c} + a) - {x})",
            f"Gamma(abs({c} - {x}))/Gamma(abs({c} - {x}))",
            f"if({x} <= {c}, 1, 0)",
            f"({x} - {c})/({x} - {c})",
            f"(1 + if(1/({x} - {c}) > 0, 0, 0))",
            f"if({x} == {c}, 0, 1)",
            f"if({x} < {c}, ({c} - {x})/({c} - {x}), 0)",
            f"if({x} <= {c}, ({c} - {x})!/({c} - {x})!, 0)",
            f"if({edge}, 1, if({x} == {c}, 1 + a, 1))",
            f"if({edge}, 1, ({c} - {x})/({c} - {x}))",
            f"if({edge}, min({c}/n, 1), 1)",
            f"(1 + 0/if(n == 1, ({c} - 1)!, Gamma({c} + 1 - n)))",
            f"(1 + 0/prod(Gamma({c} + i - {x}), i=1..2))",
        ]
    )


def valid_eppf(random, c):
    return random.choice(
        [
            RESTAURANT,
            "(a + 2)^k*prod(Gamma(n_j))/rf(a + 2, n)",
            f"prod({c} - i, i=0..k-1)/{c}^n",
            f"if(k <= {c}, ff({c}, k)/{c}^n, 0)",
            f"if(k > {c} - 1, 0, ff({c}, k)*prod(n_j!)/rf({c}, n))",
            "if(k == 1, 1, 0)",
            "if(k < n, 0, 1)",
            "if(n == 1, 1, if(k == 1, 1/2, if(k == n, 1/2, 0)))",
        ]
    )


def edge_form(random, far):
    """Give a model's spelling: a valid one, times a factor that is 1 for a while."""
    c, x = random.randint(2, far), random.choice(["n", "k", "n_j", "(n - k)"])
    one = random.choice([indexed_one, rewritten_one, rewritten_one])(random, c, x)
    whole = f"prod({one})" if x == "n_j" else one
    p, q = (valid_eppf(random, random.randint(2, far)) for _ in range(2))
    w = random.choice(["1/2", "a", "a/2", "a^2", "1/a", "(-1/1000)", "0"])
    return random.choice(
        [
            f"eppf({p}*{whole})",
            f"eppf({p}/({whole}))",
            f"eppf({w}*{p} + (1 - {w})*{q})",
            f"eppf({w}*{p}*{whole} + (1 - {w})*{q})",
            f"eppf(if(k == 1, {w} + (1 - {w})*{p}*{whole}, (1 - {w})*{p}))",
            f"weights(n_j*{one}, 1)",
            f"weights(n_j*{whole}, {whole})",
            f"weights(n_j + 1, ({c} - k)*{whole})",
        ]
    )
