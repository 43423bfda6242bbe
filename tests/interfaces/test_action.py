"""The GitHub action's own script, run as the runner runs it."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ACTION = (Path(__file__).parents[2] / "action.yml").read_text()
pytestmark = pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs a POSIX bash")


def script_of(step):
    _, _, script = step.partition("run: |\n")
    return textwrap.dedent(script)


def scripts():
    """Return the script of each step that has one, in order."""
    return [script_of(step) for step in ACTION.split("\n    - ") if "run: |" in step]


def run_check_step(folder, args):
    (folder / "my split.csv").write_text("speaker,device,split\nA,X,train\nA,X,train\nB,X,test\n")
    *_, check_script = scripts()
    environment = {
        **os.environ,
        "PYTHON": sys.executable,
        "ARGS": args,
        "GITHUB_WORKSPACE": str(folder),
        "GITHUB_OUTPUT": str(folder / "output"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
    }
    command = ["bash", "-eo", "pipefail", "-c", check_script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("args", "code", "says"),
    [
        ("'my split.csv'\n-k speaker", 0, "groupaudit: PASSED"),
        ('"my split.csv" -k device', 1, "::error file=my split.csv,line=2,"),
        ("absent.csv", 2, "groupaudit: COULD NOT AUDIT"),
        ("'my split.csv", 2, "cannot be split into words"),
    ],
)
def test_the_step_ends_as_the_audit_does(tmp_path, args, code, says):
    done = run_check_step(tmp_path, args)
    assert done.returncode == code
    assert (tmp_path / "output").read_text() == f"exit-code={code}\n"
    assert says in done.stdout


def test_without_args_the_config_is_used_and_the_summary_written(tmp_path):
    (tmp_path / "groupaudit.toml").write_text('manifest = ["my split.csv"]\nkey = ["speaker"]\n')
    assert run_check_step(tmp_path, "").returncode == 0
    assert (tmp_path / "summary").read_text().startswith("## groupaudit: PASSED")


def test_args_are_never_run(tmp_path):
    assert run_check_step(tmp_path, "$(touch ran) `touch ran` ; touch ran").returncode == 2
    assert not (tmp_path / "ran").exists()


def test_modules_in_the_audited_repository_are_not_imported(tmp_path):
    for name in ("shlex", "groupaudit"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(0)")
    done = run_check_step(tmp_path, "'my split.csv' -k device")
    assert done.returncode == 1
    assert "identity-overlap" in done.stdout


def test_no_expression_reaches_a_script():
    assert len(scripts()) == 2
    assert not any("${{" in script for script in scripts())


def test_every_audit_of_the_config_is_run_and_summed_up(tmp_path):
    tables = [f'[[audit]]\nname = "by {key}"\nkey = "{key}"\n' for key in ("speaker", "device")]
    (tmp_path / "groupaudit.toml").write_text('manifest = "my split.csv"\n' + "".join(tables))
    done = run_check_step(tmp_path, "")
    assert done.returncode == 1
    assert "title=groupaudit by device%3A identity-overlap" in done.stdout
    assert "2 audits: 1 passed, 1 failed" in (tmp_path / "summary").read_text()
    assert run_check_step(tmp_path, "--audit 'by speaker'").returncode == 0
