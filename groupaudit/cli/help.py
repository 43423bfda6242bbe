"""`--help`, with the options in groups."""

import click

from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, VERDICT

_EVERYDAY = ("members", "key", "label", "split", "fold", "format", "report")
_FURTHER_GROUPS = {
    "The gate": ("baseline", "lock", *VERDICT, "redact", *CONFIG),
    "Other claims": CLAIM,
    "Which rows are on which side": SIDES,
    "Which values are one identity": IDENTITY,
    "Reading the files": INPUT,
}
_FIRST_GROUP = "Everyday options"


class GroupedCommand(click.Command):
    """A command whose help starts with its own options and the everyday ones."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {title: [] for title in (_FIRST_GROUP, *_FURTHER_GROUPS)}
        for parameter in self.get_params(ctx):
            entry = parameter.get_help_record(ctx)
            if isinstance(parameter, click.Option) and entry:
                groups[_group_of(parameter.name)].append(entry)
        for title, entries in groups.items():
            if entries:
                with formatter.section(title):
                    formatter.write_dl(entries)


def _group_of(option: str | None) -> str:
    if option in _EVERYDAY:
        return _FIRST_GROUP
    return next((title for title, options in _FURTHER_GROUPS.items() if option in options), _FIRST_GROUP)
