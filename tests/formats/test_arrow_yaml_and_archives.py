"""Arrow, YAML, .npz, packed files and the tables that other programs write in their own way."""

import bz2
import gzip
import io
import lzma
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import dataset, parquet
from saving import audit, read_table, rows_of, save, scratch_folder  # noqa: F401
from sklearn.model_selection import GroupKFold

import groupaudit
from groupaudit.errors import AuditError
from groupaudit.formats.storage import limits

COLUMNS = {"speaker": ["007", "7x", "007"], "split": ["train", "train", "test"]}
CSV = b"speaker,split\n007,train\n7x,train\n007,test\n"
ONE_LEAK = ({"train": 2, "test": 1}, 1)


def arrow(table, *, new_writer=pa.ipc.new_file, compression=None):
    content = io.BytesIO()
    with new_writer(content, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table, max_chunksize=2)
    return content.getvalue()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def npz(**arrays):
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def whole(table):
    return {heading: cells.to_pylist() for heading, cells in table.whole()}


PACKERS = {
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped({"d/": "", "d/m.csv": data, "__MACOSX/d/._m.csv": "x"}),
}
SAVED = {
    **{f"m.csv.{suffix}": pack(CSV) for suffix, pack in PACKERS.items()},
    "m.zip": zipped({"m.json": pd.DataFrame(COLUMNS).to_json(orient="records")}),
    "m.feather": arrow(pa.table(COLUMNS), compression="zstd"),
    "m.arrow": arrow(pa.table(COLUMNS), new_writer=pa.ipc.new_stream),
    "m.npz": npz(**COLUMNS, seed=3),
    "m.yaml": "- {speaker: 007, split: train}\n- {speaker: 7x, split: train}\n- {speaker: 007, split: test}\n",
    **{f"{way}.json": pd.DataFrame(COLUMNS).to_json(orient=way) for way in ("columns", "index", "split", "table")},
    "r.tsv": '"speaker"\t"split"\n"a"\t"007"\t"train"\n"b"\t"7x"\t"train"\n"c"\t"007"\t"test"\n',
    "r.csv": "speaker,split\n1,007,train\n2,7x,train\n3,007,test\n",
}


@pytest.mark.parametrize("path", SAVED)
def test_a_table_is_audited_and_comes_back_whole(path):
    save(path, SAVED[path])
    assert audit(path) == ONE_LEAK
    assert whole(read_table(path)).items() >= COLUMNS.items()


@pytest.mark.parametrize("path", [path for path in SAVED if isinstance(SAVED[path], bytes)])
def test_a_file_that_is_cut_short_is_refused(path):
    with pytest.raises(AuditError, match=r"could not be read|not a whole|damaged"):
        audit(save(path, SAVED[path][:-25]))


@pytest.mark.parametrize("suffix", ["bz2", "xz", "zst"])
def test_packed_files_that_were_joined_are_read_to_the_end(suffix):
    pack = PACKERS[suffix]
    assert audit(save(f"m.csv.{suffix}", pack(CSV[:-9]) + pack(CSV[-9:]))) == ONE_LEAK


