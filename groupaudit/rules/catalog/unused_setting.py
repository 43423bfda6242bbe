"""A waiver matches no overlap, or an alias table merges nothing."""

from collections.abc import Iterator

from groupaudit.rules.rule import AuditRule, Fault, Results


def find(results: Results) -> Iterator[Fault]:
    unused = [
        f"waiver {waiver.number} ({waiver.key}) matches no overlap"
        for waiver in results.data.waivers
        if waiver.number not in results.used_waivers
    ]
    unused += [f"the alias table {path} merges nothing" for path in results.data.idle_aliases]
    if unused:
        yield Fault(message="; ".join(unused), advice="check its spelling, or remove it")


RULE = AuditRule(name="unused-setting", severities=("warning",), find=find)
