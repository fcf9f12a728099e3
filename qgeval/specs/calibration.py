"""What to learn a metric from, and the record of one that was learned."""

import json
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from qgeval.errors import QgevalError
from qgeval.specs.base import ONE_OR_MANY, Language, Spec, parse_json
from qgeval.specs.manifest import RatingSource, Scale
from qgeval.specs.metrics import CALIBRATED, Need, Role, available_metrics, is_calibrated
from qgeval.specs.scoring import split_names

RECORD = "calibration.json"
WEIGHTS = "weights.npz"
OUT_OF_FOLD = "out_of_fold.csv"
VALIDATION = "validation.csv"
FILES = (RECORD, WEIGHTS, OUT_OF_FOLD, "out_of_fold.metrics.json", VALIDATION)

# None of these reads a reference: new questions often have none, and the references' own
# perfect scores would tell the predictor which system wrote them.
DEFAULT_METRICS = (
    *("qss", "qa_loss", "qa_loss_log", "qa_geo", "qa_margin", "answer_f1", "answer_em"),
    *("answerable", "answer_likelihood", "cross_encoder"),
)
# A judge may cost money at every use, and CIDEr's signature changes with the file.
_UNFIT = ("judge", "cider")


class CalibrationSettings(Spec):
    # None takes the columns of the scores if there are any, and else the defaults.
    metrics: tuple[str, ...] | None = None
    models: dict[Role, str] = {}
    # None takes it from study.json or from the scores' signatures, and else English.
    language: Language | None = None
    # For criteria whose scale study.json does not give.
    scale: tuple[int, int] | None = None
    good: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        default=(),
        title="Good categories",
        description="For criteria that are choices. Each is written as CRITERION=CATEGORY.",
    )
    transfer: str = Field(
        default="",
        title="Transfer across",
        description="A column of the items. Each of its groups is predicted from the others.",
    )
    folds: int = Field(
        default=5,
        ge=2,
        le=20,
        title="Folds",
        description="Each passage is predicted by a fit on the other folds.",
    )
    seed: int = Field(
        default=0, ge=0, lt=2**31, title="Seed", description="For the folds and the trees."
    )

    @field_validator("metrics", mode="before")
    @classmethod
    def _split_metrics(cls, names: Any) -> Any:
        if not isinstance(names, str):
            return names
        return () if names.strip() == "none" else split_names(names)

    @field_validator("good")
    @classmethod
    def _check_good(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        for entry in entries:
            criterion, _, category = entry.partition("=")
            if not criterion.strip() or not category.strip():
                raise ValueError("name a criterion and its category, as in verdict=accept")
        return entries

    @property
    def good_categories(self) -> dict[str, list[str]]:
        """By criterion, both as the user spelled them."""
        categories: dict[str, list[str]] = {}
        for entry in self.good:
            criterion, _, category = entry.partition("=")
            categories.setdefault(criterion.strip(), []).append(category.strip())
        return categories


class CalibrationRecord(Spec):
    format_version: Literal[1] = 1
    language: Language
    source: RatingSource
    scales: dict[str, Scale]
    # What a criterion's score stands for, where it is not a mean rating.
    meanings: dict[str, str] = {}
    # The version of the text features, and the signature of each metric that follows them.
    text_features: int
    metrics: dict[str, str]
    # The metrics that some rated questions lacked, so that it has learned to do without them.
    optional: tuple[str, ...]
    # Whether every rated question had an answer.
    answered: bool = False
    # What the text features and the metrics that it computed gave on some fixed questions.
    probes: dict[str, list[float | None]] = {}
    models: dict[Role, str]
    # The fold that held out each passage, sentence and document, by its digest.
    folds: dict[str, int]
    weights_sha256: str
    # The `digest` when it was written. A field that is added later needs a default.
    checksum: str = ""

    @field_validator("format_version", mode="before")
    @classmethod
    def _is_known(cls, version: Any) -> Any:
        if version != 1:
            raise ValueError("it was written by a newer version of qgeval. Upgrade to read it")
        return version

    @property
    def digest(self) -> str:
        """Of all but the models, whose folders may move."""
        unsigned = {"format_version", "models", "checksum"}
        values = self.model_dump(mode="json", exclude=unsigned, exclude_defaults=True)
        return sha256(json.dumps(values).encode()).hexdigest()

    @property
    def needs(self) -> set[Need]:
        """What an item must have to get a score."""
        known = available_metrics()
        required = (name for name in self.metrics if name in known and name not in self.optional)
        own: set[Need] = {"passage", "answer"} if self.answered else {"passage"}
        return own.union(*(known[name].needs for name in required))

    @property
    def columns(self) -> list[str]:
        return [CALIBRATED, *(f"{CALIBRATED}_{name}" for name in self.scales)]

    @property
    def obstacle(self) -> str:
        """Why it cannot score new questions, if so."""
        foreign = [name for name, sign in self.metrics.items() if not (sign and is_feature(name))]
        if not foreign:
            return ""
        return (
            f"It cannot score new questions, since qgeval cannot compute {', '.join(foreign)} as "
            "they were given. For that, calibrate without --scores."
        )

    def check_use(self, metrics: Iterable[str], language: Language) -> None:
        if self.obstacle:
            raise QgevalError(f"The calibrated metric was learned from a file. {self.obstacle}")
        if language != self.language:
            raise QgevalError(
                f"The calibrated metric is for the language {self.language}, not {language}. "
                "In files, --language sets it."
            )
        for name in filter(is_calibrated, metrics):
            if name not in self.columns:
                raise QgevalError(f"The calibration has no {name}: {', '.join(self.columns)}.")


class ShownTable(Spec):
    title: str
    header: list[str]
    rows: list[list[str]]


class Findings(Spec):
    """How well a calibration did, as pages and commands show it."""

    summary: str
    notes: list[str]
    tables: list[ShownTable]


def is_feature(name: str) -> bool:
    """Whether a calibrated metric can compute this metric for itself."""
    return name in available_metrics() and name not in _UNFIT and not is_calibrated(name)


def check_features(names: Iterable[str]) -> None:
    for name in names:
        if not is_feature(name):
            offered = ", ".join(filter(is_feature, available_metrics()))
            raise QgevalError(f"{name!r} cannot be computed to learn from. Choose from {offered}.")


def read_record(folder: str | Path) -> CalibrationRecord:
    path = Path(folder).expanduser() / RECORD
    if not path.is_file():
        raise QgevalError(f"{folder} is not a folder that `qgeval calibrate` wrote.")
    return parse_json(path.read_bytes(), str(path), CalibrationRecord)


def folder_as_metric(name: str, models: dict[str, str]) -> str:
    """In files, a calibration's folder may stand for its metric. It is then added to `models`."""
    folder = Path(name).expanduser()
    if name in available_metrics() or not (folder / RECORD).is_file():
        return name
    if models.setdefault(CALIBRATED, name) != name:
        raise QgevalError("One run takes one calibrated metric.")
    return CALIBRATED
