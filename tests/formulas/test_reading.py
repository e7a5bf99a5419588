import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from exactpart.errors import FormulaError, LimitError
from exactpart.formulas.expression import Name, Number, Unknown, call, parameters
from exactpart.formulas.parsing.names import canonical_name
from exactpart.formulas.parsing.scope import require_scope
from exactpart.formulas.reading import read_formula
from tests.formulas.arithmetic_by_hand import generic, value

CASES = json.loads((Path(__file__).parents[1] / "cases" / "formulas.json").read_text("utf-8"))


def rows(table):
    return [tuple(re.split(r"\s+=>\s+", line.strip())) for line in table.strip().splitlines()]


SPELLINGS = rows(r"""
    \left(n_j + 1\right)\left(n - k + \gamma\right)  => (n_j + 1)*(n - k + gamma)
    \dfrac{\theta + k\,\sigma}{n + \theta}           => (theta + k*sigma)/(n + theta)
    \(k \cdot \sigma \times 2\)                      => 2*k*sigma
    \[\bigl[n + 1\bigr]\{k + 1\}\]                   => (n + 1)*(k + 1)
    \frac12 n + \frac1n + \frac\alpha2               => n/2 + 1/n + alpha/2
    \frac{1}{2}\frac{n}{k}                           => n/(2*k)
    2\frac{n}{k}                                     => 2*n/k
    \sqrt{n_j + 1}k                                  => sqrt(n_j + 1)*k
    \sqrt[3]{n}                                      => n^(1/3)
    \sqrt2 + \sqrt n                                 => sqrt(2) + sqrt(n)
    \binom{n}{k}                                     => binomial(n, k)
    \lfloor n/4 \rfloor + \left\lceil n/4 \right\rceil => 3
    \left|k - n\right| + 2|1 - k|                    => 7
    ||k - n| - n|                                    => 3
    \Gamma(n_j - \sigma)/\Gamma(1 - \sigma)          => Gamma(n_j - sigma)/Gamma(1 - sigma)
    \mathrm{e}^{-\lambda n_j}                        => exp(-lambda*n_j)
    \exp\{-n\} + \exp\left(k\right)                  => exp(-n) + exp(k)
    \operatorname{max}(n_j, 2) + \min\{n, k\}        => 7
    \log n_j + \ln(n) + \log_2 8                     => log(n_j) + log(n) + 3
    \vartheta + \varepsilon + ϵ + ϕ + µ              => theta + 2*epsilon + phi + mu
    \alpha_{\text{new}} + α_new                      => 2*alpha_new
    n_{j}^{2}\alpha + n_j^2\alpha + n_j^2 alpha      => 3*alpha*n_j*n_j
    \sum_j n_j^2 + 1                                 => 15
    \sum_{j=1}^{k} j n_j                             => 11
    \sum_{j=1}^k (n_j - 1)^2                         => 5
    ∑ⱼ nⱼ/n                                          => 1
    sum(n_j)^2                                       => 36
    sum_j n_j                                        => 6
    \alpha^k \prod_{j=1}^k (n_j - 1)!                => 2*alpha^3
    \prod_j n_j (n_j + 1)                            => 144
    \frac{\prod\limits_j n_j!}{n!}                   => 12/720
    math.sqrt(n) * np.log(k) ** 2 + np.pi * math.e   => sqrt(n)*(log(k))^2 + pi*e
    math.gamma(n) + scipy.special.comb(n, 2)         => 135
    pow(n, 2) + np.power(k, 2) + Fraction(1, 2)      => 45.5
    math.lgamma(n) + log1p(k) + expm1(k)             => log(120) + log(4) + exp(3) - 1
    n if n_j < 3 else k if k > 2 else 1              => 3
    np.where(n_j > 1, n, k) + ifelse(n_j == 1, n, k) => 9
    if(n_j > 1 and not k = 2, 5, 7)                  => 5
    choose(n, 2) + ceiling(0.5) + pmax(1, 2)         => 18
    lambda_ + 1_000 + 5. + 2E3                       => lambda + 3005
    n[j]                                             => n_j
    n_j⁻¹ + n¹⁰ + 2ⁿ⁺¹ + αᵏ                          => 1/n_j + n^10 + 2^(n + 1) + alpha^k
    √n_j + √(n + 3) + √2/2                           => 5 + sqrt(2)/2
    ½n + ¾                                           => 3.75
    n ÷ k – 1                                        => 1
    𝜃 + 𝑘𝜎                                           => theta + k*sigma
    （ｎ＋１）                                       => 7
    σk + αβ + σn_j                                   => sigma*k + alpha*beta + sigma*n_j
    α(α + 1)(α + 2)                                  => alpha*(alpha + 1)*(alpha + 2)
    alpha (n + 1)                                    => 7*alpha
    2(n + 1)k                                        => 42
    k 2^n                                            => 192
    n/2*k + n/k/2 + n k/2                            => 19
    -2^2 + 2^-1 + 2*-k                               => -9.5
    2e + 2e-1                                        => 2*e + 0.2
    count(1) + count(5)                              => 1
    max(0,5)                                         => 5
""")
SPELLINGS += [("\ufeffn_j\u00a0+\u2009sig\u200bma\r\n", "n_j + sigma")]

