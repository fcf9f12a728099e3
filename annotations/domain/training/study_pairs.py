"""A study's responses as preference pairs: exported to files, and paired like any files."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User

import qgeval
from annotations.domain.accounts.access import require
from annotations.domain.results.export import has_ratings, responses_file, write_export
from annotations.models import Role, Study
from qgeval.errors import QgevalError
from qgeval.specs.manifest import CHOICE, Manifest, Scale
from qgeval.specs.preferences import PairSettings, can_decide

if TYPE_CHECKING:
    from qgeval.pairing.pairs import Pairs

FILE = "preferences.jsonl"
_RESPONSES_SEARCHED = 20_000


def pairs_of(user: User, study: Study, values: Any, out: Path | None = None) -> "Pairs":
    """From the responses that count now. They are written to `out`, and stored nowhere else."""
    require(user, study.project, Role.VIEWER)
    settings = PairSettings.parse(values)
    if study.preview_of_id or not has_ratings(study):
        raise QgevalError("No responses count yet, so there is nothing to pair.")
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_export(study, folder)
        responses, items = folder / responses_file(study), folder / "items.csv"
        return qgeval.preferences(responses, items=items, out=out, **settings.model_dump())


def deciding_criteria(study: Study) -> list[str]:
    """Those that `PairSettings` may name."""
    if study.state != Study.State.IMPORTED and study.compares:
        return list(study.spec.by_name)
    scales = _scales(study)
    names = list(scales)
    if study.state == Study.State.IMPORTED:
        # An assumed scale is not stored.
        first = study.imported_responses.order_by("pk").values_list("criterion", flat=True)
        names = list(dict.fromkeys([*names, *first[:_RESPONSES_SEARCHED]]))
    return [name for name in names if name not in scales or can_decide(scales[name])]


def categories(study: Study) -> list[str]:
    choices = (scale for scale in _scales(study).values() if scale.kind == CHOICE)
    return list(dict.fromkeys(label for scale in choices for label in scale.labels))


def _scales(study: Study) -> dict[str, Scale]:
    if study.state == Study.State.IMPORTED:
        return Manifest.parse(study.manifest).scales
    criteria = () if study.compares else study.spec.criteria
    return {criterion.name: Scale.parse(criterion.described()) for criterion in criteria}
