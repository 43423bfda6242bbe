"""Score one manifest: each side with its interval, and the headline in every way that is reported."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isclose, isnan
from operator import call
from typing import Any

import numpy as np

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.bridge import take
from groupaudit.arrays.counting import crosstab, distinct, how_many, mark, no_codes, order_by, scatter, tally
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import joined
from groupaudit.arrays.threads import parallel
from groupaudit.columns.coding import encode_arrays
from groupaudit.errors import AuditError
from groupaudit.metrics.answers import Answers, AnswerSheet
from groupaudit.metrics.catalog import METRIC_NAMED, Metric, Outcomes
from groupaudit.metrics.intervals import FEWEST_BLOCKS, Interval, judge_gap, judge_score
from groupaudit.metrics.outcomes import Grouping
from groupaudit.metrics.results import NO_VALUE, Evaluation, PartScore, Ranking, SideScore, UnscoredSide, ValueScore
from groupaudit.metrics.sides import ALL_FOLDS, ScoredSide, Selection
from groupaudit.model.blocks import blocks_by_keys
from groupaudit.model.column import Attribute, CodedColumn, texts_of
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import placed_anywhere
from groupaudit.wording import counted, have

_WORST_BLOCKS = 5
_MOST_NAMES_COMPARED = 1000
_MOST_VALUES = 100_000
_MOST_INTERVALS = 500
_TOO_MANY_VALUES = Interval(None, f"only the {_MOST_INTERVALS} values with the most rows get an interval")
_HARMLESS_CLASSES = ("0", "1")


@dataclass
class Scorer(Answers):
    """Some answers under one metric, to be scored in various groupings. A score that is undefined is NaN."""

    metric: Metric
    blocks: Grouping
    ids: CodedColumn | None = None
    """What tells whether another manifest has the same rows."""
    ranking: Ranking | None = None

    def of_rows(self, rows: Ints) -> "Scorer":
        return Scorer(self.sheet, self.rows[rows], self.models[rows], self.metric, self.blocks.of_rows(rows))

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.metric.outcomes(self)

    @cached_property
    def by_row(self) -> float:
        return self.score(self.blocks.weight)

    def why_no_interval(self, blocks: int) -> Interval | None:
        """Give the reason, if rows in this many blocks can have no interval whatever their predictions."""
        if not self.sheet.data.keys:
            return Interval(None, "no key says which rows belong together, so there is no interval")
        if blocks < FEWEST_BLOCKS:
            return Interval(None, f"the rows form only {counted(blocks, 'block')}, too few for an interval")
        return None

    @cached_property
    def interval(self) -> Interval:
        return self.why_no_interval(self.blocks.size) or judge_score(
            self.metric.bounds, self.outcomes.jackknife(self.blocks)
        )

    def gap_interval(self, earlier: "Scorer") -> Interval:
        """Give the paired interval of this score less an earlier one. Blocks that share a row id count as one."""
        blocks = [self.blocks] * 2 if earlier.rows is self.rows else _common_blocks(earlier, self)
        if not blocks:
            return Interval(None, "the two manifests are not known to score the same rows, so there is no interval")
        return self.why_no_interval(blocks[0].size) or judge_gap(
            self.metric.bounds, earlier.outcomes.jackknife(blocks[0]), self.outcomes.jackknife(blocks[1])
        )

    def score(self, weight: Floats) -> float:
        """Score all the rows together, with these weights."""
        return self.outcomes.scores(Grouping(np.zeros(len(weight), np.int8), 1, weight)).item()

    def parts(self, names: list[str], group: Ints) -> list[PartScore]:
        """Score each of some named groups on its own."""
        grouping = Grouping(group, len(names), self.blocks.weight)
        rows = grouping.rows()
        scores = self.outcomes.scores(grouping) if how_many(rows) > 1 else np.where(rows, self.by_row, np.nan)
        return list(map(PartScore, names, scores.tolist(), map(int, rows)))

    def worst_blocks(self) -> list[PartScore]:
        """List the blocks with the worst scores. Among equals the larger comes first, whatever the rows' order."""
        keys = self.sheet.data.keys
        if not keys or not self.metric.block_metric:
            return []
        identities = next((key for key in keys if key.claim == "seen"), keys[0])
        blocks = self.blocks
        metric = METRIC_NAMED[self.metric.block_metric]
        outcomes = self.outcomes if metric is self.metric else metric.outcomes(self)
        scores = outcomes.scores(blocks)
        sizes = blocks.rows()
        merit = scores if metric.higher_is_better else -scores
        last_listed = np.fmax.reduce(np.sort(merit)[:_WORST_BLOCKS])  # this passes over the blocks with no score
        candidates = np.flatnonzero(merit <= last_listed)
        criteria: list[Floats | Ints] = [-sizes, merit]
        if identities.values is not None:  # Redacted blocks look alike, so no tie between them need be broken.
            criteria.insert(0, tally(blocks.group, blocks.size, identities.hashes()[self.rows].view(np.int64)))

        worst = []
        for block in candidates[np.lexsort([own[candidates] for own in criteria])[:_WORST_BLOCKS]]:
            codes = distinct(identities.edges.pick(self.rows[blocks.group == block]).known().target)
            first = min(filter(None, map(identities.show, codes[:_MOST_NAMES_COMPARED])), default=None)
            others = f" and {len(codes) - 1:,} more" if len(codes) > 1 else ""
            name = f"{identities.name} {first}{others}" if first else "(not named)"
            worst.append(PartScore(name, float(scores[block]), int(sizes[block])))
        return worst

    def by_value(self, column: Attribute, redact: bool) -> dict[str, ValueScore]:
        """Score each value, the one with the most rows first. A row with a list of values counts under each of them."""
        self.sheet.refuse_disputes(self.rows, column)
        edges = column.values_of(self.rows).known()
        blank = np.flatnonzero(edges.degree() == 0)
        codes, value = np.unique(np.append(edges.target, no_codes(len(blank))), return_inverse=True)
        if len(codes) > _MOST_VALUES:
            raise AuditError(
                f"--by {column.name} has {len(codes):,} values, and the limit is {_MOST_VALUES:,}",
                "Name a column with fewer, or make one with --derive.",
            )
        every = self.of_rows(np.append(edges.sources(), blank))
        names = [name or NO_VALUE for name in take(column.spellings, codes).to_pylist()]
        block_counts = np.bincount(crosstab(value, every.blocks.group).a).tolist()
        rows_of_values = np.split(order_by(value), np.cumsum(np.bincount(value)))
        values = zip(every.parts(names, value), block_counts, rows_of_values, strict=False)

        found: dict[str, ValueScore] = {}
        for (name, score, size, _), blocks, rows in sorted(values, key=lambda own: (-own[0].rows, own[0].name)):
            interval = Interval(None, self.metric.why_undefined) if isnan(score) else self.why_no_interval(blocks)
            if not interval:
                interval = every.of_rows(rows).interval if len(found) < _MOST_INTERVALS else _TOO_MANY_VALUES
            if redact and name != NO_VALUE:
                name = f"#{len(found) + 1}"
            found[name] = ValueScore(size, blocks, _unless_nan(score), *interval)
        return found


