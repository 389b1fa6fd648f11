"""Writes a report as GitHub-flavoured Markdown."""

import re

from pandas import DataFrame

from fieldbench.report.sheet import Column, Note, Report, Sheet, SheetCell, Tone

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#!@]|(?<=\S):(?=\S)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])")


def write(report: Report) -> str:
    parts = [f"**{escape(sheet.title.strip())}**\n\n{_table(sheet)}" for sheet in report.sheets]
    parts.append("\n".join(f"- {_note(note)}" for note in report.notes))
    parts += [_paragraph(text) for text in report.small_print()]
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _paragraph(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", escape(text))


def _table(sheet: Sheet) -> str:
    """Returns the sheet in Markdown.

    A block's heading stands in a column of its own, since no cell can span.
    """
    headed = any(block.heading for block in sheet.blocks)
    lines = [
        [_bold(escape(block.heading)) if number == 0 else ""] * headed + list(map(_cell, line))
        for block in sheet.blocks
        for number, line in enumerate(block.lines)
    ]
    columns = [Column("", numeric=False)] * headed + list(sheet.columns)
    return DataFrame(lines, columns=list(map(_heading, columns))).to_markdown(
        index=False,
        disable_numparse=True,
        colalign=["right" if column.numeric else "left" for column in columns],
    )


def _heading(column: Column) -> str:
    if column.unit:
        return escape(f"{column.heading} {column.group}".strip() + f" ({column.unit})")
    return escape(f"{column.group} {column.heading}".strip())


def _cell(cell: SheetCell) -> str:
    text = escape(cell.text)
    if cell.tone in (Tone.BEST, Tone.BAD):
        text = _bold(text)
    return f"{text} {escape(cell.detail)}".rstrip() + _marks(*cell.marks)


def _note(note: Note) -> str:
    lead = _bold(escape(note.lead)) if note.tone is not Tone.FAINT else escape(note.lead)
    return " ".join(filter(None, [_marks(note.mark), lead, _paragraph(note.text)]))


def _marks(*marks: str) -> str:
    return f"<sup>{escape(','.join(marks))}</sup>" if any(marks) else ""


def _bold(text: str) -> str:
    return text and f"**{text}**"
