"""A PDF typeset by Typst. The content goes in as data, so users' text is never read as markup."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib
import typst

from qgeval.reports.document import Block, Document, Gallery, Table
from qgeval.reports.fonts import fallback_for
from qgeval.templating import TEMPLATES

# For the letters that these lack, Typst looks among the installed fonts.
_FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_FIGURES_ON_A_LINE = 8


def render_pdf(document: Document) -> bytes:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        content = vars(document) | {
            "opening": [_data(table, folder) for table in document.opening],
            "sections": [
                {
                    "title": section.title,
                    "blocks": [_data(block, folder) for block in section.blocks],
                }
                for section in document.sections
            ],
        }
        content["font_note"] = _font_note(json.dumps(content, ensure_ascii=False))
        (folder / "report.json").write_text(json.dumps(content), encoding="utf-8")
        source = shutil.copy(TEMPLATES / "report" / "report.typ", folder)
        return typst.compile(str(source), font_paths=[str(_FONTS)])


def _font_note(text: str) -> str:
    if not fallback_for(text).missing:
        return ""
    return (
        "Some letters show as boxes, since no installed font has them. Install Noto Sans for "
        "their script, and make the report again. The HTML report shows them in full."
    )


def _data(block: Block, folder: Path) -> dict[str, Any]:
    if isinstance(block, Table):
        panels = block.panels(_FIGURES_ON_A_LINE) if block.in_print else []
        return vars(block) | {"rows": None, "panels": list(map(_panel, panels))}
    if not isinstance(block, Gallery):
        return asdict(block)
    for figure in block.figures:
        (folder / f"{figure.name}.svg").write_bytes(figure.svg)
    figures = [{"file": f"{figure.name}.svg", "alt": figure.caption} for figure in block.figures]
    return vars(block) | {"figures": figures}


def _panel(table: Table) -> dict[str, Any]:
    return {"spans": table.spans, "header": table.header, "rows": table.plain_rows()}
