"""Command-line options: how they are made from their one definition, completed in a shell and listed in the help."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from groupaudit.model.names import ByName, Strings
from groupaudit.spec.config import outline
from groupaudit.spec.options import (
    ACCEPTED,
    CLAIM,
    CONFIG,
    FORMATS,
    IDENTITY,
    INPUT,
    OPTIONS,
    SIDES,
    VERDICT,
    Option,
    dashed,
)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PATH = click.Path(readable=False)
"""A shell completes such a value as a path. It is not checked here."""
_FORMATS = {"check": FORMATS, "score": ("text", "json", "markdown", "html")}
"""What these commands can print. The others print text and JSON."""
_REFUSED: dict[str | None, Strings] = {"split": ("count",), "repair": ("count", "per", "inner")}
"""These options only lead to a message that says why the command cannot follow them, so its help leaves them out."""
_PATHS = ("members", "aliases", "baseline", "lock", "config")
_EVERYDAY = "Everyday options"
_GROUPS = {
    _EVERYDAY: ("members", "key", "label", "split", "fold", "format", "report"),
    "The gate": ("baseline", "lock", *VERDICT, "redact", *CONFIG),
    "Other claims": CLAIM,
    "Which rows are on which side": SIDES,
    "Which values are one identity": IDENTITY,
    "Reading the files": INPUT,
}
"""An option is listed in the first group that has it, or else among the everyday ones."""


class AuditCommand(click.Command):
    """A command that has its own options, and after them those of Settings that it accepts."""

    def __init__(self, name: str, **attributes: Any) -> None:
        super().__init__(name, **attributes)
        formats = OPTIONS["format"]._replace(choices=_FORMATS.get(name, ("text", "json")))
        for setting, option in {**OPTIONS, "format": formats}.items():
            if setting in (*ACCEPTED[name], "format") and option.help:
                _declare(setting, option)(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in _GROUPS}
        for parameter in self.get_params(ctx):
            entry = parameter.get_help_record(ctx)
            if isinstance(parameter, click.Option) and entry and parameter.name not in _REFUSED.get(self.name, ()):
                title = next((title for title, names in _GROUPS.items() if parameter.name in names), _EVERYDAY)
                groups[title].append(entry)
        for title, entries in groups.items():
            if entries:
                with formatter.section(title):
                    formatter.write_dl(entries)


def _only_value(context: click.Context, parameter: click.Parameter, values: tuple[object, ...]) -> object:
    if len(values) > 1:
        raise click.UsageError(f"{parameter.opts[-1]} takes one value, and was given {len(values)}.", context)
    return values[0] if values else None


single = partial(click.option, multiple=True, callback=_only_value)
"""Declares an option that may be given once. Left to itself, click keeps the last value and drops the others."""


def writes(what: str, *, required: bool = True) -> Decorator:
    """Declare `--output` and `--force`."""
    output = single("-o", "--output", metavar="OUT", required=required, help=what, type=PATH)
    force = click.option("--force", is_flag=True, help="Replace OUT if it exists.")
    return lambda command: output(force(command))


def _complete(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    """Complete the name of an audit, or of a warning to ignore."""
    names: Iterable[str]
    if parameter.name == "audit":
        names = outline(context.params.get("config")).audit_reports
    else:
        from groupaudit.rules.catalog import IGNORABLE

        names = IGNORABLE
    return [name for name in names if name.startswith(start)]


def _declare(name: str, option: Option) -> Decorator:
    flags = filter(None, [option.short, f"--{dashed(name)}"])
    if option.kind == "flag":
        return click.option(*flags, is_flag=True, default=None, help=option.help)
    if option.choices:
        return single(*flags, type=click.Choice(option.choices), help=option.help)
    value: ByName = {
        "type": PATH if name in _PATHS else None,
        "metavar": option.metavar,
        "shell_complete": _complete if name in ("audit", "ignore") else None,
    }
    if option.kind == "text":
        return single(*flags, help=option.help, **value)
    return click.option(*flags, multiple=True, help=f"{option.help} Repeatable.", **value)
