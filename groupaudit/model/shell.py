"""Quote the words of a printed command for the shell that the user will paste it into."""

import os
import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")
_POWERSHELL_EXPANDS = re.compile(r'["`]|\$(?!\Z)')
"""PowerShell acts on these even between double quotes."""
_BACKSLASHES_BEFORE_A_QUOTE = re.compile(r'(\\+)(?="|\Z)')


def shell_line(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))


def quoted(word: str) -> str:
    """Quote one word. On Windows, cmd and PowerShell get the same text wherever one text suits both."""
    # Git Bash and MSYS2 set MSYSTEM, and Cygwin sets SHELL.
    is_posix = sys.platform != "win32" or "MSYSTEM" in os.environ or "SHELL" in os.environ
    if is_posix:
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    is_cmd = "PROMPT" in os.environ
    if _POWERSHELL_EXPANDS.search(word) and not is_cmd:
        return "'" + word.replace("'", "''") + "'"
    escaped = _BACKSLASHES_BEFORE_A_QUOTE.sub(r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
