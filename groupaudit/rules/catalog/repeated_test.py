"""An identity is held out in several splits, so their scores are not independent."""

from collections.abc import Iterator

from groupaudit.rules.rule import AuditRule, Fault, Results
from groupaudit.wording import are, counted


def find(results: Results) -> Iterator[Fault]:
    repeated = [counts for counts in results.held_out if counts.more_often]
    phrases = []
    for key, never, once, more_often in repeated:
        subject = counted(more_often, f"{key} value")
        phrases.append(f"{subject} {are(more_often)} held out in several splits, {once:,} once and {never:,} never")
    if repeated:
        advice = "do not treat the splits' scores as independent; k folds hold each identity out exactly once"
        yield Fault("; ".join(phrases), advice, identities=repeated[0].more_often)


RULE = AuditRule(name="repeated-test", severities=("warning",), find=find)
