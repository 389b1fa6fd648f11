"""Describes a laid-out report in plain text, which each format prints in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby
from math import ceil


class Tone(Enum):
    PLAIN = auto()
    BEST = auto()  # the fastest, or tied with it
    BAD = auto()
    FAINT = auto()


@dataclass(frozen=True)
class SheetCell:
    text: str
    detail: str = ""  # follows the text: an interval, a ratio, a count
    marks: tuple[str, ...] = ()  # of footnotes: numbers or signs
    tone: Tone = Tone.PLAIN


NOTHING = SheetCell("–", tone=Tone.FAINT)


@dataclass(frozen=True)
class Column:
    heading: str
    unit: str = ""
    group: str = ""  # a heading above neighbouring columns
    numeric: bool = True
    pinned: bool = False  # repeated in each panel of a table that is too wide
    elastic: bool = False  # holds names, and takes the room that the other columns leave


NAME = Column("implementation", numeric=False, pinned=True, elastic=True)


@dataclass(frozen=True)
class Block:
    heading: str
    lines: Sequence[Sequence[SheetCell]]


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[Column]
    blocks: Sequence[Block]

    def cells(self, index: int) -> list[SheetCell]:
        return [line[index] for block in self.blocks for line in block.lines]

    def groups(self) -> list[tuple[str, list[int]]]:
        """Returns each run of columns under one group heading, which may be empty."""
        runs = groupby(range(len(self.columns)), lambda index: self.columns[index].group)
        return [(group, list(indices)) for group, indices in runs]

    def panels(self, widths: Sequence[int], limit: int) -> list["Sheet"]:
        """Returns the table in parts no wider than `limit`, cut between groups where possible."""
        pinned = [index for index, column in enumerate(self.columns) if column.pinned]
        room = limit - sum(widths[index] for index in pinned)
        parts: list[list[int]] = [[]]
        for _, indices in self.groups():
            for run in _even_runs(
                [index for index in indices if index not in pinned], widths, room
            ):
                if run and parts[-1] and sum(widths[index] for index in parts[-1] + run) > room:
                    parts.append([])
                parts[-1] += run
        if len(parts) == 1:
            return [self]
        titles = [self.title] + [self.title + " (continued)"] * (len(parts) - 1)
        return [self._panel(title, pinned, part) for title, part in zip(titles, parts, strict=True)]

    def _panel(self, title: str, pinned: list[int], part: list[int]) -> "Sheet":
        shown = sorted(pinned + part)
        blocks = []
        for block in self.blocks:
            filled = [line for line in block.lines if any(line[i] != NOTHING for i in part)]
            if filled:
                blocks.append(replace(block, lines=[[line[i] for i in shown] for line in filled]))
        return Sheet(title, [self.columns[index] for index in shown], blocks)


def _even_runs(indices: list[int], widths: Sequence[int], room: int) -> list[list[int]]:
    """Returns the columns in as few runs of like length as fit the room."""
    for size in range(len(indices), 1, -1):
        count = ceil(len(indices) / size)
        length = ceil(len(indices) / count)
        runs = [indices[start : start + length] for start in range(0, len(indices), length)]
        if all(sum(widths[index] for index in run) <= room for run in runs):
            return runs
    return [[index] for index in indices]


@dataclass(frozen=True)
class Note:
    text: str
    mark: str = ""  # a footnote's number or sign
    lead: str = ""  # a word before the text, such as a status
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Report:
    sheets: Sequence[Sheet]
    notes: Sequence[Note]
    caption: Sequence[str]  # paragraphs, the first on how to read the tables
    label: str = ""  # what a document refers to the first table by
    moduli: Sequence[str] = ()  # the names of its fields, which may be formulas

    def small_print(self, *, bold: bool = True) -> list[str]:
        """Returns the caption, which explains bold type if the format has it and it is used."""
        lines = (line for sheet in self.sheets for block in sheet.blocks for line in block.lines)
        if not bold or not any(cell.tone is Tone.BEST for line in lines for cell in line):
            return list(self.caption)
        first, *rest = self.caption
        return [f"{first} Bold: the fastest and its ties.", *rest]
