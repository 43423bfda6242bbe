"""What `score` returns, and how it reads. Its tables align left, since figures may differ in their decimals."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, groupby, islice
from math import ceil, floor, log10

from groupaudit.locking.facets import below_shared_folder
from groupaudit.metrics.catalog import METRIC_NAMED, Metric
from groupaudit.metrics.results import Evaluation, SideScore, ValueScore
from groupaudit.metrics.sides import ALL_FOLDS
from groupaudit.model.findings import Deferred, SplitCounts, plain
from groupaudit.model.names import ByName, without_repeats
from groupaudit.output.document import (
    ALL_COLUMNS,
    Banner,
    Block,
    Chart,
    Document,
    Grid,
    Section,
    Span,
    more_in_json,
    paragraph,
    soft,
    warning,
)
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.counts import counts, side_title
from groupaudit.output.results.methods import claim_in_prose
from groupaudit.output.results.score_methods import Rung, score_methods
from groupaudit.wording import counted, listed, percent, plural_of, shortened

_MOST_FOLDS = 10
_MOST_VALUES = 12
_MOST_NAMES = 3
_DECIMALS = 3
_TICKS = 5
_LONGEST_NAME = 48


class Scores(Result):
    """The result of `score`."""

    metric: str
    """The first of the metrics."""
    evaluations: list[Evaluation]
    """The scores under each metric, of each manifest, and of each column of predictions in it."""
    threshold: float | None
    counts: list[Deferred[SplitCounts]]
    """For each manifest, gives the counts of its first scored split."""
    formats = ("text", "json", "markdown", "html")

    @property
    def methods(self) -> str:
        """A paragraph for a paper on how the scores were worked out."""
        evaluations = self._without_folders()
        return " ".join(score_methods(evaluations, self._rungs(evaluations), self.threshold))

    def to_dict(self) -> ByName:
        return {
            "metric": self.metric,
            "threshold": self.threshold,
            "evaluations": list(map(_as_dict, self.evaluations)),
        }

    def document(self) -> Document:
        """Give the scores side by side if there are several, and then each in full."""
        if len(self.evaluations) > 1:
            yield _summary(self.evaluations)
        for name, evaluation in _named(self.evaluations):
            yield _section(name, evaluation)
            yield from _breakdowns(name, evaluation)

    def page(self, format: str) -> Iterator[Block | Banner]:
        yield from self._supplement() if format == "html" else self.document()
        yield Section("Methods", paragraph(self.methods))

    def _supplement(self) -> Iterator[Block | Banner]:
        """Give what a paper publishes. It names no folder, no config and no block."""
        evaluations = self._without_folders()
        named = _named(evaluations)
        rungs = self._rungs(evaluations)
        claims = [f"The claim: {claim_in_prose(own.claim, split)}." for own, split in rungs if own.claim]
        leaks = [
            warning("leaks", f"In {own.name}, {percent(own.leaked_rows, own.rows)} of what was scored breaks it.")
            for own, _ in rungs
            if own.leaked_rows
        ]
        yield Banner("groupaudit", Span("Scores", "neutral"), paragraph(*without_repeats(claims), *leaks))
        doubts = [warning("warning", f"{name}, {own.metric}: {text}") for name, own in named for text in own.warnings]
        charts = [_chart(list(same)) for _, same in groupby(named, key=lambda pair: pair[1].metric)]
        yield Section("Results", _summary(evaluations), paragraph(*doubts), *charts)
        yield Section("Subgroups", *(table for name, own in named for table in _breakdowns(name, own)))
        yield Section("Counts", *(next(counts([split._replace(name=own.name)], [])) for own, split in rungs))

    def _rungs(self, evaluations: list[Evaluation]) -> list[Rung]:
        firsts = [
            own for own in evaluations if (own.metric, own.prediction) == (self.metric, evaluations[0].prediction)
        ]
        return [(evaluation, count()) for evaluation, count in zip(firsts, self.counts, strict=True)]

    def _without_folders(self) -> list[Evaluation]:
        """Name each manifest that has an absolute path by its path below the folder that they all share."""
        absolute = [own.name for own in self.evaluations if os.path.isabs(own.name)]
        shorter = dict(zip(absolute, below_shared_folder(absolute), strict=True))
        return [own._replace(name=shorter.get(own.name, own.name)) for own in self.evaluations]


def _named(evaluations: list[Evaluation]) -> list[tuple[str, Evaluation]]:
    has_columns = len({own.prediction for own in evaluations}) > 1
    return [(f"{own.prediction} in {own.name}" if has_columns else own.name, own) for own in evaluations]


def _summary(evaluations: list[Evaluation]) -> Section:
    """Give a line to each score, with its gap: from manifest to manifest in a ladder, and from column to column."""
    metrics = without_repeats(own.metric for own in evaluations)
    columns = len({own.prediction for own in evaluations})
    is_ladder = len(evaluations) > len(metrics) * columns
    rows = [
        ["", "metric", metrics[0] if len(metrics) == 1 else "score", "95% interval", "gap", "95% interval of the gap"]
    ]
    notes = []
    for name, own in _named(evaluations):
        gap = (
            ["", ""]
            if own.gap is None
            else [_figure(own.gap, own.gap_interval, sign="+"), _span(own.gap_interval, sign="+")]
        )
        rows.append([name, own.metric, _figure(own.by_row, own.interval), _span(own.interval), *gap])
        if own.gap_interval_note:
            notes.append(warning("warning", f"for the gap of {name}, {own.gap_interval_note}"))
    has_gaps = is_ladder or columns > 1
    header, *rows = [list(compress(row, [True, len(metrics) > 1, True, True, has_gaps, has_gaps])) for row in rows]
    remark = "Each gap is from the line above. Its interval is paired." if has_gaps else ""
    if is_ladder and columns > 1:
        remark += " A file's first gap is instead from the same column in the file before."
    title = "The comparison" if columns > 1 else "The ladder" if is_ladder else "The scores"
    return Section(title, Grid(header, rows, ALL_COLUMNS), remark, *notes)


def _chart(named: list[tuple[str, Evaluation]]) -> Section:
    """Draw the scores of one metric on an axis from 0, which for an error ends at the next round number."""
    _, first = named[0]
    metric = METRIC_NAMED[first.metric]
    points = []
    for name, own in named:
        bounds = f" ({_span(own.interval)})" if own.interval else ""
        words = f"{shortened(name, _LONGEST_NAME)}: {_figure(own.by_row, own.interval)}{bounds}"
        points.append((words, own.by_row, own.interval, own.guessing))
    end = 1
    if not metric.higher_is_better:
        largest = max(max(score, guess, *interval or ()) for _, score, interval, guess in points) or 1
        step = 10 ** floor(log10(largest))
        end = ceil(largest / step) * step
    chart = Chart(metric.title, [end * tick / _TICKS for tick in range(_TICKS + 1)], points)
    return paragraph(chart, soft("A bar is the 95% interval, and a dashed mark is what guessing would score."))


def _as_dict(evaluation: Evaluation) -> ByName:
    by = {column: plain_fields(values) for column, values in evaluation.by.items()}
    return {**plain(evaluation), "by": by}


def _section(name: str, evaluation: Evaluation) -> Section:
    metric = METRIC_NAMED[evaluation.metric]
    noun = evaluation.unit or "row"
    title = f"{name}, {evaluation.headline}: {counted(evaluation.rows, f'scored {noun}')}"
    if evaluation.keys:
        title += f" in {counted(evaluation.blocks, 'block')} of {', '.join(evaluation.keys)}"
    rows = [*_rows(evaluation, metric), *_worst_blocks(evaluation, metric)]
    warnings = list(evaluation.warnings)
    for side in evaluation.sides:
        if side.name != evaluation.headline:
            interval = f"95% interval {_span(side.interval)}, " if side.interval else ""
            rows.append([f"{side.name}, on its own", _figure(side.by_row, side.interval), interval + _size(side, noun)])
            if side.interval_note:
                warnings.append(f"in {side.name}, {side.interval_note}")
    table = Grid(["", metric.name, ""], rows, ALL_COLUMNS)
    return Section(title, table, *_notes(evaluation), *(warning("warning", text) for text in warnings))


def _rows(evaluation: Evaluation, metric: Metric) -> Iterator[list[str]]:
    """Give the name, the figure and a remark for each way to score the headline's rows."""
    interval = f"95% interval {_span(evaluation.interval)}" if evaluation.interval else ""
    noun = evaluation.unit or "row"
    yield [f"{plural_of(noun)} weigh equally", _figure(evaluation.by_row, evaluation.interval), interval]
    if evaluation.keys:
        yield ["blocks weigh equally", _figure(evaluation.by_group), ""]
    yield ["guessing", _figure(evaluation.guessing), evaluation.guessing_method]

    folds = evaluation.folds
    if len(folds) > 1:
        parts = "folds" if evaluation.headline == ALL_FOLDS else "splits"
        spread = f"standard deviation {_figure(evaluation.fold_std)}"
        yield [f"mean of {len(folds):,} {parts}", _figure(evaluation.fold_mean), spread]
        prefix = "  "
        if len(folds) > _MOST_FOLDS:
            folds = sorted(folds, key=lambda fold: fold.score, reverse=not metric.higher_is_better)[:_MOST_FOLDS]
            prefix = "  among the worst: "
        for fold in folds:
            yield [prefix + side_title(fold.name, fold.identity), _figure(fold.score), counted(fold.rows, noun)]

    if evaluation.leaked_rows:
        yield [f"leaked {plural_of(noun)}", _figure(evaluation.leaked), counted(evaluation.leaked_rows, noun)]
        if evaluation.clean_rows:
            yield [f"clean {plural_of(noun)}", _figure(evaluation.clean), counted(evaluation.clean_rows, noun)]


