"""Asks a generator, which runs as a process of its own, for its presets and its code."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from fieldbench.catalog.curves import CurveOnX
from fieldbench.catalog.subjects import Subject
from fieldbench.toolchain import cache, process
from fieldbench.toolchain.compiler import Machine


class GeneratorError(Exception):
    """The generator itself failed."""


class Preset(msgspec.Struct, frozen=True):
    name: str
    description: str = ""
    default: bool = False
    differs: tuple[str, ...] = ()


class Source(msgspec.Struct, frozen=True):
    text: str
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    inline: bool = False
    field: str = ""  # on a curve, the variant that gives its field code


class Answer(msgspec.Struct, frozen=True):
    presets: tuple[Preset, ...] = ()
    source: Source | None = None
    unsupported: str = ""
    unknown: str = ""


def question(subject: Subject, machine: Machine, variant: str | None) -> dict[str, Any]:
    curve = None
    if subject.curve:
        curve = asdict(subject.curve) | {"scalar_bits": subject.curve.scalar_bits}
        del curve["field"]
        if isinstance(subject.curve, CurveOnX):
            curve["x_only"] = True
        curve.pop("file", None)
    field = asdict(subject.field)
    del field["typed"]
    return {"field": field, "curve": curve, "machine": asdict(machine), "variant": variant}


class Generator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._content = cache.tree_digest(folder)

    def ask(self, subject: Subject, machine: Machine, variant: str | None = None) -> Answer:
        """Returns the answer: the variant's source, or the presets if no variant is given."""
        text = json.dumps(question(subject, machine, variant))
        key = cache.digest(self._content, text)
        return cache.remembered("generated", key, Answer, lambda: self._run(text))

    def _run(self, text: str) -> Answer:
        done = process.run(
            [sys.executable, "-m", self.folder.name],
            cwd=self.folder.parent,  # which `-m` searches first
            env={"PYTHONHASHSEED": "0", "PYTHONSAFEPATH": ""},
            stdin=text.encode(),
        )
        if done.returncode:
            last = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
            raise GeneratorError(f"the generator failed: {last}")
        try:
            return msgspec.json.decode(done.stdout, type=Answer)
        except msgspec.DecodeError as error:
            raise GeneratorError(f"the generator's answer cannot be read: {error}") from None
