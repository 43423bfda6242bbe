"""Follow a page of the manual from top to bottom, as its reader would.

| block | what is done |
| --- | --- |
| `sh` | each command is run, and must exit 0, or as a comment such as `# exit 1` says |
| `console` | each `$ command` is run, and must print what follows it. A line of `...` stands for any lines |
| `python` | it is run, and later blocks see its names |
| any kind, below a line that is a file's name in backticks and a colon | it is saved as that file |
| any other | nothing |

A page starts in a folder with copies of sample_data and docs. A `cd` on a line of its own lasts to the end of the page.
"""

import os
import re
import shlex
import subprocess
import sys
from glob import glob
from pathlib import Path

BLOCK = re.compile(
    r"(?:^(?P<where>The top of |The end of |)`(?P<file>[\w./=-]+)`:\n\n)?^```(?P<kind>\w*)\n(?P<text>.*?)^```",
    flags=re.DOTALL | re.MULTILINE,
)
SETTING_UP = ("python3 -m venv ", ".ci/", "python benchmarks/")
"""Commands that install, run these tests or measure. They take minutes, so they are passed over."""


class Reader:
    """Someone who types what a page shows, in the working folder."""

    def __init__(self, project):
        self._project = project
        self._python_names = {}
        self.exit_codes = []

    def follow(self, page):
        for block in BLOCK.finditer(page):
            if block["file"]:
                save(Path(block["file"]), block["where"], block["text"])
            elif block["kind"] == "sh":
                self._run_commands(block["text"])
            elif block["kind"] == "console":
                self._run_session(block["text"])
            elif block["kind"] == "python":
                exec(block["text"], self._python_names)

    def _run_commands(self, text):
        for command in text.replace("\\\n", " ").splitlines():
            if command.startswith(SETTING_UP):
                continue
            stated = re.search(r"# .*exit (\d)", command)
            code, output = self._run(command)
            assert code == (int(stated[1]) if stated else 0), f"{command}\n{output}"

    def _run_session(self, text):
        for exchange in re.split(r"(?m)^\$ ", text.replace("\\\n", " "))[1:]:
            command, _, shown = exchange.partition("\n")
            code, output = self._run(command)
            if shown.strip():
                assert re.fullmatch(pattern_for(shown), output), f"{command}\n{output}"
            else:
                assert code == 0, f"{command}\n{output}"

    def _run(self, command):
        """Return a command's exit code, and all that it prints."""
        program, *arguments = shlex.split(command, comments=True)
        if program == "cd":
            os.chdir(*arguments)
            return 0, ""
        if program == "groupaudit" and not {"|", ">", "<", "&&"} & set(arguments):
            ran = self._project.text(shlex.join(expanded(arguments, command)))
            self.exit_codes.append(ran.code)
            return ran.code, ran.out + ran.err
        python = shlex.quote(sys.executable)
        functions = f'python() {{ {python} "$@"; }}; groupaudit() {{ {python} -m groupaudit "$@"; }}; '
        ran = subprocess.run(["sh", "-c", functions + command], capture_output=True, text=True, check=False)
        return ran.returncode, ran.stdout + ran.stderr


def expanded(arguments, command):
    """Replace each pattern that has no quotes around it by the files that it matches, as a shell does."""
    for argument in arguments:
        is_pattern = "*" in argument and argument in command.split()
        yield from (sorted(glob(argument)) if is_pattern else None) or [argument]


def save(path, where, text):
    if where == "The top of ":
        text = text + path.read_text(encoding="utf-8")
    if where == "The end of ":
        text = path.read_text(encoding="utf-8") + text
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def pattern_for(shown):
    lines = [r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n" for line in shown.splitlines()]
    return "".join(lines)
