"""The formats of the report agree with each other, stay short, and keep the data's text as text."""

import csv
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import groupaudit
from groupaudit.model.findings import NOT_PROVED
from groupaudit.output.destinations import is_report
from groupaudit.output.document import visible
from groupaudit.output.reports import markdown
from groupaudit.output.result import Failure
from groupaudit.output.results.methods import audit_methods
from groupaudit.spec.options import FORMATS
from groupaudit.wording import shortened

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
    "{{ 7 * 7 }} {% raw %} x",
]
LONG_VALUES = {"one word": "x" * 5000, "many words": "word " * 1000 + "end"}
USUAL_TEXTS = {"id": "r1", "identity": "A", "side": "test", "label": "x", "column": "speaker", "file": "m"}
FORMATS_FOR_PEOPLE = ["text", "markdown", "junit", "github", "html"]
HEADER = ["speaker", "split"]
CLEAN = [HEADER, ["A", "train"], ["A", "train"], ["B", "test"]]
LEAKY = [*CLEAN, ["A", "test"]]
WORKFLOW_COMMAND = re.compile(r"(?m)^\s*::")


class Page(HTMLParser):
    """The tags, attribute names and text of some HTML."""

    def __init__(self, markup):
        super().__init__()
        self.tags = []
        self.attributes = set()
        self.text = ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


class Annotation(NamedTuple):
    level: str
    properties: str
    message: str


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def write(rows, name="m.csv"):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return Path(name)


def check(rows, name="m.csv", **options):
    return groupaudit.check(write(rows, name), config=False, **options)


def leak_with(text, place):
    """Audit a leak that has the text in one of the places where users' text can be."""
    texts = {**USUAL_TEXTS, place: text}
    rows = [
        ["id", texts["column"], "split", "label"],
        [texts["id"], texts["identity"], "train", texts["label"]],
        ["r2", texts["identity"], texts["side"], "y"],
    ]
    return check(rows, f"{texts['file']}.csv", key=[texts["column"]])


def markdown_page(text):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def annotations(text):
    return [Annotation(*parts) for parts in re.findall(r"(?m)^\s*::(\S+) (.*?)::(.*)$", text)]


def junit_outcomes(report):
    """Return the outcome of each case by its name, having checked the suite's totals."""
    suite = ElementTree.fromstring(report.render("junit")).find("testsuite")
    by_name = {case.get("name"): next((child.tag for child in case), "pass") for case in suite.iter("testcase")}
    outcomes = list(by_name.values())
    assert int(suite.get("tests")) == len(outcomes)
    assert int(suite.get("failures")) == outcomes.count("failure")
    assert int(suite.get("skipped")) == outcomes.count("skipped")
    return by_name


def render_error(format, message):
    return Failure.saying(message).render(format)


def assert_safe_in_a_log(report):
    for format in FORMATS:
        output = report.render(format)
        assert output.replace("\n", "").isprintable()
        assert "##[" not in output
        if format != "github":
            assert not WORKFLOW_COMMAND.search(output)


def assert_only_text_differs_in_html(report, harmless, shown):
    page = Page(report.render("html"))
    usual = Page(harmless.render("html"))
    assert set(page.tags) == set(usual.tags)
    assert page.attributes == usual.attributes
    assert shown in page.text


def assert_only_text_differs_in_markdown(report, harmless, shown):
    page = markdown_page(report.render("markdown"))
    assert page.tags == markdown_page(harmless.render("markdown")).tags
    assert shown in page.text


def assert_one_annotation_for_each_finding(report, shown):
    output = report.render("github")
    found = annotations(output)
    assert len(WORKFLOW_COMMAND.findall(output)) == len(found) == len(report.findings)
    for annotation in found:
        assert set(re.findall(r"(?:^|,)([^=,]*)", annotation.properties)) <= {"file", "line", "title"}
    assert any(shown in annotation.message.replace("%25", "%") for annotation in found)


@pytest.mark.parametrize("place", USUAL_TEXTS)
@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text(text, place):
    if place == "file" and os.name == "nt":
        pytest.skip("Windows has no such file names")
    if place == "label" and "|" in text:
        pytest.skip("a bar separates the labels of a row")
    report = leak_with(text, place)
    harmless = leak_with("z", place)
    shown = visible(text)

    assert_safe_in_a_log(report)
    assert json.loads(report.render("json")) == report.to_dict()
    assert shown in "".join(ElementTree.fromstring(report.render("junit").encode()).itertext())
    assert_only_text_differs_in_html(report, harmless, shown)
    assert_only_text_differs_in_markdown(report, harmless, shown)
    assert_one_annotation_for_each_finding(report, shown)


