"""An identity is held out in several splits, so their scores are not independent."""

from collections.abc import Iterator

from groupaudit.model.findings import HeldOut
from groupaudit.rules.rule import AuditRule, Fault, Results
from groupaudit.wording import are, counted


def find(results: Results) -> Iterator[Fault]:
    repeated = [counts for counts in results.held_out if counts.more_often]
    if repeated:
        yield Fault(
            message="; ".join(_describe(counts) for counts in repeated),
            advice="do not treat the splits' scores as independent; k folds hold each identity out exactly once",
            identities=repeated[0].more_often,
        )


def _describe(counts: HeldOut) -> str:
    subject = counted(counts.more_often, f"{counts.key} value")
    others = f"{counts.once:,} once and {counts.never:,} never"
    return f"{subject} {are(counts.more_often)} held out in several splits, {others}"


RULE = AuditRule(name="repeated-test", severities=("warning",), find=find)
