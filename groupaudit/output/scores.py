"""What `score` returns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from groupaudit.model.findings import plain
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, page, table, tint, visible
from groupaudit.wording import counted

_MOST_FOLDS = 10


class Part(NamedTuple):
    name: str
    score: float
    rows: int


class Evaluation(NamedTuple):
    name: str
    keys: list[str]
    rows: int
    blocks: int
    by_row: float
    by_group: float
    interval: tuple[float, float] | None
    fold_mean: float
    fold_std: float
    folds: list[Part]
    worst_groups: list[Part]
    leaked: float | None
    leaked_rows: int
    clean: float | None
    clean_rows: int
    excluded_rows: int
    gap: float | None
    warnings: list[str]


class _Section(NamedTuple):
    title: str
    rows: list[list[str]]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Scores(Result):
    def __init__(self, metric: str, evaluations: list[Evaluation]) -> None:
        self.metric, self.evaluations = metric, evaluations

    def to_dict(self) -> dict[str, Any]:
        return {"metric": self.metric, "evaluations": plain(self.evaluations)}

    def to_text(self) -> str:
        return page(
            *(
                [
                    bold(visible(title)),
                    *table([list(map(visible, row)) for row in rows], left=len(rows[0]), indent="  "),
                    *(f"  {visible(note)}" for note in notes),
                    *(f"  {tint('warning', 'warning')}  {warning}" for warning in warnings),
                ]
                for title, rows, notes, warnings in self._sections()
            )
        )

    def render(self, format: str = "text") -> str:
        if format != "markdown":
            return super().render(format)
        from groupaudit.output import markdown

        parts = []
        for title, rows, notes, warnings in self._sections():
            parts += [f"### {markdown.escape(title)}", markdown.table(rows)]
            parts += map(markdown.escape, [*notes, *(f"Warning: {warning}." for warning in warnings)])
        return "\n\n".join(parts) + "\n"

    def _sections(self) -> list[_Section]:
        sections = list(map(self._section, self.evaluations))
        if len(sections) > 1:
            ladder = [
                [each.name, f"{each.by_row:.3f}", _span(each), "" if each.gap is None else f"{each.gap:+.3f}"]
                for each in self.evaluations
            ]
            sections.append(_Section("The ladder", [["", self.metric, "95% interval", "gap"], *ladder]))
        return sections

    def _section(self, each: Evaluation) -> _Section:
        def line(name: str, score: float, note: str = "") -> list[str]:
            return [name, f"{score:.3f}", note]

        rows = [
            ["", self.metric, ""],
            line("rows weigh equally", each.by_row, (each.interval and f"95% interval {_span(each)}") or ""),
        ]
        rows.append(line("blocks weigh equally", each.by_group))
        if len(each.folds) > 1:
            rows.append(
                line(f"mean of {len(each.folds):,} folds", each.fold_mean, f"standard deviation {each.fold_std:.3f}")
            )
            folds, cut = each.folds, len(each.folds) > _MOST_FOLDS
            if cut:
                folds = sorted(folds, key=lambda part: part.score, reverse=self.metric == "mae")[:_MOST_FOLDS]
            rows += [
                line(f"  {'among the worst: ' * cut}{part.name}", part.score, counted(part.rows, "row"))
                for part in folds
            ]
        for name, score, count in [
            ("leaked rows", each.leaked, each.leaked_rows),
            ("clean rows", each.clean, each.clean_rows),
        ]:
            if score is not None and each.leaked_rows:
                rows.append(line(name, score, counted(count, "row")))
        measure = " (accuracy)" * (self.metric == "macro-f1")
        rows += [
            line(f"worst blocks{measure}" * (number == 0), part.score, f"{part.name}, {counted(part.rows, 'row')}")
            for number, part in enumerate(each.worst_groups)
        ]
        notes = [
            "Leaked rows share an identity with training rows. They may differ from clean rows in other ways too, "
            "so this is a comparison and not a cause."
            if each.leaked_rows
            else "No scored row shares an identity with the rows it was trained on."
        ]
        notes += [f"{counted(each.excluded_rows, 'excluded row')} went unscored."] * bool(each.excluded_rows)
        title = f"{each.name}: {counted(each.rows, 'scored row')} in {counted(each.blocks, 'block')}"
        title += f" of {', '.join(each.keys)}"
        return _Section(title, rows, notes, each.warnings)


def _span(each: Evaluation) -> str:
    return "none" if each.interval is None else "{:.3f} to {:.3f}".format(*each.interval)