REFUSALS = rows(r"""
    a/b c                  => (a/b)*c or a/(b*c)
    1/2(n + 1)             => two readings
    1/(n + 1)(n + 2)       => two readings
    θ/kσ                   => two readings
    2^2n                   => two readings
    e^-alpha n_j           => two readings
    2^n!                   => two readings
    n²^3                   => two readings
    \theta^{(n)}           => rf(theta, n)
    (\theta)_n             => rf(x, m)
    n!!                    => double factorial
    1½                     => two readings
    k x sigma              => two readings
    gamma (m - k)          => Gamma(m - k)
    γ(γ + 1)               => two readings
    alpha(n+1)             => alpha*(n + 1)
    f(n_j)                 => --unknown f
    V(n, k)                => --unknown V
    V_{n,k}                => varies with the state
    alpha_j                => varies with the state
    n j - sigma            => n_j
    2 x n                  => two readings
    ln2                    => probably ln(2)
    Ksigma                 => probably K*sigma
    \alpha_0n              => probably alpha_0*n
    \operatorname{B}(n)    => no function B
    2*-\log n k            => where log ends
    (m - k)_+              => max(x, 0)
    sum(n_j for j in k)    => write sum(n_j^2)
    n(j)                   => n_j
    n[0]                   => n_j
    n_k                    => probably n_j
    N_j                    => probably n_j
    nᵢ                     => probably n_j
    n_1                    => count(1)
    n_j2                   => probably n_j^2
    N + 1                  => probably n
    K_n                    => probably k
    E^2                    => probably e
    thetak                 => probably theta*k
    nk                     => probably n*k
    theta + kd             => probably k*d
    alphan_j               => probably alpha*n_j
    logn                   => probably log(n)
    \ksigma                => LaTeX command
    0{,}5                  => decimal comma
    sqrt(0,5)              => decimal comma
    (n - 0,5)              => decimal comma
    1,000                  => decimal comma
    1 000                  => operator is missing
    1.2.3                  => operator is missing
    (n + 1)2               => operator is missing
    n, k                   => comma
    factoral(n)            => probably factorial
    GAMMA(n)               => probably Gamma
    beta(a, b)             => Gamma(a)*Gamma(b)
    sin(n)                 => no function sin
    np.sin(n)              => no function sin
    log(n, 2)              => log(x)/log(b)
    rf(n)                  => two arguments
    max(n)                 => two or more
    sqrt                   => is a function
    \log n k               => where log ends
    √2n                    => where sqrt ends
    \prod_j n_j! / n!      => where prod ends
    \sum_i n_i             => index j
    \sum_{j=2}^k n_j       => from 1 to k
    \frac{1}23             => braces
    n // 2                 => floor(a/b)
    n % 2                  => remainder
    n_j > 1                => condition
    2*(n_j > 1)            => if(condition, 1, 0)
    if(n, 1, 2)            => not a condition
    n +                    => missing after +
    * n                    => at the start
    n + 1)                 => never opened
    (n + 1]                => does not match
    ()                     => cannot come
    inf                    => infinity
    nan                    => neither a number
    0x10                   => decimal digits
    n.real                 => not part of a formula
    а + 1                  => U+0430
""")
REFUSALS += [("\theta + 1", "raw string"), ("k \times a", "raw string"), ("n\x1b[2J", "U+001B")]


def test_the_tree_is_what_was_typed_with_nothing_cancelled():
    n, one = Name("n"), Number(Fraction(1))
    less = call("+", n, call("neg", one))
    assert read_formula("(n-1)/(n-1)") == call("/", less, less)
    assert read_formula("3/2") == call("/", 3, 2)
    assert read_formula("0.1") == Number(Fraction(1, 10))
    assert value(read_formula("2^3^2 - 8/4/2 - 3! * alpha")) == 511 - 6 * generic("alpha")


@pytest.mark.parametrize(
    ("typed", "means"), [(x["typed"], x["means"]) for x in CASES if "means" in x] + SPELLINGS
)
def test_a_spelling_has_its_meaning(typed, means):
    assert value(read_formula(typed)) == pytest.approx(value(read_formula(means)), rel=1e-12)


