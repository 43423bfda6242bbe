"""The steps that every command shares: from a draft to the coded data."""

from typing import NamedTuple

from groupaudit.build.dataset import build_dataset
from groupaudit.build.layout import Layout
from groupaudit.infer.accounting import account_for_everything
from groupaudit.infer.doubts import refuse_doubtful_guesses, weigh_recognised_keys
from groupaudit.infer.draft import Draft
from groupaudit.infer.layout import settle_layout
from groupaudit.infer.side_values import with_query_and_gallery_as_test
from groupaudit.model.dataset import Dataset
from groupaudit.spec.audit import Policy


class Loaded(NamedTuple):
    layout: Layout
    data: Dataset


def load(draft: Draft) -> Loaded:
    layout = with_query_and_gallery_as_test(settle_layout(draft))
    data = build_dataset(layout)
    account_for_everything(layout, data)
    data = weigh_recognised_keys(layout, data)
    refuse_doubtful_guesses(layout, data)
    return Loaded(layout, data)


def as_shown(data: Dataset, policy: Policy) -> Dataset:
    """Give the data that reports may quote."""
    if not policy.redact:
        return data
    from groupaudit.redaction import redact

    return redact(data)
