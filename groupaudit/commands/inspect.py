"""`inspect`: which claims a split supports."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from groupaudit.arrays.counting import gather
from groupaudit.build import as_shown, assemble
from groupaudit.build.account import arguments
from groupaudit.commands.audit import audit
from groupaudit.infer.candidates import Candidate, find_candidates
from groupaudit.infer.inputs import add_derived
from groupaudit.infer.plan import make_plan
from groupaudit.model.blocks import nests
from groupaudit.model.dataset import Key
from groupaudit.output.inspection import Inspection, Relation, Rung
from groupaudit.rules.counts import lookup
from groupaudit.rules.overlap import tested_sides
from groupaudit.rules.view import SplitView
from groupaudit.spec.options import FIELDS, IDENTITY, INPUT, LAYOUT, Options

_SETTINGS = (*INPUT, "count", *LAYOUT, *IDENTITY)
_MOST_RELATED = 6


def inspect(options: Options) -> Inspection:
    plan = make_plan(options, need_claim=False)
    found, notes = find_candidates(plan)
    candidates = {each.spec.name: each for each in found}
    add_derived(
        [each.derive for each in found if each.derive], plan.frames[:1] if plan.manifest.columns else plan.frames
    )
    data = assemble(plan._replace(keys=[each.spec for each in candidates.values()]))
    data = as_shown(data, options)
    view = SplitView(data, 0)
    keys = _informative(view, candidates, given={key.name for key in plan.keys})
    keys.sort(key=lambda key: -view.spreads[key.name].codes)

    # Holding in the first split is not enough: the claim that is offered has passed a whole audit.
    apart = tuple(key for key in keys if not view.overlap(key.name).codes)
    claimed = replace(data, keys=apart, label=None)
    errors = audit(claimed, shown=claimed).errors
    objections = {each.key: each for each in reversed(errors)}
    notes += dict.fromkeys(
        f"{each.message} [{each.rule}]" for each in errors if each.key is None and each.split == errors[0].split
    )
    ladder = [
        _rung(view, key, candidates[key.name], (key.name in objections and objections[key.name].rule) or None)
        for key in keys
    ]
    holding = _worth_claiming(ladder, keys)
    chosen = holding or sorted(ladder, key=_unlikelihood)[:1]
    settings = replace(
        options,
        key=tuple(candidates[each.key].spec.written for each in chosen),
        derive=(*options.derive, *filter(None, (each.derive for each in chosen))),
        manifest=("MANIFEST...",) if options.redact else options.manifest,
    )
    likely = [key for key in keys if candidates[key.name].named or key.name in [each.key for each in chosen]]
    return Inspection(
        interpretation=data.interpretation._replace(
            claim=(), recognised=tuple(each for each in data.interpretation.recognised if "--key" not in each)
        ),
        split=view.split.name,
        splits=len(data.splits),
        sides=dict(zip([side.name for side in view.split.sides], view.side_rows.tolist(), strict=True)),
        ladder=ladder,
        relations=list(_relations((likely if len(likely) > 1 else keys)[:_MOST_RELATED])),
        holds=bool(holding),
        passes=bool(holding) and None not in objections,
        command=f"groupaudit check {arguments(settings, ['key'] if options.redact else _SETTINGS)}" if chosen else None,
        config=_config(settings) if chosen and not options.redact else None,
        notes=notes,
    )


def _informative(view: SplitView, candidates: dict[str, Candidate], given: set[str]) -> list[Key]:
    """Leave out what only restates the rows, the sides, the label or another candidate."""
    kept: list[Key] = []
    for key in view.data.keys:
        spread, column, candidate = view.spreads[key.name], key.identities, candidates[key.name]
        if key.name not in given:
            others = [*filter(None, [view.data.label]), *(each.identities for each in kept if candidate.derive)]
            known = spread.cells.weight.sum()
            if spread.codes == known or (known < view.rows / 2 and not candidate.named):
                continue
            if not candidate.named and spread.codes == len(spread.cells.a) <= len(view.split.sides) < known / 10:
                continue
            if (
                any(nests(column, other) and nests(other, column) for other in others)
                and not candidate.named
                and known > 20
            ):
                continue
        kept.append(key)
    return kept


def _rung(view: SplitView, key: Key, candidate: Candidate, objection: str | None) -> Rung:
    spread, tested = view.spreads[key.name], tested_sides(view.split)
    shared, scored = view.overlap(key.name).codes, gather(tested, view.split.side)
    leaked = (
        view.count(np.flatnonzero(spread.leaked() & scored)) / max(int(view.side_rows[tested].sum()), 1)
        if shared
        else 0.0
    )
    # For folds, the first is tested against all the others.
    train = np.array([side.role == "train" for side in view.split.sides])
    asked = tested & (np.cumsum(tested[::-1])[::-1] == 1) if train.any() else np.arange(len(train)) == 0
    baseline = next(lookup(view, key.name, spread, train if train.any() else ~asked, asked), None)
    repeating = np.count_nonzero(np.bincount(spread.cells.a, spread.cells.weight) > 1)
    verdict = "leaks" if shared > repeating / 20 else "nearly" if shared else "unproven" if objection else "holds"
    return Rung(
        key=key.name,
        verdict=verdict,
        identities=spread.codes,
        shared=shared,
        leaked_share=leaked,
        missing_rows=view.count(view.among(key.missing)),
        lookup_error=baseline and baseline.error,
        majority_error=baseline and baseline.majority_error,
        objection=objection,
        named=candidate.named,
        derive=candidate.derive,
    )


def _worth_claiming(ladder: list[Rung], keys: list[Key]) -> list[Rung]:
    """The keys that hold, less guesses that add nothing or would give false comfort.

    A column that holds while a likelier identity at least half as fine leaks tends to be a record of the split itself.
    """
    columns, holding = {key.name: key.identities for key in keys}, [each for each in ladder if each.verdict == "holds"]
    doubts = [each.identities for each in ladder if each.verdict == "nearly" or (each.named and each.shared)]
    return [
        each
        for number, each in enumerate(holding)
        if each.named
        or not (
            2 * max(doubts, default=0) >= each.identities
            or any(nests(columns[each.key], columns[wider.key]) for wider in holding[number + 1 :])
        )
    ]


def _unlikelihood(rung: Rung) -> tuple[bool, bool, bool, float, int]:
    """Orders the keys that fail by how likely it is that the split was meant to keep them apart."""
    return rung.verdict == "holds", rung.verdict == "leaks", not rung.named, rung.leaked_share, rung.identities


def _relations(keys: list[Key]) -> Iterator[Relation]:
    for narrow, wide in combinations([key.identities for key in keys], 2):
        kind = "crosses" if not nests(narrow, wide) else "equals" if nests(wide, narrow) else "nests in"
        yield Relation(narrow.name, kind, wide.name)


def _config(options: Options) -> str:
    lines = []
    for name in ("manifest", *_SETTINGS):
        value = getattr(options, name)
        if name != "config" and value != FIELDS[name].default:
            value = [each if isinstance(each, str) else "PATH" for each in value] if isinstance(value, tuple) else value
            lines.append(f"{name.replace('_', '-')} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines)
