"""The options of --slurm, apart from its code, which is slow to import."""

from typing import TYPE_CHECKING, Any

import click

from fieldbench.catalog.manifest import split_flags
from fieldbench.cli import shared
from fieldbench.errors import InputError

if TYPE_CHECKING:
    from fieldbench.runs.cluster.run import Cluster

slurm = shared.together(
    click.option(
        "--slurm",
        multiple=True,
        metavar="PARTITION,...",
        help="Run each field or curve as a Slurm job, in each of these partitions.",
    ),
    click.option("--sbatch", default="", metavar="FLAGS", help="More options for those jobs."),
)
share_nodes = click.option(
    "--share-nodes", is_flag=True, help="Do not ask Slurm for a whole node to time on."
)
fresh = click.option("--fresh", is_flag=True, help="With --slurm, do not resume an earlier run.")


def taken_from(given: dict[str, Any]) -> "Cluster | None":
    """Returns what the command's options say of a cluster, and removes those from `given`."""
    named, sbatch = given.pop("slurm"), given.pop("sbatch")
    switches = {name: given.pop(name, False) for name in ("share_nodes", "fresh")}
    if not named:
        for name, value in {"sbatch": sbatch, **switches}.items():
            if value:
                raise InputError(f"--{name.replace('_', '-')} has no use without --slurm.")
        return None
    from fieldbench.runs.cluster.run import Cluster

    names = dict.fromkeys(name.strip() for text in named for name in text.split(","))
    if not (partitions := tuple(filter(None, names))):
        raise InputError("--slurm is empty. Give it a partition; `sinfo` lists them.")
    flags = tuple(split_flags(sbatch, "--sbatch"))
    if flags and not flags[0].startswith("-"):  # sbatch would take it for the script.
        raise InputError(f"--sbatch takes options, as in '--time=30', and not {flags[0]!r}.")
    return Cluster(partitions, flags, **switches)
