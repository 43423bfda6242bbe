"""The exit codes of the walk in docs/ci.md. test_manual.py checks what its commands print."""

import os
from pathlib import Path

import pytest
from manual import Reader

PAGE = Path(__file__).parents[2] / "docs" / "ci.md"


@pytest.mark.skipif(os.name == "nt", reason="the manual's commands are those of a POSIX shell")
def test_the_gate_fails_until_each_leak_is_in_the_baseline(project):
    _, _, rest = PAGE.read_text(encoding="utf-8").partition("## Adopting the gate\n")
    walk, _, _ = rest.partition("\n## ")
    reader = Reader(project)
    reader.follow(walk)
    assert reader.exit_codes == [1, 0, 1, 1, 0]