@dataclass
class Evaluator:
    """Scores the columns of predictions of one manifest on the same rows."""

    metric: Metric
    selection: Selection
    blocks: Grouping
    leaked: Bools | None
    """Flags the headline's rows that have leaked. None if the training rows were not given."""
    by: list[Attribute]
    redact: bool
    warnings: list[str]
    identities: Mapping[str, str | None]
    """The identity that each fold leaves out, if it is just one."""

    def evaluate(self, headline: Scorer, earlier: Scorer | None, *, name: str, unit: str | None) -> Evaluation:
        metric = self.metric
        sheet = headline.sheet
        data = sheet.data
        side = self.selection.headline
        blocks = headline.blocks
        if isnan(headline.by_row):
            raise AuditError(f"In {side.name}, {metric.why_undefined}", "Choose another --metric.")
        tasks: list[Callable[[], Any]] = [
            lambda: headline.interval,
            lambda: headline.score(1 / blocks.rows()[blocks.group] * blocks.weight),
            lambda: headline.parts(side.fold_names, side.fold),
            lambda: (
                (None, None) if self.leaked is None else headline.parts(["clean", "leaked"], self.leaked.astype(int))
            ),
            headline.worst_blocks,
        ]
        (bounds, note), by_group, folds, (clean, leaked), worst_groups = parallel(call, tasks)
        folds = [fold._replace(identity=self.identities.get(fold.name)) for fold in folds if not isnan(fold.score)]
        fold_scores = [fold.score for fold in folds]
        sides, unscored_sides = self._score_sides(sheet, headline)
        guessing, guessing_method = metric.guessing(headline, blocks.weight)
        gap_bounds, gap_note = headline.gap_interval(earlier) if earlier else (None, None)

        return Evaluation(
            name=name,
            prediction=sheet.prediction.name,
            metric=metric.name,
            unit=unit,
            positive_class=self._positive_class(sheet),
            ranking=headline.ranking,
            keys=[key.name for key in data.keys],
            headline=side.name,
            rows=data.count(side.rows),
            blocks=blocks.size,
            by_row=headline.by_row,
            by_group=by_group,
            interval=bounds,
            interval_note=note,
            guessing=float(guessing),
            guessing_method=guessing_method,
            sides=sides,
            unscored_sides=unscored_sides,
            by={column.name: headline.by_value(column, self.redact) for column in self.by},
            fold_mean=float(np.mean(fold_scores)) if folds else None,
            fold_std=float(np.std(fold_scores)) if folds else None,
            folds=folds,
            worst_groups=worst_groups,
            leaked=leaked and _unless_nan(leaked.score),
            leaked_rows=leaked and leaked.rows,
            clean=clean and _unless_nan(clean.score),
            clean_rows=clean and clean.rows,
            excluded_rows=max(data.count(split.excluded) for split in data.splits),
            gap=headline.by_row - earlier.by_row if earlier else None,
            gap_interval=gap_bounds,
            gap_interval_note=gap_note,
            warnings=[*self._doubts(headline, note, len(folds), guessing), *self.warnings],
            claim=list(data.interpretation.claim),
            recognised=list(data.interpretation.recognised),
            config=data.interpretation.config,
        )

    def scorer(self, sheet: AnswerSheet, side: ScoredSide, ids: CodedColumn | None = None) -> Scorer:
        """Make the scorer of a side. Each model's ratings are ranked apart, unless most rows would then go unranked."""
        scorer = Scorer(sheet, side.rows, np.zeros_like(side.fold), self.metric, self.blocks.of_rows(side.rows), ids)
        if self.metric.takes == "ratings":
            model = side.models(sheet.data)
            is_ranked = np.isin(model, model[scorer.is_positive]) & np.isin(model, model[~scorer.is_positive])
            if model.any():
                scorer.ranking = "pooled" if np.average(is_ranked, weights=scorer.blocks.weight) < 1 / 2 else "apart"
            if scorer.ranking == "apart":
                scorer.models = model
        return scorer

    def _score_sides(self, sheet: AnswerSheet, headline: Scorer) -> tuple[list[SideScore], list[UnscoredSide]]:
        """Score each val and test side, and list the sides that are left out."""
        scored = []
        unscored = list(self.selection.unscored)
        for side in self.selection.sides:
            scorer = headline if side is self.selection.headline else self.scorer(sheet, side)
            if isnan(scorer.by_row):
                unscored.append(UnscoredSide(side.name, self.metric.why_undefined))
            elif side.name != ALL_FOLDS:
                rows = sheet.data.count(side.rows)
                scored.append(SideScore(side.name, rows, scorer.blocks.size, scorer.by_row, *scorer.interval))
        return scored, unscored

    def _positive_class(self, sheet: AnswerSheet) -> str | None:
        if sheet.positive is None:
            return None
        name = str(sheet.label.spellings[sheet.positive])
        return "(withheld)" if self.redact and name not in _HARMLESS_CLASSES else name

    def _doubts(self, headline: Scorer, note: str | None, scored_folds: int, guessing: float) -> Iterator[str]:
        """Yield the reasons to doubt the headline's score."""
        metric = self.metric
        folds = len(self.selection.headline.fold_names)
        if note:
            yield note
        if headline.ranking == "pooled":
            yield (
                "most rows lie in folds of one class, so the ratings of different models were ranked together. "
                "Such a score runs low, since each model was trained on less of its own fold's class"
            )
        elif scored_folds < folds:
            yield (
                f"{folds - scored_folds:,} of the {folds:,} folds {have(folds - scored_folds)} no {metric.name}, "
                f"which needs {metric.needs}, so the mean is without them"
            )
        if not isclose(headline.by_row, guessing) and (headline.by_row > guessing) != metric.higher_is_better:
            worse = "score is below" if metric.higher_is_better else "error is above"
            yield f"the {worse} guessing, so check that the predictions belong to these rows and these labels"


