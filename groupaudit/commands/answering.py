"""Follow the answers to a Question until a command runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from groupaudit.errors import AuditError
from groupaudit.model.questions import Answer, Question
from groupaudit.spec.amending import amended_spec
from groupaudit.spec.audit import AuditSpec
from groupaudit.spec.options import Settings
from groupaudit.spec.words import command_as_given, command_line, flag_words, manifest_words

_MOST_QUESTIONS = 8
Result = TypeVar("Result")


class Settled(NamedTuple, Generic[Result]):
    spec: AuditSpec
    guesses: Answer
    """The answers that were only likely."""
    questions: tuple[Question, ...]
    """Those that they answered."""
    result: Result


def settlements(
    spec: AuditSpec, attempt: Callable[[AuditSpec], Result], *, keys: Sequence[Answer] = (), most_detours: int = 1
) -> Iterator[Settled[Result]]:
    """Yield each way in which the attempt succeeds, the likeliest first. If there is none, raise the first error.

    `keys` answer a question that asks for one. A detour is any answer but the first.
    """

    def follow(so_far: Settled[None], detours: int) -> Iterator[Settled[Result]]:
        try:
            result = attempt(so_far.spec)
        except Question as question:
            is_asked_again = any(question.cause == earlier.cause for earlier in so_far.questions)
            if is_asked_again or len(so_far.questions) > _MOST_QUESTIONS or not can_be_read_again(spec):
                raise
            if question.is_sure:
                yield from follow(so_far._replace(spec=amended_spec(so_far.spec, question.answers[0])), detours)
            else:
                yield from try_answers(question, so_far, detours)
        else:
            yield Settled(so_far.spec, so_far.guesses, so_far.questions, result)

    def try_answers(question: Question, so_far: Settled[None], detours: int) -> Iterator[Settled[Result]]:
        answers = [guesses for own in question.answers or [()] for guesses in ([own] if own else keys)]
        errors = []
        has_succeeded = False
        for guesses in answers:
            spec = amended_spec(so_far.spec, guesses)
            further = Settled(spec, so_far.guesses + guesses, (*so_far.questions, question), None)
            try:
                for settled in follow(further, detours - has_succeeded):
                    has_succeeded = True
                    yield settled
            except AuditError as error:
                errors.append(error)
            if has_succeeded and not detours:
                return
        if not has_succeeded:
            raise next(iter(errors), question)

    return follow(Settled(spec, guesses=(), questions=(), result=None), most_detours)


def can_be_read_again(spec: AuditSpec) -> bool:
    """A pipe gives its bytes only once."""
    return not any(path == "-" or Path(path).is_fifo() for path in spec.inputs.typed_paths)


def check_command(settings: Settings) -> str:
    """Give the whole `check` command for some settings. Under `redact` it is only an outline."""
    flags = settings.set_by_flags.union(["audit"]).difference(["format", "report"])
    if settings.redact:
        return command_as_given("check", replace(settings, set_by_flags=flags))
    # One at a time, since a command with a stand-in for a long list would not run.
    manifests = [word for one in settings.manifest for word in manifest_words(replace(settings, manifest=(one,)))]
    return command_line("check", [*(manifests if "manifest" in flags else []), *flag_words(settings, flags)])
