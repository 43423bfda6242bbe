"""The examples in the docstrings of the inner packages are true."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import groupaudit

PACKAGE = Path(groupaudit.__file__).parent
WITH_EXAMPLES = [path for path in sorted(PACKAGE.glob("*/**/*.py")) if ">>>" in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_the_examples_give_what_they_show(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    results = doctest.testmod(import_module(name))
    assert results.attempted
    assert not results.failed
