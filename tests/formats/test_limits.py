"""Input at a limit is read, and input past it is refused by name."""

import gzip
import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from saving import audit, save, scratch_folder, spreadsheet  # noqa: F401

from groupaudit.errors import AuditError
from groupaudit.formats.storage import limits
from groupaudit.formats.storage.limits import GIB, MAX_COLUMNS, MAX_LINE, MIB

ONE_LEAK = ({"train": 1, "test": 1}, 1)
LEAKY_TABLE = b"speaker,split\na,train\na,test\n"
LONG_LINE = "longer than the limit of 64 MiB"


def with_text(cell):
    return save("m.csv", f"speaker,split,text\na,train,\na,test,{cell}\n")


def with_columns(count):
    further = count - 2
    names = "".join(f",f{number}" for number in range(further))
    cells = "," * further
    return save("m.csv", f"speaker,split{names}\na,train{cells}\na,test{cells}\n")


def with_depth(depth, opening, closing):
    """The array and its records are two levels. The brackets in the innermost string are none."""
    nested = opening * (depth - 2) + '"[["' + closing * (depth - 2)
    return save("m.json", f'[{{"speaker": "a", "split": "train", "x": {nested}}}, {{"speaker": "a", "split": "test"}}]')


def gzipped_repeats(path, opening, filler, *, mebibytes):
    """Gzip files may be joined end to end, so a large one is quick to make."""
    return save(path, gzip.compress(opening) + gzip.compress(filler * (MIB // len(filler))) * mebibytes)


class EndlessStream:
    def __init__(self, filler):
        self._filler = filler
        self.served = 0

    def read(self, size):
        self.served += size
        return self._filler * (size // len(self._filler))


def test_the_docs_state_the_limits():
    page = (Path(__file__).parents[2] / "docs" / "inputs.md").read_text(encoding="utf-8")
    for limit in (
        f"{MAX_LINE // MIB} MiB",
        f"{MAX_COLUMNS:,}",
        f"{limits.SHEET_CELLS:,} cells",
        f"{limits.MAX_UNPACKED // GIB} GiB",
        f"{limits.MAX_RATIO} times",
        f"{limits.PACKED_ALLOWANCE // MIB} MiB",
        f"{limits.ALIAS_ALLOWANCE // MIB} MiB and {limits.MAX_ALIAS_RATIO} times",
    ):
        assert limit in page


def test_a_cell_of_megabytes_is_read():
    assert audit(with_text('"' + "word, " * 500_000 + '"')) == ONE_LEAK


@pytest.mark.parametrize("where", ["header", "row"])
def test_a_longer_line_is_refused(where):
    path = with_text("x" * MAX_LINE) if where == "row" else save("m.csv", "x" * (MAX_LINE + 1))
    with pytest.raises(AuditError, match=LONG_LINE):
        audit(path)
    Path(path).unlink()


def test_json_may_be_one_longer_line(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE", MIB)
    document = b'[{"speaker": "a", "split": "train", "x": "%s"}, {"speaker": "a", "split": "test"}]' % (b"x" * 2 * MIB)
    assert audit(save("m.json.gz", gzip.compress(document))) == ONE_LEAK


def test_columns():
    assert audit(with_columns(20_000)) == ONE_LEAK
    with pytest.raises(AuditError, match="more columns than the limit of 100,000"):
        audit(with_columns(MAX_COLUMNS + 1))


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"x": ', "}")])
def test_nesting(opening, closing):
    assert audit(with_depth(100, opening, closing)) == ONE_LEAK
    with pytest.raises(AuditError, match="nested deeper than can be read"):
        audit(with_depth(100_000, opening, closing))


def test_blank_lines():
    assert audit(save("m.csv", LEAKY_TABLE + b",\n" * 1_100_000)) == ONE_LEAK  # A full sheet, exported.


@pytest.mark.parametrize("filler", [b"a,train\n", b"\0", b"x", b" ", b"\n", b",\r\n"])
def test_endless_standard_input(monkeypatch, filler):
    monkeypatch.setattr(limits, "MAX_UNPACKED", 8 * MIB)
    stream = EndlessStream(filler)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=stream))
    with pytest.raises(AuditError, match="stdin comes to more than the limit of 8 MiB"):
        audit("-")
    assert stream.served <= 9 * MIB


def test_gzip_may_unpack_at_any_ratio_only_up_to_its_allowance(monkeypatch):
    monkeypatch.setattr(limits, "PACKED_ALLOWANCE", 3 * MIB)
    rows, _ = audit(gzipped_repeats("m.csv.gz", LEAKY_TABLE, b"b,train\n", mebibytes=2))
    assert rows == {"train": 1 + 2 * MIB // 8, "test": 1}
    with pytest.raises(AuditError, match=r"m\.csv\.gz comes to more than the limit of 3 MiB"):
        audit(gzipped_repeats("m.csv.gz", LEAKY_TABLE, b"b,train\n", mebibytes=4))


def test_a_large_table_at_a_usual_ratio_is_within_the_limit():
    ten_million_rows = 10_000_000 * 300
    assert limits.unpacked_limit(ten_million_rows // 100) > ten_million_rows


def test_a_spreadsheet_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr(limits, "PACKED_ALLOWANCE", MIB)
    path = save("m.xlsx", spreadsheet([["speaker", "split"], ["a", "train"], ["a", "test"]]))
    assert audit(path) == ONE_LEAK
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 8 * MIB)
    with pytest.raises(AuditError, match=r"m\.xlsx comes to more than the limit"):
        audit(path)


@pytest.mark.parametrize("cells", [["XFD1048576"], ["A1", "CL1000000"]])
def test_a_spreadsheet_with_a_cell_in_the_far_corner(cells):
    book = openpyxl.Workbook()
    for cell in cells:
        book.active[cell] = "speaker"
    book.save("m.xlsx")
    with pytest.raises(AuditError, match="more cells than the limit of 5,000,000"):
        audit("m.xlsx")


def ods(attributes):
    """Save a sheet with one leak, whose second row has these attributes on its first cell."""
    rows = ""
    for number, line in enumerate(LEAKY_TABLE.decode().split()):
        cells = [f'office:value-type="string"><text:p>{text}</text:p></table:table-cell>' for text in line.split(",")]
        first = f"<table:table-cell {attributes if number == 1 else ''} {cells[0]}"
        rows += f"<table:table-row>{first}<table:table-cell {cells[1]}</table:table-row>"
    with zipfile.ZipFile("m.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    return "m.ods"


def test_an_ods_cell_over_several_rows_is_refused():
    assert audit(ods('table:number-rows-spanned="1"')) == ONE_LEAK
    with pytest.raises(AuditError, match="merged over several rows"):
        audit(ods('table:number-rows-spanned="2"'))


def test_a_far_cell_that_is_only_formatted_does_not_count():
    book = openpyxl.Workbook()
    for row in (["speaker", "split"], ["a", "train"], ["a", "test"]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    book.save("m.xlsx")
    assert audit("m.xlsx") == ONE_LEAK


@pytest.mark.parametrize(
    ("cell_type", "shape", "cause"),
    [
        ("<i8", (10**15,), "damaged"),
        ("<i8", (10**6,), "damaged"),
        ("<U0", (10**12,), "damaged"),
        ("<i8", (0, 10**12), "more columns than the limit"),
    ],
)
def test_an_npy_header_that_promises_too_much(cell_type, shape, cause):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": cell_type, "fortran_order": False, "shape": shape})
    with pytest.raises(AuditError, match=cause):
        audit(save("m.npy", header.getvalue()))
