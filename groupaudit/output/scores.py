"""What `score` returns, and how it reads."""

from collections.abc import Mapping, Sequence
from math import ceil, log10
from typing import Any, NamedTuple

from groupaudit.metrics import load_metric
from groupaudit.metrics.metric import Metric
from groupaudit.metrics.results import NO_VALUE, Evaluation, SideScore, ValueScore
from groupaudit.metrics.sides import ALL_FOLDS
from groupaudit.model.findings import plain
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, page, table, tint, visible
from groupaudit.wording import counted, listed, shortened

_MOST_FOLDS = 10
_MOST_VALUES = 12
_MOST_NAMES = 3
_DECIMALS = 3

_Row = list[str]


class _Section(NamedTuple):
    """A part of the report, in plain text. The first row is the header."""

    title: str
    rows: list[_Row]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Scores(Result):
    """The result of `score`: the name of the `metric`, and in `evaluations` the scores of each prediction column."""

    def __init__(self, metric: str, evaluations: list[Evaluation]) -> None:
        self.metric = metric
        self.evaluations = evaluations

    def to_dict(self) -> dict[str, Any]:
        return {"metric": self.metric, "evaluations": list(map(_as_dict, self.evaluations))}

    def to_text(self) -> str:
        return page(*map(_terminal_lines, self._sections()))

    def render(self, format: str = "text") -> str:
        if format == "markdown":
            return "\n\n".join(map(_markdown, self._sections())) + "\n"
        return super().render(format)

    def _sections(self) -> list[_Section]:
        metric = load_metric(self.metric)
        names = _names(self.evaluations)
        sections = []
        for name, evaluation in zip(names, self.evaluations, strict=True):
            sections.append(_section(name, evaluation, metric))
            sections += [_breakdown(f"{name}, by {column}", values, metric) for column, values in evaluation.by.items()]
        if _count_columns(self.evaluations) > 1:
            sections.append(_comparison(names, self.evaluations, metric))
        elif len(self.evaluations) > 1:
            sections.append(_ladder(self.evaluations, metric))
        return sections


def _as_dict(evaluation: Evaluation) -> dict[str, Any]:
    fields: dict[str, Any] = plain(evaluation)
    for column, values in evaluation.by.items():
        fields["by"][column] = {value: plain(score) for value, score in values.items()}
    return fields


def _count_columns(evaluations: Sequence[Evaluation]) -> int:
    return len({evaluation.prediction for evaluation in evaluations})


def _names(evaluations: Sequence[Evaluation]) -> list[str]:
    """Name each evaluation by its manifest, and by its column too if there are several."""
    if _count_columns(evaluations) == 1:
        return [evaluation.name for evaluation in evaluations]
    return [f"{evaluation.prediction} in {evaluation.name}" for evaluation in evaluations]


def _terminal_lines(section: _Section) -> list[str]:
    cells = [[visible(cell) for cell in row] for row in section.rows]
    return [
        bold(visible(section.title)),
        *table(cells, left=len(cells[0]), indent="  "),
        *(f"  {visible(note)}" for note in section.notes),
        *(f"  {tint('warning', 'warning')}  {visible(warning)}" for warning in section.warnings),
    ]


def _markdown(section: _Section) -> str:
    from groupaudit.output import markdown

    paragraphs = [f"### {markdown.escape(section.title)}", markdown.table(section.rows)]
    paragraphs += [markdown.escape(note) for note in section.notes]
    paragraphs += [markdown.escape(f"Warning: {warning}.") for warning in section.warnings]
    return "\n\n".join(paragraphs)


def _section(name: str, evaluation: Evaluation, metric: Metric) -> _Section:
    title = f"{name}, {evaluation.headline}: {counted(evaluation.rows, 'scored row')}"
    if evaluation.keys:
        title += f" in {counted(evaluation.blocks, 'block')} of {', '.join(evaluation.keys)}"
    other_sides = [side for side in evaluation.sides if side.name != evaluation.headline]
    rows = [
        ["", metric.name, ""],
        *_headline_rows(evaluation),
        *_fold_rows(evaluation, metric),
        *_leak_rows(evaluation),
        *_worst_block_rows(evaluation, metric),
        *map(_side_row, other_sides),
    ]
    warnings = [f"in {side.name}, {side.interval_note}" for side in other_sides if side.interval_note]
    return _Section(title, rows, _notes(evaluation), [*evaluation.warnings, *warnings])


def _headline_rows(evaluation: Evaluation) -> list[_Row]:
    note = ""
    if evaluation.interval:
        note = f"95% interval {_span(evaluation.interval)}"
    rows = [["rows weigh equally", _figure(evaluation.by_row, evaluation.interval), note]]
    if evaluation.keys:
        rows.append(["blocks weigh equally", _figure(evaluation.by_group), ""])
    rows.append(["guessing", _figure(evaluation.guessing), evaluation.guessing_method])
    return rows


def _fold_rows(evaluation: Evaluation, metric: Metric) -> list[_Row]:
    folds = evaluation.folds
    if len(folds) < 2:
        return []
    parts = "folds" if evaluation.headline == ALL_FOLDS else "splits"
    spread = f"standard deviation {_figure(evaluation.fold_std)}"
    mean = [f"mean of {len(folds):,} {parts}", _figure(evaluation.fold_mean), spread]
    prefix = "  "
    if len(folds) > _MOST_FOLDS:
        folds = sorted(folds, key=lambda fold: fold.score, reverse=not metric.higher_is_better)[:_MOST_FOLDS]
        prefix = "  among the worst: "
    return [mean, *([prefix + fold.name, _figure(fold.score), counted(fold.rows, "row")] for fold in folds)]


