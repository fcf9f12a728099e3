"""Uploads and downloads, for the pages and the API alike."""

import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from stream_zip import ZIP_64, stream_zip

from annotations.domain.archives import moving
from annotations.domain.results import (
    calibrations,
    comparisons,
    datasheets,
    downloads,
    export,
    reports,
)
from annotations.domain.results.downloads import Download
from annotations.models import Calibration, Job, Project, Report, Study
from annotations.views.middleware import REPORT_POLICY
from qgeval.tables.source import Upload


def uploads_of(files: Any, field: str = "file") -> list[Upload]:
    return [Upload(file.name, cast(BinaryIO, file.file)) for file in files.getlist(field)]


def download_of(request: HttpRequest) -> Download:
    return Download.parse({"format": request.GET.get("format", "csv")})


def report_download(
    user: User, report: Report, name: str, *, inline: bool = False
) -> HttpResponseBase:
    # A zip opens its files only once its download has begun.
    reports.require_reader(user, report)
    open_file = partial(reports.open_file, user, report)
    return _report_file(report.files, open_file, name, f"report-{report.pk}", inline)


def comparison_download(
    user: User, project: Project, name: str, *, inline: bool = False
) -> HttpResponseBase:
    comparison = comparisons.finished_comparison(user, project)
    open_file = partial(comparisons.open_file, comparison)
    return _report_file(comparison.files, open_file, name, f"project-{project.pk}", inline)


def _report_file(
    files: list[str], open_file: Callable[[str], IO[bytes]], name: str, owner: str, inline: bool
) -> HttpResponseBase:
    if zipped := downloads.zipped_names(name, files):
        return _zip_download(downloads.stored_files(zipped, open_file), f"{owner}-{name}")
    response = FileResponse(open_file(name), as_attachment=not inline, filename=Path(name).name)
    response["Content-Security-Policy"] = REPORT_POLICY
    return response


def calibration_download(user: User, calibration: Calibration, name: str) -> HttpResponseBase:
    open_file = partial(calibrations.open_file, user, calibration)
    if name == calibrations.WORKBOOKS and calibration.result is not None:
        files = downloads.stored_files(calibrations.TABLES, open_file)
        return _zip_download(downloads.in_format(files, "xlsx"), name)
    return FileResponse(open_file(name), as_attachment=True, filename=name)


def datasheet_download(user: User, study: Study) -> FileResponse:
    file = BytesIO(datasheets.zipped_datasheet(user, study))
    return FileResponse(file, as_attachment=True, filename=f"study-{study.pk}-datasheet.zip")


def archive_download(user: User, job: Job) -> FileResponse:
    file = moving.open_export(user, job)
    return FileResponse(file, as_attachment=True, filename=f"project-{job.project_id}.zip")


def export_download(user: User, study: Study, chosen: Download) -> StreamingHttpResponse:
    files = downloads.in_format(export.study_files(user, study), chosen.format)
    return _zip_download(files, f"study-{study.pk}-{study.source}.zip")


def project_download(user: User, project: Project, chosen: Download) -> StreamingHttpResponse:
    files = downloads.in_format(export.project_files(user, project), chosen.format)
    return _zip_download(files, f"project-{project.pk}-items.zip")


def _zip_download(files: downloads.Files, name: str) -> StreamingHttpResponse:
    def archive() -> Iterator[bytes]:
        now, mode = timezone.now(), stat.S_IFREG | 0o644
        # The quickest level, since the default would take longer than all the rest.
        compressor = partial(zlib.compressobj, level=1, wbits=-zlib.MAX_WBITS)
        # Closing ends the database's snapshot, also when the download is broken off.
        with closing(files):
            members = ((file, now, mode, ZIP_64, chunks) for file, chunks in files)
            yield from stream_zip(members, get_compressobj=compressor)

    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(archive(), content_type="application/zip", headers=headers)
