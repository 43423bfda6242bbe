"""Score one manifest."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import distinct, gather, mark
from groupaudit.build import as_shown, assemble
from groupaudit.errors import AuditError
from groupaudit.infer.inputs import require_anywhere, split_name
from groupaudit.infer.plan import Plan, make_plan
from groupaudit.metrics.metrics import ENOUGH_BLOCKS, FEWEST_BLOCKS, Floats, Outcomes, interval, scores
from groupaudit.metrics.predictions import compare
from groupaudit.model.blocks import find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name
from groupaudit.model.split import Split
from groupaudit.model.ties import in_canonical_order, key_tie, row_hashes, row_ties
from groupaudit.output.scores import Evaluation, Part, Scores
from groupaudit.rules.overlap import tested_sides
from groupaudit.rules.running import obstacle_to_scoring
from groupaudit.rules.view import SplitView
from groupaudit.spec.options import METRICS, Options
from groupaudit.wording import counted

_WORST = 5


class _Scored(NamedTuple):
    """The scored rows of one split. `side` has each row's position in `names`."""

    names: list[str]
    rows: Ints
    leaked: Bools
    side: Ints


def score(options: Options, prediction: str, metric: str, seed: int) -> Scores:
    """Each argument is an evaluation of its own, unless they name the sides of one."""
    if metric not in METRICS or seed < 0:
        raise AuditError(f"--metric is one of {', '.join(METRICS)}, and --seed is a whole number from 0 up")
    by_side = not options.manifest or any(split_name(each)[0] for each in options.manifest)
    evaluations: list[Evaluation] = []
    for manifest in [options.manifest] if by_side else [(each,) for each in options.manifest]:
        plan = make_plan(replace(options, manifest=manifest), reserved=[prediction])
        found = _evaluate(plan, column_name(prediction), metric, seed)
        evaluations.append(found._replace(gap=found.by_row - evaluations[-1].by_row) if evaluations else found)
    return Scores(metric, evaluations)


def _evaluate(plan: Plan, prediction: str, metric: str, seed: int) -> Evaluation:
    require_anywhere(prediction, "--prediction", plan.frames)
    if plan.label is None or plan.label == prediction:
        raise AuditError(f"{plan.manifest.name} has no column of true labels", "Name it with --label COLUMN.")
    data = assemble(plan, extra=[plan.label, prediction])
    shown = as_shown(data, plan.options)
    units, names, folds_of_rows = list(_scored(shown, plan)), list[str](), []
    for unit in units:
        folds_of_rows.append(unit.side + len(names))
        names += unit.names
    rows, leaked = np.concatenate([unit.rows for unit in units]), np.concatenate([unit.leaked for unit in units])
    fold = np.concatenate(folds_of_rows)
    outcomes = compare(shown, rows, data.extra[plan.label], data.extra[prediction], metric)
    weight = None if data.weight is None else data.weight[rows].astype(np.float64)
    block, blocks = _blocks(data, rows)

    def parts(group: Ints, groups: int, weight: Floats | None = weight) -> tuple[list[float], list[int]]:
        sizes = np.bincount(group, weight, groups).astype(np.int64)
        return scores(outcomes.sums(group, groups, weight)).tolist(), sizes.tolist()

    everything, block_rows = np.zeros(len(rows), np.int8), np.bincount(block, weight, blocks).astype(np.float64)
    (by_row,), (total,) = parts(everything, 1)
    (by_group,), _ = parts(everything, 1, (1 if weight is None else weight) / block_rows[block])
    (clean_score, leaked_score), (clean_rows, leaked_rows) = parts(leaked.astype(np.int8), 2)
    folds = list(map(Part, names, *parts(fold, len(names))))
    warnings = []
    if blocks < ENOUGH_BLOCKS:
        effect = "too few for an interval" if blocks < FEWEST_BLOCKS else "so the interval is rough"
        warnings.append(f"the scored rows form only {counted(blocks, 'block')}, {effect}")
    elif block_rows.max() > total / 4:
        warnings.append("one block holds over a quarter of the scored rows, so the interval is rough")
    return Evaluation(
        name=shown.interpretation.inputs[0].path,
        keys=[key.name for key in data.keys],
        rows=total,
        blocks=blocks,
        by_row=by_row,
        by_group=by_group,
        interval=interval(outcomes, block, blocks, weight, seed),
        fold_mean=float(np.mean([each.score for each in folds])),
        fold_std=float(np.std([each.score for each in folds])),
        folds=folds,
        worst_groups=_worst(shown, rows, outcomes, block, block_rows, weight, metric),
        leaked=leaked_score if leaked_rows else None,
        leaked_rows=leaked_rows,
        clean=clean_score if clean_rows else None,
        clean_rows=clean_rows,
        excluded_rows=max(data.count(split.excluded) for split in data.splits),
        gap=None,
        warnings=warnings,
    )


