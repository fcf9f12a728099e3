"""A finished report: its tables, its sentences, and writing it to a folder."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from qgeval.errors import QgevalError
from qgeval.reports.datasheet.from_results import facts_of
from qgeval.reports.datasheet.render import render_datasheet
from qgeval.reports.document import Document
from qgeval.reports.findings import findings, overview
from qgeval.reports.folder import clear_other_report, list_files, make_folder
from qgeval.reports.formats.bundle import write_bundle
from qgeval.reports.formats.latex import render_latex
from qgeval.reports.formats.xlsx import write_workbook
from qgeval.reports.methods import methods
from qgeval.reports.results import Results
from qgeval.reports.topics.summary.section import Opening, opening_tables
from qgeval.specs.report import Format, ReportSettings
from qgeval.tables.ratings.coded import with_cells
from qgeval.tables.writing import write_chunks, write_csv


class Report:
    """Each of `tables` is also an attribute: `report.correlations`, `report.systems` and so on."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.tables = results.tables
        self.settings = results.settings
        self.understood = list(results.sources.understood)
        self.rater_addresses = results.sources.codes.addresses
        self.notes = results.notes
        self.warning = results.warning

    def __getattr__(self, name: str) -> pd.DataFrame:
        # A report that is being copied has no tables yet.
        tables: dict[str, pd.DataFrame] = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"A report has no {name!r}. Its tables: {', '.join(tables)}.")
        return tables[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return "\n".join([self.overview, *self.findings])

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{escape(self.html())}" width="100%" height="700"></iframe>'

    @property
    def overview(self) -> str:
        """How much was analysed."""
        return overview(self._results)

    @cached_property
    def findings(self) -> list[str]:
        """The opening sentences."""
        sentences = [text for topic in self._findings_by_topic().values() for text in topic]
        return [self.warning, *sentences] if self.warning else sentences

    @property
    def methods(self) -> str:
        return methods(self._results)

    @property
    def at_a_glance(self) -> pd.DataFrame:
        return self._opening.at_a_glance.frame()

    @property
    def main_table(self) -> pd.DataFrame:
        """As it is printed, with its marks. The figures are in `systems` and `metric_systems`."""
        return self._opening.main_table.frame()

    def opening(self) -> dict[str, Any]:
        """The findings and the main table as plain data, for a page that prints them itself."""
        table = self._opening.main_table
        return {
            "findings": self.findings,
            "caption": table.caption,
            "spans": table.spans,
            "header": table.header,
            "rows": table.plain_rows(),
        }

    def html(self) -> str:
        # Here and below, only the formats that need Jinja, Matplotlib or Typst wait for them.
        from qgeval.reports.formats.html import render_html

        return render_html(self._illustrated())

    def write(self, out: str | Path, formats: Iterable[Format] | None = None) -> None:
        """Write the given formats, or else those of the settings, into a folder.

        With ratings, the datasheet comes too. They replace the files of any other report there.
        """
        folder = make_folder(out)
        writers: dict[Format, Callable[[Path], Iterator[Path]]] = {
            "csv": self._write_csv,
            "html": self._write_html,
            "pdf": self._write_pdf,
            "latex": self._write_latex,
            "figures": self._write_figures,
            "xlsx": self._write_xlsx,
            "json": self._write_json,
            "bundle": self._write_bundle,
        }
        chosen = self.settings if formats is None else ReportSettings.parse({"formats": formats})
        try:
            clear_other_report(folder, self._results.fingerprint)
            if self._datasheet:
                list_files(folder, self._write_datasheet(folder))
            for name in chosen.formats:
                list_files(folder, writers[name](folder))
        except OSError as error:
            raise QgevalError(
                f"{error.filename or out}: cannot be written ({error.strerror})."
            ) from None

    def _findings_by_topic(self) -> dict[str, list[str]]:
        return findings(self._results)

    @cached_property
    def _document(self) -> Document:
        from qgeval.reports.compose import compose

        return compose(self._results)

    def _illustrated(self) -> Document:
        # If the figures' PDFs will be wanted too, one drawing serves both.
        is_pdf_wanted = "figures" in self.settings.formats
        self._document.draw_figures(["svg", "pdf"] if is_pdf_wanted else ["svg"])
        return self._document

    @cached_property
    def _opening(self) -> Opening:
        return opening_tables(self._results)

    @cached_property
    def _datasheet(self) -> dict[str, str]:
        """Empty if there is no human evaluation to describe."""
        return render_datasheet(facts_of(self._results)) if self._results.dataset.responses else {}

    def _write_datasheet(self, folder: Path) -> Iterator[Path]:
        """A researcher finishes these files by hand, so one that is there is never replaced."""
        folder = make_folder(folder / "datasheet")
        for name, text in self._datasheet.items():
            if not (folder / name).exists():
                yield _save(folder / name, text.encode())

    def _write_csv(self, folder: Path) -> Iterator[Path]:
        opening = {"at_a_glance": self.at_a_glance, "main_table": self.main_table}
        for name, table in (opening | self.tables).items():
            if len(table) or (name == "correlations" and self._results.criteria):
                write_csv(table, path := folder / f"{name}.csv")
                yield path

    def _write_html(self, folder: Path) -> Iterator[Path]:
        yield _save(folder / "report.html", self.html().encode())

    def _write_pdf(self, folder: Path) -> Iterator[Path]:
        from qgeval.reports.formats.pdf import render_pdf

        yield _save(folder / "report.pdf", render_pdf(self._illustrated()))

    def _write_latex(self, folder: Path) -> Iterator[Path]:
        folder = make_folder(folder / "latex")
        for name, text in render_latex(self._document).items():
            yield _save(folder / name, text.encode())

    def _write_figures(self, folder: Path) -> Iterator[Path]:
        if not self._results.criteria:
            return
        folder = make_folder(folder / "figures")
        self._document.draw_figures(["svg", "pdf"])
        for figure in self._document.figures:
            for suffix, content in figure.files.items():
                yield _save(folder / f"{figure.name}.{suffix}", content)

    def _write_xlsx(self, folder: Path) -> Iterator[Path]:
        lines = [self.overview, *self.findings, self.methods, *self.notes]
        tables = {"at_a_glance": self.at_a_glance, **self.tables}
        write_workbook(self._opening.main_table, lines, tables, path := folder / "report.xlsx")
        yield path

    def _write_bundle(self, folder: Path) -> Iterator[Path]:
        write_bundle(self._results, self._responses(), path := folder / "bundle.zip")
        yield path

    def _responses(self) -> dict[str, pd.DataFrame]:
        """The raters' tables by name, as `analyze` reads them."""
        results = self._results
        if not results.dataset.responses:
            return {}
        return {"ratings": with_cells(results.sources.ratings, results.sources.cells)}

    def _write_json(self, folder: Path) -> Iterator[Path]:
        content = {
            "format_version": 1,
            "findings": self.findings,
            "at_a_glance": self.at_a_glance.to_dict("records"),
            "methods": self.methods,
            "understood": self.understood,
            "notes": self.notes,
            "signature": self._results.signature,
            "settings": self.settings.model_dump(),
            "study": self._results.manifest.model_dump(mode="json"),
            "tables": {
                name: table.astype(object).where(table.notna(), None).to_dict("records")
                for name, table in self.tables.items()
            },
        }
        text = json.dumps(content, ensure_ascii=False, allow_nan=False)
        yield _save(folder / "report.json", text.encode())


def _save(path: Path, content: bytes) -> Path:
    write_chunks([content], path)
    return path