@pytest.mark.parametrize("format", FORMATS)
def test_control_characters_that_only_json_can_carry_are_spelt_out(format):
    lines = [json.dumps({"speaker": "a\r\0b", "split": side}) for side in ("train", "test")]
    Path("m.jsonl").write_text("\n".join(lines))
    assert groupaudit.check("m.jsonl", config=False).render(format).replace("\n", "").isprintable()


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_in_an_error_stays_text(text):
    shown = visible(text)
    for format in ("markdown", "github", "html"):
        assert "groupaudit: COULD NOT AUDIT" in render_error(format, text)
    assert json.loads(render_error("json", text))["error"]["message"] == text
    assert shown in Page(render_error("html", text)).text

    suites = ElementTree.fromstring(render_error("junit", text))
    assert suites.get("name") == "groupaudit"
    assert suites.get("errors") == "1"
    assert suites.find(".//error").get("message") == shown

    page = markdown_page(render_error("markdown", text))
    assert page.tags == ["h2", "p"]
    assert page.text.splitlines() == ["groupaudit: COULD NOT AUDIT", shown]

    [annotation] = annotations(render_error("github", text))
    assert annotation.message == shown.replace("%", "%25")


@pytest.mark.parametrize(
    "text", ["- a", "+ a", "1. a", "1) a", "---", "===", "> a", "    a", " - a", "  1. a", "a_b _c_", "a\\"]
)
def test_markdown_escape_holds_at_the_start_of_a_line(text):
    page = markdown_page(f"x\n{markdown.line(text)}\n\n{markdown.line(text)}")
    assert page.tags == ["p", "p"]
    assert page.text == f"x\n{text.strip()}\n{text.strip()}\n"


@pytest.mark.parametrize("place", ["id", "identity", "side", "label", "column"])
@pytest.mark.parametrize("kind", LONG_VALUES)
def test_a_long_value_is_cut_short_except_in_commands_and_json(kind, place):
    value = LONG_VALUES[kind]
    report = leak_with(value, place)
    commands = [finding.remedy.command_line for finding in report.errors if finding.remedy.command]
    for format in FORMATS_FOR_PEOPLE:
        text = report.render(format)
        if format == "html":
            text = Page(text).text
        text, _, _ = text.partition("Made on ")  # the command that made the report follows
        for command in commands:
            assert command in text, format
            text = text.replace(command, "")
        assert value[:1000] not in text, format
    assert shortened(value) in report.render("markdown")
    assert value in report.render("json")


