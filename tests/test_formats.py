"""The report formats: they agree, stay short, and keep the data's text as text."""

import csv
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import groupaudit
from groupaudit.model.findings import NOT_PROVED
from groupaudit.output import markdown
from groupaudit.output.report import render_error
from groupaudit.output.terminal import visible
from groupaudit.spec.options import FORMATS

HOSTILE = [
    "<img src=x onerror=f()>",
    "\"'><script>f()<style>",
    "a\n::notice::b",
    "::stop-commands::a",
    "a ##[error]b",
    "a\x1b[31m\x08\x7f\u202e\uffffb",
    "a|b\\|c",
    "=hyperlink(a1)",
    "[a](b) ![c](d) *e* _f_ `g` ~~h~~ $i$",
    "]]>&amp;%0a",
    "# 1. @someone www.example.test",
]
PLACES = ["id", "identity", "side", "label", "column", "file"]
CLEAN = [["speaker", "split"], ["A", "train"], ["A", "train"], ["B", "test"]]
LEAKY = [*CLEAN, ["A", "test"]]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def check(rows, name="m.csv", **options):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return groupaudit.check(Path(name), config=False, **options)


def check_with(text, place):
    cell = {"id": "r1", "identity": "A", "side": "test", "label": "x", "column": "speaker", "file": "m", place: text}
    rows = [
        ["id", cell["column"], "split", "label"],
        [cell["id"], cell["identity"], "train", cell["label"]],
        ["r2", cell["identity"], cell["side"], "y"],
    ]
    return check(rows, cell["file"] + ".csv", key=[cell["column"]])


def annotations(text):
    return re.findall(r"(?m)^\s*::(\S+) (.*?)::(.*)$", text)


def cases(report):
    suite = ElementTree.fromstring(report.render("junit"))[0]
    found = {case.get("name"): next((each.tag for each in case), "pass") for case in suite.iter("testcase")}
    outcomes = list(found.values())
    assert [int(suite.get(name)) for name in ("tests", "failures", "skipped")] == [
        len(found),
        outcomes.count("failure"),
        outcomes.count("skipped"),
    ]
    return found


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text(text, place):
    if place == "file" and os.name == "nt":
        pytest.skip("Windows has no such file names")
    report, benign, shown = check_with(text, place), check_with("z", place), visible(text)
    output = {format: report.render(format) for format in FORMATS}
    for each in output.values():
        assert each.replace("\n", "").isprintable()
        assert "##[" not in each
    for format in set(FORMATS) - {"github"}:
        assert not re.search(r"(?m)^\s*::", output[format])

    assert json.loads(output["json"]) == report.to_dict()
    assert shown in "".join(ElementTree.fromstring(output["junit"].encode()).itertext())

    page, usual = Page(output["html"]), Page(benign.render("html"))
    assert (set(page.tags), page.attributes) == (set(usual.tags), usual.attributes)
    assert shown in page.text

    page = Page(MARKDOWN.render(output["markdown"]))
    assert page.tags == Page(MARKDOWN.render(benign.render("markdown"))).tags
    assert shown in page.text

    commands = annotations(output["github"])
    assert len(re.findall(r"(?m)^\s*::", output["github"])) == len(commands) == len(report.findings)
    for _, properties, _ in commands:
        assert {each.partition("=")[0] for each in properties.split(",")} <= {"file", "line", "title"}
    assert any(shown in message.replace("%25", "%") for _, _, message in commands)


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_that_only_json_can_carry(format):
    lines = [json.dumps({"speaker": "a\r\0b", "split": side}) for side in ("train", "test")]
    Path("m.jsonl").write_text("\n".join(lines))
    assert groupaudit.check("m.jsonl", config=False).render(format).replace("\n", "").isprintable()


@pytest.mark.parametrize("text", HOSTILE)
def test_error_stand_ins(text):
    shown = visible(text)
    for format in ("markdown", "github", "html"):
        assert "groupaudit: COULD NOT AUDIT" in render_error(format, text)
    assert json.loads(render_error("json", text))["error"]["message"] == text
    root = ElementTree.fromstring(render_error("junit", text))
    assert (root.get("name"), root.get("errors"), root.find(".//error").get("message")) == ("groupaudit", "1", shown)
    assert shown in Page(render_error("html", text)).text
    page = Page(MARKDOWN.render(render_error("markdown", text)))
    assert (page.tags, page.text.splitlines()[1]) == (["h2", "p"], shown)
    assert [message for *_, message in annotations(render_error("github", text))] == [shown.replace("%", "%25")]


