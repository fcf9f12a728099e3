"""A finished report: its tables, its sentences, and writing it to a folder."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from qgeval.reports.datasheet.from_results import facts_of
from qgeval.reports.datasheet.render import render_datasheet
from qgeval.reports.document import Document
from qgeval.reports.findings import findings, overview
from qgeval.reports.folder import LISTING, adding_to, is_users_own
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

    def write(
        self,
        out: str | Path,
        formats: Iterable[Format] | None = None,
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        """Write the given formats, or else those of the settings, into a folder.

        With ratings, the datasheet comes too. They replace the files of any other report there,
        but never one that is the user's own or has been edited.
        `advance` is called after each format.
        """
        writers: dict[Format, Callable[[Path], None]] = {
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
        with adding_to(out, LISTING, self._results.fingerprint) as staging:
            self._write_datasheet(staging, Path(out))
            for name in chosen.formats:
                writers[name](staging)
                advance()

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

    def _write_datasheet(self, folder: Path, out: Path) -> None:
        """A researcher finishes these files by hand, and still wants the rest of the report."""
        for name, text in self._datasheet.items():
            if not is_users_own(out, f"datasheet/{name}"):
                write_chunks([text.encode()], folder / "datasheet" / name)

    def _write_csv(self, folder: Path) -> None:
        for name, table in {"at_a_glance": self.at_a_glance, "main_table": self.main_table}.items():
            if len(table):
                write_csv(table, folder / f"{name}.csv", for_excel=True)
        for name, table in self.tables.items():
            if len(table) or (name == "correlations" and self._results.criteria):
                write_csv(table, folder / f"{name}.csv")

    def _write_html(self, folder: Path) -> None:
        write_chunks([self.html().encode()], folder / "report.html")

    def _write_pdf(self, folder: Path) -> None:
        from qgeval.reports.formats.pdf import render_pdf

        write_chunks([render_pdf(self._illustrated())], folder / "report.pdf")

    def _write_latex(self, folder: Path) -> None:
        for name, text in render_latex(self._document).items():
            write_chunks([text.encode()], folder / "latex" / name)

    def _write_figures(self, folder: Path) -> None:
        if not self._results.criteria:
            return
        self._document.draw_figures(["svg", "pdf"])
        for figure in self._document.figures:
            for suffix, content in figure.files.items():
                write_chunks([content], folder / "figures" / f"{figure.name}.{suffix}")

    def _write_xlsx(self, folder: Path) -> None:
        lines = [self.overview, *self.findings, self.methods, *self.notes]
        tables = {"at_a_glance": self.at_a_glance, **self.tables}
        write_workbook(self._opening.main_table, lines, tables, folder / "report.xlsx")

    def _write_bundle(self, folder: Path) -> None:
        write_bundle(self._results, self._responses(), folder / "bundle.zip")

    def _responses(self) -> dict[str, pd.DataFrame]:
        """The raters' tables by name, as `analyze` reads them."""
        results = self._results
        if not results.dataset.responses:
            return {}
        return {"ratings": with_cells(results.sources.ratings, results.sources.cells)}

    def _write_json(self, folder: Path) -> None:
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
        write_chunks([text.encode()], folder / "report.json")
