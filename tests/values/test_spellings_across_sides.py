"""One row, one identity or one example is found on two sides, however each side writes it."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from groupaudit.arrays.bridge import texts
from groupaudit.columns.spelling import appearances


def sides(header, train, test):
    return {"train.csv": f"{header} / {train}", "test.csv": f"{header} / {test}"}


@pytest.mark.parametrize("column", ["image_path", "audio_filepath", "utt_id", "uuid", "image_name"])
def test_a_row_is_found_under_a_less_usual_name(project, column):
    assert project("check .", sides(f"{column},session", "a,s1 / b,s1", "d,s2 / c,s2")).code == 0
    ran = project("check .", sides(f"{column},session", "a,s1 / b,s1", "a,s2 / c,s2"))
    assert ran.named("error") == {"row-overlap"}


@pytest.mark.parametrize(
    ("column", "train", "test"),
    [
        ("noise_path", "n.wav,a / m.wav,a", "n.wav,b"),
        ("utt_id", "0,a / 1,a / 2,a", "0,b / 1,b"),
        ("utt_id", "u0,a / u1,a / u0,c / u1,c", "u0,b / u1,b"),
        ("uuid", "NA,a / x,a", "NA,b / y,b"),
    ],
)
def test_what_is_no_row_id_may_recur(project, column, train, test):
    assert project("check .", sides(f"{column},speaker", train, test)).code == 0


def test_a_row_is_found_where_the_tables_name_their_ids_differently(project):
    files = {"train.csv": "image,session / a.png,s1 / b.png,s1", "test.csv": "filename,session / a.png,s2 / c.png,s3"}
    assert project("check .", files).named("error") == {"row-overlap"}


@pytest.mark.parametrize("column", ["image_path", "image_name"])
def test_a_new_split_keeps_the_lines_of_one_image_together(project, column):
    lines = " / ".join(f"{row // 2}.png,s{row}" for row in range(40))
    assert project("split m.csv --sizes train=.5,test=.5 -o new.csv", f"{column},session / {lines}").code == 0
    assert project(f"check new.csv --key {column}").code == 0


@pytest.mark.parametrize("path", ["x\\1.wav", "./x/1.wav"])
def test_a_path_is_one_row_on_any_system(project, path):
    files = sides("path,session", "x/1.wav,s1 / x/2.wav,s1", f"{path},s2")
    assert project("check .", files).named("error") == {"row-overlap"}


def test_a_counter_within_each_speaker_yields_to_a_unique_id(project):
    assert project("check .", sides("id,sample,speaker", "a,1,ann / b,2,ann", "c,1,bob / d,2,bob / e,1,cy")).code == 0
    ran = project("check .", sides("id,sample,speaker", "a,1,ann / b,2,ann", "c,2,bob / d,3,bob"))
    assert ran.named("error") == {"row-overlap"}


@pytest.mark.parametrize(
    "pair",
    [
        ("TCGA-A1-0001", "TCGA.A1.0001"),
        ("Jos\u00e9", "Jose"),
        ("Jos\u00e9", "Jos\u00c3\u00a9"),
        ("O'Neil", "O\u2019Neil"),
        ("O'Neil", "O\u00e2\u20ac\u2122Neil"),
        ("Lee, Ann", "Lee,Ann"),
        ("007", '="007"'),
        ("100000", "100,000"),
        ("100000", "'1e+05'"),
        ("3,4", "(3.0; 4.0)"),
        ("ab12", "\\xab12"),
        ("09:30:00.5", "09:30:00.500"),
        ("2024-01-31", "2024-01-30T18:30:00-05:30"),
    ],
)
def test_spellings_that_look_alike(pair):
    assert appearances(texts(pair)).tolist() == [0, 0]


@pytest.mark.parametrize("pair", [("1.1", "11"), ("1_12", "11_2"), ("1.1", "1.10"), (".5", "-5"), ("\u304b", "\u304c")])
def test_spellings_that_stay_different(pair):
    assert appearances(texts(pair)) is None


@pytest.mark.parametrize(
    ("train", "test"),
    [("p1.nii.gz / p2.nii.gz", "p1 / p3"), ("/data/a.png / /data/b.png", "c / a"), ("02 / 1", "sub-01 / sub-03")],
)
def test_a_side_in_another_style_is_asked_about(project, train, test):
    ran = project.text("check .", sides("subject", train, test))
    assert ran.code == 2
    assert "that those of another lack" in ran.err
    assert project("check . -k subject --exact").code == 0


@pytest.mark.parametrize(("train", "test"), [("train_1 / train_2", "test_1"), ("sub-01 / sub-02", "03")])
def test_styles_that_hide_nothing_pass(project, train, test):
    assert project("check .", sides("subject", train, test)).code == 0


def save_images(*images):
    pq.write_table(pa.table({"image": list(images), "split": ["train", "test"]}), "m.parquet")


def test_a_saved_image_is_its_bytes(project):
    save_images({"bytes": b"same", "path": "a.png"}, {"bytes": b"same", "path": "b.png"})
    assert "content-overlap:image" in project("check m.parquet --content image").named("error")
    save_images({"bytes": b"one", "path": "a.png"}, {"bytes": b"two", "path": "a.png"})
    assert project("check m.parquet --content image").code == 0


def test_an_image_with_only_a_path_cannot_be_compared(project):
    save_images({"bytes": None, "path": "a.png"}, {"bytes": None, "path": "b.png"})
    project.write({"m.jsonl": '{"image": {"bytes": null, "path": "a.png"}, "split": "train"} / {"split": "test"}'})
    for manifest in ("m.parquet", "m.jsonl"):
        ran = project.text(f"check {manifest} --content image")
        assert ran.code == 2
        assert "a path and no bytes" in ran.err


def test_a_missing_content_column_is_reported_for_its_own_option(project):
    ran = project.text("check . --content text", {"train.csv": "text,y / a,1", "test.csv": "sentence,y / a,1"})
    assert "no column 'text' for --content" in ran.err


def test_a_list_of_files_is_refused(project):
    files = {"m.jsonl": '{"image": ["a", "b"], "split": "train"} / {"image": ["c"], "split": "test"}'}
    ran = project.text("check m.jsonl --files image", files)
    assert ran.code == 2
    assert "its cells are lists" in ran.err


def test_a_prefix_before_a_code_hides_no_identity(project):
    table = "subject,split / sub-CC11,train / sub-CC12,train / CC13,test / CC12,test"
    assert "has a prefix or a suffix that those of another lack" in project.text("check m.csv", table).err
    assert project("check m.csv", table.replace("/ CC12", "/ CC14")).code == 0
