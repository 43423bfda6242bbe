"""Run a command, and turn however it ends into an exit code."""

import os
from collections.abc import Sequence
from contextlib import suppress

import click

from groupaudit.cli import COULD_NOT_AUDIT, DATA_SAYS_NO, signals
from groupaudit.cli.commands import groupaudit
from groupaudit.cli.output import Output
from groupaudit.errors import AuditError, ViolationError
from groupaudit.output.failure import Failure


def run(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    output = Output(arguments)
    try:
        with signals.interruptible(), groupaudit.make_context("groupaudit", list(arguments), obj=output) as context:
            return int(groupaudit.invoke(context) or 0)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
            error.show()
        return COULD_NOT_AUDIT
    except KeyboardInterrupt:
        output.fail(Failure.saying("Interrupted."))
        return signals.exit_code()
    except ViolationError as error:
        output.fail(Failure.from_error(error))
        return DATA_SAYS_NO
    except Exception as error:
        output.fail(_explain(error, redact=output.redact))
        return COULD_NOT_AUDIT


def _explain(error: Exception, *, redact: bool) -> Failure:
    """Say why nothing was concluded, and what to do about it."""
    if isinstance(error, AuditError):
        return Failure.from_error(error)
    if isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "groupaudit"
        return Failure.saying(f"{error.format_message()} See `{command} --help`.")
    if isinstance(error, MemoryError):
        return Failure.saying(
            "There is not enough memory. Reduce the table with GROUP BY, and audit that with --count."
        )
    if isinstance(error, OSError) and error.strerror:
        return Failure.saying(f"A file or stream could not be used: {error.strerror}.")
    if os.environ.get("GROUPAUDIT_DEBUG"):
        raise error
    detail = type(error).__name__
    if not redact:
        detail += f": {error}"
    return Failure.saying(
        f"Internal error, so nothing was concluded ({detail}). GROUPAUDIT_DEBUG=1 shows where; please report it."
    )
