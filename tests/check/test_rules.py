"""Each rule, on the smallest split that shows it."""

from typing import NamedTuple

import pytest


class Case(NamedTuple):
    """A check of m.csv, and its findings as `rule` or `rule:key` with spaces between them."""

    files: str | dict[str, str]
    """The text of m.csv, or that of every file by its name."""
    options: str = ""
    errors: str = ""
    """All the errors."""
    warnings: str = ""
    """Some of the warnings."""


PEOPLE = "id,speaker / r1,A / r2,A / r3,B / r4,C"
BRIDGED = "speaker,device,split / A,X,train / A,Y,train / B,Y,train / C,Z,test / D,Z,test / B,Z,{}"
NESTED = "id,speaker,outer,inner,split / 1,A,0,,train / 2,B,0,,train / 3,C,0,,test / 1,A,0,0,train / {},0,0,test"

CASES = {
    "one speaker on two sides": Case(
        files="speaker,split / A,train / A,test",
        errors="identity-overlap:speaker",
    ),
    "val against test": Case(
        files="PatientID,Set / A,TRAIN / B,val / B,Test",
        errors="identity-overlap:patientid",
    ),
    "two test sets": Case(
        files="user,split / A,train / B,test_a / B,test_b",
        errors="identity-overlap:user",
    ),
    "folds, one spelt as a float": Case(
        files="subject,kfold / A,1 / A,1.0 / B,-1 / B,-1",
    ),
    "keys have their own namespaces": Case(
        files="speaker,device,split / 1,2,train / 2,1,test",
    ),
    "two keys are not a tuple": Case(
        files="user,site,split / A,N,train / B,N,test",
        options="-k user,site",
        errors="identity-overlap:site",
    ),
    "pooled columns": Case(
        files="a,b,split / P,Q,train / R,P,test",
        options="-k who=a,b",
        errors="identity-overlap:who",
    ),
    "half a pair": Case(
        files="a,b,split / P,Q,train / R,,test",
        options="-k who=a,b",
        errors="missing-identity:who",
    ),
    "scoped key": Case(
        files="site,pt,split / N,1,train / S,1,test",
        options="-k site/pt",
        warnings="scoped-overlap:site/pt",
    ),
    "scoped parts stay apart": Case(
        files="a,b,split / x/y,z,train / x,y/z,test / 1,12,train / 11,2,test",
        options="-k k=a/b",
    ),
    "scoped, with no scope": Case(
        files="a,b,split / N,1,train / S,2,test / ,1,test",
        options="-k k=a/b",
        errors="missing-identity:k",
    ),
    "scoped look-alike": Case(
        files="a,b,split / N,01,train / n,1,test",
        options="-k k=a/b",
        errors="lookalike-identity:k",
    ),
    "a column name beats the syntax": Case(
        files="a/b,split / 1,train / 1,test",
        options="-k a/b",
        errors="identity-overlap:a/b",
    ),
    "a bridge": Case(
        files=BRIDGED.format("test"),
        errors="identity-overlap:speaker",
        warnings="no-feasible-split",
    ),
    "an excluded bridge": Case(
        files=BRIDGED.format("unused"),
        warnings="excluded-rows",
    ),
    "one row on two sides": Case(
        files="image,user,split / x,A,train / x,B,test",
        errors="row-overlap",
    ),
    "any candidate id": Case(
        files="id,file,user,split / 1,x,A,train / 2,x,B,test",
        errors="row-overlap",
    ),
    "a two-column id": Case(
        files="d,f,user,split / a,1,A,train / b,1,B,test",
        options="--id d/f",
    ),
    "a repeated row": Case(
        files="id,user,split / x,A,train / x,A,train / y,B,test",
        warnings="duplicate-row",
    ),
    "a row with no side": Case(
        files="user,split / A,train / B,test / B,",
        errors="unassigned-row",
    ),
    "blank sides excluded": Case(
        files="user,split / A,train / B,test / B,",
        options="--side excluded=",
        warnings="excluded-rows",
    ),
    "no fold beside folds": Case(
        files="user,split,fold / A,train,0 / B,train,1 / A,train, / C,test,",
        errors="unassigned-row",
    ),
    "the hold-out leaks": Case(
        files="user,split,fold / A,train,0 / B,train,1 / A,test,",
        errors="identity-overlap:user",
    ),
    "its folds leak": Case(
        files="user,split,fold / A,train,0 / A,train,1 / B,test,",
        errors="identity-overlap:user",
    ),
    "a scarce label": Case(
        files="user,y,fold / A,1,0 / A,0,0 / B,0,1",
        warnings="label-support",
    ),
    "a key unique to each row": Case(
        files="user,split / A,train / B,test",
        warnings="vacuous-key:user",
    ),
    "derived, or not": Case(
        files="file,split / p1_a,train / p1_b,test / stray,test",
        options=r"--derive 'p=file:^(p\d+)_' -k p",
        errors="identity-overlap:p missing-identity:p",
    ),
    "derived by either branch": Case(
        files="file,split / p1_a,train / b_p1,test",
        options=r"--derive 'p=file:^(p\d)_|_(p\d)$' -k p",
        errors="identity-overlap:p",
    ),
    "derived as Python would": Case(
        files="file,split / 1-Zoé,train / 2-Zoé,test / 3-Zoü,val",
        options=r"--derive 'p=file:(?<=-)(\w+)' -k p",
        errors="identity-overlap:p",
    ),
    "not in the membership table": Case(
        files={"p.csv": PEOPLE, "m.csv": "id,split / r1,train / r3,test / r9,test"},
        options="-m p.csv",
        errors="unknown-row",
    ),
    "one row, two speakers": Case(
        files={"p.csv": PEOPLE + " / r1,B", "m.csv": "id,split / r1,train / r3,test"},
        options="-m p.csv",
        errors="ambiguous-row:speaker identity-overlap:speaker",
    ),
    "the tables disagree": Case(
        files={"p.csv": PEOPLE, "m.csv": "id,speaker,split / r1,Z,train / r3,,test"},
        options="-m p.csv",
        errors="ambiguous-row:speaker",
    ),
    "unlisted rows link nothing": Case(
        files={"p.csv": PEOPLE, "m.csv": "id,split / r1,train / r3,test"},
        options="-m p.csv",
    ),
    "train is the rest": Case(
        files={"p.csv": PEOPLE, "m.csv": "id,split / r1,test"},
        options="-m p.csv --rest train",
        errors="identity-overlap:speaker",
    ),
    "a chain of tables": Case(
        files={"p.csv": PEOPLE, "homes.csv": "speaker,site / A,N / B,N", "m.csv": "id,split / r1,train / r3,test"},
        options="-m p.csv -m homes.csv:speaker",
        errors="identity-overlap:site",
    ),
    "membership shards": Case(
        files={"p.csv": PEOPLE, "q.csv": "id,speaker / r5,A", "m.csv": "id,split / r1,train / r5,test"},
        options="-m p.csv -m q.csv",
        errors="identity-overlap:speaker",
    ),
    "missing, left out": Case(
        files="user,split / A,train / ?,train / B,test / ?,test",
        options="--missing exclude",
        warnings="missing-identity:user",
    ),
    "missing on a whole side": Case(
        files="user,split / A,train / ,test",
        options="--missing exclude",
        errors="missing-identity:user",
    ),
    "missing, but another key leaks": Case(
        files="user,site,split / A,N,train / B,S,test / ,N,test",
        options="--missing exclude",
        errors="identity-overlap:site",
    ),
    "missing as one": Case(
        files="user,split / A,train / ,train / B,test / unknown_4,test",
        options="--missing block",
        errors="identity-overlap:user",
        warnings="missing-identity:user",
    ),
    "NA is a place": Case(
        files="site,split / NA,train / EU,test",
        options="--na ''",
    ),
    "one more spelling of missing": Case(
        files="user,split / A,train / B,test / Anon,test",
        options="--na anon",
        errors="missing-identity:user",
    ),
    "an allowance": Case(
        files="id,user,split / 1,A,train / 1,A,val / 2,B,test",
        options="--allow-overlap train,val",
    ),
    "is for one pair": Case(
        files="user,split / A,train / A,val / A,test",
        options="--allow-overlap train,val",
        errors="identity-overlap:user",
    ),
    "and for one key": Case(
        files="id,user,site,split / 1,A,N,train / 1,A,N,test",
        options="--allow-overlap site:train,test",
        errors="identity-overlap:user row-overlap",
    ),
    "a fixed test set": Case(
        files="user,fold,split / A,0,train / B,0,val / B,1,train / C,1,val / C,,test",
        options="--per fold",
        errors="identity-overlap:user",
    ),
    "held out twice": Case(
        files="user,a,b / A,test,test / B,test,train / C,train,train",
        options="--split a --split b",
        warnings="repeated-test",
    ),
    "nested": Case(
        files=NESTED.format("2,B"),
        options="--per outer --inner inner",
    ),
    "nested identity": Case(
        files=NESTED.format("4,C"),
        options="--per outer --inner inner",
        errors="nested-leak:speaker",
    ),
    "nested row": Case(
        files=NESTED.format("3,B"),
        options="--per outer --inner inner",
        errors="nested-leak",
    ),
    "nested look-alike": Case(
        files=NESTED.format("4,c"),
        options="--per outer --inner inner",
        errors="lookalike-identity:speaker",
    ),
    "look-alikes would hide a time fault": Case(
        files="p,t,split / S07,9,train / s7,1,test",
        options="--time t --time-within p",
        errors="lookalike-identity:p",
    ),
    "a tie through a float": Case(
        files="t,split / 0.7,train / 0.8,test",
        options="--time t --embargo 0.1",
        errors="time-order",
    ),
    "an excluded row needs no time": Case(
        files="t,split / 1,train / soon,excluded / 2,test",
        options="--time t",
    ),
    "the rest is ambiguous": Case(
        files={"p.csv": PEOPLE + " / r3,Z", "m.csv": "id,split / r4,test"},
        options="-m p.csv --rest train",
        errors="ambiguous-row:speaker",
    ),
    "a chain in reverse": Case(
        files={"p.csv": PEOPLE, "homes.csv": "speaker,site / A,N / B,N", "m.csv": "id,split / r1,train / r3,test"},
        options="-m homes.csv:speaker -m p.csv",
        errors="identity-overlap:site",
    ),
    "a listed group's rows": Case(
        files={"p.csv": PEOPLE, "m.csv": "speaker,split / A,train / A,test"},
        options="-m p.csv --seen speaker",
        errors="row-overlap",
    ),
    "a row in two listed groups": Case(
        files={"p.csv": PEOPLE + " / r1,B", "m.csv": "speaker,split / A,train / B,test"},
        options="-m p.csv",
        errors="row-overlap",
    ),
    "enrolled": Case(
        files="user,split / A,train / A,test",
        options="--seen user",
    ),
    "enrolled only in val": Case(
        files="user,split / A,train / B,val / B,test",
        options="--seen user",
        errors="unenrolled-identity:user",
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rule(project, case):
    ran = project(f"check m.csv {case.options}", case.files)
    assert ran.code == (1 if case.errors else 0)
    assert ran.named("error") == set(case.errors.split())
    assert ran.named("warning") >= set(case.warnings.split())


def errors_for_spellings(project, in_train, in_test):
    return project("check m.csv", f'user,split / "{in_train}",train / "{in_test}",test / other,test').named("error")


@pytest.mark.parametrize(
    ("in_train", "in_test"),
    [("12", "12.0"), ("Jos\u00e9", "Jose\u0301"), (" x ", "x\u200b"), ("-3.00", "-3")],
)
def test_spellings_of_one_identity(project, in_train, in_test):
    assert errors_for_spellings(project, in_train, in_test) == {"identity-overlap:user"}


@pytest.mark.parametrize(
    ("in_train", "in_test"),
    [
        ("007", "7"),
        ("S007", "s7"),
        ("sub-41", "SUB_41"),
        ("a b", "a-b"),
        ("a b", "a\tb"),
        ("P 01", "p1"),
        ("000", "0"),
        ("up\\k.wav", "./up/k.wav"),
        ("\uff21\uff11", "A1"),
        ("Stra\u00dfe", "STRASSE"),
    ],
)
def test_spellings_that_look_alike(project, in_train, in_test):
    assert errors_for_spellings(project, in_train, in_test) == {"lookalike-identity:user"}


@pytest.mark.parametrize(
    ("in_train", "in_test"),
    [
        ("1.1", "1.10"),
        ("a01b2", "a1b02"),
        ("12e45", "12e46"),
        ("0x1A", "26"),
        ("NA12878", "nadia"),
        ("10", "100"),
        ("9007199254740992", "9007199254740993"),
        ("1_12", "11_2"),
        ("-5", "5"),
        ("[x]", "(y)"),
    ],
)
def test_spellings_of_two_identities(project, in_train, in_test):
    assert errors_for_spellings(project, in_train, in_test) == set()


@pytest.mark.parametrize(
    "spelling", ["7.314E+17", "1e+16", "['A']", "b'A'", "tensor(7)", "np.int64(7)", "9007199254740994.0"]
)
def test_damaged_spellings(project, spelling):
    assert errors_for_spellings(project, "A", spelling) == {"damaged-identity:user"}


@pytest.mark.parametrize("spelling", ["", "n/a", "<NA>", "None", "-1.0", "\\N", "#REF!", "Missing-3", "?"])
def test_spellings_of_missing(project, spelling):
    assert errors_for_spellings(project, "A", spelling) == {"missing-identity:user"}


def test_exact_accepts_lookalikes(project):
    assert project("check m.csv --exact", "user,split / 007,train / 7,test").json["verdict"] == "pass"


def test_a_manifest_of_groups_counts_their_rows(project):
    files = {"m.csv": "case_id,split / A,train / B,test", "s.csv": "slide,case_id / 1,A / 2,A / 3,B"}
    ran = project("check m.csv -m s.csv --id case_id --strict", files)
    assert ran.code == 0
    assert ran.sides["train"]["rows"] == 2


def test_a_counter_in_each_file_is_no_row_id(project):
    files = {"train.csv": "id,user / 0,A / 1,A", "test.csv": "id,user / 0,B"}
    assert project("check train.csv test.csv", files).json["verdict"] == "pass"
    assert project("check train.csv test.csv --id id").named("error") == {"row-overlap"}


@pytest.mark.parametrize(
    ("arguments", "splits", "errors"),
    [
        ("train=fold1.csv val=fold2.csv test=kept.csv", 1, {"identity-overlap:user"}),
        ("train=fold1.csv train=fold2.csv test=fold3.csv", 1, set()),
        ("train=fold1.csv train=fold2.csv test=kept.csv", 2, set()),
        ("fold1.csv fold2.csv", 1, {"identity-overlap:user"}),
        ("cv", 2, set()),
    ],
)
def test_fold_numbers_never_keep_two_sides_from_meeting(project, arguments, splits, errors):
    users = {
        "fold1": "A",
        "fold2": "A",
        "fold3": "B",
        "kept": "C",
        "cv/fold-0/split=train/part": "A",
        "cv/fold-0/split=test/part": "B",
        "cv/fold-1/split=train/part": "B",
        "cv/fold-1/split=test/part": "A",
    }
    ran = project(f"check {arguments}", {f"{name}.csv": f"user / {user}" for name, user in users.items()})
    assert len(ran.json["splits"]) == splits
    assert ran.named("error") == errors


def test_the_narrower_claim_is_named(project):
    assert project("check m.csv", "user,site,split / A,N,train / B,N,test").json["supported"] == ["--key user"]


def test_counted_lines(project):
    ran = project(
        "check m.csv --count n", "user,y,split,n / A,0,train,4000000000 / B,1,train,5 / A,0,test,2 / C,1,test,6"
    )
    assert ran.sides["train"]["rows"] == 4_000_000_005
    assert ran.finding("identity-overlap")["pairs"][0]["rows"] == [4_000_000_000, 2]
    assert ran.json["splits"][0]["lookup"] == [{"key": "user", "side": "test", "error": 0.75, "majority_error": 0.75}]


def test_a_fixed_test_set_is_held_out_once(project):
    ran = project(
        "check m.csv --split a --split b", "user,a,b / A,test,test / B,val,train / C,train,val / D,train,train"
    )
    assert ran.json["held_out"] == [{"key": "user", "never": 1, "once": 3, "more_often": 0}]
    assert "repeated-test" not in ran.named("warning")


def test_a_line_that_stands_for_many_rows_is_one_duplicate(project):
    table = "id,user,n,split / r1,A,5,train / r1,A,7,train / r2,A,9,train / r3,B,2,test"
    finding = project("check m.csv --count n", table).finding("duplicate-row")
    assert (finding["identities"], finding["rows"]) == (1, 2)


def test_only_the_pairs_of_sides_that_nothing_excuses_are_listed(project):
    files = {
        "m.csv": "user,split / A,train / A,val / A,test / B,train / B,val / C,train / C,test",
        "groupaudit.toml": '[[waive]] / key = "user" / identity = "A" / sides = ["train", "test"] / reason = "known"',
    }
    finding = project("check m.csv --allow-overlap train,val", files).finding("identity-overlap")
    assert [(pair["sides"], pair["identities"]) for pair in finding["pairs"]] == [
        (["train", "test"], 1),
        (["val", "test"], 1),
    ]
    assert (finding["identities"], finding["rows"]) == (2, 4)
