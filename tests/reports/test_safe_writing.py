"""No report replaces an input, no old pass outlives a failed run, and no trouble with a stream looks like a leak."""

import errno
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from groupaudit import AuditError
from groupaudit.formats.writing.files import atomically, write_text
from groupaudit.spec.options import FORMATS

CLEAN = "user,split / A,train / A,train / B,test"
LIKE_A_REPORT = '[{"user": "A", "split": "train", "verdict": "x"}, {"user": "B", "split": "test", "verdict": "y"}]'
GROUPAUDIT = [sys.executable, "-m", "groupaudit"]
on_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links, modes and signals")
with_a_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def verdict_in(path):
    return json.loads(Path(path).read_text())["verdict"]


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def leave_a_passing_report(project, path):
    assert project(f"check m.csv --report json={path}", CLEAN).code == 0
    assert verdict_in(path) == "pass"


@pytest.mark.parametrize("mistake", ["", "--key nobody", "--bogus"])
@pytest.mark.parametrize(
    ("arguments", "config"),
    [
        ("d/x.json", ""),
        ("./d/../d/x.json", ""),
        ("train=d/x.json test=m.csv", ""),
        ("d", ""),
        ("'d/*.json'", ""),
        ("'**/x.*'", ""),
        ("-", ""),
        ("m.csv -m d/x.json", ""),
        ("m.csv -md/x.json:user", ""),
        ("m.csv --aliases user=d/x.json", ""),
        ("m.csv --lock=d/x.json", ""),
        ("m.csv --config d/x.json", ""),
        ("", 'manifest = "d/x.json"'),
        ("", 'manifest = ["m.csv"] / members = ["d"]'),
        ("", 'manifest = ["d/x.json"] / this is not TOML'),
    ],
)
def test_a_report_never_replaces_what_may_be_an_input(project, arguments, config, mistake):
    project.write({"m.csv": CLEAN, "d/x.json": LIKE_A_REPORT, "groupaudit.toml": config})
    assert project(f"check {arguments} {mistake} --report json=d/x.json").code == 2
    assert Path("d/x.json").read_text().strip() == LIKE_A_REPORT


@pytest.mark.parametrize("mistake", ["", "--key nobody"])
@pytest.mark.parametrize("path", ["groupaudit.toml", "d/train/p1_a.png", "d/notes.md"])
def test_a_report_replaces_neither_the_config_nor_anything_in_an_input_folder(project, path, mistake):
    files = {"d/train/p1_a.png": "a", "d/test/p2_a.png": "b", "d/notes.md": "c", "groupaudit.toml": "strict = false"}
    ran = project(rf"check d --derive 'patient=id:(p\d)_' {mistake} --report json={path}", files)
    assert "never overwritten" in ran.err
    assert Path(path).read_text().strip() == files[path]


@on_posix
@pytest.mark.parametrize(("manifest", "report"), [("d/link.csv", "m.csv"), ("m.csv", "d/link.csv"), ("d", "m.csv")])
def test_a_link_does_not_hide_an_input(project, manifest, report):
    project.write({"m.csv": CLEAN})
    Path("d").mkdir()
    Path("d/link.csv").symlink_to("../m.csv")
    Path("d/round").symlink_to(".")
    assert "never overwritten" in project(f"check {manifest} --report json={report}").err
    assert Path("m.csv").read_text().startswith("user,split")


@on_posix
def test_a_looping_link_is_a_plain_error(project):
    Path("a").symlink_to("b")
    Path("b").symlink_to("a")
    assert project("check a --report json=r.json").json["verdict"] == "error"
    assert verdict_in("r.json") == "error"
    assert "could not be written" in project("check m.csv --report json=a", CLEAN).err
    assert Path("a").is_symlink()


def test_an_earlier_report_that_is_named_as_an_input_is_kept(project):
    leave_a_passing_report(project, "r.json")
    assert "never overwritten" in project("check m.csv -m r.json --report json=r.json").err
    assert verdict_in("r.json") == "pass"


@pytest.mark.parametrize("mistake", ["--key nobody", "--bogus"])
@pytest.mark.parametrize("format", FORMATS)
def test_an_earlier_report_in_an_input_folder_is_not_an_input(project, format, mistake):
    command = f"check d --report {format}=d/report.out"
    for _ in range(2):
        assert project(command, {"d/m.csv": CLEAN}).code == 0
    assert project(f"{command} {mistake}").code == 2
    assert mistake.split()[-1] in Path("d/report.out").read_text()


def test_an_earlier_pass_is_gone_even_if_the_config_cannot_be_read(project):
    leave_a_passing_report(project, "r.json")
    assert project("check m.csv --report json=r.json", {"groupaudit.toml": "not TOML"}).code == 2
    assert verdict_in("r.json") == "error"


