"""A table that sets a board beside this machine can be made again from its saved rows."""

import pytest
from click.testing import CliRunner

import fieldbench
from fieldbench.cli import bench
from fieldbench.store import to_frame
from support.invented import plain, timed

CONFIG = """
[platforms.pi]
host = "never-reached"

[tables.t]
title = "T"
columns = [{ field = "p192", size = 192 }]
blocks = [{ op = "mul", impl = "gmp/mpz" }]
rows = [{ label = "Here" }, { label = "Board", platform = "pi" }]
"""
HERE = timed("gmp/mpz", 11, mode="throughput")
GAP = plain("ntl", platform="pi", status="unsupported")


def on_board(ns, name):
    return timed("gmp/mpz", ns, mode="throughput", platform="pi", machine=name, cpu=name)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fieldbench.toml").write_text(CONFIG)

    def made(rows, *options):
        fieldbench.save(to_frame(rows), "run.csv")
        arguments = ["tables", "t", "--from", "run.csv", *options]
        return CliRunner().invoke(bench, arguments, catch_exceptions=False).output

    return made


def test_a_boards_rows_stand_beside_this_machines(table):
    text = table([HERE, on_board(77, "A72"), GAP])
    assert "11" in text and "77" in text and "A72" in text and "Example CPU" in text


def test_two_boards_under_one_platform_are_not_mixed(table):
    rows = [on_board(77, "A72"), on_board(99, "A53")]
    with pytest.raises(fieldbench.InputError, match="several machines"):
        table(rows)
    assert "99" in (text := table(rows, "--label", "A53")) and "77" not in text
