from pathlib import Path

import pyarrow as pa
import pytest
from conftest import SAMPLES
from pyarrow import parquet

ROWS = "id,speaker,y,split / 1,Anna,True,train / 2,Bela,False,train / 3,Cleo,True,test"


def test_order_and_format_do_not_matter(project):
    project("lock m.csv -o split.lock", ROWS)
    columns = {
        "split": ["test", "train", "train"],
        "y": [True, False, True],
        "speaker": ["Cleo", "Bela", "Anna"],
        "ID": [3, 2, 1],
    }
    parquet.write_table(pa.table(columns), "m.parquet")
    assert project("check m.parquet --lock split.lock").json["verdict"] == "pass"


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("False,train", "False,test", "same rows are on different sides: train (2 rows, now 1), test (1 row, now 2)"),
        ("Cleo", "Dora", "identities of speaker changed in test"),
        ("1,Anna,True,train / 2,Bela", "1,Bela,True,train / 2,Anna", "identities of speaker changed in train"),
        ("Bela,False", "Bela,True", "labels changed in train"),
        ("3,", "4,", "rows changed in test"),
        ("test", "test / 3,Cleo,True,test", "rows changed in test"),
        ("test", "test / 4,Anna,True,excluded", "rows changed in excluded"),
        ("speaker", "user", "no column 'speaker'"),
    ],
)
def test_a_mismatch_says_what_changed_and_where(project, old, new, says):
    project("lock m.csv -o split.lock", ROWS)
    ran = project("check m.csv --lock split.lock", ROWS.replace(old, new))
    assert ran.named("error") == {"lock-mismatch"}
    assert says in ran.finding("lock-mismatch")["message"]


@pytest.mark.parametrize("claim", ["-k y", "--label speaker -k id", "--time id", "--missing block", "--id id"])
def test_the_lock_holds_under_another_claim(project, claim):
    project("lock m.csv -o split.lock", ROWS)
    assert "lock-mismatch" not in project(f"check m.csv --lock split.lock {claim}").named("error")
    assert "lock-mismatch" in project(f"check m.csv --lock split.lock {claim}", ROWS.replace("Anna", "Dora")).named(
        "error"
    )


def test_a_lock_names_nobody_and_is_replaced_only_by_force(project):
    assert (
        project("lock m.csv --fold person -k speaker -o split.lock", "speaker,person / Anna,Anna / Bela,Bela").code == 0
    )
    assert "anna" not in Path("split.lock").read_text().lower()
    assert "--force" in project("lock m.csv -o split.lock", ROWS).err
    assert project("lock m.csv -o split.lock --force").code == 0


@pytest.mark.parametrize(
    ("text", "says"), [("{}", "not a lock"), ("[", "not a lock"), ('{"lock_version": 9}', "Upgrade")]
)
def test_a_bad_lock_is_refused(project, text, says):
    ran = project("check m.csv --lock split.lock", {"m.csv": ROWS, "split.lock": text})
    assert ran.code == 2
    assert says in ran.err


def test_a_stored_version_1_lock_still_matches(project):
    """If this fails, users' locks would too: never write the stored file again to make it pass."""
    stored = Path(__file__).parent / "stored"
    ran = project(f"check {stored}/version_1.parquet --time date --purged --lock {stored}/version_1.lock")
    assert ran.json["verdict"] == "pass"
    assert ran.json["recognised"][:2] == ["--key wearer", "--key pair=a,b"]


def test_the_report_gives_the_fingerprint_of_the_lock(project):
    manifest = SAMPLES / "study" / "manifest.parquet"
    assert (
        project(f"lock {manifest} -o split.lock").json["fingerprint"]
        in project.text(f"check {manifest} -f markdown").out
    )