def _leak_rows(evaluation: Evaluation) -> list[_Row]:
    rows = []
    if evaluation.leaked_rows:
        rows.append(["leaked rows", _figure(evaluation.leaked), counted(evaluation.leaked_rows, "row")])
        if evaluation.clean_rows:
            rows.append(["clean rows", _figure(evaluation.clean), counted(evaluation.clean_rows, "row")])
    return rows


def _worst_block_rows(evaluation: Evaluation, metric: Metric) -> list[_Row]:
    """A block of one row is only one wrong prediction, so it is not shown. Nor is one as good as the whole."""
    if metric.block_metric == "auroc":  # it ranks a block's few rows among themselves, which is mostly noise
        return []
    heading = "worst blocks"
    if metric.block_metric != metric.name:
        heading += f" ({metric.block_metric})"
    direction = 1 if metric.higher_is_better else -1
    rows = []
    for block in evaluation.worst_groups:
        is_no_worse = direction * (block.score - evaluation.by_row) >= 0
        if block.rows > 1 and not (is_no_worse and metric.block_metric == metric.name):
            rows.append([heading, _figure(block.score), f"{block.name}, {counted(block.rows, 'row')}"])
            heading = ""
    return rows


def _side_row(side: SideScore) -> _Row:
    note = f"{counted(side.rows, 'row')} in {counted(side.blocks, 'block')}"
    if side.interval:
        note = f"95% interval {_span(side.interval)}, {note}"
    return [f"{side.name}, on its own", _figure(side.by_row, side.interval), note]


def _notes(evaluation: Evaluation) -> list[str]:
    notes = []
    if evaluation.positive_class is not None:
        positive = shortened(evaluation.positive_class)
        notes.append(
            f"The positive class is {positive}: a higher value of {evaluation.prediction} is taken to stand for it."
        )
    if evaluation.ranking == "apart":
        notes.append("Each fold or split is ranked on its own, and the score is their mean, weighted by rows.")
    notes.append(_leak_note(evaluation))
    notes += [f"The side {side.name} went unscored: {side.reason}." for side in evaluation.unscored_sides]
    if evaluation.excluded_rows:
        notes.append(f"{counted(evaluation.excluded_rows, 'excluded row')} went unscored.")
    notes.append(f"Claim: {'; '.join(evaluation.claim)}")
    if evaluation.recognised:
        notes.append(f"Recognised: {' '.join(evaluation.recognised)}")
    if evaluation.config:
        notes.append(f"Config: {evaluation.config}")
    return notes


def _leak_note(evaluation: Evaluation) -> str:
    if evaluation.leaked_rows is None:
        return "No training rows were given, so leaks were not looked for."
    if evaluation.leaked_rows:
        return (
            "Leaked rows share an identity with training rows. They may differ from clean rows in other ways too, "
            "so this is a comparison and not a cause."
        )
    return "No scored row shares an identity with training rows, other than as the claim allows."


def _breakdown(title: str, values: Mapping[str, ValueScore], metric: Metric) -> _Section:
    """Show the values with the most rows, and the rows that have no value."""
    named = [value for value in values if value != NO_VALUE]
    shown = named[:_MOST_VALUES]
    if NO_VALUE in values:
        shown.append(NO_VALUE)
    rows = [["", metric.name, "95% interval", ""]]
    names_by_note: dict[str, list[str]] = {}
    for value in shown:
        score = values[value]
        name = "(no value)" if value == NO_VALUE else shortened(value)
        size = f"{counted(score.rows, 'row')} in {counted(score.blocks, 'block')}"
        rows.append([name, _figure(score.by_row, score.interval), _span(score.interval), size])
        if score.interval_note:
            names_by_note.setdefault(score.interval_note, []).append(name)
    notes = [f"For {listed(names, _MOST_NAMES)}, {note}." for note, names in names_by_note.items()]
    others = named[_MOST_VALUES:]
    if others:
        other_rows = counted(sum(values[value].rows for value in others), "row")
        notes.append(f"Not shown: {counted(len(others), 'value')} with {other_rows}. --format json has them all.")
    return _Section(title, rows, notes)


def _ladder(evaluations: Sequence[Evaluation], metric: Metric) -> _Section:
    rows = [_step_row(evaluation.name, evaluation) for evaluation in evaluations]
    return _Section("The ladder", [["", metric.name, "95% interval", "gap"], *rows])


def _comparison(names: Sequence[str], evaluations: Sequence[Evaluation], metric: Metric) -> _Section:
    rows = [["", metric.name, "95% interval", "gap", "95% interval of the gap"]]
    warnings = []
    for name, evaluation in zip(names, evaluations, strict=True):
        is_paired = evaluation.prediction != evaluations[0].prediction
        rows.append([*_step_row(name, evaluation), _span(evaluation.gap_interval, sign="+") if is_paired else ""])
        if evaluation.gap_interval_note:
            warnings.append(f"for the gap of {name}, {evaluation.gap_interval_note}")
    notes = ["Each gap is from the line above, on the same rows."]
    if len(evaluations) > _count_columns(evaluations):
        notes.append("A file's first gap is instead from the same column in the file before, and has no interval.")
    return _Section("The comparison", rows, notes, warnings)


def _step_row(name: str, evaluation: Evaluation) -> _Row:
    gap = ""
    if evaluation.gap is not None:
        gap = _figure(evaluation.gap, evaluation.gap_interval, sign="+")
    return [name, _figure(evaluation.by_row, evaluation.interval), _span(evaluation.interval), gap]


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
