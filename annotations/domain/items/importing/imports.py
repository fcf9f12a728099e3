"""Every kind of upload behind one function, for the pages, the API and the command line."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Literal, Self, TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import Field, model_validator

from annotations.domain.accounts.access import require
from annotations.domain.items.importing.material import PendingInputs, PendingItems
from annotations.domain.items.importing.outcome import Imported, Preview
from annotations.domain.items.importing.pending import PendingImport
from annotations.models import Project
from qgeval.errors import QgevalError
from qgeval.specs.base import parse_json
from qgeval.specs.manifest import Manifest, MetricInfo
from qgeval.specs.rating_columns import RatingColumns
from qgeval.specs.reading import Reading, ReadSettings
from qgeval.tables import judge_answers
from qgeval.tables.columns import COMPARISONS, INPUTS, ITEMS, RANKINGS, RATINGS, SCORES, Layout
from qgeval.tables.documents import ARTICLES, holds_text
from qgeval.tables.preview import SheetPreview, preview
from qgeval.tables.source import Source, TableError, Upload, open_bytes, quoted, source_name

Kind = Literal["inputs", "documents", "items", "scores", "ratings"]
T = TypeVar("T")

LAYOUTS = {
    layout.name: layout
    for layout in (INPUTS, ARTICLES, ITEMS, SCORES, RATINGS, COMPARISONS, RANKINGS)
}
_MANIFEST, _SIGNATURES = "study.json", ".metrics.json"
_LONGEST_SIDE_FILE = 10_000_000


class ImportSettings(RatingColumns, ReadSettings):
    kind: Kind
    system: str = Field(
        "",
        max_length=200,
        title="Name of the system",
        description="For a file with no column of systems. By default, the file's name.",
    )
    lowest: int | None = Field(None, title="Lowest point of the scale")
    highest: int | None = Field(
        None,
        title="Highest point of the scale",
        description="Without these or a study.json, the report assumes a scale and says so.",
    )

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if (self.lowest, self.highest) != (None, None) and not self.scale:
            raise ValueError("give both ends of the scale, the lowest below the highest")
        return self

    @property
    def scale(self) -> tuple[int, int] | None:
        if self.lowest is None or self.highest is None or self.lowest >= self.highest:
            return None
        return self.lowest, self.highest


def import_files(user: User, project: Project, sources: Sequence[Source], values: Any) -> Imported:
    """Import all of the files, or none.

    An export's study.json, or the signatures that `qgeval score` writes, may be among them.
    """
    require(user, project)
    pending = read_and_check(project, sources, ImportSettings.parse(values))
    with pending.prepared() as add, transaction.atomic():
        return add()


def preview_files(user: User, project: Project, sources: Sequence[Source], values: Any) -> Preview:
    """How `import_files` would read the files, and what it would add or why it would refuse."""
    require(user, project)
    return make_preview(project, sources, ImportSettings.parse(values))


def make_preview(project: Project, sources: Sequence[Source], settings: ImportSettings) -> Preview:
    reading = settings.reading(project.language)
    tables = tables_among(sources, settings)
    judged = _judgement_layout(tables, settings, reading)
    sheets: list[SheetPreview] = []
    for table in tables:
        if settings.kind != "documents" or not holds_text(table):
            # `read_and_check` meets the same fault, and reports it.
            with suppress(TableError):
                sheets += preview(table, judged or LAYOUTS[settings.kind], reading)
    shown = partial(Preview, sheets=tuple(sheets), judgements=judged.name if judged else "")
    try:
        adds = read_and_check(project, sources, settings).outcome
    except TableError as error:
        return shown(problem=str(error), cause=error.without_hint)
    except QgevalError as error:
        return shown(problem=str(error))
    return shown(adds=adds)


def read_and_check(
    project: Project, sources: Sequence[Source], settings: ImportSettings
) -> PendingImport:
    """Read and check the files, with nothing locked."""
    tables = tables_among(sources, settings)
    reading = settings.reading(project.language)
    if settings.kind == "items":
        return PendingItems(project, tables, reading | {"system": settings.system})
    if settings.kind in ("inputs", "documents"):
        return PendingInputs(project, settings.kind, tables, reading)
    # Imported here, since loading pandas takes longer than importing 10,000 items.
    from annotations.domain.items.importing.judgements import PendingJudgements
    from annotations.domain.items.importing.ratings import PendingRatings
    from annotations.domain.items.importing.scores import PendingScores

    manifests = _side_files(sources, _MANIFEST, Manifest)
    if settings.kind == "ratings":
        manifest = manifests[0] if manifests else None
        if any(other != manifest for other in manifests):
            raise QgevalError("These ratings come from several studies. Import each on its own.")
        if _judgement_layout(tables, settings, reading):
            _refuse_rating_settings(settings)
            return PendingJudgements(project, tables, reading, manifest=manifest)
        return PendingRatings(
            project, tables, reading, settings, manifest=manifest, scale=settings.scale
        )
    signed = _signatures(sources, manifests)
    directions = settings.directions
    return PendingScores.of_files(project, tables, reading, signed=signed, directions=directions)


def _judgement_layout(
    tables: Sequence[Source], settings: ImportSettings, reading: Reading
) -> Layout | None:
    """Comparisons and rankings are uploaded as ratings are, and known by their columns."""
    if settings.kind != "ratings":
        return None
    # Imported here, since it loads pandas.
    from qgeval.tables.judgements.reader import judgement_layout

    return next(filter(None, (judgement_layout(table, reading) for table in tables)), None)


def _refuse_rating_settings(settings: ImportSettings) -> None:
    about_ratings = {*RatingColumns.model_fields, "lowest", "highest"}
    for name in settings.model_dump(include=about_ratings, exclude_defaults=True):
        raise QgevalError(f'"{name}" is for ratings, and these are comparisons or rankings.')


def tables_among(sources: Sequence[Source], settings: ImportSettings) -> list[Source]:
    tables = [one for one in sources if not _side_name(one)]
    for name in map(source_name, tables):
        if name.endswith(judge_answers.SUFFIX):
            raise QgevalError(
                f"{name} holds a judge's answers, which cannot be uploaded. Leave it out. Its "
                "scores are in the file beside it."
            )
    if not tables:
        raise QgevalError(f"Choose a file of {settings.kind}.")
    return tables


def with_side_files(files: Sequence[str | Path]) -> list[Path]:
    """The files, and the study.json or signatures that lie beside them."""
    paths = [Path(file) for file in files]
    beside = [path.parent / name for path in paths for name in (_MANIFEST, path.stem + _SIGNATURES)]
    return [*paths, *(path for path in beside if path.is_file())]


def _side_name(source: Source) -> str | None:
    """Which side file it is, if any. A table may well be called case_study.json."""
    name = PurePath(source_name(source)).name
    return _SIGNATURES if name.endswith(_SIGNATURES) else _MANIFEST if name == _MANIFEST else None


def _side_files(sources: Sequence[Source], name: str, kind: type[T]) -> list[T]:
    found = []
    for source in sources:
        if _side_name(source) == name and isinstance(source, str | Path | Upload):
            with open_bytes(source) as file:
                found.append(parse_json(file.read(_LONGEST_SIDE_FILE), source_name(source), kind))
    return found


def _signatures(sources: Sequence[Source], manifests: Sequence[Manifest]) -> dict[str, MetricInfo]:
    signed: dict[str, MetricInfo] = {}
    # A scores file's own signatures outrank those of a study that lies in the same folder.
    studies = [manifest.metrics for manifest in manifests]
    for files in (studies, _side_files(sources, _SIGNATURES, dict[str, MetricInfo])):
        merged: dict[str, MetricInfo] = {}
        for name, info in (entry for file in files for entry in file.items()):
            if merged.setdefault(name, info).signature != info.signature:
                raise QgevalError(
                    f"These files' scores for {quoted(name)} differ in signature. Choose one."
                )
        signed |= merged
    return signed
