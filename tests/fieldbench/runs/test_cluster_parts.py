"""How a command is split into jobs, which needs no cluster. tests/remote has the rest."""

import pytest

from fieldbench.catalog.figures import Need
from fieldbench.errors import InputError
from fieldbench.options import Options
from fieldbench.runs.cluster import parts
from fieldbench.runs.shortfalls import Shortfalls


def need(metric="time", platform="native"):
    return Need("m31", "", metric, platform, "mul", "throughput", "fieldgen/tuned")


@pytest.mark.parametrize(
    ("given", "is_timed"),
    [
        ({}, True),
        ({"metric": "TIME"}, True),
        ({"metric": "instructions"}, False),
        ({"platform": "aarch64"}, False),
        ({"platform": "aarch64,native"}, True),
        ({"platform": "aarch64", "cc": "gcc -O3"}, True),
    ],
)
def test_a_run_that_only_counts_needs_no_whole_node(given, is_timed):
    (part,) = parts.of_run(Options.of(field="m31", **given), check_only=False)
    assert part.is_timed == is_timed


@pytest.mark.parametrize("metric", ["time", "instructions"])
def test_tables_that_only_count_need_no_whole_node(metric):
    (part,) = parts.of_tables([need(metric)], Options(), 0)
    assert part.is_timed == (metric == "time")


def test_a_board_is_refused(tmp_path):
    (config := tmp_path / "own.toml").write_text('[platforms.pi]\nhost = "pi"\n')
    with pytest.raises(InputError, match="pi runs on pi, and not on a cluster's node"):
        parts.of_run(Options.of(field="m31", platform="native,pi", config=config), False)
    with pytest.raises(InputError, match="Run it without --slurm"):
        parts.of_tables([need(platform="pi")], Options(config=config), 0)


def test_a_subject_that_is_redefined_is_other_work(tmp_path):
    (config := tmp_path / "own.toml").write_text("[fields.mine]\nmodulus = 8191\n")
    options = Options.of(field="mine", op="mul", impl="python", config=config)
    (before,) = parts.of_run(options, check_only=True)
    config.write_text("[fields.mine]\nmodulus = 131071\n")
    assert repr(parts.of_run(options, check_only=True)) != repr([before])
    with pytest.raises(InputError, match="redefined while the jobs waited"):
        before.work(options, parts.Outcome())


def test_an_outcome_that_lacked_something_is_not_resumed():
    assert parts.Outcome().still_holds
    assert not parts.Outcome(shortfalls=Shortfalls(absent=("ntl is unavailable",))).still_holds
