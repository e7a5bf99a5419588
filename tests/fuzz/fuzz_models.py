"""Fuzz whole models: any spelling gives a verdict or the package's own one-line error.

pip install atheris
python tests/fuzz/fuzz_models.py -max_total_time=120 -max_len=48 -timeout=20 -rss_limit_mb=2000
"""

import sys

import atheris

with atheris.instrument_imports(include=["exactpart"]):
    import exactpart as ep
    from exactpart.families.spelling import parse
    from exactpart.questions.checking import check

MODELS = """weights(_,_) weights(n_j,_) weights(_,1) ppf(_,_) eppf(_) crp(_) coupon(_)
    pitman_yor(sigma=_,theta=_) gnedin(gamma=_,zeta=_) dirichlet_multinomial(m=_,gamma=_)
    gibbs(v=_,sigma=_) generalized_gamma(sigma=_,beta=_) paintbox(_,_) product_partition(_)
    size_biased_sticks(a=_,b=_) mixture([(_,crp(_)),(_,coupon(2))]) crp(_,_) paintbox([_])
    from_compositions({(2,1):_,(3,):_})"""
LEAVES = "1 0 2 a b n k n_j j (1/2) (-1) 3 0.613 pi e (10^9) 1e-30"
FORMS = """(_+_) (_-_) (_*_) (_/_) (_)^(_) sqrt(_) exp(_) log(_) Gamma(_) (_)! binomial(_,_) rf(_,_)
    ff(_,_) min(_,_) max(_,_) abs(_) floor(_) if(_<_,_,_) if(_==_,_,_) sum(_) prod(_) count(_)"""
RANGES = ["", "", "", "a > 0", "_ < _", "_ == _", "_ integer", "a > _ or _ <= _"]
TERMS = LEAVES.split() * 2 + FORMS.split()


def fill(template, choices):
    """Replace each lone underscore by the term that the next byte chooses."""
    first, *rest = template.replace("n_j", "nj").split("_")
    return first + "".join(fill(TERMS[next(choices, 0) % len(TERMS)], choices) + x for x in rest)


def one_input(data):
    choices = iter(data)
    name, _, arguments = MODELS.split()[next(choices, 0) % len(MODELS.split())].partition("(")
    where = fill(RANGES[next(choices, 0) % len(RANGES)], choices)
    text = f"{name}({fill(arguments, choices)}"
    try:
        verdict = check(parse(text, where or None), 4)
        verdict.to_text(), verdict.to_json(), verdict.to_latex()
    except ep.ExactpartError as error:
        if not str(error).isprintable():
            raise


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
