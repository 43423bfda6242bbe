"""The public API: its keywords match the options, and the examples in its docstrings run."""

import doctest
from typing import get_args, get_type_hints

import pytest

import groupaudit
from groupaudit import api, cross_validator
from groupaudit.spec.options import ACCEPTED, MISSING_POLICIES, STRATEGIES


def parameter_type(function, name):
    return function.__annotations__[name]


@pytest.mark.parametrize("command", ACCEPTED)
def test_the_typed_keywords_are_the_commands_options(command):
    (keywords,) = get_args(parameter_type(getattr(groupaudit, command), "options"))
    assert set(get_type_hints(keywords)) == set(ACCEPTED[command])


def test_the_typed_choices_are_the_real_ones():
    (keywords,) = get_args(parameter_type(groupaudit.check, "options"))
    policies, _ = get_args(get_type_hints(keywords)["missing"])
    assert get_args(policies) == MISSING_POLICIES
    assert get_args(parameter_type(groupaudit.repair, "strategy")) == STRATEGIES


@pytest.mark.parametrize("name", groupaudit.__all__)
def test_every_exported_name_loads_and_is_documented(name):
    assert getattr(groupaudit, name).__doc__


@pytest.mark.parametrize(("module", "examples"), [(api, len(ACCEPTED)), (cross_validator, 1)])
def test_the_examples_run(project, module, examples):
    results = doctest.testmod(module)
    assert results.failed == 0
    assert results.attempted >= examples
