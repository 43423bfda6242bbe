"""Every line of delimited text is a row, or is known not to be one."""

import pytest
from saving import rows_of, scratch_folder, table_of_text  # noqa: F401

from groupaudit.errors import AuditError

NAMES = ["id", "speaker", "split"]
HEADER = "id,speaker,split\n"
BODY = "r1,S01,train\nr2,S02,train\nr3,S01,test\n"
ROWS = [line.split(",") for line in BODY.split()]


def opening_of(text):
    return repr(text[:20])


@pytest.mark.parametrize(
    "title",
    [
        "",
        "\ufeff",
        "My split\n",
        "My split,,\n,,\n",
        "Split,,\n",
        "Test,,\n",
        "Made by Ann, Bob, and Cy\n",
        "Final,v2\n\n",
        "sep=,\n",
        "# made by me, today, in a hurry\n#seed=1\n",
        "# a comment\n" * 100,
        "Exported,2024-01-01,\nUser,ann,\n\n",
        "Recording,,Assignment\n",
        '"Title\nline two, more\nthree",,\n',
        "\n" * 300_000,
    ],
    ids=opening_of,
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_title_is_not_the_header(title, end):
    table = table_of_text((title + HEADER + BODY).replace("\n", end))
    assert table.names == NAMES
    assert rows_of(table) == ROWS
    assert table.line(0) == title.count("\n") + 2


@pytest.mark.parametrize("row", ["r0,S09,test", "r0, S09, test", "#r0,S09,test", "r0,S09,\n", "r0,,", "x,y,z\n"])
def test_a_row_is_not_a_title(row):
    with pytest.raises(AuditError, match=r"m\.csv:1: this line could be a row"):
        table_of_text(f"{row}\n{HEADER}{BODY}")


@pytest.mark.parametrize(
    "text",
    [
        "who,,\nuser,train,1\nann,train,1\nuser,test,1\n",
        "who, where\ncase, train\nann, train\ncase, test\n",
        ",who\n0,user\n1,ann\n2,bob\n",
        "a,b,c\nann,,\nbob,x,y\ncy,z,w\n",
        "name\nann lee\nuser\nbob\n",
    ],
)
def test_a_row_is_not_the_header(text):
    table = table_of_text(text)
    assert [table.names, *rows_of(table)] == [line.split(",") for line in text.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + (HEADER + BODY).replace(",", ";"),
        (HEADER + BODY).replace(",", "|").rstrip(),
        "# " + HEADER + BODY,
        HEADER + BODY.replace("\n", "\n\n,,\n \n"),
        HEADER + BODY.replace("\n", '\n\ufeff"ID","speaker","split"\r\n'),
    ],
)
def test_lines_that_are_not_rows(text):
    table = table_of_text(text)
    assert table.names == NAMES
    assert rows_of(table) == ROWS


def test_a_blank_line_in_one_column_is_a_missing_value():
    rows = rows_of(table_of_text("My ids\n\nid\na\n\nb\n\n"))
    assert rows == [["a"], [""], ["b"]]


def test_a_heading_may_wrap():
    table = table_of_text('id,"Weight,\nin kg",split\n' + BODY)
    assert table.names == ["id", "Weight,\nin kg", "split"]
    assert rows_of(table) == ROWS
    assert table.line(0) == 3


def test_a_stray_quote_in_the_header_swallows_nothing():
    assert len(rows_of(table_of_text('id,speaker,"text\nr1,a,x\nr2,b,y"\nr3,c,z\n'))) == 3


def test_stray_quotes_between_tabs_are_text():
    table = table_of_text('id\ttext\nr1\t"so\nr2\tit\nr3\tgoes"\n')
    assert rows_of(table) == [["r1", '"so'], ["r2", "it"], ["r3", 'goes"']]
    assert "quotes read as text" in table.shape


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (b"r4,S04\n", "5: this line has 2 fields"),
        (b"r4,S04,test,\n", "5: this line has 4 fields"),
        (b'r4,S04,"test', "5: a quote opens"),
        (b'r4,S04,"test\nr5,S05,test\nr6,S06,test"\n', "5: a quote opens"),
        (b"id,split,speaker\nr4,test,S04\n", "5: the header comes again"),
        (b"\rr4,S\xe9,test\n", "6: this is not UTF-8"),
        (b"r4,S\0,test\n", "5: this is not UTF-8 text, as it has a NUL"),
    ],
)
def test_a_bad_line_is_named(tail, cause):
    with pytest.raises(AuditError, match=f"m.csv:{cause}"):
        rows_of(table_of_text((HEADER + BODY).encode() + tail))


def test_a_quote_left_open_on_a_long_last_line():
    with pytest.raises(AuditError, match="5: a quote opens"):
        rows_of(table_of_text(HEADER + BODY + 'r4,S04,"' + "x" * 1_200_000))


def test_a_stray_quote_anywhere_in_a_block(monkeypatch):
    monkeypatch.setattr("groupaudit.formats.delimited.table.BLOCK_SIZE", 64)
    for before in range(20):
        with pytest.raises(AuditError, match=f":{before + 2}: a quote opens"):
            rows_of(table_of_text(HEADER + "r1,S01,test\n" * before + 'r2,S02,"x\n' + BODY))


@pytest.mark.parametrize("shift", range(0, 24, 4))
def test_a_cell_that_wraps_where_the_file_is_cut(shift):
    line_of_1_kib = "r1,S01," + "x" * 1016 + "\n"
    nearly_1_mib = line_of_1_kib * 1023 + "r1,S01," + "x" * (1000 + shift) + "\n"
    table = table_of_text(HEADER + nearly_1_mib + 'r2,S02,"one\ntwo"\n' + line_of_1_kib * 2000)
    rows = rows_of(table)
    assert len(rows) == 3025
    assert rows[1024] == ["r2", "S02", "one\ntwo"]
    assert table.line(1025) == 1028


def written_again(table):
    return [list(row) for row in zip(*(cells.to_pylist() for _, cells in table.whole()), strict=True)]


def test_the_quotes_of_a_repeated_header_are_not_text():
    part = '\ufeff"id","speaker"\n"r1","ann"\n'
    table = table_of_text(part * 2)
    assert written_again(table) == [["r1", "ann"], ["r1", "ann"]]
    assert table.skipped_line == 3


def test_a_last_column_that_runs_on_comes_back_whole_past_a_repeated_header():
    table = table_of_text("id\ttags\nr1\ta\tb\nid\ttags\nr2\t\nr3\t\tc\n")
    assert written_again(table) == [["r1", "a\tb"], ["r2", ""], ["r3", "\tc"]]


def test_quotes_that_backslashes_escape():
    table = table_of_text('id,text\nr1,"say \\"hi\\", ann"\nr2,"c:\\\\"\n')
    assert rows_of(table) == written_again(table) == [["r1", 'say "hi", ann'], ["r2", "c:\\"]]
    assert table.shape.count("backslashes") == 1


@pytest.mark.parametrize("size", range(1, 40))
def test_the_opening_may_end_anywhere(monkeypatch, size):
    monkeypatch.setattr("groupaudit.formats.storage.content._BLOCK_BYTES", size)
    assert rows_of(table_of_text(("\n" + HEADER + BODY).replace("\n", "\r\n"))) == ROWS


def test_a_file_that_ends_inside_a_character():
    with pytest.raises(AuditError, match="5: this is not UTF-8"):
        rows_of(table_of_text((HEADER + BODY + "r4,S04,é").encode()[:-1]))
