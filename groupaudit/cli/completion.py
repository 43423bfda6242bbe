"""Shell completion. click completes commands, options and choices; this adds files and the names of things."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from groupaudit.spec.config import outline

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem] | list[str]"]

VARIABLE = "_GROUPAUDIT_COMPLETE"
"""A shell sets this to ask for its script, or for the words that could come next."""


def answer_shell(program: click.Command) -> int:
    """Print what the shell asked for, and return the exit code."""
    from click.shell_completion import shell_complete

    if shell_complete(program, {}, "groupaudit", VARIABLE, os.environ[VARIABLE]):
        raise click.UsageError(f"{VARIABLE} takes bash_source, zsh_source or fish_source.")
    return 0


def files(context: click.Context, parameter: click.Parameter, start: str) -> "list[CompletionItem]":
    return click.Path().shell_complete(context, parameter, start)


def _audits(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    return _starting_with(start, outline(context.params.get("config")).audit_reports)


def _warnings(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from groupaudit.rules.catalog import IGNORABLE

    return _starting_with(start, IGNORABLE)


def _starting_with(start: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(start)]


COMPLETERS: dict[str, Completer] = {
    "members": files,
    "aliases": files,
    "baseline": files,
    "lock": files,
    "config": files,
    "audit": _audits,
    "ignore": _warnings,
}
"""How the value of each of these options is completed."""
