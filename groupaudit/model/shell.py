"""Quote the words of a printed command for the shell that the user will paste it into."""

import os
import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = r"[\w./\\:=+-]+"
_POWERSHELL_EXPANDS = r'["`]|\$(?!\Z)'
"""PowerShell acts on these even between double quotes."""
_BACKSLASHES_BEFORE_A_QUOTE = r'(\\+)(?="|\Z)'


def shell_line(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))


def quoted(word: str) -> str:
    """Quote one word. On Windows, cmd and PowerShell get the same text wherever one text suits both."""
    # Git Bash and MSYS2 set MSYSTEM, and Cygwin sets SHELL.
    is_posix = sys.platform != "win32" or "MSYSTEM" in os.environ or "SHELL" in os.environ
    if is_posix:
        return shlex.quote(word)
    if re.fullmatch(_PLAIN_ON_WINDOWS, word):
        return word
    is_cmd = "PROMPT" in os.environ
    if re.search(_POWERSHELL_EXPANDS, word) and not is_cmd:
        return "'" + word.replace("'", "''") + "'"
    escaped = re.sub(_BACKSLASHES_BEFORE_A_QUOTE, r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
