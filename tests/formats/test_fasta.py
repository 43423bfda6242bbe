"""A record of a FASTA file is one row, however its lines are wrapped."""

from pathlib import Path

import pytest

TRAIN = ">a first\nACGT\nAC\n>b\nGGGG\n"


@pytest.mark.parametrize("test", [">c\nACGTAC\n>d\nTT", "\ufeff\r\n>c\r\nacg\r\n\r\ntac \r\n>d\r\nTT\r\n"])
def test_a_sequence_on_two_sides_is_found(project, test):
    Path("train.fasta").write_text(TRAIN)
    Path("test.fa").write_bytes(test.encode())
    ran = project("check train.fasta test.fa --key sequence")
    assert ran.named("error") == {"identity-overlap:sequence"}
    assert [side["rows"] for side in ran.sides.values()] == [2, 2]


def test_sequences_that_only_share_a_line_pass(project):
    Path("train.fasta").write_text(TRAIN)
    Path("test.fasta").write_text(">a\nTTTT\nAC\n")
    assert project("check . --key sequence").json["verdict"] == "pass"


@pytest.mark.parametrize("text", ["", "ACGT\n>c\nTT\n"])
def test_text_that_starts_with_no_name_is_refused(project, text):
    Path("train.fasta").write_text(TRAIN)
    Path("test.fasta").write_text(text)
    ran = project("check train.fasta test.fasta -k sequence")
    assert ran.code == 2
    assert "test.fasta has no column 'sequence'" in ran.json["error"]["message"]


def test_persian_text_is_read_by_lines(project):
    ran = project("check train.fa test.fa --key id", {"train.fa": "سلام / کتاب", "test.fa": "کتاب / درخت"})
    assert "identity-overlap:id" in ran.named("error")
