"""What is raised where the files can be read in more than one way."""

from collections.abc import Iterable

from groupaudit.errors import AuditError
from groupaudit.model.interpretation import Guess

Answer = tuple[Guess, ...]
"""The options that settle a question in one way."""


class Question(AuditError):
    """An error that options can settle. The likeliest answer comes first. With no answers, it asks for a key."""

    def __init__(
        self, cause: str, remedy: str = "", *, quoted: str = "", answers: Iterable[Answer] = (), is_sure: bool = False
    ) -> None:
        super().__init__(cause, remedy, quoted=quoted)
        self.answers = list(dict.fromkeys(answers))
        self.is_sure = is_sure
        """True if the first answer may be taken without asking."""


def answer(option: str, values: Iterable[str], evidence: str) -> Answer:
    """Give one option once for each value. An empty option stands for an argument of the command."""
    return tuple(Guess(option, value, evidence) for value in values)
