import io
import json
import shlex
from pathlib import Path

import pytest

from groupaudit.cli.running import run

SAMPLES = Path(__file__).parent.parent / "sample_data"


class Ran:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def sides(self):
        return {side["name"]: side for side in self.json["splits"][0]["sides"]}

    def named(self, severity):
        """The findings of one severity, as rule or rule:key."""
        found = [each for each in self.json["findings"] if each["severity"] == severity]
        return {":".join(filter(None, [each["rule"], each["key"]])) for each in found}

    def finding(self, rule):
        return next(each for each in self.json["findings"] if each["rule"] == rule)


class Project:
    """A folder to put files in and run commands from."""

    def __init__(self, capsys):
        self._capsys = capsys

    def write(self, files):
        """In a file's text, ` / ` stands for a line break."""
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")

    def text(self, command, files=None):
        """`files` may be the text of m.csv alone."""
        self.write({"m.csv": files} if isinstance(files, str) else files or {})
        code = run(shlex.split(command))
        return Ran(code, *self._capsys.readouterr())

    def __call__(self, command, files=None):
        return self.text(f"{command} --format json", files)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """A crash raises here, so that it cannot pass for exit 2."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GROUPAUDIT_DEBUG", "1")
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    return Project(capsys)
