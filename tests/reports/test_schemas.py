"""The JSON Schemas in the package, against real reports and configs.

After a change to the options, run with UPDATE_SNAPSHOTS=1 to write the config's schema again.
"""

import json
import os
import re
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from config_schema import config_schema
from conftest import SAMPLES
from jsonschema import Draft7Validator

FOLDER = files("groupaudit") / "schemas"
DOCS = Path(__file__).parents[2] / "docs"
CLEAN = "user,split / A,train / A,train / B,test"


def schema(name):
    return json.loads((FOLDER / f"{name}.schema.json").read_text())


def with_no_further_fields(part):
    """Close every object, so that a field which the schema does not describe is an error."""
    if isinstance(part, list):
        return [with_no_further_fields(item) for item in part]
    if not isinstance(part, dict):
        return part
    closed = {name: with_no_further_fields(value) for name, value in part.items()}
    if "properties" in closed:
        closed["additionalProperties"] = False
    return closed


def assert_described(report, kind):
    definitions = with_no_further_fields(schema("report")["definitions"])
    Draft7Validator({"$ref": f"#/definitions/{kind}", "definitions": definitions}).validate(report)
    Draft7Validator(schema("report")).validate(report)


@pytest.mark.parametrize("name", ["report", "config"])
def test_the_schemas_are_valid(name):
    Draft7Validator.check_schema(schema(name))
    assert not Draft7Validator(schema(name)).is_valid({"verdict": "pass"})


@pytest.mark.parametrize(
    "arguments",
    [
        "study/manifest.parquet",
        "four_speakers/by_recording.csv",
        "two_blocks/split.csv -m two_blocks/with_bridge.csv --rest test --redact",
        "study/by_recording.csv -m study/recordings.csv --seen speaker --time date --embargo 7d",
    ],
)
def test_reports_on_the_sample_data_are_described(project, arguments):
    os.chdir(SAMPLES)
    assert_described(project(f"check {arguments}").json, "Report")


def test_several_splits_a_baseline_a_failure_and_several_audits_are_described(project):
    config = '[[audit]] / name = "a" / manifest = "m.csv" / split = ["one", "two"]'
    project.write({"groupaudit.toml": config, "m.csv": "user,one,two / A,train,test / A,test,test / B,train,train"})
    project("check --report csv=known.csv")
    assert_described(project("check --audit a --baseline known.csv").json, "Report")
    assert_described(project("check --bogus").json, "Failure")
    assert_described(project("check", {"groupaudit.toml": f'{config} / [[audit]] / name = "b"'}).json, "Audits")


def test_the_configs_schema_has_todays_options():
    if os.environ.get("UPDATE_SNAPSHOTS"):
        Path(str(FOLDER), "config.schema.json").write_text(json.dumps(config_schema(), indent=2) + "\n")
    assert schema("config") == config_schema()


def test_the_configs_in_the_manual_are_valid():
    pages = "".join(page.read_text() for page in DOCS.glob("*.md"))
    configs = re.findall(r"```toml\n(.*?)```", pages, flags=re.DOTALL)
    assert len(configs) >= 4
    for config in configs:
        Draft7Validator(schema("config")).validate(tomllib.loads(config))


@pytest.mark.parametrize(
    ("config", "is_valid"),
    [
        ('version = 1 / key = "user" / allow_overlap = [] / members-columns = ["a", "b"]', True),
        ('waive = [{ key = "user", identity = 7, sides = ["train", "test"], reason = "known" }]', True),
        ('[[audit]] / name = "a" / strict = true', True),
        ('kye = "user"', False),
        ('strict = "yes"', False),
        ('missing = "skip"', False),
        ("version = 2", False),
        ('config = "other.toml"', False),
        ('waive = [{ key = "user" }]', False),
        ("[[audit]] / strict = true", False),
        ('[[audit]] / name = "a" / format = "json"', False),
    ],
)
def test_the_schema_and_the_program_agree_on_a_config(project, config, is_valid):
    ran = project("check m.csv", {"m.csv": CLEAN, "groupaudit.toml": config})
    assert ran.code == (0 if is_valid else 2)
    assert Draft7Validator(schema("config")).is_valid(tomllib.loads(Path("groupaudit.toml").read_text())) == is_valid