def test_an_earlier_pass_is_gone_even_if_the_disk_is_full(project, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    leave_a_passing_report(project, "r.json")
    monkeypatch.setattr("os.replace", fail)
    ran = project("check m.csv --report json=r.json")
    assert ran.code == 2
    assert "No space left" in ran.err
    assert Path("r.json").read_text() == ""
    assert sorted(os.listdir()) == [".git", "m.csv", "r.json"]


@on_posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o444], ids=oct)
def test_a_replaced_file_keeps_its_permissions_and_its_scratch_file_is_private(tmp_path, mode):
    path = tmp_path / "out.csv"
    path.write_text("old")
    path.chmod(mode)
    with atomically(str(path)) as scratch:
        Path(scratch).write_text("new")
        assert mode_of(scratch) == 0o600
    assert mode_of(path) == mode
    assert path.read_text() == "new"


@on_posix
def test_a_new_file_has_the_usual_permissions_whatever_the_length_of_its_name(tmp_path):
    path = tmp_path / ("n" * 250)
    write_text(str(path), "new")
    (tmp_path / "usual").touch()
    assert mode_of(path) == mode_of(tmp_path / "usual")


def test_a_folder_is_not_replaced(tmp_path):
    with pytest.raises(AuditError, match="not an ordinary file"):
        write_text(str(tmp_path), "new")


def test_two_threads_can_write_one_path(tmp_path):
    path = tmp_path / "out.txt"
    both_have_written = threading.Barrier(2, timeout=30)

    def write(text):
        with atomically(str(path)) as scratch:
            Path(scratch).write_text(text)
            both_have_written.wait()
            assert Path(scratch).read_text() == text

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, ["first", "second"]))
    assert path.read_text() in ("first", "second")
    assert os.listdir(tmp_path) == ["out.txt"]


def run_with_a_signal_at_the_first_rename(name, command, before=""):
    """Run groupaudit in a process that sends itself a signal just as a finished scratch file would take its place."""
    program = f"""
import os, signal
from groupaudit.cli import main

def signal_once(*paths):
    os.replace = replace
    signal.raise_signal(signal.{name})
    replace(*paths)

replace = os.replace
os.replace = signal_once
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
{before}
main()
"""
    return subprocess.run([sys.executable, "-c", program, *command.split()], capture_output=True, text=True)


@on_posix
@pytest.mark.parametrize(("name", "code"), [("SIGHUP", 129), ("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_leaves_no_partial_file_and_no_earlier_pass(project, name, code):
    leave_a_passing_report(project, "r.json")
    done = run_with_a_signal_at_the_first_rename(name, "check m.csv --report json=r.json")
    assert done.returncode == code
    assert "Interrupted" in done.stderr
    assert verdict_in("r.json") == "error"
    assert sorted(os.listdir()) == [".git", "m.csv", "r.json"]


@on_posix
def test_under_nohup_a_hangup_changes_nothing(project):
    project.write({"m.csv": CLEAN})
    nohup = "signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    assert run_with_a_signal_at_the_first_rename("SIGHUP", "check m.csv --report json=r.json", nohup).returncode == 0
    assert verdict_in("r.json") == "pass"


@on_posix
def test_a_run_that_is_killed_leaves_no_earlier_pass(project):
    leave_a_passing_report(project, "r.json")
    os.mkfifo("waiting.csv")
    command = [*GROUPAUDIT, "check", "waiting.csv", "--report", "json=r.json"]
    with subprocess.Popen(command) as process, open("waiting.csv", "w"):  # this opens once the audit is reading
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert verdict_in("r.json") == "error"


@with_a_full_device
@pytest.mark.parametrize(
    ("rest_of_command", "code", "says"),
    [
        ("check m.csv >/dev/full", 2, "could not be printed: No space left"),
        ("check m.csv -f json >/dev/full 2>/dev/full", 2, ""),
        ("check m.csv >&-", 2, "could not be printed"),
        ("check m.csv 2>/dev/full", 0, ""),
        ("check m.csv <&- 2>&-", 0, ""),
        ("check absent.csv 2>&-", 2, ""),
        ("check - <&-", 2, "stdin"),
        ("--help >/dev/full", 2, "No space left"),
        ("2>/dev/full", 2, ""),
    ],
)
def test_a_full_or_closed_stream_is_neither_a_leak_nor_a_crash(project, rest_of_command, code, says):
    project.write({"m.csv": CLEAN})
    done = subprocess.run(["sh", "-c", f'"$@" {rest_of_command}', "sh", *GROUPAUDIT], capture_output=True, text=True)
    assert done.returncode == code
    assert says in done.stderr
    assert "Traceback" not in done.stderr
    assert ("PASSED" in done.stdout) == (code == 0)


def test_a_step_summary_that_cannot_be_written_is_an_error(project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "no folder/summary.md")
    ran = project.text("check m.csv -f github --report json=r.json", CLEAN)
    assert ran.code == 2
    assert "step summary" in ran.err
    assert "COULD NOT AUDIT" in ran.out
    assert verdict_in("r.json") == "error"
