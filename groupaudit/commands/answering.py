"""Follow the answers to a Question until a command runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from groupaudit.errors import AuditError
from groupaudit.model.interpretation import Answer, Question
from groupaudit.spec.audit import AuditSpec, amended
from groupaudit.spec.options import Settings
from groupaudit.spec.words import check_as_typed

_MOST_QUESTIONS = 8
Result = TypeVar("Result")


class Settled(NamedTuple, Generic[Result]):
    """What an attempt gave once its questions were answered."""

    result: Result
    questions: tuple[Question, ...]
    """Those whose answers were only likely."""
    guesses: Answer = ()
    """Their answers."""


def settlements(
    spec: AuditSpec,
    attempt: Callable[[AuditSpec], Result],
    detours: int,
    keys: Sequence[Answer] = (),
    asked: tuple[Question, ...] = (),
) -> Iterator[Settled[Result]]:
    """Yield each way in which the attempt succeeds, the likeliest first. If there is none, raise the first error.

    An answer is tried only when a further way is wanted. Any answer after one that succeeded is a detour, and a way has
    at most so many `detours`. `keys` answer a question that asks for one. `asked` are the questions so far.
    """
    try:
        yield Settled(attempt(spec), asked)
    except Question as question:
        is_asked_again = any(question.cause == earlier.cause for earlier in asked)
        if is_asked_again or len(asked) > _MOST_QUESTIONS or not can_be_read_again(spec):
            raise
        if question.is_sure:
            spec = amended(spec, question.answers[0])
            yield from settlements(spec, attempt, detours, keys, asked)
            return

        answers = [guesses for own in question.answers or [()] for guesses in ([own] if own else keys)]
        errors = []
        has_succeeded = False
        for guesses in answers:
            detours_left = detours - has_succeeded
            if detours_left < 0:
                break
            try:
                answered = amended(spec, guesses)
                for settled in settlements(answered, attempt, detours_left, keys, (*asked, question)):
                    has_succeeded = True
                    yield settled._replace(guesses=guesses + settled.guesses)
            except AuditError as error:
                errors.append(error)
        if not has_succeeded:
            raise next(iter(errors), question) from None


def can_be_read_again(spec: AuditSpec) -> bool:
    """Tell whether no input is a pipe, which gives its bytes only once."""
    return not any(path == "-" or Path(path).is_fifo() for path in spec.typed_paths)


def check_command(settings: Settings) -> str:
    """Give the whole `check` command for some settings. Under `redact` it is only an outline."""
    flags = settings.set_by_flags.union(["audit"]).difference(["format", "report"])
    return check_as_typed(replace(settings, set_by_flags=flags), is_to_be_run=True)
