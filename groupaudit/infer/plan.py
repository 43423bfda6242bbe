"""Options, file names and column names become a plan. Every guess that names allow is made here, and recorded."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.inputs import Derivation, Frame, add_derived, open_manifests, open_members, require_anywhere
from groupaudit.infer.joins import Columns, Membership, plan_ids, plan_members
from groupaudit.infer.keys import KeySpec, open_aliases, parse_keys, recognise_keys, recorded_claim, without_repeats
from groupaudit.infer.layout import Layout, plan_layout
from groupaudit.infer.vocabulary import LABELS, convention
from groupaudit.model.names import column_name, is_unnamed
from groupaudit.spec.options import Options
from groupaudit.wording import listed


class Plan(NamedTuple):
    options: Options
    manifest: Frame
    members: list[Membership]
    ids: list[Columns]
    keys: list[KeySpec]
    within: tuple[Columns, ...] | None
    """The columns of the key that scopes the time order."""
    aliases: dict[str, list[Table]]
    label: str | None
    layout: Layout
    recognised: tuple[str, ...]

    @property
    def frames(self) -> list[Frame]:
        return [self.manifest, *(each.frame for each in self.members)]

    @property
    def paths(self) -> list[str]:
        """Every file that is read."""
        tables = [
            table for tables in [*(frame.tables for frame in self.frames), *self.aliases.values()] for table in tables
        ]
        return [*(table.path for table in tables), *filter(None, [self.options.config, self.options.lock])]

    @property
    def unused_columns(self) -> list[str]:
        options = self.options
        used = {
            *(column for key in self.keys for column in key.columns),
            *(column for columns in self.ids for column in columns),
            *(column for each in self.members for join in each.joins for column in join.right if join.by_name),
            *self.layout.columns,
            *map(column_name, filter(None, [self.label, options.time, options.time_end, options.count])),
        }
        made = [made for source in self.manifest.sources for name, made in source.made.items() if name.startswith("@")]
        used |= {each.column for each in made if isinstance(each, Derivation)}
        columns = dict.fromkeys(column for frame in self.frames for column in frame.columns)
        return [column for column in columns if column not in used and not is_unnamed(column)]


def make_plan(options: Options, *, sides: bool = True, need_claim: bool = True, reserved: Sequence[str] = ()) -> Plan:
    """Without `sides` the files are one table that is yet to be split. `reserved` columns are never recognised."""
    _check_time_options(options)
    manifest, opened = open_manifests(options), open_members(options)
    frames = [manifest, *(frame for frame, _ in opened)]
    recorded = Options() if options.key or options.seen else recorded_claim(manifest)
    add_derived(options.derive, frames)

    singles = {
        "--label": options.label,
        "--time": options.time,
        "--time-end": options.time_end,
        "--count": options.count,
    }
    for option, column in singles.items():
        if column is not None:
            require_anywhere(column, option, frames)
    keys = parse_keys(options.key or recorded.key, "apart", frames, "--key")
    keys += parse_keys(options.seen, "seen", frames, "--seen")
    within = parse_keys([options.time_within] if options.time_within else [], "within", frames, "--time-within")
    if len(within) > 1:
        raise AuditError("--time-within takes one key", "Write a/b to judge each pair of values on its own.")
    given = [*singles.values(), *options.split, *options.per, options.fold, options.inner, *reserved]
    claimed = {*map(column_name, filter(None, given)), *(column for key in within for column in key.columns)}
    free = [column for column in manifest.columns if column not in claimed]
    all_free = list(dict.fromkeys(column for frame in frames for column in frame.columns if column not in claimed))

    recognised = [f"--key {shlex.quote(key)}" for key in recorded.key]
    if not keys:
        keys = recognise_keys(all_free)
        recognised += [f"--key {shlex.quote(key.written)}" for key in keys]
    keys = without_repeats([*keys, *within])
    key_columns = {column for key in keys for column in key.columns}
    label = options.label or _recognise_label([column for column in all_free if column not in key_columns], recorded)
    recognised += [f"--label {shlex.quote(label)}"] if label and not options.label else []

    if need_claim and not options.time and not keys:
        files = " or ".join(frame.name for frame in frames)
        raise AuditError(
            f"There is nothing to check: no column of {files} is named like an identity",
            "Name one with --key COLUMN, add a membership table with -m PATH, or draw it out of an id with --derive. "
            "A file with no header needs --columns. `groupaudit inspect` lists the candidates.",
            quoted=f"columns: {listed(all_free, 30)}",
        )
    unkeyed = [column for column in free if column not in key_columns]
    layout = plan_layout(options, manifest, unkeyed, bool(opened)) if sides and not options.splits else Layout()
    ids = plan_ids(options.id, manifest, free)
    members = plan_members(opened, manifest, options.id, ids, key_columns or set(all_free))
    for column in sorted(key_columns):
        having = [frame for frame in [manifest, *(each.frame for each in members)] if frame.has(column)]
        if len(having) == 1:
            having[0].require(column, "--key", "Give it that column, or name the keys that all files have with --key.")
    return Plan(
        options=options,
        manifest=manifest,
        members=members,
        ids=ids,
        keys=keys,
        within=within[0].pool if within else None,
        aliases=open_aliases(options, keys),
        label=label and column_name(label),
        layout=layout,
        recognised=(*recognised, *layout.recognised),
    )


def _recognise_label(columns: list[str], recorded: Options) -> str | None:
    if recorded.label in columns:
        return recorded.label
    return next((column for name in LABELS for column in columns if convention(column, [name])), None)


def _check_time_options(options: Options) -> None:
    for name in ("time_end", "embargo", "time_within", "purged"):
        if getattr(options, name) and not options.time:
            raise AuditError(f"--{name.replace('_', '-')} needs a time for each row", "Add --time COLUMN.")
