"""Save small inputs in each format, and audit them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

import groupaudit
from groupaudit.formats.storage.content import FileContent
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.files.sources import tables_in_file
from groupaudit.infer.words import is_conventional, is_side_word

ROW_GROUPS = 4


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Each test of a module that imports this runs in an empty folder."""
    monkeypatch.chdir(tmp_path)


def save(path, content):
    """Save bytes, text, an Arrow table or an array as it is, and anything else as JSON. Return the path."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pa.Table):
        parquet.write_table(content, path, row_group_size=max(2, len(content) // ROW_GROUPS))
    elif isinstance(content, np.ndarray):
        np.save(path, content)
    elif isinstance(content, bytes):
        Path(path).write_bytes(content)
    elif isinstance(content, str):
        Path(path).write_bytes(content.encode())
    else:
        Path(path).write_bytes(json.dumps(content).encode())
    return path


def delimited(rows, *, lineterminator="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator=lineterminator, **dialect).writerows(rows)
    return text.getvalue()


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def spreadsheet(*sheets):
    """Return the bytes of a workbook with these sheets, each a list of rows."""
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def read_table(path, **options):
    (table,) = tables_in_file(
        path, ReadOptions(is_column=is_conventional, is_side_word=is_side_word, **options), FileContent
    )
    return table


def table_of_text(text):
    return read_table(save("m.csv", text))


def rows_of(table):
    """Return a table's rows as an audit reads them."""
    columns = [cells.to_pylist() for _, cells in table.as_read()]
    return [list(row) for row in zip(*columns, strict=True)]


def counts(report):
    """Return the rows of each side, and how many identities leak."""
    (split,) = report["splits"]
    rows = {side["name"]: side["rows"] for side in split["sides"]}
    leaks = sum(finding["identities"] for finding in report["findings"] if finding["rule"] == "identity-overlap")
    return rows, leaks


def audit(data, **options):
    return counts(groupaudit.check(data, **options).to_dict())
