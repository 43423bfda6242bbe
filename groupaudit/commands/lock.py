"""`lock` and `check --lock`: choose the columns that a lock covers, and build the data from them."""

from dataclasses import replace

from groupaudit.build.layout import Layout
from groupaudit.build.stated import parse_content, parse_files, require_anywhere
from groupaudit.build.tables import ROW, tables_of
from groupaudit.commands.loading import as_shown, cause_as_shown, load
from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import refuse_overwrite, write_text
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.infer.columns.keys import parse_keys
from groupaudit.locking.fingerprints import find_changes, fingerprint, make_lock
from groupaudit.locking.lockfile import FIRST_VERSION_THAT_DECODES, LockedColumns, lock_as_text, read_lock
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.output.results.locked import Locked
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import CLAIM, DEFAULTS

_ASKED_BY = "the lock"


def lock(spec: AuditSpec, output: str) -> Locked:
    draft = draft_layout(replace(spec, lock=None))  # a configured lock is the output, not an input
    refuse_overwrite(output, draft.paths, spec.force)
    layout, data = load(draft)
    splits = make_lock(data)
    write_text(output, lock_as_text(splits, _columns(layout, data)))
    return Locked(
        output=output,
        fingerprint=fingerprint(splits),
        splits=len(splits),
        covers=list(splits[0]["digests"]),
        interpretation=as_shown(data, spec).interpretation,
    )


def compare_with_lock(path: str, draft: Draft, layout: Layout, data: Dataset) -> list[LockChange]:
    """List how the data differs from a lock file."""
    shown = as_shown(data, draft.spec)
    locked = read_lock(path)
    data = replace(data, labels=tuple(label for label in data.labels if label.name in locked.columns.label))
    is_undecoded = locked.version < FIRST_VERSION_THAT_DECODES
    covers_stored_cells = is_undecoded and any(table.encodings for table in tables_of(draft.stacks))
    if covers_stored_cells:
        draft = draft._replace(stacks=[stack.as_stored() for stack in draft.stacks])
    if covers_stored_cells or locked.columns != _columns(layout, data):
        try:
            data = load(_as_locked(draft, locked.columns)).data
        except AuditError as error:
            return [LockChange(cause_as_shown(error, draft.spec))]
    return find_changes(locked, data, shown.splits)


def _columns(layout: Layout, data: Dataset) -> LockedColumns:
    """Name the columns that this data was built from."""
    content = sorted(key.name for key in layout.keys if key.kind == "content")
    return LockedColumns(
        id=sorted(list(row_id.columns) for row_id in layout.ids),
        key=sorted(key.written for key in layout.keys if key.kind == "identity"),
        content=content,
        files=sorted(key.name for key in layout.keys if key.kind == "files"),
        exact=layout.spec.exact and bool(content),
        aliases=bool(layout.aliases),
        label=sorted(label.name for label in data.labels),
        time=layout.spec.time,
        time_end=layout.spec.time_end,
    )


def _as_locked(draft: Draft, columns: LockedColumns) -> Draft:
    """Read the lock's columns in place of the claim's, and drop the parts of the claim that might not fit them."""
    id_parts = [name for parts in columns.id for name in parts if name != ROW]
    require_anywhere([*id_parts, *columns.label, columns.time, columns.time_end], _ASKED_BY, draft.stacks)
    keys = parse_keys(columns.key, "apart", draft.stacks, option=_ASKED_BY)
    keys += [parse_content(text, draft.stacks, option=_ASKED_BY) for text in columns.content]
    claimed_files = {key.name: key for key in draft.keys if key.kind == "files"}
    keys += [claimed_files.get(name) or parse_files(name, draft.stacks, option=_ASKED_BY) for name in columns.files]
    claim = {name: getattr(DEFAULTS, name) for name in CLAIM}
    claim.update(key=tuple(columns.key), time=columns.time, time_end=columns.time_end, purged=bool(columns.time))
    return draft._replace(
        spec=replace(draft.spec, **claim, exact=columns.exact if columns.content else draft.spec.exact),
        needs_claim=False,
        ids=list(map(tuple, columns.id)),
        ids_are_locked=True,
        keys=keys,
        time_within=None,
        aliases=draft.aliases if columns.aliases else {},
        labels=tuple(columns.label),
    )
