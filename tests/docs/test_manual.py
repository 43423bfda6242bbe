"""Every command and example in the manual works, and every link leads somewhere. See manual.py for the conventions."""

import os
import re
import shutil
from pathlib import Path

import pytest
from manual import Reader

ROOT = Path(__file__).parents[2]
DOCS = [f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md"))]
PAGES = ["README.md", "CHANGELOG.md", "sample_data/README.md", *DOCS]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def without_blocks(text):
    return re.sub(r"(?ms)^```.*?^```", "", text)


@pytest.mark.skipif(os.name == "nt", reason="the manual's commands are those of a POSIX shell")
@pytest.mark.parametrize("page", PAGES)
def test_a_page_goes_as_it_says(project, monkeypatch, page):
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    for folder in ("sample_data", "docs"):
        shutil.copytree(ROOT / folder, folder)
    Reader(project).follow(text_of(page))


@pytest.mark.parametrize(
    "block",
    [
        "```sh\ngroupaudit check absent.csv\n```",
        "```sh\ngroupaudit --version  # exit 1\n```",
        "```console\n$ groupaudit --version\n...\nsomething else\n```",
    ],
)
def test_a_page_that_is_wrong_fails(project, block):
    with pytest.raises(AssertionError, match="groupaudit"):
        Reader(project).follow(block)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", without_blocks(text_of(page))):
        file, _, anchor = target.partition("#")
        path = (ROOT / page).parent / file if file else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", without_blocks(text_of(path)))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], target
