"""The first step of inference: open the inputs, and decide all that their names and the options can."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from groupaudit.build.layout import Columns, Join, KeyLayout, RowId, columns_of
from groupaudit.build.sampling import holds_long_bytes
from groupaudit.build.stated import (
    MOST_COLUMNS_LISTED,
    all_columns,
    prefer_exact_names,
    require_keys_throughout,
    stated_columns,
    stated_id,
    with_derived,
    with_namespaces,
)
from groupaudit.build.store import MANIFEST, Namespace
from groupaudit.build.tables import Derived, Stacks, TableStack, tables_of
from groupaudit.errors import AuditError
from groupaudit.formats.recorded_claim import RECORDED, RecordedClaim, read_recorded_claim
from groupaudit.formats.table import Table, lend_class_names
from groupaudit.infer.assumptions import OpenedInputs
from groupaudit.infer.columns.joins import order_members
from groupaudit.infer.columns.keys import find_keys
from groupaudit.infer.columns.sides import FoundSides, find_sides
from groupaudit.infer.files.opening import open_aliases
from groupaudit.infer.words import LABELS, ROW_IDS, convention, joined_name, named_as
from groupaudit.model.interpretation import Answer, Question, answer
from groupaudit.model.names import column_name, is_unnamed, records_among
from groupaudit.spec.audit import AuditSpec, refuse_idle_encodings
from groupaudit.spec.parse import SideLayout
from groupaudit.wording import listed

POOLED_ID = "@id"
"""The made column that holds each table's own row id, where the tables name it differently."""
_EXAMPLE = r"(?:image|img|audio|wav|clip|recording|sample|utt|utterance|example|file)"
EXAMPLE_PATH = rf"(?:{_EXAMPLE}|full|rel|relative)(?:file)?(?:path|file|url)"
"""The joined name of a column with the path of the example itself, and not of `noise_path` or `mask_path`."""
_FURTHER_ID = re.compile(rf"{EXAMPLE_PATH}|{_EXAMPLE}(?:(?:file)?name|uu?id|id)|uuid|guid|fname|utt|wav")


class Draft(NamedTuple):
    """A Layout in the making. No column has been loaded yet, so ids and joins are still only possible ones."""

    spec: AuditSpec
    stacks: list[TableStack]
    joins: list[Join]
    """Every way in which a membership table might be joined."""
    ids: list[Columns]
    keys: list[KeyLayout]
    time_within: str | None
    aliases: Mapping[str, list[Table]]
    labels: Columns
    sides: SideLayout
    echoes: Columns
    """Recognised side columns that must agree with the sides that the files give."""
    extra: Columns
    guesses: Answer
    opened: OpenedInputs
    needs_claim: bool
    predictions: Columns = ()
    """The columns that a model wrote. They say nothing of which row a line is."""
    ids_are_locked: bool = False
    """True if `ids` are those that a lock covers, so that none is dropped."""

    @property
    def manifest(self) -> TableStack:
        return self.stacks[MANIFEST]

    def row_id(self, columns: Columns) -> RowId:
        """Make a row id of some columns. One that is joined on is coded once, with its counterpart."""
        for join in self.joins:
            if join.by_name and join.left_stack == MANIFEST and join.left == columns:
                return RowId(columns, join.namespaces)
        return RowId(columns, tuple(map(Namespace.of, columns)))

    @property
    def paths(self) -> list[str]:
        """Every file that is read."""
        paths = [table.path for table in chain(tables_of(self.stacks), *self.aliases.values())]
        return [*paths, *filter(None, [self.spec.config_in_force, self.spec.lock])]

    @property
    def unused_columns(self) -> Columns:
        """The named columns that play no part."""
        used = {*self.labels, self.spec.count_column, *self.sides.columns, *self.echoes, *self.extra}
        used.update(self.spec.time_columns, self.spec.place_columns, *self.ids, columns_of(self.keys))
        used.update(*(join.right for join in self.joins if join.by_name))
        for source in self.manifest.inputs:  # a column that was copied into a built-in one, such as @side
            for name, made in source.made.items():
                if name.startswith("@") and isinstance(made, Derived):
                    used.add(made.column)
        return tuple(column for column in all_columns(self.stacks) if column not in used and not is_unnamed(column))

    @property
    def further_ids(self) -> list[str]:
        """The columns, such as `image_path` and `uuid`, that may stand in for a row id if there is no usual one.

        Neither a record nor its field is one: the `image.path` of a saved image is often a bare name that recurs.
        """
        if self.spec.id or not self.needs_claim:
            return []
        columns = self.manifest.columns
        records = records_among(columns)
        plain = [column for column in self.unused_columns if "." not in column and column not in records]
        named = [column for column in plain if _FURTHER_ID.fullmatch(joined_name(column))]
        indexes = list(filter(is_unnamed, columns))
        return list(filter(self.manifest.has, [*named, POOLED_ID, *indexes[:1]]))


