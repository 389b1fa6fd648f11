r"""Writes a report as LaTeX tables, to be `\input` into a document that loads booktabs."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import wrap

from pandas import DataFrame

from fieldbench.catalog.typeset import Typeset, maths, pieces_of
from fieldbench.report.sheet import Block, Column, Note, Report, Sheet, SheetCell, Tone

# What fits a page in \footnotesize, in characters and lines. A float cannot break across pages.
_WIDTH = 100
_GAP = 2
_HEIGHT = 40
_LONGEST_NAME = 32
_LONGEST_HEADING = 16
_LONGEST_LABEL = 80
_SMALL = r"\par\smallskip\raggedright\scriptsize"

_ESCAPES = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\symbol{34}}",  # the default font encoding has it in this face only
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "µ": r"\textmu{}",
    "–": r"\textendash{}",
    "…": r"\ldots{}",
    "ş": r"\c{s}",
    "†": r"\dag{}",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "—": r"\textemdash{}",
    "×": r"$\times$",
}
_LETTERS = frozenset("ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ")


def write(report: Report) -> str:
    """Returns the tables as floats.

    The notes and the caption follow the last table: inside its float if the page has room.
    """
    parts = [page for sheet in report.sheets for panel in _panels(sheet) for page in _pages(panel)]
    remarks = [*map(_note, report.notes), *map(escape, report.small_print())]
    small_print = "".join(f"{remark}\\par\n" for remark in remarks)
    height = sum(len(remark) // _WIDTH + 1 for remark in remarks)
    inside = bool(parts) and _height(parts[-1].blocks) + height <= _HEIGHT
    pieces = [
        _float(part, _label(report.label, number), small_print * (inside and number == len(parts)))
        for number, part in enumerate(parts, 1)
    ]
    pieces += [f"{{{_SMALL}\n{small_print}}}\n"] * (not inside)
    return "% Needs \\usepackage{booktabs}\n" + _with_formulas("\n".join(pieces), report.moduli)


def _label(name: str, number: int) -> str:
    """Returns the key of a report's float. A long name is cut, and gains a checksum."""
    key = "-".join(re.findall(r"[\w.+-]+", name, re.ASCII)) or "results"
    if len(key) > _LONGEST_LABEL:
        key = f"{key[: _LONGEST_LABEL - 9]}-{zlib.crc32(name.encode()):08x}"
    return f"tab:{key}" + f":{number}" * (number > 1)


def _with_formulas(text: str, moduli: Sequence[str]) -> str:
    for modulus in sorted(filter(maths, moduli), key=len, reverse=True):
        whole = rf"(?<![\w^+-]){re.escape(escape(modulus))}(?![\w^+-])"
        text = maths(modulus).join(re.split(whole, text))
    return text


def escape(text: str) -> str:
    """Returns text that pdfLaTeX prints as it is, but for pieces that have LaTeX of their own.

    A character that it lacks is given by its number.
    """
    return "".join(_escaped(plain) if own is None else own for plain, own in pieces_of(text))


def _escaped(text: str) -> str:
    composed = unicodedata.normalize("NFC", text)
    return "".join(map(_escape_character, composed)).replace("--", "-{}-").replace("--", "-{}-")


def _wrapped(text: str, width: int, at_hyphens: bool = True) -> list[str]:
    """Returns the text in lines. LaTeX of its own stays in one."""
    return [text] if isinstance(text, Typeset) else wrap(text, width, break_on_hyphens=at_hyphens)


def _escape_character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    return char if char.isascii() or char in _LETTERS else f"(U+{ord(char):04X})"


def _panels(sheet: Sheet) -> list[Sheet]:
    widths = []
    for index, column in enumerate(sheet.columns):
        texts = [*_heading_lines(column), *(c.text + c.detail for c in sheet.cells(index))]
        widths.append(min(max(map(len, texts), default=0), _LONGEST_NAME) + _GAP)
    return sheet.panels(widths, _WIDTH)


