"""The Python functions, and the cross-validator."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection

import groupaudit

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"subject": RNG.integers(15, size=200), "y": RNG.integers(2, size=200)})


@pytest.mark.parametrize(
    ("splitter", "passes"),
    [
        (model_selection.GroupKFold(4), True),
        (model_selection.StratifiedGroupKFold(4), True),
        (model_selection.LeaveOneGroupOut(), True),
        (model_selection.GroupShuffleSplit(4, random_state=0), True),
        (model_selection.KFold(4, shuffle=True, random_state=0), False),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_scikit_learn_splitters_live_and_saved(project, splitter, passes):
    splits = list(splitter.split(FRAME, FRAME.y, FRAME.subject))
    report = groupaudit.check(FRAME, splits=iter(splits))
    assert report.passed == passes
    assert len(report.splits) == len(splits)

    FRAME.to_csv("rows.csv", index=False)
    project.write({"cv/.keep": ""})
    for number, (train, test) in enumerate(splits):
        np.save(f"cv/fold{number}_train.npy", train)
        np.save(f"cv/fold{number}_test.npy", test)
    ran = project("check cv -m rows.csv --id @row")
    assert ran.named("error") == (set() if passes else {"identity-overlap:subject"})
    assert len(ran.json["splits"]) == len(splits)


def test_positions_are_not_index_labels(project):
    frame = pd.DataFrame({"subject": list("AABB")}, index=[3, 0, 1, 2])
    assert groupaudit.check(frame, splits=[([0, 1], [2, 3])]).passed

    partial = groupaudit.check(frame, splits=[([0], [2])], ignore="vacuous-key")
    assert [finding.rule for finding in partial.findings] == ["excluded-rows"]

    repeated = groupaudit.check(frame, seen="subject", splits=[([0, 2], [0, 3])])
    assert "row-overlap" in [error.rule for error in repeated.errors]

    with pytest.raises(groupaudit.AuditError, match="outside"):
        groupaudit.check(frame, splits=[([0, 1], [2, 4])])


def test_members_join_by_id_under_splits(project):
    members = pd.DataFrame({"id": list("acbd"), "speaker": list("AABB")})
    report = groupaudit.check(pd.DataFrame({"id": list("abcd")}), members=members, splits=[([0, 1], [2, 3])])
    assert [(error.rule, error.identities) for error in report.errors] == [("identity-overlap", 2)]


def test_a_frame_for_each_side(project):
    report = groupaudit.check({"train": FRAME[:150], "test": FRAME[150:]}, key="subject")
    assert not report
    assert report.to_dict()["verdict"] == "fail"
    with pytest.raises(groupaudit.ViolationError, match="identity-overlap"):
        report.raise_for_violations()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [({"kye": "subject"}, "Did you mean 'key'"), ({"splits": []}, "split"), ({"key": [FRAME]}, "takes text")],
)
def test_a_wrong_call_is_an_error(project, arguments, says):
    with pytest.raises(groupaudit.AuditError, match=says):
        groupaudit.check(FRAME, **arguments)


def test_the_cross_validator_in_scikit_learn():
    from sklearn import config_context
    from sklearn.dummy import DummyClassifier

    cv = groupaudit.BlockKFold(3)
    features = np.zeros((len(FRAME), 1))
    assert len(model_selection.cross_val_score(DummyClassifier(), features, FRAME.y, groups=FRAME.subject, cv=cv)) == 3
    for routing in (False, True):
        with config_context(enable_metadata_routing=routing):
            search = model_selection.GridSearchCV(DummyClassifier(), {"strategy": ["prior", "uniform"]}, cv=cv)
            assert search.fit(features, FRAME.y, groups=FRAME.subject).n_splits_ == 3


def test_the_cross_validator_keeps_every_key_apart(project):
    rows = np.arange(120)
    groups = pd.DataFrame({"wearer": rows // 4, "watch": (rows + 2) // 4 + rows // 12})
    for given in (groups, groups.to_numpy()):
        splits = list(groupaudit.BlockKFold(5).split(groups, None, given))
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(120))
        assert groupaudit.check(groups, key="wearer,watch", splits=splits).passed


@pytest.mark.parametrize(
    "shape_of",
    [
        lambda y: y[:, None],
        pd.DataFrame,
        lambda y: np.column_stack([y, 1 - y]),
        lambda y: np.column_stack([np.arange(100) % 2, y]).astype(bool),
        lambda y: sparse.csc_array(np.column_stack([np.arange(100) % 2, y])),
        lambda y: sparse.csr_matrix(np.column_stack([np.arange(100) % 4, y])),
        lambda y: np.column_stack([np.arange(100) % 4, y]),
        lambda y: pd.DataFrame({"sex": list("FM") * 50, "rare": y}),
        lambda y: [["common", "rare"][: 1 + flag] for flag in y],
    ],
)
def test_the_cross_validator_balances_labels_that_come_in_columns(shape_of):
    groups = np.arange(100)
    is_rare = (groups < 10).astype(int)
    for seed in range(3):
        splits = groupaudit.BlockKFold(5, seed=seed).split(groups, shape_of(is_rare), groups)
        assert [is_rare[test].sum() for _, test in splits] == [2] * 5


def test_the_cross_validator_balances_measurements_by_their_deciles():
    groups = np.arange(200)
    targets = np.random.default_rng(0).normal(size=(200, 2))
    deciles = targets.argsort(axis=0).argsort(axis=0) // 20
    for _, test in groupaudit.BlockKFold(4).split(groups, targets, groups):
        for column in deciles[test].T:
            assert np.abs(np.bincount(column, minlength=10) - 5).max() <= 1


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"shuffle": True}, "shuffle"),
        ({"missing": "drop"}, "one of"),
        ({"n_splits": 1}, "folds"),
        ({"seed": -1}, "seed"),
    ],
)
def test_the_cross_validator_refuses_a_wrong_option_at_once(options, says):
    with pytest.raises(groupaudit.AuditError, match=says):
        groupaudit.BlockKFold(**options)


def test_a_list_of_a_path_and_a_table_keeps_the_rows_of_both(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("recordings")  # the name of tmp_path has the side word "test" in it
    monkeypatch.chdir(folder)
    (folder / "first.csv").write_text("id,speaker\na,ann\nb,bob\n")
    frame = pd.DataFrame({"id": ["c", "d"], "speaker": ["cy", "ann"]})
    groupaudit.split(["first.csv", frame], key="speaker", folds=2, output="out.csv")
    assert sorted(pd.read_csv("out.csv")["id"]) == ["a", "b", "c", "d"]
    assert groupaudit.blocks([frame, "first.csv"], key="speaker").groups.tolist() == [1, 0, 0, 2]


def test_a_leak_between_a_path_and_a_table_in_one_list_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first.csv").write_text("speaker,split\nann,train\nbob,test\n")
    frame = pd.DataFrame({"speaker": ["cy", "ann"], "split": ["train", "test"]})
    report = groupaudit.check(["first.csv", frame], key="speaker")
    assert "speaker ann is in train and test" in report.errors[0].message


def test_inspect_writes_a_path_and_its_column_to_the_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text("id,speaker\na,ann\nb,bob\n")
    (tmp_path / "split.csv").write_text("id,split\na,train\nb,test\n")
    groupaudit.inspect("split.csv", members=[("people.csv", "id")], key="speaker", output="claim.toml")
    assert '"people.csv:id"' in (tmp_path / "claim.toml").read_text()


class Subset:
    """As PyTorch's: its indices are positions in its data set, which may be a subset too."""

    def __init__(self, dataset, indices):
        self.dataset = dataset
        self.indices = indices


