"""What `score` returns, and how it reads."""

from collections.abc import Sequence
from math import ceil, log10
from typing import Any, NamedTuple

from groupaudit.metrics import load_metric
from groupaudit.metrics.metric import Metric
from groupaudit.metrics.results import Evaluation, SideScore
from groupaudit.model.findings import plain
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, page, table, tint, visible
from groupaudit.wording import counted

_MOST_FOLDS = 10
_DECIMALS = 3

_Row = list[str]


class _Section(NamedTuple):
    """A part of the report, in plain text. The first row is the header."""

    title: str
    rows: list[_Row]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Scores(Result):
    """The result of `score`: the name of the `metric`, and in `evaluations` the scores of each manifest."""

    def __init__(self, metric: str, evaluations: list[Evaluation]) -> None:
        self.metric = metric
        self.evaluations = evaluations

    def to_dict(self) -> dict[str, Any]:
        return {"metric": self.metric, "evaluations": plain(self.evaluations)}

    def to_text(self) -> str:
        return page(*map(_terminal_lines, self._sections()))

    def render(self, format: str = "text") -> str:
        if format == "markdown":
            return "\n\n".join(map(_markdown, self._sections())) + "\n"
        return super().render(format)

    def _sections(self) -> list[_Section]:
        metric = load_metric(self.metric)
        sections = [_section(evaluation, metric) for evaluation in self.evaluations]
        if len(sections) > 1:
            sections.append(_ladder(self.evaluations, metric))
        return sections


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


def _section(evaluation: Evaluation, metric: Metric) -> _Section:
    title = f"{evaluation.name}, {evaluation.headline}: {counted(evaluation.rows, 'scored row')}"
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
    return rows


def _fold_rows(evaluation: Evaluation, metric: Metric) -> list[_Row]:
    folds = evaluation.folds
    if len(folds) == 1:
        return []
    spread = f"standard deviation {_figure(evaluation.fold_std)}"
    mean = [f"mean of {len(folds):,} folds", _figure(evaluation.fold_mean), spread]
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
    heading = "worst blocks"
    if metric.block_metric != metric.name:
        heading += f" ({metric.block_metric})"
    rows = []
    for block in evaluation.worst_groups:
        rows.append([heading, _figure(block.score), f"{block.name}, {counted(block.rows, 'row')}"])
        heading = ""
    return rows


def _side_row(side: SideScore) -> _Row:
    note = f"{counted(side.rows, 'row')} in {counted(side.blocks, 'block')}"
    if side.interval:
        note = f"95% interval {_span(side.interval)}, {note}"
    return [f"{side.name}, on its own", _figure(side.by_row, side.interval), note]


def _notes(evaluation: Evaluation) -> list[str]:
    notes = [_leak_note(evaluation)]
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


def _ladder(evaluations: Sequence[Evaluation], metric: Metric) -> _Section:
    rows = [["", metric.name, "95% interval", "gap"]]
    for evaluation in evaluations:
        gap = ""
        if evaluation.gap is not None:
            gap = f"{evaluation.gap:+.{_DECIMALS}f}"
        rows.append([evaluation.name, _figure(evaluation.by_row, evaluation.interval), _span(evaluation.interval), gap])
    return _Section("The ladder", rows)


def _span(interval: tuple[float, float] | None) -> str:
    if interval is None:
        return "none"
    low, high = interval
    return f"{_figure(low, interval)} to {_figure(high, interval)}"


def _figure(score: float | None, interval: tuple[float, float] | None = None) -> str:
    """Write a score to three decimals, or to as many as it takes to tell the ends of its interval apart."""
    if score is None:
        return "none"
    decimals = _DECIMALS
    if interval is not None:
        low, high = interval
        decimals = max(decimals, ceil(-log10(high - low)))
    return f"{score:.{decimals}f}"
