"""One cell is one id, and one value is one identity, whichever program wrote them."""

import csv
import io
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import csv as arrow_csv
from pyarrow import parquet

import groupaudit

UUID = "550e8400-e29b-41d4-a716-446655440000"


def errors_in(project, train, test, options=""):
    """Audit a CSV file with these values of `user`, and name the rules that fail."""
    text = io.StringIO()
    rows = [("user", "split"), *((value, "train") for value in train), *((value, "test") for value in test)]
    csv.writer(text, lineterminator="\n").writerows(rows)
    Path("m.csv").write_text(text.getvalue(), encoding="utf-8")
    ran = project(f"check m.csv -k user {options}")
    assert ran.code != 2, ran.err
    return {name.removesuffix(":user") for name in ran.named("error")}


def errors_in_columns(train, test):
    sides = {"train": pa.table({"user": train}), "test": pa.table({"user": test})}
    return {error.rule for error in groupaudit.check(sides, config=False).errors}


@pytest.mark.parametrize(
    "cell",
    [
        "['ann', 'bob']",
        "['ann' 'bob']",
        "[b'ann' b'bob']",
        '["ann","bob"]',
        "[1 2]",
        "[1. 2.]",
        "[1, NULL]",
        "[ann, bob]",
        "[7a, 8b]",
        "[bot[ci], ann]",
        "[{'id': 1}]",
        "{ann,bob}",
        '{"Ann Lee",bob}',
        "(ann, bob)",
        'c("ann", "bob")',
        "c(1, 2)",
        "WrappedArray(ann, bob)",
        "1.2345678901234568E17",
        "1.23457e+06",
        "1E+11",
    ],
)
def test_a_printed_list_or_a_rounded_number_is_damaged(project, cell):
    assert errors_in(project, [cell], ["cy"]) == {"damaged-identity"}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (["ann;bob"], ["ann"]),
        (["ann|bob"], ["BOB"]),
        (["ann, bob"], ["bob"]),
        (["ann;"], ["ann"]),
        (["org/a,org/b"], ["org/b"]),
        (["1,2"], ["2.0"]),
        (["ann;bob"], ["bob;cy"]),
        (["ann;bob"], ["ann;cy"]),
        (["ann|bob"], ["bob|cy"]),
        (["ann|bob"], ["ann|cy|dee"]),
        (["ann|bob", "dee"], ["ann|cy"]),
        (["P1,P2"], ["P1,P3"]),
        (["Ann, Bob"], ["Bob, Cy"]),
        (["Ann Lee, Bob Ray"], ["Ann Lee, Cy Fox"]),
        (["Lee, Ann; Ray, Bob"], ["Ray, Bob"]),
    ],
)
def test_parts_that_are_identities_elsewhere_are_damaged_unless_exact(project, train, test):
    assert errors_in(project, train, test) == {"damaged-identity"}
    assert errors_in(project, train, test, "--exact") == set()


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (["Lee, Ann"], ["Lee, Bob"]),
        (["LEE,ANN", "RAY,ANN"], ["LEE,BOB"]),
        (["Lee, Ann", "Fox, Cy", "van Dyke, Mary Jo", "Cher"], ["James, Lee", "King, Martin, Jr."]),
        (["Ann and Bob"], ["Ann", "Bob"]),
        (["Acme, Inc."], ["Bolt, Inc."]),
        (["ann;bob"], ["cy;dee"]),
        (["ann;NA", "bob;"], ["cy;NA", "dee;"]),
        (["auth0|17", "auth0|18"], ["auth0|19", "google|17"]),
        (["1|1", "1|2"], ["2|1", "2|2"]),
        (["51.5,-0.12"], ["51.5,-0.13"]),
        (["00:20:57,256"], ["00:21:01,256"]),
        (["Oh, thank you."], ["No, thank you."]),
        (["Ward 3, Bed 1"], ["Ward 3, Bed 2"]),
        (["Mozilla/5.0 (X11; Linux) A/1"], ["Mozilla/5.0 (X11; BSD) A/1"]),
        (["Sam &amp; Dave"], ["Sam &amp; Cat"]),
        (["img/w_9,h_9/a.png"], ["img/w_9,h_9/b.png"]),
        (["well, that is not what we had in mind"], ["well"]),
        (["InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"], ["InChI=1S/CH4O/c1-2/h2H,1H3"]),
        (["[2H]C([2H])([2H])[2H]", "[13CH4]"], ["[Na+].[Cl-]", "[2H]O[2H]"]),
        (["[deleted]", "Nat"], ["{ann}", ".hidden"]),
        (["1e+05"], ["100001"]),
        (["1e5"], ["100000"]),
        (["x_-1"], ["x_1"]),
        (["2024-01-02 03:04:05+01:00"], ["2024-01-02 03:04:05-01:00"]),
        (["2024-01-02 03:04:05.1"], ["2024-01-02 03:04:05.01"]),
        (["2024-13-45 03:04:05"], ["2024-13-46 03:04:05"]),
    ],
    ids=str,
)
def test_different_identities_pass(project, train, test):
    assert errors_in(project, train, test) == set()


