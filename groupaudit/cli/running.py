"""Run a command, and turn however it ends into an exit code."""

import os
from collections.abc import Sequence
from contextlib import suppress

import click

from groupaudit.cli import COULD_NOT_AUDIT, DATA_SAYS_NO, completion, signals
from groupaudit.cli.commands import groupaudit
from groupaudit.cli.output import Output
from groupaudit.errors import ViolationError
from groupaudit.output.failure import Failure


def run(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    output = Output(arguments)
    try:
        if os.environ.get(completion.VARIABLE):
            return completion.answer_shell(groupaudit)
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
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "groupaudit"
        output.fail(Failure.saying(f"{error.format_message()} See `{command} --help`."))
        return COULD_NOT_AUDIT
    except Exception as error:
        output.fail(Failure.explaining(error, redact=output.redact))
        return COULD_NOT_AUDIT
