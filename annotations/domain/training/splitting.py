"""A training's splits, and which of the project's inputs its model will have seen."""

from dataclasses import dataclass
from pathlib import Path

from django.db.models import Max

from annotations.domain.items import item_storage
from annotations.domain.items.held_out import seen_inputs
from annotations.domain.items.model_names import training_named
from annotations.domain.training.given_data import GivenData, stored_given
from annotations.models import Project, Training
from qgeval.errors import QgevalError
from qgeval.specs.training import TrainingSettings
from qgeval.splits.inputs import (
    Splits,
    Unit,
    content_of,
    overlapping,
    plain,
    split_inputs,
    with_own_ids,
)
from qgeval.splits.memory import Memory, digests_of, read_memory
from qgeval.tables.records import Input


@dataclass(frozen=True)
class Exposure:
    """What a model will have seen once it is trained, as `Training` stores it."""

    seen: list[int]
    unit: Unit
    split: str


def last_input_of(project: Project) -> int:
    return int(project.inputs.aggregate(last=Max("pk", default=0))["last"])


def splits_of(
    project: Project, settings: TrainingSettings, given: GivenData, last_input: int, model: Path
) -> Splits:
    """Of the inputs that the project had when the run began, so that it resumes on the same.

    `model` is the folder of the model to start from, if that is on this machine.
    """
    data: list[Input] = list(given.preferences)
    if settings.objective != "dpo":
        # The project may hold the official splits' own inputs, as it does after a run with them.
        official = {content_of(one) for one in (*(given.validation or ()), *(given.test or ()))}
        inputs = _inputs_up_to(project, last_input).values()
        data = [record for record in inputs if content_of(record) not in official]
    return split_inputs(
        data,
        settings.split_seed,
        validation=given.validation,
        test=given.test,
        earlier=_memory_of(model, training_named(project, settings.model)),
    )


def settle_splits(training: Training, model: Path) -> Splits:
    """For the worker. Only it can tell what a model from the hub remembers."""
    if training.rater_withdrew:
        raise QgevalError(
            "A rater has withdrawn, so the pairs were erased. Train on the study anew."
        )
    project, settings = training.project, TrainingSettings.parse(training.job.settings)
    splits = splits_of(project, settings, stored_given(training), training.last_input, model)
    earlier = training_named(project, settings.model)
    exposure = exposure_of(project, splits, earlier, training.last_input)
    seen_by_raters = () if training.pairing is None else training.seen
    training.seen = sorted({*exposure.seen, *seen_by_raters})
    training.unit, training.split = exposure.unit, exposure.split
    training.save(update_fields=["seen", "unit", "split"])
    return splits


def exposure_of(
    project: Project, splits: Splits | None, earlier: Training | None, last_input: int
) -> Exposure:
    """`splits` is None for a run on question pairs. `earlier` made the model it starts from."""
    seen = set(earlier.seen if earlier else ())
    if splits is None:
        return Exposure(sorted(seen), "input", "The question pairs are split 80/10/10.")
    inputs = _inputs_up_to(project, last_input)
    related = overlapping(inputs.values(), (*splits.train, *splits.validation), splits.unit)
    keys = {record.input_id for record in related}
    # A split by input has its test on the passages that it trains on.
    memory = splits.earlier if splits.unit == "input" else splits.memory
    seen |= {pk for pk, one in inputs.items() if one.input_id in keys or memory.has_seen(one)}
    return Exposure(sorted(seen), splits.unit, splits.summary)


def add_test_inputs(project: Project, splits: Splits) -> None:
    """Those that came in a file join the project, so that systems generate for them."""
    inputs = [record for _, record in item_storage.input_records(project.inputs.all())]
    present = {(plain(one.context), plain(one.answer)) for one in inputs}
    new = [one for one in splits.test if (plain(one.context), plain(one.answer)) not in present]
    renamed = with_own_ids(new, taken={one.input_id for one in inputs})
    item_storage.store_inputs(project, renamed, target=project)


def _inputs_up_to(project: Project, last_input: int) -> dict[int, Input]:
    return dict(item_storage.input_records(project.inputs.filter(pk__lte=last_input)))


def _memory_of(model: Path, earlier: Training | None) -> Memory:
    memory = read_memory(model)
    if earlier and memory == Memory():
        # Its folder is from a release that kept this in the database only.
        return Memory(validated=digests_of(seen_inputs(earlier)))
    return memory
