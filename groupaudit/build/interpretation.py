"""Say how the files and options were understood."""

from collections.abc import Sequence
from typing import Literal

from groupaudit.build.layout import Layout
from groupaudit.build.tables import SIDE, TableStack
from groupaudit.model.dataset import Key
from groupaudit.model.interpretation import Input, Interpretation
from groupaudit.model.label import Label
from groupaudit.spec.audit import AuditSpec, TimeOrder
from groupaudit.spec.options import CLAIM, CONFIG, IDENTITY, INPUT, SIDES, VERDICT, Settings
from groupaudit.spec.settle import dropped_keys
from groupaudit.spec.words import can_be_typed, flag_words, manifest_words
from groupaudit.wording import counted, listed


def interpret(layout: Layout, keys: Sequence[Key], labels: Sequence[Label], *, unlisted_rows: int) -> Interpretation:
    spec = layout.spec
    manifest, *members = layout.store.stacks
    inputs = _inputs(manifest, "manifest")
    for stack in members:
        inputs += _inputs(stack, "members")

    uncounted = [label.name for label in labels if label.classes is None]
    notes = [f"{name} has no values or too many, so it is not counted per side" for name in uncounted]
    notes += [f"{name} starts again in each file or side, so it is not a row id" for name in layout.counters]
    for row_id in layout.ids:
        if row_id.outranked_by:
            notes.append(f"{row_id.name} recurs where {row_id.outranked_by} differs, so it is not a row id")
        elif row_id.scope:
            notes.append(f"{row_id.name} {row_id.scope.note}")

    recognised_keys = []
    if not spec.claim.names_keys:
        recognised_keys = [key.name for key in keys if key.claim == "apart" and key.kind == "identity"]
    return Interpretation(
        inputs=tuple(inputs),
        claim=tuple(_claim_phrases(spec, keys)),
        recognised=tuple(guess.flag for guess in layout.guesses if guess.option),
        unchecked_columns=layout.unused_columns,
        unlisted_rows=unlisted_rows,
        config=spec.written.config_in_force,
        dropped_keys=dropped_keys(spec.written),
        notes=tuple(notes),
        skipped_files=layout.skipped_files,
        allowances=spec.written.allow_overlap,
        missing_policy=spec.policy.missing,
        recognised_keys=tuple(recognised_keys),
        typed_paths=spec.inputs.typed_paths,
        arguments=_arguments(spec),
        side_arguments=tuple(flag_words(spec.written, SIDES)),
    )


def _inputs(stack: TableStack, kind: Literal["manifest", "members"]) -> list[Input]:
    """List the files of a stack. One that holds several sides is several tables, and is listed once."""
    inputs: dict[tuple[str, str | None], Input] = {}
    for source in stack.inputs:
        table = source.table
        holds_own_sides = table.side is not None
        side = None if holds_own_sides else source.constant(SIDE)
        rows = table.rows
        if holds_own_sides and (table.path, side) in inputs:
            rows += inputs[table.path, side].rows
        inputs[table.path, side] = Input(path=table.path, kind=kind, shape=table.shape, rows=rows, side=side)
    return list(inputs.values())


def _arguments(spec: AuditSpec) -> tuple[str, ...] | None:
    if spec.sides.positions or not can_be_typed(spec.written):
        return None
    flags = flag_words(spec.written, (*INPUT, *CLAIM, *IDENTITY, *VERDICT, *CONFIG))
    return (*manifest_words(spec.written), *flags)


def _claim_phrases(spec: AuditSpec, keys: Sequence[Key]) -> list[str]:
    phrases = []
    apart = [_subject(key) for key in keys if key.claim == "apart"]
    if apart:
        phrases.append(f"no {' or '.join(apart)} is on two sides")
    phrases += [f"every val or test {key.name} is in train" for key in keys if key.claim == "seen"]
    if spec.claim.time:
        phrases.append(_time_phrase(spec.claim.time, spec.written))
    if spec.sides.inner:
        phrases.append("inner splits use nothing that their outer split holds out")
    if spec.policy.lock:
        phrases.append(f"the inputs match {spec.policy.lock}")
    merged = [f"{counted(key.merged, 'spelling')} of {key.name}" for key in keys if key.merged]
    if merged:
        phrases.append(f"aliases merge {listed(merged)} into others")
    return phrases


def _subject(key: Key) -> str:
    if key.kind == "content":
        return f"copy of a {key.name} cell"
    if key.kind == "files":
        return f"copy of a file named by {key.name}"
    return key.name


def _time_phrase(order: TimeOrder, written: Settings) -> str:
    phrase = "sides do not overlap" if order.purged else "train comes before val and test"
    phrase += f" by {written.time}"
    if order.within:
        phrase += f" within each {order.within}"
    if order.embargo:
        phrase += f", with a gap of over {written.embargo}"
    return phrase
