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
            "sum(i*count(i), i=1..n)/n",
            f"sum(count(i)*(i - {c})/(i - {c}), i=1..n)/k",
            f"prod(if(i == {c}, 2, 1)^count(i), i=1..n)",
            f"prod(2^count(i), i={random.randint(0, 2)}..n)/2^k",
        ]
    )


def edge_form(random, far):
    """Give a model's spelling: a valid one, times a factor that is 1 for a while."""
    c, x = random.randint(2, far), random.choice(["n", "k", "n_j", "(n - k)"])
    one = indexed_one(random, c, x)
    whole = f"prod({one})" if x == "n_j" else one
    return random.choice(
        [
            f"eppf({RESTAURANT}*{whole})",
            f"eppf({RESTAURANT}/({whole}))",
            f"eppf(prod({c} - i, i=0..k-1)/{c}^n*{whole})",
            f"weights(n_j*{one}, 1)",
            f"weights(n_j*{whole}, {whole})",
            f"weights(n_j + 1, ({c} - k)*{whole})",
        ]
    )
