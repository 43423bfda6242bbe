"""Command-line options, made from their one definition."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import click

from groupaudit.cli.completion import COMPLETERS, files
from groupaudit.spec.options import OPTIONS, Kind, Option, dashed

Command = TypeVar("Command", bound=Callable[..., Any])


def single(*flags: str, **attributes: Any) -> Callable[[Command], Command]:
    """Declare an option that may be given once. Left to itself, click keeps the last value and drops the others."""
    return click.option(*flags, multiple=True, callback=_only_value, **attributes)


def options(names: Collection[str]) -> Callable[[Command], Command]:
    """Declare the named options of Settings."""

    def decorate(command: Command) -> Command:
        for name, option in reversed(OPTIONS.items()):
            if name in names and option.help:
                command = _declare(name, option)(command)
        return command

    return decorate


def formats(*further: str) -> Callable[[Command], Command]:
    """Declare `--format`, for a command that prints text, JSON and these further formats."""
    choices = click.Choice(["text", "json", *further])
    return single("-f", "--format", type=choices, help="What to print.  [default: text]")


def writes(what: str, *, required: bool = True) -> Callable[[Command], Command]:
    """Declare `--output` and `--force`."""

    def decorate(command: Command) -> Command:
        command = click.option("--force", is_flag=True, help="Replace OUT if it exists.")(command)
        return single("-o", "--output", metavar="OUT", required=required, help=what, shell_complete=files)(command)

    return decorate


def _declare(name: str, option: Option) -> Callable[[Command], Command]:
    flags = [flag for flag in (option.short, f"--{dashed(name)}") if flag]
    completer = COMPLETERS.get(name)
    if option.kind is Kind.FLAG:
        return click.option(*flags, is_flag=True, default=None, help=option.help)
    if option.kind is not Kind.TEXT:
        help = f"{option.help} Repeatable."
        return click.option(*flags, multiple=True, metavar=option.metavar, help=help, shell_complete=completer)
    if option.choices:
        return single(*flags, type=click.Choice(option.choices), help=option.help)
    return single(*flags, metavar=option.metavar, help=option.help, shell_complete=completer)


def _only_value(context: click.Context, parameter: click.Parameter, values: tuple[object, ...]) -> object:
    if len(values) > 1:
        raise click.UsageError(f"{parameter.opts[-1]} takes one value, and was given {len(values)}.", context)
    return values[0] if values else None