@pytest.mark.parametrize("text", ["- a", "+ a", "1. a", "1) a", "---", "===", "> a", "    a", "a_b _c_", "a\\"])
def test_markdown_escape_holds_at_the_start_of_a_line(text):
    page = Page(MARKDOWN.render(f"x\n{markdown.escape(text)}\n\n{markdown.escape(text)}"))
    assert (page.tags, page.text) == (["p", "p"], f"x\n{text.strip()}\n{text.strip()}\n")


@pytest.mark.parametrize("format", FORMATS)
def test_a_pass_says_what_it_does_not_prove(format):
    assert NOT_PROVED in check(CLEAN).render(format)


@pytest.mark.parametrize("format", ["markdown", "github", "html"])
def test_the_verdict_marks_the_file_as_a_report(format):
    assert "groupaudit: PASSED" in check(CLEAN).render(format)
    assert "groupaudit: FAILED" in check(LEAKY).render(format)


@pytest.mark.parametrize("format", FORMATS)
def test_waivers_and_allowances_are_shown(format):
    waiver = {"key": "speaker", "identity": "A", "sides": ["train", "test"], "reason": "in the official split"}
    report = check([*LEAKY, ["B", "val"]], waive=[waiver], allow_overlap=["val,test"])
    assert report.passed
    assert "in the official split" in report.render(format)
    assert "val,test" in report.render(format)


@pytest.mark.parametrize("format", FORMATS)
def test_redaction_reaches_every_format(format):
    rows = [["id", "speaker", "split"], ["secret1", "secret2", "train"], ["secret3", "secret2", "test"]]
    assert "secret" not in check(rows, redact=True).render(format)


def test_methods():
    report = check([*CLEAN, ["", "test"], ["C", "excluded"]], missing="exclude")
    text = markdown.methods(report)
    for phrase in [
        "no speaker is on two sides",
        "4 rows (train 2, test 2) and 2 distinct speaker values",
        "left out of that key's check (speaker in 1 row)",
        "1 row marked as excluded",
        "No overlap was allowed or waived",
        report.fingerprint,
    ]:
        assert phrase in text


def test_markdown_fits_a_step_summary():
    rows = [CLEAN[0], *([letter * 100_000 + "é", side] for letter in "<>|" for side in ("train", "test"))]
    text = check(rows).render("markdown")
    assert len(text.encode()) < 1 << 20
    assert all(part in text for part in ("groupaudit: FAILED", "3 speaker values", "fingerprint", "for length"))


def test_junit_lists_passing_checks_and_honours_strict():
    assert set(cases(check(CLEAN)).values()) == {"pass"}
    leaky = cases(check(LEAKY))
    assert (leaky["identity-overlap: speaker"], leaky["missing-identity: speaker"]) == ("failure", "pass")
    for strict, outcome in [(False, "skipped"), (True, "failure")]:
        assert cases(check([*CLEAN, ["C", "excluded"]], strict=strict))["excluded-rows (warning)"] == outcome


def test_junit_names_differ_even_when_they_print_alike():
    keys = ["a\x01", "a\\x01"]
    found = cases(check([[*keys, "split"], ["A", "A", "train"], ["A", "A", "test"]], key=keys))
    assert list(found.values()).count("failure") == 2


def test_annotations_point_from_the_top_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    [(level, properties, _), *_] = annotations(check(LEAKY, "a,b.csv").render("github"))
    assert (level, properties) == ("error", f"file={tmp_path.name}/a%2Cb.csv,line=2,title=groupaudit identity-overlap")


def test_the_tenth_annotation_carries_the_rest():
    keys = [f"key{number}" for number in range(14)]
    text = check([[*keys, "split"], [*"A" * 14, "train"], [*"A" * 14, "test"]], key=keys).render("github")
    errors = [message for level, _, message in annotations(text) if level == "error"]
    assert len(errors) == 10
    assert all(any(f"{key} A is in" in message for message in errors) for key in keys)
    assert text.splitlines()[-1].startswith("groupaudit: FAILED  14 errors")


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        (["speaker", "fold"], lambda n: [n // 3, n % 1000], {}),
        (["speaker", "split", "label"], lambda n: [n // 3, ["train", "test"][n % 2], n % 500], {}),
        (["speaker", "split", "repeat"], lambda n: [n % 7, ["train", "test"][n % 2], n // 60], {"per": ["repeat"]}),
    ],
    ids=["1000 folds", "500 labels", "50 splits"],
)
def test_reports_stay_short(header, row, options):
    report = check([header, *map(row, range(3000))], **options)
    assert not report.passed
    for format, most in {"markdown": 6_000, "github": 4_000, "junit": 10_000, "html": 40_000}.items():
        assert len(report.render(format)) < most, format


def test_rendering_does_not_import_pandas():
    check(LEAKY)
    code = (
        "import groupaudit, sys; report = groupaudit.check('m.csv', config=False);"
        f"[report.render(format) for format in {FORMATS}]; print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
