"""Say how the files and options were understood."""

import os
import shlex
from groupaudit.infer.inputs import split_name
from collections.abc import Sequence

from groupaudit.wording import listed
from groupaudit.model.interpretation import Input
from groupaudit.model.interpretation import Interpretation
from groupaudit.wording import counted
from groupaudit.model.dataset import Key
from groupaudit.spec.options import FIELDS
from groupaudit.spec.options import IDENTITY
from groupaudit.spec.options import INPUT
from groupaudit.spec.options import LAYOUT
from groupaudit.spec.options import Options
from groupaudit.infer.paths import SIDE
from groupaudit.infer.plan import Plan


def account(plan: Plan, keys: Sequence[Key], recognised: Sequence[str], unlisted: int, notes: Sequence[str]) -> Interpretation:
    inputs: dict[tuple[str, str | None], Input] = {}
    for number, frame in enumerate(plan.frames):
        for source in frame.sources:
            table, side = source.table, source.made.get(SIDE)
            side = side if isinstance(side, str) and table.side is None else None
            rows = table.rows + (
                inputs[table.path, side].rows if table.side is not None and (table.path, side) in inputs else 0
            )
            inputs[table.path + " " * number, side] = Input(
                table.path, "members" if number else "manifest", table.shape, rows, side
            )
    skipped = [path for frame in plan.frames for table in frame.tables for path in table.skipped]
    return Interpretation(
        inputs=tuple(inputs.values()),
        claim=_claim(plan.options, keys),
        recognised=(*plan.recognised, *recognised),
        unchecked_columns=tuple(plan.unused_columns),
        unlisted_rows=unlisted,
        config=plan.options.config,
        dropped_keys=plan.options.dropped_keys,
        notes=tuple(notes),
        skipped_files=tuple(skipped),
        allowances=plan.options.allow_overlap,
        missing_policy=plan.options.missing,
        recognised_keys=() if plan.options.key or plan.options.seen else tuple(key.name for key in keys if key.claim == "apart"),
        typed_paths=typed_paths(plan.options),
        arguments=tuple(shlex.split(arguments(plan.options, (*INPUT, *IDENTITY)))),
        side_arguments=tuple(shlex.split(flags(plan.options, LAYOUT))),
    )


def typed_paths(options: Options) -> tuple[str, ...]:
    """List the files, folders and patterns that the options name, without any `NAME=` before or `:COLUMN` after."""
    given = [split_name(argument)[1] for argument in (*options.manifest, *options.aliases)]
    for argument in options.members:
        table = argument[0] if isinstance(argument, tuple) else argument
        given.append(table)
        if isinstance(table, str) and not os.path.exists(table):
            given.append(table.rpartition(":")[0] or None)
    return tuple(os.fspath(path) for path in given if isinstance(path, str | os.PathLike))


def _claim(options: Options, keys: Sequence[Key]) -> tuple[str, ...]:
    def names(claim: str) -> str:
        return " or ".join(key.name for key in keys if key.claim == claim)

    phrases = [f"no {names('apart')} is on two sides"] if names("apart") else []
    phrases += [f"every val or test {key.name} is in train" for key in keys if key.claim == "seen"]
    if options.time:
        order = "sides do not overlap" if options.purged else "train comes before val and test"
        within = f" within each {options.time_within}" if options.time_within else ""
        phrases.append(
            f"{order} by {options.time}{within}{f', with a gap of over {options.embargo}' * bool(options.embargo)}"
        )
    if options.inner:
        phrases.append("inner splits use nothing that their outer split holds out")
    if options.lock:
        phrases.append(f"the inputs match {options.lock}")
    merged = [f"{counted(key.merged, 'spelling')} of {key.name}" for key in keys if key.merged]
    return (*phrases, *[f"aliases merge {listed(merged)} into others"] * bool(merged))


def arguments(options: Options, names: Sequence[str]) -> str:
    """The manifests and these options, as a shell would take them."""
    words = [each if isinstance(each, str) else "MANIFEST" for each in options.manifest]
    return (shlex.join(words) if len(words) <= 50 else "MANIFEST...") + flags(options, names)


def flags(options: Options, names: Sequence[str]) -> str:
    words = []
    for name in names:
        value, flag = getattr(options, name), FIELDS[name].metadata["short"] or f"--{name.replace('_', '-')}"
        if value is True:
            words.append(flag)
        elif value != FIELDS[name].default and name != "config":
            for item in value if isinstance(value, tuple) else [value]:
                words += [flag, shlex.quote(item) if isinstance(item, str) else "PATH"]
    return "".join(f" {word}" for word in words)
