"""A lock matches the data that it was written for, however that is saved or typed, and nothing else."""

import copy
import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from conftest import SAMPLES
from pyarrow import parquet

STORED = Path(__file__).parents[1] / "stored"
ROWS = "id,speaker,y,split / 1,Anna,True,train / 2,Bela,False,train / 3,Cleo,True,test"

BOXES = {
    "sides.csv": "id,split / r1,train / r2,test",
    "boxes.csv": "id,speaker,label / r1,A,cat / r1,A,dog / r2,B,cat",
}
BOXES_SWAPPED = {"boxes.csv": "id,speaker,label / r2,B,cat / r1,A,dog / r1,A,cat"}

SCANS = dict.fromkeys(["d/train/p1_a.png", "d/train/p1_b.png", "d/test/p2_a.png"], "pixels")
PATIENT_IN_NAME = r"--derive 'patient=id:(p\d+)_[^/]*$'"


def mismatches(ran):
    """List what a check says has changed. The check must have reached a verdict."""
    assert ran.code in (0, 1), ran.err
    return [finding["message"] for finding in ran.json["findings"] if finding["rule"] == "lock-mismatch"]


def fingerprint_of(project, arguments, files=None):
    ran = project(f"lock {arguments} -o any.lock --force", files)
    assert ran.code == 0, ran.err
    return ran.json["fingerprint"]


def labelled_table(labels):
    """Make a table with a row for each label. The last row is the test side."""
    lines = [f"r{number},s{number},{label},train" for number, label in enumerate(labels)]
    lines[-1] = lines[-1].replace("train", "test")
    return " / ".join(["id,speaker,target,split", *lines])


# What a lock catches


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "False,train",
            "False,test",
            "different sides: train (lost 1 row: 2 then, 1 now), test (gained 1 row: 1 then, 2 now)",
        ),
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
    command = f"check m.csv --lock split.lock {claim}"
    assert not mismatches(project(command))
    assert "lock-mismatch" in project(command, ROWS.replace("Anna", "Dora")).named("error")


def test_a_measured_label_is_covered(project):
    measurements = [number + 0.5 for number in range(30)]
    project("lock m.csv -o split.lock", labelled_table(measurements))
    ran = project("check m.csv --lock split.lock", labelled_table([0.5000000000000001, *measurements[1:]]))
    assert mismatches(ran) == ["labels changed in train"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["1.1", "1.10", "2"], ["1.10", "1.1", "2"]),
        (["007", "8", "9"], ["7", "8", "9"]),
        (["NA", "EU", "AS"], ["", "EU", "AS"]),
        (["9007199254740993", "0.5", "1"], ["9007199254740992", "0.5", "1"]),
    ],
)
def test_labels_that_are_codes_stay_text(project, before, after):
    project("lock m.csv -o split.lock", labelled_table(before))
    assert mismatches(project("check m.csv --lock split.lock", labelled_table(after))) == ["labels changed in train"]


@pytest.mark.parametrize("second_line", ["r1,A,bird", "r1,A,cat", "r1,A,", "r1,A,dog / r1,A,dog"])
def test_every_line_of_a_row_is_covered(project, second_line):
    project("lock sides.csv -m boxes.csv -o split.lock", BOXES)
    edited = {"boxes.csv": BOXES["boxes.csv"].replace("r1,A,dog", second_line)}
    ran = project("check sides.csv -m boxes.csv --lock split.lock", edited)
    assert mismatches(ran) == ["labels changed in train"]


def test_a_renamed_media_file_is_a_change(project):
    project(f"lock d {PATIENT_IN_NAME} -o split.lock", SCANS)
    Path("d/train/p1_b.png").rename("d/train/p1_c.png")
    assert mismatches(project(f"check d {PATIENT_IN_NAME} --lock split.lock")) == ["rows changed in train"]


def test_listed_positions_are_covered(project):
    files = {"train.txt": "0 / 1", "test.txt": "2", "people.csv": "speaker,age / A,1 / A,2 / B,3 / B,4"}
    arguments = "train.txt test.txt -m people.csv --id @row"
    project(f"lock {arguments} -o split.lock", files)
    assert mismatches(project(f"check {arguments} --lock split.lock", {"test.txt": "3"})) == ["rows changed in test"]


def test_only_the_split_that_changed_is_named(project):
    table = "id,speaker,a,b / 1,A,train,test / 2,B,test,train / 3,C,train,train"
    project("lock m.csv --split a --split b -o split.lock", table)
    ran = project("check m.csv --split b --split a --lock split.lock", table.replace("C,train", "C,test"))
    assert len(mismatches(ran)) == 1
    assert ran.finding("lock-mismatch")["split"] == "a"


# What a lock does not depend on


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


