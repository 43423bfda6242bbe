import io
import json
import shlex
from pathlib import Path

import pytest

from groupaudit.cli.running import run

SAMPLES = Path(__file__).parent.parent / "sample_data"


class Ran:
    """What a command printed, and its exit code."""

    def __init__(self, code, out, err):
        self.code = code
        self.out = out
        self.err = err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def sides(self):
        """The sides of the first split, by name."""
        return {side["name"]: side for side in self.json["splits"][0]["sides"]}

    def named(self, severity):
        """Give the findings of one severity, each as `rule` or `rule:key`."""
        names = set()
        for finding in self.json["findings"]:
            if finding["severity"] == severity:
                names.add(f"{finding['rule']}:{finding['key']}" if finding["key"] else finding["rule"])
        return names

    def finding(self, rule):
        return next(finding for finding in self.json["findings"] if finding["rule"] == rule)


def evaluations(ran):
    assert ran.code == 0, ran.err
    return ran.json["evaluations"]


def evaluation(ran):
    (only,) = evaluations(ran)
    return only


class Project:
    """A folder to put files in and run commands from."""

    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, files):
        """Write each file. In its text, ` / ` stands for a line break."""
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")

    def text(self, command, files=None):
        """Write the files and run the command. `files` may be the text of m.csv alone."""
        if isinstance(files, str):
            files = {"m.csv": files}
        self.write(files or {})
        code = run(shlex.split(command))
        return Ran(code, *self._capsys.readouterr())

    def __call__(self, command, files=None):
        """Do as `text` does, and ask for JSON."""
        return self.text(f"{command} --format json", files)

    def follow(self, printed_command):
        """Run a command that a report printed."""
        return self(printed_command.removeprefix("groupaudit "))


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """An empty repository as the working folder. A crash raises here, so that it cannot pass for exit 2."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GROUPAUDIT_DEBUG", "1")
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    return Project(capsys)
