"""Submits, watches and cancels job arrays, through Slurm's own commands."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fieldbench.toolchain import process

COMPLETED = "COMPLETED"
_ENDED = (
    COMPLETED,
    "BOOT_FAIL",
    "CANCELLED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "SPECIAL_EXIT",
    "TIMEOUT",
)


class SlurmError(Exception):
    """A command of Slurm's has failed. The message is what it said, on one line."""


class Job(NamedTuple):
    """A job is one task of an array."""

    array: int
    task: int
    state: str
    reason: str  # why it waits

    @property
    def has_ended(self) -> bool:
        return self.state in _ENDED


class Array(NamedTuple):
    """Stands for all of this user's jobs with one name, so that a later process finds them too."""

    name: str
    partition: str

    def submit(self, script: str, tasks: Iterable[int], flags: Sequence[str]) -> None:
        """Submits a job for each task. The user's `flags` may override only the first of ours."""
        usual = ["--nodes=1", "--ntasks=1", "--export=ALL", *flags]
        fixed = [f"--job-name={self.name}", f"--partition={self.partition}", "--no-requeue"]
        fixed += [f"--array={','.join(map(str, tasks))}", f"--output={os.devnull}"]
        _run(["sbatch", *usual, *fixed], script)

    def jobs(self) -> dict[int, Job]:
        """Returns the latest job of each task that Slurm still remembers."""
        shown = ["--noheader", "--array", "--states=all", "--format=%F|%K|%T|%r"]
        lines = (line.split("|", 3) for line in _run(["squeue", *self._own, *shown]).splitlines())
        jobs = [
            Job(int(words[0]), int(words[1]), words[2], words[3])
            for words in lines
            if len(words) == 4 and words[0].isdecimal() and words[1].isdecimal()
        ]
        return {job.task: job for job in sorted(jobs)}

    def cancel(self) -> None:
        _run(["scancel", *self._own])

    @property
    def _own(self) -> list[str]:
        return [f"--name={self.name}", f"--partition={self.partition}", f"--user={os.getuid()}"]


def _run(command: list[str], script: str = "") -> str:
    done = process.run(command, stdin=os.fsencode(script))
    if done.returncode:
        said = "; ".join(filter(None, map(str.strip, done.stderr.splitlines())))
        raise SlurmError(said.removesuffix(".") or f"{command[0]}: status {done.returncode}")
    return done.stdout