@pytest.mark.parametrize("spelling", ["{!r}", "{:.17g}", "{:.18e}", "{:.17E}"])
def test_a_measured_label_gives_one_lock_in_csv_and_parquet(project, spelling):
    generator = random.Random(0)
    numbers = [generator.gauss(0, 1) * 10 ** generator.randint(-12, 20) for _ in range(60)]
    numbers = [number for number in numbers if not 1e15 < abs(number) < 1e17]  # some writers spell these as ids
    numbers += [1e-05, 100000.0, 0.0, -0.0, float("inf"), float("nan")]
    from_csv = fingerprint_of(project, "m.csv", labelled_table(map(spelling.format, numbers)))

    columns = {
        "id": [f"r{position}" for position in range(len(numbers))],
        "speaker": [f"s{position}" for position in range(len(numbers))],
        "target": numbers,
        "split": [*("train" for _ in numbers[1:]), "test"],
    }
    parquet.write_table(pa.table(columns), "m.parquet")
    assert fingerprint_of(project, "m.parquet") == from_csv


def test_padded_numbers_are_the_same_labels(project):
    plain = fingerprint_of(project, "m.csv", labelled_table(["0.5", "1.25", "", "100000"]))
    assert fingerprint_of(project, "m.csv", labelled_table(["0.500", "1.250", "NA", "1e+05"])) == plain


def test_the_order_of_the_lines_of_a_row_does_not_matter(project):
    arguments = "sides.csv -m boxes.csv"
    assert fingerprint_of(project, arguments, BOXES) == fingerprint_of(project, arguments, BOXES_SWAPPED)


def test_ids_that_are_counted_off_do_not_tie_the_order(project):
    forward = fingerprint_of(project, "m.csv --id @row", "speaker,split / A,train / B,train / C,test")
    assert fingerprint_of(project, "m.csv --id @row", "speaker,split / C,test / B,train / A,train") == forward


def test_the_order_of_files_splits_and_keys_does_not_matter(project):
    files = {
        "1.csv": "user,site,a,b / A,x,train,test / B,y,test,train",
        "2.csv": "b,a,site,user / train,train,z,C",
    }
    forward = fingerprint_of(project, "1.csv 2.csv --split a --split b -k user -k site", files)
    assert fingerprint_of(project, "2.csv 1.csv --split b --split a -k site -k user") == forward


def test_an_embargo_does_not_change_the_times(project):
    project("lock m.csv --time t -o split.lock", "user,t,split / A,1,train / B,5,test / C,,excluded")
    assert not mismatches(project("check m.csv --time t --embargo 0.5 --lock split.lock"))


@pytest.mark.parametrize(
    "typed", ["./d/", "d/../d", "d//", "{here}/d", "d/train d/test", "{here}/d/test/ d/train", "'d/*'", "moved/copy"]
)
def test_a_media_folder_gives_one_lock_however_it_is_typed(project, typed):
    expected = fingerprint_of(project, f"d {PATIENT_IN_NAME}", SCANS)
    shutil.copytree("d", "moved/copy")
    assert fingerprint_of(project, f"{typed.format(here=Path.cwd())} {PATIENT_IN_NAME}") == expected


@pytest.mark.parametrize(("folder", "typed"), [("d", "."), ("d", "train test"), ("d/train", ". ../test")])
def test_a_media_folder_gives_one_lock_from_any_working_folder(project, monkeypatch, folder, typed):
    project(f"lock d {PATIENT_IN_NAME} -o split.lock", SCANS)
    lock = Path("split.lock").resolve()
    monkeypatch.chdir(folder)
    assert not mismatches(project(f"check {typed} {PATIENT_IN_NAME} --lock {lock}"))


@pytest.mark.parametrize(
    "options", ["--fold @path", "--per @path", "-k @path", "-k file=@path", "-k @path/user", "--id @path/user"]
)
def test_the_paths_of_tables_give_one_lock_however_they_are_typed(project, options):
    files = {"d/A.csv": "user,part / u1,train / u2,test", "d/B.csv": "user,part / u3,train / u4,test"}
    options += " --split part"
    expected = fingerprint_of(project, f"d {options}", files)
    shutil.copytree("d", "Moved/copy")
    assert fingerprint_of(project, f"{Path.cwd()}/Moved/copy/B.csv ./Moved/copy/A.csv {options}") == expected


# The file


def test_a_lock_names_nobody_and_is_replaced_only_by_force(project):
    ran = project("lock m.csv --fold person -k speaker -o split.lock", "speaker,person / Anna,Anna / Bela,Bela")
    assert ran.code == 0
    assert "anna" not in Path("split.lock").read_text().lower()
    assert "--force" in project("lock m.csv -o split.lock", ROWS).err
    assert project("lock m.csv -o split.lock --force").code == 0


def test_the_report_gives_the_fingerprint_of_the_lock(project):
    manifest = SAMPLES / "study" / "manifest.parquet"
    assert fingerprint_of(project, manifest) in project.text(f"check {manifest} -f markdown").out


