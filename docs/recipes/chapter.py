"""Build a short chapter of lecture notes: python chapter.py FOLDER

No table or figure is touched up by hand. It needs the plot extra and pdflatex.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

import exactpart as ep

TEXT = r"""\documentclass{article}
\usepackage{amsmath, booktabs, longtable, graphicx, tikz, flafter}
\renewcommand{\topfraction}{.95}\renewcommand{\textfraction}{.05}
\begin{document}
\begin{center}\Large Exchangeable random partitions\end{center}

\section{The restaurant}
Seat items one at a time. With $n$ seated, the next joins a block of $n_j$ items with probability
$n_j/(n + \theta)$, and opens a block with probability $\theta/(n + \theta)$. Multiplying along a
path of Figure~\ref{fig:tree} gives the probability of a set partition. It depends only on the
block sizes, which is to say that the partition is \emph{exchangeable}. Table~\ref{tab:ewens} has
these probabilities for six items. The shape $2^2\,1^2$ has two pairs and two singletons.

<<ewens>>

\begin{figure}[p]\centering
<<tree>>
\caption{The restaurant's first four items.}\label{fig:tree}
\end{figure}

\section{A discount}
Pitman and Yor take a discount $\sigma$ from each block, and give it to the new one: with $k$ blocks
the weights are $n_j - \sigma$ and $\theta + k\sigma$. Table~\ref{tab:py} is the result, and
$\sigma = 0$ gives Table~\ref{tab:ewens} again.

\clearpage
<<pitman_yor>>

\section{The number of blocks}
The Stirling numbers of the second kind count the set partitions of $n$ items into $k$ blocks
(Table~\ref{tab:second}). At $\theta = 1$ the blocks are the cycles of a uniform permutation, so the
law of their number $K_n$ has those of the first kind over $n!$ (Table~\ref{tab:first}).

<<second_kind>>
<<first_kind>>

Write $c$ for the block sizes, $p_j(c)$ for the chance that the next item takes block $j$, and
$p(c)$ for the probability of one set partition. Table~\ref{tab:formulas} has these for every $n$,
with the moments. The mean of $K_n$ grows only as $\theta \log n$ (Table~\ref{tab:moments}).

<<formulas>>
<<moments>>

A mean does not fix a prior. All five laws in Figure~\ref{fig:priors} expect 25 blocks among 50
items, and their standard deviations run from <<spread>>.

\begin{figure}[htbp]\centering
\includegraphics{priors}
\caption{Five priors with $\mathrm{E}[K_{50}] = 25$.}\label{fig:priors}
\end{figure}

\clearpage
\section{The largest block}
A hundred prisoners each open 50 of 100 boxes to find their own number, by following the cycles of
the permutation. All succeed if no cycle is longer than 50, which has probability <<prisoners>>.
Figure~\ref{fig:largest} shows the whole law: past 50, the size $m$ has probability $1/m$.

\begin{figure}[htbp]\centering
\includegraphics{largest}
\caption{The longest cycle of a uniform permutation of 100 items.}\label{fig:largest}
\end{figure}

\section{A rule that is not exchangeable}
An exchangeable rule must \emph{balance}: two items that go to two given blocks are as likely to do
so in one order as in the other. (That is part of Lemma 8 in the manual.) Let a block attract the
next item in proportion to the square of its size. Is the partition still exchangeable?

\medskip
<<counterexample>>
\end{document}
"""

TABLES = {
    "ewens": """table "crp(theta)" -n 6 --of shapes --label tab:ewens
        --caption "The Ewens sampling formula, n = 6" """,
    "pitman_yor": """table "pitman_yor()" -n 6 --of shapes --label tab:py""",
    "second_kind": """counts -n 1..8 --label tab:second
        --caption "Stirling numbers of the second kind" """,
    "first_kind": """table "crp(1)" -n 1..8 --common-denominator --label tab:first""",
    "formulas": """formulas "crp(theta)" --label tab:formulas""",
    "moments": """table "crp(theta)" --of moments -n 10,100,1000 --vary "theta=0.5,1,5" --digits 4
        --label tab:moments""",
    "counterexample": """check "weights(n_j^2, theta)" """,
}
PRIORS = [
    ep.dirichlet_multinomial(m=50),
    ep.crp(),
    ep.pitman_yor(sigma=0.25),
    ep.pitman_yor(sigma=0.75),
    ep.gnedin(),
]
STYLE = {"font.family": "STIXGeneral", "font.size": 10, "svg.hashsalt": "chapter"}


def latex(command):
    arguments = [sys.executable, "-m", "exactpart", *shlex.split(command), "--format", "latex"]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8")
    if done.returncode > 1:  # 1 is a refutation
        sys.exit(done.stderr)
    return done.stdout


def draw(plot, path, height):
    """Draw at the size of the page, so that the type is the text's size."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(4.75, height), layout="constrained")
        plot(figure.add_subplot()).set_title("")
        figure.savefig(path.with_suffix(".pdf"))
        figure.savefig(path.with_suffix(".svg"), metadata={"Date": None})


def build(folder):
    folder.mkdir(exist_ok=True)
    pieces = {name: latex(command) for name, command in TABLES.items()}

    tree = ep.partition_tree(4, ep.crp("theta"))
    tree.graph.update(title="", notes=[])
    ep.write_tree(tree, folder / "tree.tikz")
    pieces["tree"] = r"\input{tree.tikz}"

    models = [prior.subs(ep.calibrate(prior, 50, mean=25, digits=4)) for prior in PRIORS]
    laws = [ep.block_count_law(model, 50, digits=2) for model in models]
    draw(lambda ax: ep.plot_laws(laws, ax), folder / "priors", 3.8)
    pieces["spread"] = f"{min(law.std() for law in laws)} to {max(law.std() for law in laws)}"

    largest = ep.largest_block_law(ep.crp(1), 100, digits=10)
    draw(largest.plot, folder / "largest", 2.2)
    pieces["prisoners"] = str(largest.cdf(50))

    text = re.sub(r"<<(\w+)>>", lambda name: pieces[name[1]], TEXT)
    (folder / "chapter.tex").write_text(text, encoding="ascii")
    for _ in range(2):  # the second run has the references
        command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "chapter.tex"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    build(Path(sys.argv[1] if sys.argv[1:] else "chapter"))
