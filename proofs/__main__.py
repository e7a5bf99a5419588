"""Run the proofs, and print a line for each claim."""

import sys
from importlib import import_module
from pathlib import PurePath

import click

import exactpart as ep

from . import NAMES
from .steps import StepFailed, claims_of

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def proof_named(typed: str) -> str:
    """Take lemma_8 also as `Lemma 8`, lemma8 or proofs/lemma_8.py."""
    wanted = "".join(filter(str.isalnum, PurePath(typed).name.lower().removesuffix(".py")))
    for name in NAMES:
        if wanted == name.replace("_", ""):
            return name
    raise click.UsageError(f"There is no proof named {typed!r}; choose from {', '.join(NAMES)}.")


@click.command(
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=f"The proofs are {', '.join(NAMES)}.",
)
@click.argument("names", nargs=-1)
@click.option("-n", metavar="N", help="How far to take the claims that are not proved for all n.")
def run(names: tuple[str, ...], n: str | None) -> int:
    """Check the proofs with these NAMES, or all of them.

    Exit status: 0 if every claim holds, 1 if one does not, 2 for bad input.
    """
    chosen = dict.fromkeys(map(proof_named, names or NAMES))
    try:
        items = None if n is None else click.IntRange(min=1)(n)
    except click.BadParameter:
        raise click.UsageError(f"-n {n!r} must be a whole number, at least 1.") from None
    status = 0
    for name in chosen:
        click.echo(name)
        for claim in claims_of(import_module(f"{__package__}.{name}")).values():
            try:
                click.echo(f"  {claim.check(items):<22} {claim.statement}")
            except (StepFailed, ep.ExactpartError) as error:
                click.echo(f"  {'FAILED':<22} {claim.statement} The step that fails: {error}")
                status = FAILED
    return status


def main(arguments: list[str] | None = None) -> int:
    try:
        return int(run.main(arguments, "python -m proofs", standalone_mode=False))
    except click.UsageError as error:
        click.echo(f"proofs: {error.format_message()}", err=True)
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
