"""Each rule, on the smallest split that shows it."""

import pytest

PEOPLE = "id,speaker / r1,A / r2,A / r3,B / r4,C"
BRIDGED = "speaker,device,split / A,X,train / A,Y,train / B,Y,train / C,Z,test / D,Z,test / B,Z,{}"
NESTED = "id,speaker,outer,inner,split / 1,A,0,,train / 2,B,0,,train / 3,C,0,,test / 1,A,0,0,train / {},0,0,test"

# name: (options, m.csv or all files, errors, warnings that must be among those given)
CASES = {
    "one speaker on two sides": ("", "speaker,split / A,train / A,test", "identity-overlap:speaker", ""),
    "val against test": ("", "PatientID,Set / A,TRAIN / B,val / B,Test", "identity-overlap:patientid", ""),
    "two test sets": ("", "user,split / A,train / B,test_a / B,test_b", "identity-overlap:user", ""),
    "folds, one spelt as a float": ("", "subject,kfold / A,1 / A,1.0 / B,-1 / B,-1", "", ""),
    "keys have their own namespaces": ("", "speaker,device,split / 1,2,train / 2,1,test", "", ""),
    "two keys are not a tuple": ("-k user,site", "user,site,split / A,N,train / B,N,test", "identity-overlap:site", ""),
    "pooled columns": ("-k who=a,b", "a,b,split / P,Q,train / R,P,test", "identity-overlap:who", ""),
    "half a pair": ("-k who=a,b", "a,b,split / P,Q,train / R,,test", "missing-identity:who", ""),
    "scoped key": ("-k site/pt", "site,pt,split / N,1,train / S,1,test", "", "scoped-overlap:site/pt"),
    "scoped parts stay apart": ("-k k=a/b", "a,b,split / x/y,z,train / x,y/z,test / 1,12,train / 11,2,test", "", ""),
    "scoped, with no scope": ("-k k=a/b", "a,b,split / N,1,train / S,2,test / ,1,test", "missing-identity:k", ""),
    "scoped look-alike": ("-k k=a/b", "a,b,split / N,01,train / n,1,test", "lookalike-identity:k", ""),
    "a column name beats the syntax": ("-k a/b", "a/b,split / 1,train / 1,test", "identity-overlap:a/b", ""),
    "a bridge": ("", BRIDGED.format("test"), "identity-overlap:speaker", "no-feasible-split"),
    "an excluded bridge": ("", BRIDGED.format("unused"), "", "excluded-rows"),
    "one row on two sides": ("", "image,user,split / x,A,train / x,B,test", "row-overlap", ""),
    "any candidate id": ("", "id,file,user,split / 1,x,A,train / 2,x,B,test", "row-overlap", ""),
    "a two-column id": ("--id d/f", "d,f,user,split / a,1,A,train / b,1,B,test", "", ""),
    "a repeated row": ("", "id,user,split / x,A,train / x,A,train / y,B,test", "", "duplicate-row"),
    "a row with no side": ("", "user,split / A,train / B,test / B,", "unassigned-row", ""),
    "blank sides excluded": ("--side excluded=", "user,split / A,train / B,test / B,", "", "excluded-rows"),
    "no fold beside folds": ("", "user,split,fold / A,train,0 / B,train,1 / A,train, / C,test,", "unassigned-row", ""),
    "the hold-out leaks": ("", "user,split,fold / A,train,0 / B,train,1 / A,test,", "identity-overlap:user", ""),
    "its folds leak": ("", "user,split,fold / A,train,0 / A,train,1 / B,test,", "identity-overlap:user", ""),
    "a scarce label": ("", "user,y,fold / A,1,0 / A,0,0 / B,0,1", "", "label-support"),
    "a key unique to each row": ("", "user,split / A,train / B,test", "", "vacuous-key:user"),
    "derived, or not": (
        r"--derive 'p=file:^(p\d+)_' -k p",
        "file,split / p1_a,train / p1_b,test / stray,test",
        "identity-overlap:p missing-identity:p",
        "",
    ),
    "derived by either branch": (
        r"--derive 'p=file:^(p\d)_|_(p\d)$' -k p",
        "file,split / p1_a,train / b_p1,test",
        "identity-overlap:p",
        "",
    ),
    "derived as Python would": (
        r"--derive 'p=file:(?<=-)(\w+)' -k p",
        "file,split / 1-Zoé,train / 2-Zoé,test / 3-Zoë,val",
        "identity-overlap:p",
        "",
    ),
    "not in the membership table": (
        "-m p.csv",
        {"p.csv": PEOPLE, "m.csv": "id,split / r1,train / r3,test / r9,test"},
        "unknown-row",
        "",
    ),
    "one row, two speakers": (
        "-m p.csv",
        {"p.csv": PEOPLE + " / r1,B", "m.csv": "id,split / r1,train / r3,test"},
        "ambiguous-row:speaker identity-overlap:speaker",
        "",
    ),
    "the tables disagree": (
        "-m p.csv",
        {"p.csv": PEOPLE, "m.csv": "id,speaker,split / r1,Z,train / r3,,test"},
        "ambiguous-row:speaker",
        "",
    ),
    "unlisted rows link nothing": ("-m p.csv", {"p.csv": PEOPLE, "m.csv": "id,split / r1,train / r3,test"}, "", ""),
    "train is the rest": (
        "-m p.csv --rest train",
        {"p.csv": PEOPLE, "m.csv": "id,split / r1,test"},
        "identity-overlap:speaker",
        "",
    ),
    "a chain of tables": (
        "-m p.csv -m homes.csv:speaker",
        {"p.csv": PEOPLE, "homes.csv": "speaker,site / A,N / B,N", "m.csv": "id,split / r1,train / r3,test"},
        "identity-overlap:site",
        "",
    ),
    "membership shards": (
        "-m p.csv -m q.csv",
        {"p.csv": PEOPLE, "q.csv": "id,speaker / r5,A", "m.csv": "id,split / r1,train / r5,test"},
        "identity-overlap:speaker",
        "",
    ),
    "missing, left out": (
        "--missing exclude",
        "user,split / A,train / ?,train / B,test / ?,test",
        "",
        "missing-identity:user",
    ),
    "missing on a whole side": ("--missing exclude", "user,split / A,train / ,test", "missing-identity:user", ""),
    "missing, but another key leaks": (
        "--missing exclude",
        "user,site,split / A,N,train / B,S,test / ,N,test",
        "identity-overlap:site",
        "",
    ),
    "missing as one": (
        "--missing block",
        "user,split / A,train / ,train / B,test / unknown_4,test",
        "identity-overlap:user",
        "missing-identity:user",
    ),
    "NA is a place": ("--na ''", "site,split / NA,train / EU,test", "", ""),
    "one more spelling of missing": (
        "--na anon",
        "user,split / A,train / B,test / Anon,test",
        "missing-identity:user",
        "",
    ),
    "an allowance": ("--allow-overlap train,val", "id,user,split / 1,A,train / 1,A,val / 2,B,test", "", ""),
    "is for one pair": (
        "--allow-overlap train,val",
        "user,split / A,train / A,val / A,test",
        "identity-overlap:user",
        "",
    ),
    "and for one key": (
        "--allow-overlap site:train,test",
        "id,user,site,split / 1,A,N,train / 1,A,N,test",
        "identity-overlap:user row-overlap",
        "",
    ),
    "a fixed test set": (
        "--per fold",
        "user,fold,split / A,0,train / B,0,val / B,1,train / C,1,val / C,,test",
        "identity-overlap:user",
        "",
    ),
    "held out twice": (
        "--split a --split b",
        "user,a,b / A,test,test / B,test,train / C,train,train",
        "",
        "repeated-test",
    ),
    "nested": ("--per outer --inner inner", NESTED.format("2,B"), "", ""),
    "nested identity": ("--per outer --inner inner", NESTED.format("4,C"), "nested-leak:speaker", ""),
    "nested row": ("--per outer --inner inner", NESTED.format("3,B"), "nested-leak", ""),
    "nested look-alike": ("--per outer --inner inner", NESTED.format("4,c"), "lookalike-identity:speaker", ""),
    "look-alikes would hide a time fault": (
        "--time t --time-within p",
        "p,t,split / S07,9,train / s7,1,test",
        "lookalike-identity:p",
        "",
    ),
    "a tie through a float": ("--time t --embargo 0.1", "t,split / 0.7,train / 0.8,test", "time-order", ""),
    "an excluded row needs no time": ("--time t", "t,split / 1,train / soon,excluded / 2,test", "", ""),
    "the rest is ambiguous": (
        "-m p.csv --rest train",
        {"p.csv": PEOPLE + " / r3,Z", "m.csv": "id,split / r4,test"},
        "ambiguous-row:speaker",
        "",
    ),
    "a chain in reverse": (
        "-m homes.csv:speaker -m p.csv",
        {"p.csv": PEOPLE, "homes.csv": "speaker,site / A,N / B,N", "m.csv": "id,split / r1,train / r3,test"},
        "identity-overlap:site",
        "",
    ),
    "a listed group's rows": (
        "-m p.csv --seen speaker",
        {"p.csv": PEOPLE, "m.csv": "speaker,split / A,train / A,test"},
        "row-overlap",
        "",
    ),
    "a row in two listed groups": (
        "-m p.csv",
        {"p.csv": PEOPLE + " / r1,B", "m.csv": "speaker,split / A,train / B,test"},
        "row-overlap",
        "",
    ),
    "enrolled": ("--seen user", "user,split / A,train / A,test", "", ""),
    "enrolled only in val": ("--seen user", "user,split / A,train / B,val / B,test", "unenrolled-identity:user", ""),
}


