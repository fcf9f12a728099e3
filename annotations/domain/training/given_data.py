"""What a training is given besides the project's inputs: preferences and official splits."""

from dataclasses import dataclass, field
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from pydantic import TypeAdapter

from annotations.models import Training
from qgeval.specs.base import Language, SpecError, parse_json
from qgeval.specs.training import TrainingSettings
from qgeval.tables.inputs import read_inputs
from qgeval.tables.preferences import JudgedInput, judged, read_preferences
from qgeval.tables.source import Upload


@dataclass(frozen=True)
class GivenData:
    preferences: list[JudgedInput] = field(default_factory=list)
    # None where the split is taken from the training data. Only DPO's have preferences.
    validation: list[JudgedInput] | None = None
    test: list[JudgedInput] | None = None


def read_given(
    settings: TrainingSettings,
    language: Language,
    *,
    preferences: Upload | None,
    validation: Upload | None,
    test: Upload | None,
) -> GivenData:
    is_dpo = settings.objective == "dpo"
    if is_dpo and preferences is None:
        raise SpecError({"file": "DPO learns from a table of preferences. Give one."})
    if preferences and not is_dpo:
        raise SpecError({"file": "This file is for the objectives dpo and qpp. Choose one."})

    def read(file: Upload) -> list[JudgedInput]:
        if is_dpo:
            return read_preferences(file, language=language)
        return [judged(source, ()) for source in read_inputs(file, language=language)]

    return GivenData(
        read(preferences) if preferences else [],
        read(validation) if validation else None,
        read(test) if test else None,
    )


def store_given(training: Training, given: GivenData) -> None:
    if given != GivenData():
        content = ContentFile(TypeAdapter(GivenData).dump_json(given))
        default_storage.save(training.given_file, content)


def stored_given(training: Training) -> GivenData:
    path = Path(default_storage.path(training.given_file))
    return parse_json(path.read_bytes(), path.name, GivenData) if path.is_file() else GivenData()
