"""A training's uploads and downloads, for the pages and the API alike."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, cast

from django.contrib.auth.models import User
from django.http import FileResponse

from annotations.domain.training import study_pairs, trainings
from annotations.models import Study, Training
from qgeval.tables.source import Upload

JSON_LINES = "application/jsonl"
# Each field of the form, and the name that `start_training` gives its file.
_FIELDS = {"file": "pairs", "validation": "validation", "test": "test"}


def training_uploads(files: Any) -> dict[str, Upload]:
    sent = {name: files[field] for field, name in _FIELDS.items() if field in files}
    return {name: Upload(file.name, cast(BinaryIO, file.file)) for name, file in sent.items()}


def curves_download(user: User, training: Training) -> FileResponse:
    file = BytesIO(trainings.curves_figure(user, training))
    return FileResponse(file, as_attachment=True, filename=f"training-{training.pk}-curves.pdf")


def pairs_download(user: User, study: Study, values: Any) -> FileResponse:
    with TemporaryDirectory() as folder:
        path = Path(folder, study_pairs.FILE)
        study_pairs.pairs_of(user, study, values, path)
        file = BytesIO(path.read_bytes())
    return FileResponse(file, as_attachment=True, filename=path.name, content_type=JSON_LINES)
