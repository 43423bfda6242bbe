"""`s3://` against moto's server on 127.0.0.1, behind a wrapper that counts bytes and can misbehave; and `file://`."""

import io
import itertools
import os
import subprocess
import sys
import threading
from pathlib import Path

import boto3
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

import groupaudit

SECRET = "dummy-secret-9f3c"
NUMBERS = itertools.count()
SIDES = {"d/train.csv": "id,patient / a,P1 / b,P1 / c,P2", "d/test.csv": "id,patient / d,P3"}
LEAKY = {**SIDES, "d/test.csv": "id,patient / d,P3 / e,P1"}


class Storage:
    """Moto, which refuses the paths that end with `refused`, and stops sending those that end with `cut`."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.refused = self.cut = ()
        self.sent = 0

    def __call__(self, request, respond):
        path = request["PATH_INFO"]
        if path.endswith(self.refused):
            respond("403 Forbidden", [("Content-Type", "application/xml")])
            return [b"<Error><Code>InvalidAccessKeyId</Code><Message>No such key id</Message></Error>"]
        body = b"".join(self.moto(request, respond))
        self.sent += len(body)
        return [body[: len(body) // 2] if path.endswith(self.cut) else body]


@pytest.fixture(scope="module")
def storage():
    app = Storage()
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("no_proxy", "127.0.0.1")
        yield app
    server.shutdown()


@pytest.fixture
def upload(storage):
    """Give a function that puts files in a new bucket, and returns its URL."""
    storage.refused = storage.cut = ()

    def put(files):
        client = boto3.client("s3")
        bucket = f"bucket-{next(NUMBERS)}"
        client.create_bucket(Bucket=bucket)
        for name, content in files.items():
            body = content if isinstance(content, bytes) else content.replace(" / ", "\n") + "\n"
            client.put_object(Bucket=bucket, Key=name, Body=body)
        storage.sent = 0
        return f"s3://{bucket}"

    return put


def parquet_with_audio(rows=4000):
    audio = np.random.default_rng(0).bytes(rows * 2000)
    table = {
        "speaker": [f"S{row // 10}" for row in range(rows - 1)] + ["S0"],
        "split": ["train"] * (rows // 2) + ["test"] * (rows // 2),
        "audio": [audio[start : start + 2000] for start in range(0, len(audio), 2000)],
    }
    file = io.BytesIO()
    pq.write_table(pa.table(table), file, row_group_size=1000)
    return file.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        LEAKY,
        {"d/split=train/part-0.csv": "patient / P1 / P1", "d/split=test/part-0.csv": "patient / P1"},
        {"d/train.txt": "a / b", "d/test.txt": "c", "d/clips.csv": "id,patient / a,P1 / b,P2 / c,P1"},
        {"d/train/pat_1_a.png": "x", "d/train/pat_2_a.png": "y", "d/test/pat_1_b.png": "z"},
    ],
)
@pytest.mark.parametrize("ending", ["", "/"])
def test_a_folder_in_a_bucket_reads_as_it_does_on_disk(project, upload, files, ending):
    url = upload(files)
    local = project(f"check d{ending}", files)
    remote = project(f"check {url}/d{ending}")
    assert local.code == remote.code == 1
    assert len(local.named("error")) == 1
    assert remote.out.replace(f"{url}/", "") == local.out


def test_files_in_a_bucket_go_wherever_a_table_does(project, upload):
    url = upload({"train.txt": "a / b", "test.txt": "c", "m.csv": "id,patient / a,P1 / b,P2 / c,P1"})
    config = f'manifest = ["train={url}/train.txt", "test={url}/test.txt"] / members = ["{url}/m.csv:id"]'
    ran = project("check --config ci/groupaudit.toml", {"ci/groupaudit.toml": config})
    assert ran.named("error") == {"identity-overlap:patient"}
    assert not groupaudit.check({"train": f"{url}/train.txt", "test": f"{url}/test.txt"}, members=f"{url}/m.csv")


def test_the_printed_fix_and_a_written_gate_work_on_a_bucket(project, upload):
    url = upload({**LEAKY, "d/train.csv": "id,patient / a,P1 / b,P2 / c,P2"})
    fix = project(f"check {url}/d").finding("identity-overlap")["fix"]
    assert project.follow(fix.partition(": ")[2]).code == 0
    assert project("check fixed.csv").code == 0
    assert project(f"inspect {url}/d -o ci/groupaudit.toml").code == 0
    assert project("check --config ci/groupaudit.toml").named("error") == {"identity-overlap:patient"}


def test_only_the_columns_in_use_are_fetched(project, upload, storage):
    content = parquet_with_audio()
    url = upload({"m.parquet": content})
    assert project(f"check {url}/m.parquet").named("error") == {"identity-overlap:speaker"}
    assert storage.sent < len(content) / 10


@pytest.mark.parametrize("missing", ["/d/val.csv", "/e", "-none/d"])
def test_what_is_missing_is_named(project, upload, missing):
    url = upload(SIDES)
    ran = project.text(f"check {url}/d/train.csv {url}/d/test.csv {url}{missing}")
    assert ran.code == 2
    assert f"{url}{missing} does not exist" in ran.err


@pytest.mark.parametrize(
    ("fault", "name"), [("refused", "test.csv"), ("refused", "more.csv"), ("cut", "more.csv"), ("cut", "m.parquet")]
)
def test_a_file_that_does_not_arrive_is_never_passed_over(project, upload, storage, fault, name):
    files = {**SIDES, "d/more.csv": "id,patient / x,P1 / y,P3"}
    url = upload({"d/m.parquet": parquet_with_audio()} if name == "m.parquet" else files)
    setattr(storage, fault, name)
    ran = project.text(f"check {url}/d --report html=r.html")
    assert ran.code == 2
    assert f"{url}/d/{name} could not be read" in ran.err
    assert SECRET not in ran.err + Path("r.html").read_text()


def test_a_refused_key_is_an_audit_error_and_can_be_redacted(project, upload, storage):
    url = upload(SIDES)
    storage.refused = "test.csv"
    assert "<file 2> could not be read: " in project.text(f"check {url}/d --redact").err
    with pytest.raises(groupaudit.AuditError, match="could not be read"):
        groupaudit.check(f"{url}/d")


@pytest.mark.parametrize("below", ["", "/split=test"])
def test_a_delta_table_in_a_bucket_is_not_its_files(project, upload, below):
    url = upload({"t/_delta_log/0.json": "{}", "t/split=test/a.csv": "user / A", "t/split=train/a.csv": "user / B"})
    assert "a Delta table" in project.text(f"check {url}/t{below}").err


@pytest.mark.parametrize("url", [f"s3://me:{SECRET}@bucket/d", f"s3://me:a/{SECRET}@bucket", f"s3://b/d?x={SECRET}"])
def test_a_key_in_a_url_is_refused_and_not_repeated(project, storage, url):
    config = '[[audit]] / name = "a" / manifest = ["d"] / [[audit]] / name = "b" / manifest = ["d"]'
    ran = project.text(f"check -m {url} --report markdown=r.md", {**SIDES, "groupaudit.toml": config})
    assert ran.code == 2
    assert "not in the URL" in ran.err
    assert SECRET not in ran.out + ran.err + Path("r.md").read_text()


def test_nothing_is_written_to_a_url(project):
    ran = project.text("lock d -o s3://bucket/d.lock", SIDES)
    assert "only local files are written" in ran.err
    assert not Path("s3:").exists()


def test_a_file_url_is_a_path(project):
    project.write({name.replace("d/", "my d/"): text for name, text in LEAKY.items()})
    url = Path("my d").resolve().as_uri()
    assert project(f"check {url}").named("error") == {"identity-overlap:patient"}
    assert project(f"check {url}/train.csv {url}/test.csv --report 'csv=my d/test.csv'").code == 2
    assert "P3" in Path("my d/test.csv").read_text()


def test_a_local_audit_imports_nothing_for_buckets(project):
    project.write(SIDES)
    code = "import groupaudit, sys; assert groupaudit.check('d'); assert 'pyarrow.fs' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
