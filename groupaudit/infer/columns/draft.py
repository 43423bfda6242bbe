"""The first step of inference: open the inputs, and decide all that their names and the options can."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from groupaudit.build.layout import Columns, KeyLayout, SideLayout
from groupaudit.build.named_columns import (
    MOST_COLUMNS_LISTED,
    all_columns,
    prefer_exact_names,
    stated_columns,
    with_derived,
)
from groupaudit.build.sampling import holds_long_bytes
from groupaudit.build.stated_joins import GivenMembers, Membership, Memberships
from groupaudit.build.stated_keys import require_keys_throughout
from groupaudit.build.tables import Derived, TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RecordedClaim, read_recorded_claim
from groupaudit.formats.shared_encodings import lend_class_names
from groupaudit.formats.table import Table
from groupaudit.infer.assumptions import OpenedInputs
from groupaudit.infer.columns.further_ids import POOLED_ID, further_id_names
from groupaudit.infer.columns.joins import find_ids, find_memberships
from groupaudit.infer.columns.keys import find_keys
from groupaudit.infer.columns.labels import recognise_labels
from groupaudit.infer.columns.sides import FoundSides, find_sides
from groupaudit.infer.files.opening import open_aliases
from groupaudit.infer.words import ROW_IDS, convention
from groupaudit.model.interpretation import Guess
from groupaudit.model.names import column_name, is_unnamed
from groupaudit.model.questions import Question
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.mentions import refuse_idle_encodings
from groupaudit.wording import listed


class Draft(NamedTuple):
    """A Layout in the making. No column has been loaded yet, so ids and joins are still only possible ones."""

    spec: AuditSpec
    manifest: TableStack
    members: list[Membership]
    ids: list[Columns]
    keys: list[KeyLayout]
    time_within: str | None
    aliases: Mapping[str, list[Table]]
    labels: Columns
    sides: SideLayout
    echoes: Columns
    """Recognised side columns that must agree with the sides that the files give."""
    extra: Columns
    guesses: tuple[Guess, ...]
    opened: OpenedInputs
    needs_claim: bool = True
    predictions: Columns = ()
    """The columns that a model wrote. They say nothing of which row a line is."""
    ids_are_locked: bool = False
    """True if `ids` are those that a lock covers, so that none is dropped."""

    @property
    def memberships(self) -> Memberships:
        return Memberships(self.members, has_rest=self.sides.rest is not None)

    @property
    def stacks(self) -> list[TableStack]:
        return [self.manifest, *(membership.stack for membership in self.members)]

    def with_stacks(self, stacks: Sequence[TableStack]) -> "Draft":
        manifest, *tables = stacks
        members = [membership._replace(stack=stack) for membership, stack in zip(self.members, tables, strict=True)]
        return self._replace(manifest=manifest, members=members)

    @property
    def paths(self) -> list[str]:
        """Every file that is read."""
        paths = [table.path for table in tables_of(self.stacks)]
        paths += [table.path for tables in self.aliases.values() for table in tables]
        paths += filter(None, [self.spec.written.config_in_force, self.spec.policy.lock])
        return paths

    @property
    def unused_columns(self) -> Columns:
        used = {*self.labels, self.spec.inputs.count_column, *self.sides.columns, *self.echoes, *self.extra}
        if self.spec.claim.time:
            used.update(self.spec.claim.time.columns)
        for key in self.keys:
            used.update(key.columns)
        used.update(*self.ids)
        for _, join in self.memberships.named_joins:
            used.update(join.right)
        for source in self.manifest.inputs:  # a side column that was copied into @side
            built_in = [made for name, made in source.made.items() if name.startswith("@")]
            used.update(made.column for made in built_in if isinstance(made, Derived))
        return tuple(column for column in all_columns(self.stacks) if column not in used and not is_unnamed(column))

    @property
    def further_ids(self) -> list[str]:
        """The columns that may stand in for a row id."""
        if self.spec.inputs.id or not self.needs_claim:
            return []
        pooled = [POOLED_ID] if self.manifest.has(POOLED_ID) else []
        indexes = list(filter(is_unnamed, self.manifest.columns))[:1]
        return [*further_id_names(self.manifest, self.unused_columns), *pooled, *indexes]


def draft_layout(
    spec: AuditSpec,
    *,
    has_sides: bool = True,
    needs_claim: bool = True,
    extra: Columns = (),
    spellings: Sequence[str] = (),
) -> Draft:
    """Without `has_sides`, the inputs are one table that is yet to be split.

    The `extra` columns are coded for the command's own use, and are never recognised as anything else.
    `spellings` are the columns that the command's own options name, as the user wrote them.
    """
    opened = OpenedInputs(spec, has_sides=has_sides, may_assume=has_sides and not extra)
    spec = opened.spec
    stacks = with_derived(spec.inputs.derivations, opened.stacks)
    manifest, *tables = stacks
    taken = stated_columns(spec, stacks).union(extra)

    recorded = RecordedClaim() if spec.claim.names_keys else read_recorded_claim(manifest.tables)
    prefer_exact_names(stacks, spec, [*spellings, *recorded.keys, *recorded.content])
    lend_class_names(tables_of(stacks))
    keys, time_within, guesses = find_keys(spec.claim, recorded, stacks, taken)
    if time_within is not None:
        taken.update(time_within.columns)
    free = [column for column in all_columns(stacks) if column not in taken]
    id_columns = [column for column in free if manifest.has(column) and not _holds_examples(column, manifest)]
    if needs_claim and not (has_sides or keys or spec.claim.time):
        raise nothing_to_check(stacks)

    key_columns = {column for key in keys for column in key.columns}
    unkeyed = [column for column in free if column not in key_columns]
    labels = spec.inputs.labels
    if not labels:
        label_guesses = recognise_labels(unkeyed, recorded)
        labels = tuple(guess.value for guess in label_guesses)
        guesses += label_guesses

    if spec.sides.rest is not None and has_sides and not spec.inputs.members:
        raise AuditError("--rest places the rows of a membership table, and none was given", "Add -m PATH.")
    found = FoundSides(manifest)
    if has_sides and not spec.sides.positions:
        found = find_sides(spec.sides, manifest, list(filter(manifest.has, unkeyed)))
        manifest = found.manifest

    ids = find_ids(spec.inputs.id, manifest, id_columns)
    given = [GivenMembers(stack, argument.column) for stack, argument in zip(tables, spec.inputs.members, strict=True)]
    with opened.asking_how_to_join():
        members = find_memberships(given, manifest, written_id=spec.inputs.id, ids=ids, wanted=key_columns or set(free))
    require_keys_throughout(keys, [manifest, *(membership.stack for membership in members)])
    draft = Draft(
        spec=spec,
        manifest=manifest,
        members=members,
        ids=ids,
        keys=keys,
        time_within=time_within.name if time_within else None,
        aliases=open_aliases(spec, [key for key in keys if key.kind == "identity"]),
        labels=labels,
        sides=found.layout,
        echoes=found.echoes,
        extra=extra,
        guesses=(*opened.assumed, *guesses, *found.guesses),
        opened=opened,
        needs_claim=needs_claim,
    )
    refuse_idle_encodings(spec, [*draft.paths, *(file.path for file in opened.set_aside)])
    return draft


def _holds_examples(column: str, manifest: TableStack) -> bool:
    """Tell whether a column such as `image` holds records or whole files, which are no ids."""
    if not convention(column, ROW_IDS):
        return False
    table = manifest.tables[0]
    has_fields = any(column_name(name).startswith(f"{column}.") for name in table.names)
    return has_fields or holds_long_bytes(table, column)


def nothing_to_check(stacks: Sequence[TableStack]) -> Question:
    files = " or ".join(stack.name for stack in stacks)
    return Question(
        f"There is nothing to check: no column of {files} is named like an identity",
        "Name one with --key, add a membership table with -m, or draw it out of an id with --derive.",
        quoted=f"columns: {listed(list(filter(None, all_columns(stacks))), MOST_COLUMNS_LISTED)}",
    )