def _scored(data: Dataset, plan: Plan) -> Iterator[_Scored]:
    splits = [(position, split) for position, split in enumerate(data.splits) if split.parent is None]
    if plan.layout.sides and plan.layout.fold:  # a hold-out with folds: the folds only if they were asked for
        wanted = [each for each in splits if _has_roles(each[1]) == plan.layout.fold_guessed]
        splits = wanted or splits
    ties = [*map(key_tie, data.keys), *row_ties(data)]
    for position, split in splits:
        view, tested = SplitView(data, position), tested_sides(split)
        finding = obstacle_to_scoring(view)
        if finding is not None:
            raise AuditError(f"{finding.examples[0].place}: {finding.message}", f"Fix: {finding.fix}.")
        if not tested.any():
            raise AuditError(f"{split.name} has no val or test side to score", "Name it with --side test=VALUES.")
        leaked = np.logical_or.reduce(
            [view.spread(CodedColumn("", edges, size, None)).leaked() for edges, size in ties]
        )
        placements = np.flatnonzero(gather(tested, split.side))
        prefix = f"{split.name} " * (len(splits) > 1)
        names = [prefix + side.name for side, scored in zip(split.sides, tested, strict=True) if scored]
        yield _Scored(
            names, split.rows_of(placements), leaked[placements], gather(np.cumsum(tested) - 1, split.side[placements])
        )


def _has_roles(split: Split) -> bool:
    return any(side.role for side in split.sides)


def _blocks(data: Dataset, rows: Ints) -> tuple[Ints, int]:
    """The block of each scored row. Training rows link blocks too. Rows with no identity count as one between them."""
    compared = None
    if all(split.rows is not None for split in data.splits):
        compared = distinct(np.concatenate([split.rows for split in data.splits if split.rows is not None]))
    found, count = find_blocks(
        [(key.identities.edges.pick(compared), key.identities.size) for key in data.linking_keys],
        data.rows if compared is None else len(compared),
    )
    block = found[rows if compared is None else np.searchsorted(compared, rows)] + 1
    used = mark(block, count + 1)
    block, count = gather(np.cumsum(used) - 1, block), int(np.count_nonzero(used))
    return gather(in_canonical_order(block, count, row_hashes(data, ids=False)[rows]), block), count


def _worst(
    data: Dataset, rows: Ints, outcomes: Outcomes, block: Ints, block_rows: Floats, weight: Floats | None, metric: str
) -> list[Part]:
    """Under macro-F1 blocks are ranked by accuracy, since few hold every class."""
    values = scores(Outcomes(outcomes.value).sums(block, len(block_rows), weight))
    key, worst = data.linking_keys[0].identities, []
    for number in np.lexsort((-block_rows, -values if metric == "mae" else values))[:_WORST]:
        codes = distinct(key.edges.pick(rows[block == number]).known().target)
        name = min(filter(None, map(key.show, codes[:1000])), default=None)
        others = f" and {len(codes) - 1:,} more" * (len(codes) > 1)
        worst.append(
            Part(
                f"{key.name} {name}{others}" if name else "(not named)", float(values[number]), int(block_rows[number])
            )
        )
    return worst