def blocks_of_rows(data: Dataset) -> Grouping:
    """Find the block of every row. Rows on any side link blocks, and rows with no identity are one block.

    Every key links them, whatever its claim: the sessions of one known user still succeed and fail together.
    """
    placed = np.flatnonzero(placed_anywhere(data.splits, data.rows))
    block = no_codes(data.rows)
    block[placed], count = blocks_by_keys(data, data.keys, placed)
    weight = np.ones(data.rows) if data.weight is None else data.weight.astype(float)
    return Grouping(block + 1, count + 1, weight)


def _common_blocks(*scorers: Scorer) -> list[Grouping]:
    """Give the blocks of two scorers in one numbering, unless they differ in their row ids or their labels."""
    names = []
    for scorer in scorers:
        if scorer.ids is None:
            return []
        columns = scorer.ids, scorer.sheet.label.as_column()
        names.append(joined(*(texts_of(own, own.edges.first()[scorer.rows]) for own in columns), by="/"))
    coded = encode_arrays(*names)
    first, second = (column.target for column in coded.columns)
    if min(first.min(), second.min()) < 0 or not np.array_equal(mark(first, coded.size), mark(second, coded.size)):
        return []
    ours, theirs = (scorer.blocks for scorer in scorers)
    nodes = ours.group, theirs.group + ours.size
    node_of_name = scatter(first, coded.size, ours.group)
    root = components(ours.size + theirs.size, [(node_of_name[first], nodes[0]), (node_of_name[second], nodes[1])])
    roots, block = np.unique(root, return_inverse=True)
    return [Grouping(block[node], len(roots), own.weight) for node, own in zip(nodes, (ours, theirs), strict=True)]


def _unless_nan(score: float) -> float | None:
    return None if isnan(score) else score
