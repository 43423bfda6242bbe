"""`lock` and `check --lock`: choose the columns that a lock covers, and build the data from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from groupaudit.build.layout import Layout
from groupaudit.build.stated import parse_content, parse_files, require_anywhere
from groupaudit.build.tables import ROW, tables_of
from groupaudit.commands import spec_in_force
from groupaudit.commands.loading import as_shown, cause_as_shown, load
from groupaudit.errors import AuditError
from groupaudit.formats.writing.files import refuse_overwrite, write_text
from groupaudit.infer.columns.draft import Draft, draft_layout
from groupaudit.infer.columns.keys import parse_keys
from groupaudit.locking.fingerprints import find_changes, fingerprint, make_lock, stored_side_names
from groupaudit.locking.lockfile import FIRST_VERSION_THAT_DECODES, LockedColumns, lock_as_text, read_lock
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.model.names import Strings, side_name, without_repeats
from groupaudit.output.results.locked import Locked, Locks
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import ACCEPTED, CLAIM, DEFAULTS
from groupaudit.spec.settle import settle
from groupaudit.spec.words import can_be_typed, typed_words
from groupaudit.wording import listed

_ASKED_BY = "the lock"


def lock_as_given(
    given: Mapping[str, object], output: str | None, freeze: Strings, positions: Iterable[object] | None, *, force: bool
) -> Locked | Locks:
    """Write `output`, or else each lock that the config names. None is written unless all can be made."""
    shared = settle(given, may_run_all=output is None and positions is None)
    names = () if shared.audit else shared.audit_names
    made: dict[str, tuple[Locked, str]] = {}
    for settings in [settle({**given, "audit": name}) for name in names] or [shared]:
        path = output or settings.lock
        if path and path not in made:
            with spec_in_force(settings, positions) as spec:
                made[path] = _make(replace(spec, lock=None, force=force), path, freeze)
    if not made:
        raise AuditError("No lock file is named", "Add -o PATH, or set `lock` in groupaudit.toml.")
    for path, (_, text) in made.items():
        write_text(path, text)
    locks = [locked for locked, _ in made.values()]
    return Locks(locks) if names else locks[0]


def _make(spec: AuditSpec, output: str, freeze: Strings) -> tuple[Locked, str]:
    """Give what is said of a lock, and its text."""
    draft = draft_layout(spec)
    refuse_overwrite(output, [*draft.paths, *filter(None, [spec.baseline])], spec.force)
    layout, data = load(draft)
    stored_names = stored_side_names(data)
    sides = without_repeats(name for split in data.splits for name in split.side_names)
    asked = [side_name(name) for text in freeze for name in text.split(",")]
    for name in asked:
        if name not in sides:
            raise AuditError("--freeze names a side that no split has", quoted=f"{name} is not one of {listed(sides)}")
    frozen = sorted({stored_names[name] for name in asked}) or _frozen_in(output)
    splits = make_lock(data, frozen)
    if not any(split["sides"] for split in splits):
        raise AuditError(f"Every side that {output} froze is gone", "Name others with --freeze, or delete the lock.")
    shown = as_shown(data, spec)
    shown_sides = without_repeats(name for split in shown.splits for name in split.side_names)
    locked = Locked(
        output=output,
        fingerprint=fingerprint(make_lock(data) if frozen else splits),
        splits=len(splits),
        frozen=[name for side, name in zip(sides, shown_sides, strict=True) if stored_names[side] in frozen],
        covers=list(splits[0]["digests"]),
        interpretation=shown.interpretation,
    )
    return locked, lock_as_text(splits, _columns(layout, data), frozen)


def _frozen_in(path: str) -> Sequence[str]:
    """Give the sides that an earlier lock froze. If it cannot be read, every side is locked."""
    try:
        return read_lock(path).frozen
    except AuditError:
        return ()


def relock_command(spec: AuditSpec) -> Strings:
    """Give the words that write the lock of an audit again, if its inputs can be named."""
    if spec.positions or not can_be_typed(spec):
        return ()
    flags = spec.set_by_flags.union(["audit"]).intersection(["manifest", *ACCEPTED["lock"]])
    words = typed_words(replace(spec, set_by_flags=flags), is_to_be_run=True)
    output = ["-o", str(spec.lock)] if "lock" in spec.set_by_flags else []
    return ("groupaudit", "lock", *words, *output, "--force")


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
    content = sorted(key.written for key in layout.keys if key.kind == "content")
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
