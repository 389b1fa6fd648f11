"""Describes what has gone wrong with an implementation."""

from dataclasses import dataclass

Example = tuple[tuple[str, str], ...]  # labelled lines: the operands, expected, got

_LONGEST_CELL = 32_000  # characters; spreadsheets take little more


@dataclass(frozen=True)
class Problem:
    """A problem says why a row has no figure."""

    status: str
    reason: str  # one line
    examples: tuple[Example, ...] = ()
    log: str = ""  # the end of the worker's standard error
    timed: bool = False  # whether it showed only in the timed loop

    @property
    def counterexamples(self) -> str:
        """The examples as one line for a row. Past a cell's length, later ones are left out."""
        texts = [
            "; ".join(f"{label} = {' '.join(text.split())}" for label, text in example)
            for example in self.examples
        ]
        while len(line := " | ".join(texts)) > _LONGEST_CELL and len(texts) > 1:
            texts.pop()
        return line if len(line) <= _LONGEST_CELL else f"{line[:_LONGEST_CELL]}..."
