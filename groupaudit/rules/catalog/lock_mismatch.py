"""The inputs differ from the lock."""

from collections.abc import Iterator

from groupaudit.rules.rule import AuditRule, Fault, Phrases, Results

_ADVICE = "restore the locked inputs, or if the change is meant, write the lock again with `groupaudit lock --force`"


def find(results: Results) -> Iterator[Fault]:
    for change in results.lock_changes or ():
        yield Fault(message=change.description, advice=_ADVICE, split=change.split)


def has_lock(results: Results) -> bool:
    return results.lock_changes is not None


RULE = AuditRule(
    name="lock-mismatch",
    severities=("error",),
    applies=has_lock,
    phrases=Phrases(subject="lock", holds="matches", broken="does not match"),
    find=find,
)
