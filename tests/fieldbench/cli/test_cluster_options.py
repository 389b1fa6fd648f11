"""What --slurm refuses before it needs a cluster. tests/remote has the rest."""

import click.testing
import pytest

from fieldbench.cli import bench
from fieldbench.errors import InputError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --field m31 --sbatch=--time=5", "--sbatch has no use without --slurm"),
        ("check --field m31 --fresh", "--fresh has no use without --slurm"),
        ("run --field m31 --slurm ,", "--slurm is empty"),
        ("run --field m31 --slurm one --sbatch script.sh", "--sbatch takes options"),
        ("run --field m31 --slurm one --platform nowhere", "nowhere"),
        ("run --field m31 --slurm one", "--slurm needs sbatch, which is not on PATH"),
        ("tables --slurm one --from run.csv", "--from measures nothing, so --slurm"),
    ],
)
def test_a_mistake_is_named(arguments, message, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=message):
        click.testing.CliRunner().invoke(bench, arguments.split(), catch_exceptions=False)