def test_a_part_of_a_scoped_key_may_be_a_list(project):
    ran = project("check m.csv -k site/user", "site,user,split / a,ann;bob,train / a,ann,test")
    assert ran.named("error") == {"damaged-identity:site/user"}


def test_values_that_join_a_table_are_single_ids(project):
    files = {"m.csv": "user,split / a;b,train / a,test", "users.csv": "user,age / a;b,30 / a,40"}
    assert project("check m.csv -m users.csv:user -k user", files).code == 0


def test_an_identity_looks_like_whatever_any_of_its_spellings_does(project):
    files = {"m.csv": "user,split / ann,train / S007,train / s7,test", "same.csv": "a,b / ann,S007"}
    finding = project("check m.csv --aliases same.csv", files).finding("lookalike-identity")
    assert finding["rows"] == 3


def test_values_that_an_alias_merges_are_single_ids(project):
    project.write({"same.csv": 'written,meant / "Acme, Inc.",Acme'})
    assert errors_in(project, ["Acme, Inc.", "Acme"], ["Bolt"], "--aliases user=same.csv") == set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1.2345678E7", "12345678"),
        ("1e+05", "100000"),
        ("1e-05", "0.00001"),
        ("1,234,567", "1234567"),
        (UUID, UUID.replace("-", "")),
        (f"{{{UUID.upper()}}}", UUID.replace("-", "")),
        (f"urn:uuid:{UUID}", UUID),
        ("\\xff00ab", "ff00ab"),
        ("[ann]", "ann"),
        ("{ann}", "ann"),
        ("Ann  Lee", "Ann Lee"),
        ("Ann \u00a0Lee", "ann_lee"),
        ("TRUE", "true"),
        ("2024-01-02T04:04:05.120+0100", "2024-01-02 03:04:05.12+00"),
        ("2024-01-01 20:30-03:30", "2024-01-02T00:00:00.000Z"),
        ("2024-01-02T00:00:00.000000", "2024-01-02"),
    ],
)
def test_spellings_of_common_writers_look_alike(project, one, other):
    assert errors_in(project, [one], [other]) == {"lookalike-identity"}
    assert errors_in(project, [one, other], ["cy"]) == set()


@pytest.mark.parametrize(
    "column",
    [
        pa.array([True]),
        pa.array([1e-5]),
        pa.array([Decimal("1.50")]),
        pa.array([time(3, 4, 5)]),
        pa.array([datetime(2024, 1, 2)]),
        pa.array([datetime(2024, 1, 2, 3, 4, 5, 120_000)]),
        pa.array([datetime(2024, 1, 2, 3, 4, 5)], pa.timestamp("us", "+01:00")),
    ],
    ids=lambda column: str(column.type),
)
@pytest.mark.parametrize("writer", ["pandas", "pyarrow"])
def test_one_column_in_parquet_and_in_csv_never_passes(project, column, writer):
    table = pa.table({"user": column})
    parquet.write_table(table, "train.parquet")
    if writer == "pandas":
        table.to_pandas().to_csv("test.csv", index=False)
    else:
        arrow_csv.write_csv(table, "test.csv")
    errors = project("check train.parquet test.csv -k user").named("error")
    assert errors in ({"identity-overlap:user"}, {"lookalike-identity:user"})


@pytest.mark.parametrize("spelling", [".", ".a", ".Z", "NaT"])
def test_the_missing_values_of_statistics_programs(project, spelling):
    assert errors_in(project, ["ann"], [spelling, "bob"]) == {"missing-identity"}


@pytest.mark.parametrize("binary_type", [pa.binary(), pa.large_binary(), pa.binary(2)], ids=str)
def test_every_two_bytes_are_an_identity_of_their_own(binary_type):
    train = [number.to_bytes(2, "big") for number in range(0, 2**16, 2)]
    test = [number.to_bytes(2, "big") for number in range(1, 2**16, 2)]
    assert errors_in_columns(pa.array(train, binary_type), pa.array(test, binary_type)) == set()


@pytest.mark.parametrize("value", [b"\x00\x09", b" a", b"ann", (9).to_bytes(16, "big")])
def test_bytes_equal_themselves_whatever_their_neighbours_hold(value):
    assert errors_in_columns([value, b"\xff"], [value]) == {"identity-overlap"}


def test_text_that_is_stored_as_bytes_is_still_text():
    assert errors_in_columns([b"ann"], ["ann"]) == {"identity-overlap"}
    assert errors_in_columns([b"ann "], ["ann"]) == {"lookalike-identity"}
    assert errors_in_columns([b"Ann"], [b"ann"]) == {"lookalike-identity"}
