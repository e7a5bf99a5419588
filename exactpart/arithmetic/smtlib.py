"""Write a condition, with the facts about its atoms, in SMT-LIB for z3.

A condition joins signs and integrality of values by `and` and `or`. Each value is a quotient of
polynomials in atoms: parameters, and calls such as exp(a). The script has these names:

    x3        the atom number 3, a real that is bound only by true facts about its function
    wx3       the same as an integer, if it is known to be one
    t3, i3    a value whose integrality matters, and the truth value "t3 is an integer"
    z3        the floor of t3
    m3        a product of atoms, in a linearised script

Every point that meets the condition gives a solution of the script. So if the script has no
solution, then the condition holds nowhere.
"""

from flint import fmpq

from ..caching import cached
from .axioms import facts_about
from .box import moderate_bounds
from .conditions import Condition, Junction, Relation, conjuncts, integer
from .rings import Atom
from .values import Symbolic, Value, generator, numerator_and_denominator

_MAX_DEGREE = 40  # of a polynomial that z3 is given
_MAX_ALGEBRAIC_DEGREE = 4  # the product of the orders of the roots whose equations it is given


class Inconclusive(Exception):
    """The solver cannot answer within its budget."""


class Script:
    """The declarations and assertions for one condition. Its methods give pieces of SMT-LIB.

    With `linearised`, each product of atoms is a variable of its own, which is a relaxation.
    `degree` is the highest degree of any product.
    """

    def __init__(self, condition: Condition, linearised: bool = False) -> None:
        self.linearised = linearised
        self.products: dict[tuple[str, ...], str] = {}
        self._given = set(conjuncts(condition))
        self.variables: dict[Atom, str] = {}
        self.integer_terms: dict[Value, int] = {}  # t3 is the term, and i3 its integrality
        self.assertions: list[str] = []
        self.degree = self._algebraic_degree = 1
        self.assertions.append(self.condition(condition))

    def text(self, cuts: list[str], integers: bool) -> str:
        """Give the whole script, with some further assertions, the `cuts`.

        Without `integers`, nothing but the cuts ties a term to its flag of integrality.
        """
        lines = [f"(declare-const {name} Real)" for name in self.products.values()]
        claims = self.assertions + cuts
        for atom, name in self.variables.items():
            if integers and self._is_integer(atom):
                lines.append(
                    f"(declare-const w{name} Int) (define-fun {name} () Real (to_real w{name}))"
                )
            else:
                lines.append(f"(declare-const {name} Real)")
        for i in self.integer_terms.values():
            lines.append(f"(declare-const t{i} Real) (declare-const i{i} Bool)")
            if integers:
                lines.append(f"(declare-const z{i} Int)")
                low, high = f"(to_real z{i})", f"(to_real (+ z{i} 1))"
                claims.append(f"(ite i{i} (= t{i} {low}) (< {low} t{i} {high}))")
        return "\n".join(lines + [f"(assert {claim})" for claim in claims])

    def _is_integer(self, atom: Atom) -> bool:
        """Say whether the atom is a floor, or the condition states outright that it is whole."""
        return atom.kind == "floor" or (
            bool(atom.parameters) and integer(generator(atom)) in self._given
        )

    @cached
    def factor(self, x: Symbolic) -> str:
        """Write a polynomial. If it is plainly whole, assert that it is 0 or at least 1 in size."""
        f = self.polynomial(x)
        if all(map(self._is_integer, x.atoms)) and all(c.q == 1 for c in x.numerator.coeffs()):
            self.assertions.append(f"(or (<= {f} (- 1.0)) (= {f} 0.0) (>= {f} 1.0))")
        return f

    def condition(self, condition: Condition) -> str:
        if isinstance(condition, bool):
            return str(condition).lower()
        if isinstance(condition, Junction):
            return f"({condition.kind} {' '.join(map(self.condition, condition.parts))})"
        return self.relation(condition)

    def relation(self, given: Relation) -> str:
        """State a sign through the signs of the factors, which keeps the degrees low."""
        content, factors = given.value.factors
        terms = [(self.factor(factor), exponent) for factor, exponent in factors]
        defined = " ".join(f"(distinct {f} 0.0)" for f, exponent in terms if exponent < 0)
        vanishes = "(or false " + " ".join(f"(= {f} 0.0)" for f, e in terms if e > 0) + ")"
        # Unless it vanishes, it is positive if an even number of its odd factors are negative.
        sign = "true" if content > 0 else "false"
        for f, exponent in terms:
            if exponent % 2:
                sign = f"(xor {sign} (< {f} 0.0))"
        if given.kind in ("integer", "fractional"):
            claim = f"i{self.integer_term(given.value)}"
            claim = claim if given.kind == "integer" else f"(not {claim})"
        else:
            claim = {
                ">": f"(and (not {vanishes}) {sign})",
                ">=": f"(or {vanishes} {sign})",
                "==": vanishes,
                "!=": f"(not {vanishes})",
            }[given.kind]
        return f"(and {claim} {defined})"

    def integer_term(self, x: Symbolic) -> int:
        """Give the number i of the variable t_i that equals x = p/q, by asserting t_i q = p."""
        if x not in self.integer_terms:
            i = self.integer_terms[x] = len(self.integer_terms)
            p, q = map(self.polynomial, numerator_and_denominator(x))
            scaled = f"t{i}" if x.is_polynomial else self.product(f"t{i}", q)
            self.assertions.append(f"(or (= {q} 0.0) (= {scaled} {p}))")
        return self.integer_terms[x]

    def polynomial(self, x: Value) -> str:
        if not isinstance(x, Symbolic):
            return number(x)
        if x.numerator.total_degree() > _MAX_DEGREE:
            raise Inconclusive
        names = [self.variable(atom) if atom in x.atoms else "" for atom in x.ring.atoms]
        terms = [
            f"(* {number(c)} {self.product(*(x for x, e in zip(names, powers) for _ in range(e)))})"
            for powers, c in x.numerator.terms()
        ]
        return f"(+ 0.0 {' '.join(terms)})"

    def product(self, *factors: str) -> str:
        """Write a product of variables, or if linearised the one variable that stands for it."""
        if len(factors) <= 1:
            return factors[0] if factors else "1.0"
        self.degree = max(self.degree, len(factors))
        if self.linearised:
            return self.products.setdefault(tuple(sorted(factors)), f"m{len(self.products)}")
        return f"(* {' '.join(factors)})"

    def variable(self, atom: Atom) -> str:
        """Give an atom's variable. At its first use, assert what is known of it."""
        if atom not in self.variables:
            g = self.variables[atom] = f"x{len(self.variables)}"
            if atom.parameters and atom.kind != "parameter":
                self.assertions.append(self.condition(facts_about(atom)))
            elif not atom.parameters and (ends := moderate_bounds(atom)):
                self.assertions.append(f"(<= {number(ends[0])} {g} {number(ends[1])})")
            elif atom.kind == "exp":
                self.assertions.append(f"(> {g} 0.0)")
            if atom.kind == "root":
                self.assertions.append(f"(>= {g} 0.0)")
                # z3 counts little of the work that a tower of roots takes, and would not stop.
                if self._algebraic_degree * atom.order <= _MAX_ALGEBRAIC_DEGREE:
                    self._algebraic_degree *= atom.order
                    x, power = self.polynomial(atom.arguments[0]), self.product(*[g] * atom.order)
                    self.assertions.append(f"(or (< {x} 0.0) (= {power} {x}))")
        return self.variables[atom]


def number(x: fmpq) -> str:
    """Write a rational. SMT-LIB has no negative literals."""
    size = f"(/ {abs(x.p)}.0 {x.q}.0)"
    return f"(- {size})" if x < 0 else size
