"""Run a command, and turn however it ends into an exit code."""

import os
from collections.abc import Sequence
from contextlib import suppress

import click

from groupaudit.cli.commands import groupaudit
from groupaudit.cli.exits import EXIT_CODES, code_of_interruption, interruptible
from groupaudit.cli.output import Output
from groupaudit.errors import ViolationError
from groupaudit.output.result import Failure

_COMPLETION = "_GROUPAUDIT_COMPLETE"
"""A shell sets this variable to ask for its script, or for the words that could come next."""


def run(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    output = Output(arguments)
    try:
        if os.environ.get(_COMPLETION):
            from click.shell_completion import shell_complete

            if shell_complete(groupaudit, {}, "groupaudit", _COMPLETION, os.environ[_COMPLETION]):
                raise click.UsageError(f"{_COMPLETION} takes bash_source, zsh_source or fish_source.")
            return 0
        with interruptible(), groupaudit.make_context("groupaudit", list(arguments), obj=output) as context:
            return int(groupaudit.invoke(context) or 0)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        with suppress(OSError):
            error.show()
        return EXIT_CODES["error"]
    except KeyboardInterrupt:
        output.fail(Failure.saying("Interrupted."))
        return code_of_interruption()
    except ViolationError as error:
        failure = Failure.saying(str(error), verdict="fail")
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "groupaudit"
        failure = Failure.saying(f"{error.format_message()} See `{command} --help`.")
    except Exception as error:
        failure = Failure.explaining(error, redact=output.redact)
    output.fail(failure)
    return EXIT_CODES[failure.verdict]