def _worst_blocks(evaluation: Evaluation, metric: Metric) -> Iterator[list[str]]:
    """List the worst blocks, less any that has one row, which is only one wrong prediction, or is no worse than all."""
    if metric.takes == "ratings":  # it ranks a block's few rows among themselves, which is mostly noise
        return
    is_same_metric = metric.block_metric == metric.name
    heading = "worst blocks" if is_same_metric else f"worst blocks ({metric.block_metric})"
    direction = 1 if metric.higher_is_better else -1
    for block in evaluation.worst_groups:
        is_no_worse = is_same_metric and direction * (block.score - evaluation.by_row) >= 0
        if block.rows > 1 and not is_no_worse:
            yield [heading, _figure(block.score), f"{block.name}, {counted(block.rows, evaluation.unit or 'row')}"]
            heading = ""


def _notes(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.positive_class is not None:
        positive = shortened(evaluation.positive_class)
        rated = f": a higher value of {evaluation.prediction} is taken to stand for it"
        yield f"The positive class is {positive}{rated if METRIC_NAMED[evaluation.metric].takes == 'ratings' else ''}."
    if evaluation.ranking == "apart":
        yield "Each fold or split is ranked on its own, and the score is their mean, weighted by rows."
    if evaluation.leaked_rows is None:
        yield "No training rows were given, so leaks were not looked for."
    elif evaluation.leaked_rows:
        yield (
            "Leaked rows share an identity with training rows. They may differ from clean rows in other ways too, "
            "so this is a comparison and not a cause."
        )
    else:
        yield "No scored row shares an identity with training rows, other than as the claim allows."
    for side in evaluation.unscored_sides:
        yield f"The side {side.name} went unscored: {side.reason}."
    if evaluation.excluded_rows:
        yield f"{counted(evaluation.excluded_rows, 'excluded row')} went unscored."
    yield f"Claim: {'; '.join(evaluation.claim)}"
    if evaluation.recognised:
        yield f"Recognised: {' '.join(evaluation.recognised)}"
    if evaluation.config:
        yield f"Config: {evaluation.config}"


def _breakdowns(title: str, evaluation: Evaluation) -> Iterator[Section]:
    """For each column of `--by`, show the values with the most rows."""
    for column, values in evaluation.by.items():
        rows = []
        names_by_note = defaultdict(list)
        for value, score in islice(values.items(), _MOST_VALUES):
            name = shortened(value) or "(no value)"
            size = _size(score, evaluation.unit or "row")
            rows.append([name, _figure(score.by_row, score.interval), _span(score.interval), size])
            names_by_note[score.interval_note].append(name)
        notes = [f"For {listed(names, _MOST_NAMES)}, {note}." for note, names in names_by_note.items() if note]
        table = Grid(["", evaluation.metric, "95% interval", ""], rows, ALL_COLUMNS)
        yield Section(f"{title}, by {column}", table, *notes, more_in_json("values", values, _MOST_VALUES))


def _size(score: SideScore | ValueScore, noun: str) -> str:
    return f"{counted(score.rows, noun)} in {counted(score.blocks, 'block')}"


def _span(interval: tuple[float, float] | None, *, sign: str = "") -> str:
    if interval is None:
        return "none"
    low, high = interval
    return f"{_figure(low, interval, sign=sign)} to {_figure(high, interval, sign=sign)}"


def _figure(score: float | None, interval: tuple[float, float] | None = None, *, sign: str = "") -> str:
    """Write a score to three decimals, or to as many as it takes to tell the ends of its interval apart."""
    if score is None:
        return "none"
    decimals = _DECIMALS
    if interval is not None:
        low, high = interval
        decimals = max(decimals, ceil(-log10(high - low)))
    return f"{score:{sign}.{decimals}f}"
