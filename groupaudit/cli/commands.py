"""The commands. Each hands its options to the function of the same name in the Python API."""

from typing import Any

import click

import groupaudit as api
from groupaudit import options as groups
from groupaudit.cli.output import Output, progress
from groupaudit.cli.parameters import formats, options, writes
from groupaudit.config import settle

manifests = click.argument("manifest", nargs=-1)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(api.__version__, prog_name="groupaudit")
def groupaudit() -> None:
    """Audit a saved train/test split for people, devices and sites that are on both sides.

    \b
    Exit 0: audited, and the claim holds.
    Exit 1: the data says no.
    Exit 2: could not audit; the message says what to add.
    """


@groupaudit.command()
@manifests
@options((*groups.CHECK, "format", "report"))
@click.pass_obj
def check(output: Output, /, format: str | None, report: tuple[str, ...], **given: Any) -> int:
    """Check that no identity is on two sides of a split.

    A MANIFEST is a file, a folder, SIDE=PATH, or - for stdin. Columns with conventional names (speaker, patient_id,
    split, fold, label) need no options. Every option can also stand in groupaudit.toml.

    \b
      groupaudit check manifest.parquet
      groupaudit check train.txt test.txt -m members.csv -k speaker -k device
    """
    settled = settle({**given, "format": format, "report": report}, groups.FIELDS)
    output.direct(settled.format, settled.report)
    output.redact = settled.redact
    with progress("auditing"):
        result = api.check(**given)
    output.inputs += result.paths
    output.deliver(result)
    return 0 if result.passed else 1


@groupaudit.command()
@manifests
@writes("The lock file to write.")
@options(groups.LOCK)
@formats()
def lock(**given: Any) -> None:
    """Record a split's fingerprints, for `check --lock`.

    The lock holds counts and digests for each side, and no id or identity.
    """
    _call("lock", "locking", given)


def _call(command: str, doing: str, given: dict[str, Any]) -> None:
    output: Output = click.get_current_context().obj
    output.direct(given.pop("format") or "text", [])
    with progress(doing):
        result = getattr(api, command)(**given)
    output.deliver(result)
