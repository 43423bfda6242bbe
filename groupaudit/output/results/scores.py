"""What `score` returns, and how it reads. Its tables align left, since figures may differ in their decimals."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from math import ceil, log10

from groupaudit.metrics.catalog import METRIC_NAMED, Metric
from groupaudit.metrics.results import Evaluation, SideScore, ValueScore
from groupaudit.metrics.sides import ALL_FOLDS
from groupaudit.model.findings import plain
from groupaudit.model.names import ByName
from groupaudit.output.document import ALL_COLUMNS, Document, Grid, Section, more_in_json, warning
from groupaudit.output.result import Result, plain_fields
from groupaudit.wording import counted, listed, shortened

_MOST_FOLDS = 10
_MOST_VALUES = 12
_MOST_NAMES = 3
_DECIMALS = 3


class Scores(Result):
    """The result of `score`."""

    metric: str
    evaluations: list[Evaluation]
    """The scores of each column of predictions, in each manifest."""

    formats = ("text", "json", "markdown")

    def to_dict(self) -> ByName:
        return {"metric": self.metric, "evaluations": list(map(_as_dict, self.evaluations))}

    def document(self) -> Document:
        """Give each evaluation, and then the gaps: from manifest to manifest in a ladder, and from column to column."""
        metric = METRIC_NAMED[self.metric]
        columns = len({evaluation.prediction for evaluation in self.evaluations})
        steps = []
        warnings = []
        for step in self.evaluations:
            name = f"{step.prediction} in {step.name}" if columns > 1 else step.name
            yield _section(name, step, metric)
            for column, values in step.by.items():
                yield _breakdown(f"{name}, by {column}", values, metric)
            gap = "" if step.gap is None else _figure(step.gap, step.gap_interval, sign="+")
            gap_interval = _span(step.gap_interval, sign="+") if step.gap_interval else ""
            steps.append([name, _figure(step.by_row, step.interval), _span(step.interval), gap, gap_interval])
            if step.gap_interval_note:
                warnings.append(warning("warning", f"for the gap of {name}, {step.gap_interval_note}"))

        header = ["", metric.name, "95% interval", "gap"]
        if columns > 1:
            note = "Each gap is from the line above, on the same rows."
            if len(steps) > columns:
                note += " A file's first is instead from the same column in the file before, and has no interval."
            table = Grid([*header, "95% interval of the gap"], steps, ALL_COLUMNS)
            yield Section("The comparison", table, note, *warnings)
        elif len(steps) > 1:
            yield Section("The ladder", Grid(header, [step[:-1] for step in steps], ALL_COLUMNS))


def _as_dict(evaluation: Evaluation) -> ByName:
    by = {column: plain_fields(values) for column, values in evaluation.by.items()}
    return {**plain(evaluation), "by": by}


def _section(name: str, evaluation: Evaluation, metric: Metric) -> Section:
    title = f"{name}, {evaluation.headline}: {counted(evaluation.rows, 'scored row')}"
    if evaluation.keys:
        title += f" in {counted(evaluation.blocks, 'block')} of {', '.join(evaluation.keys)}"
    rows = [*_rows(evaluation, metric), *_worst_blocks(evaluation, metric)]
    warnings = list(evaluation.warnings)
    for side in evaluation.sides:
        if side.name != evaluation.headline:
            interval = f"95% interval {_span(side.interval)}, " if side.interval else ""
            rows.append([f"{side.name}, on its own", _figure(side.by_row, side.interval), interval + _size(side)])
            if side.interval_note:
                warnings.append(f"in {side.name}, {side.interval_note}")
    table = Grid(["", metric.name, ""], rows, ALL_COLUMNS)
    return Section(title, table, *_notes(evaluation), *(warning("warning", text) for text in warnings))


def _rows(evaluation: Evaluation, metric: Metric) -> Iterator[list[str]]:
    """Give the name, the figure and a remark for each way to score the headline's rows."""
    interval = f"95% interval {_span(evaluation.interval)}" if evaluation.interval else ""
    yield ["rows weigh equally", _figure(evaluation.by_row, evaluation.interval), interval]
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
            yield [prefix + fold.name, _figure(fold.score), counted(fold.rows, "row")]

    if evaluation.leaked_rows:
        yield ["leaked rows", _figure(evaluation.leaked), counted(evaluation.leaked_rows, "row")]
        if evaluation.clean_rows:
            yield ["clean rows", _figure(evaluation.clean), counted(evaluation.clean_rows, "row")]


def _worst_blocks(evaluation: Evaluation, metric: Metric) -> Iterator[list[str]]:
    """List the worst blocks, less any that has one row, which is only one wrong prediction, or is no worse than all."""
    if metric.block_metric == "auroc":  # it ranks a block's few rows among themselves, which is mostly noise
        return
    is_same_metric = metric.block_metric == metric.name
    heading = "worst blocks" if is_same_metric else f"worst blocks ({metric.block_metric})"
    direction = 1 if metric.higher_is_better else -1
    for block in evaluation.worst_groups:
        is_no_worse = is_same_metric and direction * (block.score - evaluation.by_row) >= 0
        if block.rows > 1 and not is_no_worse:
            yield [heading, _figure(block.score), f"{block.name}, {counted(block.rows, 'row')}"]
            heading = ""


def _notes(evaluation: Evaluation) -> Iterator[str]:
    if evaluation.positive_class is not None:
        positive = shortened(evaluation.positive_class)
        yield f"The positive class is {positive}: a higher value of {evaluation.prediction} is taken to stand for it."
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


def _breakdown(title: str, values: Mapping[str, ValueScore], metric: Metric) -> Section:
    """Show the values with the most rows."""
    rows = []
    names_by_note = defaultdict(list)
    for value, score in islice(values.items(), _MOST_VALUES):
        name = shortened(value) or "(no value)"
        rows.append([name, _figure(score.by_row, score.interval), _span(score.interval), _size(score)])
        names_by_note[score.interval_note].append(name)
    notes = [f"For {listed(names, _MOST_NAMES)}, {note}." for note, names in names_by_note.items() if note]
    more = more_in_json("values", values, _MOST_VALUES)
    return Section(title, Grid(["", metric.name, "95% interval", ""], rows, ALL_COLUMNS), *notes, more)


def _size(score: SideScore | ValueScore) -> str:
    return f"{counted(score.rows, 'row')} in {counted(score.blocks, 'block')}"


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
