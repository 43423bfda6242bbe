"""The commands. Each hands its options to the code behind the function of the same name in the Python API."""

import sys
from collections.abc import Callable
from typing import Any

import click

import groupaudit as api
from groupaudit.cli.exits import EXIT_CODES
from groupaudit.cli.output import Output, progress
from groupaudit.cli.parameters import PATH, AuditCommand, single, writes
from groupaudit.metrics import METRICS
from groupaudit.model.names import ByName
from groupaudit.output.result import Result
from groupaudit.spec.options import CONFIG, STRATEGIES, parse_reports
from groupaudit.spec.settle import settle

manifests = click.argument("manifest", nargs=-1, type=PATH)
tables = click.argument("manifest", nargs=-1, metavar="[TABLE]...", type=PATH)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(api.__version__, prog_name="groupaudit")
def groupaudit() -> None:
    """Audit a saved train/test split for people, devices and sites that are on both sides.

    \b
    Exit 0: audited, and the claim holds.
    Exit 1: the data says no.
    Exit 2: could not audit; the message says what to add.

    \b
    For completion, add this to ~/.bashrc (or zsh_source to ~/.zshrc):
      eval "$(_GROUPAUDIT_COMPLETE=bash_source groupaudit)"
    """


groupaudit.command_class = AuditCommand


@groupaudit.command()
@manifests
@click.pass_obj
def check(output: Output, /, **given: Any) -> int:
    """Check that no identity is on two sides of a split.

    A MANIFEST is a file, a folder, SIDE=PATH, or - for stdin. Columns with conventional names (speaker, patient_id,
    split, fold, label) need no options. Every option can also stand in groupaudit.toml. If that has [[audit]]
    tables, all of them are run.

    \b
      groupaudit check manifest.parquet
      groupaudit check train.txt test.txt -m members.csv -k speaker -k device
      groupaudit check manifest.parquet --report csv=leaks.csv
    """
    settings = settle(given, may_run_all=True)
    output.reports = parse_reports(settings.report)
    output.format = settings.format
    output.redact = settings.redact
    from groupaudit.commands.check import check_as_given
    from groupaudit.output.results.report import Audits

    with progress("auditing"):
        result = check_as_given(given)
    output.deliver(result)
    if isinstance(result, Audits):
        for failure in result.failures.values():
            output.complain(failure)
    return EXIT_CODES[result.verdict]


@groupaudit.command()
@manifests
@writes("Write the config file that makes `groupaudit check` the gate.", required=False)
def inspect(**given: Any) -> None:
    """Say which claims a split supports.

    Give it a folder or some files. It works out the sides and the possible identities, and looks for copies. If it is
    sure of the claim it says whether that holds, and otherwise it shows the likeliest. It exits 0 whatever it finds.
    """
    from groupaudit.commands.inspect import NoClaimChosen

    try:
        _run(api.inspect, given, doing="inspecting")
    except NoClaimChosen as unsure:
        if not _is_in_a_terminal():
            raise
        output: Output = click.get_current_context().obj
        output.deliver(unsure.choose(output.ask(unsure.commands)))


@groupaudit.command()
@tables
@single("--between", nargs=2, metavar="ID ID", help="Show the chain of shared identities between two rows.")
@writes("Write the table plus the column `block`, to use as groups=.", required=False)
def blocks(**given: Any) -> None:
    """Say whether a valid split can exist.

    A block is a set of rows connected through shared identities, and must stay on one side.
    """
    _run(api.blocks, given, doing="finding blocks")


@groupaudit.command()
@tables
@single(
    "--folds", type=int, metavar="K", help="Make K folds, in the column `fold`. With --time, walk forward in K steps."
)
@single(
    "--sizes", metavar="train=0.8,test=0.2", help="Make sides with these shares of the rows, in the column `split`."
)
@click.option("--leave-one-out", is_flag=True, help="Make a fold of each block.")
@single("--repeats", type=int, metavar="N", help="Make N draws, and write each row once for each `repeat`.")
@single("--keep", metavar="MANIFEST", help="What it lists keeps its side; only the rest is drawn.", type=PATH)
@single("--max-exclude", type=float, metavar="SHARE", help="Exclude up to this share of the rows to reach the sizes.")
@single("--seed", type=int, metavar="N", help="The same seed gives the same result.  [default: 0]")
@writes("The .parquet, .csv, .tsv or .jsonl file to write.")
def split(**given: Any) -> None:
    """Make a split that passes.

    Whole blocks go to sides, with labels balanced. With --time, the sides follow in time instead. It exits 1 and
    writes nothing if there is no such split.

    \b
      groupaudit split table.csv --folds 5 -o manifest.parquet
    """
    _run(api.split, given, doing="splitting")


@groupaudit.command()
@manifests
@single(
    "--strategy",
    type=click.Choice(STRATEGIES),
    required=True,
    help="Exclude the leaking train rows, or the leaking test rows, or move each block to where most of it is.",
)
@writes("The .parquet, .csv, .tsv or .jsonl file to write.")
def repair(**given: Any) -> None:
    """Mend a split with the least change.

    It exits 1 and writes nothing if a side would be left empty.
    """
    _run(api.repair, given, doing="repairing")


@groupaudit.command()
@click.argument("manifest", nargs=-1, required=True, metavar="PREDICTIONS...", type=PATH)
@click.option("--prediction", metavar="COLUMN", multiple=True, required=True, help="Holds predictions. Repeatable.")
@click.option("--by", metavar="COLUMN", multiple=True, help="Also give the score for each value. Repeatable.")
@click.option("--metric", type=click.Choice(METRICS), multiple=True, help="Repeatable.  [default: accuracy]")
@single("--positive", metavar="CLASS", help="The positive class, for which a high rating stands.")
@single("--threshold", type=float, metavar="RATING", help="For a metric of classes, a rating from here up is positive.")
@single("--unit", metavar="KEY", help="Score each identity once: its mean number, or its commonest class.")
def score(**given: Any) -> None:
    """Score saved predictions, with the boundary of the number.

    Each file is a manifest with labels and predictions. Give several, from the narrowest claim to the broadest, to see
    the gap at each step.
    """
    _run(api.score, given, doing="scoring")


@groupaudit.command()
@manifests
@single("--freeze", metavar="val,test", help="Lock only these sides, so that the others may grow.")
@writes("The lock file to write, if not each that the config names.", required=False)
def lock(**given: Any) -> None:
    """Record a split's fingerprints, for `check --lock`.

    The lock holds counts and digests for each side, and no id or identity.
    """
    _run(api.lock, given, doing="locking")


def _is_in_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _run(function: Callable[..., Result], given: ByName, *, doing: str) -> None:
    """Call a function of the API with the flags that were given, and print its result."""
    output: Output = click.get_current_context().obj
    output.format = given.pop("format") or "text"
    output.redact = settle({name: given[name] for name in ("redact", *CONFIG)}, may_run_all=function is api.lock).redact
    with progress(doing):
        result = function(**given)
    output.deliver(result)
