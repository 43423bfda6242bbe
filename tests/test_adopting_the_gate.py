"""The walk in docs/ci.md, run as it is written."""

import re
import shutil
from pathlib import Path

PAGE = (Path(__file__).parent.parent / "docs" / "ci.md").read_text()
STEP = re.compile(
    r"(?:(?P<where>The top of |The end of |)`(?P<file>[\w.]+)`:\n\n)?```\w+\n(?P<text>.*?)```", flags=re.DOTALL
)


def edit(path, where, text):
    if where == "The top of ":
        text = text + path.read_text()
    if where == "The end of ":
        text = path.read_text() + text
    path.write_text(text)


def run_session(project, session):
    """Run each command, look for the lines that the page shows of its output, and return the exit codes."""
    codes = []
    for exchange in session.split("$ ")[1:]:
        command, *shown = exchange.splitlines()
        program, _, arguments = command.partition(" ")
        if program == "mv":
            shutil.move(*arguments.split())
            continue
        ran = project.text(arguments)
        assert set(shown) - {"..."} <= set(ran.out.splitlines())
        codes.append(ran.code)
    return codes


def test_the_walk_goes_as_the_page_says(project):
    _, _, rest = PAGE.partition("## Adopting the gate\n")
    walk, _, _ = rest.partition("\n## ")
    codes = []
    for step in STEP.finditer(walk):
        if step["file"]:
            edit(Path(step["file"]), step["where"], step["text"])
        else:
            codes += run_session(project, step["text"])
    assert codes == [1, 0, 1, 1, 0]
