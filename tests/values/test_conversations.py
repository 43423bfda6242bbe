"""Under `--content`, a conversation is what the user said in it."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import groupaudit

CHECK = "check train.jsonl test.jsonl --content chat"


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


def asked(question, picture):
    return [turn("user", [{"type": "image_url", "image_url": {"url": picture}}, {"type": "text", "text": question}])]


def write(**sides):
    for side, chats in sides.items():
        Path(f"{side}.jsonl").write_text("".join(json.dumps({"chat": chat}) + "\n" for chat in chats))


TIDES = [turn("system", "Answer briefly."), turn("user", "What makes tides?"), turn("assistant", "The moon.")]
OTHERS = [[turn("user", "Name a river.")], [turn("user", "Spell rhythm.")]]
FOLLOWED_UP = [turn("user", "Add 2."), turn("assistant", "4"), turn("user", "Again.")]


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (TIDES, [turn("user", "What makes tides?")]),
        (
            TIDES,
            [turn("system", "Explain."), turn("user", "what  makes tides?", sent=5), turn("assistant", "Gravity.")],
        ),
        (TIDES, [{"from": "human", "value": "What makes tides?"}, {"from": "gpt", "value": "Wind."}]),
        (TIDES, [turn("user", [{"type": "text", "text": "What makes tides?"}])]),
        (TIDES, [turn("user", "What makes tides?"), turn("assistant", None, tool_calls=[{"name": "search"}])]),
        (TIDES, {"from": ["human", "gpt"], "value": ["What makes tides?", "Wind."]}),
        (TIDES, "What makes tides?"),
        (TIDES, str(TIDES[1:2])),
        (TIDES, json.dumps(TIDES[1:2])),
        (FOLLOWED_UP, [turn("user", "Add 2."), turn("assistant", "5"), turn("user", "Again.")]),
        (asked("What is this?", "1.png"), [*asked("What is this?", "1.png"), turn("assistant", "A hat.")]),
        ([turn("assistant", "Hello.")], [turn("assistant", "Hello.")]),
    ],
)
def test_the_same_prompt_is_a_copy(project, train, test):
    write(train=[train, OTHERS[0]], test=[test, OTHERS[1]])
    assert project(CHECK).named("error") == {"content-overlap:chat"}


@pytest.mark.parametrize(
    ("train", "test"),
    [
        (TIDES, [TIDES[0], turn("user", "What lights the night?"), TIDES[2]]),
        (FOLLOWED_UP, [turn("user", "Add 3."), turn("assistant", "4"), turn("user", "Again.")]),
        (asked("What is this?", "1.png"), asked("What is this?", "2.png")),
        ([turn("user", "Transcribe.", audio="1.wav")], [turn("user", "Transcribe.", audio="2.wav")]),
        ([turn("assistant", "Hello.")], [turn("assistant", "Goodbye.")]),
    ],
)
def test_another_prompt_is_no_copy(project, train, test):
    write(train=[train, OTHERS[0]], test=[test, OTHERS[1]])
    assert project(CHECK).code == 0


def test_a_copy_is_shown_as_the_text_of_its_prompt(project):
    write(train=[TIDES, OTHERS[0]], test=[TIDES[:2], OTHERS[1]])
    assert project(CHECK).finding("content-overlap")["examples"][0]["identity"] == "what makes tides?"


@pytest.mark.parametrize(("pixels", "passes"), [(b"one", False), (b"three", True)])
def test_a_picture_within_a_turn_is_compared_by_its_bytes(pixels, passes):
    def table(*pictures):
        parts = [[{"type": "image", "image": {"bytes": picture, "path": None}}] for picture in pictures]
        return pa.table({"chat": [[turn("user", part)] for part in parts]})

    assert groupaudit.check({"train": table(b"one", b"two"), "test": table(pixels)}, content="chat").passed == passes


@pytest.mark.parametrize("stored", [False, True])
def test_a_lock_covers_the_answers_too(project, stored):
    write(train=[TIDES, OTHERS[0]], test=[OTHERS[1]])
    lock = Path(__file__).parents[1] / "stored" / "version_2_chats.lock" if stored else "new.lock"
    assert project("lock train.jsonl test.jsonl --content chat -o new.lock").code == 0
    assert project(f"{CHECK} --lock {lock}").code == 0
    write(train=[[*TIDES[:2], turn("assistant", "The sun.")], OTHERS[0]])
    assert project(f"{CHECK} --lock {lock}").named("error") == {"lock-mismatch"}


@pytest.mark.parametrize(
    "chat",
    [
        lambda answer: [*asked("What is this?", "1.png"), turn("assistant", [{"type": "text", "text": answer}])],
        lambda answer: {"from": ["human", "gpt"], "value": ["What is this?", answer]},
    ],
)
def test_a_conversation_is_known_in_parquet_and_as_pandas_prints_it(project, chat):
    for side, answer in {"train": "A hat.", "test": "A cap."}.items():
        parquet.write_table(pa.table({"chat": [chat(answer)]}), f"{side}.parquet")
        pd.read_parquet(f"{side}.parquet").to_csv(f"{side}.csv")
    for ending in ("parquet", "csv"):
        assert "content-overlap:chat" in project(f"check train.{ending} test.{ending} --content chat").named("error")
