"""The claim that a Parquet file records opens whole, whichever version wrote it. Never write a stored file again."""

from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_record_gives_its_keys_content_and_labels(project, version):
    ran = project(f"check {STORED}/version_{version}.parquet")
    assert ran.json["verdict"] == "pass"
    assert ran.json["recognised"][:4] == ["--key wearer", "--content text", "--label grade", "--label room"]


@pytest.mark.parametrize(
    ("record", "says"),
    [('{"version": 99, "key": ["wearer"]}', "a newer groupaudit"), ('{"version": 3}', "cannot be read")],
)
def test_a_record_that_is_not_understood_needs_the_keys_named(project, record, says):
    table = pa.table({"wearer": ["ann", "ann"], "split": ["train", "test"]}, metadata={"groupaudit": record})
    parquet.write_table(table, "m.parquet")
    ran = project("check m.parquet")
    assert ran.code == 2
    assert says in ran.err
    assert project("check m.parquet --key wearer").named("error") == {"identity-overlap:wearer"}
