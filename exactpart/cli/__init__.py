"""The `exactpart` command. Each subcommand has a module, which is imported only when it runs."""

from .main import main

__all__ = ["main"]