@pytest.mark.parametrize(("options", "files", "errors", "warnings"), CASES.values(), ids=CASES)
def test_rule(project, options, files, errors, warnings):
    ran = project(f"check m.csv {options}", files)
    assert (ran.code, ran.named("error")) == (int(bool(errors)), set(errors.split()))
    assert ran.named("warning") >= set(warnings.split())


SPELLINGS = {
    "identity-overlap": [("12", "12.0"), ("Jos\u00e9", "Jose\u0301"), (" x ", "x\u200b"), ("-3.00", "-3")],
    "lookalike-identity": [
        *[
            ("007", "7"),
            ("S007", "s7"),
            ("sub-41", "SUB_41"),
            ("a b", "a-b"),
            ("a b", "a\tb"),
            ("P 01", "p1"),
            ("000", "0"),
        ],
        *[("up\\k.wav", "./up/k.wav"), ("\uff21\uff11", "A1"), ("Stra\u00dfe", "STRASSE")],
    ],
    "damaged-identity": [
        ("A", each)
        for each in ["7.314E+17", "1e+16", "['A']", "b'A'", "tensor(7)", "np.int64(7)", "9007199254740994.0"]
    ],
    "missing-identity": [("A", each) for each in ["", "n/a", "<NA>", "None", "-1.0", "\\N", "#REF!", "Missing-3", "?"]],
    None: [
        *[("1.1", "1.10"), ("a01b2", "a1b02"), ("12e45", "12e46"), ("0x1A", "26"), ("NA12878", "nadia"), ("10", "100")],
        *[("9007199254740992", "9007199254740993"), ("1_12", "11_2"), ("-5", "5"), ("[x]", "(y)")],
    ],
}


