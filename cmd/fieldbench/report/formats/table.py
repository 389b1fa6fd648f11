"""Writes a report for the terminal within `WIDTH`. Long names wrap, but figures never do.

Rich's own tables have neither headings that span columns nor decimal alignment, so Rich only
measures, wraps and colours here.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fieldbench.report.sheet import Column, Note, Report, Sheet, SheetCell, Tone

WIDTH = 100
GAP = 2
_NARROWEST_NAME = 22  # before the table is cut into panels
_NAME_IN_PANELS = 32
_WIDEST_WORD = 24  # in any other column
_STYLES = {Tone.PLAIN: "", Tone.BEST: "bold green", Tone.BAD: "bold red", Tone.FAINT: "dim"}
_NUMBER = re.compile(r"([\d,]+|–)(\.\d+)?")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_MEASURER = Console(file=io.StringIO(), width=WIDTH)


def write(report: Report, colour: bool = False) -> str:
    parts = [_table(panel) for sheet in report.sheets for panel in _panels(sheet)]
    parts.append(_notes(report.notes))
    caption = report.small_print(bold=colour)
    parts.append([line for text in caption for line in _wrap(Text(text, "dim"), WIDTH)])
    console = Console(
        file=io.StringIO(),
        width=WIDTH,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
        no_color=not colour,
    )
    with console.capture() as capture:
        for number, lines in enumerate(filter(None, parts)):
            for line in [Text(), *lines] if number else lines:
                line.rstrip()
                console.print(line, soft_wrap=True)
    return capture.get()


def _panels(sheet: Sheet) -> list[Sheet]:
    if _total(_widths(sheet, _NARROWEST_NAME)) <= WIDTH:
        return [sheet]
    choices = [
        sheet.panels([width + GAP for width in _widths(sheet, name_limit)], WIDTH + GAP)
        for name_limit in (_NAME_IN_PANELS, _NARROWEST_NAME)
    ]
    return min(choices, key=len)


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _widths(sheet: Sheet, name_limit: int) -> list[int]:
    widths = []
    for index, column in enumerate(sheet.columns):
        words = [*column.heading.split(), column.unit]
        heading = min(max(1, *map(cell_len, words)), _WIDEST_WORD)
        body = max((text.cell_len for text in _stack(column, sheet.cells(index))), default=0)
        if column.elastic:
            body = min(body, name_limit)
        elif not column.numeric:
            body = min(body, 2 * _WIDEST_WORD if not column.pinned else _WIDEST_WORD // 2)
        widths.append(max(heading, body))
    for group, indices in sheet.groups():
        lack = min(cell_len(group), _WIDEST_WORD) - _total([widths[index] for index in indices])
        widths[indices[0]] += max(lack, 0)
    return widths


def _table(sheet: Sheet) -> list[Text]:
    widths = _widths(sheet, WIDTH)
    for index, column in enumerate(sheet.columns):
        if column.elastic:
            widths[index] -= max(_total(widths) - WIDTH, 0)
    rule = "─" * _total(widths)
    lines = [*_wrap(Text(sheet.title, "bold"), WIDTH), Text(rule, "dim")]
    lines += [*_header(sheet, widths), Text(rule, "dim")]
    stacks = [_stack(column, sheet.cells(index)) for index, column in enumerate(sheet.columns)]
    body = zip(*stacks, strict=True)
    for number, block in enumerate(sheet.blocks):
        if block.heading:
            lines += [Text()] * bool(number) + _wrap(Text(block.heading, "bold"), WIDTH)
        for _ in block.lines:
            lines += _line(next(body), widths, [column.numeric for column in sheet.columns])
    return [*lines, Text(rule, "dim")]


def _header(sheet: Sheet, widths: Sequence[int]) -> list[Text]:
    lines = []
    if any(column.group for column in sheet.columns):
        spans = [(group, _total([widths[i] for i in run])) for group, run in sheet.groups()]
        lines.append(Text(" " * GAP).join(_span(group, width) for group, width in spans))
    right = [column.numeric for column in sheet.columns]
    lines += _line([Text(column.heading, "bold") for column in sheet.columns], widths, right)
    if any(column.unit for column in sheet.columns):
        lines += _line([Text(column.unit, "dim") for column in sheet.columns], widths, right)
    return lines


def _span(group: str, width: int) -> Text:
    spare = width - cell_len(group) - 2
    if not group or spare < 2:
        text = Text(group, "bold")
        text.align("right", width)
        return text
    left, right = "─" * (spare // 2), "─" * (spare - spare // 2)
    return Text.assemble((left, "dim"), (f" {group} ", "bold"), (right, "dim"))


def _line(texts: Sequence[Text], widths: Sequence[int], right: Sequence[bool]) -> list[Text]:
    """Returns one line of a table, on as many lines of the screen as its tallest cell needs."""
    wrapped = [_wrap(text, width) for text, width in zip(texts, widths, strict=True)]
    lines = []
    for pieces in zip_longest(*wrapped):
        padded = [Text() if piece is None else piece.copy() for piece in pieces]
        for piece, width, to_right in zip(padded, widths, right, strict=True):
            piece.align("right" if to_right else "left", width)
        lines.append(Text(" " * GAP).join(padded))
    return lines


def _wrap(text: Text, width: int) -> list[Text]:
    if text.cell_len <= width:
        return [text]
    lines = list(text.wrap(_MEASURER, width, overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def _stack(column: Column, cells: Sequence[SheetCell]) -> list[Text]:
    """Returns a column's cells, with numbers padded so that their points and details line up."""
    if not column.numeric:
        return [_text(cell) for cell in cells]
    points = {cell: len(match[1]) for cell in cells if (match := _NUMBER.fullmatch(cell.text))}
    decimals = max((len(cell.text) - point for cell, point in points.items()), default=0)
    numbers = {
        cell: _text(replace(cell, text=cell.text.ljust(point + decimals)) if cell.detail else cell)
        for cell, point in points.items()
    }
    after = max((text.cell_len - points[cell] for cell, text in numbers.items()), default=0)
    for cell, text in numbers.items():
        text.align("left", points[cell] + after)
    return [
        numbers.get(cell) or _text(replace(cell, text=cell.text[:_WIDEST_WORD])) for cell in cells
    ]


def _text(cell: SheetCell) -> Text:
    numbers = " ".join(mark for mark in cell.marks if mark.isdigit()).translate(_SUPERSCRIPTS)
    signs = "".join(mark for mark in cell.marks if not mark.isdigit())
    return Text.assemble(
        (cell.text, _STYLES[cell.tone]),
        (cell.detail and " " + cell.detail, "dim"),
        (numbers + signs, "yellow"),
    )


def _notes(notes: Sequence[Note]) -> list[Text]:
    """Returns the lines of the notes, each of which hangs from its mark or its first word."""
    lines = []
    for note in notes:
        lead = _text(SheetCell("", marks=(note.mark,)))
        lead.append(note.lead[:_WIDEST_WORD], _STYLES[note.tone])
        text = Text(note.text, "dim" if note.tone is Tone.FAINT else "")
        indent = lead.cell_len + (GAP if note.lead else bool(note.mark))
        for piece in _wrap(text, WIDTH - indent):
            lead.align("left", indent)
            lines.append(lead + piece)
            lead = Text()
    return lines
