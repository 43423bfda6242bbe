"""`split` and `repair`: decide, audit the result, and only then write it."""

import os
from dataclasses import replace

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.bridge import nullable, texts
from groupaudit.arrays.counting import mark, tally
from groupaudit.build import as_shown, assemble
from groupaudit.build.account import arguments
from groupaudit.commands import rewriting
from groupaudit.commands.audit import audit
from groupaudit.errors import AuditError, ViolationError
from groupaudit.infer.keys import record_claim
from groupaudit.infer.plan import Plan, make_plan
from groupaudit.infer.vocabulary import FOLDS, SIDES, convention, role_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Side, Split
from groupaudit.output import tables
from groupaudit.output.outcome import Cost, Outcome, Reached
from groupaudit.solve.draw import make_split
from groupaudit.solve.repair import repair_split
from groupaudit.spec.config import outline
from groupaudit.spec.options import IDENTITY, LAYOUT, STRATEGIES, Options
from groupaudit.spec.request import Request
from groupaudit.wording import listed


def split(options: Options, request: Request, output: str | None, force: bool) -> Outcome:
    plan, data = _open(options, output, force, sides=False)
    names, side, balance = make_split(data, request)
    outcome = _audited(plan, data, request.column, names, side)
    if balance is not None:
        asked = dict(zip([each.name for each in outcome.report.splits[0].sides], request.shares.tolist(), strict=True))
        outcome.reached = Reached(asked, balance.imbalance, balance.bound, balance.floor, balance.optimal)
    if output:
        _write(plan, data, outcome, output, np.ones(data.rows, bool))
    return outcome


def repair(options: Options, strategy: str, output: str | None, force: bool) -> Outcome:
    if strategy not in STRATEGIES:
        raise AuditError(f"--strategy is one of {', '.join(STRATEGIES)}")
    plan, data = _open(options, output, force, sides=True)
    if len(data.splits) > 1 and (plan.layout.per or len(plan.layout.sides) > 1 or options.fold or options.inner):
        raise AuditError(
            f"{plan.manifest.name} holds {len(data.splits)} splits, and repair mends one",
            "Pass one, or make them again with `groupaudit split`.",
        )
    shown = as_shown(data, options)
    old = data.splits[0]
    if len(old.unassigned):
        raise AuditError(
            f"{shown.place(int(old.unassigned[0]))}: this row has no side", "Give it one, or add --side excluded=."
        )
    new, names = repair_split(data, old, strategy), [each.name for each in old.sides]
    if emptied := [shown.splits[0].sides[each].name for each in np.flatnonzero(~mark(new, len(names)))]:
        raise ViolationError(
            f"--strategy {strategy} would leave {listed(emptied)} with no rows. Try another strategy, narrow the claim "
            "with --key, or start again with `groupaudit split --max-exclude SHARE`."
        )
    side, placed = np.full(data.rows, -1, np.int32), old.rows_of(np.arange(len(new)))
    side[placed] = new
    written = mark(np.concatenate([placed, old.excluded]), data.rows)
    outcome = _audited(plan, data, "split", names, side, np.flatnonzero(written & (side < 0)))
    outcome.cost = _cost(shown, shown.splits[0], new)
    if output:
        _write(plan, data, outcome, output, written)
    return outcome


def _open(options: Options, output: str | None, force: bool, *, sides: bool) -> tuple[Plan, Dataset]:
    plan = make_plan(options, sides=sides)
    if output:
        rewriting.check_output(output, plan, force)
    return plan, assemble(plan)


def _audited(
    plan: Plan, data: Dataset, column: str, names: list[str], side: Ints, excluded: Ints | None = None
) -> Outcome:
    rows = np.flatnonzero(side >= 0) if side.min() < 0 else None
    sides = tuple(Side(name, role_of(name)) for name in names)
    made = Split(
        column,
        sides,
        rows,
        side if rows is None else side[rows],
        np.flatnonzero(side < 0) if excluded is None else excluded,
    )
    result = replace(data, splits=(made,))
    report = audit(result, shown=as_shown(result, plan.options))
    if report.errors:
        first = report.errors[0]
        where = f", first at {first.examples[0].place}" if first.examples else ""
        raise ViolationError(
            f"No split of this table would pass `check`: {first.message}{where} [{first.rule}]. Fix: {first.fix}."
        )
    return Outcome(column, names, side, report)


def _cost(data: Dataset, old: Split, new: Ints) -> list[Cost]:
    count, moved = len(old.sides), (new >= 0) & (new != old.side)
    totals = [tally(sides, count).tolist() for sides in (old.side, old.side[new < 0], old.side[moved], new[moved])]
    labels, change = list[str](), np.zeros((count, 0), np.int64)
    if data.label and data.label.values is not None:
        labels, codes = data.label.values.to_pylist(), old.per_placement(data.label.edges.target)
        after, before = (
            tally(
                np.where((sides >= 0) & (codes >= 0), sides.astype(np.int64) * len(labels) + codes, -1),
                count * len(labels),
            )
            for sides in (new, old.side)
        )
        change = (after - before).reshape(count, -1)
    return [
        Cost(side.name, *(each[n] for each in totals), dict(zip(labels, change[n].tolist(), strict=True)))  # type: ignore[call-arg]
        for n, side in enumerate(old.sides)
    ]


def _write(plan: Plan, data: Dataset, outcome: Outcome, path: str, written: Bools) -> None:
    side, names = outcome.side, outcome.names
    if outcome.column == "fold" and side.min() >= 0:
        values = nullable(side.astype(np.int64))
    else:
        values = texts([*names, "excluded"]).take(nullable(np.where(side >= 0, side, len(names))))
    counters = {"/".join(each) for each in plan.ids} - {each.name for each in data.ids}
    keyed = {plan.label, *(column for key in plan.keys for column in key.columns)}
    retire = ({column for column in plan.manifest.columns if convention(column, SIDES + FOLDS)} | counters) - keyed
    columns, outcome.renamed = rewriting.with_column(plan, data, outcome.column, values, written, retire)
    tables.write_table(path, columns, record_claim(plan.keys, plan.label))

    joined = {column for each in plan.members for column in keyed if column and each.frame.has(column)}
    stands_alone = not joined or not (rewriting.lists_groups(data) or any(map(plan.manifest.has, joined)))
    keys = () if tables.is_parquet(path) else tuple(key.written for key in plan.keys)
    again = replace(
        plan.options, manifest=(path,), key=keys, id=plan.options.id if not stands_alone or not plan.members else None
    )
    needed = ["key", "label", "id", "redact", *IDENTITY, *["members", "members_columns", "derive"] * (not stands_alone)]
    command = f"groupaudit check {arguments(again, needed)}"
    if plan.options.config and not outline(plan.options.config).keys().isdisjoint([*LAYOUT, "derive", "members"]):
        command += f" --config {os.devnull}"  # its settings describe the old files
    outcome.output, outcome.check_command = path, command
