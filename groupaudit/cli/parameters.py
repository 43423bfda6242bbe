"""Command-line options, made from their one definition."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from groupaudit.spec.options import FIELDS

F = TypeVar("F", bound=Callable[..., Any])


def single(*flags: str, **attributes: Any) -> Callable[[F], F]:
    """An option that may be given once. Left to itself, click keeps the last value and drops the others."""

    def once(context: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(values) > 1:
            raise click.UsageError(f"{parameter.opts[-1]} takes one value, and was given {len(values)}.", context)
        return values[0] if values else None

    return click.option(*flags, multiple=True, callback=once, **attributes)


def options(names: Sequence[str]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for name in reversed([name for name in FIELDS if name in names and FIELDS[name].metadata]):
            default, about = FIELDS[name].default, FIELDS[name].metadata
            flags = filter(None, [about["short"], f"--{name.replace('_', '-')}"])
            value = {"type": click.Choice(about["choices"])} if about["choices"] else {"metavar": about["metavar"]}
            if default is False:
                command = click.option(*flags, is_flag=True, default=None, help=about["help"])(command)
            elif default == ():
                command = click.option(*flags, multiple=True, help=f"{about['help']} Repeatable.", **value)(command)
            else:
                command = single(*flags, help=about["help"], **value)(command)
        return command

    return decorate


def formats(*names: str) -> Callable[[F], F]:
    return single("-f", "--format", type=click.Choice(["text", "json", *names]), help="What to print.  [default: text]")


def writes(what: str, *, required: bool = True) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        command = click.option("--force", is_flag=True, help="Replace OUT if it exists.")(command)
        return single("-o", "--output", metavar="OUT", required=required, help=what)(command)

    return decorate
