"""Generated C, as the families and the curves hand it over, and its assembly into files."""

import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from fieldgen.ir.word.interpret import count
from fieldgen.ir.word.program import WordProgram
from fieldgen.protocol import Source
from fieldgen.targets.render import render


@dataclass(frozen=True, kw_only=True)
class Code:
    """The inside of a header, and what is needed to build and label it.

    `summary` is the opening comment, by lines. `labels` add to or replace the usual ones.
    `programs` are the straight-line parts by function name, for counts and for tests.
    `setup` holds C statements for `bench_init`, where `setup` is its parameter.
    """

    prefix: str
    summary: tuple[str, ...]
    text: str
    word_bits: int
    variable_time: frozenset[str] = frozenset()
    labels: Mapping[str, str] = field(default_factory=dict)
    includes: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    programs: Mapping[str, WordProgram] = field(default_factory=dict)
    setup: str = ""
    inline: bool = False

    def wrappers(self) -> str:
        """The bench_* functions of fieldbench.h."""
        raise NotImplementedError

    def counts(self) -> dict[str, dict[str, int]]:
        """The operations of each straight-line function, by class."""
        return {name: count(program) for name, program in self.programs.items()}

    def usual_labels(self) -> dict[str, str]:
        labels = {"constant_time": "yes", "canonical": "yes", "aliasing": "yes"}
        if self.variable_time:
            labels["variable_time"] = ",".join(sorted(self.variable_time))
        return labels | {"word_bits": str(self.word_bits)}

    def header(self) -> str:
        """The guard depends on the text, so that two fields under one prefix do not compile."""
        return render(
            "header.h.j2",
            P=self.prefix,
            digest=f"{zlib.crc32(self.text.encode()):08X}",
            summary=self.summary,
            includes=dict.fromkeys(("stddef.h", "stdint.h", "string.h", *self.includes)),
            flags=dict.fromkeys(self.cflags + self.link),
            text=self.text,
        )

    def source(self) -> Source:
        labels = self.usual_labels() | dict(self.labels)
        listed = "; ".join(f"{key}={value}" for key, value in labels.items())
        parts = [
            self.header(),
            "#include <fieldbench.h>\n",
            f"const char bench_labels[] = {json.dumps(listed)};\n",
            self.wrappers(),
        ]
        if self.setup:
            body = f"    (void)setup;\n    {self.setup}\n    return NULL;\n"
            parts.append(f"const char *bench_init(bench_setup *setup)\n{{\n{body}}}\n")
        return Source("\n".join(parts), self.cflags, self.link, self.inline)


@dataclass(frozen=True, kw_only=True)
class FieldCode(Code):
    """A field with the API of docs/generated-code.md.

    `constant` turns an element, as the number that its bytes spell, into an initializer of a P_fe.
    """

    constant: Callable[[int], str]

    def wrappers(self) -> str:
        return render("bench_field.c.j2", P=self.prefix)

    def usual_labels(self) -> dict[str, str]:
        inverts_zero = {} if "inv" in self.variable_time else {"inverts_zero": "yes"}
        return super().usual_labels() | inverts_zero