@pytest.mark.parametrize("kind", LONG_VALUES)
def test_inspect_and_blocks_cut_long_values_short(kind):
    value = LONG_VALUES[kind]
    rows = [["id", "speaker", "device", "split", "label", f"{value}s"]]
    rows += [[f"{value}{number}", f"{value}{number // 2}", number // 3, "train", value, number] for number in range(6)]
    rows += [["last", "B", "Y", value, "other", 0], ["least", "B", "Y", value, "other", 0]]
    path = write(rows)
    blocks = groupaudit.blocks(path, between=(f"{value}0", f"{value}5"), config=False)
    inspection = groupaudit.inspect(path, config=False)
    for result in (blocks, inspection):
        assert shortened(value) in str(result)
        assert value[:1000] not in str(result)
        assert value in result.render("json")


@pytest.mark.parametrize("format", FORMATS_FOR_PEOPLE)
@pytest.mark.parametrize("kind", LONG_VALUES)
def test_an_error_cuts_a_long_value_short_but_not_its_remedy(kind, format):
    value = LONG_VALUES[kind]
    remedy = f"Add key {'k' * 300}."
    failure = Failure.explaining(
        groupaudit.AuditError(f"There is no {value}", remedy, quoted=f"but {value}s"), redact=False
    )
    text = failure.render(format)
    assert value[:1000] not in text
    assert remedy in text
    assert value in failure.render("json")


def test_a_command_inside_a_message_is_not_cut():
    message = f"Run groupaudit check m.csv --key {'k' * 5000}"
    assert Failure.saying(message).message == message


@pytest.mark.parametrize("format", FORMATS)
def test_a_pass_says_what_it_does_not_prove(format):
    assert NOT_PROVED in check(CLEAN).render(format)


@pytest.mark.parametrize("format", ["markdown", "github", "html"])
def test_the_verdict_is_given_under_the_name_of_the_tool(format):
    assert "groupaudit: PASSED" in check(CLEAN).render(format)
    assert "groupaudit: FAILED" in check(LEAKY).render(format)


@pytest.mark.parametrize("format", FORMATS)
def test_every_report_is_known_for_one(format):
    long_report = leak_with("x" * 50_000, "column").render(format)
    for text in (check(CLEAN).render(format), long_report, render_error(format, "No.")):
        Path("report").write_text(text, encoding="utf-8")
        assert is_report("report")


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


@pytest.mark.parametrize("text", HOSTILE)
def test_the_name_of_an_audit_stays_text(text):
    def audits(name):
        write(LEAKY)
        tables = [f"[[audit]]\nname = {json.dumps(name + path)}\nmanifest = '{path}'" for path in ("m.csv", "none.csv")]
        Path("audits.toml").write_text("\n".join(tables))
        return groupaudit.check(config="audits.toml")

    hostile = audits(text)
    assert_safe_in_a_log(hostile)
    assert_only_text_differs_in_html(hostile, audits("z"), visible(text))
    assert_only_text_differs_in_markdown(hostile, audits("z"), visible(text))


def test_a_result_names_its_formats_when_asked_for_another():
    with pytest.raises(groupaudit.AuditError, match=r"no html format\. Choose one of text, json"):
        groupaudit.blocks(write(CLEAN), config=False).render("html")


def test_the_methods_paragraph_gives_the_claim_the_counts_and_the_exceptions():
    report = check([*CLEAN, ["", "test"], ["C", "excluded"]], missing="exclude")
    paragraph = " ".join(audit_methods(report))
    assert "no speaker is on two sides" in paragraph
    assert "4 rows, and its sides are train (1 speaker, 2 rows) and test (1 " in paragraph
    assert "In all it has 2 speakers" in paragraph
    assert "left out of that key's check" in paragraph
    assert "The speaker of 1 row is not known" in paragraph
    assert "1 row marked as excluded" in paragraph
    assert "No overlap was allowed or waived" in paragraph
    assert report.fingerprint in paragraph


def test_markdown_fits_a_step_summary_even_if_its_command_does_not():
    keys = [letter * 200_000 + "é" for letter in "abcd"]
    table = {key: ["A", "B", "C", "A", "B", "C"] for key in ["speaker", *keys]}
    table["split"] = ["train", "train", "train", "test", "test", "test"]
    rows = [list(table), *zip(*table.values(), strict=True)]
    text = check(rows, key=["speaker", *keys]).render("markdown")
    assert len(text.encode()) < 1 << 20
    for part in ("groupaudit: FAILED", "3 speaker values", "fingerprint", "for length"):
        assert part in text


def test_junit_lists_passing_checks():
    assert set(junit_outcomes(check(CLEAN)).values()) == {"pass"}
    leaky = junit_outcomes(check(LEAKY))
    assert leaky["identity-overlap: speaker"] == "failure"
    assert leaky["missing-identity: speaker"] == "pass"


@pytest.mark.parametrize(("strict", "outcome"), [(False, "skipped"), (True, "failure")])
def test_junit_fails_a_warning_only_under_strict(strict, outcome):
    report = check([*CLEAN, ["C", "excluded"]], strict=strict)
    assert junit_outcomes(report)["excluded-rows (warning)"] == outcome


@pytest.mark.parametrize("keys", [["a\x01", "a\\x01"], [f"{'a' * 99}{middle}{'a' * 99}" for middle in "xy"]])
def test_junit_names_differ_even_when_they_print_alike(keys):
    report = check([[*keys, "split"], ["A", "A", "train"], ["A", "A", "test"]], key=keys)
    assert list(junit_outcomes(report).values()).count("failure") == 2


def test_annotations_point_from_the_top_of_the_checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    first, *_ = annotations(check(LEAKY, "a,b.csv").render("github"))
    assert first.level == "error"
    assert first.properties == f"file={tmp_path.name}/a%2Cb.csv,line=2,title=groupaudit identity-overlap"


def test_the_tenth_annotation_carries_the_rest():
    keys = [f"key{number}" for number in range(14)]
    identities = ["A" for _ in keys]
    text = check([[*keys, "split"], [*identities, "train"], [*identities, "test"]], key=keys).render("github")
    errors = [annotation.message for annotation in annotations(text) if annotation.level == "error"]
    assert len(errors) == 10
    for key in keys:
        assert any(f"{key} A is in" in message for message in errors)
    assert text.splitlines()[-1].startswith("groupaudit: FAILED  14 errors")


def alternating_side(row):
    return "test" if row % 2 else "train"


def with_1000_folds():
    return check([["speaker", "fold"], *([row // 3, row % 1000] for row in range(3000))])


def with_500_labels():
    return check([[*HEADER, "label"], *([row // 3, alternating_side(row), row % 500] for row in range(3000))])


def with_50_splits():
    rows = [[row % 7, alternating_side(row), row // 60] for row in range(3000)]
    return check([[*HEADER, "repeat"], *rows], per=["repeat"])


@pytest.mark.parametrize("audit", [with_1000_folds, with_500_labels, with_50_splits])
def test_reports_stay_short(audit):
    report = audit()
    assert not report.passed
    most_characters = {"markdown": 6_000, "github": 4_000, "junit": 10_000, "html": 40_000}
    for format, most in most_characters.items():
        assert len(report.render(format)) < most, format


@pytest.mark.parametrize(
    ("formats", "library"),
    [(FORMATS, "pandas"), ([format for format in FORMATS if format != "html"], "jinja2")],
)
def test_rendering_imports_only_what_it_needs(formats, library):
    write(LEAKY)
    program = f"""
import groupaudit, sys
report = groupaudit.check("m.csv", config=False)
for format in {formats}:
    report.render(format)
print({library!r} in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