def draft_layout(
    spec: AuditSpec,
    *,
    has_sides: bool = True,
    needs_claim: bool = True,
    extra: Columns = (),
    spellings: Sequence[str] = (),
) -> Draft:
    """Open the inputs, and give each column its part. Without `has_sides`, they are one table that is yet to be split.

    The `extra` columns are coded for the command's own use, and are never recognised as anything else.
    `spellings` are the columns that the command's own options name, as the user wrote them.
    """
    opened = OpenedInputs(spec, has_sides=has_sides, may_assume=has_sides and not extra)
    spec = opened.spec
    stacks = with_derived(spec.derivations, opened.stacks)
    manifest, *tables = stacks
    taken = stated_columns(spec, stacks).union(extra)

    recorded = RecordedClaim() if spec.names_keys else read_recorded_claim(manifest.tables)
    prefer_exact_names(stacks, spec, [*spellings, *recorded.key, *recorded.content])
    lend_class_names(tables_of(stacks))
    keys, time_within, guesses = find_keys(spec, recorded, stacks, taken)
    if needs_claim and not (has_sides or keys or spec.needs_no_key):
        raise nothing_to_check(stacks)
    if time_within:
        taken.update(time_within.columns)
    free = [column for column in all_columns(stacks) if column not in taken]
    key_columns = columns_of(keys)
    unkeyed = [column for column in free if column not in key_columns]
    label_guesses = () if spec.labels else _recognise_labels(unkeyed, recorded)

    if spec.sides.rest is not None and has_sides and not spec.members:
        raise AuditError("--rest places the rows of a membership table, and none was given", "Add -m PATH.")
    found = FoundSides(manifest)
    if has_sides and not spec.positions:
        found = find_sides(spec.sides, manifest, list(filter(manifest.has, unkeyed)))

    if spec.id is None:
        ids: list[Columns] = [(column,) for column in named_as(ROW_IDS, free) if _could_be_a_row_id(column, manifest)]
    else:
        ids = [stated_id(spec.id, found.manifest)]
    with opened.asking_how_to_join():
        stacks, joins = order_members(spec, found.manifest, tables, ids, wanted=key_columns or free)
    require_keys_throughout(keys, stacks)
    draft = Draft(
        spec=spec,
        stacks=stacks,
        joins=list(with_namespaces(joins, stacks, has_rest=found.layout.rest is not None)),
        ids=ids,
        keys=keys,
        time_within=time_within.name if time_within else None,
        aliases=open_aliases(spec, [key for key in keys if key.kind == "identity"]),
        labels=spec.labels or tuple(guess.value for guess in label_guesses),
        sides=found.layout,
        echoes=found.echoes,
        extra=extra,
        guesses=(*opened.assumed, *guesses, *label_guesses, *found.guesses),
        opened=opened,
        needs_claim=needs_claim,
    )
    refuse_idle_encodings(spec, [*draft.paths, *(file.path for file in opened.set_aside)])
    return draft


def _recognise_labels(columns: Sequence[str], recorded: RecordedClaim) -> Answer:
    """Take the labels that a file records, or else the column with the likeliest name, if there is one."""
    from_file = answer("--label", [label for label in recorded.labels if label in columns], RECORDED)
    named = (column for name, column in product(LABELS, columns) if convention(column, [name]))
    return from_file or answer("--label", islice(named, 1), "it is named like a label")


def _could_be_a_row_id(column: str, manifest: TableStack) -> bool:
    """Tell whether the manifest has a column, with no records or whole files in it, such as `image` may hold."""
    table = manifest.tables[0]
    has_fields = column in records_among(map(column_name, table.names))
    return manifest.has(column) and not has_fields and not holds_long_bytes(table, column)


def nothing_to_check(stacks: Stacks) -> Question:
    """Make the question for inputs with no key."""
    files = " or ".join(stack.name for stack in stacks)
    return Question(
        f"There is nothing to check: no column of {files} is named like an identity",
        "Name one with --key, add a membership table with -m, or draw it out of an id with --derive.",
        quoted=f"columns: {listed(list(filter(None, all_columns(stacks))), MOST_COLUMNS_LISTED)}",
    )
