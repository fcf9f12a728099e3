"""LaTeX: a file for each table, the methods paragraph, and a document that shows them all."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from qgeval.reports.document import Cell, Document, Result, Table
from qgeval.reports.fonts import FONT, fallback_for
from qgeval.templating import TEMPLATES

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "—": "---",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "↓": r"$\downarrow$",
}
# Runs of characters beyond Latin-1's letters, which pdfLaTeX cannot set.
_FOREIGN_LETTER = "[^ -~À-ÿ−–—“”‘’†‡↓]"
_FOREIGN = re.compile(f"({_FOREIGN_LETTER}+(?: +{_FOREIGN_LETTER}+)*)")
_PLAIN_NAME = re.compile("[A-Za-z0-9 -]+")
_FIGURES_ON_A_LINE = 9
_ROWS_ON_A_PAGE = 40
_LINES_ON_A_PAGE, _LINES_OF_A_HEADER = 57, 4


def render_latex(document: Document) -> dict[str, str]:
    """Each file's text by its name."""
    files = {"methods.tex": f"{escape(f'{document.methods} {document.warning}')}\n"}
    for block in document.blocks:
        if isinstance(block, Table) and not block.prose:
            files[f"{block.name}.tex"] = _table(block, document.warning)
    inputs = "".join(f"\\input{{{name}}}\n\\clearpage\n" for name in files)
    return files | {"tables.tex": standalone(inputs, "".join(files.values()))}


def standalone(body: str, included: str = "") -> str:
    """`included` is the text of the files that the body reads."""
    frame = (TEMPLATES / "report" / "document.tex").read_text(encoding="utf-8")
    return frame.replace("% fonts\n", _fonts(body + included)).replace("% body\n", body)


def _fonts(text: str) -> str:
    """For LuaLaTeX, which would leave out the letters that its usual font lacks."""
    if not _FOREIGN.search(text.replace("\n", " ")):
        return ""
    lines = [r"\usepackage{fontspec}", r"\def\otherfonts{}"]
    for family in (FONT, *filter(_PLAIN_NAME.fullmatch, fallback_for(text).families)):
        added = rf'\edef\otherfonts{{\otherfonts"{family}:mode=harf;",}}'
        lines.append(rf"\IfFontExistsTF{{{family}}}{{{added}}}{{}}")
    lines += [
        r'\directlua{luaotfload.add_fallback("others", {\otherfonts})}',
        r"\babelfont{rm}[RawFeature={fallback=others}]{Latin Modern Roman}",
    ]
    return "".join(f"  {line}\n" for line in lines)


def escape(text: str, *, boxed: bool = False) -> str:
    """With `boxed`, each run of foreign letters gets a box of its own."""
    foreign = _boxed_foreign if boxed else _foreign
    parts = _FOREIGN.split(unicodedata.normalize("NFC", " ".join(text.split())))
    return "".join(
        foreign(part) if place % 2 else "".join(_SPECIAL.get(letter, letter) for letter in part)
        for place, part in enumerate(parts)
    )


def _foreign(text: str) -> str:
    """As it is for LuaLaTeX and XeLaTeX, and as code points for pdfLaTeX."""
    printable = "".join(filter(str.isprintable, text))
    points = " ".join(f"U+{ord(letter):04X}" for letter in printable if letter != " ")
    return f"{{\\ifdefined\\Uchar {printable}\\else {points}\\fi}}"


def _boxed_foreign(text: str) -> str:
    return rf"\mbox{_foreign(text)}"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Result):
        figure = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
        # The marks hang outside the column, so that its digits stay aligned.
        return rf"{figure}\rlap{{{escape(cell.marks)}}}" if cell.marks else figure
    if not _FOREIGN.search(cell):
        return escape(cell)
    # Without boxes, babel reverses the Latin words of a cell that also holds Arabic.
    return rf"\mbox{{{escape(cell, boxed=cell[0].isascii())}}}"


def _table(table: Table, warning: str) -> str:
    """Floats of at most a page each. A wide table's panels share a float where they fit."""
    panels = [
        replace(panel, rows=panel.rows[start : start + _ROWS_ON_A_PAGE])
        for panel in table.panels(_FIGURES_ON_A_LINE)
        for start in range(0, max(1, len(table.rows)), _ROWS_ON_A_PAGE)
    ]
    in_a_float = max(1, _LINES_ON_A_PAGE // (len(panels[0].rows) + _LINES_OF_A_HEADER))
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for start in range(0, len(panels), in_a_float):
        caption, label = f"{table.title}. {table.caption}", rf"\label{{tab:{table.name}}}"
        if start > 0:
            caption, label = f"{table.title}, continued. {warning}", ""
        lines += [
            r"\clearpage" * (start > 0) + r"\begin{table*}[htbp]",
            r"\centering\small",
            "\n\\par\\medskip\n".join(map(_tabular, panels[start : start + in_a_float])),
            rf"\caption[]{{{escape(caption)}}}{label}",
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def _tabular(table: Table) -> str:
    """Shrunk to the line's width where it exceeds it."""
    columns = "l" * table.word_columns + "r" * (len(table.header) - table.word_columns)
    lines = [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        *_groups(table),
        _row(table.header),
        r"\midrule",
        *map(_row, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)


def _row(cells: Sequence[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _groups(table: Table) -> list[str]:
    titles, rules, first = [], "", 1
    for title, width in table.spans:
        titles.append(rf"\multicolumn{{{width}}}{{c}}{{{escape(title)}}}")
        if title:
            rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}"
        first += width
    return [" & ".join(titles) + r" \\", rules] if titles else []