@pytest.mark.parametrize("suffix", PACKERS)
def test_every_packing_has_the_limit(suffix, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED", limits.MIB)
    with pytest.raises(AuditError, match="more than the limit of 1 MiB"):
        audit(save(f"m.csv.{suffix}", PACKERS[suffix](CSV + b"%s,train\n" % (b"x" * 2 * limits.MIB))))


def alias_bomb():
    levels = [f"l{level}: &l{level} [{', '.join([f'*l{level - 1}'] * 9)}]" for level in range(1, 12)]
    return "\n".join(["l0: &l0 [a, b]", *levels, "train: *l11"])


REFUSED = {
    "an archive of 2 files": ("m.zip", zipped({"train.csv": CSV, "test.csv": CSV})),
    "goes on after its table": ("m.arrow", SAVED["m.arrow"] * 2),
    "pickled objects": ("m.npz", npz(train=np.array([{}]), test=[1])),
    "not a flat list": ("m.npz", npz(x_train=np.zeros((2, 2)), x_test=np.zeros((2, 2)))),
    "neither sides nor columns": ("m.npz", npz(first=[1, 2], second=[3])),
    "never constructed": ("m.yaml", "train: !!python/object/apply:builtins.list [[a]]\ntest: [b]"),
    "more than the limit": ("m.yaml", alias_bomb()),
    "stands for nothing": ("m.yaml", "train: &a [*a]"),
    "nested deeper": ("m.yaml", "train: " + "[" * 900 + "]" * 900),
    "deeper than can be read": ("m.json", '["' + "]" * 5000 + '", ' + "[" * 5000 + "]" * 5001),
    "a key here is a list": ("m.yaml", "[a, b]: [c]"),
    "one key twice": ("m.yaml", "train: [a]\ntest: [a]\ntest: [b]"),
    "m.yaml:2: this is not valid YAML": ("m.yaml", "train: [a]\ntest: ]"),
    "Add the missing name": ("m.tsv", "speaker\tsplit\nx\ta\ttrain\ny\ta\ttest\n"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_safely_is_refused(cause):
    with pytest.raises(AuditError, match=cause):
        audit(save(*REFUSED[cause]), id="speaker")


def test_an_npz_has_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED", limits.MIB)
    with pytest.raises(AuditError, match="more than the limit of 1 MiB"):
        audit(save("m.npz", npz(train=np.zeros(limits.MIB), test=[1])))


def test_arrow_keeps_types_records_and_the_index():
    frame = pd.DataFrame({"by": [{"name": "a"}, {"name": "a"}], "gain": [0.5, None], "split": ["train", "test"]})
    table = pa.Table.from_pandas(frame.set_axis(pd.RangeIndex(5, 7, name="clip")))
    save("m.feather", arrow(table))
    assert audit("m.feather", key="by.name") == ({"train": 1, "test": 1}, 1)
    assert whole(read_table("m.feather")) == {"clip": [5, 6], **table.to_pydict()}


def test_categories_as_polars_saves_them_can_be_written_again():
    speakers = pa.DictionaryArray.from_arrays(pa.array([0, 1, 0], pa.uint32()), pa.array(["a", "b"], pa.string_view()))
    save("m.arrow", arrow(pa.table({"speaker": speakers, "split": COLUMNS["split"]})))
    groupaudit.repair("m.arrow", strategy="drop-train", output="o.parquet")
    assert parquet.read_table("o.parquet")["speaker"].to_pylist() == ["a", "b", "a"]


def test_yaml_scalars_are_text_and_aliases_are_followed():
    save("m.yaml", "user: u\ndata:\n  train: [007, no, 1.10]\n  val: &held [8, false, 1.1]\n  test: *held\n  notes:\n")
    assert audit("m.yaml", key="id") == ({"train": 3, "val": 3, "test": 3}, 3)


def test_a_yaml_key_is_never_missing_and_a_mapping_may_be_merged():
    save("m.yaml", "- &first {null: ~, speaker: a}\n- {<<: *first, null: x}\n")
    assert whole(read_table("m.yaml")) == {"null": [None, "x"], "speaker": ["a", "a"]}


def test_bytes_that_are_not_text_are_compared_and_kept():
    ids = np.array([b"a", b"\xff"])
    assert audit(save("m.npz", npz(train=ids, test=ids[1:])), key="id") == ONE_LEAK
    assert whole(read_table(save("m.npy", ids))) == {"id": [b"a", b"\xff"]}


def test_periods_and_intervals_are_read_as_pandas_shows_them():
    months = pd.PeriodIndex(["2020-01", None, "2020-03"], freq="M")
    pd.DataFrame({"month": months, "age": pd.IntervalIndex.from_breaks([0, 5, 7, 9])}).to_parquet("m.parquet")
    assert rows_of(read_table("m.parquet")) == [["2020-01", "(0, 5]"], [None, "(5, 7]"], ["2020-03", "(7, 9]"]]


@pytest.mark.parametrize("path", ["m.parquet", "m.arrow"])
def test_a_late_field_of_a_json_column_is_found_if_an_option_names_it(path):
    table = pa.table({"by": pa.array(['{"site": 1}'] * 1000 + ['{"name": "a"}'], pa.json_())})
    save(path, table if path == "m.parquet" else arrow(table))
    assert read_table(path).names == ["by", "by.site"]
    assert read_table(path, expected=frozenset(["by.name"])).names == ["by", "by.site", "by.name"]


@pytest.mark.parametrize(
    "sides", [{"train": [0, 1], "test": [2]}, {"train": [True, True, False], "test": [False, False, True]}]
)
def test_an_npz_of_positions_or_masks(sides):
    save("m.npz", npz(**sides, features=np.ones((3, 4)), labels=[0, 1, 0], seed=1))
    assert audit("m.npz", members={"speaker": COLUMNS["speaker"]}, id="@row") == ONE_LEAK


def test_positions_that_savetxt_wrote():
    np.savetxt("train.txt", [0, 1], header="rows")
    np.savetxt("test.txt", [2])
    assert audit(["train.txt", "test.txt"], members={"speaker": COLUMNS["speaker"]}, id="@row") == ONE_LEAK


def test_an_object_keyed_by_row_id():
    records = {"u1": {"speaker": "a", "split": "train"}, "u2": {"speaker": "a", "split": "test"}}
    for document in (records, {"version": "1", "taxonomy": [{"node": 1}], "database": records}):
        assert rows_of(read_table(save("m.json", document))) == [["u1", "a", "train"], ["u2", "a", "test"]]
    with_own_id = read_table(save("m.json", {"u1": {"id": 5}, "u2": {"id": 6}}))
    assert whole(with_own_id) == {"key": ["u1", "u2"], "id": [5, 6]}
    assert whole(read_table(save("m.json", {"u1": "train", "u2": "test"})))["split"] == ["train", "test"]


GLOSSES = [
    {"word": "tea", "clips": [{"signer": 1, "split": "train", "box": [1, 2]}, {"signer": 2, "split": "test"}]},
    {"word": "sun", "clips": []},
    {"word": "rain", "clips": [{"signer": 2, "split": "train"}]},
]


def test_inner_records_that_have_the_side_are_rows():
    save("m.json", GLOSSES)
    assert audit("m.json", split="clips.split", key="clips.signer") == ONE_LEAK
    assert whole(read_table("m.json")) == {
        "word": ["tea", "tea", "rain"],
        "clips.signer": [1, 2, 2],
        "clips.split": ["train", "test", "train"],
        "clips.box": [[1, 2], None, None],
    }


def test_inner_records_stay_inside_a_record_that_has_a_side():
    save("m.json", [{**GLOSSES[0], "split": "train"}, {**GLOSSES[2], "split": "test"}])
    assert audit("m.json", key="clips.signer") == ({"train": 1, "test": 1}, 1)


def test_an_option_may_name_any_inner_field_as_the_fold():
    save("m.json", [{"clips": [{"round": 0}, {"round": 1}]}])
    assert read_table("m.json").rows == 1
    assert read_table("m.json", side_columns=frozenset(["clips.round"])).rows == 2


def test_bare_paths_beside_records_are_images():
    save("m.json", {"training": [{"image": "p1_a"}, {"image": "p2_a"}], "test": ["p1_b"]})
    assert audit("m.json", derive=r"patient=image:(p\d)") == ({"training": 2, "test": 1}, 1)


RUNS_ON = 'track\tspeaker\tsplit\ttitle\tbpm\ttags\nt1\ta\ttrain\tA b\t1\tx\t"y"z\nt2\tb\ttrain\t"c\td"\t2\tz\n'
RUNS_ON += "t3\ta\ttest\te\t3\tx\ty\tz\n"


def test_a_last_column_may_run_on():
    save("m.tsv", RUNS_ON)
    assert audit("m.tsv") == ONE_LEAK
    written = whole(read_table("m.tsv"))
    assert written["title"] == ["A b", "c\td", "e"]
    assert written["tags"] == ['x\t"y"z', "z", "x\ty\tz"]


@pytest.mark.parametrize("key", ["bpm", "tags"])
def test_no_column_in_use_may_be_last_or_follow_free_text(key):
    with pytest.raises(AuditError, match=r"m\.tsv:2: this line has more fields"):
        audit(save("m.tsv", RUNS_ON), key=key)


def test_a_recognised_key_that_runs_on_is_not_passed_over():
    with pytest.raises(AuditError, match="this line has more fields"):
        audit(save("m.tsv", "split\tsite\tspeaker\ntrain\tx\ta\tb\ntest\ty\tb\n"))


def test_a_first_line_that_equals_the_given_names_is_the_whole_header():
    table = read_table(save("m.csv", "ID,speaker,split\nr1,a,train\n"), columns=("id", "speaker"))
    assert whole(table) == {"ID": ["r1"], "speaker": ["a"], "split": ["train"]}


def test_a_gzipped_part_with_no_rows():
    save("d/part-0.csv.gz", gzip.compress(b""))
    with pytest.raises(AuditError, match="is empty"):
        audit("d")
    save("d/part-1.csv.gz", gzip.compress(CSV))
    assert audit("d") == ONE_LEAK


def test_a_filtered_arrow_dataset():
    parquet.write_to_dataset(pa.table(COLUMNS), "d", partition_cols=["split"])
    data = dataset.dataset("d", partitioning="hive")
    assert audit(data) == ONE_LEAK
    assert audit(data.filter(dataset.field("speaker") == "007")) == ({"train": 1, "test": 1}, 1)


def test_a_lazy_frame():
    polars = pytest.importorskip("polars")
    assert audit(polars.LazyFrame(COLUMNS)) == ONE_LEAK


class Dataset:
    """The part of Hugging Face's Dataset that the reader uses. `rows` are those that a filter left."""

    def __init__(self, data, rows):
        self.data = data
        self._indices = pa.table({"indices": rows})

    def __len__(self):
        return len(self._indices)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.data.take(self._indices["indices"]).to_pylist())


def test_a_hugging_face_dataset_has_only_its_remaining_rows(monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", SimpleNamespace(Dataset=Dataset))
    table = pa.table(COLUMNS)
    assert audit(Dataset(table, [1, 2])) == ({"train": 1, "test": 1}, 0)
    speakers = table.select(["speaker"])
    assert audit({"train": Dataset(speakers, [0, 1]), "test": Dataset(speakers, [2])}) == ONE_LEAK


def test_a_cross_validator_is_named_as_one():
    with pytest.raises(AuditError, match=r"is a cross-validator \(GroupKFold\)"):
        groupaudit.check(GroupKFold(), members=COLUMNS)
