"""`--content`: pooled columns, whole rows, and texts that `--near` finds inside others."""

import csv
import random
import re
from collections import Counter

import pandas as pd
import pytest

QUESTION = "How many moons does Mars have, and what are they called?"


def words(chance, count, vocabulary=5000):
    return " ".join(f"w{chance.randrange(vocabulary)}" for _ in range(count))


def save(**sides):
    rows = [(f"{side}{number}", side, text) for side, texts in sides.items() for number, text in enumerate(texts)]
    pd.DataFrame(rows, columns=["id", "split", "text"]).to_csv("m.csv", index=False)


def near_copies(project, options=""):
    ran = project(f"check m.csv --content text --near --report csv=found.csv {options}")
    assert ran.code < 2, ran.out
    with open("found.csv", encoding="utf-8", newline="") as found:
        return {row["id"] for row in csv.DictReader(found) if row["rule"] == "near-copy"}


def by_definition(train, test):
    """Compare every pair, word by word."""

    def runs(text):
        own = re.findall("[a-z0-9]+", text)
        return [tuple(own[start : start + 5]) for start in range(len(own) - 4)]

    def covered(text, chosen):
        return {start + step for start, run in enumerate(runs(text)) if run in chosen for step in range(5)}

    sharers = Counter(run for text in set(test) for run in set(runs(text)))
    template = {run for run, count in sharers.items() if count > min(max(len(set(test)) // 20, 2), 10)}
    for number, text in enumerate(test):
        own = set(range(len(text.split()))) - covered(text, template)
        shared = (len(own & covered(text, set(runs(other)) - template)) for other in train if other != text)
        if any(count >= 8 and 2 * count > len(own) for count in shared):
            yield f"test{number}"


@pytest.mark.parametrize("seed", range(12))
def test_it_agrees_with_brute_force(project, seed):
    chance = random.Random(seed)
    vocabulary = chance.choice([4, 6, 5000])
    template = words(chance, 12)
    test = [f"{template * (number % 2)} {words(chance, chance.randint(1, 30), vocabulary)}" for number in range(40)]
    test = [text.strip() for text in test]
    train = [words(chance, chance.randint(1, 60), vocabulary) for _ in range(30)]
    for text in test[:25]:
        edited = [word if chance.random() > 0.07 else "other" for word in text.split()]
        train.append(" ".join([words(chance, 3), *edited[chance.randrange(4) :]]))
    save(train=train, test=test)
    expected = set(by_definition(train, test))
    assert expected
    assert near_copies(project) == expected


@pytest.mark.parametrize(
    ("held_out", "other"),
    [
        (QUESTION, f"Quiz night! {QUESTION.upper()} Answers below."),
        (QUESTION, "“How many moons does Mars have”—and what are they called…"),
        ("火星有几颗卫星，它们叫什么名字？", "今天的问题是火星有几颗卫星它们叫什么名字请回答"),
        (
            "Сколько спутников у Марса, и как их все называют?",
            "Вопрос: сколько спутников у Марса и как их все называют",
        ),
    ],
)
@pytest.mark.parametrize("options", ["", "--exact"])
def test_case_punctuation_and_script_hide_nothing(project, held_out, other, options):
    save(train=[other, "Something else"], test=[held_out, "Short"])
    assert near_copies(project, options) == {"test0"}


def test_a_template_is_no_copy_and_hides_none(project):
    chance = random.Random(0)
    template = words(chance, 70)
    questions = [words(chance, 15) for _ in range(100)]
    save(train=[f"{template} {words(chance, 15)}", questions[3]], test=[f"{template} {own}" for own in questions])
    assert near_copies(project) == {"test3"}


def test_an_exact_copy_is_reported_once(project):
    save(train=[QUESTION], test=[QUESTION])
    assert project("check m.csv --content text --near").named("error") == {"content-overlap:text"}


def test_each_fold_meets_every_other(project):
    chance = random.Random(0)
    texts = [words(chance, 20) for _ in range(12)]
    texts[10] = f"{texts[3]} and so on"
    pd.DataFrame({"id": [f"r{row}" for row in range(12)], "fold": range(12), "text": texts}).to_csv(
        "m.csv", index=False
    )
    assert near_copies(project) == {"r3", "r10"}


def test_an_allowance_spares_only_its_sides(project):
    save(train=["Something else"], val=[f"Quiz: {QUESTION}"], test=[QUESTION])
    assert near_copies(project) == {"val0", "test0"}
    assert near_copies(project, "--allow-overlap val,test") == set()


def test_bytes_cannot_be_compared_and_do_not_pass(project):
    pd.DataFrame({"split": ["train", "test"], "image": [b"a" * 99, b"b" * 99]}).to_parquet("m.parquet")
    assert "bytes" in project("check m.parquet --content image --near").finding("near-copy")["message"]


def test_repair_drops_the_rows_that_hold_a_question(project):
    save(train=[f"First: {QUESTION}", f"{QUESTION} Go on.", "Something else"], test=[QUESTION])
    assert project("repair m.csv --content text --near --strategy drop-train -o fixed.csv").code == 0
    assert list(pd.read_csv("fixed.csv").split) == ["excluded", "excluded", "train", "test"]


def test_a_redacted_report_quotes_no_text(project):
    save(train=[f"Quiz: {QUESTION}"], test=[QUESTION])
    ran = project("check m.csv --content text --near --redact")
    assert ran.named("error") == {"near-copy:text"}
    assert "moons" not in ran.out


def test_near_needs_examples(project):
    ran = project.text("check m.csv --near", "speaker,split / a,train / b,test")
    assert ran.code == 2
    assert "--content" in ran.err


POOLED = {
    "train.csv": "instruction / Name a fruit. / Is ice cold?",
    "test.csv": "question / name a fruit. / Is tea wet?",
}
ROWS = {
    "train.csv": "id,label,a,b,c,d,e / r1,0,7,2,9,4,5 / r2,1,3,8,1,6,0 / r3,1,5,5,2,2,9",
    "test.csv": "id,label,a,b,c,d,e / r4,1,7.0,2,9,4,5 / r5,1,3,8,1,6,1",
}


@pytest.mark.parametrize(("files", "content", "key"), [(POOLED, "q=instruction,question", "q"), (ROWS, "@all", "@all")])
def test_pooled_columns_and_whole_rows_are_compared(project, files, content, key):
    ran = project(f"check train.csv test.csv --content {content}", files)
    assert ran.named("error") == {f"content-overlap:{key}"}
    assert ran.finding("content-overlap")["identities"] == 1


@pytest.mark.parametrize(("files", "content"), [(POOLED, "q=instruction,question"), (ROWS, "@all")])
def test_a_lock_notices_an_edit_in_them(project, files, content):
    clean = {**files, "test.csv": files["test.csv"].replace("a fruit", "a tree").replace("7.0", "6")}
    assert project.text(f"lock train.csv test.csv --content {content} -o a.lock", clean).code == 0
    check = f"check train.csv test.csv --content {content} --lock a.lock"
    assert project(check).code == 0
    edited = {"test.csv": clean["test.csv"].replace("wet", "dry").replace("6,1", "6,2")}
    assert project(check, edited).named("error") == {"lock-mismatch"}


def test_a_file_needs_one_of_the_pooled_columns(project):
    ran = project.text("check . --content q=instruction,question", {**POOLED, "val.csv": "prompt / Name a fruit."})
    assert ran.code == 2
    assert "val.csv" in ran.err


def test_inspect_finds_repeated_rows(project):
    assert [(found["option"], found["shared"]) for found in project("inspect .", ROWS).json["copies"]] == [
        ("--content @all", 1)
    ]
