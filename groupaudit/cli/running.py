"""Run a command, and turn however it ends into an exit code."""

import os
from collections.abc import Sequence

import click

from groupaudit.cli import INTERRUPTED
from groupaudit.cli.commands import groupaudit
from groupaudit.cli.output import Output
from groupaudit.errors import AuditError, ViolationError


def run(arguments: Sequence[str]) -> int:
    output = Output(arguments)
    try:
        with groupaudit.make_context("groupaudit", list(arguments), obj=output) as context:
            return int(groupaudit.invoke(context) or 0)
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        output.fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'groupaudit'} --help`.")
    except ViolationError as error:
        output.fail(str(error), verdict="fail")
        return 1
    except AuditError as error:
        output.fail(str(error))
    except KeyboardInterrupt:
        output.fail("Interrupted.")
        return INTERRUPTED
    except MemoryError:
        output.fail("There is not enough memory. Reduce the table with GROUP BY, and audit that with --count.")
    except Exception as error:
        if os.environ.get("GROUPAUDIT_DEBUG"):
            raise
        detail = type(error).__name__ if output.redact else f"{type(error).__name__}: {error}"
        output.fail(
            f"Internal error, so nothing was concluded ({detail}). GROUPAUDIT_DEBUG=1 shows where; please report it."
        )
    return 2
