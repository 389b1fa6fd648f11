"""Passes orders to the nodes and outcomes back, through a folder of the cache that they share."""

import os
import pickle
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from fieldbench.options import Options
from fieldbench.runs.cluster.parts import Outcome, Part
from fieldbench.toolchain import cache

_LAST_WORDS = 300  # characters


class Spool(NamedTuple):
    """Holds the work of one command in one partition. A task is a part's number."""

    folder: Path

    def order(self, options: Options, parts: Sequence[Part]) -> None:
        with cache.draft_of(self.folder / "order") as draft:
            draft.write_bytes(pickle.dumps((options, list(parts))))

    def ordered(self) -> tuple[Options, list[Part]]:
        options, parts = pickle.loads((self.folder / "order").read_bytes())
        return options, parts

    def script(self) -> str:
        """Returns the job's script. Slurm's own --output would read a % in the path."""
        folder, here = shlex.quote(str(self.folder)), shlex.quote(str(Path.cwd()))
        node = shlex.join([sys.executable, "-P", "-m", "fieldbench.runs.cluster"])
        return (
            f'#!/bin/sh\nexec >{folder}/"$SLURM_ARRAY_TASK_ID.log" 2>&1\n'
            f'cd {here} && exec {node} {folder} "$SLURM_ARRAY_TASK_ID"\n'
        )

    def deliver(self, task: int, outcome: Outcome) -> None:
        with cache.draft_of(self.folder / f"{task}.outcome") as draft:
            draft.write_bytes(msgspec.msgpack.encode(outcome))

    def outcome(self, task: int) -> Outcome | None:
        """Returns the outcome, or None if it has not arrived or is damaged."""
        with suppress(OSError, msgspec.DecodeError):
            data = (self.folder / f"{task}.outcome").read_bytes()
            return msgspec.msgpack.decode(data, type=Outcome)
        return None

    def delivered(self) -> set[int]:
        """Returns the tasks that have an outcome. A listing also refreshes a network folder."""
        return {int(path.stem) for path in self.folder.glob("[0-9]*.outcome")}

    def forget(self, task: int) -> None:
        for ending in ("outcome", "log"):
            (self.folder / f"{task}.{ending}").unlink(missing_ok=True)

    def last_words(self, task: int) -> str:
        """Returns what to say of the task's log."""
        log = self.folder / f"{task}.log"
        if not log.exists():
            return f"It wrote no log; if it ran, check that the nodes see {cache.root()}."
        last = os.fsdecode(log.read_bytes()).strip().rpartition("\n")[2][-_LAST_WORDS:]
        return f"Its log, {log}, ends: {last}" if last else "It printed nothing."
