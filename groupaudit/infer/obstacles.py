"""Stop once, and name everything that stands in the way."""

from collections.abc import Sequence

from groupaudit.errors import AuditError
from groupaudit.wording import listed

MOST_NAMED = 8
"""How many obstacles, or how many files of one obstacle, an error names."""
ASK_INSPECT = "`groupaudit inspect` works out a command from the files."


def refuse(obstacles: Sequence[AuditError]) -> None:
    """Raise one error with the cause of each obstacle and each distinct remedy, if there is any obstacle."""
    if not obstacles:
        return
    if len(obstacles) == 1:
        raise obstacles[0]
    named = obstacles[:MOST_NAMED]
    causes = dict.fromkeys(obstacle.cause for obstacle in named)
    cause = "; ".join(causes)
    if len(obstacles) > len(named):
        cause += "; and more"
    remedies = dict.fromkeys(obstacle.remedy.removesuffix(ASK_INSPECT).strip() for obstacle in named)
    raise AuditError(
        cause,
        " ".join(filter(None, [*remedies, ASK_INSPECT])),
        quoted="; ".join(obstacle.quoted for obstacle in named if obstacle.quoted),
    )


def obstacle(paths: Sequence[str], *, one: str, several: str, remedy: str) -> list[AuditError]:
    """Describe the files that have one fault, in a list that is empty if none has it. `one` follows a single path."""
    distinct = list(dict.fromkeys(paths))
    if not distinct:
        return []
    fault = one if len(distinct) == 1 else several
    return [AuditError(f"{listed(distinct, MOST_NAMED)} {fault}", f"{remedy} {ASK_INSPECT}")]