@pytest.mark.parametrize(("rule", "a", "b"), [(rule, *pair) for rule, pairs in SPELLINGS.items() for pair in pairs])
def test_spelling(project, rule, a, b):
    ran = project("check m.csv", f'user,split / "{a}",train / "{b}",test / other,test')
    assert ran.named("error") == ({f"{rule}:user"} if rule else set())


def test_exact_accepts_lookalikes(project):
    assert project("check m.csv --exact", "user,split / 007,train / 7,test").json["verdict"] == "pass"


def test_a_manifest_of_groups_counts_their_rows(project):
    files = {"m.csv": "case_id,split / A,train / B,test", "s.csv": "slide,case_id / 1,A / 2,A / 3,B"}
    ran = project("check m.csv -m s.csv --id case_id --strict", files)
    assert (ran.code, ran.sides["train"]["rows"]) == (0, 2)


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
    users = {"fold1": "A", "fold2": "A", "fold3": "B", "kept": "C"}
    users |= {
        f"cv/fold-{n}/split={side}/part": "AB"[(side == "test") ^ n] for n in (0, 1) for side in ("train", "test")
    }
    ran = project(f"check {arguments}", {f"{name}.csv": f"user / {user}" for name, user in users.items()})
    assert (len(ran.json["splits"]), ran.named("error")) == (splits, errors)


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
