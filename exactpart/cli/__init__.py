"""The `exactpart` command. Each subcommand has a module, which imports its work when it runs."""

from .main import main

__all__ = ["main"]
