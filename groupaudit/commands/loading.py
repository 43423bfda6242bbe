"""The steps that every command shares: from a draft to the coded data."""

from typing import NamedTuple

from groupaudit.build.dataset import build_dataset
from groupaudit.build.layout import Columns, Layout, columns_of
from groupaudit.build.splits import refuse_sides_that_never_meet_train
from groupaudit.build.stated import exists, refuse_unlike_spellings
from groupaudit.build.store import MANIFEST
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.layout import settle_layout
from groupaudit.infer.rivals.keys import weigh_keys
from groupaudit.infer.rivals.sides import ask_about_repeats, ask_about_side_columns, ask_about_stages
from groupaudit.model.dataset import Dataset
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings


class Loaded(NamedTuple):
    layout: Layout
    data: Dataset


def load(draft: Draft) -> Loaded:
    layout = settle_layout(draft)
    data = build_dataset(layout, _optional_tables(layout, draft.predictions))
    refuse_unlike_spellings(layout)
    if layout.sides.columns:
        refuse_sides_that_never_meet_train(data)
        ask_about_repeats(layout, data)
        if layout.needs_claim:
            ask_about_stages(layout, data)
            ask_about_side_columns(layout, data)
    if layout.needs_claim:
        data = weigh_keys(layout, data)
    return Loaded(layout, data)


def _optional_tables(layout: Layout, predictions: Columns) -> list[int]:
    """List the tables of predictions, which need list only the scored rows if the others give every key."""
    tables = [stack for stack in layout.store.everywhere(*predictions).stacks if stack != MANIFEST]
    others = [stack for position, stack in enumerate(layout.stacks) if position not in tables]
    return tables if all(exists(column, others) for column in columns_of(layout.keys)) else []


def cause_as_shown(error: AuditError, spec: AuditSpec) -> str:
    """Give the cause of an error as a report may quote it."""
    if not spec.redact:
        return error.cause
    from groupaudit.redaction import redact_error

    return redact_error(error, spec.typed_paths).cause


def as_shown(data: Dataset, settings: Settings) -> Dataset:
    """Give the data that reports may quote."""
    if not settings.redact:
        return data
    from groupaudit.redaction import redact

    return redact(data)
