"""How the files and options were understood, and what is raised where they can be read in more than one way."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from groupaudit.errors import AuditError
from groupaudit.model.names import Strings, without_repeats
from groupaudit.model.shell import quoted


class Input(NamedTuple):
    """One file that was read."""

    path: str
    kind: Literal["manifest", "members"]
    shape: str
    rows: int
    side: str | None
    """The side, if the whole file is on one."""


class Interpretation(NamedTuple):
    inputs: tuple[Input, ...]
    claim: Strings
    """What must hold, as a phrase for each part."""
    recognised: Strings
    """The options that would make each guess explicit."""
    unchecked_columns: Strings
    unlisted_rows: int
    """How many membership rows no manifest lists."""
    config: str | None
    dropped_keys: Strings
    """The keys in the config file that flags replaced."""
    notes: Strings
    skipped_files: Strings
    """The files in an input folder that were not read."""
    allowances: Strings
    missing_policy: str
    recognised_keys: Strings
    """The names of the keys that no option named: they were recognised, or recorded in a Parquet file."""
    typed_paths: Strings
    """The files, folders and patterns as the user wrote them, in flags or in the config file."""
    arguments: Strings | None
    """The words that give another command the same inputs and the whole claim. None if no words can."""
    side_arguments: Strings
    """The further words that say which rows are on which sides."""
    doubted_keys: Strings = ()
    """The recognised keys that are on two sides, but may be no identities."""


class LockChange(NamedTuple):
    """One way in which the inputs differ from a lock file."""

    description: str
    split: str | None = None
    command: Strings = ()
    """The words of the command that writes the lock again."""


class Guess(NamedTuple):
    """Something that the user did not state, and the reason for taking it to be so."""

    option: str
    """The option that would state it, such as `--key`. It is empty if no one option would."""
    value: str
    evidence: str

    @property
    def flag(self) -> str:
        return f"{self.option} {quoted(self.value)}"


Answer = tuple[Guess, ...]
"""The options that settle a question in one way."""


class Question(AuditError):
    """An error that options can settle. The likeliest answer comes first. With no answers, it asks for a key."""

    def __init__(
        self, cause: str, remedy: str = "", *, quoted: str = "", answers: Iterable[Answer] = (), is_sure: bool = False
    ) -> None:
        super().__init__(cause, remedy, quoted=quoted)
        self.answers = without_repeats(answers)
        self.is_sure = is_sure
        """True if the first answer may be taken without asking."""


def answer(option: str, values: Iterable[str], evidence: str) -> Answer:
    """Give one option once for each value. An empty option stands for an argument of the command."""
    return tuple(Guess(option, value, evidence) for value in values)