PAIRS = {"user": list("AABBCC")}
LAST_FOUR = Subset(range(6), [2, 3, 4, 5])


@pytest.mark.parametrize(
    ("splits", "sides", "passed"),
    [
        (([0, 1, 2], [3, 4, 5]), ["train", "test"], False),
        ([np.arange(4), np.arange(6) > 3], ["train", "test"], True),
        ({"Test": [4, 5], "dev": [2, 3], "train": range(2)}, ["train", "dev", "test"], True),
        ({0: [0, 1, 2], 1: [3, 4, 5]}, ["0", "1"], False),
        ([{"train": [0, 1], "test": [2, 3], "unused": [4, 5]}], ["train", "test"], True),
        (
            [Subset(range(6), [0, 1]), Subset(LAST_FOUR, [0, 1]), Subset(LAST_FOUR, [2, 3])],
            ["train", "val", "test"],
            True,
        ),
        ({"train": Subset(range(6), [0, 1, 2]), "test": Subset(LAST_FOUR, [3, 1])}, ["train", "test"], False),
    ],
)
def test_positions_as_a_training_script_has_them(splits, sides, passed):
    report = groupaudit.check(PAIRS, splits=splits)
    assert [side.name for side in report.splits[0].sides] == sides
    assert [error.rule for error in report.errors] == ([] if passed else ["identity-overlap"])


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        ([0, 1, 2], "must be"),
        ({"train": [0, 1]}, "must be"),
        ({"test": [0], "Test": [2], "train": [4]}, "must be"),
        ({0: ([0, 1], [2]), 1: ([2], [0, 1])}, "has no positions"),
        (([0, 1], Subset(range(2), [0, 1])), "a subset of 2 examples"),
    ],
)
def test_positions_that_are_no_split_are_refused(splits, cause):
    with pytest.raises(groupaudit.AuditError, match=cause):
        groupaudit.check(PAIRS, splits=splits)