def _pages(sheet: Sheet) -> Iterator[Sheet]:
    pieces = [
        replace(block, lines=block.lines[start : start + _HEIGHT])
        for block in sheet.blocks
        for start in range(0, len(block.lines), _HEIGHT)
    ]
    page: list[Block] = []
    title = sheet.title
    for piece in pieces:
        if page and _height([*page, piece]) > _HEIGHT:
            yield Sheet(title, sheet.columns, page)
            page, title = (
                [],
                sheet.title + " (continued)" * (not sheet.title.endswith(" (continued)")),
            )
        page.append(piece)
    yield Sheet(title, sheet.columns, page)


def _height(blocks: Sequence[Block]) -> int:
    return sum(len(block.lines) + 1 for block in blocks)


def _float(sheet: Sheet, label: str, small_print: str) -> str:
    return (
        "\\begin{table}[htbp]\n"
        f"\\caption{{{escape(sheet.title)}}}\\label{{{label}}}\n"
        "\\smallskip\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}\n"
        f"\\makebox[\\linewidth]{{%\n{_tabular(sheet).rstrip()}}}\n"  # centred even if too wide
        + (small_print and f"{_SMALL}\n{small_print}")
        + "\\end{table}\n"
    )


def _tabular(sheet: Sheet) -> str:
    """Returns the sheet as a `tabular`.

    pandas prints the cells. Lines that span columns go in front of a row's first cell.
    """
    lines = []
    for number, block in enumerate(sheet.blocks):
        cells = [list(map(_cell, line)) for line in block.lines]
        if block.heading:
            span = _multicolumn(len(sheet.columns), "l", rf"\textit{{{escape(block.heading)}}}")
            cells[0][0] = "\\addlinespace\n" * bool(number) + f"{span} \\\\\n{cells[0][0]}"
        lines += cells
    headings = [_stacked(_heading_lines(c), "r" if c.numeric else "l", "b") for c in sheet.columns]
    headings[0] = _group_line(sheet) + headings[0]
    styler = DataFrame(lines).style.hide(axis="index")
    by_number: dict[object, str] = dict(enumerate(headings))  # a Styler's labels may not repeat
    styler.format_index(by_number.__getitem__, axis="columns")
    alignment = "".join("r" if column.numeric else "l" for column in sheet.columns)
    return styler.to_latex(column_format=alignment, hrules=True)


def _group_line(sheet: Sheet) -> str:
    groups = sheet.groups()
    rules = "".join(rf"\cmidrule(lr){{{run[0] + 1}-{run[-1] + 1}}}" for name, run in groups if name)
    spans = " & ".join(_multicolumn(len(run), "c", escape(name)) for name, run in groups)
    return rules and f"{spans} \\\\\n{rules}\n"


def _multicolumn(count: int, alignment: str, text: str) -> str:
    return rf"\multicolumn{{{count}}}{{{alignment}}}{{{text}}}"


def _heading_lines(column: Column) -> list[str]:
    lines = _wrapped(column.heading, _LONGEST_HEADING, at_hyphens=False)
    return lines + [f"({column.unit})"] * bool(column.unit)


def _stacked(lines: Sequence[str], alignment: str, anchor: str) -> str:
    text = r"\\".join(map(escape, lines))
    if len(lines) < 2:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}{text}\end{{tabular}}"


def _cell(cell: SheetCell) -> str:
    text = _stacked(_wrapped(cell.text, _LONGEST_NAME), "l", "t")
    if cell.tone in (Tone.BEST, Tone.BAD):
        text = rf"\textbf{{{text}}}"
    if cell.detail:
        text += r"\," + escape(cell.detail)
    return text + _marks(*cell.marks)


def _note(note: Note) -> str:
    lead = note.lead and rf"\textbf{{{escape(note.lead)}}}"
    return " ".join(filter(None, [_marks(note.mark), lead, escape(note.text)]))


def _marks(*marks: str) -> str:
    text = ",".join(r"$\sim$" if mark == "~" else escape(mark) for mark in marks)
    return text and rf"\textsuperscript{{{text}}}"
