"""Keeping what a model learned from out of what it is judged on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from annotations.domain.items import item_storage
from annotations.models import Project, Training
from qgeval.splits.inputs import Splits, Unit, overlapping, split_inputs
from qgeval.tables.records import Input


@dataclass(frozen=True)
class Exposure:
    """What a model will have seen once it is trained, as `Training` stores it."""

    seen: list[int]
    unit: Unit
    split: str


def splits_of(project: Project, last_input: int, seed: int) -> Splits:
    """Of the inputs that the project had when the run began, so that it resumes on the same."""
    inputs = item_storage.input_records(project.inputs.filter(pk__lte=last_input))
    return split_inputs((record for _, record in inputs), seed)


def exposure_of(project: Project, splits: Splits | None, earlier: Training | None) -> Exposure:
    """`splits` is None for a run on question pairs. `earlier` made the model it starts from."""
    seen = set(earlier.seen if earlier else ())
    if splits is None:
        return Exposure(sorted(seen), "input", "The question pairs are split 80/10/10.")
    unseen, summary = {one.input_id for one in splits.test}, splits.summary
    # Uploads since an earlier stage shift the split, which may bring its data into the test.
    known = overlapping(splits.test, seen_inputs(earlier), splits.unit) if earlier else []
    if known:
        unseen -= {one.input_id for one in known}
        summary += (
            f" The model has seen the {splits.unit} of {len(known):,} of the test inputs: they "
            "flatter the test figures, and get no questions."
        )
    seen |= {pk for key, pk in project.inputs.values_list("key", "pk") if key not in unseen}
    return Exposure(sorted(seen), splits.unit, summary)


def seen_inputs(training: Training) -> Iterator[Input]:
    seen = set(training.seen)
    records = item_storage.input_records(training.project.inputs.all())
    return (record for pk, record in records if pk in seen)


def unfit_inputs(training: Training) -> set[int]:
    """The inputs that the model has seen, and later uploads on the same articles."""
    later = dict(
        item_storage.input_records(training.project.inputs.filter(pk__gt=training.last_input))
    )
    known = overlapping(later.values(), seen_inputs(training), cast(Unit, training.unit))
    keys = {record.input_id for record in known}
    return {*training.seen, *(pk for pk, record in later.items() if record.input_id in keys)}