@pytest.mark.parametrize(
    ("text", "says"),
    [("{}", "not a lock"), ("[", "not a lock"), ("[]", "not a lock"), ('{"lock_version": 9}', "Upgrade")],
)
def test_a_bad_lock_is_refused(project, text, says):
    ran = project("check m.csv --lock split.lock", {"m.csv": ROWS, "split.lock": text})
    assert ran.code == 2
    assert says in ran.err


def test_a_lock_that_covers_more_than_can_be_compared_asks_for_an_upgrade(project):
    project("lock m.csv -o split.lock", ROWS)
    document = json.loads(Path("split.lock").read_text())
    document["columns"]["sketches"] = ["text"]
    ran = project("check m.csv --lock split.lock", {"split.lock": json.dumps(document)})
    assert ran.code == 2
    assert "Upgrade" in ran.err


def fields_of(container):
    """Give every field below a JSON value, as its container and its key or position."""
    keys = list(container) if isinstance(container, dict) else range(len(container))
    for key in keys:
        yield container, key
        if isinstance(container[key], dict | list):
            yield from fields_of(container[key])


WRONG_ANYWHERE = [0, -1, 2.0, float("inf"), "", "\ud800", {}, {"rows": 1}, [[]], [7], [None]]


@pytest.mark.parametrize("version", [1, 2])
def test_a_lock_with_any_malformed_field_is_refused(project, version):
    original = json.loads((STORED / f"version_{version}.lock").read_text())
    generator = random.Random(version)
    for position in range(len(list(fields_of(original)))):
        document = copy.deepcopy(original)
        container, key = list(fields_of(document))[position]
        if isinstance(container, dict) and generator.random() < 0.25:
            del container[key]
        else:
            container[key] = generator.choice(WRONG_ANYWHERE)
        ran = project("check m.csv --lock split.lock", {"m.csv": ROWS, "split.lock": json.dumps(document)})
        assert ran.code == 2, document
        assert "split.lock is not a lock file: " in ran.err


def test_a_lock_whose_label_is_no_column_does_not_match(project):
    project("lock m.csv -o split.lock", ROWS)
    edited = {"split.lock": Path("split.lock").read_text().replace('"y"', '"@row"')}
    assert mismatches(project("check m.csv --lock split.lock", edited)) == [
        "the lock: there is no column '@row' in m.csv"
    ]


def test_a_lock_with_no_splits_is_refused(project):
    document = json.loads((STORED / "version_2.lock").read_text()) | {"splits": []}
    ran = project("check m.csv --lock split.lock", {"m.csv": ROWS, "split.lock": json.dumps(document)})
    assert ran.code == 2
    assert "is not a lock file" in ran.err


# Stored locks. If one of these fails, users' locks would too: never write a stored file again to make it pass.


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_lock_still_matches(project, version):
    ran = project(f"check {STORED}/version_1.parquet --time date --purged --lock {STORED}/version_{version}.lock")
    assert ran.json["verdict"] == "pass"
    assert ran.json["recognised"][:2] == ["--key wearer", "--key pair=a,b"]


def test_version_1_covers_the_first_label_of_a_row(project):
    command = f"check sides.csv -m boxes.csv --lock {STORED}/version_1_boxes.lock"
    assert not mismatches(project(command, BOXES))
    assert mismatches(project(command, BOXES_SWAPPED)) == ["labels changed in train"]


def test_version_1_leaves_a_measured_label_out(project):
    table = labelled_table([number + 0.25 for number in range(30)])
    command = f"check m.csv --lock {STORED}/version_1_measured.lock"
    assert not mismatches(project(command, table))
    assert mismatches(project(command, table.replace("s29", "s30"))) == ["identities of speaker changed in test"]


def test_version_1_covers_paths_as_they_were_typed(project):
    options = f"{PATIENT_IN_NAME} --lock {STORED}/version_1_media.lock"
    assert not mismatches(project(f"check d {options}", SCANS))
    assert mismatches(project(f"check d/../d {options}")) == ["rows changed in train, test"]


def test_version_2_covers_paths_and_measured_labels_as_it_did(project):
    files = SCANS | {"doses.csv": "patient,target / p1,1e-05 / p1,2.50 / p1,NaN / p2,1e+05"}
    ran = project(f"check d {PATIENT_IN_NAME} -m doses.csv:patient --lock {STORED}/version_2_media.lock", files)
    assert not mismatches(ran)


def test_version_2_covers_a_column_that_counts_anew_as_the_row_id(project):
    command = f"check m.csv --lock {STORED}/version_2_counter.lock"
    assert not mismatches(project(command, "id,user,split / 0,A,train / 1,A,train / 0,B,test"))
    assert mismatches(project(command, "id,user,split / 0,A,train / 2,A,train / 0,B,test"))
