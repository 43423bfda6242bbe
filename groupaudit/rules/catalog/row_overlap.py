"""A row id is on two sides. Of several candidate ids, the one that finds the most speaks for all."""

from groupaudit.rules.describing import row_ids_fault
from groupaudit.rules.rule import Fault, Phrases, SplitRule
from groupaudit.rules.view import RepeatedId, SplitView


def find(view: SplitView) -> Fault | None:
    worst = max(view.repeated_ids, key=lambda repeated: repeated.overlap.codes, default=None)
    if worst is None or not worst.overlap.codes:
        return None
    return row_ids_fault(view, worst, advice=_advice(view, worst))


def _advice(view: SplitView, repeated: RepeatedId) -> str:
    name = repeated.column.name
    advice = "keep each row on one side"
    if any(column.name == name for column in view.data.ids):
        advice += f". If {name} is not unique to a row, name the real id with --id"
    most_are_shared = repeated.overlap.codes > repeated.overlap.spread.codes / 2
    if most_are_shared and len(view.data.splits) == 1:
        advice += "; if the file holds several splits, add --per COLUMN"
    return advice


def has_row_ids(view: SplitView) -> bool:
    return bool(view.data.instances)


RULE = SplitRule(
    name="row-overlap",
    severities=("error",),
    applies=has_row_ids,
    phrases=Phrases(subject="row ids", holds="none shared", broken="on two sides"),
    find=find,
)
