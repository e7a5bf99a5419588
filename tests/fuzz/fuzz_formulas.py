"""Fuzz the readers: any text gives a result or the package's own one-line error.

pip install atheris
python tests/fuzz/fuzz_formulas.py -max_total_time=120 -max_len=64 -timeout=5
"""

import sys

import atheris

with atheris.instrument_imports(include=["exactpart"]):
    from exactpart.errors import ExactpartError, LimitError
    from exactpart.formulas.parsing.calls import read_call, split_arguments
    from exactpart.formulas.parsing.notation import SYMBOLS
    from exactpart.formulas.printing import latex, plain, pretty
    from exactpart.formulas.reading import read_formula, read_range

_WORDS = r"""n k j n_j a b x e f( α γ σ Γ alpha gamma 0 1 2 0.5 1e3 ² ⁻¹ ₀ ½ √ ∑ ∞ ∈ _ . ' " $ \,
    \sum_j \prod \sqrt \log \left \right \text{ \mathbb{Z} \alpha log sum( max( rf( if( np. in
    integer positive real is Z N inf"""
WORDS = [*SYMBOLS, *_WORDS.split() * 2, *"  ()(),<" * 5]


def attempt(read, text):
    try:
        return read(text)
    except ExactpartError as error:
        if not str(error).isprintable():
            raise
        return None


def one_input(data):
    # Raw bytes seldom get past the lexer, so each input is also spelt in the language's words.
    words = [WORDS[byte % len(WORDS)] for byte in data]
    for text in (data.decode("utf-8", "replace"), "".join(words), " ".join(words)):
        attempt(read_call, text)
        attempt(read_call, f"crp({text})")
        attempt(split_arguments, text)
        for read in (lambda text: read_formula(text, ["f"]), read_range):
            if (expression := attempt(read, text)) is not None:
                latex(expression)
                try:
                    read(plain(expression))
                    read(pretty(expression))
                except LimitError:
                    continue


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