@pytest.mark.parametrize("case", [x for x in CASES if "refused" in x], ids=lambda x: x["typed"])
def test_a_listed_refusal_is_one_line_with_its_column(case):
    if "limit" in case["refused"]:  # these are well formed; it is evaluation that refuses them
        assert read_formula(case["typed"]).function in ("^", "factorial")
        return
    with pytest.raises(FormulaError, match=r"^[^\n]* at column \d+: [^\n]*$") as error:
        read_formula(case["typed"])
    words = r"two readings|probably \S+|decimal comma|operator is missing|not closed|empty"
    assert all(cause in str(error.value) for cause in re.findall(words, case["refused"]))


@pytest.mark.parametrize(("typed", "cause"), REFUSALS)
def test_a_slip_or_a_second_reading_is_refused_with_its_cause(typed, cause):
    with pytest.raises(FormulaError, match=r"at column \d+: .*" + re.escape(cause)) as error:
        read_formula(typed)
    assert str(error.value).isprintable()


@pytest.mark.parametrize(
    ("typed", "column"), [("α₀² + ½ + K", 11), ("\ufeffK", 2), (r"\mathrm{e} + K", 14)]
)
def test_a_column_counts_the_characters_as_typed(typed, column):
    with pytest.raises(FormulaError, match=f"at column {column}:"):
        read_formula(typed)


@pytest.mark.parametrize(
    "name", ["kappa", "nu", "eta", "rank", "discount", "conc", "a1", "n0", "M", "alpha_max", "G1"]
)
def test_an_ordinary_word_is_a_parameter(name):
    assert read_formula(name) == Name(name)


def test_every_spelling_of_a_name_is_one_name():
    spellings = ["α₀", r"\alpha_0", r"\alpha_{0}", "alpha_0", "alpha0", "α0", "𝛼_0"]
    assert {canonical_name(x) for x in spellings} == {"alpha0"}
    assert parameters(read_formula(" + ".join(spellings))) == ("alpha0",)
    with pytest.raises(FormulaError, match="not a name"):
        canonical_name("a + b")


def test_a_declared_function_is_unknown():
    assert read_formula("φ(n, k)", ["phi"]) == Unknown("phi", (Name("n"), Name("k")))
    assert read_formula("fn(k)", "fn") == Unknown("fn", (Name("k"),))
    with pytest.raises(FormulaError, match=r"write f\(\.\.\.\)"):
        read_formula("f + 1", ["f"])
    with pytest.raises(FormulaError, match="already has a meaning"):
        read_formula("log(n)", ["log"])


@pytest.mark.parametrize(
    ("typed", "scope", "column"),
    [
        ("sum(n_j) + n_j", {"block": False, "state": True}, 12),
        ("count(j)", {"block": False, "state": True}, 7),
        ("a + k", {"block": False, "state": False}, 5),
        ("a + n_j", {"block": True, "state": False}, 5),
        ("a + prod(2)", {"block": True, "state": False}, 5),
        ("count(1)", {"block": False, "state": False}, 1),
    ],
)
def test_a_name_out_of_scope_is_refused_in_text_and_in_a_tree(typed, scope, column):
    with pytest.raises(FormulaError, match=f"at column {column}:"):
        read_formula(typed, **scope)
    with pytest.raises(FormulaError, match="Cannot use"):
        require_scope(read_formula(typed), **scope)


def test_sum_and_prod_bind_the_block():
    assert value(read_formula("sum(j*n_j) + prod(n_j)", block=False)) == 17


HUGE = {
    "brackets": "(" * 61 + "n" + ")" * 61,
    "unclosed": "(" * 100_000,
    "signs": "-" * 5000 + "n",
    "tower": "2^" * 5000 + "2",
    "quotients": "n" + "/2" * 5000,
    "logarithms": "log " * 5000 + "n",
    "sums": r"\sum_j n_j " * 1000,
    "terms": "n+" * 100_000 + "n",
    "spaces": " " * 1_000_000 + "n",
    "exponent": "1e999999999",
    "small": "1e-999999999",
    "long exponent": "1e" + "9" * 5000,
    "digits": "9" * 100_001,
    "many numbers": "1e90000+" * 1000 + "1",
    "doubling": "if(0<" * 40 + "n" + "<1,1,2)" * 40,
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_formula_past_a_limit_is_refused(kind):
    with pytest.raises(LimitError, match="past the limit"):
        read_formula(HUGE[kind])


def test_a_formula_at_the_limits_is_read():
    assert value(read_formula("1/(1+" * 60 + "1" + ")" * 60)) == pytest.approx((5**0.5 - 1) / 2)
    assert value(read_formula("+".join(["k"] * 3000))) == 9000
    assert value(read_formula("*".join(["k/3"] * 1000))) == 1
    assert read_formula("9" * 50_000) == Number(Fraction(10**50_000 - 1))
