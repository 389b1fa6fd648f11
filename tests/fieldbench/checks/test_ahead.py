"""Helpers make the very cases that the check would, and do not outlast their block."""

import pytest

from fieldbench.catalog.fields import parse_field
from fieldbench.catalog.labels import Labels
from fieldbench.catalog.subjects import Subject
from fieldbench.checks import ahead
from fieldbench.checks.expectations import Expectations
from fieldbench.toolchain import host, process


@pytest.fixture
def started(monkeypatch, tmp_path):
    """Returns the list of helpers that start, with an empty cache and one spare core."""
    children, start = [], process.start
    monkeypatch.setenv("FIELDBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(host, "usable_cpus", lambda: [0, 1])
    monkeypatch.setattr(
        process, "start", lambda *a, **k: children.append(start(*a, **k)) or children[-1]
    )
    return children


def order(op, effort):
    return ahead.Order(Expectations(Subject(parse_field("2^127-1")), 1, effort), op, Labels())


def test_a_helper_makes_the_same_cases_and_only_once(started, monkeypatch):
    monkeypatch.setattr(ahead, "_LEAST_EFFORT", 0)
    expectations, _, labels = wanted = order("imul", 0.01)
    with ahead.made_ahead([wanted]):
        assert started[0].wait(120) == 0
    with ahead.made_ahead([wanted]):
        assert len(started) == 1
    entry = expectations.entry("mul", labels)
    helpers = entry.read_bytes()
    entry.unlink()
    expectations.case_sets("mul", labels)
    assert entry.read_bytes() == helpers


def test_no_helper_starts_for_a_small_job_or_outlasts_the_block(started):
    with ahead.made_ahead([order("mul", 0.02)]), ahead.made_ahead([order("mul", 1)], 1):
        assert not started
    with ahead.made_ahead([order("mul", 1)]):
        pass
    assert started[0].returncode < 0
