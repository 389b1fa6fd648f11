"""A rerun takes an interrupted run's rows only while they hold."""

import time
from pathlib import Path

import pytest

from fieldbench.catalog.figures import Need
from fieldbench.options import Options
from fieldbench.runs.observer import Observer
from fieldbench.runs.resuming import BuildInputs, circumstances
from fieldbench.runs.tables import TableRun
from support.planting import PLANTED


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


def test_tables_are_measured_again_after_a_header_has_changed():
    Path("mine.h").touch()
    Path("mine.c").write_text(f'#include "mine.h"\n#include "{PLANTED / "small.c"}"\n')
    needs = [Need("m31", "", "time", "native", "mul", "throughput", "user/mine")]
    options = Options(with_=("mine.c",), effort=0.01, budget=0.01)
    (group,) = TableRun(needs, options).steps(Observer())
    resumed = TableRun(needs, options)
    assert list(resumed.steps(Observer())) == [group] and resumed.finished(group)[0].ns
    Path("mine.h").write_text("#define FASTER\n")
    assert TableRun(needs, options).finished(group) is None


@pytest.mark.parametrize("given", [".", "adapter.toml", "name=~/adapter.toml"])
@pytest.mark.parametrize(
    ("recipe", "file", "matters"),
    [
        ('sources = ["a.c"]', "a.c", True),
        ('sources = ["a.c"]', "nohup.out", False),
        ('build = "make"', "Makefile", True),
        ('build = "make"', "run.csv", False),
    ],
)
def test_an_adapters_files_matter_and_the_runs_own_do_not(given, recipe, file, matters):
    Path("a.c").touch()
    Path("adapter.toml").write_text(f'library = "mine"\n{recipe}\n')
    before = circumstances(options := Options(with_=(given,)))
    Path(file).write_text("new")
    assert (circumstances(options) != before) == matters


def test_a_nodes_own_system_files_are_no_change():
    Path("stdio.h").touch()
    on_the_node = (("stdio.h", 5, 1, 1), ("only-there.h", 5, 1, 1))
    assert BuildInputs(on_the_node, time.time_ns()).changed() == []
